//! Times what the harness adds to a trial of property-based testing, and the analysis of a store.

use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use camino::Utf8Path;
use serde_json::json;

use crate::binaries::{command, time};
use crate::files::write;

const TRIALS: u32 = 500;
const RECORDS: usize = 100_000;
const RESULT: &str = r#"{"status": "found_bug", "tests": 3, "time": "1ms"}"#;

pub(super) fn run(dir: &Utf8Path) -> Result<()> {
    let start = Instant::now();
    for _ in 0..TRIALS {
        Command::new("echo").arg(RESULT).output()?;
    }
    let bare = start.elapsed() / TRIALS;
    println!("a trial's command alone: {bare:.2?}");

    let steps = json!({"run_step": {"Command": {"command": "echo", "args": [RESULT]}}});
    write(
        &dir.join("workloads/Rust/echo/steps.json"),
        steps.to_string(),
    )?;
    let test = json!([{"language": "Rust", "workload": "echo", "mutations": [], "trials": TRIALS,
        "timeout": 60, "tasks": [{"strategy": "s", "property": "p"}]}]);
    write(&dir.join("tests/echo.json"), test.to_string())?;
    let store = dir.join("store.jsonl");
    for records in [0, RECORDS] {
        write(&store, store_text(records))?;
        let trial = time(&mut command(dir, "tiltyard pbt run echo")?)?.wall / TRIALS;
        let added = trial.saturating_sub(bare);
        println!("what the harness adds, with a store of {records} records: {added:.2?}");
    }

    write(&store, store_text(RECORDS))?;
    let analysis = time(&mut command(dir, "tiltyard pbt analyse --json")?)?;
    let megabytes = store.metadata()?.len() / 1_000_000;
    println!("analysing those {megabytes} MB: {:.2?}", analysis.wall);
    Ok(())
}

/// Ten trials of ten strategies on each task, all solved, so that every pair is tested.
fn store_text(records: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let line = |at: usize| {
        let data = json!({"experiment": "cost", "language": "Rust", "workload": format!("w{}", at / 25_000),
            "mutations": [format!("bug_{}", at / 1000)], "property": format!("Property{}", at / 100 % 10),
            "strategy": format!("Strategy{}", at / 10 % 10), "trial": at % 10, "cross": false, "timeout": 60.0,
            "timestamp": "2026-01-01T12:00:00.000000+00:00", "status": "Failed", "tests": random.u16(..),
            "discards": 0, "time": format!("{}ns", random.u32(..)), "counterexample": "((T (T E 1 2 E) 3 4 E) E 5 6)"});
        format!("{}\n", json!({"data": data, "hash": "0".repeat(40)}))
    };
    (0..records).map(line).collect()
}
