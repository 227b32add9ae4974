//! Subjects as the protocol wants them, in folders: published libraries, jars and local projects.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_supervisor::Ending;

use super::{
    DEPENDENCY_PLUGIN, POM, download, fetch_and_resolve, is_absent, parse, read_classpath, run,
};
use crate::digest::Digests;
use crate::{Error, Jdk, cache};

/// A published library, in the cache.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Library {
    /// Its sources; an empty folder if none are published.
    pub src: Utf8PathBuf,
    /// Its classes.
    pub bin: Utf8PathBuf,
    /// The jar that they were unpacked from.
    pub jar: Utf8PathBuf,
    /// The jars that it needs at run time.
    pub dependencies: Vec<Utf8PathBuf>,
}

/// The class paths of a local project, without its own classes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Project {
    /// What its code needs.
    pub dependencies: Vec<Utf8PathBuf>,
    /// What its own tests need besides.
    pub test_dependencies: Vec<Utf8PathBuf>,
}

/// A library with its sources and dependencies, or `None` if the repositories do not have it.
/// `fetching` is called if it is not in the cache yet.
pub fn library(coordinate: &str, jdk: &Jdk, fetching: impl Fn()) -> Result<Option<Library>, Error> {
    let mut jars = match fetch_and_resolve(coordinate, true, jdk, &fetching) {
        Err(error) if is_absent(&error, coordinate, "") => return Ok(None),
        other => other?.into_iter(),
    };
    let Some(own) = jars.next() else {
        return Ok(None);
    };
    let src = attachment(coordinate, "sources", jdk, &fetching)?;
    Ok(Some(Library {
        src: src.map_or_else(no_sources, Ok)?,
        bin: unpacked(&own, jdk)?,
        jar: own,
        dependencies: jars.collect(),
    }))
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

pub(super) fn attached_item(coordinate: &str, classifier: &str) -> Result<String, Error> {
    let [group, name, version] = parse(coordinate)?;
    Ok(format!(
        "<artifactItem><groupId>{group}</groupId><artifactId>{name}</artifactId>\
         <version>{version}</version><classifier>{classifier}</classifier>\
         <destFileName>attached</destFileName></artifactItem>"
    ))
}

/// An empty file says that none is published, so that the next call needs no network.
pub(super) fn keep_attached(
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
    let [group, name, version] = parse(coordinate)?;
    Ok(cache::root()?.join(format!(
        "artifacts/{group}/{classifier}/{name}-{version}.jar"
    )))
}

/// An empty folder, for a subject without sources: tools refuse a path that does not exist.
pub fn no_sources() -> Result<Utf8PathBuf, Error> {
    let dir = cache::root()?.join("unpacked/nothing");
    fs::create_dir_all(&dir).at(&dir)?;
    Ok(dir)
}

/// A folder in the cache with the content of a jar.
pub fn unpacked(jar: &Utf8Path, jdk: &Jdk) -> Result<Utf8PathBuf, Error> {
    let (root, jar) = (cache::root()?, jar.canonicalize_utf8().at(jar)?);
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
    let [group, name, _] = parse(coordinate)?;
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

/// Compiles the Maven project in `dir`, unless that was done since its `pom.xml` and `src/main`
/// last changed and `bin` is still there. `building` is called first.
pub fn project(
    dir: &Utf8Path,
    bin: &Utf8Path,
    jdk: &Jdk,
    building: impl FnOnce(),
) -> Result<Project, Error> {
    let (root, dir) = (cache::root()?, dir.canonicalize_utf8().at(dir)?);
    let digests = Digests::default();
    let [pom, main] = ["pom.xml", "src/main"].map(|part| digests.of(&dir.join(part), true));
    let inputs = format!("{} {} {}", pom?, main?, jdk.feature());
    let kept = root.join(format!(
        "projects/{:.24}",
        crate::digest::of_bytes(dir.as_str())
    ));
    let read = || {
        let dependencies = read_classpath(&kept.join("main"))?;
        let mut test_dependencies = read_classpath(&kept.join("test"))?;
        test_dependencies.retain(|jar| !dependencies.contains(jar));
        Ok::<_, Error>(Project {
            dependencies,
            test_dependencies,
        })
    };
    let stamp = kept.join("inputs");
    // The classes are part of it, since the user builds there too.
    let state = || Ok::<_, Error>(format!("{inputs} {}", digests.of(bin, true)?));
    if fs::read_to_string(&stamp).ok() == Some(state()?)
        && let Ok(known) = read()
        && (known.dependencies.iter().chain(&known.test_dependencies)).all(|jar| jar.exists())
    {
        return Ok(known);
    }
    building();
    let _lock = cache::lock(&root)?;
    fs::create_dir_all(&kept).at(&kept)?;
    let (list, task) = (
        format!("{DEPENDENCY_PLUGIN}:build-classpath"),
        format!("build {dir}"),
    );
    let mut main = Vec::new();
    // No one scope of the plugin's has both what is provided and what is needed at run time.
    for (phase, scope) in [
        (Some("compile"), "compile"),
        (None, "runtime"),
        (None, "test"),
    ] {
        let file = kept.join(scope);
        let options = [
            list.clone(),
            format!("-Dmdep.outputFile={file}"),
            format!("-DincludeScope={scope}"),
            "-Dmdep.regenerateFile".into(),
        ];
        let goals = Vec::from_iter(phase.into_iter().chain(options.iter().map(String::as_str)));
        run(&dir, jdk, &goals, &task)?;
        for jar in read_classpath(&file)?.into_iter().map(String::from) {
            if scope != "test" && !main.contains(&jar) {
                main.push(jar);
            }
        }
    }
    fs::write(kept.join("main"), main.join(":")).at(&kept)?;
    fs::write(&stamp, state()?).at(&stamp)?;
    read()
}
