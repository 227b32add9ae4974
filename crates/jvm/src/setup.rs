//! One compiled suite against one target: all that is needed to start a JVM for its tests.

use camino::Utf8PathBuf;

use crate::class_path::ClassPath;
use crate::context::Context;
use crate::suite_build::SuiteBuild;
use crate::{Error, Jdk, Suite, Target};

pub(crate) struct TestSetup<'a> {
    pub(crate) context: &'a Context,
    pub(crate) jdk: &'a Jdk,
    pub(crate) target: &'a Target,
    pub(crate) suite: &'a Suite,
    /// The compiled tests and the subject, then the libraries.
    pub(crate) classpath: ClassPath,
    /// The files that the class path leads to without naming them.
    pub(crate) indirect: Vec<Utf8PathBuf>,
    /// How many of its entries come before the libraries.
    own: usize,
    /// Whether the tests or the class name a random generator or a clock.
    pub(crate) uses_randomness: bool,
    /// More options for the tests' JVMs.
    pub(crate) options: Vec<String>,
    /// The frameworks that the tests use, by their names in `WarmUp.java`.
    pub(crate) frameworks: Vec<&'static str>,
}

impl<'a> TestSetup<'a> {
    /// With the usual class path. `first` goes between the compiled tests and the subject.
    pub(crate) fn new(build: &SuiteBuild<'a>, first: &[Utf8PathBuf]) -> Result<Self, Error> {
        let tests = [build.classes.path().to_owned()];
        let path = &build.class_path;
        let own = [&tests, first, &path.resources, &path.subject].concat();
        Self::on_class_path(build, &own, &path.libraries)
    }

    /// With the class path `own`, which holds the tests and the subject, and then `libraries`.
    pub(crate) fn on_class_path(
        build: &SuiteBuild<'a>,
        own: &[Utf8PathBuf],
        libraries: &[Utf8PathBuf],
    ) -> Result<Self, Error> {
        let entries = [own, libraries].concat();
        let is_ours = |entry: &&Utf8PathBuf| entry.starts_with(build.context.toolkit.dir());
        let frameworks = build.sources.frameworks();
        let in_tests = build.sources.files.values().any(|it| it.uses_randomness);
        // EvoSuite's runtime replaces the generators and the clocks.
        let is_mocked = frameworks.contains(&"evosuite");
        Ok(Self {
            context: build.context,
            jdk: build.class_path.jdk,
            target: build.target,
            suite: build.suite,
            indirect: crate::indirect_entries(entries.iter().filter(|entry| !is_ours(entry))),
            classpath: ClassPath::new(build.context, entries)?,
            own: own.len(),
            uses_randomness: !is_mocked && (in_tests || build.target.uses_randomness()),
            options: Vec::new(),
            frameworks,
        })
    }

    /// The entries of the tests and of the subject.
    pub(crate) fn own(&self) -> &[Utf8PathBuf] {
        &self.classpath.entries[..self.own]
    }

    /// JUnit's entries, and the tool's.
    pub(crate) fn libraries(&self) -> &[Utf8PathBuf] {
        &self.classpath.entries[self.own..]
    }

    /// What its tests must not read, unless it is on their class path.
    pub(crate) fn hidden(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.suite.hidden.iter().chain(&self.target.subject.faulty)
    }
}
