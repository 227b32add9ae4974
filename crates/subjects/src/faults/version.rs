//! One version of a fault: from a checkout to the folders that are kept of it.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use encoding_rs::{Encoding, UTF_8};
use tiltyard_files::{self as files, At};
use tiltyard_jdk::{Jdk, write_file};

use super::layout::Layout;
use crate::project::build_modules;
use crate::{Error, Module};

pub(super) const SOURCES: &str = "src";
pub(super) const CLASSES: &str = "classes";

/// A checkout, and the folder that gets what is kept of it.
pub(super) struct Version<'a> {
    /// `fixed` or `faulty`.
    pub(super) name: &'static str,
    pub(super) top: Utf8PathBuf,
    pub(super) out: Utf8PathBuf,
    pub(super) layout: &'a Layout,
}

/// What a version needs beside its own classes. Entries may lie in the checkout.
#[derive(Clone, Default)]
pub(super) struct Needs {
    pub(super) libraries: Vec<Utf8PathBuf>,
    pub(super) test_libraries: Vec<Utf8PathBuf>,
    /// The tests' resources, if the build has gathered them.
    pub(super) test_resources: Option<Utf8PathBuf>,
    pub(super) encoding: Option<String>,
}

impl Needs {
    /// Of those `modules` that have the changed code or the tests.
    pub(super) fn of(version: &Version<'_>, modules: &[Module]) -> Self {
        let mut needs = Self::default();
        let own = version.own_modules(modules);
        let is_own = |entry: &Utf8PathBuf| own.iter().any(|module| module.outputs.contains(entry));
        for module in &own {
            let new = |entry: &&Utf8PathBuf| !is_own(entry) && !needs.libraries.contains(entry);
            let libraries = Vec::from_iter(module.dependencies.iter().filter(new).cloned());
            needs.libraries.extend(libraries);
            needs.encoding = needs.encoding.or(module.encoding.clone());
            if module
                .tests
                .contains(&version.top.join(&version.layout.tests))
            {
                needs.test_libraries.extend(
                    module
                        .test_dependencies
                        .iter()
                        .filter(|it| !is_own(it))
                        .cloned(),
                );
                needs.test_resources = module.test_resources.clone().filter(|it| it.is_dir());
            }
        }
        needs
    }
}

impl Version<'_> {
    /// Compiles it with its own Maven or Gradle build. `work` is a folder that does not exist yet.
    pub(super) fn build(&self, jdk: &Jdk, work: &Utf8Path) -> Result<Needs, Error> {
        let Some(project) = self.layout.project(&self.top) else {
            return Err(Error::Missing("there is none for Maven or Gradle".into()));
        };
        fs::create_dir_all(work).at(work)?;
        let modules = build_modules(&project, jdk, work)?;
        let needs = Needs::of(self, &modules);
        for module in self.own_modules(&modules) {
            for output in &module.outputs {
                files::copy(output, &self.out.join(CLASSES))?;
            }
            for root in &module.sources {
                self.keep_sources(root, &needs)?;
            }
        }
        let is_class = |file: &Utf8PathBuf| file.extension() == Some("class");
        match files::plain_files(&self.out.join(CLASSES))?
            .iter()
            .any(is_class)
        {
            true => Ok(needs),
            false => Err(Error::Missing(
                "its build compiles none of the changed code".into(),
            )),
        }
    }

    /// Adds a folder of the checkout to the sources that tools get, without any tests in it.
    pub(super) fn keep_sources(&self, root: &Utf8Path, needs: &Needs) -> Result<(), Error> {
        let tests = self.top.join(&self.layout.tests);
        let is_code = |file: &Utf8Path| !root.join(file).starts_with(&tests);
        copy_as_utf8(root, &self.out.join(SOURCES), needs, is_code)
    }

    /// Copies the entries that lie in the checkout into the folder `to`, since the checkout is removed.
    pub(super) fn keep_entries(
        &self,
        entries: &[Utf8PathBuf],
        to: &Utf8Path,
    ) -> Result<Vec<Utf8PathBuf>, Error> {
        let mut kept = Vec::new();
        for (number, entry) in entries.iter().enumerate().filter(|(_, it)| it.exists()) {
            if entry.starts_with(&self.top) {
                let copy = to.join(format!("{number}/{}", entry.file_name().unwrap_or(CLASSES)));
                files::copy(entry, &copy)?;
                kept.push(copy);
            } else {
                kept.push(entry.clone());
            }
        }
        Ok(kept)
    }

    fn own_modules<'m>(&self, modules: &'m [Module]) -> Vec<&'m Module> {
        let has =
            |folders: &[Utf8PathBuf], root: &Utf8PathBuf| folders.contains(&self.top.join(root));
        let is_own = |module: &&Module| {
            has(&module.tests, &self.layout.tests)
                || self
                    .layout
                    .sources
                    .iter()
                    .any(|root| has(&module.sources, root))
        };
        modules.iter().filter(is_own).collect()
    }
}

/// Copies the `wanted` files of a folder. Java files become UTF-8, as tools and reports expect.
pub(super) fn copy_as_utf8(
    from: &Utf8Path,
    to: &Utf8Path,
    needs: &Needs,
    wanted: impl Fn(&Utf8Path) -> bool,
) -> Result<(), Error> {
    let named = needs
        .encoding
        .as_ref()
        .and_then(|name| Encoding::for_label(name.as_bytes()));
    fs::create_dir_all(to).at(to)?;
    for file in files::plain_files(from)?.iter().filter(|file| wanted(file)) {
        let original = from.join(file);
        if file.extension() == Some("java") {
            let bytes = fs::read(&original).at(&original)?;
            write_file(
                &to.join(file),
                named.unwrap_or(UTF_8).decode(&bytes).0.as_bytes(),
            )?;
        } else {
            files::copy(&original, &to.join(file))?;
        }
    }
    Ok(())
}

/// The folder that may hold the resources of a folder of sources or tests, as Maven lays them out.
pub(super) fn resources_of(root: &Utf8Path) -> Utf8PathBuf {
    match root.file_name() {
        Some("java") => root.with_file_name("resources"),
        _ => root.join("resources"),
    }
}
