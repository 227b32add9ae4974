//! Finding a test's entries: in a JSON file, or else in the `etna.toml` of a workload.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Map, Value};
use tiltyard_files::text;

use super::{Options, workload};
use crate::error::choices;
use crate::formats::description::TestEntry;
use crate::json::JsonFile;
use crate::manifest::{self, Manifest};
use crate::{Error, files};

/// What ETNA writes into the test that it makes for a new workload.
const TRIALS: f64 = 10.0;
const TIMEOUT_SECONDS: f64 = 60.0;

/// The file that a test was read from, for the sake of errors.
pub(super) enum TestFile {
    Json(JsonFile),
    Manifest {
        path: Utf8PathBuf,
        /// The line of each entry.
        lines: Vec<usize>,
    },
}

pub(super) struct Test {
    pub(super) file: TestFile,
    pub(super) entries: Vec<TestEntry>,
}

impl TestFile {
    /// An error on the line of a value of an entry. `key` is a JSON pointer within the entry.
    pub(super) fn error_at(&self, entry: usize, key: &str, problem: String) -> Error {
        match self {
            Self::Json(file) => file.error_at(&format!("/{entry}/{key}"), problem),
            Self::Manifest { path, lines } => Error::line(path, lines[entry], problem),
        }
    }
}

impl Test {
    /// Reads `name`, which is a name in the experiment's `tests/`, a path, or a workload's name.
    pub(super) fn read(
        experiment: &Utf8Path,
        name: &str,
        options: &Options,
    ) -> Result<Self, Error> {
        let tests = experiment.join("tests");
        let tests = tests.strip_prefix(".").unwrap_or(&tests);
        let places = [
            tests.join(format!("{name}.json")),
            tests.join(name),
            name.into(),
        ];
        let mut test = match places.iter().find(|path| path.is_file()) {
            Some(path) => {
                let file = JsonFile::read(path)?;
                let entries = file.parse("test")?;
                let file = TestFile::Json(file);
                Self { file, entries }
            }
            None => Self::of_workload(experiment, name, options)?
                .ok_or_else(|| not_found(experiment, tests, name))?,
        };
        test.narrow(options)?;
        Ok(test)
    }

    /// Every strategy on every bug of the workload `name`, if it has an `etna.toml` with bugs.
    fn of_workload(
        experiment: &Utf8Path,
        name: &str,
        options: &Options,
    ) -> Result<Option<Self>, Error> {
        let dir = match workload::locate(experiment, None, name) {
            Err(Error::Request(_)) => return Ok(None),
            located => experiment.join(located?),
        };
        let manifest = Manifest::read(&dir)?;
        let path = dir.join(manifest::FILE);
        let strategies = match &manifest.strategies[..] {
            _ if manifest.bugs.is_empty() => return Ok(None),
            [] if options.strategies.is_empty() => {
                return Err(Error::Request(format!(
                    "{path} lists no `strategies`; name them with --strategy"
                )));
            }
            [] => &options.strategies,
            listed => listed,
        };
        let text = text::read(&path, files::MOST_MIB)?;
        let entry = |mutations, trials, tasks| TestEntry {
            workload: Some(manifest.name.as_deref().unwrap_or(name).into()),
            mutations,
            trials,
            timeout: TIMEOUT_SECONDS,
            tasks,
            ..TestEntry::default()
        };
        let mut lines = Vec::new();
        let mut entries = Vec::new();
        let mut all_tasks = Vec::new();
        for bug in &manifest.bugs {
            let mut tasks = Vec::new();
            for task in &bug.get_ref().tasks {
                tasks.extend(strategies.iter().map(|strategy| {
                    Map::from_iter([
                        ("strategy".into(), Value::from(&**strategy)),
                        ("property".into(), Value::from(&*task.property)),
                    ])
                }));
            }
            lines.push(files::line_at(&text, bug.span().start));
            let new = tasks.iter().filter(|task| !all_tasks.contains(*task));
            all_tasks.extend(Vec::from_iter(new.cloned()));
            entries.push(entry(bug.get_ref().mutations.clone(), TRIALS, tasks));
        }
        // One trial of each task on the correct program shows a strategy that fails anything.
        entries.push(entry(Vec::new(), 1.0, all_tasks));
        lines.push(1);
        let file = TestFile::Manifest { path, lines };
        Ok(Some(Self { file, entries }))
    }

    /// Applies the options that take the place of what the entries say.
    fn narrow(&mut self, options: &Options) -> Result<(), Error> {
        fn strategy(task: &Map<String, Value>) -> Option<&str> {
            task.get("strategy")?.as_str()
        }
        let tasks = self.entries.iter().flat_map(|entry| &entry.tasks);
        let known: std::collections::BTreeSet<_> = tasks.filter_map(strategy).collect();
        if let Some(unknown) = options
            .strategies
            .iter()
            .find(|name| !known.contains(&***name))
        {
            let known = choices(unknown, known);
            return Err(Error::Request(format!(
                "the test has no strategy `{unknown}`; {known}"
            )));
        }
        for entry in &mut self.entries {
            entry.trials = options.trials.map_or(entry.trials, f64::from);
            entry.timeout = options.timeout.unwrap_or(entry.timeout);
            if !options.strategies.is_empty() {
                let is_wanted = |name: &str| options.strategies.iter().any(|wanted| wanted == name);
                entry
                    .tasks
                    .retain(|task| strategy(task).is_some_and(is_wanted));
            }
        }
        Ok(())
    }
}

fn not_found(experiment: &Utf8Path, tests: &Utf8Path, name: &str) -> Error {
    let entries = tests.read_dir_utf8().into_iter().flatten().flatten();
    let json_name =
        |entry: camino::Utf8DirEntry| Some(entry.file_name().strip_suffix(".json")?.to_owned());
    let mut names: Vec<String> = entries.filter_map(json_name).collect();
    let workloads = experiment
        .join("workloads")
        .read_dir_utf8()
        .into_iter()
        .flatten()
        .flatten();
    let with_manifest = workloads.filter(|entry| entry.path().join(manifest::FILE).exists());
    names.extend(with_manifest.map(|entry| entry.file_name().into()));
    Error::Request(if workload::steps_file(experiment).is_some() {
        "this folder is a workload; move or link it into the `workloads/` of another folder, and run the command there".into()
    } else if names.is_empty() && !tests.exists() {
        format!(
            "there is no folder {tests}; run this in an experiment's folder, or write one with `tiltyard init pbt`"
        )
    } else {
        let known = choices(name, names.iter().map(String::as_str));
        format!("{tests} has no test `{name}`; {known}")
    })
}
