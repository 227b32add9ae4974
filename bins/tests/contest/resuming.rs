//! A step that is stopped leaves nothing running, and goes on where it was.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::conditions::{Bout, in_every_condition};
use crate::yard::{Yard, fields, skip, wait_until};

#[test]
fn generation_goes_on_after_any_signal() {
    in_every_condition("stalls", |bout| {
        bout.generate("probe 1 2 60");
        let seed = &bout.json("tool/results_probe_60/G_2/generation.json")["seed"];
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            bout.write("tool/stall", seed.to_string());
            let mut harness = bout
                .generator("t 2 1 60")
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            let daemon = || bout.processes().iter().any(|line| line.contains("daemon"));
            wait_until("the daemon starts", daemon);
            kill_process(Pid::from_child(&harness), signal).unwrap();
            assert!(!harness.wait().unwrap().success());
            wait_until("every descendant ends", || bout.processes().is_empty());
            assert!(!bout.path("tool/results_t_60/G_2").exists());

            let first = bout.read("tool/results_t_60/G_1/log.txt");
            fs::remove_file(bout.path("tool/stall")).unwrap();
            let said = bout.generate("t 2 1 60");
            assert!(said.stdout.contains("1 generated, 1 finished before"));
            assert_eq!(bout.read("tool/results_t_60/G_1/log.txt"), first);
            assert_eq!(bout.list("tool/results_t_60"), "G_1 G_2", "{signal:?}");
            fs::remove_dir_all(bout.path("tool/results_t_60")).unwrap();
        }
    });
}

#[test]
fn a_run_during_which_the_harness_was_suspended_is_made_again() {
    let bout = Bout::new("sleeps");
    bout.write("tool/seconds", "0 1.5");
    let harness = bout
        .generator("t 1 1 60")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("it works", || {
        bout.processes()
            .iter()
            .any(|line| line.starts_with("sleep 1.5"))
    });
    kill_process(Pid::from_child(&harness), Signal::STOP).unwrap();
    std::thread::sleep(Duration::from_millis(2500));
    kill_process(Pid::from_child(&harness), Signal::CONT).unwrap();
    let said = String::from_utf8(harness.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("G_1 is made again"), "{said}");
    assert!(bout.json("tool/results_t_60/G_1/generation.json")["harness_absent_ms"].is_null());
}

#[test]
fn a_full_disk_is_no_result_and_the_next_call_repeats_the_run() {
    let on_a_small_disk = |bout: &Bout, script: &str| {
        let script = format!("mount -t tmpfs -o size=20m small results_t_60 || exit; {script}");
        let mut unshare = Command::new("unshare");
        unshare.args([
            "-Urm",
            "sh",
            "-c",
            &script,
            env!("CARGO_BIN_EXE_contest_generate_tests"),
        ]);
        unshare.env("TILTYARD_BENCHMARKS", bout.path("benchmarks.list"));
        unshare
            .current_dir(bout.path("tool"))
            .output()
            .ok()
            .filter(|output| output.status.success())
    };
    let bout = Bout::new("fills");
    bout.write("tool/mebibytes", "12");
    fs::create_dir(bout.path("tool/results_t_60")).unwrap();
    if on_a_small_disk(&bout, ":").is_none() {
        return skip("`unshare` and user namespaces");
    }
    let script = r#"for layers in keeper cgroup,bubblewrap; do for size in 20m 40m; do
        mount -o remount,size=$size results_t_60; head -c 10M /dev/zero >results_t_60/ballast
        "$0" t 1 1 60 --oversubscribe --layers $layers >&2; echo $? $(ls -A results_t_60)
    done; rm -r results_t_60/*; done"#;
    let output = on_a_small_disk(&bout, script).unwrap();
    let [listed, said] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(listed, "1 ballast\n0 G_1 ballast\n".repeat(2), "{said}");
    assert_eq!(said.matches("is full; make room").count(), 2, "{said}");
}

#[test]
fn a_run_without_metrics_is_a_row_of_question_marks_until_it_is_measured() {
    let yard = Yard::new();
    yard.enter("sound");
    yard.contest("sound", 1);
    yard.run("sound", "contest_generate_tests sound 1 2 1");
    let merged = || {
        yard.run(".", "contest_transcript_single .");
        let rows = yard.rows("results.tmp");
        Vec::from_iter(
            rows.iter()
                .map(|row| fields(row, "run status mutantsKilled")),
        )
    };
    assert_eq!(merged(), ["1 ok 2", "2 unmeasured ?"]);
    assert_eq!(
        yard.attempt(".", "contest_score results.tmp .").code,
        Some(1)
    );

    let said = yard.run("sound", "contest_compute_metrics results_sound_1");
    assert!(said.stdout.contains("1 measured, 1 finished before"));
    assert_eq!(merged(), ["1 ok 2", "2 ok 2"]);
}
