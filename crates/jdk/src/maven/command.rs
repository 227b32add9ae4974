//! Running `mvn`, and reading coordinates and what Maven answers.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_supervisor::{Command, Ending};

use super::{Coordinate, failure};
use crate::{Error, Jdk};

const LIMIT: Duration = Duration::from_secs(30 * 60);

/// Whether Maven failed since the repositories, which it reached, lack this very jar. The
/// `classifier` is empty for the jar that the coordinate names.
pub fn is_absent(error: &Error, coordinate: &str, classifier: &str) -> bool {
    let Error::Maven { output, .. } = error else {
        return false;
    };
    let Ok(Coordinate {
        group,
        name,
        version,
        classifier: own,
    }) = Coordinate::parse(coordinate)
    else {
        return false;
    };
    let classifier = if classifier.is_empty() {
        own
    } else {
        classifier
    };
    let jar = format!("{group}:{name}:jar:{classifier}:{version}").replace("::", ":");
    // The first answer, and those from Maven's memory of it.
    [
        format!("not find artifact {jar} "),
        format!("{jar} was not found"),
        format!("Failure to find {jar} "),
    ]
    .iter()
    .any(|words| output.contains(words))
}

/// Reads a file that `dependency:build-classpath` wrote.
pub(super) fn read_classpath(file: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
    let text = fs::read_to_string(file).at(file)?;
    Ok(text.split_terminator(':').map(Utf8PathBuf::from).collect())
}

/// Runs Maven on the machine's own JDK if there is one: another may not trust the user's mirror.
pub(super) fn download(dir: &Utf8Path, jdk: &Jdk, goals: &[&str], task: &str) -> Result<(), Error> {
    run(dir, Jdk::choose(None).as_ref().unwrap_or(jdk), goals, task)
}

/// Runs these goals in `dir`. `task` completes "Maven could not ..." if they fail.
pub fn run(dir: &Utf8Path, jdk: &Jdk, goals: &[&str], task: &str) -> Result<(), Error> {
    let command = Command::new("mvn").args(["-q", "-B"]).args(goals).dir(dir);
    // In so short a build the optimising JIT costs more than it saves.
    let own_options = std::env::var("MAVEN_OPTS").unwrap_or_default();
    let outcome = match command
        .env("JAVA_HOME", jdk.home())
        .env(
            "MAVEN_OPTS",
            format!("-XX:TieredStopAtLevel=1 {own_options}"),
        )
        .inherit_env()
        .run(LIMIT)
    {
        Err(tiltyard_supervisor::Error::Unavailable { .. }) => return Err(Error::NoMaven),
        other => other?,
    };
    match outcome.ending {
        Ending::Exited(0) => Ok(()),
        Ending::Interrupted => Err(Error::Interrupted),
        ending => {
            let said = failure::errors_in(&outcome.output.text());
            Err(Error::Maven {
                task: task.into(),
                output: format!("{said}\nand {ending}"),
            })
        }
    }
}
