//! Files and programs, for all the tasks.

use std::fs;
use std::time::Duration;

use anyhow::{Context, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jvm::{Jdk, maven};
use tiltyard_supervisor::{Command, Ending};

pub(crate) const PATIENCE: Duration = Duration::from_secs(4 * 3600);

/// JUnit's own launcher, with the JUnit 4 and 5 that it runs.
pub(crate) const CONSOLE: &str = "org.junit.platform:junit-platform-console-standalone:1.13.4";

/// The version that Tiltyard has.
pub(crate) const JACOCO: &str = "0.8.16";

/// What suits a JVM that lives for seconds. Tiltyard's own get the same.
pub(crate) const SHORT_LIVED: [&str; 3] = [
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:MetaspaceSize=128m",
];

/// A folder that lasts until `cargo clean`.
pub(crate) fn kept(name: &str) -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR"))
        .with_file_name("target")
        .join("xtask")
        .join(name)
}

/// JaCoCo's own agent, which is published inside another jar.
pub(crate) fn jacoco_agent() -> anyhow::Result<Utf8PathBuf> {
    let jdk = Jdk::choose(None)?;
    let outer = maven::fetch(
        &[&format!("org.jacoco:org.jacoco.agent:{JACOCO}")],
        &jdk,
        || (),
    )?;
    Ok(maven::unpacked(&outer[0], &jdk)?.join("jacocoagent.jar"))
}

pub(crate) fn write(path: &Utf8Path, content: impl AsRef<[u8]>) -> anyhow::Result<()> {
    fs::create_dir_all(path.with_file_name("")).with_context(|| path.to_string())?;
    fs::write(path, content).with_context(|| path.to_string())
}

pub(crate) fn remove(dir: &Utf8Path) -> anyhow::Result<()> {
    if dir.exists() {
        fs::remove_dir_all(dir).with_context(|| dir.to_string())?;
    }
    Ok(())
}

/// The plain files below a folder, relative to it and in order.
pub(crate) fn files(dir: &Utf8Path) -> Vec<Utf8PathBuf> {
    let all = walkdir::WalkDir::new(dir)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    all.filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| Some(Utf8Path::from_path(entry.path().strip_prefix(dir).ok()?)?.into()))
        .collect()
}

pub(crate) fn join(entries: &[Utf8PathBuf], separator: &str) -> String {
    Vec::from_iter(entries.iter().map(|entry| entry.as_str())).join(separator)
}

/// Runs a program that must succeed, and returns what it printed.
pub(crate) fn succeed(command: &Command) -> anyhow::Result<String> {
    let outcome = command.run(PATIENCE)?;
    let said = outcome.output.text().to_string();
    ensure!(
        outcome.ending == Ending::Exited(0),
        "a program {}:\n{said}",
        outcome.ending
    );
    Ok(said)
}

/// `javac` on every source file below `sources`.
pub(crate) fn javac(
    jdk: &Jdk,
    sources: &Utf8Path,
    classpath: &[Utf8PathBuf],
    out: &Utf8Path,
) -> anyhow::Result<Command> {
    fs::create_dir_all(out)?;
    let java = files(sources)
        .into_iter()
        .filter(|file| file.extension() == Some("java"));
    Ok(jdk
        .command("javac")
        .args(SHORT_LIVED.map(|option| format!("-J{option}")))
        .args([
            "-nowarn",
            "-proc:none",
            "-encoding",
            "UTF-8",
            "-d",
            out.as_str(),
        ])
        .args(["-cp", &format!("{out}:{}", join(classpath, ":"))])
        .args(java)
        .dir(sources))
}
