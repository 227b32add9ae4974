//! Builds a Gradle project, with a script of ours that describes its modules.

use std::fs;
use std::time::Duration;

use camino::Utf8Path;
use tiltyard_files::{self as files, At};
use tiltyard_jdk::Jdk;
use tiltyard_supervisor::{Command, Ending, Outcome};

use super::module::Module;
use crate::Error;

const SCRIPT: &str = include_str!("describe.gradle");
const LIMIT: Duration = Duration::from_secs(30 * 60);
const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const BUILDS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
/// Begins Gradle's own account of a failed build.
const FAILURE: &str = "FAILURE: ";
const MOST_LINES: usize = 25;

pub(super) fn is_module(dir: &Utf8Path) -> bool {
    SETTINGS
        .iter()
        .chain(&BUILDS)
        .any(|name| dir.join(name).is_file())
}

/// The folder of the build that `dir` is part of.
pub(super) fn root(dir: &Utf8Path) -> &Utf8Path {
    let has_settings = |dir: &&Utf8Path| SETTINGS.iter().any(|name| dir.join(name).is_file());
    dir.ancestors().find(has_settings).unwrap_or(dir)
}

/// Builds all modules that have Java. Gradle answers in the folder `work`.
pub(super) fn build(root: &Utf8Path, jdk: &Jdk, work: &Utf8Path) -> Result<Vec<Module>, Error> {
    let script = work.join("describe.gradle");
    files::write(&script, SCRIPT)?;
    let run = |command: Command| {
        let outcome = command
            .args([
                "--quiet",
                "--no-daemon",
                "--console=plain",
                "--init-script",
                script.as_str(),
            ])
            .args(["-Dorg.gradle.configuration-cache=false", "tiltyardDescribe"])
            .arg(format!("-PtiltyardOut={work}"))
            .dir(root)
            .env("JAVA_HOME", jdk.home())
            .inherit_env()
            .run(LIMIT);
        outcome.map_err(tiltyard_jdk::Error::from)
    };
    let has_started = |it: &Outcome| {
        matches!(it.ending, Ending::Exited(0) | Ending::Interrupted)
            || it.output.text().contains(FAILURE)
    };
    // The wrapper has the right version, but it has to download that first.
    let wrapper = root
        .join("gradlew")
        .is_file()
        .then(|| run(Command::new("sh").arg("gradlew")));
    let outcome = match (wrapper.transpose()?, files::find_on_path("gradle")) {
        (Some(outcome), installed) if has_started(&outcome) || installed.is_none() => outcome,
        (_, Some(_)) => run(Command::new("gradle"))?,
        (_, None) => {
            return Err(Error::Missing(format!(
                "{root} has no gradlew, and there is no `gradle` on the PATH; install Gradle"
            )));
        }
    };
    match outcome.ending {
        Ending::Exited(0) => {}
        Ending::Interrupted => return Err(tiltyard_jdk::Error::Interrupted.into()),
        ending => {
            let said = outcome.output.text();
            let lines = said.lines().take_while(|line| *line != "* Try:");
            let lines = Vec::from_iter(lines.filter(|line| !line.is_empty()).take(MOST_LINES));
            let said = lines.join("\n");
            return Err(Error::Missing(format!(
                "Gradle could not build {root}, and {ending}. It said:\n{said}"
            )));
        }
    }
    let mut modules = Vec::<Module>::new();
    for file in files::entries(work).filter(|it| it.extension() == Some("module")) {
        modules.push(serde_json::from_slice(&fs::read(&file).at(&file)?).at(&file)?);
    }
    modules.sort_by(|a, b| a.dir.cmp(&b.dir));
    Ok(modules)
}
