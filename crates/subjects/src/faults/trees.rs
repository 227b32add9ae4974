//! Git's trees of a fault's versions: patching, comparing and checking them out. The index and the
//! new objects are in a folder of ours.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;

use super::git::{Answer, Repository, ask, git};
use crate::Error;

pub(super) struct Trees<'a> {
    repository: &'a Repository,
    work: Utf8PathBuf,
}

/// A tree with some patches applied to it.
pub(super) struct Patched {
    pub(super) tree: String,
    /// Whether they applied only backwards.
    pub(super) is_reversed: bool,
}

impl<'a> Trees<'a> {
    pub(super) fn new(repository: &'a Repository, work: Utf8PathBuf) -> Result<Self, Error> {
        let info = work.join("objects/info");
        fs::create_dir_all(&info).at(&info)?;
        let objects = repository.common_dir.join("objects");
        let objects = objects.canonicalize_utf8().at(&objects)?;
        fs::write(info.join("alternates"), objects.as_str()).at(&info)?;
        Ok(Self { repository, work })
    }

    /// Applies all the `patches` to a commit, or else takes them all back.
    pub(super) fn patched(&self, commit: &str, patches: &[Utf8PathBuf]) -> Result<Patched, Error> {
        let forward = self.apply(commit, patches.iter(), &[])?;
        let is_reversed = forward.is_err();
        if let Err((patch, said)) = forward
            && self
                .apply(commit, patches.iter().rev(), &["--reverse"])?
                .is_err()
        {
            return Err(Error::Missing(format!(
                "{patch} does not apply to the commit {commit:.12}; name the commit that it was made for. Git said:\n{said}"
            )));
        }
        let tree = self.require(&["write-tree", "--missing-ok"])?.trim().into();
        Ok(Patched { tree, is_reversed })
    }

    /// The paths of the files that are not the same in both trees.
    pub(super) fn differing(&self, one: &str, other: &str) -> Result<Vec<Utf8PathBuf>, Error> {
        let listed = self.require(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
            one,
            other,
        ])?;
        Ok(listed.split_terminator('\0').map(Into::into).collect())
    }

    /// Writes a tree's files into the new folder `to`. Unlike `git archive`, it leaves out none on
    /// purpose. Returns those that the repository lacks, as a clone without its large files does.
    pub(super) fn check_out(&self, tree: &str, to: &Utf8Path) -> Result<Vec<String>, Error> {
        self.require(&["read-tree", tree])?;
        fs::create_dir_all(to).at(to)?;
        let Err(said) = self.ask_in(to, &["checkout-index", "--all"])? else {
            return Ok(Vec::new());
        };
        let listed = self.require(&["ls-files", "-z"])?;
        let absent = listed
            .split_terminator('\0')
            .filter(|file| to.join(file).symlink_metadata().is_err());
        let absent = Vec::from_iter(absent.map(String::from));
        // Any other cause, such as a full disk, may have left a file half written.
        if !said.contains("unable to read") || absent.iter().any(|file| file.ends_with(".java")) {
            return Err(self.failure(&said));
        }
        Ok(absent)
    }

    /// Fails with the first patch that does not apply, and git's words.
    fn apply<'p>(
        &self,
        commit: &str,
        patches: impl Iterator<Item = &'p Utf8PathBuf>,
        options: &[&str],
    ) -> Result<Result<(), (&'p Utf8Path, String)>, Error> {
        self.require(&["read-tree", commit])?;
        for patch in patches {
            let file = camino::absolute_utf8(patch).at(patch)?;
            // A patch and its files often differ in their line ends.
            let usual = [
                "apply",
                "--cached",
                "--ignore-whitespace",
                "--whitespace=nowarn",
            ];
            if let Err(said) =
                self.ask_in(&self.work, &[&usual, options, &[file.as_str()]].concat())?
            {
                return Ok(Err((patch, said)));
            }
        }
        Ok(Ok(()))
    }

    fn require(&self, arguments: &[&str]) -> Result<String, Error> {
        self.ask_in(&self.work, arguments)?
            .map_err(|said| self.failure(&said))
    }

    fn failure(&self, said: &str) -> Error {
        Error::Missing(format!(
            "git could not read {}. It said:\n{said}",
            self.repository.dir
        ))
    }

    fn ask_in(&self, dir: &Utf8Path, arguments: &[&str]) -> Result<Answer, Error> {
        let command = git()
            .env("GIT_DIR", &self.repository.git_dir)
            .env("GIT_WORK_TREE", dir)
            .env("GIT_INDEX_FILE", self.work.join("index"))
            .env("GIT_OBJECT_DIRECTORY", self.work.join("objects"));
        ask(&command.dir(dir).args(arguments))
    }
}
