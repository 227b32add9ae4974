//! Handing a campaign's open runs to Slurm.

use camino::Utf8Path;
use tiltyard_contest::campaign::config::Config;
use tiltyard_contest::campaign::plan::{CampaignPlan, PlanInputs};
use tiltyard_contest::campaign::resolve::{Measurers, ResolvedCampaign};
use tiltyard_contest::campaign::{Options, Outcome};
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_results::{Invocation, Manifest, OutputLock};

use crate::cluster_limits::ClusterLimits;
use crate::dispatch::{self, Submitted};
use crate::draft::{Draft, SubmitContext};
use crate::packing::PackingLimits;
use crate::queue::LiveJobs;
use crate::refusal::SubmitFailure;
use crate::workload::Workload;
use crate::{client, first_job};

/// What became of a campaign.
pub enum SubmitOutcome {
    /// Every run is measured and no job is queued, so it can be scored at once.
    Finished(Outcome),
    /// So many tasks have all that is open already; 0 in a dry run with nothing open.
    Queued(usize),
    /// Slurm has new jobs, or would have in a dry run.
    Submitted(Box<Submitted>),
}

/// Submits the runs of the campaign in `file` that are neither finished nor queued, and a job that
/// scores. All that they need is fetched and built first, and all that a run on one machine refuses
/// is refused.
///
/// The jobs run `program`, with `job` and the [`crate::JobArguments`]. If `is_dry`, their scripts are
/// only returned.
pub fn submit(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    program: &Utf8Path,
    is_dry: bool,
    progress: Progress<'_>,
) -> Result<SubmitOutcome, Error> {
    if !is_dry {
        client::require_sbatch()?;
    }
    let mut config = Config::read(file)?;

    Invocation::refuse_foreign(out)?;
    let lock = OutputLock::take(out)?;
    let out = lock.dir();
    let progress = &|event: Event<'_>| {
        lock.note(&event);
        progress(event);
    };
    // The queue is read before the runs, so that a run which finishes meanwhile is seen in one of them.
    let queue = LiveJobs::read(out, !is_dry, progress)?;
    if !options.redo.is_empty() {
        queue.refuse_any(out, "leave out --redo")?;
    }
    let queued = queue.tasks();
    let recorded = Manifest::read(out)?.unwrap_or_default();
    config.keep_mutant_limit(&recorded);

    let campaign = ResolvedCampaign::new(config, out, options, progress)?;
    let mut measurers = Measurers::open(&campaign, progress)?;

    let inputs = PlanInputs {
        out,
        options,
        recorded,
        has_queued_jobs: queued > 0,
        check_tool: &|tool| first_job::check_tool_in_advance(&campaign, tool, true),
    };
    let plan = CampaignPlan::new(&mut measurers, inputs, progress)?;

    if out.as_str().contains(|c: char| c == '\\' || c.is_control()) {
        let problem = "Slurm cannot write logs below a path with a backslash or a control character; name another folder";
        return Err(Error::input(out, problem));
    }
    let limits = ClusterLimits::ask(&campaign.config.slurm, queued, progress)?;
    let workload = Workload::of(&campaign, &plan.open_runs, &queue, &limits);
    campaign.config.problems.fail_if_any()?;
    if workload.items.is_empty() && (queue.will_score() || queued == 0 && is_dry) {
        return Ok(SubmitOutcome::Queued(queued));
    } else if workload.items.is_empty() && queued == 0 {
        plan.commit(progress)?;
        return Ok(SubmitOutcome::Finished(Outcome {
            summary: plan.open_runs.summary(0),
            results: campaign.results_dirs(out),
            lock,
        }));
    }
    let context = SubmitContext {
        plan: &plan,
        queue: &queue,
        limits: &limits,
        toolkit_dir: measurers.toolkit().dir(),
        program,
        progress,
    };
    let submitted = submit_what_fits(&context, &workload, is_dry)?;
    Ok(SubmitOutcome::Submitted(Box::new(submitted)))
}

/// A user's own limit on jobs shows only when Slurm refuses, so each refusal halves the number.
fn submit_what_fits(
    context: &SubmitContext<'_>,
    workload: &Workload,
    is_dry: bool,
) -> Result<Submitted, Error> {
    let settings = &context.plan.campaign.config.slurm;
    let mut bounds = PackingLimits {
        batch: settings.batch,
        array: context.limits.array,
        jobs: context.limits.jobs,
        throttle: settings.throttle,
    };
    let mut last_refusal = String::new();
    while let Some(draft) = Draft::of(context, workload, bounds)? {
        if is_dry {
            return Ok(Submitted::dry(draft));
        }
        bounds.jobs = draft.jobs.iter().map(|job| job.tasks).sum::<usize>() / 2;
        match dispatch::send(draft, context) {
            Ok(submitted) => return Ok(submitted),
            Err(SubmitFailure::Other(error)) => return Err(error),
            Err(SubmitFailure::TooManyJobs(said)) => last_refusal = format!("\n{said}"),
        }
        (context.progress)(Event::Warning(&format!(
            "Slurm takes fewer jobs than these, so {} are tried; put your limit in [slurm] as `max_jobs`",
            bounds.jobs
        )));
    }
    Err(Error::Refused(format!(
        "the cluster's limits on jobs leave no room for these; call this again once others have ended, or raise `max_jobs` in [slurm]{last_refusal}"
    )))
}
