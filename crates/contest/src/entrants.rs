//! The folders of the built-in entrants, which speak the protocol like anyone else's.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jvm::{Jdk, maven};

use crate::compute::toolkit;
use crate::error::At;
use crate::{Error, Event, Progress, files};

const EVOSUITE: [&str; 2] = [
    "org.evosuite:evosuite-master:1.0.6",
    "org.evosuite:evosuite-standalone-runtime:1.0.6",
];

/// An entrant that comes with Tiltyard.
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
}

impl Builtin {
    /// `preferred` if the entrant runs on it, else a JDK that it does run on.
    pub(crate) fn jdk(&self, preferred: &Jdk) -> Result<Jdk, Error> {
        let newest = match self {
            Self::EvoSuite => 8,
            Self::EvoSuiteJar(_) => 11,
            Self::Baseline | Self::BaselineWithoutAssertions => u32::MAX,
        };
        evosuite_jdk(
            Some(preferred).filter(|jdk| jdk.feature() <= newest),
            newest,
        )
    }
}

/// Writes a tool's folder, which needs nothing outside itself but a JDK. EvoSuite is tied to `jdk`,
/// or to one that it can use; the baseline runs on the contest's.
pub fn init(
    dir: &Utf8Path,
    builtin: &Builtin,
    jdk: Option<&Jdk>,
    progress: Progress<'_>,
) -> Result<(), Error> {
    refuse_to_replace(dir, ["runtool"])?;
    const BASELINE: &str = "tiltyard.entrant.baseline.Baseline";
    const ADAPTER: &str = r#"tiltyard.entrant.evosuite.EvoSuite --jar "$here/lib/evosuite.jar""#;
    let (own_jdk, main) = match builtin {
        Builtin::Baseline => (None, BASELINE.to_owned()),
        Builtin::BaselineWithoutAssertions => (None, format!("{BASELINE} --no-assertions")),
        Builtin::EvoSuite => (
            Some(evosuite_jdk(jdk, 8)?),
            format!(r#"{ADAPTER} --runtime "$here/lib/evosuite-runtime.jar""#),
        ),
        Builtin::EvoSuiteJar(_) => (Some(evosuite_jdk(jdk, 11)?), ADAPTER.to_owned()),
    };
    let jdk = jdk.cloned().map_or_else(|| Jdk::choose(None), Ok)?;
    let mut jars = vec![toolkit(&jdk, progress)?.entrants()];
    match builtin {
        Builtin::EvoSuite => {
            jars.extend(maven::fetch(&EVOSUITE, &jdk, || {
                progress(Event::Waiting("fetching EvoSuite with Maven, once"))
            })?);
        }
        Builtin::EvoSuiteJar(jar) => jars.push(jar.clone()),
        _ => {}
    }
    let contents = jars
        .iter()
        .map(|jar| read_jar(jar))
        .collect::<Result<Vec<_>, _>>()?;
    let lib = dir.join("lib");
    fs::create_dir_all(&lib).at(&lib)?;
    for (name, bytes) in ["entrants.jar", "evosuite.jar", "evosuite-runtime.jar"]
        .into_iter()
        .zip(contents)
    {
        files::write(&lib.join(name), bytes)?;
    }
    // Last, since it is what makes the folder a tool.
    files::write_program(&dir.join("runtool"), &script(own_jdk.as_ref(), &main))
}

pub(crate) fn refuse_to_replace<'a>(
    dir: &Utf8Path,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<(), Error> {
    match names
        .into_iter()
        .find(|name| dir.join(name).symlink_metadata().is_ok())
    {
        Some(name) => Err(Error::input(
            dir,
            format!("it has a {name} already; name a new folder"),
        )),
        None => Ok(()),
    }
}

fn evosuite_jdk(named: Option<&Jdk>, newest: u32) -> Result<Jdk, Error> {
    let suits = |feature| feature <= newest;
    let jdk = named
        .cloned()
        .or_else(|| Jdk::find(suits))
        .map_or_else(|| Jdk::choose(None), Ok)?;
    if suits(jdk.feature()) {
        return Ok(jdk);
    }
    Err(tiltyard_jvm::Error::TooNewForEvoSuite {
        found: jdk.feature(),
        newest,
    }
    .into())
}

fn read_jar(jar: &Utf8Path) -> Result<Vec<u8>, Error> {
    let bytes = fs::read(jar).at(jar)?;
    if !bytes.starts_with(b"PK") {
        return Err(Error::input(
            jar,
            "it is not a jar; name EvoSuite's own, such as evosuite-1.2.0.jar",
        ));
    }
    Ok(bytes)
}

fn script(own_jdk: Option<&Jdk>, main: &str) -> String {
    let choice = own_jdk.map_or(String::new(), |jdk| {
        let home = format!("'{}'", jdk.home().as_str().replace('\'', r"'\''"));
        format!("# A JDK that EvoSuite can use. Where it is missing, the contest's is tried.\nown={home}\n[ -x \"$own/bin/java\" ] && JAVA_HOME=$own\n")
    });
    format!(
        "#!/bin/sh\nhere=$(cd \"$(dirname \"$0\")\" && pwd)\n{choice}\
         exec \"${{JAVA_HOME:+$JAVA_HOME/bin/}}java\" -cp \"$here/lib/entrants.jar\" {main}\n"
    )
}
