//! Builds a project, unless nothing has changed since its last build.

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, At, Lock, digest};
use tiltyard_jvm::{Jdk, cache};
use tiltyard_results::{Event, Progress};
use walkdir::WalkDir;

use super::module::Module;
use super::{gradle, maven};
use crate::Error;

/// The endings of the files in a module's own folder that describe its build.
const BUILD_FILES: [&str; 4] = ["xml", "gradle", "kts", "properties"];
/// Its folders whose content may change what is built.
const BUILD_FOLDERS: [&str; 4] = ["src", ".mvn", "gradle", "buildSrc/src"];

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

impl Project {
    /// Compiles the main code of the project in `dir`. Tests are left to Tiltyard, since some may
    /// not compile.
    pub fn build(dir: &Utf8Path, jdk: &Jdk, progress: Progress<'_>) -> Result<Self, Error> {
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
        if let Some(known) = known.filter(Self::is_up_to_date) {
            return Ok(known);
        }
        files::empty(&work)?;
        let is_maven = maven::is_module(&dir);
        let tool = if is_maven { "Maven" } else { "Gradle" };
        progress(Event::Waiting(&format!("building {dir} with {tool}")));
        let root = if is_maven {
            maven::root(&dir)
        } else {
            gradle::root(&dir)
        };
        let built = match is_maven {
            true => maven::build(root, &dir, jdk, &work)?,
            false => gradle::build(root, jdk, &work)?,
        };
        let mut project = Self {
            root: root.into(),
            dir,
            built,
            stamp: String::new(),
        };
        project.stamp = project.stamp_now();
        files::write_json(&record, &project)?;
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

    fn is_up_to_date(&self) -> bool {
        self.stamp == self.stamp_now()
    }

    fn stamp_now(&self) -> String {
        let mut roots = Vec::new();
        for dir in self.module_dirs().chain([self.root.as_path()]) {
            let is_build_file =
                |it: &Utf8PathBuf| BUILD_FILES.contains(&it.extension().unwrap_or_default());
            roots.extend(files::entries(dir).filter(is_build_file));
            roots.extend(BUILD_FOLDERS.map(|name| dir.join(name)));
        }
        // What the build wrote counts too, since the user also builds and cleans there.
        let mut needed = Vec::new();
        for module in &self.built {
            roots.extend(module.sources.iter().chain(&module.outputs).cloned());
            roots.extend(module.test_resources.clone());
            needed.extend(
                module
                    .dependencies
                    .iter()
                    .chain(&module.test_dependencies)
                    .cloned(),
            );
        }
        // A change to a test needs no build, unless another module uses that module's tests.
        let is_shared = |module: &&Module| {
            let is_own = |it: &Utf8PathBuf| {
                it.starts_with(&module.build_dir)
                    && it.as_str()[module.build_dir.as_str().len()..].contains("test")
            };
            needed.iter().any(is_own)
        };
        let unshared = self.built.iter().filter(|it| !is_shared(it));
        let tests = Vec::from_iter(unshared.flat_map(|module| &module.tests));
        roots.extend(needed.iter().cloned());
        roots.sort();
        roots.dedup();
        let mut listing = String::new();
        for root in &roots {
            let tree = WalkDir::new(root)
                .follow_links(true)
                .sort_by_file_name()
                .into_iter();
            let tree = tree.filter_entry(|it| tests.iter().all(|dir| *dir != it.path()));
            for file in tree.flatten() {
                if let Some(about) = file.metadata().ok().filter(|it| it.is_file()) {
                    let changed = [about.ctime(), about.ctime_nsec()];
                    // Writing to a string cannot fail.
                    let _ = writeln!(listing, "{:?} {} {changed:?}", file.path(), about.len());
                }
            }
        }
        digest::of_bytes(listing)
    }
}
