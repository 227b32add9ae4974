//! How far a campaign is, with the jobs that Slurm has of it and those that it lost.

use std::collections::{HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use tiltyard_contest::Error;
use tiltyard_results::layout::SLURM;
use tiltyard_results::status::Status;
use tiltyard_results::submission::{JobKind, PlannedJob, Submission};
use tiltyard_results::{Inventory, MetricsState};

use crate::client::{self, SlurmError, SlurmTask};
use crate::first_job;
use crate::queue::SubmissionState;

/// A campaign's state at one moment.
#[derive(Debug, Serialize)]
pub struct CampaignStatus {
    /// What its folder shows.
    #[serde(flatten)]
    pub runs: Status,
    /// Its jobs, if it has been submitted to Slurm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slurm: Option<ClusterStatus>,
}

/// A campaign's jobs.
#[derive(Debug, Default, Serialize)]
pub struct ClusterStatus {
    /// The jobs with a task that is pending or running.
    pub queued: Vec<QueuedJob>,
    /// Tasks that have ended, and left work that no other task has.
    pub lost: Vec<LostTask>,
    /// Why Slurm could not be asked, or why jobs cannot begin.
    pub problem: Option<String>,
}

/// A job, or an array of them.
#[derive(Debug, Serialize)]
pub struct QueuedJob {
    /// Slurm's id.
    pub id: u64,
    /// Such as `1-generate`.
    pub name: String,
    /// How many of its tasks run.
    pub running: usize,
    /// How many of its tasks wait.
    pub pending: usize,
    /// Slurm's reason why the first of those waits.
    pub reason: Option<String>,
}

/// A task that did not do all its work.
#[derive(Debug, Serialize)]
pub struct LostTask {
    /// Slurm's id, such as `12_3`.
    pub id: String,
    /// The name of its job.
    pub name: String,
    /// Such as `NODE_FAIL`, if Slurm remembers.
    pub state: Option<String>,
    /// How many runs it left.
    pub runs: usize,
    /// Its log, unless it never began.
    pub log: Option<Utf8PathBuf>,
}

/// A run by its names: tool, budget, benchmark and number.
type RunNames<'a> = (&'a str, u32, &'a str, u32);

/// A task that has ended without doing all its work.
struct UnfinishedTask {
    /// The index of its job in the plan.
    job: usize,
    task: usize,
    runs_left: usize,
}

/// Reads the state of the campaign in `out`, which may be running. Slurm is asked only if the
/// campaign has been submitted.
pub fn status(out: &Utf8Path) -> Result<CampaignStatus, Error> {
    let mut states = Vec::new();
    if out.join(SLURM).exists() {
        let (submissions, _) = Submission::list(out)?;
        states.extend(submissions.into_iter().map(SubmissionState::unknown));
    }
    let mut cluster = ClusterStatus::default();
    for state in states.iter_mut().filter(|it| !it.submission.has_ended()) {
        match state.ask() {
            Ok(()) => {}
            Err(SlurmError::Other(error)) => return Err(error),
            Err(unanswered) => cluster.problem = Some(Error::from(unanswered).to_string()),
        }
    }
    // The runs are read after the queue, so that a run which finishes meanwhile is not taken for lost.
    let (mut runs, inventory) = Status::read(out)?;
    cluster.queued = states.iter().flat_map(queued_jobs).collect();
    runs.active |= !cluster.queued.is_empty();
    if cluster.problem.is_none() {
        cluster.problem = never_starting(&cluster.queued).or_else(|| held_task(&states));
        let unfinished = unfinished_tasks(&states, &inventory);
        for (state, tasks) in states.iter_mut().zip(unfinished) {
            cluster.add_lost(state, &tasks);
        }
    }
    Ok(CampaignStatus {
        runs,
        slurm: (!states.is_empty()).then_some(cluster),
    })
}

/// Unless a site says otherwise, Slurm takes a job that asks too much, and lets it wait for ever.
fn never_starting(queued: &[QueuedJob]) -> Option<String> {
    const REASONS: [&str; 3] = ["PerJob", "PartitionTimeLimit", "PartitionConfig"];
    queued.iter().find_map(|QueuedJob { id, reason, .. }| {
        let reason = reason
            .as_ref()
            .filter(|it| REASONS.iter().any(|words| it.contains(words)))?;
        let fix = "call `tiltyard cancel`, and set `time_limit` or another `partition` in [slurm]";
        Some(format!(
            "the job {id} asks for more than it may have ({reason}); {fix}"
        ))
    })
}

/// Slurm holds a task whose launch has failed, and every later job waits for it.
fn held_task(states: &[SubmissionState]) -> Option<String> {
    let mut live = states.iter().flat_map(SubmissionState::live);
    let is_held = |task: &SlurmTask| task.reason.to_lowercase().contains("held");
    let (_, held) = live.find(|(job, task)| job.is_array() && is_held(task))?;
    let id = format!("{}_{}", held.id, held.task);
    let fix = format!("call `scontrol release {id}`");
    Some(format!("the task {id} is held ({}); {fix}", held.reason))
}

impl ClusterStatus {
    fn add_lost(&mut self, state: &mut SubmissionState, tasks: &[UnfinishedTask]) {
        let Some(ids) = state.submission.ids().filter(|_| !tasks.is_empty()) else {
            return;
        };
        // This only adds how each task ended, so a failure is ignored.
        if state.submission.has_ended() {
            let _ = state.ask();
        }
        // The controller forgets a task within minutes. The accounting database may know it still.
        let is_listed = |it: &UnfinishedTask| state.listed.contains_key(&(it.job, it.task));
        if !tasks.iter().all(is_listed) {
            state.add(client::sacct(&ids));
        }
        let submission = &state.submission;
        for unfinished in tasks {
            let UnfinishedTask { job, task, .. } = *unfinished;
            let listed = state.listed.get(&(job, task));
            let id = ids.get(job).map(u64::to_string).unwrap_or_default();
            let job = &submission.plan.jobs[job];
            if job.kind == JobKind::Check && listed.is_none_or(|it| it.state != "CANCELLED") {
                self.problem = Some(first_job::describe_failure(submission, &id, listed));
            }
            self.lost.push(LostTask {
                id: if job.is_array() {
                    format!("{id}_{task}")
                } else {
                    id
                },
                name: job.name.clone(),
                state: listed.map(|listed| listed.state.clone()),
                log: Some(submission.log(job, task)).filter(|log| log.exists()),
                runs: unfinished.runs_left,
            });
        }
    }
}

/// For each submission, the tasks that have ended and left work which no live task has.
fn unfinished_tasks(states: &[SubmissionState], inventory: &Inventory) -> Vec<Vec<UnfinishedTask>> {
    let mut is_measured: HashMap<RunNames<'_>, bool> = HashMap::new();
    for (results, stored) in inventory.runs() {
        let run = &stored.run;
        let names = (&*results.tool, results.budget, &*run.benchmark, run.number);
        is_measured.insert(names, stored.metrics == MetricsState::Done);
    }
    let mut coming = HashSet::new();
    for state in states {
        for (job, listed) in state.live() {
            coming.extend(runs(&state.submission, job, listed.task).map(|run| (job.kind, run)));
        }
    }
    let is_left = |kind: JobKind, run: RunNames<'_>| {
        let is_due = match kind {
            JobKind::Measure => is_measured.get(&run) == Some(&false),
            _ => !is_measured.contains_key(&run),
        };
        is_due && !coming.contains(&(kind, run))
    };
    let of_submission = |(number, state): (usize, &SubmissionState)| {
        let submission = &state.submission;
        let is_latest = number + 1 == states.len();
        let mut unfinished = Vec::new();
        for (index, job) in submission.plan.jobs.iter().enumerate() {
            let has_failed = !job.is_array() && is_latest && !submission.is_done(job);
            for task in 0..job.tasks.len() {
                let runs_left = runs(submission, job, task)
                    .filter(|&run| is_left(job.kind, run))
                    .count();
                let listed = state.listed.get(&(index, task));
                let is_live = listed.is_some_and(SlurmTask::is_live);
                if (runs_left > 0 || has_failed) && !is_live {
                    unfinished.push(UnfinishedTask {
                        job: index,
                        task,
                        runs_left,
                    });
                }
            }
        }
        unfinished
    };
    states.iter().enumerate().map(of_submission).collect()
}

/// The runs of one task.
fn runs<'a>(
    Submission { plan, .. }: &'a Submission,
    job: &'a PlannedJob,
    task: usize,
) -> impl Iterator<Item = RunNames<'a>> {
    let runs = job.tasks.get(task).into_iter().flatten();
    runs.filter_map(|&(tool, budget, benchmark, number)| {
        let tool = plan.tools.get(tool)?.as_str();
        let benchmark = plan.benchmarks.get(benchmark)?.as_str();
        Some((tool, budget, benchmark, number))
    })
}

fn queued_jobs(state: &SubmissionState) -> Vec<QueuedJob> {
    let mut live = Vec::from_iter(state.live());
    live.sort_by_key(|(_, listed)| (listed.id, listed.task));
    let summary = |tasks: &[(&PlannedJob, &SlurmTask)]| {
        let pending = Vec::from_iter(tasks.iter().filter(|(_, task)| task.state == "PENDING"));
        let (job, first) = tasks[0];
        let reason = pending.first().map(|(_, task)| task.reason.clone());
        QueuedJob {
            id: first.id,
            name: job.name.clone(),
            running: tasks.len() - pending.len(),
            pending: pending.len(),
            reason: reason.filter(|reason| !reason.is_empty()),
        }
    };
    live.chunk_by(|a, b| a.1.id == b.1.id)
        .map(summary)
        .collect()
}
