//! Times what the harness adds to a trial, and the analysis of a store of 100,000 records.

#![expect(clippy::print_stdout, reason = "it prints its measurements")]

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use camino::Utf8Path;
use serde_json::json;
use tiltyard_pbt::{Options, Plan, analyse, analysis};

const TRIALS: u32 = 500;
const RECORDS: usize = 100_000;
const RESULT: &str = r#"{"status": "found_bug", "tests": 3, "time": "1ms"}"#;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = camino_tempfile::tempdir()?;
    let dir = folder.path();
    let start = Instant::now();
    for _ in 0..TRIALS {
        Command::new("echo").arg(RESULT).output()?;
    }
    let bare = start.elapsed() / TRIALS;
    println!("a trial's command alone: {bare:.2?}");
    let whole = trials(dir)?;
    println!(
        "with the harness: {whole:.2?}, of which ours {:.2?}",
        whole.saturating_sub(bare)
    );

    let store = dir.join("store.jsonl");
    write_records(&store)?;
    // Before the analysis, whose memory would slow the start of every process.
    let whole = trials(dir)?;
    println!(
        "resuming a store of {RECORDS} records: {whole:.2?}, of which ours {:.2?}",
        whole.saturating_sub(bare)
    );

    write_records(&store)?;
    let start = Instant::now();
    let analysis = analyse(&store, &analysis::Options::default())?;
    let (json, time) = (analysis.json(), start.elapsed());
    let compared: usize = analysis.significance.values().map(|one| one.tasks).sum();
    println!(
        "analysing its {} MB, with {compared} tasks compared and {} kB of JSON: {time:.2?}",
        store.metadata()?.len() / 1_000_000,
        json.len() / 1000
    );
    Ok(())
}

/// The whole time of a run for each trial, with reading the store and making the copy.
fn trials(dir: &Utf8Path) -> Result<Duration, Box<dyn Error>> {
    let steps = json!({"run_step": {"Command": {"command": "echo", "args": [RESULT]}}});
    let test = json!([{"language": "Rust", "workload": "echo", "mutations": [], "trials": TRIALS,
        "timeout": 60, "tasks": [{"strategy": "s", "property": "p"}]}]);
    fs::create_dir_all(dir.join("workloads/Rust/echo"))?;
    fs::write(
        dir.join("workloads/Rust/echo/steps.json"),
        steps.to_string(),
    )?;
    fs::write(dir.join("test.json"), test.to_string())?;
    let start = Instant::now();
    let summary =
        Plan::read(dir, dir.join("test.json").as_str(), Options::default())?.run(&|_| {})?;
    assert_eq!(summary.found, TRIALS as usize);
    Ok(start.elapsed() / TRIALS)
}

/// Ten trials of ten strategies on a thousand tasks, all solved, so that every pair is tested.
fn write_records(store: &Utf8Path) -> io::Result<()> {
    let (mut text, mut random) = (
        BufWriter::new(File::create(store)?),
        fastrand::Rng::with_seed(1),
    );
    for at in 0..RECORDS {
        let data = json!({"experiment": "cost", "language": "Rust", "workload": format!("w{}", at / 25_000),
            "mutations": [format!("bug_{}", at / 1000)], "property": format!("Property{}", at / 100 % 10),
            "strategy": format!("Strategy{}", at / 10 % 10), "trial": at % 10, "cross": false, "timeout": 60.0,
            "timestamp": "2026-01-01T12:00:00.000000+00:00", "status": "Failed", "tests": random.u16(..),
            "discards": 0, "time": format!("{}ns", random.u32(..)), "counterexample": "((T (T E 1 2 E) 3 4 E) E 5 6)"});
        writeln!(
            text,
            "{}",
            json!({"data": data, "hash": format!("{:040x}", 0)})
        )?;
    }
    text.flush()
}
