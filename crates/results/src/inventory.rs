//! Which runs a campaign's folder holds, and how far each is. Only the markers are read.

use std::fs;

use camino::Utf8Path;
use rayon::iter::Either;
use rayon::prelude::*;
use tiltyard_files::{At, Error};

use crate::layout::{GENERATED, METRICS};
use crate::{Manifest, ResultsDir, RunDir};

/// A run whose generation has finished.
pub struct StoredRun {
    /// Its folder.
    pub run: RunDir,
    /// How the tool's run ended, unless that is `ok`.
    pub ending: Option<String>,
    /// How far its measurement is.
    pub metrics: MetricsState,
}

/// How far a run's measurement is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MetricsState {
    /// It has not been tried.
    Due,
    /// Tiltyard tried, and could not measure it.
    Failed,
    /// It is finished.
    Done,
}

/// The runs in a campaign's folder at one moment.
#[derive(Default)]
pub struct Inventory {
    /// Each results folder, with its generated runs.
    pub folders: Vec<(ResultsDir, Vec<StoredRun>)>,
    /// What has the name of a run and no marker.
    unfinished: Vec<(ResultsDir, RunDir)>,
}

impl Inventory {
    /// Looks through the folder `out`.
    pub fn read(out: &Utf8Path) -> Result<Self, Error> {
        let mut inventory = Self::default();
        for results in ResultsDir::all_in(out)? {
            let entries = Vec::from_iter(results.dir.read_dir_utf8().at(&results.dir)?.flatten());
            let runs = entries
                .par_iter()
                .filter_map(|entry| RunDir::at(entry.path()));
            let (generated, unfinished): (_, Vec<_>) = runs.partition_map(read_markers);
            let unfinished = unfinished.into_iter().map(|run| (results.clone(), run));
            inventory.unfinished.extend(unfinished);
            inventory.folders.push((results, generated));
        }
        Ok(inventory)
    }

    /// All generated runs.
    pub fn runs(&self) -> impl Iterator<Item = (&ResultsDir, &StoredRun)> {
        let folders = self.folders.iter();
        folders.flat_map(|(results, runs)| runs.iter().map(move |run| (results, run)))
    }

    /// The generated runs of a tool and budget that `manifest` plans.
    pub fn planned<'a>(
        &'a self,
        manifest: &'a Manifest,
        tool: &str,
        budget: u32,
    ) -> impl Iterator<Item = &'a StoredRun> {
        let mut folders = self.folders.iter();
        let folder = folders.find(|(results, _)| results.tool == tool && results.budget == budget);
        let numbers = 1..=manifest.runs_of(tool);
        let all = folder.into_iter().flat_map(|(_, runs)| runs);
        all.filter(move |StoredRun { run, .. }| {
            numbers.contains(&run.number) && manifest.benchmarks.contains_key(&run.benchmark)
        })
    }

    /// What lies in the place of a run that `manifest` plans, and is no finished run.
    pub fn unfinished_among(&self, manifest: &Manifest) -> Vec<RunDir> {
        let planned = self.unfinished.iter().filter(|(results, run)| {
            manifest.tools.contains_key(&results.tool)
                && manifest.budgets.contains(&results.budget)
                && manifest.benchmarks.contains_key(&run.benchmark)
                && (1..=manifest.runs_of(&results.tool)).contains(&run.number)
        });
        planned.map(|(_, run)| run.clone()).collect()
    }
}

/// The run's state, or just its folder if its generation has not finished.
fn read_markers(run: RunDir) -> Either<StoredRun, RunDir> {
    let marker = run.dir.join(GENERATED);
    let ending = match marker.metadata().map(|about| about.len()) {
        Err(_) => return Either::Right(run),
        Ok(1..100) => match fs::read_to_string(marker) {
            Ok(text) => Some(text.trim().escape_debug().to_string()),
            Err(_) => return Either::Right(run),
        },
        Ok(_) => None,
    };
    let metrics = if run.is_measured() {
        MetricsState::Done
    } else if run.dir.join(METRICS).exists() {
        MetricsState::Failed
    } else {
        MetricsState::Due
    };
    Either::Left(StoredRun {
        run,
        ending,
        metrics,
    })
}
