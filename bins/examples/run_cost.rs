//! Measures what the harness itself costs per run, and how exactly it keeps time.
#![expect(clippy::print_stdout, reason = "a benchmark's figures are its output")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use tiltyard_contest::Event;
use tiltyard_contest::benchmarks::Benchmarks;
use tiltyard_contest::generate::{Plan, Settings, Viewing, generate};
use tiltyard_jvm::Jdk;
use tiltyard_supervisor::Layers;

const OPENING: &str =
    "#!/bin/bash\nfor line in 1 2 3 4 5 6; do read -r; done; echo READY; read -r; read -r\n";
const QUICK: &str = "echo 'class T {}' >temp/testcases/T.java; echo READY";
/// Notes, by its own clock, how long it took.
const SLEEPER: &str = "from=$EPOCHREALTIME; sleep 0.3; echo $from $EPOCHREALTIME >&2; echo READY";
/// Ignores SIGTERM, and notes the time until it is killed.
const CLINGER: &str = "trap '' TERM; while :; do echo $EPOCHREALTIME >&2; read -r -t 0.005; done";

struct Bench {
    dir: Utf8PathBuf,
    benchmarks: Benchmarks,
    jdk: Jdk,
}

/// One run: its whole time in the harness, its record, and the span of the times that it noted.
struct Sample {
    whole: Duration,
    record: Value,
    noted_ms: f64,
}

fn main() -> Result<()> {
    let scratch = camino_tempfile::tempdir()?;
    let list = scratch.path().join("benchmarks.list");
    fs::create_dir(scratch.path().join("subject"))?;
    fs::write(&list, "{ B= { src=subject bin=subject classes=( a.B ) } }")?;
    let bench = Bench {
        dir: scratch.path().join("tool"),
        benchmarks: Benchmarks::read(&list, None)?,
        jdk: Jdk::choose(None)?,
    };
    fs::create_dir(&bench.dir)?;
    for layers in ["keeper".parse()?, "namespaces".parse()?, Layers::ALL] {
        let settings = Settings::new(layers);
        bench.cost("small tool", &settings, 51)?;
        let slept = bench.runs(SLEEPER, &settings, 10)?.0;
        let error = |run: &Sample| {
            (run.record["generation_ms"]
                .as_f64()
                .unwrap_or(f64::INFINITY)
                - run.noted_ms)
                .abs()
        };
        println!(
            "  generationTime is off by at most {:.1} ms",
            slept.iter().map(error).fold(0.0, f64::max)
        );
        let clung = bench.runs(CLINGER, &settings, 3)?.0;
        let longest = clung.iter().map(|run| run.noted_ms).fold(0.0, f64::max);
        println!(
            "  a tool that ignores SIGTERM lives at most {:.0} ms past its limit",
            longest - 2000.0
        );
    }
    fill(&bench.dir)?;
    let mut settings = Settings::new(Layers::ALL);
    bench.cost("500 MB in 50,000 files", &settings, 21)?;
    settings.view = Viewing::Copy;
    bench.cost("500 MB in 50,000 files", &settings, 3)
}

impl Bench {
    fn cost(&self, tool: &str, settings: &Settings, count: u32) -> Result<()> {
        let (mut runs, step) = self.runs(QUICK, settings, count)?;
        ensure!(
            runs.iter().all(|run| run.record["ending"] == "ok"),
            "a run failed"
        );
        runs.sort_by_key(|run| run.whole);
        let Sample { whole, record, .. } = &runs[runs.len() / 2];
        let once = step - runs.iter().map(|run| run.whole).sum();
        let (view, layers) = (&record["view"], &record["containment"]["layers"]);
        println!(
            "{tool}, {view}, {layers}: median {whole:.1?} for each of {count} runs, and {once:.1?} once"
        );
        Ok(())
    }

    /// The runs, and the time of the whole step.
    fn runs(
        &self,
        script: &str,
        settings: &Settings,
        count: u32,
    ) -> Result<(Vec<Sample>, Duration)> {
        let runtool = self.dir.join("runtool");
        fs::write(&runtool, format!("{OPENING}{script}\n"))?;
        fs::set_permissions(&runtool, fs::Permissions::from_mode(0o755))?;
        let plan = Plan::new(&self.dir, "bench", 1..=count, 1, settings.clone());
        let (start, marks) = (Instant::now(), Mutex::new(Vec::new()));
        generate(&plan, &self.benchmarks, &self.jdk, &|event| {
            if let (Event::Started(_) | Event::Finished(..), Ok(mut marks)) = (event, marks.lock())
            {
                marks.push(Instant::now());
            }
        })?;
        let step = start.elapsed();
        let mut samples = Vec::new();
        for (number, marks) in (1..).zip(marks.into_inner()?.chunks(2)) {
            let read = |file| fs::read_to_string(plan.results().join(format!("B_{number}/{file}")));
            let noted = read("log_detailed.txt")?;
            let times: Vec<f64> = noted
                .split_whitespace()
                .map(str::parse)
                .collect::<Result<_, _>>()
                .context(noted)?;
            samples.push(Sample {
                whole: marks[1] - marks[0],
                record: serde_json::from_str(&read("generation.json")?)?,
                noted_ms: times.last().map_or(0.0, |last| (last - times[0]) * 1000.0),
            });
        }
        fs::remove_dir_all(plan.results())?;
        Ok((samples, step))
    }
}

fn fill(tool: &Utf8Path) -> Result<()> {
    for folder in (0..500).map(|number| tool.join(format!("lib/{number}"))) {
        fs::create_dir_all(&folder)?;
        for number in 0..100 {
            fs::write(folder.join(number.to_string()), [number; 10_000])?;
        }
    }
    // An installed tool has long been on the disk.
    Ok(rustix::fs::syncfs(fs::File::open(tool)?)?)
}
