//! Compiles and runs Java with the stock programs: `javac`, JUnit's launcher and JaCoCo's agent.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jdk::{Jdk, maven};
use tiltyard_supervisor::Command;

use crate::files::with_extension;
use crate::process::succeed;

/// JUnit's own launcher, with the JUnit 4 and 5 that it runs.
pub(crate) const JUNIT_CONSOLE: &str =
    "org.junit.platform:junit-platform-console-standalone:1.13.4";

/// The version that Tiltyard has.
pub(crate) const JACOCO_VERSION: &str = "0.8.16";

/// Options for a JVM that lives for seconds. Tiltyard's own JVMs get the same.
pub(crate) const JVM_OPTIONS: [&str; 3] = [
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:MetaspaceSize=128m",
];

/// JaCoCo's own agent, which is published inside another jar.
pub(crate) fn jacoco_agent() -> anyhow::Result<Utf8PathBuf> {
    let jdk = Jdk::choose(None)?;
    let artifact = format!("org.jacoco:org.jacoco.agent:{JACOCO_VERSION}");
    let outer = maven::fetch(&[&artifact], &jdk, || ())?;
    Ok(maven::unpacked(&outer[0], &jdk)?.join("jacocoagent.jar"))
}

pub(crate) fn join(paths: &[Utf8PathBuf], separator: &str) -> String {
    Vec::from_iter(paths.iter().map(|path| path.as_str())).join(separator)
}

/// The names of the top-level classes in a folder of class files.
pub(crate) fn top_level_classes(dir: &Utf8Path) -> anyhow::Result<Vec<String>> {
    let mut files = with_extension(dir, "class")?;
    // No class has a hyphen in its name, but `package-info.class` has.
    files.retain(|file| !file.as_str().contains(['$', '-']));
    let name = |file: &Utf8PathBuf| file.with_extension("").as_str().replace('/', ".");
    Ok(files.iter().map(name).collect())
}

/// `java` with a class path.
pub(crate) fn java(jdk: &Jdk, classpath: &[Utf8PathBuf]) -> Command {
    let java = jdk.command("java").args(JVM_OPTIONS);
    java.args(["-cp", &join(classpath, ":")])
}

/// Compiles every source file below `sources`.
pub(crate) fn javac(
    jdk: &Jdk,
    sources: &Utf8Path,
    classpath: &[Utf8PathBuf],
    out: &Utf8Path,
) -> anyhow::Result<()> {
    fs::create_dir_all(out)?;
    let javac = jdk
        .command("javac")
        .args(JVM_OPTIONS.map(|option| format!("-J{option}")))
        .args(["-nowarn", "-proc:none", "-encoding", "UTF-8"])
        .args(["-d", out.as_str()])
        .args(["-cp", &format!("{out}:{}", join(classpath, ":"))])
        .args(with_extension(sources, "java")?);
    succeed(&javac.dir(sources)).map(drop)
}
