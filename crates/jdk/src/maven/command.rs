//! Running `mvn`, and reading coordinates and what Maven answers.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_supervisor::{Command, Ending};

use crate::{Error, Jdk};

const LIMIT: Duration = Duration::from_secs(30 * 60);

/// How much of what Maven says is passed on.
const MOST_LINES: usize = 20;

/// Whether a text has the form `GROUP:ARTIFACT:VERSION`.
pub fn is_coordinate(text: &str) -> bool {
    parse(text).is_ok()
}

/// Whether Maven failed since the repositories, which it reached, lack this very jar. The
/// `classifier` of an artifact's own jar is empty.
pub fn is_absent(error: &Error, coordinate: &str, classifier: &str) -> bool {
    let Error::Maven { output, .. } = error else {
        return false;
    };
    let Ok([group, name, version]) = parse(coordinate) else {
        return false;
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

/// The parts go into XML and into paths, so they may hold nothing that means something there.
pub(super) fn parse(text: &str) -> Result<[&str; 3], Error> {
    let plain = |part: &&str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
    };
    let parts = <[&str; 3]>::try_from(text.split(':').collect::<Vec<_>>()).ok();
    parts
        .filter(|parts| parts.iter().all(plain))
        .ok_or_else(|| Error::Coordinate(text.into()))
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
            let said = outcome.output.text().replace("\u{1b}[0m", "");
            // What follows is the same advice for every failure.
            let said = said
                .lines()
                .take_while(|line| !line.contains("To see the full stack trace"));
            let said =
                said.filter(|line| !matches!(line.trim(), "" | "[ERROR]" | "[ERROR] -> [Help 1]"));
            let said = Vec::from_iter(said.take(MOST_LINES)).join("\n");
            Err(Error::Maven {
                task: task.into(),
                output: format!("{said}\nand {ending}"),
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_coordinate_is_three_plain_parts() {
        assert_eq!(parse("a.b:c-d:1.0").unwrap(), ["a.b", "c-d", "1.0"]);
        for bad in ["a:b", "a:b:c:d", "..:b:1", "a:b:<x>", "a::1", "a/b:c:1"] {
            assert!(parse(bad).is_err(), "{bad}");
        }
    }
}
