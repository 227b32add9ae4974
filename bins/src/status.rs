//! `tiltyard status`.

use std::process::ExitCode;

use camino::Utf8Path;
use tiltyard_results::status::Counts;
use tiltyard_slurm::{CampaignStatus, LostTask, QueuedJob};

use crate::console::{printable, say};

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
    section("Now", status.running.iter().map(|name| printable(name)));
    if let Some(cluster) = &slurm {
        section("Queued", cluster.queued.iter().map(queued_line));
        let lost = first_few(cluster.lost.iter().map(lost_line));
        section("Lost, through no fault of a tool", lost);
        let problem = cluster.problem.as_ref();
        section("Slurm", problem.map(|text| text.replace('\n', "\n  ")));
    }
    let failures = status.failures.iter();
    let lines = failures.map(|failure| format!("{}: {}", failure.run, failure.reason));
    section("Failed", first_few(lines));
    Ok(ExitCode::SUCCESS)
}

fn queued_line(job: &QueuedJob) -> String {
    let counts = format!("{} running, {} pending", job.running, job.pending);
    match &job.reason {
        Some(reason) => format!("{} {}: {counts} ({reason})", job.id, job.name),
        None => format!("{} {}: {counts}", job.id, job.name),
    }
}

fn lost_line(task: &LostTask) -> String {
    let state = task.state.as_deref().unwrap_or("ended");
    let mut line = format!("{} {}: {state}", task.id, task.name);
    if task.runs > 0 {
        line += &format!(", with {} run(s) left", task.runs);
    }
    if let Some(log) = &task.log {
        line += &format!("; see {log}");
    }
    line
}

fn first_few(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_FAILURES);
    let rest = (more > 0).then(|| format!("and {more} more; --json lists them all"));
    lines.take(MOST_FAILURES).chain(rest).collect()
}

fn section(title: &str, lines: impl IntoIterator<Item = String>) {
    let lines = Vec::from_iter(lines);
    if !lines.is_empty() {
        say(format_args!("\n{title}:\n  {}", lines.join("\n  ")));
    }
}
