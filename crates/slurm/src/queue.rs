//! Which of a campaign's jobs Slurm still has, and ending them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::process::{Pid, test_kill_process};
use tiltyard_contest::campaign::resolve::{ResolvedCampaign, RunKey};
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_results::Manifest;
use tiltyard_results::submission::{JobKind, PlannedJob, Submission, SubmissionPlan, SubmittedRun};

use crate::client::{self, SlurmError, SlurmTask};

/// Slurm's usual time between SIGTERM and SIGKILL, and some more.
const CANCEL_WAIT: Duration = Duration::from_secs(45);

/// The submissions that had a job in the queue a moment ago.
pub(crate) struct LiveJobs {
    live: Vec<SubmissionState>,
    /// The folder of the next submission. Only one call can make it, so no two submit the same runs.
    pub(crate) next_dir: Utf8PathBuf,
}

/// A submission, and what Slurm says of it.
pub(crate) struct SubmissionState {
    pub(crate) submission: Submission,
    /// Its tasks that Slurm knows, by the job's index in the plan and the task's number.
    pub(crate) listed: HashMap<(usize, usize), SlurmTask>,
}

impl SubmissionState {
    pub(crate) fn unknown(submission: Submission) -> Self {
        Self {
            submission,
            listed: HashMap::new(),
        }
    }

    /// Asks Slurm for its tasks.
    pub(crate) fn ask(&mut self) -> Result<(), SlurmError> {
        self.listed.clear();
        let user = self.submission.plan.user;
        self.add(client::squeue(&format!("--user={user}"))?);
        let Submission { plan, dir } = &self.submission;
        // An empty answer may only mean that another cluster was asked.
        let is_doubtful = self.listed.is_empty() && !self.submission.has_ended();
        if is_doubtful
            && let Some(there) = &plan.cluster
            && let Some(here) = client::cluster().filter(|here| here != there)
        {
            let problem = format!(
                "its jobs went to the cluster {there:?}, and this is {here:?}; call this there"
            );
            return Err(SlurmError::Other(Error::input(dir, problem)));
        }
        Ok(())
    }

    /// Adds the tasks that are its own by their names, unless they are known already.
    pub(crate) fn add(&mut self, listed: Vec<SlurmTask>) {
        let plan = &self.submission.plan;
        let index_of =
            HashMap::<_, _>::from_iter(plan.jobs.iter().map(|job| plan.title(job)).zip(0..));
        for task in listed {
            if let Some(&index) = index_of.get(&task.name) {
                self.listed.entry((index, task.task)).or_insert(task);
            }
        }
    }

    /// The tasks that are queued or running, each with its job and its number.
    pub(crate) fn live(&self) -> impl Iterator<Item = (&PlannedJob, &SlurmTask)> {
        let live = self.listed.iter().filter(|(_, task)| task.is_live());
        live.map(|(&(index, _), task)| (&self.submission.plan.jobs[index], task))
    }

    /// Ends its jobs, and says how many tasks those were. Ctrl-C does not stop this half way.
    pub(crate) fn cancel(&mut self) -> Result<usize, Error> {
        let flag = tiltyard_supervisor::interrupt_flag();
        let was_interrupted = flag.swap(false, Ordering::SeqCst);
        let result = self.cancel_and_wait();
        flag.fetch_or(was_interrupted, Ordering::SeqCst);
        result
    }

    fn cancel_and_wait(&mut self) -> Result<usize, Error> {
        self.ask()?;
        let count = self.live().count();
        let start = Instant::now();
        let mut pause = Duration::from_millis(50);
        // The last job is cancelled first, or the end of one would let the next begin.
        let live = self.listed.iter().filter(|(_, task)| task.is_live());
        let ids = BTreeSet::from_iter(live.map(|(&(index, _), task)| (index, task.id)));
        if count > 0 {
            client::scancel(&Vec::from_iter(ids.into_iter().rev().map(|(_, id)| id)))?;
            self.ask()?;
        }
        while self.live().next().is_some() {
            if start.elapsed() > CANCEL_WAIT {
                let ids = BTreeSet::from_iter(self.live().map(|(_, task)| task.id));
                return Err(Error::Refused(format!(
                    "the job(s) {} are cancelled, and have not ended yet; see `squeue`, and try again",
                    client::joined(&Vec::from_iter(ids), ", ")
                )));
            }
            std::thread::sleep(pause);
            pause = (2 * pause).min(CANCEL_WAIT / 20);
            self.ask()?;
        }
        self.submission.end()?;
        Ok(count)
    }
}

impl LiveJobs {
    /// Asks Slurm about the locked folder `out`. If it may `tidy`, it closes the submissions that are over,
    /// and ends the jobs of one that was stopped half way.
    pub(crate) fn read(out: &Utf8Path, tidy: bool, progress: Progress<'_>) -> Result<Self, Error> {
        let (submissions, next_dir) = Submission::list(out)?;
        let mut live = Vec::new();
        for mut state in submissions.into_iter().map(SubmissionState::unknown) {
            let is_fully_submitted = state.submission.ids().is_some();
            if !state.submission.has_ended() {
                if !is_fully_submitted {
                    refuse_unfinished_submitter(&state.submission, out)?;
                }
                match state.ask() {
                    Err(SlurmError::Absent(_)) => {
                        let warning = "this campaign may have jobs on a cluster, and there is no `squeue` to ask; if they are at work in this folder, each run is kept by whoever ends it first";
                        progress(Event::Warning(warning));
                        continue;
                    }
                    asked => asked?,
                }
            }
            let is_live = state.live().next().is_some();
            if is_live && is_fully_submitted {
                live.push(state);
            } else if tidy {
                if is_live {
                    state.cancel()?;
                }
                state.submission.close()?;
            }
        }
        Ok(Self { live, next_dir })
    }

    /// Fails if any task is queued or running. `or_else` is what the user can do but wait or cancel.
    pub(crate) fn refuse_any(&self, out: &Utf8Path, or_else: &str) -> Result<(), Error> {
        match self.tasks() {
            0 => Ok(()),
            tasks => Err(Error::input(
                out,
                format!(
                    "Slurm has {tasks} task(s) of this campaign; wait for them, end them with `tiltyard cancel`, or {or_else}"
                ),
            )),
        }
    }

    /// How many tasks are queued or running.
    pub(crate) fn tasks(&self) -> usize {
        self.live.iter().flat_map(SubmissionState::live).count()
    }

    pub(crate) fn ids(&self) -> Vec<u64> {
        let live = self.live.iter().flat_map(SubmissionState::live);
        Vec::from_iter(BTreeSet::from_iter(live.map(|(_, task)| task.id)))
    }

    /// Whether a job will score once all the others have ended.
    pub(crate) fn will_score(&self) -> bool {
        let mut last = self.live.last().into_iter().flat_map(SubmissionState::live);
        last.any(|(job, _)| job.kind == JobKind::Score)
    }

    /// The runs that some task still has this work for.
    pub(crate) fn keys(&self, kind: JobKind, campaign: &ResolvedCampaign) -> HashSet<RunKey> {
        let mut keys = HashSet::new();
        for state in &self.live {
            let translate = key_finder(&state.submission.plan, campaign);
            let tasks = state.live().filter(|(job, _)| job.kind == kind);
            let runs = tasks
                .filter_map(|(job, task)| job.tasks.get(task.task))
                .flatten();
            keys.extend(runs.filter_map(&translate));
        }
        keys
    }
}

/// Turns a run of a plan into one of the campaign, which may have gained tools and classes since.
pub(crate) fn key_finder(
    plan: &SubmissionPlan,
    campaign: &ResolvedCampaign,
) -> impl Fn(&SubmittedRun) -> Option<RunKey> + use<> {
    let tools = Vec::from_iter(plan.tools.iter().map(|name| campaign.tool_index(name)));
    let ids = campaign.benchmarks.iter().map(|it| &it.benchmark.id);
    let index_of = HashMap::<_, _>::from_iter(ids.zip(0..));
    let benchmarks = Vec::from_iter(plan.benchmarks.iter().map(|id| index_of.get(id).copied()));
    move |&(tool, budget, benchmark, number)| {
        Some(RunKey {
            tool: (*tools.get(tool)?)?,
            benchmark: (*benchmarks.get(benchmark)?)?,
            budget,
            number,
        })
    }
}

/// Fails if Slurm has jobs of the campaign in the locked folder `out`, and closes the submissions
/// that are over. Call it before anything on this machine changes the campaign's runs.
pub fn refuse_queued(out: &Utf8Path, progress: Progress<'_>) -> Result<(), Error> {
    LiveJobs::read(out, true, progress)?.refuse_any(out, "add --slurm")
}

/// Like [`refuse_queued`], but changes nothing, so that `status` still shows what was lost.
pub fn refuse_queued_read_only(out: &Utf8Path, progress: Progress<'_>) -> Result<(), Error> {
    LiveJobs::read(out, false, progress)?.refuse_any(out, "watch them with `tiltyard status`")
}

/// Fails if the process that began a submission may still be at it. The lock on the folder may not
/// reach another login node.
fn refuse_unfinished_submitter(
    Submission { plan, .. }: &Submission,
    out: &Utf8Path,
) -> Result<(), Error> {
    let process = i32::try_from(plan.process).ok().and_then(Pid::from_raw);
    let is_gone =
        process.is_none_or(|process| test_kill_process(process) == Err(rustix::io::Errno::SRCH));
    if plan.node == tiltyard_results::node() && is_gone {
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
    if submissions.is_empty() {
        Manifest::require(out)?;
    }
    let open = submissions.into_iter().rev().filter(|one| !one.has_ended());
    let cancel = |mut state: SubmissionState| {
        let count = state.cancel()?;
        state.submission.close()?;
        Ok(count)
    };
    open.map(SubmissionState::unknown).map(cancel).sum()
}
