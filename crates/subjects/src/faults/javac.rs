//! Compiles a revision that no longer builds with its own scripts, with the libraries that it declares.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{self as files, At};
use tiltyard_jdk::maven::is_coordinate;

use super::builder::FaultBuilder;
use super::version::{CLASSES, Needs, SOURCES, Version, resources_of};
use crate::Error;
use crate::project::{Declared, describe_modules};

/// Tried first, so that every JDK and EvoSuite can load the classes.
const OLDEST_RELEASE: u32 = 8;
/// Where builds without a repository of artifacts keep their jars.
const JAR_FOLDERS: [&str; 2] = ["lib", "libs"];
const MOST_SHOWN: usize = 4;

/// The compiler's first message, for each source file that does not compile.
type Dropped = BTreeMap<Utf8PathBuf, String>;

/// Compiles both versions alike, so that they differ by the fix alone.
pub(super) struct Javac<'a> {
    pub(super) builder: &'a FaultBuilder<'a>,
    /// Those that the user has added.
    pub(super) libraries: &'a [Utf8PathBuf],
    /// Gets a line for each thing that is left out.
    pub(super) remarks: &'a mut Vec<String>,
}

impl Javac<'_> {
    /// Finds what a version declares. `work` is a folder that does not exist yet.
    pub(super) fn needs(&mut self, version: &Version<'_>, work: &Utf8Path) -> Result<Needs, Error> {
        fs::create_dir_all(work).at(work)?;
        let module = version.layout.module_of_tests(&version.top);
        let project = version
            .layout
            .project(&version.top)
            .unwrap_or(module.clone());
        match describe_modules(&project, self.builder.subjects.jdk, work) {
            Ok(modules) if !modules.is_empty() => return Ok(Needs::of(version, &modules)),
            Err(error) if error.is_interruption() => return Err(error),
            _ => {}
        }
        let declared = Declared::read(&module, &version.top);
        let mut libraries = self.fetch(&declared.dependencies)?;
        for folder in JAR_FOLDERS.map(|name| module.join(name)) {
            let mut jars = files::plain_files(&folder)?;
            jars.retain(|file| file.extension() == Some("jar"));
            jars.sort();
            libraries.extend(jars.iter().map(|jar| folder.join(jar)));
        }
        Ok(Needs {
            libraries,
            test_libraries: self.fetch(&declared.test_dependencies)?,
            test_resources: None,
            encoding: declared.encoding,
        })
    }

    /// Files that the fix does not change may be left out, if they are left out of both versions.
    pub(super) fn compile(
        &mut self,
        fixed: (&Version<'_>, &Needs),
        faulty: (&Version<'_>, &Needs),
    ) -> Result<(), Error> {
        let newest = self.builder.subjects.jdk.feature();
        let mut release = OLDEST_RELEASE;
        let mut dropped = self.compile_one(fixed, release)?;
        if !dropped.is_empty() && newest > release {
            if self.compile_one(fixed, newest)?.len() < dropped.len() {
                release = newest;
            }
            dropped = self.compile_one(fixed, release)?;
        }
        let changed = &fixed.0.layout.changed;
        let is_changed = |file: &Utf8Path| changed.iter().any(|(path, _)| path.ends_with(file));
        refuse(fixed.0, &dropped, is_changed)?;
        let of_faulty = self.compile_one(faulty, release)?;
        refuse(faulty.0, &of_faulty, |file| !dropped.contains_key(file))?;
        if let Some((file, message)) = dropped.first_key_value() {
            let count = dropped.len();
            self.remarks.push(format!(
                "{count} source file(s) do not compile and are left out, such as {file} ({message})"
            ));
        }
        Ok(())
    }

    fn compile_one(
        &self,
        (version, needs): (&Version<'_>, &Needs),
        release: u32,
    ) -> Result<Dropped, Error> {
        let src = version.out.join(SOURCES);
        let classes = version.out.join(CLASSES);
        files::remove(&version.out)?;
        fs::create_dir_all(&classes).at(&classes)?;
        for root in version
            .layout
            .sources
            .iter()
            .map(|root| version.top.join(root))
        {
            version.keep_sources(&root, needs)?;
            files::copy(&resources_of(&root), &classes)?;
        }
        files::share(&src, &classes, |file| file.extension() != Some("java"))?;
        let mut sources = files::plain_files(&src)?;
        sources.retain(|file| {
            file.extension() == Some("java") && file.file_name() != Some("module-info.java")
        });
        let mut sources = Vec::from_iter(sources.iter().map(|file| src.join(file)));
        sources.sort();
        let classpath = [&needs.libraries, self.libraries].concat();
        let compiled = self
            .builder
            .measurer()?
            .compile(&sources, &classpath, release, &classes)?;
        let dropped = compiled.dropped.into_iter().map(|(file, messages)| {
            let within = file.strip_prefix(&src).unwrap_or(&file).to_owned();
            let first = messages.first().and_then(|message| message.lines().next());
            (within, first.unwrap_or_default().into())
        });
        Ok(dropped.collect())
    }

    /// Old builds name artifacts that are gone, and that often only a site or a benchmark needed.
    fn fetch(&mut self, coordinates: &[String]) -> Result<Vec<Utf8PathBuf>, Error> {
        let mut jars = Vec::new();
        for coordinate in coordinates {
            match is_coordinate(coordinate).then(|| self.builder.subjects.dependency(coordinate)) {
                Some(Ok(found)) => jars.extend(found),
                Some(Err(error)) if error.is_interruption() => return Err(error),
                _ => self.remarks.push(format!(
                    "its dependency {coordinate} cannot be fetched, and is left out"
                )),
            }
        }
        Ok(jars)
    }
}

/// Fails if a file that `is_needed` was dropped.
fn refuse(
    version: &Version<'_>,
    dropped: &Dropped,
    is_needed: impl Fn(&Utf8Path) -> bool,
) -> Result<(), Error> {
    let (needed, mut others): (Vec<_>, Vec<_>) =
        dropped.iter().partition(|(file, _)| is_needed(file));
    let Some(&first) = needed.first() else {
        return Ok(());
    };
    // A file is also dropped for using one that was, and that one has the real mistake.
    others.retain(|(_, message)| {
        !message.contains("cannot find symbol") && !message.contains("does not exist")
    });
    let shown = [first].into_iter().chain(others).take(MOST_SHOWN);
    let lines = Vec::from_iter(shown.map(|(file, message)| format!("{file}, {message}")));
    Err(Error::Missing(format!(
        "the {} version does not compile; add any missing library to `dependencies`, or try an older JDK with --java. javac said:\n{}",
        version.name,
        lines.join("\n")
    )))
}
