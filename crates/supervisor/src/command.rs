//! What to run: a program with its arguments, environment and sandbox.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Containment, Mask};

/// A program with its arguments and surroundings. No shell is involved.
#[derive(Debug, Clone)]
pub struct Command {
    pub(crate) program: Utf8PathBuf,
    pub(crate) args: Vec<OsString>,
    pub(crate) dir: Option<Utf8PathBuf>,
    pub(crate) env: HashMap<OsString, OsString>,
    pub(crate) temporary_folder: Option<Utf8PathBuf>,
    pub(crate) output_limit: usize,
    pub(crate) mask: Mask,
    pub(crate) containment: Option<Containment>,
}

impl Command {
    /// A command with an empty environment. A name without a slash is looked up on its `PATH`.
    pub fn new(program: impl Into<Utf8PathBuf>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            dir: None,
            env: HashMap::new(),
            temporary_folder: None,
            output_limit: 1 << 20,
            mask: Mask::default(),
            containment: None,
        }
    }

    /// Adds an argument.
    #[must_use]
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args
            .extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Sets the working directory.
    #[must_use]
    pub fn dir(mut self, dir: impl Into<Utf8PathBuf>) -> Self {
        self.dir = Some(dir.into());
        self
    }

    /// Sets a variable.
    #[must_use]
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env
            .insert(name.as_ref().to_owned(), value.as_ref().to_owned());
        self
    }

    /// Sets `TMPDIR`. JVMs ignore that, so where the machine's `/tmp` is closed to the tree,
    /// `java.io.tmpdir` is set as well.
    #[must_use]
    pub fn temporary_folder(mut self, dir: &Utf8Path) -> Self {
        self.temporary_folder = Some(dir.to_owned());
        self.env("TMPDIR", dir)
    }

    /// Passes on the caller's variables, except those that are set here.
    #[must_use]
    pub fn inherit_env(mut self) -> Self {
        for (name, value) in std::env::vars_os() {
            self.env.entry(name).or_insert(value);
        }
        self
    }

    /// Sets how many bytes [`crate::Outcome::output`] keeps; 1 MiB by default.
    #[must_use]
    pub fn output_limit(mut self, bytes: usize) -> Self {
        self.output_limit = bytes;
        self
    }

    /// Masks secrets in [`crate::Outcome::output`].
    #[must_use]
    pub fn masking(mut self, mask: Mask) -> Self {
        self.mask = mask;
        self
    }

    /// Puts the tree in a sandbox. Without one it still has a keeper, but may do whatever the caller may.
    #[must_use]
    pub fn contained(mut self, containment: Containment) -> Self {
        self.containment = Some(containment);
        self
    }
}
