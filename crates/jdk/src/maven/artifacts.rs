//! Fetching jars, their dependencies and their sources into the cache.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_files::digest::Digests;
use tiltyard_supervisor::Ending;

use super::Coordinate;
use super::command::{download, is_absent, read_classpath};
use crate::{Error, Jdk, cache};

const POM: &str = include_str!("../fetch-pom.xml");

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
        .map(|text| Coordinate::parse(text))
        .collect::<Result<Vec<_>, _>>()?;
    let jars: Vec<_> = artifacts
        .iter()
        .map(|artifact| root.join(format!("artifacts/{}.jar", artifact.path())))
        .collect();
    if jars.iter().all(|jar| jar.is_file()) {
        return Ok(jars);
    }
    fetching();
    let (_lock, work) = cache::lock(&root)?;
    let items: String = (artifacts.iter().enumerate())
        .map(|(number, artifact)| item(*artifact, &number.to_string()))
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

/// Like [`resolve`], and fetches the sources for [`attachment`] too. Starting Maven takes longer
/// than most downloads.
pub fn resolve_with_sources(
    coordinate: &str,
    jdk: &Jdk,
    fetching: impl FnOnce(),
) -> Result<Vec<Utf8PathBuf>, Error> {
    fetch_and_resolve(coordinate, true, jdk, fetching)
}

fn fetch_and_resolve(
    coordinate: &str,
    with_sources: bool,
    jdk: &Jdk,
    fetching: impl FnOnce(),
) -> Result<Vec<Utf8PathBuf>, Error> {
    let root = cache::root()?;
    let artifact = Coordinate::parse(coordinate)?;
    let dir = root.join("resolved").join(artifact.path());
    if !dir.is_dir() {
        fetching();
        let (_lock, work) = cache::lock(&root)?;
        if !dir.is_dir() {
            let dependency = format!("<dependency>{}</dependency>", artifact.xml());
            let pom = POM
                .replace("<!-- dependencies -->", &dependency)
                .replace("<!-- items -->", &attached_item(coordinate, "sources")?);
            fs::write(work.join("pom.xml"), pom).at(&work)?;
            let mut goals = vec![
                "dependency:build-classpath",
                "-Dmdep.outputFile=list",
                "-DincludeScope=runtime",
            ];
            goals.extend(with_sources.then_some("dependency:copy"));
            let fetched = download(&work, jdk, &goals, &format!("fetch {coordinate}"));
            if with_sources {
                keep_attached(fetched, &work, coordinate, "sources")?;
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

/// The unpacked jar with this classifier, such as `test-sources`, if one is published.
pub fn attachment(
    coordinate: &str,
    classifier: &'static str,
    jdk: &Jdk,
    fetching: impl FnOnce(),
) -> Result<Option<Utf8PathBuf>, Error> {
    let jar = attached_jar(coordinate, classifier)?;
    if !jar.is_file() {
        fetching();
        let (_lock, work) = cache::lock(&cache::root()?)?;
        let pom = POM.replace("<!-- items -->", &attached_item(coordinate, classifier)?);
        fs::write(work.join("pom.xml"), pom).at(&work)?;
        let fetched = download(
            &work,
            jdk,
            &["dependency:copy"],
            &format!("fetch {coordinate}"),
        );
        keep_attached(fetched, &work, coordinate, classifier)?;
    }
    let is_published = jar.metadata().at(&jar)?.len() > 0;
    is_published.then(|| unpacked(&jar, jdk)).transpose()
}

fn attached_item(coordinate: &str, classifier: &str) -> Result<String, Error> {
    let artifact = Coordinate {
        classifier,
        ..Coordinate::parse(coordinate)?
    };
    Ok(item(artifact, "attached"))
}

/// Has `dependency:copy` fetch the jar as `file`.
fn item(artifact: Coordinate<'_>, file: &str) -> String {
    format!(
        "<artifactItem>{}<destFileName>{file}</destFileName></artifactItem>",
        artifact.xml()
    )
}

/// An empty file says that none is published, so that the next call needs no network.
fn keep_attached(
    fetched: Result<(), Error>,
    work: &Utf8Path,
    coordinate: &str,
    classifier: &str,
) -> Result<(), Error> {
    let jar = attached_jar(coordinate, classifier)?;
    fs::create_dir_all(jar.with_file_name("")).at(&jar)?;
    match fetched {
        Ok(()) => Ok(fs::rename(work.join("target/dependency/attached"), &jar).at(&jar)?),
        Err(error) if is_absent(&error, coordinate, classifier) => {
            Ok(fs::write(&jar, "").at(&jar)?)
        }
        Err(error) => Err(error),
    }
}

fn attached_jar(coordinate: &str, classifier: &str) -> Result<Utf8PathBuf, Error> {
    let artifact = Coordinate {
        classifier,
        ..Coordinate::parse(coordinate)?
    };
    Ok(cache::root()?.join(format!("artifacts/{}.jar", artifact.path())))
}

/// A folder in the cache with the content of a jar.
pub fn unpacked(jar: &Utf8Path, jdk: &Jdk) -> Result<Utf8PathBuf, Error> {
    let root = cache::root()?;
    let jar = jar.canonicalize_utf8().at(jar)?;
    let dir = root.join(format!(
        "unpacked/{:.24}",
        Digests::default().of(&jar, true)?
    ));
    if dir.is_dir() {
        return Ok(dir);
    }
    let (_lock, work) = cache::lock(&root)?;
    if !dir.is_dir() {
        let command = jdk.command("jar").args(["xf", jar.as_str()]).dir(&work);
        let ending = command.run(Duration::from_secs(600))?.ending;
        if ending == Ending::Interrupted {
            return Err(Error::Interrupted);
        }
        // `jar` can succeed on a file that is no archive.
        if ending != Ending::Exited(0) || cache::listing(&work)?.is_empty() {
            let cause = std::io::Error::other("it is not a readable jar; fetch or build it again");
            return Ok(Err(cause).at(&jar)?);
        }
        fs::create_dir_all(dir.with_file_name("")).at(&dir)?;
        fs::rename(&work, &dir).at(&dir)?;
    }
    Ok(dir)
}

/// The published versions of a coordinate's artifact, oldest first; none if Maven cannot tell.
pub fn versions(coordinate: &str, jdk: &Jdk) -> Result<Vec<String>, Error> {
    let Coordinate { group, name, .. } = Coordinate::parse(coordinate)?;
    let (_lock, work) = cache::lock(&cache::root()?)?;
    // To find the newest, Maven stores the list of them all beside it.
    let newest = format!(
        "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>\
         <version>RELEASE</version><exclusions><exclusion><groupId>*</groupId>\
         <artifactId>*</artifactId></exclusion></exclusions></dependency>"
    );
    fs::write(
        work.join("pom.xml"),
        POM.replace("<!-- dependencies -->", &newest),
    )
    .at(&work)?;
    let goal = ["dependency:build-classpath", "-Dmdep.outputFile=list"];
    match download(&work, jdk, &goal, "list versions") {
        Err(Error::Maven { .. }) => return Ok(Vec::new()),
        other => other?,
    }
    let mut versions = Vec::new();
    for jar in read_classpath(&work.join("list"))? {
        for file in cache::listing(jar.ancestors().nth(2).unwrap_or(&work))? {
            if file.extension() == Some("xml") {
                let text = fs::read_to_string(&file).at(&file)?;
                let listed = text.split("<version>").skip(1);
                versions.extend(listed.filter_map(|rest| Some(rest.split_once('<')?.0.to_owned())));
            }
        }
    }
    Ok(versions)
}
