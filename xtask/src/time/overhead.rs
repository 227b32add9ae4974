//! Times what the harness adds to a process, to a tool's run and to a snippet.

use std::fs;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use camino::Utf8Path;
use serde::Deserialize;
use serde_json::Value;
use tiltyard_supervisor::{Command, Containment, CorePool, Layer, Layers, Limits};

use crate::binaries::{command, start_cold, time};
use crate::files::{with_extension, write};
use crate::process::succeed;

/// A tool's side of the protocol, until it is given its class.
const OPENING: &str =
    "#!/bin/bash\nfor line in 1 2 3 4 5 6; do read -r; done; echo READY; read -r; read -r\n";
const ANSWERS_AT_ONCE: &str = "echo 'class T {}' >temp/testcases/T.java; echo READY";
/// Logs the time before and after it sleeps.
const SLEEPS: &str = "from=$EPOCHREALTIME; sleep 0.3; echo $from $EPOCHREALTIME >&2; echo READY";
/// Logs the time until it is killed.
const IGNORES_SIGTERM: &str =
    "trap '' TERM; while :; do echo $EPOCHREALTIME >&2; read -r -t 0.005; done";
/// Twice the budget of 1 s.
const LIMIT_MS: f64 = 2000.0;

/// The part of a run's `generation.json` that is shown.
#[derive(Deserialize)]
struct Generation {
    ending: String,
    preparation_ms: u64,
    generation_ms: u64,
    cpu_ms: Option<u64>,
    view: String,
    containment: Value,
}

struct ToolRun {
    generation: Generation,
    /// From the first time that the tool logged to the last.
    logged_ms: f64,
}

pub(super) fn start() -> Result<()> {
    let cores = CorePool::new()?.share(NonZeroUsize::MIN)?;
    let mut limits = Limits::default();
    limits.memory_bytes = Some(1 << 30);
    limits.processes = Some(100);
    let mut choices = vec![Layers::KEEPER, Layers::KEEPER.with(Layer::Cgroup)];
    for names in ["cgroup", "cgroup,namespaces", "cgroup,bubblewrap"] {
        choices.push(names.parse()?);
    }
    for layers in choices {
        let containment = Containment::new(layers, limits).cores(cores.numbers());
        let layers = containment.enforcement().layers;
        let command = Command::new("/bin/true").contained(containment);
        let mut times = Vec::new();
        for _ in 0..101 {
            let start = Instant::now();
            succeed(&command)?;
            times.push(start.elapsed());
        }
        times.sort();
        println!("{layers:?}: median {:.1?}", times[times.len() / 2]);
    }
    Ok(())
}

pub(super) fn run(dir: &Utf8Path) -> Result<()> {
    let list = "{ B= { src=subject bin=subject classes=( a.B ) } }";
    write(&dir.join("benchmarks.list"), list)?;
    fs::create_dir(dir.join("subject"))?;
    let tool = dir.join("tool");
    fs::create_dir(&tool)?;
    for flags in ["--layers keeper", "--layers namespaces", ""] {
        print_cost("one script", &tool, flags, 50)?;
        let (_, runs) = generate(&tool, SLEEPS, flags, 10)?;
        let error = |run: &ToolRun| (run.generation.generation_ms as f64 - run.logged_ms).abs();
        let error = runs.iter().map(error).fold(0.0, f64::max);
        println!("  generationTime is off by at most {error:.1} ms");
        let (_, runs) = generate(&tool, IGNORES_SIGTERM, flags, 3)?;
        let overrun = runs.iter().map(|run| run.logged_ms).fold(0.0, f64::max) - LIMIT_MS;
        println!("  a tool that ignores SIGTERM lives at most {overrun:.0} ms past its limit");
    }
    for number in 0..50_000 {
        let file = tool.join(format!("lib/{}/{number}", number / 100));
        write(&file, [1; 10_000])?;
    }
    // An installed tool has long been on the disk.
    rustix::fs::syncfs(fs::File::open(&tool)?)?;
    print_cost("500 MB in 50,000 files", &tool, "", 100)?;
    print_cost("500 MB in 50,000 files", &tool, "--copy", 3)
}

/// A run's cost is what each of `more` runs adds to a step of one run.
fn print_cost(name: &str, tool: &Utf8Path, flags: &str, more: u32) -> Result<()> {
    let (one, _) = generate(tool, ANSWERS_AT_ONCE, flags, 1)?;
    let (many, runs) = generate(tool, ANSWERS_AT_ONCE, flags, 1 + more)?;
    ensure!(
        runs.iter().all(|run| run.generation.ending == "ok"),
        "a run failed"
    );
    let each = many.saturating_sub(one) / more;
    let once = one.saturating_sub(each);
    let view = &runs[0].generation.view;
    let layers = &runs[0].generation.containment["layers"];
    println!("{name}, {view}, {layers}: {each:.1?} for each run, and {once:.1?} once for the step");
    Ok(())
}

/// Makes `count` runs of a script, one at a time. Returns the time of the whole step, and the runs.
fn generate(
    tool: &Utf8Path,
    script: &str,
    flags: &str,
    count: u32,
) -> Result<(Duration, Vec<ToolRun>)> {
    tiltyard_files::write_program(&tool.join("runtool"), &format!("{OPENING}{script}\n"))?;
    let line = format!(
        "contest_generate_tests t {count} 1 1 --benchmarks ../benchmarks.list --jobs 1 {flags}"
    );
    let step = time(&mut command(tool, &line)?)?;
    let results = tool.join("results_t_1");
    let mut runs = Vec::new();
    for run in (1..=count).map(|number| results.join(format!("B_{number}"))) {
        let log = fs::read_to_string(run.join("log_detailed.txt"))?;
        let times = log.split_whitespace().map(str::parse);
        let times: Vec<f64> = times.collect::<Result<_, _>>()?;
        runs.push(ToolRun {
            generation: serde_json::from_slice(&fs::read(run.join("generation.json"))?)?,
            logged_ms: times.last().map_or(0.0, |last| (last - times[0]) * 1000.0),
        });
    }
    fs::remove_dir_all(results)?;
    Ok((step.wall, runs))
}

/// One job runs at a time, so that no cost hides behind another.
pub(super) fn snippets(dir: &Utf8Path, filter: &str) -> Result<()> {
    start_cold()?;
    let line = "tiltyard snippets run --tool baseline --budget 2 --jobs 1 --out out --filter";
    let whole = time(command(dir, line)?.arg(filter))?;
    let mut count = 0;
    let mut tool_wall = Duration::ZERO;
    let mut tool_cpu = Duration::ZERO;
    for file in with_extension(dir, "json")? {
        if file.ends_with("generation.json") {
            let run: Generation = serde_json::from_slice(&fs::read(dir.join(file))?)?;
            count += 1;
            tool_wall += Duration::from_millis(run.preparation_ms + run.generation_ms);
            tool_cpu += Duration::from_millis(run.cpu_ms.unwrap_or_default());
        }
    }
    println!(
        "{count} snippets; for each, the tool took {:.2?}, and the harness {:.2?} ({:.2?} of CPU time)",
        tool_wall / count,
        (whole.wall - tool_wall) / count,
        whole.cpu.saturating_sub(tool_cpu) / count
    );
    Ok(())
}
