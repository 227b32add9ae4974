//! Questions to git, where there is one.

use std::time::{Duration, Instant};

use camino::Utf8Path;
use tiltyard_supervisor::{Command, Ending, Event};

const PATIENCE: Duration = Duration::from_secs(60);

/// The commit that `dir` is at, or nothing.
pub(crate) fn commit(dir: &Utf8Path) -> String {
    ask(dir, "rev-parse HEAD").unwrap_or_default().trim().into()
}

/// The files and folders below `dir` that git ignores.
pub(crate) fn ignored(dir: &Utf8Path) -> Vec<String> {
    let question = "ls-files -z --others --ignored --exclude-standard --directory";
    let list = ask(dir, question).unwrap_or_default();
    list.split_terminator('\0').map(Into::into).collect()
}

/// Its standard output alone, since it can warn on the other and still succeed.
fn ask(dir: &Utf8Path, args: &str) -> Option<String> {
    let git = Command::new("git").args(args.split(' ')).dir(dir);
    let mut git = git.inherit_env().start().ok()?;
    let (deadline, mut answer) = (Instant::now() + PATIENCE, Vec::new());
    while let Event::Received(bytes) = git.receive(deadline).ok()? {
        answer.extend(bytes);
    }
    let left = deadline.saturating_duration_since(Instant::now());
    let ending = git.finish(left).ok()?.ending;
    matches!(ending, Ending::Exited(0)).then(|| String::from_utf8_lossy(&answer).into())
}
