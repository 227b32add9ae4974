//! What Slurm has of a campaign, and what it lost.

use std::collections::{HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::client::{self, Listed, Refusal};
use super::queue::Standing;
use super::submission::{Job, Submission, Work};
use crate::Error;
use crate::campaign::ledger::{Ledger, Metrics};

/// A campaign's jobs.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Jobs {
    /// Those with a task that is pending or running.
    pub queued: Vec<Queued>,
    /// Tasks that have ended, and left work that no other task has.
    pub lost: Vec<Lost>,
    /// Why Slurm could not be asked, or why jobs cannot begin.
    pub problem: Option<String>,
}

/// A job, or an array of them.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Queued {
    /// Slurm's.
    pub id: u64,
    /// Such as `1-generate`.
    pub name: String,
    /// Of its tasks.
    pub running: usize,
    /// Of its tasks.
    pub pending: usize,
    /// Slurm's reason why the first of those waits.
    pub reason: Option<String>,
}

/// A task that did not do all its work.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Lost {
    /// Slurm's, such as `12_3`.
    pub id: String,
    /// Its job's.
    pub name: String,
    /// Such as `NODE_FAIL`, if Slurm remembers.
    pub state: Option<String>,
    /// How many runs it left.
    pub runs: usize,
    /// Unless it never began.
    pub log: Option<Utf8PathBuf>,
}

/// What Slurm has said. The runs are read after it, so that none falls between the two.
pub(in crate::campaign) struct Watch {
    standings: Vec<Standing>,
    problem: Option<String>,
}

/// A run by its names: tool, budget, benchmark and number.
type Named<'a> = (&'a str, u32, &'a str, u32);

/// `None` for a campaign that has no jobs to tell of.
pub(in crate::campaign) fn watch(out: &Utf8Path) -> Result<Option<Watch>, Error> {
    if !out.join(super::FOLDER).exists() {
        return Ok(None);
    }
    let mut standings = Vec::from_iter(Submission::list(out)?.0.into_iter().map(Standing::unknown));
    let mut problem = None;
    for standing in standings
        .iter_mut()
        .filter(|one| !one.submission.has_ended())
    {
        match standing.ask() {
            Ok(()) => {}
            Err(Refusal::Other(error)) => return Err(error),
            Err(refusal) => problem = Some(Error::from(refusal).to_string()),
        }
    }
    Ok((!standings.is_empty()).then_some(Watch { standings, problem }))
}

impl Watch {
    pub(in crate::campaign) fn jobs(mut self, ledger: &Ledger) -> Jobs {
        let mut jobs = Jobs {
            queued: self.standings.iter().flat_map(queued).collect(),
            ..Jobs::default()
        };
        if self.problem.is_some() {
            return Jobs {
                problem: self.problem,
                ..jobs
            };
        }
        // Unless a site says otherwise, Slurm takes such a job and lets it wait for ever.
        let is_hopeless = |reason: &str| {
            ["PerJob", "PartitionTimeLimit", "PartitionConfig"]
                .iter()
                .any(|words| reason.contains(words))
        };
        jobs.problem = jobs.queued.iter().find_map(|Queued { id, reason, .. }| {
            let reason = reason.as_deref().filter(|reason| is_hopeless(reason))?;
            Some(format!("the job {id} asks for more than it may have ({reason}); call `tiltyard cancel`, and set `time_limit` or another `partition` in [slurm]"))
        });
        // As after a launch that failed. Every later job waits for it.
        let held = (self.standings.iter().flat_map(Standing::live))
            .find(|(job, task)| job.is_array() && task.reason.to_lowercase().contains("held"));
        if let Some((
            _,
            Listed {
                id, task, reason, ..
            },
        )) = held.filter(|_| jobs.problem.is_none())
        {
            jobs.problem = Some(format!(
                "the task {id}_{task} is held ({reason}); call `scontrol release {id}_{task}`"
            ));
        }
        let short = self.fallen_short(ledger);
        for (standing, short) in self.standings.iter_mut().zip(short) {
            let Some(ids) = standing.submission.ids().filter(|_| !short.is_empty()) else {
                continue;
            };
            // Only for the states, so an answer is not needed. The controller forgets within minutes.
            if standing.submission.has_ended() {
                let _ = standing.ask();
            }
            if short
                .iter()
                .any(|(key, _)| !standing.listed.contains_key(key))
            {
                standing.add(client::sacct(&ids));
            }
            let submission = &standing.submission;
            for ((place, task), runs) in short {
                let job = &submission.plan.jobs[place];
                let listed = standing.listed.get(&(place, task));
                let id = ids.get(place).map(u64::to_string).unwrap_or_default();
                if job.work == Work::Check
                    && listed.is_none_or(|listed| listed.state != "CANCELLED")
                {
                    jobs.problem = Some(format!(
                        "the first job, {id}, {}",
                        submission.why_unchecked(listed)
                    ));
                }
                jobs.lost.push(Lost {
                    id: if job.is_array() {
                        format!("{id}_{task}")
                    } else {
                        id
                    },
                    name: job.name.clone(),
                    state: listed.map(|listed| listed.state.clone()),
                    log: Some(submission.log(job, task)).filter(|log| log.exists()),
                    runs,
                });
            }
        }
        jobs
    }

    /// For each submission, the tasks that have ended short, with the runs that they left.
    fn fallen_short(&self, ledger: &Ledger) -> Vec<Vec<((usize, usize), usize)>> {
        let made: HashMap<Named<'_>, bool> =
            HashMap::from_iter(ledger.runs().map(|(results, standing)| {
                let named = (
                    results.tool.as_str(),
                    results.budget,
                    standing.run.benchmark.as_str(),
                    standing.run.number,
                );
                (named, standing.metrics == Metrics::Done)
            }));
        let mut coming = HashSet::new();
        for standing in &self.standings {
            for (job, listed) in standing.live() {
                coming.extend(
                    runs(&standing.submission, job, listed.task)
                        .map(|run| (job.work == Work::Measure, run)),
                );
            }
        }
        let short = |(number, standing): (usize, &Standing)| {
            let submission = &standing.submission;
            let mut short = Vec::new();
            for (place, job) in submission.plan.jobs.iter().enumerate() {
                for task in 0..job.tasks.len() {
                    let is_measuring = job.work == Work::Measure;
                    let is_open = |run: &Named<'_>| {
                        made.get(run) == is_measuring.then_some(&false)
                            && !coming.contains(&(is_measuring, *run))
                    };
                    let left = runs(submission, job, task).filter(is_open).count();
                    let is_last = number + 1 == self.standings.len();
                    let is_short =
                        left > 0 || !job.is_array() && is_last && !submission.is_done(job);
                    if is_short
                        && !standing
                            .listed
                            .get(&(place, task))
                            .is_some_and(Listed::is_live)
                    {
                        short.push(((place, task), left));
                    }
                }
            }
            short
        };
        self.standings.iter().enumerate().map(short).collect()
    }
}

impl Submission {
    /// Goes on from "the first job", with the mend.
    pub(super) fn why_unchecked(&self, listed: Option<&Listed>) -> String {
        let how = listed.map_or(
            "did not end well".into(),
            |Listed {
                 state,
                 reason,
                 node,
                 ..
             }| {
                let reason = if reason.is_empty() {
                    String::new()
                } else {
                    format!(" ({reason})")
                };
                let node = if node.is_empty() {
                    String::new()
                } else {
                    format!(" on {node}")
                };
                format!("ended as {state}{reason}{node}")
            },
        );
        let log = self
            .plan
            .jobs
            .first()
            .map(|job| tiltyard_files::head(&self.log(job, 0)));
        match log.and_then(Result::ok).map(|log| client::indented(&log)) {
            Some(said) if said.is_empty() => {
                format!("{how}, and said nothing; see `setup` in [slurm]")
            }
            Some(said) => format!(
                "{how}; the nodes must see Tiltyard and all that the campaign names, by the same paths. It said:\n{said}"
            ),
            None if listed.is_some_and(|listed| listed.state != "FAILED") => {
                format!("{how}; submit again")
            }
            None => format!(
                "{how}, and wrote no log; if the nodes cannot see or write {}, name a folder on the shared file system as --out",
                self.plan.out
            ),
        }
    }
}

fn runs<'a>(
    Submission { plan, .. }: &'a Submission,
    job: &'a Job,
    task: usize,
) -> impl Iterator<Item = Named<'a>> {
    job.tasks
        .get(task)
        .into_iter()
        .flatten()
        .filter_map(|&(tool, budget, class, number)| {
            Some((
                plan.tools.get(tool)?.as_str(),
                budget,
                plan.benchmarks.get(class)?.as_str(),
                number,
            ))
        })
}

fn queued(standing: &Standing) -> Vec<Queued> {
    let mut live = Vec::from_iter(standing.live());
    live.sort_by_key(|(_, listed)| (listed.id, listed.task));
    let summary = |tasks: &[(&Job, &Listed)]| {
        let pending = Vec::from_iter(tasks.iter().filter(|(_, task)| task.state == "PENDING"));
        Queued {
            id: tasks[0].1.id,
            name: tasks[0].0.name.clone(),
            running: tasks.len() - pending.len(),
            pending: pending.len(),
            reason: pending
                .first()
                .map(|(_, task)| task.reason.clone())
                .filter(|reason| !reason.is_empty()),
        }
    };
    live.chunk_by(|a, b| a.1.id == b.1.id)
        .map(summary)
        .collect()
}
