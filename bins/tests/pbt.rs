//! `tiltyard pbt` as a user calls it. The protocols' details are tested in `crates/pbt`.

#![cfg(test)]

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use camino::Utf8Path;
use serde_json::{Value, json};

fn tiltyard(dir: &Utf8Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tiltyard"));
    command.args(line.split(' ')).current_dir(dir);
    command
}

fn stdout(dir: &Utf8Path, line: &str) -> String {
    let output = tiltyard(dir, line).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_run_that_is_killed_and_resumed_has_each_trial_once() {
    let folder = camino_tempfile::tempdir().unwrap();
    let dir = folder.path();
    stdout(dir, "init pbt");
    let script = r#"sleep 0.01; echo '{"status": "FoundBug", "time": "0.5s"}'"#;
    let steps = json!({"run_step": {"Command": {"command": "sh", "args": ["-c", script]}}});
    fs::write(dir.join("workloads/Rust/bst/steps.json"), steps.to_string()).unwrap();
    let test = stdout(dir, "pbt template test").replace(r#""trials": 10"#, r#""trials": 50"#);
    fs::write(dir.join("tests/t.json"), test).unwrap();

    let store = || fs::read_to_string(dir.join("store.jsonl")).unwrap_or_default();
    for (jobs, records) in [(1, 5), (2, 20), (3, 45)] {
        let mut run = tiltyard(dir, &format!("pbt run t --jobs {jobs}"));
        let mut run = run.stderr(Stdio::null()).spawn().unwrap();
        let start = Instant::now();
        while store().lines().count() < records && start.elapsed() < Duration::from_secs(60) {
            std::thread::sleep(Duration::from_millis(2));
        }
        run.kill().unwrap();
        assert_eq!(run.wait().unwrap().code(), None);
    }
    stdout(dir, "pbt run t --parallel");
    let trial = |line: &str| {
        let data = serde_json::from_str::<Value>(line).unwrap()["data"].take();
        format!("{} {}", data["strategy"], data["trial"])
    };
    let trials: std::collections::HashSet<_> = store().lines().map(trial).collect();
    assert_eq!((trials.len(), store().lines().count()), (100, 100));
    assert_eq!(
        stdout(dir, "pbt run t --dry-run"),
        "# 0 trial(s) to make, 100 stored before\n"
    );

    let analysis: Value =
        serde_json::from_str(&stdout(dir, "pbt analyse store.jsonl --json -o a.html")).unwrap();
    let tally = json!({"solved": 1, "partial": 0, "buckets": [0, 1, 0, 0, 0]});
    assert_eq!(
        analysis["workloads"],
        json!({"bst": {"ProptestNaive": tally, "ProptestTuned": tally}})
    );
    assert!(
        fs::read_to_string(dir.join("a.html"))
            .unwrap()
            .contains("<svg")
    );
}

#[test]
fn mutations_are_switched_in_place_and_a_typo_is_named() {
    let folder = camino_tempfile::tempdir().unwrap();
    stdout(folder.path(), "init pbt mine");
    let dir = &folder.path().join("mine/workloads/Java/bst");
    let source = || fs::read(dir.join("src/Tree.java")).unwrap();
    let original = source();
    stdout(dir, "pbt mutation set union_keeps_pivot");
    assert!(
        stdout(dir, "pbt mutation list")
            .ends_with("union_keeps_pivot  in pivot  [union]  active\n")
    );
    assert_eq!(stdout(dir, "pbt mutation reset"), "1 file(s) reset\n");

    let refused = tiltyard(dir, "pbt mutation set delete_turns_left union_keeps_pivt")
        .output()
        .unwrap();
    assert_eq!(refused.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("the nearest are union_keeps_pivot"));
    assert_eq!(source(), original);
}
