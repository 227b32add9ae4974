//! Which of a campaign's jobs Slurm still has, and ending them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::process::{Pid, test_kill_process};

use super::client::{self, Listed, Refusal};
use super::submission::{Job, Submission, Work};
use crate::campaign::agenda::Cell;
use crate::campaign::field::Field;
use crate::campaign::manifest::Manifest;
use crate::{Error, Event, Progress};

/// Slurm's usual time between SIGTERM and SIGKILL, and some more.
const DYING: Duration = Duration::from_secs(45);

/// The submissions that had a job in the queue a moment ago.
pub(in crate::campaign) struct Queue {
    live: Vec<Standing>,
    /// The folder of the next submission. Whoever makes it has seen all that went before.
    pub(super) next: Utf8PathBuf,
}

/// A submission, and what Slurm says of it.
pub(super) struct Standing {
    pub(super) submission: Submission,
    /// By the job's place in the plan, and the task.
    pub(super) listed: HashMap<(usize, usize), Listed>,
}

impl Standing {
    pub(super) fn unknown(submission: Submission) -> Self {
        Self {
            submission,
            listed: HashMap::new(),
        }
    }

    pub(super) fn ask(&mut self) -> Result<(), Refusal> {
        self.listed.clear();
        self.add(client::squeue(&format!(
            "--user={}",
            self.submission.plan.user
        ))?);
        let Submission { plan, dir } = &self.submission;
        let is_doubtful = self.listed.is_empty() && !self.submission.has_ended();
        match plan
            .cluster
            .as_ref()
            .filter(|_| is_doubtful)
            .and_then(|there| Some((there, client::cluster()?)))
        {
            Some((there, here)) if *there != here => Err(Refusal::Other(Error::input(
                dir,
                format!(
                    "its jobs went to the cluster {there:?}, and this is {here:?}; call this there"
                ),
            ))),
            _ => Ok(()),
        }
    }

    /// Keeps those that are its own by their names, unless they are known.
    pub(super) fn add(&mut self, listed: Vec<Listed>) {
        let plan = &self.submission.plan;
        let places =
            HashMap::<_, _>::from_iter(plan.jobs.iter().map(|job| plan.title(job)).zip(0..));
        for task in listed {
            if let Some(&place) = places.get(&task.name) {
                self.listed.entry((place, task.task)).or_insert(task);
            }
        }
    }

    /// The tasks that are queued or running, each with its job and its number.
    pub(super) fn live(&self) -> impl Iterator<Item = (&Job, &Listed)> {
        let live = self.listed.iter().filter(|(_, task)| task.is_live());
        live.map(|(&(place, _), task)| (&self.submission.plan.jobs[place], task))
    }

    /// Ends its jobs, and says how many tasks those were. Ctrl-C does not stop this half way.
    pub(super) fn cancel(&mut self) -> Result<usize, Error> {
        let flag = tiltyard_supervisor::interrupt_flag();
        let was_interrupted = flag.swap(false, Ordering::SeqCst);
        let result = self.drain();
        flag.fetch_or(was_interrupted, Ordering::SeqCst);
        result
    }

    fn drain(&mut self) -> Result<usize, Error> {
        self.ask()?;
        let count = self.live().count();
        let start = Instant::now();
        let mut pause = Duration::from_millis(50);
        // The last first, or the end of one would let the next begin.
        let live = self.listed.iter().filter(|(_, task)| task.is_live());
        let ids = BTreeSet::from_iter(live.map(|(&(place, _), task)| (place, task.id)));
        if count > 0 {
            client::scancel(&Vec::from_iter(ids.into_iter().rev().map(|(_, id)| id)))?;
            self.ask()?;
        }
        while self.live().next().is_some() {
            if start.elapsed() > DYING {
                let ids = BTreeSet::from_iter(self.live().map(|(_, task)| task.id));
                return Err(Error::Slurm(format!(
                    "the job(s) {} are cancelled, and have not ended yet; see `squeue`, and try again",
                    client::joined(&Vec::from_iter(ids), ", ")
                )));
            }
            std::thread::sleep(pause);
            pause = (2 * pause).min(DYING / 20);
            self.ask()?;
        }
        self.submission.end()?;
        Ok(count)
    }
}

impl Queue {
    /// For a `run` that holds the folder. If it may `tidy`, it closes the submissions that are over,
    /// and ends the jobs of one that was stopped half way.
    pub(in crate::campaign) fn read(
        out: &Utf8Path,
        tidy: bool,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let (submissions, next) = Submission::list(out)?;
        let mut live = Vec::new();
        for mut standing in submissions.into_iter().map(Standing::unknown) {
            let is_whole = standing.submission.ids().is_some();
            if !standing.submission.has_ended() {
                if !is_whole {
                    refuse_a_rival(&standing.submission, out)?;
                }
                match standing.ask() {
                    Err(Refusal::Absent(_)) => {
                        let warning = "this campaign may have jobs on a cluster, and there is no `squeue` to ask; if they are at work in this folder, each run is kept by whoever ends it first";
                        progress(Event::Warning(warning));
                        continue;
                    }
                    asked => asked?,
                }
            }
            let is_live = standing.live().next().is_some();
            if is_live && is_whole {
                live.push(standing);
            } else if tidy {
                if is_live {
                    standing.cancel()?;
                }
                standing.submission.close()?;
            }
        }
        Ok(Self { live, next })
    }

    /// How many tasks are queued or running.
    pub(in crate::campaign) fn tasks(&self) -> usize {
        self.live.iter().flat_map(Standing::live).count()
    }

    pub(super) fn ids(&self) -> Vec<u64> {
        let ids = self
            .live
            .iter()
            .flat_map(Standing::live)
            .map(|(_, task)| task.id);
        Vec::from_iter(BTreeSet::from_iter(ids))
    }

    /// Whether a job will score once all the others have ended.
    pub(super) fn will_score(&self) -> bool {
        let mut last = self.live.last().into_iter().flat_map(Standing::live);
        last.any(|(job, _)| job.work == Work::Score)
    }

    /// The runs that some task still has this work for.
    pub(super) fn cells(&self, work: Work, field: &Field<'_>) -> HashSet<Cell> {
        let mut cells = HashSet::new();
        for standing in &self.live {
            let translate = standing.submission.plan.translator(field);
            let tasks = standing.live().filter(|(job, _)| job.work == work);
            let runs = tasks
                .filter_map(|(job, task)| job.tasks.get(task.task))
                .flatten();
            cells.extend(runs.filter_map(translate));
        }
        cells
    }
}

/// The lock on the folder may not reach another login node.
fn refuse_a_rival(Submission { plan, .. }: &Submission, out: &Utf8Path) -> Result<(), Error> {
    let process = i32::try_from(plan.process).ok().and_then(Pid::from_raw);
    let is_gone =
        process.is_none_or(|process| test_kill_process(process) == Err(rustix::io::Errno::SRCH));
    if plan.node == tiltyard_driver::node() && is_gone {
        return Ok(());
    }
    let process = plan.process;
    let node = plan.node.escape_debug();
    Err(Error::input(
        out,
        format!(
            "another `tiltyard run` is submitting here (process {process} on {node}); wait for it, or if it is dead, call `tiltyard cancel`"
        ),
    ))
}

/// Ends the Slurm jobs of the campaign in `out`, and no others. Returns how many tasks those were.
///
/// Finished runs stay, and nothing is kept of those that were under way.
pub fn cancel(out: &Utf8Path) -> Result<usize, Error> {
    let (submissions, _) = Submission::list(out)?;
    if submissions.is_empty() && Manifest::read(out)?.is_none() {
        return Err(Manifest::absent(out));
    }
    let open = submissions.into_iter().rev().filter(|one| !one.has_ended());
    let cancel = |mut standing: Standing| {
        let count = standing.cancel()?;
        standing.submission.close().map(|()| count)
    };
    open.map(Standing::unknown).map(cancel).sum()
}
