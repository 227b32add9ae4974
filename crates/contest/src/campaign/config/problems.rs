//! What is wrong with a campaign, gathered so that all of it is told at once.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::Position;

use crate::Error;

/// A message shows at most this many, since one mistake can repeat for every class.
const MOST_SHOWN: usize = 50;

/// A value, and the line of the campaign file that gave it.
#[derive(Debug, Clone)]
pub struct OnLine<T> {
    /// The value.
    pub value: T,
    /// Counted from 1.
    pub line: usize,
}

/// The mistakes in a campaign, by line.
#[derive(Debug)]
pub struct Problems {
    /// `None` if they are in the arguments of a command.
    file: Option<Utf8PathBuf>,
    found: Mutex<BTreeSet<(Option<usize>, String)>>,
}

impl Problems {
    pub fn new(file: Option<&Utf8Path>) -> Self {
        Self {
            file: file.map(Utf8Path::to_owned),
            found: Mutex::default(),
        }
    }

    /// Adds one. Without a line, it is about the file as a whole.
    pub fn add(&self, line: impl Into<Option<usize>>, text: impl fmt::Display) {
        self.found().insert((line.into(), text.to_string()));
    }

    /// Adds a failure as a problem of `line`, and gives `None` for it. Only an interruption stays
    /// an error.
    pub fn note<T>(
        &self,
        line: impl Into<Option<usize>>,
        result: Result<T, impl Into<Error>>,
    ) -> Result<Option<T>, Error> {
        match result.map_err(Into::into) {
            Ok(value) => Ok(Some(value)),
            Err(Error::Interrupted) => Err(Error::Interrupted),
            Err(error) => {
                let cause = std::error::Error::source(&error);
                let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
                self.add(line, format_args!("{error}{cause}"));
                Ok(None)
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.found().is_empty()
    }

    /// Fails with all that were found, if there are any.
    pub fn fail_if_any(&self) -> Result<(), Error> {
        match self.is_empty() {
            true => Ok(()),
            false => Err(self.to_error()),
        }
    }

    /// One error that lists them all.
    pub fn to_error(&self) -> Error {
        let found = self.found();
        let mut lines =
            Vec::from_iter((found.len() > 1).then(|| format!("{} problems", found.len())));
        for (line, text) in found.iter().take(MOST_SHOWN) {
            // The text may quote a tool, whose control characters must not reach the terminal.
            let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
            let text = text.replace('\n', "\n    ");
            lines.push(match &self.file {
                Some(file) => format!("{}: {text}", Position { file, line: *line }),
                None => text,
            });
        }
        if found.len() > MOST_SHOWN {
            lines.push(format!("and {} more", found.len() - MOST_SHOWN));
        }
        Error::Refused(lines.join("\n"))
    }

    fn found(&self) -> MutexGuard<'_, BTreeSet<(Option<usize>, String)>> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
