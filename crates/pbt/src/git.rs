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
