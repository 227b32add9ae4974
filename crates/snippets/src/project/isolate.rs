//! One snippet alone: the sources and the classes that a tool gets.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use tiltyard_files::At;

use super::build::{BuildResult, FileToCompile, build, write};
use super::layout::{LIBRARY_SOURCES, SOURCES};
use super::{Project, Snippet};
use crate::Error;
use crate::source::{Declaration, Mentions, NOT_SNIPPET};

const SHARED: &str = "shared";
/// Among a tool's sources: the method to test, which a class's name does not tell.
const TARGET: &str = "snippet.properties";

/// The text of each file that a tool sees, by its index among the project's sources.
pub(crate) type VisibleSources = BTreeMap<usize, String>;

/// A snippet's visible sources, and the classes of those that are not shared by all snippets.
pub(crate) struct Isolated {
    sources: VisibleSources,
    dir: Utf8TempDir,
    built: BuildResult,
}

impl Project {
    /// Compiles, once for all snippets, the files that lead to no container.
    pub(super) fn share(&mut self, whole: &BuildResult) -> Result<(), Error> {
        let has_no_container = |&file: &usize| self.sources[file].java().is_none();
        let is_free = |&file: &usize| {
            let source = self.sources.get(file);
            source.is_some_and(|source| source.path.starts_with(SOURCES))
                && self.references.reachable(file).iter().all(has_no_container)
        };
        let free = BTreeSet::from_iter(whole.releases.keys().copied().filter(is_free));
        let dir = self.scratch.path().join(SHARED);
        let absent = self.absent(&free);
        let mut units = Vec::new();
        for &file in &free {
            let source = &self.sources[file];
            let release = whole.releases[&file];
            let release = if release > 8 { release } else { self.oldest };
            let text = source.stripped(&[], &absent);
            let mut unit = FileToCompile::write(file, dir.join(&source.path), &text, release)?;
            unit.may_use_newer = true;
            units.push(unit);
        }
        // A file that does not compile for a Java below 8 is no violation: the tool does not get it.
        let classpath = self.libraries.classpath(&self.libraries.dir);
        self.shared = build(&self.measurer, &units, &classpath, &dir.join("classes"))?;
        Ok(())
    }

    /// The project's packages that have none of these files.
    fn absent(&self, files: &BTreeSet<usize>) -> BTreeSet<&str> {
        let all = self.sources.iter();
        let own = all.filter(|source| !source.path.starts_with(LIBRARY_SOURCES));
        let mut packages = BTreeSet::from_iter(own.map(|source| &source.package[..]));
        for &file in files {
            packages.remove(&self.sources[file].package[..]);
        }
        packages
    }

    /// The Java that a snippet's classes are compiled for.
    pub(crate) fn release(&self, snippet: &Snippet) -> u32 {
        snippet.java.max(self.oldest)
    }

    fn is_shared(&self, file: usize) -> bool {
        self.shared.releases.contains_key(&file)
    }

    /// What a tool sees for a snippet: every shared file that is old enough, and of the other files
    /// what the snippet refers to.
    pub(crate) fn visible_sources(&self, snippet: &Snippet) -> VisibleSources {
        let mut files = BTreeSet::new();
        let mut calls = BTreeSet::new();
        for span in &snippet.counted {
            files.insert(span.file);
            let class = self.sources[span.file].path.file_stem();
            calls.insert((class.unwrap_or_default(), &span.name[..]));
        }
        loop {
            let mut mentions = Mentions::default();
            for &file in files.iter().filter(|&&file| !self.is_shared(file)) {
                self.sources[file].mention(&self.left_out(file, &calls), &mut mentions);
            }
            let known = (files.len(), calls.len());
            files.extend(self.references.files(&mentions));
            calls.extend(mentions.calls);
            if known == (files.len(), calls.len()) {
                break;
            }
        }
        // A name that is only a coincidence must not bring in what is too new.
        let release = self.release(snippet);
        files.retain(|&file| {
            let java = self.sources[file].java();
            !self.is_shared(file) && java.is_none_or(|java| java <= release.max(8))
        });
        let shared = self.shared.releases.iter();
        files.extend(shared.filter_map(|(&file, &own)| (own <= release).then_some(file)));
        let absent = self.absent(&files);
        let text = |file: usize| self.sources[file].stripped(&self.left_out(file, &calls), &absent);
        files.iter().map(|&file| (file, text(file))).collect()
    }

    /// The methods of a file's containers that nothing calls. Public helpers stay, as in SETTE.
    fn left_out(&self, file: usize, calls: &BTreeSet<(&str, &str)>) -> Vec<&Declaration> {
        let source = &self.sources[file];
        let containers = Vec::from_iter(source.containers());
        Vec::from_iter(source.methods.iter().filter(|method| {
            let Some(owner) = method.owner.filter(|owner| containers.contains(owner)) else {
                return false;
            };
            let class = &source.types[owner].name[..];
            let name = &method.name[..];
            let is_called = calls.contains(&(class, name)) || calls.contains(&("", name));
            name != class && !is_called && !source.has_annotation(method, NOT_SNIPPET)
        }))
    }

    /// Compiles a snippet alone. A failure is the harness's, since the whole project has compiled.
    pub(crate) fn isolate(&self, snippet: &Snippet) -> Result<Isolated, Error> {
        let sources = self.visible_sources(snippet);
        let dir = camino_tempfile::tempdir_in(self.scratch.path()).at(self.scratch.path())?;
        let release = self.release(snippet);
        let mut units = Vec::new();
        for (&file, text) in sources.iter().filter(|(file, _)| !self.is_shared(**file)) {
            let path = dir.path().join(&self.sources[file].path);
            units.push(FileToCompile::write(file, path, text, release)?);
        }
        let classes = dir.path().join("classes");
        let built = build(&self.measurer, &units, &self.shared_classpath(), &classes)?;
        match self.compile_errors(&built, release).first() {
            Some(cause) => Err(Error::Refused(format!(
                "it does not compile without the other snippets: {cause}"
            ))),
            None => Ok(Isolated {
                sources,
                dir,
                built,
            }),
        }
    }

    fn shared_classpath(&self) -> Vec<Utf8PathBuf> {
        let shared = self.scratch.path().join(SHARED).join("classes");
        [vec![shared], self.libraries.classpath(&self.libraries.dir)].concat()
    }

    /// For running a snippet's tests.
    pub(crate) fn classpath(&self, isolated: &Isolated) -> Vec<Utf8PathBuf> {
        let own = isolated.dir.path().join("classes");
        [vec![own], self.shared_classpath()].concat()
    }

    /// The classes that one of a snippet's visible files has.
    pub(crate) fn classes<'a>(&'a self, isolated: &'a Isolated, file: usize) -> &'a [String] {
        let own = isolated.built.classes.get(&file);
        let found = own.or(self.shared.classes.get(&file));
        found.map_or(&[], Vec::as_slice)
    }

    /// Writes a tool's copy into the folders `src` and `bin`.
    pub(crate) fn write_for_tool(
        &self,
        snippet: &Snippet,
        isolated: &Isolated,
        src: &Utf8Path,
        bin: &Utf8Path,
    ) -> Result<(), Error> {
        let class = &snippet.class;
        let method = &snippet.method().name;
        let parameters = snippet.parameters.join(",");
        let target = format!("format=1\nclass={class}\nmethod={method}\nparameters={parameters}\n");
        write(&src.join(TARGET), target)?;
        let folders = self.classpath(isolated);
        for (&file, text) in &isolated.sources {
            write(&src.join(self.sources[file].place()), text)?;
            let from = &folders[usize::from(self.is_shared(file))];
            for class in self.classes(isolated, file) {
                let name = class.replace('.', "/") + ".class";
                let bytes = fs::read(from.join(&name)).at(from.join(&name))?;
                write(&bin.join(&name), bytes)?;
            }
        }
        Ok(())
    }
}
