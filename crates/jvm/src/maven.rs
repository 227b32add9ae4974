//! Artifacts, fetched through the user's own `mvn` so that mirrors and proxies work.

mod subject;

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_supervisor::{Command, Ending};

pub use self::subject::{
    Library, Project, attachment, library, no_sources, project, unpacked, versions,
};
use tiltyard_files::At;

use crate::{Error, Jdk, cache};

const POM: &str = include_str!("fetch-pom.xml");
/// As in [`POM`], for projects that are not ours.
const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
const LIMIT: Duration = Duration::from_secs(30 * 60);

/// The jars of artifacts named `GROUP:ARTIFACT:VERSION`, without their dependencies. They are kept
/// in the cache; `fetching` is called if any is not there yet.
pub fn fetch(
    coordinates: &[&str],
    jdk: &Jdk,
    fetching: impl FnOnce(),
) -> Result<Vec<Utf8PathBuf>, Error> {
    let root = cache::root()?;
    let artifacts = coordinates
        .iter()
        .map(|text| parse(text))
        .collect::<Result<Vec<_>, _>>()?;
    let jars: Vec<_> = artifacts
        .iter()
        .map(|[group, name, version]| root.join(format!("artifacts/{group}/{name}-{version}.jar")))
        .collect();
    if jars.iter().all(|jar| jar.is_file()) {
        return Ok(jars);
    }
    fetching();
    let (_lock, work) = cache::lock(&root)?;
    let items: String = (artifacts.iter().enumerate())
        .map(|(number, [group, name, version])| {
            format!(
                "<artifactItem><groupId>{group}</groupId><artifactId>{name}</artifactId>\
                 <version>{version}</version><destFileName>{number}</destFileName></artifactItem>"
            )
        })
        .collect();
    let pom = POM.replace("<!-- items -->", &items);
    fs::write(work.join("pom.xml"), pom).at(&work)?;
    download(
        &work,
        jdk,
        &["dependency:copy"],
        &format!("fetch {}", coordinates.join(", ")),
    )?;
    for (number, jar) in jars.iter().enumerate() {
        fs::create_dir_all(jar.with_file_name("")).at(jar)?;
        fs::rename(work.join(format!("target/dependency/{number}")), jar).at(jar)?;
    }
    Ok(jars)
}

/// An artifact's jar, then those that it needs at run time, in Maven's order. They are kept in the
/// cache; `fetching` is called if they are not there yet.
pub fn resolve(
    coordinate: &str,
    jdk: &Jdk,
    fetching: impl FnOnce(),
) -> Result<Vec<Utf8PathBuf>, Error> {
    fetch_and_resolve(coordinate, false, jdk, fetching)
}

/// Whether a text has the form `GROUP:ARTIFACT:VERSION`.
pub fn is_coordinate(text: &str) -> bool {
    parse(text).is_ok()
}

/// Whether Maven failed since the repositories, which it reached, lack this very jar. The
/// `classifier` of an artifact's own jar is empty.
pub fn is_absent(error: &Error, coordinate: &str, classifier: &str) -> bool {
    let (Error::Maven { output, .. }, Ok([group, name, version])) = (error, parse(coordinate))
    else {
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

/// Starting Maven takes longer than most downloads, so the sources can come in the same call.
fn fetch_and_resolve(
    coordinate: &str,
    with_sources: bool,
    jdk: &Jdk,
    fetching: impl FnOnce(),
) -> Result<Vec<Utf8PathBuf>, Error> {
    let (root, [group, name, version]) = (cache::root()?, parse(coordinate)?);
    let dir = root.join(format!("resolved/{group}/{name}-{version}"));
    if !dir.is_dir() {
        fetching();
        let (_lock, work) = cache::lock(&root)?;
        if !dir.is_dir() {
            let dependency = format!(
                "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>\
                 <version>{version}</version></dependency>"
            );
            let pom = POM.replace("<!-- dependencies -->", &dependency).replace(
                "<!-- items -->",
                &subject::attached_item(coordinate, "sources")?,
            );
            fs::write(work.join("pom.xml"), pom).at(&work)?;
            let mut goals = vec![
                "dependency:build-classpath",
                "-Dmdep.outputFile=list",
                "-DincludeScope=runtime",
            ];
            goals.extend(with_sources.then_some("dependency:copy"));
            let fetched = download(&work, jdk, &goals, &format!("fetch {coordinate}"));
            if with_sources {
                subject::keep_attached(fetched, &work, coordinate, "sources")?;
            } else {
                fetched?;
            }
            let jars = work.join("jars");
            fs::create_dir(&jars).at(&jars)?;
            for (number, jar) in read_classpath(&work.join("list"))?.iter().enumerate() {
                let name = jar.file_name().unwrap_or_default();
                fs::copy(jar, jars.join(format!("{number:04}-{name}"))).at(jar)?;
            }
            fs::create_dir_all(dir.with_file_name("")).at(&dir)?;
            fs::rename(jars, &dir).at(&dir)?;
        }
    }
    cache::listing(&dir)
}

fn read_classpath(file: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
    let text = fs::read_to_string(file).at(file)?;
    Ok(text.split_terminator(':').map(Utf8PathBuf::from).collect())
}

/// The parts go into XML and into paths, so they may hold nothing that means something there.
fn parse(text: &str) -> Result<[&str; 3], Error> {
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
fn download(dir: &Utf8Path, jdk: &Jdk, goals: &[&str], task: &str) -> Result<(), Error> {
    run(dir, Jdk::choose(None).as_ref().unwrap_or(jdk), goals, task)
}

pub(crate) fn run(dir: &Utf8Path, jdk: &Jdk, goals: &[&str], task: &str) -> Result<(), Error> {
    let command = Command::new("mvn").args(["-q", "-B"]).args(goals).dir(dir);
    let outcome = match command
        .env("JAVA_HOME", jdk.home())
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
            let said = said.lines().take(5).collect::<Vec<_>>().join("\n");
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
