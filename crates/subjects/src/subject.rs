//! A subject as the runtool protocol wants it, in folders: from a published library, a local
//! project, or classes that are built already.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, At, nearest};
use tiltyard_jdk::{Jdk, cache, maven};
use tiltyard_results::{Event, Progress};

use crate::{Benchmark, Error, Fault, Folders, Project, is_project};

/// A subject's code on this machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BuiltSubject {
    /// The folder of its sources, which is empty if it has none.
    pub src: Utf8PathBuf,
    /// The folder of its classes.
    pub bin: Utf8PathBuf,
    /// The jar that `bin` was unpacked from.
    pub jar: Option<Utf8PathBuf>,
    /// `bin`, and then all that it needs.
    pub classpath: Vec<Utf8PathBuf>,
    /// Known only of a project.
    pub developer_tests: DeveloperTests,
}

/// The tests that a subject's developers wrote.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct DeveloperTests {
    /// The folder of their sources.
    pub dir: Option<Utf8PathBuf>,
    /// What they need beside the subject.
    pub classpath: Vec<Utf8PathBuf>,
    /// The project that they run in.
    pub project: Option<Utf8PathBuf>,
}

impl BuiltSubject {
    /// One of its classes, without a fault.
    pub fn benchmark(&self, id: String, class: &str) -> Benchmark {
        Benchmark {
            id,
            class: class.into(),
            src: self.src.clone(),
            bin: self.bin.clone(),
            classpath: self.classpath.clone(),
            jar: self.jar.clone(),
            developer_tests: self.developer_tests.dir.clone(),
            ..Benchmark::default()
        }
    }

    /// This subject as the faulty version of another.
    pub fn as_fault(&self, name: &str) -> Fault {
        let mut classpath = self.classpath.clone();
        if let Some(jar) = &self.jar {
            classpath[0].clone_from(jar);
        }
        let tests = &self.developer_tests;
        Fault {
            whole: Some(Folders {
                src: self.src.clone(),
                bin: self.bin.clone(),
            }),
            hidden: Vec::from_iter(tests.dir.clone()),
            ..Fault::of_entries(name, classpath).unwrap_or_default()
        }
    }

    fn new(
        src: Option<Utf8PathBuf>,
        bin: Utf8PathBuf,
        dependencies: &[Utf8PathBuf],
    ) -> Result<Self, Error> {
        // Tools refuse a path that does not exist, so a subject without sources gets an empty folder.
        let empty = cache::root()?.join("unpacked/nothing");
        if src.is_none() {
            fs::create_dir_all(&empty).at(&empty)?;
        }
        Ok(Self {
            src: src.unwrap_or(empty),
            classpath: [&bin].into_iter().chain(dependencies).cloned().collect(),
            jar: None,
            developer_tests: DeveloperTests::default(),
            bin,
        })
    }
}

/// Fetches and builds subjects. What it makes is kept in the cache.
#[derive(Clone, Copy)]
pub struct SubjectBuilder<'a> {
    /// Builds projects, and unpacks jars.
    pub jdk: &'a Jdk,
    /// Is told of each download and build.
    pub progress: Progress<'a>,
}

impl SubjectBuilder<'_> {
    /// The library `GROUP:ARTIFACT:VERSION`, with its sources and dependencies.
    pub fn library(self, coordinate: &str) -> Result<BuiltSubject, Error> {
        let fetching = || self.fetching(coordinate);
        let jars = maven::resolve_with_sources(coordinate, self.jdk, fetching);
        let jars = self.published(coordinate, jars)?;
        let Some((own, dependencies)) = jars.split_first() else {
            return Err(self.unpublished(coordinate));
        };
        let src = maven::attachment(coordinate, "sources", self.jdk, fetching)?;
        let mut subject = BuiltSubject::new(src, maven::unpacked(own, self.jdk)?, dependencies)?;
        subject.jar = Some(own.clone());
        Ok(subject)
    }

    /// The folder of a library's published tests, if it has such.
    pub fn library_tests(self, coordinate: &str) -> Result<Option<Utf8PathBuf>, Error> {
        let fetching = || self.fetching(&format!("the tests of {coordinate}"));
        let tests = maven::attachment(coordinate, "test-sources", self.jdk, fetching)?;
        Ok(tests)
    }

    /// The classes in a folder or a jar.
    pub fn classes(self, path: &Utf8Path) -> Result<BuiltSubject, Error> {
        let mut subject = BuiltSubject::new(None, self.folder(path)?, &[])?;
        subject.jar = path.is_file().then(|| path.to_owned());
        Ok(subject)
    }

    /// The Maven or Gradle module in `dir`. `bin` is its folder of classes, if that is not the usual one.
    pub fn project(self, dir: &Utf8Path, bin: Option<&Utf8Path>) -> Result<BuiltSubject, Error> {
        if !is_project(dir) {
            require_path(&dir.join("pom.xml"))?;
        }
        let project = Project::build(dir, self.jdk, false, self.progress)?;
        let module = project.own_module();
        let existing =
            |paths: &[Utf8PathBuf]| Vec::from_iter(paths.iter().filter(|it| it.exists()).cloned());
        let mut outputs = existing(&module.outputs).into_iter();
        let bin = bin.map(Utf8Path::to_owned).or(outputs.next());
        let Some(bin) = bin.filter(|bin| bin.is_dir()) else {
            let fix = "name one module as `project`, or its folder of classes as `bin`";
            return Err(Error::Missing(format!(
                "the build left no classes in {dir}; {fix}"
            )));
        };
        let needed = Vec::from_iter(outputs.chain(existing(&module.dependencies)));
        let mut subject =
            BuiltSubject::new(existing(&module.sources).into_iter().next(), bin, &needed)?;
        let resources = existing(&[dir.join("src/test/resources")]);
        subject.developer_tests = DeveloperTests {
            dir: existing(&module.tests).into_iter().next(),
            classpath: [resources, existing(&module.test_dependencies)].concat(),
            project: Some(dir.to_owned()),
        };
        Ok(subject)
    }

    /// An artifact's jar, and then those that it needs.
    pub fn dependency(self, coordinate: &str) -> Result<Vec<Utf8PathBuf>, Error> {
        let jars = maven::resolve(coordinate, self.jdk, || self.fetching(coordinate));
        self.published(coordinate, jars)
    }

    /// The folder at `path`, or one with the content of the jar at `path`.
    pub fn folder(self, path: &Utf8Path) -> Result<Utf8PathBuf, Error> {
        require_path(path)?;
        match path.is_file() {
            true => Ok(maven::unpacked(path, self.jdk)?),
            false => Ok(path.to_owned()),
        }
    }

    fn fetching(self, what: &str) {
        (self.progress)(Event::Waiting(&format!("fetching {what} with Maven, once")));
    }

    /// Words Maven's failure more helpfully if the artifact does not exist.
    fn published<T>(
        self,
        coordinate: &str,
        fetched: Result<T, tiltyard_jdk::Error>,
    ) -> Result<T, Error> {
        fetched.map_err(|error| match maven::is_absent(&error, coordinate, "") {
            true => self.unpublished(coordinate),
            false => error.into(),
        })
    }

    fn unpublished(self, coordinate: &str) -> Error {
        let versions = match maven::versions(coordinate, self.jdk) {
            Ok(versions) => versions,
            Err(error) => return error.into(),
        };
        let wanted = coordinate.split(':').nth(2).unwrap_or_default();
        let fix = match nearest(wanted, versions.iter().rev().map(String::as_str)) {
            "" => "check its group and name, since no other version was found either".into(),
            version if version == wanted => {
                "that version exists, so check the classifier, or whether it is only a POM".into()
            }
            version => format!("the nearest version is {version}"),
        };
        Error::Missing(format!(
            "Maven's repositories have no jar of {coordinate}; {fix}"
        ))
    }
}

/// [`require_path_from`] for a path in a campaign file.
pub fn require_path(path: &Utf8Path) -> Result<(), Error> {
    require_path_from(path, "the folder of this file")
}

/// Fails if a path does not exist, and suggests the nearest name beside the first part of it that
/// is missing. `start` says in words where relative paths start.
pub fn require_path_from(path: &Utf8Path, start: &str) -> Result<(), Error> {
    let Some(missing) = path.ancestors().take_while(|part| !part.exists()).last() else {
        return Ok(());
    };
    let mut beside = Vec::from_iter(missing.parent().into_iter().flat_map(files::entries));
    beside.sort();
    let names = beside.iter().filter_map(|path| path.file_name());
    let fix = match nearest(missing.file_name().unwrap_or_default(), names) {
        "" => format!("paths start at {start}"),
        name => format!("the nearest is {}", missing.with_file_name(name)),
    };
    Err(Error::Missing(format!("{path} does not exist; {fix}")))
}
