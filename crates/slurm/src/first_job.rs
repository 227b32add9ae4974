//! The first job of a submission, which looks at the campaign from a node before any budget is spent.

use std::time::{Duration, Instant};

use tiltyard_contest::campaign::resolve::{ResolvedCampaign, ResolvedTool};
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_files::head;
use tiltyard_results::submission::Submission;

use crate::client::{self, SlurmTask};
use crate::queue::SubmissionState;

/// Checks a tool on a machine that makes none of its runs: the first job's node, or the login node.
///
/// Only the secrets are checked of a tool that needs a GPU. On the login node, that also goes for
/// a tool whose programs the jobs' `setup` or a wrapper may bring.
pub(crate) fn check_tool_in_advance(
    campaign: &ResolvedCampaign,
    tool: &ResolvedTool,
    is_login_node: bool,
) -> Result<bool, Error> {
    let settings = &tool.config.settings;
    let may_be_set_up_later =
        !campaign.config.slurm.setup.is_empty() || !settings.wrapper.is_empty();
    match tool.driven() {
        Some(driven) if settings.gpus > 0 || is_login_node && may_be_set_up_later => {
            Ok(campaign.report_tool(tool, driven.secrets_problem().as_slice()))
        }
        _ => campaign.check_tool(tool),
    }
}

/// Waits at most `patience` for the job `id`, and says whether it has ended. If it failed, the
/// other jobs are cancelled.
pub(crate) fn wait(
    state: &mut SubmissionState,
    id: u64,
    patience: Duration,
    progress: Progress<'_>,
) -> Result<bool, Error> {
    let start = Instant::now();
    let mut pause = Duration::from_millis(100);
    let ended = loop {
        // The jobs are submitted, so a Slurm that does not answer now is no failure.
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
    if ended.state != "COMPLETED" {
        state.cancel()?;
        let failure = describe_failure(&state.submission, &id.to_string(), Some(&ended));
        return Err(Error::Refused(format!("{failure}\nno job is left")));
    }
    // Only the job can know which limits the nodes cannot enforce.
    let said = log(&state.submission).unwrap_or_default();
    for warning in said.lines().filter_map(|it| it.strip_prefix("warning: ")) {
        progress(Event::Warning(&format!("on {}: {warning}", ended.node)));
    }
    Ok(true)
}

/// How the first job, `id`, has failed, and the fix. `task` is what Slurm remembers of it.
pub(crate) fn describe_failure(
    submission: &Submission,
    id: &str,
    task: Option<&SlurmTask>,
) -> String {
    let mut how = format!("the first job, {id}, ");
    match task {
        None => how += "did not end well",
        Some(task) => {
            how += &format!("ended as {}", task.state);
            if !task.reason.is_empty() {
                how += &format!(" ({})", task.reason);
            }
            if !task.node.is_empty() {
                how += &format!(" on {}", task.node);
            }
        }
    }
    match log(submission).map(|log| client::indented(&log)) {
        Some(said) if said.is_empty() => {
            format!("{how}, and said nothing; see `setup` in [slurm]")
        }
        Some(said) => format!(
            "{how}; the nodes must see Tiltyard and all that the campaign names, by the same paths. It said:\n{said}"
        ),
        None if task.is_some_and(|task| task.state != "FAILED") => {
            format!("{how}; submit again")
        }
        None => format!(
            "{how}, and wrote no log; if the nodes cannot see or write {}, name a folder on the shared file system as --out",
            submission.plan.out
        ),
    }
}

/// The start of the first job's log.
fn log(submission: &Submission) -> Option<String> {
    head(&submission.log(submission.plan.jobs.first()?, 0)).ok()
}
