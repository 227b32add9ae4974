//! Runs programs, and finds those that are running.

use std::fs;
use std::time::Duration;

use anyhow::ensure;
use tiltyard_files::text;
use tiltyard_supervisor::{Command, Ending};

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(4 * 3600);

/// Runs a program that must succeed, and returns what it printed.
pub(crate) fn succeed(command: &Command) -> anyhow::Result<String> {
    let outcome = command.run(TIME_LIMIT)?;
    let output = outcome.output.text().to_string();
    let ending = outcome.ending;
    ensure!(ending == Ending::Exited(0), "a program {ending}:\n{output}");
    Ok(output)
}

/// The command line of some running process that has `word` in it.
pub(crate) fn find_running(word: &str) -> anyhow::Result<Option<String>> {
    let processes = fs::read_dir("/proc")?.flatten();
    Ok(processes
        .filter_map(|process| fs::read(process.path().join("cmdline")).ok())
        .map(|line| text::lossy(&line).into_owned())
        .find(|line| line.contains(word)))
}
