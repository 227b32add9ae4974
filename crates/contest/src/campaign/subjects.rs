//! From the subjects of a campaign file to benchmarks on this machine.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jvm::{Jdk, maven};

use super::file::{Campaign, Origin, Subject};
use super::problem::{Placed, Problems};
use crate::benchmarks::{Benchmark, Benchmarks, nearest};
use crate::generate::check_paths;
use crate::{Error, Event, Progress};

/// A benchmark of the campaign.
#[derive(Debug)]
pub(super) struct Class {
    pub(super) benchmark: Benchmark,
    pub(super) line: usize,
    /// The id of its subject.
    pub(super) subject: String,
    /// The subject's coordinate, if it has one.
    pub(super) maven: Option<String>,
    pub(super) own_tests: OwnTests,
}

/// What a subject's developers wrote.
#[derive(Debug, Clone, Default)]
pub(super) struct OwnTests {
    pub(super) dir: Option<Utf8PathBuf>,
    pub(super) classpath: Vec<Utf8PathBuf>,
    /// The Maven project that they run in.
    pub(super) project: Option<Utf8PathBuf>,
}

/// Finds, fetches and builds what a campaign file names. What is wrong goes to `problems`.
#[derive(Clone, Copy)]
pub(super) struct Finder<'a> {
    pub(super) jdk: &'a Jdk,
    pub(super) problems: &'a Problems,
    pub(super) progress: Progress<'a>,
}

/// A subject's code, in folders.
pub(super) struct Code {
    src: Utf8PathBuf,
    pub(super) bin: Utf8PathBuf,
    /// What `bin` was unpacked from.
    jar: Option<Utf8PathBuf>,
    pub(super) classpath: Vec<Utf8PathBuf>,
    own_tests: OwnTests,
}

impl Finder<'_> {
    /// The benchmarks of the subjects that could be found. `root` overrides the file's.
    pub(super) fn classes(
        self,
        campaign: &Campaign,
        root: Option<&Utf8Path>,
    ) -> Result<Vec<Class>, Error> {
        let mut classes = Vec::new();
        if let Some(Placed { value, line }) = &campaign.list {
            let list = Benchmarks::read(value, root.or(campaign.list_root.as_deref()));
            for benchmark in self.problems.note(*line, list)?.iter().flatten() {
                if self.problems.note(*line, check_paths(benchmark))?.is_some() {
                    let numbered = benchmark
                        .id
                        .rsplit_once('-')
                        .filter(|(_, tail)| tail.parse::<u32>().is_ok());
                    classes.push(Class {
                        subject: numbered
                            .map_or(benchmark.id.as_str(), |(stem, _)| stem)
                            .into(),
                        benchmark: benchmark.clone(),
                        line: *line,
                        maven: None,
                        own_tests: OwnTests::default(),
                    });
                }
            }
        }
        for subject in &campaign.subjects {
            classes.extend(self.subject(subject)?.into_iter().flatten());
        }
        let mut taken = HashMap::new();
        classes.retain(|Class { benchmark, line, .. }| {
            let first = taken.insert(benchmark.id.clone(), *line);
            if let Some(first) = first {
                let id = &benchmark.id;
                self.problems.add(*line, format_args!("the benchmark {id} is already given by line {first}; rename the subject"));
            }
            first.is_none()
        });
        Ok(classes)
    }

    fn subject(self, subject: &Subject) -> Result<Option<Vec<Class>>, Error> {
        let code = self.code(&subject.origin)?;
        let more = self.classpath(&subject.classpath, &subject.dependencies)?;
        let faulty = self.classpath(&subject.faulty, &[])?;
        let src = subject
            .src
            .as_ref()
            .map(|src| self.folder(src))
            .transpose()?;
        let tests = subject
            .tests
            .as_ref()
            .map(|tests| self.folder(tests))
            .transpose()?;
        let (Some(mut code), Some(more), Some(faulty)) = (code, more, faulty) else {
            return Ok(None);
        };
        code.classpath.extend(more);
        code.src = src.flatten().unwrap_or(code.src);
        code.own_tests.dir = tests.unwrap_or(code.own_tests.dir);
        // Numbered even if there is one, so that adding a second renames nothing.
        let classes = (1..)
            .zip(&subject.classes)
            .map(|(number, class): (u32, _)| Class {
                benchmark: Benchmark {
                    id: format!("{}-{number}", subject.id),
                    class: class.value.clone(),
                    src: code.src.clone(),
                    bin: code.bin.clone(),
                    classpath: code.classpath.clone(),
                    faulty: faulty.clone(),
                    jar: code.jar.clone(),
                    own_tests: code.own_tests.dir.clone(),
                },
                line: class.line,
                subject: subject.id.clone(),
                maven: match &subject.origin {
                    Origin::Maven(coordinate) => Some(coordinate.value.clone()),
                    _ => None,
                },
                own_tests: code.own_tests.clone(),
            });
        Ok(Some(classes.collect()))
    }

    pub(super) fn code(self, origin: &Origin) -> Result<Option<Code>, Error> {
        let plain = |src, bin: Utf8PathBuf, jar, dependencies: Vec<_>| Code {
            jar,
            classpath: [vec![bin.clone()], dependencies].concat(),
            own_tests: OwnTests::default(),
            src,
            bin,
        };
        let (dir, bin) = match origin {
            Origin::Maven(coordinate) => {
                let library = maven::library(&coordinate.value, self.jdk, || {
                    self.fetching(&coordinate.value)
                });
                let library = self.published(coordinate, library)?;
                return Ok(library.map(|library| {
                    plain(
                        library.src,
                        library.bin,
                        Some(library.jar),
                        library.dependencies,
                    )
                }));
            }
            Origin::Built(bin) => {
                let src = maven::no_sources()?;
                let jar = Some(bin.value.clone()).filter(|path| path.is_file());
                return Ok(self
                    .folder(bin)?
                    .map(|bin| plain(src, bin, jar, Vec::new())));
            }
            Origin::Project(dir, bin) => (dir, bin),
        };
        let within = |path: &str| dir.value.join(path);
        if !self.exists(&within("pom.xml"), dir.line) {
            return Ok(None);
        }
        let bin = bin
            .as_ref()
            .map_or_else(|| within("target/classes"), |bin| bin.value.clone());
        let building = || {
            (self.progress)(Event::Waiting(&format!(
                "building {} with Maven",
                dir.value
            )))
        };
        let built = maven::project(&dir.value, &bin, self.jdk, building);
        let Some(project) = self.problems.note(dir.line, built)? else {
            return Ok(None);
        };
        if !bin.is_dir() {
            let mend = "name one module as `project`, or its folder of classes as `bin`";
            self.problems
                .add(dir.line, format_args!("the build left no {bin}; {mend}"));
            return Ok(None);
        }
        let present = |path| Some(within(path)).filter(|dir| dir.is_dir());
        let src = present("src/main/java").map_or_else(maven::no_sources, Ok)?;
        let for_tests = present("src/test/resources")
            .into_iter()
            .chain(project.test_dependencies);
        Ok(Some(Code {
            own_tests: OwnTests {
                dir: present("src/test/java"),
                classpath: for_tests.collect(),
                project: Some(dir.value.clone()),
            },
            ..plain(src, bin, None, project.dependencies)
        }))
    }

    /// Paths, then artifacts with their dependencies, if all of them are there.
    pub(super) fn classpath(
        self,
        paths: &[Placed<Utf8PathBuf>],
        coordinates: &[Placed<String>],
    ) -> Result<Option<Vec<Utf8PathBuf>>, Error> {
        let mut entries = Vec::new();
        let mut whole = true;
        for Placed { value, line } in paths {
            whole &= self.exists(value, *line);
            entries.push(value.clone());
        }
        for coordinate in coordinates {
            let jars = maven::resolve(&coordinate.value, self.jdk, || {
                self.fetching(&coordinate.value)
            });
            let jars = jars.map(Some).or_else(|error| {
                if maven::is_absent(&error, &coordinate.value, "") {
                    Ok(None)
                } else {
                    Err(error)
                }
            });
            let jars = self.published(coordinate, jars)?;
            whole &= jars.is_some();
            entries.extend(jars.into_iter().flatten());
        }
        Ok(whole.then_some(entries))
    }

    /// Complains if it does not, with the nearest name beside the first part that is missing.
    pub(super) fn exists(self, path: &Utf8Path, line: usize) -> bool {
        let Some(missing) = path.ancestors().take_while(|part| !part.exists()).last() else {
            return true;
        };
        let listing = missing
            .parent()
            .and_then(|parent| parent.read_dir_utf8().ok());
        let mut names = Vec::from_iter(
            listing
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.file_name().to_owned()),
        );
        names.sort();
        let mend = match nearest(
            missing.file_name().unwrap_or_default(),
            names.iter().map(String::as_str),
        ) {
            "" => "paths start at the folder of this file".into(),
            name => format!("the nearest is {}", missing.with_file_name(name)),
        };
        self.problems
            .add(line, format_args!("{path} does not exist; {mend}"));
        false
    }

    pub(super) fn fetching(self, what: &str) {
        (self.progress)(Event::Waiting(&format!("fetching {what} with Maven, once")));
    }

    /// The protocol hands a tool folders, not jars.
    fn folder(
        self,
        Placed { value, line }: &Placed<Utf8PathBuf>,
    ) -> Result<Option<Utf8PathBuf>, Error> {
        if value.is_file() {
            return self.problems.note(*line, maven::unpacked(value, self.jdk));
        }
        Ok(self.exists(value, *line).then(|| value.clone()))
    }

    fn published<T>(
        self,
        Placed { value, line }: &Placed<String>,
        fetched: Result<Option<T>, tiltyard_jvm::Error>,
    ) -> Result<Option<T>, Error> {
        let fetched = self.problems.note(*line, fetched)?;
        if let Some(None) = fetched {
            let versions = maven::versions(value, self.jdk)?;
            let wanted = value.rsplit(':').next().unwrap_or_default();
            let mend = match nearest(wanted, versions.iter().rev().map(String::as_str)) {
                "" => "check its group and name, since no other version was found either".into(),
                version => format!("the nearest version is {version}"),
            };
            self.problems.add(
                *line,
                format_args!("Maven's repositories have no jar of {value}; {mend}"),
            );
        }
        Ok(fetched.flatten())
    }
}
