//! Handing a campaign's open runs to Slurm.

use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};

use super::client;
use super::dispatch::Failure;
use super::draft::Draft;
use super::layout::Bounds;
use super::limits::Limits;
use super::load::Load;
use super::queue::Standing;
use crate::campaign::start::{self, Start, Venue};
use crate::campaign::{Options, Outcome};
use crate::{Error, Event, Progress};

/// How a campaign goes to Slurm.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    /// What the jobs run, with `job` and the fields of a [`super::Ticket`] as its arguments.
    pub program: Utf8PathBuf,
    /// Whether the scripts are only returned.
    pub is_dry: bool,
}

/// What became of a campaign.
#[non_exhaustive]
pub enum Handover {
    /// Every run is measured and no job is queued, so it can be scored at once.
    Finished(Outcome),
    /// All that is open is with so many tasks already; 0 in a dry run with nothing open.
    Queued(usize),
    /// Slurm has new jobs, or would have.
    Submitted(Submitted),
}

/// The jobs of one call.
#[non_exhaustive]
pub struct Submitted {
    /// In their order.
    pub jobs: Vec<Sent>,
    /// Runs that the cluster's limits leave to a later call.
    pub left: usize,
    /// The folder of their logs.
    pub logs: Utf8PathBuf,
    pub(super) standing: Option<Box<Standing>>,
}

/// A job, or an array of them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sent {
    /// Slurm's; none in a dry run.
    pub id: Option<u64>,
    /// Such as `1-generate`.
    pub name: String,
    /// 1 unless it is an array.
    pub tasks: usize,
    /// That its tasks generate or measure.
    pub runs: usize,
    /// What each task asks for, in words.
    pub asks: String,
    /// Its text.
    pub script: String,
}

impl Request {
    /// For jobs that run `program`.
    pub fn new(program: Utf8PathBuf) -> Self {
        Self {
            program,
            is_dry: false,
        }
    }
}

/// Submits the runs of the campaign in `file` that are neither finished nor queued, and a job that
/// scores. All that they need is fetched and built first, and all that [`crate::campaign::run`]
/// refuses is refused.
pub fn submit(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    request: &Request,
    progress: Progress<'_>,
) -> Result<Handover, Error> {
    if !request.is_dry {
        client::require_sbatch()?;
    }
    let venue = Venue::Cluster {
        is_dry: request.is_dry,
    };
    start::with(file, out, options, venue, progress, |start| {
        let Start {
            field,
            agenda,
            queue,
            problems,
            progress,
            ..
        } = &start;
        if start
            .out
            .as_str()
            .contains(|c: char| c == '\\' || c.is_control())
        {
            let problem = "Slurm cannot write logs below a path with a backslash or a control character; name another folder";
            return Err(Error::input(start.out, problem));
        }
        let settings = &field.campaign.slurm;
        let queued = queue.tasks();
        let limits = Limits::ask(settings, queued, progress)?;
        let load = Load::of(field, agenda, queue, &limits, problems);
        problems.settle()?;
        if load.pieces.is_empty() && (queue.will_score() || queued == 0 && request.is_dry) {
            return Ok(Handover::Queued(queued));
        } else if load.pieces.is_empty() && queued == 0 {
            start.commit()?;
            return Ok(Handover::Finished(start.outcome(0)));
        }
        let mut bounds = Bounds {
            batch: settings.batch,
            array: limits.array,
            jobs: limits.jobs,
            throttle: settings.throttle,
        };
        let mut refusal = String::new();
        loop {
            let Some(draft) = Draft::of(&start, &load, bounds, &limits, request)? else {
                return Err(Error::Slurm(format!(
                    "the cluster's limits on jobs leave no room for these; call this again once others have ended, or raise `max_jobs` in [slurm]{refusal}"
                )));
            };
            if request.is_dry {
                return Ok(Handover::Submitted(draft.submitted));
            }
            bounds.jobs = draft
                .submitted
                .jobs
                .iter()
                .map(|job| job.tasks)
                .sum::<usize>()
                / 2;
            match draft.send(&start, &limits) {
                Ok(submitted) => return Ok(Handover::Submitted(submitted)),
                Err(Failure::Other(error)) => return Err(error),
                Err(Failure::TooMany(said)) => refusal = format!("\n{said}"),
            }
            progress(Event::Warning(&format!(
                "Slurm takes fewer jobs than these, so {} are tried; put your limit in [slurm] as `max_jobs`",
                bounds.jobs
            )));
        }
    })
}

impl Submitted {
    /// Waits at most `patience` for the first job, which looks at the campaign from a node, and says
    /// whether that has ended. If it failed, the error says why, and no job is left.
    pub fn await_check(
        &mut self,
        patience: Duration,
        progress: Progress<'_>,
    ) -> Result<bool, Error> {
        let (Some(standing), Some(id)) = (&mut self.standing, self.jobs[0].id) else {
            return Ok(false);
        };
        let start = Instant::now();
        let mut pause = Duration::from_millis(100);
        let ended = loop {
            // The jobs are in good hands even if Slurm is slow to answer, or the user to wait.
            let Ok(listed) = client::squeue(&format!("--jobs={id}")) else {
                return Ok(false);
            };
            match listed.into_iter().find(|job| !job.is_live()) {
                Some(ended) => break ended,
                None if start.elapsed() >= patience => return Ok(false),
                None => std::thread::sleep(pause),
            }
            pause = (pause * 3 / 2).min(Duration::from_secs(2));
        };
        if ended.state == "COMPLETED" {
            // What the nodes cannot enforce is known only there.
            let submission = &standing.submission;
            let said = tiltyard_files::head(&submission.log(&submission.plan.jobs[0], 0))
                .unwrap_or_default();
            for warning in said
                .lines()
                .filter_map(|line| line.strip_prefix("warning: "))
            {
                progress(Event::Warning(&format!("on {}: {warning}", ended.node)));
            }
            return Ok(true);
        }
        standing.cancel()?;
        Err(Error::Slurm(format!(
            "the first job, {id}, {}\nno job is left",
            standing.submission.why_unchecked(Some(&ended))
        )))
    }
}
