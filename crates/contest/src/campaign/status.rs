//! How far a campaign is, from its folder, and from Slurm if it has jobs.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::ledger::{Ledger, Metrics};
use super::manifest::Manifest;
use super::presence;
use super::slurm::{self, Jobs};
use crate::Error;

/// A campaign's state at one moment.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    format: u32,
    /// Whether a `run` is at work in the folder, or Slurm has jobs of it.
    pub active: bool,
    /// What it is doing.
    pub running: Vec<String>,
    /// Of all its runs.
    #[serde(flatten)]
    pub counts: Counts,
    /// By tool and budget.
    pub tools: Vec<ToolStatus>,
    /// The runs that a tool did not end well, or that could not be measured.
    pub failures: Vec<Failure>,
    /// Its jobs, if it has been submitted to Slurm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slurm: Option<Jobs>,
}

/// Runs by how far they are. `done`, `generated`, `unmeasured` and `left` add up to `total`.
#[derive(Debug, Default, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Planned.
    pub total: usize,
    /// Generated and measured.
    pub done: usize,
    /// Waiting to be measured.
    pub generated: usize,
    /// The harness failed to measure them; the next `run` tries again.
    pub unmeasured: usize,
    /// Not generated yet.
    pub left: usize,
    /// The tool's run did not end `ok`. That is a result, so they are counted above as well.
    pub failed: usize,
}

/// One results folder's share.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ToolStatus {
    /// The tool's name.
    pub tool: String,
    /// In seconds.
    pub budget: u32,
    /// Of its runs.
    #[serde(flatten)]
    pub counts: Counts,
}

/// A run that is worth a look.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// Its folder.
    pub run: Utf8PathBuf,
    /// The tool's ending, or `unmeasured`.
    pub reason: String,
}

/// Reads the state of the campaign in `out`, which may be running.
pub fn status(out: &Utf8Path) -> Result<Status, Error> {
    let activity = presence::observe(out);
    // A first run writes it only once the subjects are fetched and checked.
    let Some(manifest) =
        Manifest::read(out)?.or_else(|| activity.is_some().then(Manifest::default))
    else {
        return Err(Manifest::absent(out));
    };
    let watch = slurm::watch(out)?;
    let ledger = Ledger::read(out)?;
    let slurm = watch.map(|watch| watch.jobs(&ledger));
    let benchmarks = HashMap::from_iter(manifest.benchmarks.keys().map(|id| (id.as_str(), ())));
    let mut status = Status {
        format: 1,
        active: activity.is_some() || slurm.as_ref().is_some_and(|jobs| !jobs.queued.is_empty()),
        running: activity.unwrap_or_default().running,
        counts: Counts::default(),
        tools: Vec::new(),
        failures: Vec::new(),
        slurm,
    };
    for tool in manifest.tools.keys() {
        let runs = manifest.runs_of(tool);
        for &budget in &manifest.budgets {
            let mut counts = Counts::default();
            let mut count = |edit: &dyn Fn(&mut Counts)| {
                edit(&mut counts);
                edit(&mut status.counts);
            };
            let total = benchmarks.len() * runs as usize;
            count(&|counts| {
                counts.total = counts.total + total;
                counts.left = counts.left + total;
            });
            for ((), standing) in ledger.planned(tool, budget, &benchmarks, runs) {
                count(&|counts| {
                    counts.left = counts.left.saturating_sub(1);
                    counts.failed += usize::from(standing.ending.is_some());
                    match standing.metrics {
                        Metrics::Done => counts.done += 1,
                        Metrics::Due => counts.generated += 1,
                        Metrics::Failed => counts.unmeasured += 1,
                    }
                });
                let unmeasured = (standing.metrics == Metrics::Failed).then(|| "unmeasured".into());
                let reasons = unmeasured.into_iter().chain(standing.ending.clone());
                status.failures.extend(reasons.map(|reason| Failure {
                    run: standing.run.dir.clone(),
                    reason,
                }));
            }
            status.tools.push(ToolStatus {
                tool: tool.clone(),
                budget,
                counts,
            });
        }
    }
    status
        .failures
        .sort_by(|a, b| a.run.as_str().cmp(b.run.as_str()));
    Ok(status)
}
