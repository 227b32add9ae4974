//! Builds a project, unless nothing has changed since its last build.

use std::fmt::Write;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, At, Lock, digest};
use tiltyard_jdk::{Jdk, cache};
use tiltyard_results::{Event, Progress};
use walkdir::WalkDir;

use super::maven::Goal;
use super::module::Module;
use super::{gradle, maven};
use crate::Error;

/// The endings of the files in a module's own folder that describe its build.
const BUILD_FILES: [&str; 4] = ["xml", "gradle", "kts", "properties"];
/// Its folders whose content may change what is built.
const BUILD_FOLDERS: [&str; 3] = ["src", ".mvn", "gradle"];
/// Where Gradle builds keep their own code.
const BUILD_LOGIC: [&str; 2] = ["buildSrc", "build-logic"];

/// A project whose classes are up to date.
#[derive(Debug, Serialize, Deserialize)]
pub struct Project {
    /// The folder that was asked for, without links.
    pub dir: Utf8PathBuf,
    /// The folder of the whole build, which may be further up.
    root: Utf8PathBuf,
    /// All that were built, the siblings that they need included.
    built: Vec<Module>,
    /// A hash of the names, sizes and times of the files that the build read and wrote.
    stamp: String,
}

/// Whether a folder has a Maven or a Gradle build.
pub fn is_project(dir: &Utf8Path) -> bool {
    maven::is_module(dir) || gradle::is_module(dir)
}

/// Builds the modules in or below `dir`, and those that they need. `work` is an empty folder.
pub(crate) fn build_modules(
    dir: &Utf8Path,
    jdk: &Jdk,
    work: &Utf8Path,
) -> Result<Vec<Module>, Error> {
    match maven::is_module(dir) {
        true => maven::build(root_of(dir), dir, jdk, work, Goal::Build),
        false => gradle::build(root_of(dir), jdk, work),
    }
}

/// What Maven says of those modules without building them; nothing, if `dir` has no POM.
pub(crate) fn describe_modules(
    dir: &Utf8Path,
    jdk: &Jdk,
    work: &Utf8Path,
) -> Result<Vec<Module>, Error> {
    match maven::is_module(dir) {
        true => maven::build(root_of(dir), dir, jdk, work, Goal::Describe),
        false => Ok(Vec::new()),
    }
}

fn root_of(dir: &Utf8Path) -> &Utf8Path {
    match maven::is_module(dir) {
        true => maven::root(dir),
        false => gradle::root(dir),
    }
}

impl Project {
    /// Compiles the main code of the project in `dir`. Tests are left to Tiltyard, since some may
    /// not compile. With `fresh`, it is built even if it seems up to date.
    pub fn build(
        dir: &Utf8Path,
        jdk: &Jdk,
        fresh: bool,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let dir = dir.canonicalize_utf8().at(dir)?;
        let name = digest::of_bytes(format!("{dir} {}", jdk.home()));
        let work = cache::root()?.join(format!("projects/{name:.24}"));
        fs::create_dir_all(&work).at(&work)?;
        // Two builds at once would spoil each other's classes.
        let _lock = Lock::wait(&work)?;
        let record = work.join("project.json");
        let known = fs::read(&record)
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok());
        if let Some(known) = known.filter(|it: &Self| !fresh && it.stamp == it.stamp_now()) {
            return Ok(known);
        }
        files::empty(&work)?;
        // By the clock of the files, which may lag behind the system's.
        files::write(&work.join("began"), "")?;
        let began = changed_at(&work.metadata().at(&work)?);
        let tool = if maven::is_module(&dir) {
            "Maven"
        } else {
            "Gradle"
        };
        progress(Event::Waiting(&format!("building {dir} with {tool}")));
        let mut project = Self {
            root: root_of(&dir).into(),
            built: build_modules(&dir, jdk, &work)?,
            dir,
            stamp: String::new(),
        };
        project.stamp = project.stamp_now();
        // A source that was saved during the build may have come too late for it.
        let sources = project.files_in(project.sources());
        if sources.iter().all(|(_, about)| changed_at(about) <= began) {
            files::write_json(&record, &project)?;
        }
        Ok(project)
    }

    /// The modules in or below its folder that have classes.
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        let has_classes = |module: &Module| module.outputs.first().is_some_and(|it| it.is_dir());
        self.built
            .iter()
            .filter(move |it| it.dir.starts_with(&self.dir) && has_classes(it))
    }

    /// The module of its own folder; an empty one if the build has none there.
    pub(crate) fn own_module(&self) -> Module {
        self.built
            .iter()
            .find(|it| it.dir == self.dir)
            .cloned()
            .unwrap_or_default()
    }

    /// The folders of all the build's modules.
    pub fn module_dirs(&self) -> impl Iterator<Item = &Utf8Path> {
        self.built.iter().map(|module| module.dir.as_path())
    }

    /// The files and folders that the build reads and that people write.
    fn sources(&self) -> Vec<Utf8PathBuf> {
        let mut dirs = Vec::from_iter(self.module_dirs().map(Utf8Path::to_owned));
        dirs.push(self.root.clone());
        dirs.extend(BUILD_LOGIC.map(|name| self.root.join(name)));
        let is_build_file =
            |it: &Utf8PathBuf| BUILD_FILES.contains(&it.extension().unwrap_or_default());
        let mut sources = Vec::new();
        for dir in dirs {
            sources.extend(files::entries(&dir).filter(is_build_file));
            sources.extend(BUILD_FOLDERS.map(|name| dir.join(name)));
        }
        for module in &self.built {
            let named = module.sources.iter().chain(&module.resources);
            // Some builds name their whole folder, to pick a licence from it.
            let is_apart = |it: &&Utf8PathBuf| {
                !it.starts_with(&module.build_dir) && !module.build_dir.starts_with(it)
            };
            sources.extend(named.filter(is_apart).cloned());
        }
        sources
    }

    fn stamp_now(&self) -> String {
        let mut roots = self.sources();
        // What the build wrote counts too, since the user also builds and cleans there.
        for module in &self.built {
            roots.extend(module.outputs.iter().chain(&module.test_resources).cloned());
        }
        roots.extend(self.dependencies().cloned());
        let mut listing = String::new();
        for (path, about) in self.files_in(roots) {
            // Writing to a string cannot fail.
            let _ = writeln!(listing, "{path:?} {} {:?}", about.len(), changed_at(&about));
        }
        digest::of_bytes(listing)
    }

    fn dependencies(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        let modules = self.built.iter();
        modules.flat_map(|it| it.dependencies.iter().chain(&it.test_dependencies))
    }

    /// The files in or below `roots`, in a fixed order. A change to a test needs no build, so tests
    /// are left out, unless another module uses them.
    fn files_in(&self, mut roots: Vec<Utf8PathBuf>) -> Vec<(PathBuf, Metadata)> {
        let shares_tests = |module: &Module| {
            let mut own = self
                .dependencies()
                .filter_map(|it| it.strip_prefix(&module.build_dir).ok());
            own.any(|within| within.as_str().contains("test"))
        };
        let unshared = self.built.iter().filter(|it| !shares_tests(it));
        let tests = Vec::from_iter(unshared.flat_map(|module| &module.tests));
        roots.sort();
        roots.dedup();
        let mut found = Vec::new();
        for root in &roots {
            let tree = WalkDir::new(root).follow_links(true).sort_by_file_name();
            let tree = tree
                .into_iter()
                .filter_entry(|it| tests.iter().all(|dir| *dir != it.path()));
            for file in tree.flatten() {
                let about = file.metadata().ok().filter(Metadata::is_file);
                found.extend(about.map(|about| (file.into_path(), about)));
            }
        }
        found
    }
}

/// In seconds and nanoseconds. Unlike the time of modification, no program can set it back.
fn changed_at(about: &Metadata) -> [i64; 2] {
    [about.ctime(), about.ctime_nsec()]
}
