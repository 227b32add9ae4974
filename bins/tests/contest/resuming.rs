//! A step that is stopped leaves nothing running, and goes on where it was.

use std::fs;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::yard::{Yard, fields, wait_until};

const GENERATE: &str = "contest_generate_tests stalls 2 1 60";

#[test]
fn generation_goes_on_after_any_signal() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let yard = Yard::new();
        yard.enter("stalls");
        yard.run("stalls", "contest_generate_tests probe 1 2 60");
        let seed = &yard.json("stalls/results_probe_60/G_2/generation.json")["seed"];
        yard.write("stalls/stall", seed.to_string());

        let mut command = yard.command("stalls", GENERATE);
        let mut harness = command.stderr(Stdio::null()).spawn().unwrap();
        let daemon = || yard.processes().iter().any(|line| line.contains("daemon"));
        wait_until("the daemon starts", daemon);
        kill_process(Pid::from_child(&harness), signal).unwrap();
        assert!(!harness.wait().unwrap().success());
        wait_until("the daemon ends", || !daemon());
        assert!(!yard.path("stalls/results_stalls_60/G_2").exists());

        let first = yard.read("stalls/results_stalls_60/G_1/log.txt");
        fs::remove_file(yard.path("stalls/stall")).unwrap();
        let said = yard.run("stalls", GENERATE);
        assert!(said.stdout.contains("1 generated, 1 finished before"));
        assert_eq!(yard.read("stalls/results_stalls_60/G_1/log.txt"), first);
        let left = fs::read_dir(yard.path("stalls/results_stalls_60")).unwrap();
        assert_eq!(left.count(), 2, "{signal:?} left something behind");
    }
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
