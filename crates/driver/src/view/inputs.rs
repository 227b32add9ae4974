//! What a run is handed beside its subject: the tests that it starts from, the mutants, native
//! libraries, and the description of a bug.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{self as files, At};
use tiltyard_results::layout::{EXTRA, GENERATION, GIVEN, TESTS, WRITTEN};
use tiltyard_results::{Generation, Given};
use tiltyard_supervisor::Command;

use super::run_view::RunView;
use crate::template::join_classpath;
use crate::{Error, Settings, Task};

/// These lie in `temp/`, of which only `data` and `testcases` are kept.
const GIVEN_TESTS: &str = "temp/given";
const GIVEN_EXTRA: &str = "temp/given-classpath";
const MUTANTS: &str = "temp/mutants";
const NATIVES: &str = "temp/natives";
const DESCRIPTION: &str = "temp/description.txt";

/// The inputs, by the paths that the tool sees.
#[derive(Default)]
pub(crate) struct RunInputs {
    pub(crate) given: Option<Utf8PathBuf>,
    pub(crate) given_classpath: Vec<Utf8PathBuf>,
    pub(crate) mutants: Option<Utf8PathBuf>,
    natives: Option<Utf8PathBuf>,
    pub(crate) description: Option<Utf8PathBuf>,
}

impl RunInputs {
    /// Copies them into the view. Through a link, the tool could change another's results.
    pub(crate) fn place(task: &Task, view: &RunView<'_>) -> Result<Self, Error> {
        let copy = |from: &Utf8Path, to: &str| {
            fs::create_dir_all(view.backing.join(to)).at(&view.backing)?;
            files::copy(from, &view.backing.join(to)).map(|()| view.at.join(to))
        };
        let mut inputs = Self::default();
        if let Some(source) = &task.given {
            inputs.given = Some(copy(&source.run.join(TESTS), GIVEN_TESTS)?);
            let classpath = classpath(&source.run)?;
            for part in classpath_folders(&classpath) {
                let to = view.backing.join(GIVEN_EXTRA).join(part);
                files::copy(&source.run.join(part), &to)?;
            }
            let seen = |entry| view.at.join(GIVEN_EXTRA).join(entry);
            inputs.given_classpath = classpath.iter().map(seen).collect();
        }
        if let Some(dir) = &task.mutants {
            inputs.mutants = Some(copy(dir, MUTANTS)?);
        }
        if let Some(dir) = &task.natives {
            inputs.natives = Some(copy(dir, NATIVES)?);
        }
        if let Some(text) = &task.subject.description {
            files::write(&view.backing.join(DESCRIPTION), text)?;
            inputs.description = Some(view.at.join(DESCRIPTION));
        }
        Ok(inputs)
    }

    /// Tells a command where they lie.
    pub(crate) fn announce(&self, mut command: Command, settings: &Settings) -> Command {
        if let Some(dir) = &self.natives {
            let own = settings.env.get("LD_LIBRARY_PATH");
            let own = own.map_or(String::new(), |own| format!("{own}:"));
            command = command.env("LD_LIBRARY_PATH", own + dir.as_str());
        }
        if let Some(given) = &self.given {
            let classpath = join_classpath(&self.given_classpath);
            command = command.env("TILTYARD_GIVEN", given);
            command = command.env("TILTYARD_GIVEN_CLASSPATH", classpath);
        }
        if let Some(file) = &self.description {
            command = command.env("TILTYARD_DESCRIPTION", file);
        }
        match &self.mutants {
            Some(dir) => command.env("TILTYARD_MUTANTS", dir),
            None => command,
        }
    }
}

/// Keeps the given run in the folder `made`, so that measuring needs nothing else, and records it.
pub(crate) fn keep(task: &Task, made: &Utf8Path, record: &mut Generation) -> Result<(), Error> {
    record.sees_mutants = task.mutants.is_some();
    let Some(source) = &task.given else {
        return Ok(());
    };
    let classpath = classpath(&source.run)?;
    let parts = ["temp", WRITTEN, GENERATION].map(Utf8Path::new);
    for part in parts.into_iter().chain(classpath_folders(&classpath)) {
        let to = made.join(GIVEN).join(part);
        files::share(&source.run.join(part), &to, |_| true)?;
    }
    let earlier = Generation::read(&source.run)?;
    record.sees_mutants |= earlier.is_some_and(|earlier| earlier.sees_mutants);
    let theirs = source.run.join(TESTS);
    let ours = made.join(TESTS);
    let names = files::plain_files(&theirs)?;
    let is_kept = |name: &&Utf8PathBuf| ours.join(name).is_file();
    let kept = names.iter().filter(is_kept).count();
    if kept > 0 {
        // Tests that were carried over need what they needed before.
        for entry in &classpath {
            let entry = Utf8Path::new(GIVEN).join(entry);
            if !record.extra_classpath.contains(&entry) {
                record.extra_classpath.push(entry);
            }
        }
        files::share(&source.run.join(WRITTEN), &made.join(WRITTEN), |_| true)?;
    }
    record.given = Some(Given {
        from: source.from.clone(),
        files: names.len(),
        kept,
    });
    Ok(())
}

/// The parts of a run that hold its class path. In a chain of tools, some came with earlier tests.
fn classpath_folders(classpath: &[Utf8PathBuf]) -> impl Iterator<Item = &Utf8Path> {
    let within = classpath.iter().filter(|entry| entry.is_relative());
    within.map(Utf8PathBuf::as_path).chain([EXTRA.into()])
}

fn classpath(run: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
    Ok(Generation::read(run)?.map_or(Vec::new(), |record| record.extra_classpath))
}
