//! What is wrong with a campaign, gathered so that all of it is told at once.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

use crate::Error;

/// A message shows this many; one slip can repeat for every class.
const MOST_SHOWN: usize = 50;

/// A value, and the line of the campaign file that gave it.
#[derive(Debug, Clone)]
pub(super) struct Placed<T> {
    pub(super) value: T,
    pub(super) line: usize,
}

/// The mistakes in a campaign, by line.
#[derive(Debug)]
pub struct Problems {
    /// None if they are in the arguments of a command.
    file: Option<Utf8PathBuf>,
    found: Mutex<Vec<(Option<usize>, String)>>,
}

impl Problems {
    pub(super) fn new(file: &Utf8Path) -> Self {
        Self {
            file: Some(file.to_owned()),
            found: Mutex::default(),
        }
    }

    pub(super) fn of_arguments() -> Self {
        Self {
            file: None,
            found: Mutex::default(),
        }
    }

    pub(super) fn add(&self, line: impl Into<Option<usize>>, text: impl fmt::Display) {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.push((line.into(), text.to_string()));
    }

    /// Notes a failure against a line. Only an interruption stays an error.
    pub(super) fn note<T>(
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

    /// Fails with all that were found, if there are any.
    pub(super) fn settle(&self) -> Result<(), Error> {
        let mut found = self
            .found
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        if found.is_empty() {
            return Ok(());
        }
        found.sort();
        found.dedup();
        Err(Error::Campaign(Self {
            file: self.file.clone(),
            found: Mutex::new(found),
        }))
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        if found.len() > 1 {
            writeln!(f, "{} problems", found.len())?;
        }
        for (number, (line, text)) in found.iter().take(MOST_SHOWN).enumerate() {
            let gap = if number == 0 { "" } else { "\n" };
            let line = line
                .map(|line| format!(", line {line}"))
                .unwrap_or_default();
            // They quote tools and files.
            let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
            let place = self.file.as_ref().map(|file| format!("{file}{line}: "));
            write!(
                f,
                "{gap}{}{}",
                place.unwrap_or_default(),
                text.replace('\n', "\n    ")
            )?;
        }
        match found.len().saturating_sub(MOST_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}
