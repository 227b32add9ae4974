//! `tiltyard status`.

use std::process::ExitCode;

use camino::Utf8Path;
use tiltyard_results::status::Counts;
use tiltyard_slurm::{CampaignStatus, ClusterStatus, LostTask, QueuedJob};

use crate::console::say;

/// The rest are in the JSON.
const MOST_FAILURES: usize = 10;

/// Prints how far the campaign in `dir` is.
pub(crate) fn show(dir: &Utf8Path, json: bool) -> anyhow::Result<ExitCode> {
    let status = tiltyard_slurm::status(dir)?;
    if json {
        say(serde_json::to_string_pretty(&status)?);
        return Ok(ExitCode::SUCCESS);
    }
    let CampaignStatus {
        runs: status,
        slurm,
    } = status;
    let Counts { total, done, .. } = status.counts;
    let is_queued = slurm.as_ref().is_some_and(|jobs| !jobs.queued.is_empty());
    let state = match (status.active, done == total) {
        (true, _) if is_queued => "with Slurm",
        (true, _) => "running",
        (false, true) => "finished",
        (false, false) if slurm.is_some() => "`tiltyard run --slurm` submits what is not queued",
        (false, false) => "stopped; `tiltyard run` goes on from here",
    };
    say(format_args!(
        "{dir}: {done} of {total} runs done, {state}\n"
    ));
    let header = ["tool", "budget", "done", "to measure", "left", "failed"];
    let rows = status.tools.iter().map(|row| {
        let counts = &row.counts;
        vec![
            row.tool.to_string(),
            row.budget.to_string(),
            counts.done.to_string(),
            (counts.generated + counts.unmeasured).to_string(),
            counts.left.to_string(),
            counts.failed.to_string(),
        ]
    });
    say(tiltyard_report::terminal_table(&header, rows, &["tool"]));
    let running = status
        .running
        .iter()
        .map(|name| name.replace(char::is_control, " "));
    section("Now", running.collect());
    if let Some(ClusterStatus {
        queued,
        lost,
        problem,
    }) = &slurm
    {
        section("Queued", queued.iter().map(queued_line).collect());
        section(
            "Lost, through no fault of a tool",
            first_few(lost.iter().map(lost_line)),
        );
        section(
            "Slurm",
            problem
                .iter()
                .map(|text| text.replace('\n', "\n  "))
                .collect(),
        );
    }
    let failures = status.failures.iter();
    section(
        "Failed",
        first_few(failures.map(|failure| format!("{}: {}", failure.run, failure.reason))),
    );
    Ok(ExitCode::SUCCESS)
}

fn queued_line(job: &QueuedJob) -> String {
    let QueuedJob {
        id,
        name,
        running,
        pending,
        reason,
    } = job;
    let reason = reason.as_ref().map(|reason| format!(" ({reason})"));
    format!(
        "{id} {name}: {running} running, {pending} pending{}",
        reason.unwrap_or_default()
    )
}

fn lost_line(task: &LostTask) -> String {
    let LostTask {
        id,
        name,
        state,
        runs,
        log,
    } = task;
    let runs = (*runs > 0).then(|| format!(", with {runs} run(s) left"));
    let log = log.as_ref().map(|log| format!("; see {log}"));
    let state = state.as_deref().unwrap_or("ended");
    format!(
        "{id} {name}: {state}{}{}",
        runs.unwrap_or_default(),
        log.unwrap_or_default()
    )
}

fn first_few(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_FAILURES);
    let rest = (more > 0).then(|| format!("and {more} more; --json lists them all"));
    lines.take(MOST_FAILURES).chain(rest).collect()
}

fn section(title: &str, lines: Vec<String>) {
    if !lines.is_empty() {
        say(format_args!("\n{title}:\n  {}", lines.join("\n  ")));
    }
}
