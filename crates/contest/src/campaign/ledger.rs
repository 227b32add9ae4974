//! Which runs a campaign's folder holds, and how far each is. Only the markers are asked.

use std::collections::HashMap;
use std::fs;

use camino::Utf8Path;
use rayon::iter::Either;
use rayon::prelude::*;
use tiltyard_files::At;

use super::manifest::Manifest;
use crate::Error;
use crate::results::{GENERATED, METRICS, Results, Run};

/// A run whose generation has finished.
pub(super) struct Standing {
    pub(super) run: Run,
    /// How the tool's run ended, unless well.
    pub(super) ending: Option<String>,
    pub(super) metrics: Metrics,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Metrics {
    Due,
    /// The harness tried, and could not.
    Failed,
    Done,
}

pub(super) struct Ledger {
    pub(super) folders: Vec<(Results, Vec<Standing>)>,
    /// What has the name of a run and no marker.
    unfinished: Vec<(Results, Run)>,
}

impl Ledger {
    pub(super) fn read(out: &Utf8Path) -> Result<Self, Error> {
        let mut folders = Vec::new();
        for entry in out.read_dir_utf8().at(out)?.flatten() {
            if let Some(results) = Results::at(entry.path()).filter(|results| results.dir.is_dir())
            {
                folders.push(results);
            }
        }
        folders.sort_by(|a, b| (&a.tool, a.budget).cmp(&(&b.tool, b.budget)));
        let read = |results: Results| {
            let entries = Vec::from_iter(results.dir.read_dir_utf8().at(&results.dir)?.flatten());
            let named = entries.par_iter().filter_map(|entry| Run::at(entry.path()));
            let runs: (Vec<_>, Vec<_>) = named.partition_map(|run| match standing(&run) {
                Some(standing) => Either::Left(standing),
                None => Either::Right(run),
            });
            Ok((results, runs))
        };
        let read = folders
            .into_par_iter()
            .map(read)
            .collect::<Result<Vec<_>, Error>>()?;
        let mut ledger = Self {
            folders: Vec::new(),
            unfinished: Vec::new(),
        };
        for (results, (finished, unfinished)) in read {
            ledger
                .unfinished
                .extend(unfinished.into_iter().map(|run| (results.clone(), run)));
            ledger.folders.push((results, finished));
        }
        Ok(ledger)
    }

    /// What lies in the place of a run that `manifest` plans, and is no finished run.
    pub(super) fn unfinished_among(&self, manifest: &Manifest) -> Vec<Run> {
        let planned = self.unfinished.iter().filter(|(results, run)| {
            manifest.tools.contains_key(&results.tool)
                && manifest.budgets.contains(&results.budget)
                && manifest.benchmarks.contains_key(&run.benchmark)
                && (1..=manifest.runs_of(&results.tool)).contains(&run.number)
        });
        planned.map(|(_, run)| run.clone()).collect()
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = (&Results, &Standing)> {
        self.folders
            .iter()
            .flat_map(|(results, runs)| runs.iter().map(move |run| (results, run)))
    }

    /// The runs of a tool and budget, among the first `runs` of `benchmarks`, with their values there.
    pub(super) fn planned<'s, T>(
        &'s self,
        tool: &str,
        budget: u32,
        benchmarks: &'s HashMap<&str, T>,
        runs: u32,
    ) -> impl Iterator<Item = (&'s T, &'s Standing)> {
        let folder = self
            .folders
            .iter()
            .find(|(results, _)| results.tool == tool && results.budget == budget);
        let all = folder.into_iter().flat_map(|(_, runs)| runs);
        all.filter(move |standing| (1..=runs).contains(&standing.run.number))
            .filter_map(|standing| {
                Some((benchmarks.get(standing.run.benchmark.as_str())?, standing))
            })
    }
}

fn standing(run: &Run) -> Option<Standing> {
    let marker = run.dir.join(GENERATED);
    let ending = match marker.metadata().ok()?.len() {
        1..100 => Some(
            fs::read_to_string(marker)
                .ok()?
                .trim()
                .escape_debug()
                .to_string(),
        ),
        _ => None,
    };
    let metrics = if run.is_computed() {
        Metrics::Done
    } else if run.dir.join(METRICS).exists() {
        Metrics::Failed
    } else {
        Metrics::Due
    };
    Some(Standing {
        run: run.clone(),
        ending,
        metrics,
    })
}
