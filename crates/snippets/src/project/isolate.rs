//! One snippet alone: the sources and the classes that a tool gets.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use tiltyard_files::At;

use super::build::{Built, Unit, build, write};
use super::layout::SOURCES;
use super::{Project, Snippet};
use crate::Error;
use crate::source::{Mentions, NOT_SNIPPET, Part};

const SHARED: &str = "shared";
/// Among a tool's sources: the method to aim at, which a class's name does not tell.
const AIM: &str = "snippet.properties";

/// The text of each file that a tool sees, by its place among the project's sources.
pub(crate) struct Cut(pub(crate) BTreeMap<usize, String>);

/// A cut, with those of its classes that not every snippet has.
pub(crate) struct Isolated {
    cut: Cut,
    dir: Utf8TempDir,
    built: Built,
}

impl Project {
    /// Compiles, once for all snippets, the files that lead to no container.
    pub(super) fn share(&mut self, whole: &Built) -> Result<(), Error> {
        let is_free = |&file: &usize| {
            self.sources
                .get(file)
                .is_some_and(|source| source.path.starts_with(SOURCES))
                && self
                    .links
                    .reach(file)
                    .iter()
                    .all(|&other| self.sources[other].java().is_none())
        };
        let free = BTreeSet::from_iter(whole.releases.keys().copied().filter(is_free));
        let (dir, absent) = (self.scratch.path().join(SHARED), self.absent(&free));
        let mut units = Vec::new();
        for &file in &free {
            let (source, release) = (&self.sources[file], whole.releases[&file]);
            let release = if release > 8 { release } else { self.oldest };
            units.push(Unit::write(
                file,
                dir.join(&source.path),
                &source.stripped(&[], &absent),
                release,
                true,
            )?);
        }
        // Below Java 8, what does not compile is no violation, and no part of that tool's snippets.
        self.shared = build(
            &self.lab,
            &units,
            &self.libraries.classpath(&self.libraries.dir),
            &dir.join("classes"),
        )?;
        Ok(())
    }

    /// The project's packages that have none of these files.
    fn absent(&self, files: &BTreeSet<usize>) -> BTreeSet<&str> {
        let own = self
            .sources
            .iter()
            .filter(|source| !source.path.starts_with(super::layout::LIBRARY_SOURCES));
        let mut packages = BTreeSet::from_iter(own.map(|source| &source.package[..]));
        files
            .iter()
            .for_each(|&file| _ = packages.remove(&self.sources[file].package[..]));
        packages
    }

    /// The Java that a snippet's classes are compiled for.
    pub(crate) fn release(&self, snippet: &Snippet) -> u32 {
        snippet.java.max(self.oldest)
    }

    /// Every shared file that is old enough; and of the others, what the snippet leads to.
    pub(crate) fn cut(&self, snippet: &Snippet) -> Cut {
        let (mut files, mut calls) = (BTreeSet::new(), BTreeSet::new());
        for span in &snippet.spans {
            files.insert(span.file);
            calls.insert((
                self.sources[span.file].path.file_stem().unwrap_or_default(),
                &span.name[..],
            ));
        }
        loop {
            let mut mentions = Mentions::default();
            for &file in files
                .iter()
                .filter(|file| !self.shared.releases.contains_key(file))
            {
                self.sources[file].mention(&self.left_out(file, &calls), &mut mentions);
            }
            let known = (files.len(), calls.len());
            files.extend(self.links.files(&mentions));
            calls.extend(mentions.calls);
            if known == (files.len(), calls.len()) {
                break;
            }
        }
        // A name that is only a coincidence must not bring in what is too new.
        let release = self.release(snippet);
        files.retain(|file| {
            !self.shared.releases.contains_key(file)
                && self.sources[*file]
                    .java()
                    .is_none_or(|java| java <= release.max(8))
        });
        files.extend(
            self.shared
                .releases
                .iter()
                .filter(|(_, own)| **own <= release)
                .map(|(file, _)| *file),
        );
        let absent = self.absent(&files);
        let text = |file: usize| self.sources[file].stripped(&self.left_out(file, &calls), &absent);
        Cut(files.iter().map(|&file| (file, text(file))).collect())
    }

    /// The methods of a file's containers that nothing calls. Public helpers stay, as in SETTE.
    fn left_out(&self, file: usize, calls: &BTreeSet<(&str, &str)>) -> Vec<&Part> {
        let source = &self.sources[file];
        let containers = Vec::from_iter(source.containers());
        Vec::from_iter(source.methods.iter().filter(|method| {
            let Some(owner) = method.owner.filter(|owner| containers.contains(owner)) else {
                return false;
            };
            let (class, name) = (&source.types[owner].name[..], &method.name[..]);
            let is_called = calls.contains(&(class, name)) || calls.contains(&("", name));
            name != class && !is_called && !source.bears(method, NOT_SNIPPET)
        }))
    }

    /// Compiles a snippet's cut. A failure is the harness's, since the whole project has compiled.
    pub(crate) fn isolate(&self, snippet: &Snippet) -> Result<Isolated, Error> {
        let cut = self.cut(snippet);
        let dir = camino_tempfile::tempdir_in(self.scratch.path()).at(self.scratch.path())?;
        let (release, own) = (
            self.release(snippet),
            cut.0
                .iter()
                .filter(|(file, _)| !self.shared.releases.contains_key(file)),
        );
        let unit = |(&file, text): (&usize, &String)| {
            Unit::write(
                file,
                dir.path().join(&self.sources[file].path),
                text,
                release,
                false,
            )
        };
        let units = own.map(unit).collect::<Result<Vec<_>, _>>()?;
        let built = build(
            &self.lab,
            &units,
            &self.surroundings(),
            &dir.path().join("classes"),
        )?;
        match built
            .failures
            .iter()
            .flat_map(|(&file, messages)| self.uncompilable(file, messages, release))
            .next()
        {
            Some(cause) => Err(Error::Refused(format!(
                "it does not compile without the other snippets: {cause}"
            ))),
            None => Ok(Isolated { cut, dir, built }),
        }
    }

    fn surroundings(&self) -> Vec<Utf8PathBuf> {
        let shared = self.scratch.path().join(SHARED).join("classes");
        [vec![shared], self.libraries.classpath(&self.libraries.dir)].concat()
    }

    /// For running a snippet's tests.
    pub(crate) fn classpath(&self, isolated: &Isolated) -> Vec<Utf8PathBuf> {
        [
            vec![isolated.dir.path().join("classes")],
            self.surroundings(),
        ]
        .concat()
    }

    /// The classes that one of a cut's files has.
    pub(crate) fn classes<'a>(&'a self, isolated: &'a Isolated, file: usize) -> &'a [String] {
        let found = isolated
            .built
            .classes
            .get(&file)
            .or(self.shared.classes.get(&file));
        found.map_or(&[], Vec::as_slice)
    }

    /// Writes a tool's copy into the folders `src` and `bin`.
    pub(crate) fn hand_over(
        &self,
        snippet: &Snippet,
        isolated: &Isolated,
        [src, bin]: [&Utf8Path; 2],
    ) -> Result<(), Error> {
        let (class, method) = (&snippet.class, &snippet.method().name);
        let parameters = snippet.parameters.join(",");
        let aim = format!("format=1\nclass={class}\nmethod={method}\nparameters={parameters}\n");
        write(&src.join(AIM), aim)?;
        let folders = self.classpath(isolated);
        for (&file, text) in &isolated.cut.0 {
            write(&src.join(self.sources[file].place()), text)?;
            let from = &folders[usize::from(self.shared.releases.contains_key(&file))];
            for class in self.classes(isolated, file) {
                let name = class.replace('.', "/") + ".class";
                write(
                    &bin.join(&name),
                    fs::read(from.join(&name)).at(from.join(&name))?,
                )?;
            }
        }
        Ok(())
    }
}
