//! What git knows of an experiment. Without git or a repository, the answers are empty.

use std::time::{Duration, Instant};

use camino::Utf8Path;
use tiltyard_supervisor::{Command, Ending, Event};

const TIMEOUT: Duration = Duration::from_secs(60);

/// The commit that `dir` is at, or nothing.
pub(crate) fn commit(dir: &Utf8Path) -> String {
    output_of(dir, "rev-parse HEAD")
        .unwrap_or_default()
        .trim()
        .into()
}

/// The files and folders below `dir` that git ignores.
pub(crate) fn ignored(dir: &Utf8Path) -> Vec<String> {
    let arguments = "ls-files -z --others --ignored --exclude-standard --directory";
    let list = output_of(dir, arguments).unwrap_or_default();
    list.split_terminator('\0').map(Into::into).collect()
}

/// Only git's standard output, since git can warn on standard error and still succeed.
fn output_of(dir: &Utf8Path, args: &str) -> Option<String> {
    let git = Command::new("git").args(args.split(' ')).dir(dir);
    let mut git = git.inherit_env().start().ok()?;
    let deadline = Instant::now() + TIMEOUT;
    let mut answer = Vec::new();
    while let Event::Received(bytes) = git.receive(deadline).ok()? {
        answer.extend(bytes);
    }
    let left = deadline.saturating_duration_since(Instant::now());
    let ending = git.finish(left).ok()?.ending;
    matches!(ending, Ending::Exited(0)).then(|| String::from_utf8_lossy(&answer).into())
}
