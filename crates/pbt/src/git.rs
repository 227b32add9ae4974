//! What git knows of an experiment. Without git or a repository, the answers are empty.

use std::time::{Duration, Instant};

use camino::Utf8Path;
use tiltyard_supervisor::{Command, Ending, Event};

const TIMEOUT: Duration = Duration::from_secs(60);

/// The commit that `dir` is at, or nothing.
pub(crate) fn commit(dir: &Utf8Path) -> String {
    let output = output_of(dir, ["rev-parse", "HEAD"]).unwrap_or_default();
    String::from_utf8_lossy(&output).trim().into()
}

/// What a file below `dir` holds in the last commit.
pub(crate) fn committed(dir: &Utf8Path, file: &Utf8Path) -> Option<Vec<u8>> {
    output_of(dir, ["cat-file", "blob", &format!("HEAD:./{file}")])
}

/// The files and folders below `dir` that git ignores.
pub(crate) fn ignored(dir: &Utf8Path) -> Vec<String> {
    let arguments = "ls-files -z --others --ignored --exclude-standard --directory";
    let list = output_of(dir, arguments.split(' ')).unwrap_or_default();
    let list = String::from_utf8_lossy(&list);
    list.split_terminator('\0').map(Into::into).collect()
}

/// Gives `copy` the history of the repository `original`, for builds that ask git for a version.
/// Nothing that is done in the copy reaches the original.
pub(crate) fn share_history(original: &Utf8Path, copy: &Utf8Path) {
    let clone = [
        "clone",
        "--quiet",
        "--bare",
        "--shared",
        original.as_str(),
        ".git",
    ];
    // A build that needs the history will say so itself.
    let _ = output_of(copy, clone)
        .and_then(|_| output_of(copy, ["--git-dir=.git", "config", "core.bare", "false"]))
        .and_then(|_| output_of(copy, ["--git-dir=.git", "reset", "--quiet"]));
}

/// Only git's standard output, since git can warn on standard error and still succeed.
fn output_of<'a>(dir: &Utf8Path, args: impl IntoIterator<Item = &'a str>) -> Option<Vec<u8>> {
    let git = Command::new("git").args(args).dir(dir);
    let mut git = git.inherit_env().start().ok()?;
    let deadline = Instant::now() + TIMEOUT;
    let mut answer = Vec::new();
    while let Event::Received(bytes) = git.receive(deadline).ok()? {
        answer.extend(bytes);
    }
    let left = deadline.saturating_duration_since(Instant::now());
    let ending = git.finish(left).ok()?.ending;
    matches!(ending, Ending::Exited(0)).then_some(answer)
}
