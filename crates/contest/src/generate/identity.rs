//! `tool.json`: which program made a run, where no campaign's manifest says so.
//!
//! The tool's folder is also where its user works. So each thing at its top has a hash of its own,
//! and notes and logs may come and go there.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tiltyard_driver::{Tool, Viewing};
use tiltyard_files::At;
use tiltyard_supervisor::programs::is_executable;

use crate::campaign::fingerprint::{Fingerprints, is_code};
use crate::campaign::{self, Facts, change, env, manifest};
use crate::results::{Results, Run};
use crate::{Error, files, outputs};

pub(crate) const FILE: &str = "tool.json";
const FORMAT: u32 = 1;
/// At the top of a tool's folder, these are the user's or the steps'.
const NOT_THE_TOOLS: [&str; 6] = ["temp", "log", "logs", ".git", "__pycache__", campaign::FILE];
/// The endings of files that a tool may read without its scripts naming them.
const SETTINGS: [&str; 10] = [
    "properties",
    "conf",
    "cfg",
    "ini",
    "json",
    "yaml",
    "yml",
    "toml",
    "xml",
    "env",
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
        let entries = Vec::from_iter(tool.dir.read_dir_utf8().at(&tool.dir)?.flatten());
        let is_script = |path: &&Utf8Path| is_code(path) && path.extension() != Some("jar");
        let scripts = entries.iter().map(|entry| entry.path()).filter(is_script);
        let scripts = String::from_iter(scripts.filter_map(|path| files::text::read(path, 1).ok()));
        for entry in &entries {
            let name = entry.file_name();
            let is_program = is_program(entry.path());
            // A tool that works in place writes there itself.
            let counts = match tool.settings.view {
                Viewing::InPlace => is_program || name == "lib",
                _ => is_the_tools(entry.path(), &scripts),
            };
            let is_the_list = entry.path().is_file() && prints.holds_ours(entry.path());
            if counts && !is_the_list {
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
            // Each run was compared with an earlier one, so one stands for all.
            let entries = folder.dir.read_dir_utf8().at(&folder.dir)?.flatten();
            for run in entries.filter_map(|entry| Run::at(entry.path())) {
                let made = files::read_record::<Self>(&run.dir.join(FILE), FORMAT, "remove it")?;
                let Some(made) = made.filter(|made| made.tool == self.tool) else {
                    continue;
                };
                let Some(change) = change(&made.facts, &self.facts) else {
                    break;
                };
                return Err(Error::input(
                    &run.dir,
                    format!(
                        "the tool `{}` has changed since it made this run ({change}); restore it, give it a new name, or move its results away",
                        self.tool
                    ),
                ));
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

/// Whether a file or folder at the top of the tool's folder is part of the tool. `scripts` is the
/// text of those there.
fn is_the_tools(path: &Utf8Path, scripts: &str) -> bool {
    let name = path.file_name().unwrap_or_default();
    let is_settings = path
        .extension()
        .is_some_and(|kind| SETTINGS.contains(&kind));
    let endings = [".log", "_log.txt", ".err", ".out"];
    let is_log = name == "log.txt" || endings.iter().any(|ending| name.ends_with(ending));
    let is_named = scripts.contains(name) && !is_log;
    let is_ours = || outputs::holds_results(path) || outputs::is_result(path);
    let may_be = path.is_dir() || is_code(path) || is_settings || is_named;
    may_be && !NOT_THE_TOOLS.contains(&name) && !is_ours()
}
