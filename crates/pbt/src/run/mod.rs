//! Running a plan: for each entry, its builds and then its trials.

mod builder;
mod confines;
mod copy;
mod cross;
mod output;
mod process;
mod trial;

use std::collections::HashSet;
use std::fs;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::iter::{ParallelBridge, ParallelIterator};
use tiltyard_files::At;

use self::builder::Builder;
use self::confines::Confines;
use crate::formats::result::{Status, TrialResult};
use crate::plan::resume::Open;
use crate::plan::{Entry, WORK};
use crate::store::Store;
use crate::{Error, Plan};

/// What a run reports as it goes.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// This many tasks have trials to make.
    Tasks(usize),
    /// A workload is being built.
    Building(&'a str),
    /// A task's first trial has begun.
    Started(&'a str),
    /// A task is over, perhaps with something that the user would not expect.
    Finished(&'a str, Option<&'a str>),
    /// Something that the user should know.
    Warning(&'a str),
}

/// Receives events, from any thread.
pub type Progress<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// What a run did.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Trials that it made.
    pub made: usize,
    /// Those of them that found a bug.
    pub found: usize,
    /// Those of them that broke.
    pub aborted: usize,
    /// Trials that were stored before.
    pub stored: usize,
    /// Entries whose set-up or build failed. They have no records, and the next run tries again.
    pub unbuilt: usize,
}

impl Plan {
    /// Makes the trials that the store lacks, and appends a record as each ends.
    pub fn run(&self, progress: Progress<'_>) -> Result<Summary, Error> {
        let mut store = Store::open(&self.store)?;
        let agenda = self.agenda()?;
        store.mend_end()?;
        if let Some(warning) = &agenda.warning {
            progress(Event::Warning(warning));
        }
        let summary = Summary {
            stored: agenda.stored,
            ..Summary::default()
        };
        if agenda.entries.is_empty() {
            return Ok(summary);
        }
        let layers = Confines::layers(self)?;
        let mut builder = Builder::open(self)?;
        let (jobs, scratch) = (self.options.jobs, self.experiment.join(WORK).join("inputs"));
        if std::thread::available_parallelism().is_ok_and(|cores| jobs > cores) {
            progress(Event::Warning(
                "there are more jobs than cores, so trials will slow each other down",
            ));
        }
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs.get())
            .build();
        let pool =
            pool.map_err(|cause| Error::Request(format!("cannot run {jobs} jobs: {cause}")))?;
        // A run that was killed may have left some.
        tiltyard_files::remove(&scratch)?;
        fs::create_dir(&scratch).at(&scratch)?;
        let run = Run {
            plan: self,
            store,
            progress,
            summary: Mutex::new(summary),
            timed_out: Mutex::default(),
        };
        progress(Event::Tasks(
            agenda.entries.iter().map(|(_, open)| open.len()).sum(),
        ));
        for (entry, open) in &agenda.entries {
            if builder.build(&entry.builds, progress)? {
                let confines = Confines::of(self, entry, layers, &scratch);
                pool.install(|| run.trials(entry, open, &confines))?;
                run.store.sync()?;
            } else {
                lock(&run.summary).unbuilt += 1;
                for open in open {
                    progress(Event::Finished(&entry.name(open.task), None));
                }
            }
        }
        builder.close()?;
        Ok(lock(&run.summary).clone())
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Run<'a> {
    plan: &'a Plan,
    store: Store,
    progress: Progress<'a>,
    summary: Mutex<Summary>,
    /// The identities of the tasks that have had a timeout.
    timed_out: Mutex<HashSet<usize>>,
}

impl Run<'_> {
    fn trials(&self, entry: &Entry, open: &[Open<'_>], confines: &Confines) -> Result<(), Error> {
        // For each task, how many trials are not over, and its first surprise.
        let states: Vec<_> = open
            .iter()
            .map(|open| Mutex::new((open.trials.len(), None)))
            .collect();
        let tasks = open.iter().zip(&states);
        let queue = tasks
            .flat_map(|(open, state)| open.trials.iter().map(move |&trial| (open, state, trial)));
        queue.par_bridge().try_for_each(|(open, state, trial)| {
            let name = entry.name(open.task);
            if open.trials.first() == Some(&trial) {
                (self.progress)(Event::Started(&name));
            }
            let result = self.trial(entry, open, trial, confines)?;
            let (left, first) = &mut *lock(state);
            *first = first.take().or_else(|| surprise(entry, trial, &result?));
            *left -= 1;
            if *left == 0 {
                (self.progress)(Event::Finished(&name, first.as_deref()));
            }
            Ok(())
        })
    }

    /// `None` if it is short-circuited.
    fn trial(
        &self,
        entry: &Entry,
        open: &Open<'_>,
        number: u32,
        confines: &Confines,
    ) -> Result<Option<TrialResult>, Error> {
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        } else if self.plan.options.short_circuit && lock(&self.timed_out).contains(&open.identity)
        {
            return Ok(None);
        }
        let task = open.task;
        let result = if entry.cross {
            cross::run(task, entry.limit(), confines)?
        } else {
            trial::solve(&task.commands, entry.limit(), confines)?
        };
        let data = trial::record(self.plan, entry, task, number, &result);
        self.store.append(data, &self.plan.hash)?;
        lock(&self.timed_out).extend((result.status == Status::TimedOut).then_some(open.identity));
        let mut summary = lock(&self.summary);
        summary.made += 1;
        summary.found += usize::from(result.status == Status::FoundBug);
        summary.aborted += usize::from(result.status == Status::Aborted);
        Ok(Some(result))
    }
}

fn surprise(entry: &Entry, trial: u32, result: &TrialResult) -> Option<String> {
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
    Some(format!("trial {trial} {}", output::ending(&what)))
}
