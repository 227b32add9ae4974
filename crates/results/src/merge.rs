//! Finding the runs whose transcripts are to be merged, and refusing those that do not go together.

use std::collections::{HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, Error};
use tiltyard_scoring::{Row, Status};

use crate::layout::TESTS;
use crate::metrics::Metrics;
use crate::{Fingerprints, Generation, Manifest, ResultsDir, RunDir};

/// The largest transcript of one run, which has a row or a few.
pub const MOST_MIB: u64 = 16;
/// What is wrong with a folder in which no run was found.
pub const NO_RUNS: &str =
    "there is no run below it; name a folder that holds results_TOOL_BUDGET folders";

/// A run that was found, with its share of the merged transcript.
#[derive(Debug)]
pub struct FoundRun {
    /// The run's folder.
    pub dir: Utf8PathBuf,
    /// Its own transcript, if it has one.
    pub transcript: Option<Utf8PathBuf>,
    /// The row of `?` that stands for it if it has no row. `None` outside a results folder.
    pub unmeasured_row: Option<Row>,
}

impl FoundRun {
    /// `named` is what the names of the folders say, if they follow the layout.
    fn new(dir: &Utf8Path, named: Option<(&ResultsDir, &RunDir)>) -> Self {
        let transcript = RunDir::find_transcript(dir);
        let unmeasured_row = named.map(|(results, run)| {
            let mut row = results.row(run);
            row.status = Some(Status::Unmeasured);
            if transcript.is_none()
                && let Ok(Some(record)) = Generation::read(dir)
            {
                row.class = Some(record.class.into());
                row.ending = Some(record.ending.name().into());
            }
            row
        });
        Self {
            dir: dir.to_owned(),
            transcript,
            unmeasured_row,
        }
    }

    /// Its own transcript. One that is too large to be one run's is an error.
    pub fn bounded_transcript(&self) -> Result<Option<&Utf8Path>, Error> {
        if let Some(file) = &self.transcript
            && file.metadata().at(file)?.len() > MOST_MIB << 20
        {
            let problem = format!(
                "it is larger than {MOST_MIB} MiB, and so not one run's transcript; remove the run's metrics/ and measure it again"
            );
            return Err(Error::input(file, problem));
        }
        Ok(self.transcript.as_deref())
    }
}

/// Every run below `dir`, in the order of their paths.
pub fn find_runs(dir: &Utf8Path) -> Result<Vec<FoundRun>, Error> {
    let root = dir.canonicalize_utf8().at(dir)?;
    let mut found = Vec::new();
    let mut tree = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
    while let Some(entry) = tree.next() {
        let entry = entry.at(dir)?;
        let Some(path) = Utf8Path::from_path(entry.path()).filter(|path| path.is_dir()) else {
            continue;
        };
        let is_hidden =
            entry.depth() > 0 && path.file_name().is_some_and(|name| name.starts_with('.'));
        match ResultsDir::at(path) {
            _ if is_hidden => {}
            Some(results) => {
                for run in distinct_runs(&results)? {
                    found.push(FoundRun::new(&run.dir, Some((&results, &run))));
                }
            }
            None if RunDir::find_transcript(path).is_some() => {
                let results = path.parent().and_then(ResultsDir::at);
                let run = RunDir::at(path);
                found.push(FoundRun::new(path, results.as_ref().zip(run.as_ref())));
            }
            None => continue,
        }
        // A tool wrote what lies inside a run, and may have imitated a results folder there.
        if entry.file_type().is_dir() {
            tree.skip_current_dir();
        }
    }
    match found.is_empty() {
        true => Err(Error::input(dir, NO_RUNS)),
        false => Ok(found),
    }
}

/// The runs of a results folder, without those that only repeat a stored suite.
pub fn distinct_runs(results: &ResultsDir) -> Result<Vec<RunDir>, Error> {
    let mut runs = results.runs()?;
    if is_one_suite(results) {
        let mut seen = HashSet::new();
        runs.retain(|run| seen.insert(run.benchmark.clone()));
    }
    Ok(runs)
}

/// Whether the folder is that of a campaign's tool with one stored suite for each benchmark.
pub fn is_one_suite(results: &ResultsDir) -> bool {
    // A damaged one is ignored, since any other program may have a `manifest.json` there.
    let manifest = Manifest::read(&results.dir.with_file_name("")).unwrap_or_default();
    manifest.is_some_and(|manifest| manifest.is_one_suite(&results.tool))
}

/// Names two runs that were measured with other settings, rules or libraries, if there are such.
pub fn mismatch(runs: &[FoundRun]) -> Result<Option<String>, Error> {
    let mut measured = runs.iter().filter(|run| run.transcript.is_some());
    let Some(first) = measured.next() else {
        return Ok(None);
    };
    let model = Metrics::read(&first.dir)?;
    for other in measured {
        let difference = match (&model, Metrics::read(&other.dir)?) {
            (Some(model), Some(metrics)) => model.difference(&metrics),
            (None, None) => None,
            _ => Some("only one of them by Tiltyard; JUGE has other mutants".into()),
        };
        if let Some(difference) = difference {
            let both = format!("{} and {}", first.dir, other.dir);
            return Ok(Some(format!(
                "{both} were measured differently ({difference})"
            )));
        }
    }
    Ok(None)
}

/// Names two runs of one tool, budget and benchmark that have the same seed and the same tests, if
/// there are such. That happens when runs of two folders are renumbered and put together.
pub fn repeated_sample(runs: &[FoundRun]) -> Option<String> {
    // An archive has no tests, so there the coverage decides.
    let suite = |run: &Utf8Path| {
        let tests = Fingerprints::default().of_program(&run.join(TESTS));
        let metrics = Metrics::read(run).unwrap_or_default();
        (tests, metrics.map(|metrics| metrics.coverage))
    };
    let mut earlier: HashMap<_, &Utf8Path> = HashMap::new();
    let mut measured = runs.iter().filter(|run| run.transcript.is_some());
    measured.find_map(|FoundRun { dir, .. }| {
        let results = dir.parent().and_then(ResultsDir::at)?;
        let benchmark = RunDir::at(dir)?.benchmark;
        let seed = Generation::seed_of(dir).filter(|&seed| seed != 0)?;
        let other = earlier.insert((results.tool, results.budget, benchmark, seed), dir)?;
        let is_same = other != dir && suite(other) == suite(dir);
        is_same.then(|| {
            format!("{other} and {dir} have the same seed and tests, so they are one sample")
        })
    })
}
