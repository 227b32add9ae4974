//! Reading a user's git repository. Nothing in it is ever written.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tiltyard_files::excerpt;
use tiltyard_supervisor::{Command, Ending, Event};

use crate::{Error, require_path};

const LIMIT: Duration = Duration::from_secs(30 * 60);
/// With these, no setting of the user's runs a hook, writes into the repository or changes a file.
const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.autocrlf=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
];
/// Others, such as a hook's `GIT_DIR`, would lead git to another repository.
const VARIABLES: [&str; 4] = ["PATH", "HOME", "XDG_CONFIG_HOME", "SSH_AUTH_SOCK"];
/// Where a checkout has the classes that were built in it.
const BUILD_FOLDERS: [&str; 4] = ["target", "build", "out", "bin"];

/// A local repository, with or without a checkout.
#[derive(Debug, Clone)]
pub struct Repository {
    /// The folder that was named.
    pub dir: Utf8PathBuf,
    /// That of its own `HEAD`.
    pub(super) git_dir: Utf8PathBuf,
    /// That of its objects, which linked checkouts share.
    pub(super) common_dir: Utf8PathBuf,
}

/// A commit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Commit {
    /// In full.
    pub hash: String,
    /// The day on which it was written or committed, whichever is earlier, as `2025-03-31`.
    pub date: String,
    /// Without the lines at its end that name people or other commits.
    pub message: String,
    pub(super) parent: Option<String>,
}

/// What git printed. It is `Err` with git's own words if it failed.
pub(super) type Answer = Result<String, String>;

impl Repository {
    /// The repository that holds `dir`.
    pub fn open(dir: &Utf8Path) -> Result<Self, Error> {
        require_path(dir)?;
        let asking = git().args([
            "-C",
            dir.as_str(),
            "rev-parse",
            "--absolute-git-dir",
            "--git-common-dir",
        ]);
        let answer = ask(&asking)?.map_err(|said| {
            Error::Missing(format!(
                "{dir} is not a git repository; name the folder of a clone. Git said: {said}"
            ))
        })?;
        let mut folders = answer.lines().map(|line| dir.join(line));
        Ok(Self {
            dir: dir.into(),
            git_dir: folders.next().unwrap_or_default(),
            common_dir: folders.next().unwrap_or_default(),
        })
    }

    /// The commit that a hash, a tag or a branch names, if there is one.
    pub fn find(&self, revision: &str) -> Result<Option<Commit>, Error> {
        let wanted = format!("{revision}^{{commit}}");
        let format = "--format=%H%n%P%n%as%n%cs%n%B";
        let answer = self.ask(["log", "-1", format, "--end-of-options", &wanted, "--"])?;
        Ok(answer.ok().and_then(|text| Commit::parse(&text)))
    }

    /// Whether it has at least one of the commits with these full hashes.
    pub fn has_any<'h>(&self, hashes: impl Iterator<Item = &'h str>) -> Result<bool, Error> {
        let listing = [
            "rev-list",
            "--no-walk",
            "--ignore-missing",
            "--end-of-options",
        ];
        let answer = ask(&git().dir(&self.dir).args(listing).args(hashes).arg("--"))?;
        Ok(answer.is_ok_and(|found| !found.is_empty()))
    }

    /// Like [`Self::find`], for a commit that must be there.
    pub(super) fn commit(&self, revision: &str) -> Result<Commit, Error> {
        self.find(revision)?.ok_or_else(|| {
            let revision = excerpt(revision);
            let dir = &self.dir;
            Error::Missing(format!("{dir} has no commit `{revision}`; check it with `git log`, or fetch the whole history"))
        })
    }

    /// The history, and the folders of the checkout that hold Java or what was built of it. The rest
    /// may be a campaign's own files.
    pub(super) fn revealing_paths(&self) -> Result<Vec<Utf8PathBuf>, Error> {
        let mut paths = vec![self.git_dir.clone(), self.common_dir.clone()];
        if let Ok(top) = self.ask(["rev-parse", "--show-toplevel"])? {
            let top = Utf8Path::new(top.trim_end_matches('\n'));
            let sources = self
                .ask(["ls-files", "-z", "--full-name", ":/*.java"])?
                .unwrap_or_default();
            let folders = sources
                .split_terminator('\0')
                .filter_map(|file| file.split('/').next());
            let folders = BTreeSet::from_iter(folders.chain(BUILD_FOLDERS));
            paths.extend(folders.into_iter().map(|name| top.join(name)));
        }
        Ok(paths)
    }

    pub(super) fn ask<const N: usize>(&self, arguments: [&str; N]) -> Result<Answer, Error> {
        ask(&git().dir(&self.dir).args(arguments))
    }
}

impl Commit {
    fn parse(text: &str) -> Option<Self> {
        let [hash, parents, written, committed, message] = Vec::from_iter(text.splitn(5, '\n'))[..]
        else {
            return None;
        };
        let is_trailer = |line: &&str| {
            let key = line
                .split_once(": ")
                .map_or("", |(key, _)| key)
                .to_lowercase();
            !key.contains(' ') && (key.ends_with("-by") || key.ends_with("-id"))
        };
        let lines = Vec::from_iter(message.lines().filter(|line| !is_trailer(line)));
        Some(Self {
            hash: hash.into(),
            date: written.min(committed).into(),
            message: lines.join("\n").trim().into(),
            parent: parents.split_whitespace().next().map(String::from),
        })
    }
}

/// The program, without a folder or a subcommand.
pub(super) fn git() -> Command {
    let mut command = Command::new("git")
        .env("LC_ALL", "C")
        .env("GIT_OPTIONAL_LOCKS", "0");
    for name in VARIABLES {
        if let Some(value) = std::env::var_os(name) {
            command = command.env(name, value);
        }
    }
    command.args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]))
}

/// Keeps git's standard output apart from its warnings.
pub(super) fn ask(command: &Command) -> Result<Answer, Error> {
    let mut printed = Vec::new();
    let deadline = Instant::now() + LIMIT;
    let outcome = command.start().and_then(|mut process| {
        process.close_input();
        while let Event::Received(bytes) = process.receive(deadline)? {
            printed.extend(bytes);
        }
        process.finish(deadline.saturating_duration_since(Instant::now()))
    });
    let outcome = match outcome {
        Err(tiltyard_supervisor::Error::Unavailable { .. }) => {
            return Err(Error::Missing(
                "there is no `git` on the PATH; install it".into(),
            ));
        }
        other => other.map_err(tiltyard_jdk::Error::from)?,
    };
    Ok(match outcome.ending {
        Ending::Exited(0) => Ok(String::from_utf8_lossy(&printed).into()),
        Ending::Interrupted => return Err(tiltyard_jdk::Error::Interrupted.into()),
        _ => Err(Vec::from_iter(outcome.output.text().lines().take(6)).join("\n")),
    })
}
