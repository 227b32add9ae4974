//! How the measuring step's time and memory grow.

use camino::Utf8Path;
use tiltyard_jdk::Jdk;

use crate::binaries::{Timing, command, start_cold, time};
use crate::files::write;
use crate::java::javac;

const METHODS: usize = 20;
const TESTS_PER_FILE: usize = 500;
const RUNTOOL: &str = "#!/bin/sh\necho READY\ncat >/dev/null\n";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The tests of the largest suite
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    tests: usize,
    /// The suites of the largest folder
    #[arg(long, value_name = "N", default_value_t = 100)]
    suites: usize,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let scratch = camino_tempfile::tempdir()?;
    let dir = scratch.path();
    tiltyard_files::write_program(&dir.join("runtool"), RUNTOOL)?;
    let list = "{ Sum= { src=src bin=classes classes=( Sum ) } }";
    write(&dir.join("benchmarks.list"), list)?;
    let body = "return x > 5 ? x + 1 : x * 2;";
    let methods = (0..METHODS).map(|n| format!("public static int m{n}(int x) {{ {body} }}\n"));
    let source = format!("public class Sum {{\n{}}}", String::from_iter(methods));
    write(&dir.join("src/Sum.java"), source)?;
    javac(
        &Jdk::choose(None)?,
        &dir.join("src"),
        &[],
        &dir.join("classes"),
    )?;

    let Arguments { tests, suites } = *arguments;
    for series in [
        [(1, tests / 100), (1, tests / 10), (1, tests)].as_slice(),
        &[(suites / 10, 100), (suites, 100)],
    ] {
        let mut before = None;
        for &(suites, tests) in series {
            let Timing { wall, peak_mib, .. } = measure(dir, suites, tests)?;
            let growth = before
                .replace(wall)
                .map(|before| wall.div_duration_f64(before));
            let growth = growth
                .map(|growth| format!(" ({growth:.1} times)"))
                .unwrap_or_default();
            println!(
                "{suites} suite(s) of {tests} tests: {wall:.1?}{growth}, harness {peak_mib} MiB"
            );
        }
    }
    Ok(())
}

/// Writes a results folder of different suites, and measures it.
fn measure(dir: &Utf8Path, suites: usize, tests: usize) -> anyhow::Result<Timing> {
    let results = format!("results_Sum-{suites}-{tests}_1");
    for suite in 1..=suites {
        let run = dir.join(format!("{results}/Sum_{suite}"));
        for first in (0..tests).step_by(TESTS_PER_FILE) {
            let numbers = first..tests.min(first + TESTS_PER_FILE);
            let methods = numbers.map(test_method);
            let class = format!("Suite{suite}From{first}");
            let source = format!("public class {class} {{\n{}}}", String::from_iter(methods));
            write(&run.join(format!("temp/testcases/{class}.java")), source)?;
        }
        write(&run.join("GENERATION_FINISHED.txt"), "")?;
    }
    start_cold()?;
    let line = format!("contest_compute_metrics {results} --benchmarks benchmarks.list");
    time(&mut command(dir, &line)?)
}

/// The assertion lets one mutant of each method survive, so all of that method's tests run on it.
fn test_method(number: usize) -> String {
    let call = format!("Sum.m{}({})", number % METHODS, 1 + number % 11);
    format!(
        "@org.junit.Test public void t{number}() {{ org.junit.Assert.assertTrue({call} > 0); }}\n"
    )
}
