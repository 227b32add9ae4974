//! Running a campaign on this machine, from top to bottom.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_results::submission::Submission;
use tiltyard_results::{Invocation, Manifest, OutputLock};

use super::Options;
use super::config::Config;
use super::execute::execute;
use super::plan::{CampaignPlan, PlanInputs};
use super::resolve::{Measurers, ResolvedCampaign};
use crate::{Error, Event, Progress, Summary};

/// A campaign that has run to its end. Until this is dropped, no other `run` can have its folder.
pub struct Outcome {
    /// What was done.
    pub summary: Summary,
    /// Its results folders.
    pub results: Vec<Utf8PathBuf>,
    /// The lock on the campaign's folder.
    #[doc(hidden)]
    pub lock: OutputLock,
}

/// Generates and measures, into `out`, the runs of the campaign in `file` that are not finished.
///
/// All that is wrong with the file, and every change that finished runs forbid, is refused in one
/// error before any budget is spent.
pub fn run(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Outcome, Error> {
    let mut config = Config::read(file)?;

    Invocation::refuse_foreign(out)?;
    let lock = OutputLock::take(out)?;
    let out = lock.dir();
    let progress = &|event: Event<'_>| {
        lock.note(&event);
        progress(event);
    };
    options.check_queue.unwrap_or(refuse_open_submission)(out, progress)?;
    let recorded = Manifest::read(out)?.unwrap_or_default();
    config.keep_mutant_limit(&recorded);

    let campaign = ResolvedCampaign::new(config, out, options, progress)?;
    let mut measurers = Measurers::open(&campaign, progress)?;

    let inputs = PlanInputs {
        out,
        options,
        recorded,
        has_queued_jobs: false,
        check_tool: &|tool| campaign.check_tool(tool),
    };
    let mut plan = CampaignPlan::new(&mut measurers, inputs, progress)?;

    let unmeasured = execute(&mut plan, &mut measurers, progress)?;
    Ok(Outcome {
        summary: plan.open_runs.summary(unmeasured),
        results: campaign.results_dirs(out),
        lock,
    })
}

fn refuse_open_submission(out: &Utf8Path, _: Progress<'_>) -> Result<(), Error> {
    let (submissions, _) = Submission::list(out)?;
    if submissions.iter().all(Submission::has_ended) {
        return Ok(());
    }
    let problem = "a cluster may have jobs of this campaign; wait for them, or end them with `tiltyard cancel`";
    Err(Error::input(out, problem))
}
