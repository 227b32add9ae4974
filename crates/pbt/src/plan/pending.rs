//! Which of a plan's trials the store lacks.

use foldhash::HashMap;

use super::history::{self, TaskHistory};
use super::{Plan, PlannedEntry, Task};
use crate::Error;
use crate::formats::result::Status;

/// A task with trials to make.
#[derive(Debug)]
pub(crate) struct PendingTask<'a> {
    pub(crate) task: &'a Task,
    /// The numbers of those trials.
    pub(crate) trials: Vec<u32>,
    /// The same for a task that the description repeats under the same timeout.
    pub(crate) short_circuit_key: String,
}

#[derive(Debug, Default)]
pub(crate) struct PendingWork<'a> {
    /// Only the entries that have a trial to make.
    pub(crate) entries: Vec<(&'a PlannedEntry, Vec<PendingTask<'a>>)>,
    /// How many of the plan's trials are stored already.
    pub(crate) stored: usize,
    pub(crate) warnings: Vec<String>,
}

impl Plan {
    pub(crate) fn pending_work(&self) -> Result<PendingWork<'_>, Error> {
        let mut work = PendingWork::default();
        // For each task, the entries so far that have it.
        let mut planned: HashMap<String, Vec<&PlannedEntry>> = HashMap::default();
        for history in history::read(self, &mut work.warnings)? {
            let TaskHistory {
                entry,
                task,
                trials: mut stored,
                ..
            } = history;
            if self.options.retry_aborted {
                stored.retain(|_, trial| trial.status != Some(Status::Aborted));
            }
            work.stored += stored
                .keys()
                .filter(|&&it| it < entry.trials.into())
                .count();

            // An earlier entry with at least this timeout will have made the first trials by then.
            let identity = history::identity(entry, task);
            let short_circuit_key = format!("{identity}\0{}", entry.timeout);
            let earlier = planned.entry(identity).or_default();
            let long_enough = earlier.iter().filter(|it| it.timeout >= entry.timeout);
            let first = long_enough.map(|it| it.trials).max().unwrap_or(0);
            earlier.push(entry);

            let mut trials = Vec::from_iter(first..entry.trials);
            trials.retain(|&trial| !stored.contains_key(&trial.into()));
            let timed_out = stored
                .values()
                .any(|it| it.status == Some(Status::TimedOut));
            if trials.is_empty() || (timed_out && self.options.short_circuit) {
                continue;
            }
            let pending = PendingTask {
                task,
                trials,
                short_circuit_key,
            };
            match work.entries.last_mut() {
                Some((last, tasks)) if std::ptr::eq(*last, entry) => tasks.push(pending),
                _ => work.entries.push((entry, vec![pending])),
            }
        }
        Ok(work)
    }
}
