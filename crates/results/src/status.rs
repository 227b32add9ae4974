//! How far a campaign is, going by its folder.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use tiltyard_files::Error;

use crate::{Inventory, Manifest, MetricsState, OutputLock, StoredRun};

/// A campaign's state at one moment.
#[derive(Debug, Serialize)]
pub struct Status {
    format: u32,
    /// Whether a `run` is at work in the folder, or Slurm has jobs of it.
    pub active: bool,
    /// The pieces of work that are under way.
    pub running: Vec<String>,
    /// The counts of all its runs.
    #[serde(flatten)]
    pub counts: Counts,
    /// By tool and budget.
    pub tools: Vec<ToolStatus>,
    /// The runs that a tool did not end well, or that could not be measured.
    pub failures: Vec<FailedRun>,
}

/// Runs by how far they are. `done`, `generated`, `unmeasured` and `left` add up to `total`.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Counts {
    /// Planned.
    pub total: usize,
    /// Generated and measured.
    pub done: usize,
    /// Waiting to be measured.
    pub generated: usize,
    /// Tiltyard failed to measure them; the next `run` tries again.
    pub unmeasured: usize,
    /// Not generated yet.
    pub left: usize,
    /// The tool's run did not end `ok`. That is a result, so they are counted above as well.
    pub failed: usize,
}

/// One results folder's share.
#[derive(Debug, Serialize)]
pub struct ToolStatus {
    /// The tool's name.
    pub tool: String,
    /// In seconds.
    pub budget: u32,
    /// The counts of its runs.
    #[serde(flatten)]
    pub counts: Counts,
}

/// A run that is worth a look.
#[derive(Debug, Serialize)]
pub struct FailedRun {
    /// Its folder.
    pub run: Utf8PathBuf,
    /// The tool's ending, or `unmeasured`.
    pub reason: String,
}

impl Status {
    /// Reads the state of the campaign in `out`, which may be running, and the runs that it rests on.
    pub fn read(out: &Utf8Path) -> Result<(Self, Inventory), Error> {
        let running = OutputLock::running_in(out);
        let manifest = match running {
            // A first `run` writes it only once the subjects are fetched and checked.
            Some(_) => Manifest::read(out)?.unwrap_or_default(),
            None => Manifest::require(out)?,
        };
        let inventory = Inventory::read(out)?;
        let mut status = Self {
            format: 1,
            active: running.is_some(),
            running: running.unwrap_or_default(),
            counts: Counts::default(),
            tools: Vec::new(),
            failures: Vec::new(),
        };
        for tool in manifest.tools.keys() {
            let planned = manifest.benchmarks.len() * manifest.runs_of(tool) as usize;
            for &budget in &manifest.budgets {
                let stored = Vec::from_iter(inventory.planned(&manifest, tool, budget));
                let mut counts = Counts::default();
                counts.add(planned, &stored);
                status.counts.add(planned, &stored);
                let failed = stored.into_iter().flat_map(failures);
                status.failures.extend(failed);
                let tool = tool.clone();
                status.tools.push(ToolStatus {
                    tool,
                    budget,
                    counts,
                });
            }
        }
        status.failures.sort_by_cached_key(|it| it.run.to_string());
        Ok((status, inventory))
    }
}

impl Counts {
    fn add(&mut self, planned: usize, stored: &[&StoredRun]) {
        self.total += planned;
        self.left += planned.saturating_sub(stored.len());
        for run in stored {
            self.failed += usize::from(run.ending.is_some());
            match run.metrics {
                MetricsState::Done => self.done += 1,
                MetricsState::Due => self.generated += 1,
                MetricsState::Failed => self.unmeasured += 1,
            }
        }
    }
}

fn failures(stored: &StoredRun) -> impl Iterator<Item = FailedRun> {
    let unmeasured = (stored.metrics == MetricsState::Failed).then(|| "unmeasured".into());
    let reasons = unmeasured.into_iter().chain(stored.ending.clone());
    reasons.map(|reason| FailedRun {
        run: stored.run.dir.clone(),
        reason,
    })
}
