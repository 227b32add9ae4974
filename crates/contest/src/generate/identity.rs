//! `tool.json`: which program made a run, where no campaign's manifest says so.
//!
//! The tool's folder is also where its user works. So each thing at its top has a hash of its own,
//! and notes and logs may come and go there.

use std::os::unix::fs::MetadataExt;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tiltyard_driver::{Tool, Viewing};
use tiltyard_files::At;
use tiltyard_supervisor::programs::is_executable;

use crate::campaign::fingerprint::Fingerprints;
use crate::campaign::{self, Facts, change, env, manifest};
use crate::results::{Results, Run};
use crate::{Error, files, outputs};

pub(crate) const FILE: &str = "tool.json";
const FORMAT: u32 = 1;
/// At the top of a tool's folder, these are the steps' inputs and outputs.
const NOT_THE_TOOLS: [&str; 5] = [
    "temp",
    "benchmarks.list",
    campaign::FILE,
    "transcripts.tar.gz",
    "report.html",
];

#[derive(Serialize, Deserialize)]
pub(crate) struct Identity {
    format: u32,
    tool: String,
    facts: Facts,
}

impl Identity {
    pub(crate) fn of(tool: &Tool, prints: &mut Fingerprints) -> Result<Self, Error> {
        let mut facts = manifest::program_facts(tool, prints);
        let mut jars = Vec::new();
        for entry in tool.dir.read_dir_utf8().at(&tool.dir)?.flatten() {
            let name = entry.file_name();
            let is_program = is_program(entry.path());
            // A tool that works in place writes there itself.
            let counts = match tool.settings.view {
                Viewing::InPlace => is_program || name == "lib",
                _ => !is_the_users(entry.path()),
            };
            if counts {
                facts.insert(
                    format!("./{name} sha256"),
                    prints.of_program(entry.path()).into(),
                );
            }
            jars.extend(name.ends_with(".jar").then(|| name.to_owned()));
        }
        // A new release of a jar has a new name.
        jars.sort();
        facts.insert("jars".into(), jars.into());
        facts.insert("java".into(), tool.jdk.feature().into());
        facts.insert("env".into(), env::hashed(&tool.settings.env));
        Ok(Self {
            format: FORMAT,
            tool: tool.name.clone(),
            facts,
        })
    }

    /// Refuses to add to runs that another program made under this name, at any budget.
    pub(crate) fn refuse_others(&self, results: &Results) -> Result<(), Error> {
        let beside = results
            .dir
            .with_file_name("")
            .read_dir_utf8()
            .into_iter()
            .flatten()
            .flatten();
        let mut folders = Vec::from_iter(beside.filter_map(|entry| Results::at(entry.path())));
        folders.retain(|other| {
            other.tool == self.tool && other.dir != results.dir && other.dir.is_dir()
        });
        for folder in [results].into_iter().chain(&folders) {
            for run in folder.runs()? {
                let made: Option<Self> =
                    files::read_record(&run.dir.join(FILE), FORMAT, "remove it")?;
                let made = made.filter(|made| made.tool == self.tool);
                if let Some(change) = made.and_then(|made| change(&made.facts, &self.facts)) {
                    return Err(Error::input(
                        &run.dir,
                        format!(
                            "the tool `{}` has changed since it made this run ({change}); restore it, give it a new name, or move its results away",
                            self.tool
                        ),
                    ));
                }
            }
        }
        Ok(())
    }

    /// Refuses runs during which the tool has been changed.
    pub(crate) fn refuse_drift(&self, tool: &Tool, prints: &mut Fingerprints) -> Result<(), Error> {
        match change(&self.facts, &Self::of(tool, prints)?.facts) {
            Some(change) => Err(Error::input(
                &tool.dir,
                format!(
                    "the tool was changed while it ran ({change}); remove the runs of this call, and make them again"
                ),
            )),
            None => Ok(()),
        }
    }

    /// Writes it into a run, if that has been made.
    pub(crate) fn record(&self, run: &Run) -> Result<(), Error> {
        if run.is_generated() {
            files::write_json(&run.dir.join(FILE), self)?;
        }
        Ok(())
    }
}

fn is_program(path: &Utf8Path) -> bool {
    path.extension() == Some("jar") || is_executable(path)
}

/// Whether it is a log, or something that the steps read or write.
fn is_the_users(path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    NOT_THE_TOOLS.contains(&name)
        || [".git", "__pycache__"].contains(&name)
        || is_log(path)
        || outputs::holds_results(path)
        || outputs::is_result(path)
}

/// By its name, or since our own output goes to it.
fn is_log(path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_lowercase();
    let endings = [".log", "_log.txt", ".err", ".out"];
    let is_named = ["log", "logs", "log.txt"].contains(&name.as_str())
        || endings.iter().any(|ending| name.ends_with(ending));
    let identity = |path: &str| {
        std::fs::metadata(path)
            .ok()
            .map(|about| (about.dev(), about.ino()))
    };
    let outputs = ["/proc/self/fd/1", "/proc/self/fd/2"].map(identity);
    is_named && !is_program(path) || outputs.contains(&identity(path.as_str()))
}
