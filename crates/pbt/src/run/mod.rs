//! Running a plan: for each entry, its builds and then its trials.

mod builder;
mod copy;
mod cross;
mod output;
mod process;
mod sandbox;
mod trial;

use std::collections::HashSet;
use std::fs;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rayon::iter::{ParallelBridge, ParallelIterator};
use tiltyard_files::At;
use tiltyard_results::{Event, Progress};

use self::builder::Builder;
use self::sandbox::TrialSandbox;
use crate::formats::result::{Status, TrialResult};
use crate::plan::pending::PendingTask;
use crate::plan::{PlannedEntry, WORK};
use crate::store::StoreWriter;
use crate::{Error, Plan};

/// What a run did.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Summary {
    /// Trials that it made.
    pub made: usize,
    /// Trials made that found a bug.
    pub found: usize,
    /// Trials made that were aborted.
    pub aborted: usize,
    /// Trials that were stored before.
    pub stored: usize,
    /// Entries whose set-up or build failed. They have no records, and the next run tries again.
    pub unbuilt: usize,
}

impl Plan {
    /// Makes the trials that the store lacks, and appends a record as each ends.
    pub fn run(&self, progress: Progress<'_>) -> Result<Summary, Error> {
        let mut store = StoreWriter::open(&self.store)?;
        let work = self.pending_work()?;
        store.mend_end()?;
        for warning in &work.warnings {
            progress(Event::Warning(warning));
        }
        let summary = Summary {
            stored: work.stored,
            ..Summary::default()
        };
        if work.entries.is_empty() {
            return Ok(summary);
        }
        let layers = TrialSandbox::layers(self)?;
        let mut builder = Builder::open(self)?;
        let jobs = self.options.jobs;
        let scratch = self.experiment.join(WORK).join("inputs");
        if std::thread::available_parallelism().is_ok_and(|cores| jobs > cores) {
            progress(Event::Warning(
                "there are more jobs than cores, so trials will slow each other down",
            ));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get());
        let pool = pool
            .build()
            .map_err(|cause| Error::Request(format!("cannot run {jobs} jobs: {cause}")))?;
        // A run that was killed may have left files there.
        tiltyard_files::remove(&scratch)?;
        fs::create_dir(&scratch).at(&scratch)?;
        let runner = TrialRunner {
            plan: self,
            store,
            progress,
            summary: Mutex::new(summary),
            timed_out: Mutex::default(),
        };
        let count = work.entries.iter().map(|(_, tasks)| tasks.len()).sum();
        progress(Event::Stage("tasks", count));
        for (entry, tasks) in &work.entries {
            if builder.build(&entry.builds, progress)? {
                let sandbox = TrialSandbox::of(self, entry, layers, &scratch);
                pool.install(|| runner.trials(entry, tasks, &sandbox))?;
                runner.store.sync()?;
            } else {
                lock(&runner.summary).unbuilt += 1;
                for pending in tasks {
                    progress(Event::Finished(&entry.name(pending.task), None));
                }
            }
        }
        builder.close()?;
        Ok(lock(&runner.summary).clone())
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct TrialRunner<'a> {
    plan: &'a Plan,
    store: StoreWriter,
    progress: Progress<'a>,
    summary: Mutex<Summary>,
    /// The `short_circuit_key` of each task that has had a timeout.
    timed_out: Mutex<HashSet<String>>,
}

#[derive(Default)]
struct TaskProgress {
    trials_over: usize,
    first_surprise: Option<String>,
}

impl TrialRunner<'_> {
    fn trials(
        &self,
        entry: &PlannedEntry,
        tasks: &[PendingTask<'_>],
        sandbox: &TrialSandbox,
    ) -> Result<(), Error> {
        let states = Vec::from_iter(tasks.iter().map(|_| Mutex::<TaskProgress>::default()));
        let tasks = tasks.iter().zip(&states);
        let queue = tasks.flat_map(|(pending, state)| {
            pending
                .trials
                .iter()
                .map(move |&trial| (pending, state, trial))
        });
        queue.par_bridge().try_for_each(|(pending, state, trial)| {
            let name = entry.name(pending.task);
            if pending.trials.first() == Some(&trial) {
                (self.progress)(Event::Started(&name));
            }
            let result = self.trial(entry, pending, trial, sandbox)?;
            let mut state = lock(state);
            let surprise = result.and_then(|result| surprise(entry, trial, &result));
            state.first_surprise = state.first_surprise.take().or(surprise);
            state.trials_over += 1;
            if state.trials_over == pending.trials.len() {
                (self.progress)(Event::Finished(&name, state.first_surprise.as_deref()));
            }
            Ok(())
        })
    }

    /// Makes and stores one trial. `None` if `--short-circuit` skips it.
    fn trial(
        &self,
        entry: &PlannedEntry,
        pending: &PendingTask<'_>,
        number: u32,
        sandbox: &TrialSandbox,
    ) -> Result<Option<TrialResult>, Error> {
        let key = &pending.short_circuit_key;
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        } else if self.plan.options.short_circuit && lock(&self.timed_out).contains(key) {
            return Ok(None);
        }
        let task = pending.task;
        let limit = Duration::from_secs_f64(entry.timeout);
        let result = if entry.cross {
            cross::run(task, limit, sandbox)?
        } else {
            trial::solve(&task.commands, limit, sandbox)?
        };
        let data = trial::record(self.plan, entry, task, number, &result);
        self.store.append(data, &self.plan.commit)?;
        if result.status == Status::TimedOut {
            lock(&self.timed_out).insert(key.clone());
        }
        let mut summary = lock(&self.summary);
        summary.made += 1;
        summary.found += usize::from(result.status == Status::FoundBug);
        summary.aborted += usize::from(result.status == Status::Aborted);
        Ok(Some(result))
    }
}

/// What the user would not expect of a trial's result, if anything.
fn surprise(entry: &PlannedEntry, trial: u32, result: &TrialResult) -> Option<String> {
    let what = match result.status {
        Status::Aborted => format!(
            "aborted: {}",
            result.error.as_deref().unwrap_or("it gave no reason")
        ),
        Status::Unknown => "reported a status that is not known".into(),
        Status::FoundBug if entry.mutations.is_empty() => {
            "found a counterexample without any mutation".into()
        }
        _ => return None,
    };
    Some(format!("trial {trial} {}", output::last_lines(&what)))
}
