//! One compiled suite against one target: all that is needed to start a JVM for its tests.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jdk::Jdk;

use crate::class_path::ClassPath;
use crate::context::Context;
use crate::suite_build::SuiteBuild;
use crate::{Engine, Error, MutantResult, Suite, Target};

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
    /// The top-level types of the files that name a random generator or a clock.
    random_tests: HashSet<String>,
    /// See [`Target::random_owners`].
    random_owners: HashSet<usize>,
    /// More options for the tests' JVMs.
    pub(crate) options: Vec<String>,
    /// A folder of native libraries, which is copied into the working directory.
    pub(crate) natives: Option<&'a Utf8Path>,
    /// The frameworks that the tests use, by their names in `WarmUp.java`.
    pub(crate) frameworks: Vec<&'static str>,
}

impl<'a> TestSetup<'a> {
    /// With the usual class path.
    pub(crate) fn new(build: &SuiteBuild<'a>) -> Result<Self, Error> {
        let tests = [build.classes.path().to_owned()];
        let path = &build.class_path;
        let own = [&tests[..], &path.resources, &path.subject].concat();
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
        let mut random_tests = HashSet::new();
        let mut random_owners = HashSet::new();
        // EvoSuite's runtime replaces the generators and the clocks.
        if !frameworks.contains(&"evosuite") {
            let files = build.sources.files.values().filter(|it| it.uses_randomness);
            random_tests.extend(files.flat_map(|it| it.outline.types.clone()));
            random_owners = build.target.random_owners();
        }
        let mut options = build.suite.jvm_options.clone();
        options.extend(build.target.subject.time_zone_option());
        Ok(Self {
            context: build.context,
            jdk: build.class_path.jdk,
            target: build.target,
            suite: build.suite,
            indirect: crate::indirect_entries(entries.iter().filter(|entry| !is_ours(entry))),
            classpath: ClassPath::new(build.context, entries)?,
            own: own.len(),
            random_tests,
            random_owners,
            options,
            natives: None,
            frameworks,
        })
    }

    /// Whether the tests or the class name a random generator or a clock.
    pub(crate) fn uses_randomness(&self) -> bool {
        !self.random_tests.is_empty() || !self.random_owners.is_empty()
    }

    /// Whether chance may play a part in a mutant's result. The selective engine looks only at the
    /// mutated class and the killing test's file, since nearly every project names a clock somewhere.
    pub(crate) fn is_random(&self, mutant: usize, result: &MutantResult) -> bool {
        if self.context.settings.engine != Engine::Selective {
            return self.uses_randomness();
        }
        let killer = result
            .killed_by
            .iter()
            .filter_map(|it| it.split(['#', '$']).next());
        self.random_owners
            .contains(&self.target.mutants()[mutant].owner)
            || killer
                .into_iter()
                .any(|class| self.random_tests.contains(class))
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
