//! A step that is stopped leaves nothing running, and goes on where it was.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::test_dir::{TestDir, output_of, skip, wait_until};
use crate::tool_dir::{ToolDir, in_every_condition};

#[test]
fn generation_goes_on_after_any_signal() {
    in_every_condition("hangs-on-seed", |dir| {
        dir.generate("probe 1 2 60");
        let seed = &dir.json("tool/results_probe_60/G_2/generation.json")["seed"];
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            dir.write("tool/stall", seed.to_string());
            let mut harness = dir
                .generator("t 2 1 60")
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            let daemon = || dir.processes().iter().any(|line| line.contains("daemon"));
            wait_until("the daemon starts", daemon);
            kill_process(Pid::from_child(&harness), signal).unwrap();
            assert!(!harness.wait().unwrap().success());
            wait_until("every descendant ends", || dir.processes().is_empty());
            assert!(!dir.path("tool/results_t_60/G_2").exists());

            let first = dir.read("tool/results_t_60/G_1/log.txt");
            dir.remove("tool/stall");
            let output = dir.generate("t 2 1 60");
            output.assert_stdout("1 generated, 1 finished before");
            assert_eq!(dir.read("tool/results_t_60/G_1/log.txt"), first);
            assert_eq!(dir.list("tool/results_t_60"), "G_1 G_2", "{signal:?}");
            dir.remove("tool/results_t_60");
        }
    });
}

#[test]
fn a_run_during_which_the_harness_was_suspended_is_made_again() {
    let dir = ToolDir::new("sleeps");
    dir.write("tool/seconds", "0 1.5");
    let harness = dir
        .generator("t 1 1 60")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("it works", || {
        dir.processes()
            .iter()
            .any(|line| line.starts_with("sleep 1.5"))
    });
    kill_process(Pid::from_child(&harness), Signal::STOP).unwrap();
    std::thread::sleep(Duration::from_millis(2500));
    kill_process(Pid::from_child(&harness), Signal::CONT).unwrap();
    let output = String::from_utf8(harness.wait_with_output().unwrap().stderr).unwrap();
    assert!(output.contains("G_1 is made again"), "{output}");
    assert!(dir.json("tool/results_t_60/G_1/generation.json")["harness_absent_ms"].is_null());
}

#[test]
fn a_full_disk_is_no_result_and_the_next_call_repeats_the_run() {
    let on_a_small_disk = |dir: &ToolDir, script: &str| {
        let script = format!("mount -t tmpfs -o size=20m small results_t_60 || exit; {script}");
        let mut unshare = dir.shell("tool", r#"exec unshare -Urm sh -c "$0" "$1""#);
        output_of(unshare.args([&script, env!("CARGO_BIN_EXE_contest_generate_tests")]))
    };
    let dir = ToolDir::new("fills-disk");
    dir.write("tool/mebibytes", "12");
    fs::create_dir(dir.path("tool/results_t_60")).unwrap();
    if on_a_small_disk(&dir, ":").code != Some(0) {
        return skip("`unshare` and user namespaces");
    }
    let script = r#"for layers in keeper cgroup,bubblewrap; do for size in 20m 40m; do
        mount -o remount,size=$size results_t_60; head -c 10M /dev/zero >results_t_60/ballast
        "$0" t 1 1 60 --oversubscribe --layers $layers >&2; echo $? $(ls -A results_t_60)
    done; rm -r results_t_60/*; done"#;
    let output = on_a_small_disk(&dir, script);
    assert_eq!(
        output.stdout,
        "1 ballast\n0 G_1 ballast\n".repeat(2),
        "{output:?}"
    );
    assert_eq!(
        output.stderr.matches("is full; make room").count(),
        2,
        "{output:?}"
    );
}

#[test]
fn a_run_without_metrics_is_a_row_of_question_marks_until_it_is_measured() {
    let dir = TestDir::new();
    dir.add_tool("good");
    dir.generate_and_measure("good", 1);
    dir.run("good", "contest_generate_tests good 1 2 1");
    let merged = || {
        dir.run(".", "contest_transcript_single .");
        dir.table("results.tmp", "run status mutantsKilled")
    };
    assert_eq!(merged(), ["1 ok 2", "2 unmeasured ?"]);
    assert_eq!(
        dir.try_run(".", "contest_score results.tmp .").code,
        Some(1)
    );

    let output = dir.run("good", "contest_compute_metrics results_good_1");
    output.assert_stdout("1 measured, 1 finished before");
    assert_eq!(merged(), ["1 ok 2", "2 ok 2"]);
}
