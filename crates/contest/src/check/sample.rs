//! The built-in class on which tools are tried.

use std::fs;
use std::time::Duration;

use camino::Utf8Path;
use tiltyard_driver::Source;
use tiltyard_files::At;
use tiltyard_jvm::{Jdk, Measurer};
use tiltyard_supervisor::Ending;

use super::{Report, Scratch, Trial};
use crate::benchmarks::Benchmark;
use crate::generate::Assembly;
use crate::templates::TEST;
use crate::{Error, Progress, files};

/// What a tool needs beside the class.
#[derive(Default)]
pub(crate) struct Handed {
    pub(crate) tests: bool,
    pub(crate) mutants: bool,
}

/// Takes a tool through one run on it, and measures that.
pub(crate) fn put_to(
    mut trial: Trial<'_>,
    handed: Handed,
    lab: &Measurer,
    echo: &(dyn Fn(&str) + Sync),
    progress: Progress<'_>,
) -> Result<Report, Error> {
    let scratch = Scratch::new()?;
    let benchmark = build(&scratch.0, &trial.tool.jdk)?;
    let target = lab.prepare(&benchmark.subject())?;
    let mutants = Scratch::new()?;
    if handed.mutants {
        tiltyard_driver::write_mutants(lab, &target, &mutants.0)?;
        trial.mutants = Some(mutants.0.clone());
    }
    if handed.tests {
        let test = TEST
            .1
            .replace("@CLASS@", &benchmark.class)
            .replace("@NAME@", "Purse");
        let assembly = Assembly::new(&scratch.0, &benchmark.class, String::new())?;
        let run = scratch.run(&benchmark)?;
        assembly.add_sources("", &[("PurseTest.java".into(), test.into())].into())?;
        assembly.publish(&run)?;
        trial.given = Some(Source::new("sample", &run.dir));
    }
    trial
        .attempt(&benchmark, echo, progress)?
        .judge(lab, &target)
}

/// Writes and compiles it below `dir`.
fn build(dir: &Utf8Path, jdk: &Jdk) -> Result<Benchmark, Error> {
    let [src, bin, lib] = ["src", "classes", "lib"].map(|name| dir.join(name));
    for folder in [&src.join("sample"), &bin, &lib] {
        fs::create_dir_all(folder).at(folder)?;
    }
    let source = src.join("sample/Purse.java");
    files::write(&source, include_str!("Purse.java"))?;
    // For Java 8, which every tool reads.
    let release: &[&str] = if jdk.feature() > 8 {
        &["--release", "8"]
    } else {
        &[]
    };
    let javac =
        jdk.command("javac")
            .args(release)
            .args(["-g", "-d", bin.as_str(), source.as_str()]);
    let outcome = javac.run(Duration::from_secs(300))?;
    match outcome.ending {
        Ending::Exited(0) => Ok(Benchmark {
            jar: None,
            own_tests: None,
            faulty: Vec::new(),
            id: "SAMPLE".into(),
            class: "sample.Purse".into(),
            // A second entry shows up a tool that does not read N.
            classpath: vec![bin.clone(), lib],
            src,
            bin,
        }),
        Ending::Interrupted => Err(Error::Interrupted),
        ending => Err(Error::input(
            jdk.home(),
            format!("its javac {ending}: {}", outcome.output.text()),
        )),
    }
}
