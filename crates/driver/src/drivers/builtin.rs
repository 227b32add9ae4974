//! The built-in tools, which speak the runtool protocol like any other. Their sources are in `java/`.

use std::fs;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use include_dir::include_dir;
use tiltyard_files::{self as files, At, digest};
use tiltyard_jdk::{EmbeddedJava, Jdk, maven};
use tiltyard_results::{Event, Progress};

use super::runtool::Runtool;
use crate::{DrivenTool, Error, Settings};

/// The sources of the built-in tools.
static JAVA: EmbeddedJava<'_> = EmbeddedJava {
    name: "tools",
    folders: &[(
        "src",
        include_dir!("$CARGO_MANIFEST_DIR/java/src/main/java"),
    )],
    files: &[],
};

const EVOSUITE: [&str; 2] = [
    "org.evosuite:evosuite-master:1.0.6",
    "org.evosuite:evosuite-standalone-runtime:1.0.6",
];

/// A tool that comes with Tiltyard.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Builtin {
    /// Feedback-directed random generation.
    Baseline,
    /// The same calls, with no assertions.
    BaselineWithoutAssertions,
    /// EvoSuite 1.0.6, from Maven.
    EvoSuite,
    /// The EvoSuite in this jar.
    EvoSuiteJar(Utf8PathBuf),
    /// The Randoop in this jar.
    Randoop(Utf8PathBuf),
}

impl Builtin {
    /// `preferred` if the tool runs on it, else a JDK that it does run on.
    pub fn jdk(&self, preferred: &Jdk) -> Result<Jdk, Error> {
        let newest = self.newest_jdk().unwrap_or(u32::MAX);
        let suitable = Some(preferred).filter(|jdk| jdk.feature() <= newest);
        evosuite_jdk(suitable, newest)
    }

    /// The jar that the user named for it.
    pub fn jar(&self) -> Option<&Utf8Path> {
        match self {
            Self::EvoSuiteJar(jar) | Self::Randoop(jar) => Some(jar),
            _ => None,
        }
    }

    /// It as the tool `name`, installed below `tools_dir` unless it is there. A campaign therefore
    /// keeps the copy that it began with, whatever Tiltyard is upgraded to.
    pub fn tool(
        &self,
        name: &str,
        tools_dir: &Utf8Path,
        jdk: &Jdk,
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<DrivenTool, Error> {
        let what = match self.jar() {
            Some(jar) => format!(
                "{} {}",
                self.name(),
                digest::of_bytes(fs::read(jar).at(jar)?)
            ),
            None => format!("{self:?}"),
        };
        let hash = digest::of_bytes(format!("{what} {}", jdk.feature()));
        let dir = tools_dir.join(format!("{name}-{hash:.8}"));
        if !dir.join("runtool").exists() {
            files::remove(&dir)?;
            self.install(&dir, Some(jdk), progress)?;
        }
        DrivenTool::new(name, Arc::new(Runtool), &dir, jdk, settings)
    }

    /// Writes a tool's folder, which needs nothing outside itself but a JDK. EvoSuite is tied to
    /// `jdk`, or to one that it can use; the others run on the contest's.
    pub fn install(
        &self,
        dir: &Utf8Path,
        jdk: Option<&Jdk>,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let copies =
            ["entrants", self.name(), "evosuite-runtime"].map(|it| format!("lib/{it}.jar"));
        files::refuse_to_replace(dir, ["runtool"])?;
        files::refuse_to_replace(dir, copies.iter().map(String::as_str))?;
        let own_jdk = self
            .newest_jdk()
            .map(|newest| evosuite_jdk(jdk, newest))
            .transpose()?;
        let jdk = Jdk::or_default(jdk)?;
        let building = || progress(Event::Waiting("compiling the built-in tools, once"));
        let mut jars = vec![JAVA.jar(&jdk, building)?];
        jars.extend(self.jar().map(Utf8Path::to_owned));
        if matches!(self, Self::EvoSuite) {
            let fetching = || progress(Event::Waiting("fetching EvoSuite with Maven, once"));
            jars.extend(maven::fetch(&EVOSUITE, &jdk, fetching)?);
        }
        let contents = jars.iter().map(|jar| self.read_jar(jar));
        let contents = contents.collect::<Result<Vec<_>, _>>()?;
        let lib = dir.join("lib");
        fs::create_dir_all(&lib).at(&lib)?;
        for (copy, bytes) in copies.iter().zip(contents) {
            files::write(&dir.join(copy), bytes)?;
        }
        // Last, since it is what makes the folder a tool.
        let runtool = script(own_jdk.as_ref(), self.main());
        Ok(files::write_program(&dir.join("runtool"), &runtool)?)
    }

    /// Its name as a `driver`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Baseline | Self::BaselineWithoutAssertions => "baseline",
            Self::EvoSuite | Self::EvoSuiteJar(_) => "evosuite",
            Self::Randoop(_) => "randoop",
        }
    }

    /// The newest release of the JDK that it runs on, if there is a limit.
    pub fn newest_jdk(&self) -> Option<u32> {
        match self {
            Self::EvoSuite => Some(8),
            Self::EvoSuiteJar(_) => Some(11),
            _ => None,
        }
    }

    fn main(&self) -> &'static str {
        match self {
            Self::Baseline => "baseline.Baseline",
            Self::BaselineWithoutAssertions => "baseline.Baseline --no-assertions",
            Self::EvoSuite => {
                r#"evosuite.EvoSuite --jar "$here/lib/evosuite.jar" --runtime "$here/lib/evosuite-runtime.jar" --"#
            }
            Self::EvoSuiteJar(_) => r#"evosuite.EvoSuite --jar "$here/lib/evosuite.jar" --"#,
            Self::Randoop(_) => r#"randoop.Randoop --jar "$here/lib/randoop.jar" --"#,
        }
    }

    fn read_jar(&self, jar: &Utf8Path) -> Result<Vec<u8>, Error> {
        let bytes = fs::read(jar).at(jar)?;
        let is_randoop = matches!(self, Self::Randoop(own) if own == jar);
        // A jar's names are stored as they are, and listed at its end.
        let has = |name: &[u8]| bytes.windows(name.len()).rev().any(|it| it == name);
        let problem = match (is_randoop, bytes.starts_with(b"PK")) {
            (true, is_jar) if !is_jar || !has(b"randoop/main/Main.class") => {
                "it is not Randoop; name its own jar, such as randoop-all-4.3.4.jar"
            }
            (true, _) if !has(b"randoop/execution/TestEnvironment.class") => {
                "it is a Randoop before version 4, which has other flags; name randoop-all-4.3.4.jar"
            }
            (_, false) => "it is not a jar; name EvoSuite's own, such as evosuite-1.2.0.jar",
            _ => return Ok(bytes),
        };
        Err(Error::input(jar, problem))
    }
}

fn evosuite_jdk(named: Option<&Jdk>, newest: u32) -> Result<Jdk, Error> {
    let found = named.cloned().or_else(|| Jdk::find(|it| it <= newest));
    let jdk = Jdk::or_default(found.as_ref())?;
    match jdk.feature() {
        found if found > newest => Err(tiltyard_jvm::Error::TooNewForEvoSuite { found, newest })?,
        _ => Ok(jdk),
    }
}

fn script(own_jdk: Option<&Jdk>, main: &str) -> String {
    let choice = own_jdk.map_or(String::new(), |jdk| {
        let home = format!("'{}'", jdk.home().as_str().replace('\'', r"'\''"));
        format!("# A JDK that EvoSuite can use. Where it is missing, the contest's is tried.\nown={home}\n[ -x \"$own/bin/java\" ] && JAVA_HOME=$own\n")
    });
    format!(
        "#!/bin/sh\nhere=$(cd \"$(dirname \"$0\")\" && pwd)\n{choice}\
         exec \"${{JAVA_HOME:+$JAVA_HOME/bin/}}java\" -cp \"$here/lib/entrants.jar\" tiltyard.entrant.{main} \"$@\"\n"
    )
}
