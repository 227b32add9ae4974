//! Trying a tool on the built-in sample class.

use std::fs;
use std::time::Duration;

use camino::Utf8Path;
use tiltyard_contest::steps::imported_run::ImportedRun;
use tiltyard_contest::steps::{measure, warnings};
use tiltyard_contest::{Error, Progress};
use tiltyard_driver::{DrivenTool, GivenTests, RunScheduler, Runtool, Settings, check_runtool};
use tiltyard_files::{self as files, At, ScratchDir};
use tiltyard_jdk::Jdk;
use tiltyard_jvm::Measurer;
use tiltyard_subjects::Benchmark;
use tiltyard_supervisor::Ending;

use super::trial::{Trial, TrialReport, scratch_run};
use crate::init_tool::TEST_TEMPLATE;

/// What a tool is handed beside the class.
#[derive(Default)]
pub(crate) struct SampleInputs {
    pub(crate) tests: bool,
    pub(crate) mutants: bool,
}

/// Takes the runtool in `dir` through one run on the sample class, and measures that. `echo` gets
/// the conversation's lines as they pass.
pub fn check(
    dir: &Utf8Path,
    budget: u32,
    settings: &Settings,
    jdk: Option<&Jdk>,
    echo: &(dyn Fn(&str) + Sync),
    progress: Progress<'_>,
) -> Result<TrialReport, Error> {
    check_runtool(dir)?;
    let measurer = measure::open_measurer(jdk, tiltyard_jvm::Settings::default(), progress)?;
    warnings::about_machine(settings, 1, ScratchDir::new()?.path(), progress);
    let tool = Runtool::tool(dir, &Jdk::or_default(jdk)?, settings)?;
    let inputs = SampleInputs::default();
    try_on_sample(&tool, budget, inputs, &measurer, echo, progress)
}

/// Like [`check`], for a tool of any driver.
pub(crate) fn try_on_sample(
    tool: &DrivenTool,
    budget: u32,
    inputs: SampleInputs,
    measurer: &Measurer,
    echo: &(dyn Fn(&str) + Sync),
    progress: Progress<'_>,
) -> Result<TrialReport, Error> {
    let scratch = ScratchDir::new()?;
    let benchmark = &build(scratch.path(), &tool.jdk)?;
    let target = measurer.prepare(&benchmark.class_under_test())?;
    let mut trial = Trial {
        tool,
        benchmark,
        budget,
        given: None,
        mutants: None,
    };
    let mutants = ScratchDir::new()?;
    if inputs.mutants {
        tiltyard_driver::write_mutants(measurer, &target, mutants.path())?;
        trial.mutants = Some(mutants.path().to_owned());
    }
    if inputs.tests {
        let test = TEST_TEMPLATE
            .replace("@CLASS@", &benchmark.class)
            .replace("@NAME@", "Purse");
        let given = ImportedRun::new(scratch.path(), &benchmark.class, String::new())?;
        let run = scratch_run(&scratch, benchmark)?;
        given.add_sources("", &[("PurseTest.java".into(), test.into())].into())?;
        given.publish(&run)?;
        trial.given = Some(GivenTests {
            from: "sample".into(),
            run: run.dir,
        });
    }
    // A trial is not scored, so it shares cores rather than wait for a contest to end.
    let finished = RunScheduler::run_one(tool, true, &|_| (), |it| trial.run(it, echo, progress))?;
    finished.report(measurer, &target)
}

/// Writes and compiles the sample class below `dir`.
fn build(dir: &Utf8Path, jdk: &Jdk) -> Result<Benchmark, Error> {
    let src = dir.join("src");
    let bin = dir.join("classes");
    let lib = dir.join("lib");
    for folder in [&src.join("sample"), &bin, &lib] {
        fs::create_dir_all(folder).at(folder)?;
    }
    let source = src.join("sample/Purse.java");
    files::write(&source, include_str!("Purse.java"))?;
    // For Java 8, which every tool reads.
    let release = ["--release", "8"].iter().filter(|_| jdk.feature() > 8);
    let javac = jdk.command("javac").args(release);
    let javac = javac.args(["-g", "-d", bin.as_str(), source.as_str()]);
    let outcome = javac.run(Duration::from_secs(300))?;
    match outcome.ending {
        Ending::Exited(0) => Ok(Benchmark {
            id: "SAMPLE".into(),
            class: "sample.Purse".into(),
            // A second entry shows up a tool that does not read N.
            classpath: vec![bin.clone(), lib],
            src,
            bin,
            ..Benchmark::default()
        }),
        Ending::Interrupted => Err(Error::Interrupted),
        ending => Err(Error::input(
            jdk.home(),
            format!("its javac {ending}: {}", outcome.output.text()),
        )),
    }
}
