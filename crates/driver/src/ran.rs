//! What became of a program that a driver ran.

use std::fmt;

use tiltyard_jvm::TestOutcome as Verdict;
use tiltyard_supervisor::{Ending, Outcome};

use crate::Error;

/// A program that has ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ran {
    /// How it ended.
    pub ending: Ending,
    /// The start and the end of what it wrote on both streams, with secrets masked.
    pub output: String,
    program: String,
}

impl Ran {
    pub(crate) fn of(program: &str, outcome: &Outcome) -> Result<Self, Error> {
        if outcome.ending == Ending::Interrupted || tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        }
        Ok(Self {
            ending: outcome.ending,
            output: outcome.output.text(),
            program: program.into(),
        })
    }

    /// Like [`Ran::of`], for the command `words`. If it could not be started, that is the tool's fault.
    pub(crate) fn of_attempt(
        words: &[impl AsRef<str>],
        outcome: Result<Outcome, tiltyard_supervisor::Error>,
    ) -> Result<Self, Error> {
        match outcome {
            Err(missing @ tiltyard_supervisor::Error::Unavailable { .. }) => {
                Err(Error::tool(missing))
            }
            other => Self::of(words.first().map_or("", AsRef::as_ref), &other?),
        }
    }

    /// Fails, quoting its last line, unless it exited with 0.
    pub fn success(self) -> Result<Self, Error> {
        match self.ending {
            Ending::Exited(0) => Ok(self),
            _ => Err(Error::Tool(self.to_string())),
        }
    }

    /// The verdict of a test by Automake's convention: 0 passes, 77 is a skip and 99 an error. So
    /// are a shell's 126 and 127, for a program that it cannot start. All else fails.
    pub fn verdict(&self) -> Verdict {
        match self.ending {
            Ending::Exited(0) => Verdict::Passed,
            Ending::Exited(77) => Verdict::Uncertain,
            Ending::Exited(99 | 126 | 127) => Verdict::Error(self.to_string()),
            Ending::OverBudget { .. } => Verdict::TimedOut,
            _ => Verdict::Failed(self.to_string()),
        }
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.program, self.ending)?;
        let mut lines = self.output.lines().map(str::trim);
        match lines.rfind(|line| !line.is_empty()) {
            Some(last) => write!(f, " (it said: {last:.300})"),
            None => Ok(()),
        }
    }
}
