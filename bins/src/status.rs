//! `tiltyard status`.

use std::process::ExitCode;

use camino::Utf8Path;
use tiltyard_contest::campaign::{self, Counts};

use crate::console::say;

/// The rest are in the JSON.
const MOST_FAILURES: usize = 10;

/// Prints how far the campaign in `dir` is.
pub fn show(dir: &Utf8Path, json: bool) -> anyhow::Result<ExitCode> {
    let status = campaign::status(dir)?;
    if json {
        say(serde_json::to_string_pretty(&status)?);
        return Ok(ExitCode::SUCCESS);
    }
    let Counts { total, done, .. } = status.counts;
    let state = match (status.active, done == total) {
        (true, _) => "running",
        (false, true) => "finished",
        (false, false) => "stopped; `tiltyard run` goes on from here",
    };
    say(format_args!(
        "{dir}: {done} of {total} runs done, {state}\n"
    ));
    let width = status
        .tools
        .iter()
        .map(|row| row.tool.chars().count())
        .fold(4, usize::max);
    say(format_args!(
        "{:width$}  budget     done  to measure     left   failed",
        "tool"
    ));
    for row in &status.tools {
        let Counts {
            done,
            generated,
            unmeasured,
            left,
            failed,
            ..
        } = row.counts;
        let (tool, budget, open) = (&row.tool, row.budget, generated + unmeasured);
        say(format_args!(
            "{tool:width$}  {budget:6}  {done:7}  {open:10}  {left:7}  {failed:7}"
        ));
    }
    let running = status
        .running
        .iter()
        .map(|name| name.replace(char::is_control, " "));
    section("Now", running.collect());
    let failures = status.failures.iter().take(MOST_FAILURES);
    let mut failures =
        Vec::from_iter(failures.map(|failure| format!("{}: {}", failure.run, failure.reason)));
    if status.failures.len() > MOST_FAILURES {
        failures.push(format!(
            "and {} more; --json lists them all",
            status.failures.len() - MOST_FAILURES
        ));
    }
    section("Failed", failures);
    Ok(ExitCode::SUCCESS)
}

fn section(title: &str, lines: Vec<String>) {
    if !lines.is_empty() {
        say(format_args!("\n{title}:\n  {}", lines.join("\n  ")));
    }
}
