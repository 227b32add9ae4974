//! A run of the tests in a JVM of its own.

use super::{Reader, Run, Runner, Until};
use crate::Error;
use crate::link::Link;
use crate::load::Attempt;
use crate::target::Version;
use crate::test_dirs::TestDirs;
use crate::trial::{Test, Trial};

/// A signal that ends the JVM in the same test so often in a row is that test's doing.
const SIGNALS: usize = 3;

pub(crate) struct FreshJvm<'a>(pub(crate) &'a Trial<'a>);

impl Runner for FreshJvm<'_> {
    type Error = Error;

    fn run(&mut self, tests: &[Test], version: Version, until: Until<'_>) -> Result<Run, Error> {
        if tests.is_empty() {
            return Ok(Run::default());
        }
        let trial = self.0;
        let once = |attempt: Attempt| {
            let mut dirs = TestDirs::new(trial.measurer)?;
            dirs.fill_work(trial)?;
            dirs.list(tests)?;
            dirs.fill_slot(trial, version)?;
            let command = dirs
                .command(trial, &trial.classpath, "tiltyard.reference.Main")
                .arg(trial.target.mutants().len().to_string())
                .arg(attempt.patience.to_string())
                .args(&trial.frameworks);
            let mut link = Link::start(&command)?;
            let mut reader = Reader::new(trial, tests, until, attempt);
            let stop = reader.follow(&mut link)?;
            reader.finish(stop)
        };
        let run = || trial.measurer.floor().despite_load(once, |run| run.doubt);
        let mut last = run()?;
        for _ in 1..SIGNALS {
            let Some(place) = last.fatal().filter(|_| last.was_killed) else {
                break;
            };
            let again = run()?;
            if again.was_killed && again.fatal().is_some_and(|it| it.tests != place.tests) {
                return Err(Error::Measuring(place.reason.clone()));
            }
            last = again;
        }
        Ok(last)
    }
}
