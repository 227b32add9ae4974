//! Real process trees that hang, flood and hide.
#![cfg(test)]

use std::fs;
use std::time::{Duration, Instant};

use tiltyard_supervisor::{Command, Ending, Error, Event, Process};

const LONG: Duration = Duration::from_secs(60);

fn shell(script: &str) -> Command {
    Command::new("sh").args(["-c", script]).inherit_env()
}

fn alive(pid: &str) -> bool {
    fs::exists(format!("/proc/{}", pid.trim())).unwrap()
}

fn line(process: &mut Process) -> String {
    let mut text = Vec::new();
    while !text.ends_with(b"\n") {
        match process.receive(Instant::now() + LONG).unwrap() {
            Event::Received(bytes) => text.extend(bytes),
            other => panic!("{other:?}"),
        }
    }
    String::from_utf8(text).unwrap()
}

/// Prints the id of a daemon that has left the session and ignores SIGTERM.
const DAEMON: &str = r#"(setsid sh -c 'trap "" TERM; echo $$; exec sleep 600' &)"#;

#[test]
fn an_exit_or_a_signal_is_a_value() {
    let outcome = shell("echo out; echo err >&2; exit 3").run(LONG).unwrap();
    assert_eq!(outcome.ending, Ending::Exited(3));
    assert_eq!(outcome.output.text(), "out\nerr\n");
    assert_eq!(
        shell("kill -USR1 $$").run(LONG).unwrap().ending,
        Ending::Signaled(10)
    );
}

#[test]
fn a_missing_program_is_unavailable() {
    let error = Command::new("/no/such/program").run(LONG).unwrap_err();
    assert!(matches!(error, Error::Unavailable { .. }), "{error}");
}

#[test]
fn the_environment_is_empty_unless_asked_for() {
    let outcome = Command::new("/usr/bin/env")
        .env("ONLY", "this")
        .run(LONG)
        .unwrap();
    assert_eq!(outcome.output.text(), "ONLY=this\n");
}

#[test]
fn a_tree_that_ignores_sigterm_dies_at_the_deadline() {
    let mut process = shell(&format!("trap '' TERM; {DAEMON}; sleep 600"))
        .start()
        .unwrap();
    let daemon = line(&mut process);
    let deadline = Instant::now() + Duration::from_millis(50);
    assert_eq!(process.receive(deadline).unwrap(), Event::Deadline);
    let outcome = process.stop_over_budget(Duration::from_millis(50)).unwrap();
    assert!(matches!(outcome.ending, Ending::OverBudget { .. }));
    assert!(!alive(&daemon));
}

#[test]
fn sigterm_comes_first() {
    let script = "trap 'echo saved >&2; exit' TERM; echo up; while :; do sleep 0.05; done";
    let mut process = shell(script).start().unwrap();
    line(&mut process);
    let outcome = process.stop_over_budget(LONG).unwrap();
    assert!(outcome.output.text().contains("saved"));
}

#[test]
fn a_daemon_does_not_outlive_a_clean_exit() {
    let mut process = shell(&format!("{DAEMON}; read _; exit 0")).start().unwrap();
    let daemon = line(&mut process);
    assert!(alive(&daemon));
    assert_eq!(process.finish(LONG).unwrap().ending, Ending::Exited(0));
    assert!(!alive(&daemon));
}

#[test]
fn dropping_one_tree_ends_it_while_a_later_one_runs() {
    let start = || shell(&format!("{DAEMON}; sleep 600")).start().unwrap();
    let mut first = start();
    let mut second = start();
    let daemons = [line(&mut first), line(&mut second)];
    drop(first);
    assert_eq!(daemons.map(|pid| alive(&pid)), [false, true]);
}

#[test]
fn a_flood_is_drained_and_capped() {
    let flood = shell("echo first; head -c 50000000 /dev/zero; echo last").output_limit(100);
    let text = flood.run(LONG).unwrap().output.text();
    assert!(text.starts_with("first\n") && text.ends_with("last\n"));
    assert!(text.contains("[49999911 bytes left out]"), "{text}");
}

#[test]
fn endless_output_still_meets_the_deadline() {
    let mut process = shell("yes").start().unwrap();
    let deadline = Instant::now() + Duration::from_millis(100);
    let last = std::iter::repeat_with(|| process.receive(deadline).unwrap())
        .find(|event| !matches!(event, Event::Received(_)));
    assert_eq!(last, Some(Event::Deadline));
}

#[test]
fn sending_never_blocks_and_loses_nothing() {
    let mut process = shell("sleep 0.1; head -c 1000000 | wc -c").start().unwrap();
    process.send(&vec![b'x'; 1_000_000]);
    assert_eq!(line(&mut process).trim(), "1000000");
    assert_eq!(
        process.receive(Instant::now() + LONG).unwrap(),
        Event::Closed
    );
}

#[test]
fn the_extra_pipes_are_separate_from_what_is_printed() {
    let script =
        r#"echo noise; read word <"$TILTYARD_REQUESTS"; echo "got $word" >"$TILTYARD_REPLIES""#;
    let mut process = shell(script).start_aside().unwrap();
    process.send(b"this\n");
    assert_eq!(line(&mut process), "got this\n");
    assert_eq!(process.finish(LONG).unwrap().output.text(), "noise\n");
}

#[test]
fn cpu_time_and_peak_memory_include_orphans() {
    // The orphan holds 100 MB and burns CPU until its limit of one second kills it.
    let orphan = "ulimit -c 0; ulimit -t 1; dd if=/dev/zero of=/dev/null bs=100M";
    let outcome = shell(&format!("(sh -c '{orphan}' &) | cat"))
        .run(LONG)
        .unwrap();
    assert!(
        outcome.cpu.unwrap() >= Duration::from_millis(800),
        "{outcome:?}"
    );
    assert!(
        (100 << 20..150 << 20).contains(&outcome.peak_memory.unwrap()),
        "{outcome:?}"
    );
}

#[test]
fn the_stopwatch_stands_still_for_a_starved_program_but_not_for_a_sleeping_one() {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let cores = status
        .lines()
        .find_map(|l| l.strip_prefix("Cpus_allowed_list:"))
        .unwrap();
    let core = cores.trim().split([',', '-']).next().unwrap();
    let pinned = |rest: &str| {
        shell(&format!("exec taskset -c {core} {rest}"))
            .start()
            .unwrap()
    };
    let spin = "sh -c 'while :; do :; done'";
    let crowd: Vec<_> = (0..6).map(|_| pinned(spin)).collect();
    let sleeper = shell("exec sleep 600").start().unwrap();
    let mut starved = crowd[0].stopwatch();
    let mut sleeping = sleeper.stopwatch();
    // More often than it gets its turn, so that most readings fall in the middle of a wait.
    for _ in 0..400 {
        std::thread::sleep(Duration::from_millis(3));
        starved.elapsed();
        sleeping.elapsed();
    }
    let starved = starved.elapsed();
    let sleeping = sleeping.elapsed();
    assert!(starved * 2 < sleeping, "{starved:?} against {sleeping:?}");
}

#[test]
fn a_program_that_is_still_open_for_writing_is_waited_for() {
    use std::io::Write;
    use std::os::unix::fs::OpenOptionsExt;
    let dir = camino_tempfile::tempdir().unwrap();
    let path = dir.path().join("tool");
    let mut file = fs::File::options()
        .create_new(true)
        .write(true)
        .mode(0o755)
        .open(&path)
        .unwrap();
    file.write_all(b"#!/bin/sh\nexit 7\n").unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(50));
        drop(file);
    });
    assert_eq!(
        Command::new(path).run(LONG).unwrap().ending,
        Ending::Exited(7)
    );
}

#[test]
fn the_fair_clock_stops_a_child_that_sleeps_or_spins_and_spares_one_that_ends() {
    let run = |script, millis| {
        let shell = Command::new("/bin/sh").args(["-c", script]);
        shell
            .run_fairly(Duration::from_millis(millis))
            .unwrap()
            .ending
    };
    for script in ["/bin/sleep 600; :", "(while :; do :; done); :"] {
        assert!(
            matches!(run(script, 100), Ending::OverBudget { .. }),
            "{script}"
        );
    }
    assert_eq!(run("/bin/sleep 0.3; exit 3", 60_000), Ending::Exited(3));
}
