//! Opening a project, with every violation found in one go.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use include_dir::{Dir, include_dir};
use tiltyard_contest::{Event, Progress};
use tiltyard_files::At;
use tiltyard_jvm::Jdk;

use super::build::{Built, Unit, build};
use super::layout::{LIBRARY_SOURCES, Layout, SOURCES};
use super::rules::Rules;
use super::{Java, Libraries, Links, Project, Snippet, name_of, open_lab};
use crate::source::{REQUIRED, Source};
use crate::{Error, Options, Violation};

static CATALOGUE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/catalogue");
/// SETTE's annotations and input classes.
static SUPPORT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/java");

pub(super) const WHOLE: &str = "whole";
/// What SETTE's own projects are compiled for, whatever their containers ask.
const USUAL_JAVA: u32 = 8;

impl Project {
    /// Tools get classes for Java 8, or for their `max_java` if that is older and the JDK knows it.
    pub(crate) fn open(
        options: &Options,
        mut java: Java,
        max_java: Option<u32>,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let mut violations = Vec::new();
        let unpacked = camino_tempfile::tempdir().at("the temporary folder")?;
        let dir = match &options.project {
            Some(dir) => dir.canonicalize_utf8().at(dir)?,
            None => unpack(&CATALOGUE, unpacked.path().join("catalogue"))?,
        };
        let layout = Layout::read(&dir, &mut violations)?;
        if layout.has_gaps {
            return Err(Error::violations(&name_of(&dir), violations));
        }
        let newest = layout
            .sources
            .iter()
            .filter_map(Source::java)
            .max()
            .unwrap_or_default();
        if let Java::AtLeast(jdk) = &mut java
            && let Some(newer) = (jdk.feature() < newest)
                .then(|| Jdk::find(|feature| feature >= newest))
                .flatten()
        {
            *jdk = newer;
        }
        let (lab, jdk) = open_lab(&java, options, progress)?;
        progress(Event::Waiting(&format!(
            "compiling {} with JDK {}",
            name_of(&dir),
            jdk.feature()
        )));
        let scratch = lab.scratch()?;
        let oldest_known = match jdk.feature() {
            ..12 => 6,
            12..20 => 7,
            _ => USUAL_JAVA,
        };
        if let Some(most) = max_java.filter(|&most| most < oldest_known) {
            return Err(Error::Refused(format!(
                "the tool takes Java {most}, for which JDK {} cannot compile; name an older JDK with --java",
                jdk.feature()
            )));
        }
        let mut project = Self {
            name: name_of(&dir),
            libraries: Libraries::gather(
                &dir,
                &layout,
                &jdk,
                scratch.path().join("lib"),
                &mut violations,
            )?,
            links: Links::of(&layout.sources),
            sources: layout.sources,
            snippets: Vec::new(),
            shared: Built::default(),
            oldest: max_java.unwrap_or(USUAL_JAVA).min(USUAL_JAVA),
            dir,
            scratch,
            lab,
            jdk,
        };
        project.build_library(&mut violations)?;
        let built = project.build_whole(&mut violations)?;
        project.find_snippets(&built, &mut violations)?;
        if !violations.is_empty() {
            return Err(Error::violations(&project.name, violations));
        }
        project.share(&built)?;
        Ok(project)
    }

    fn build_library(&mut self, violations: &mut Vec<Violation>) -> Result<(), Error> {
        let own = self
            .sources
            .iter()
            .enumerate()
            .filter(|(_, source)| source.path.starts_with(LIBRARY_SOURCES));
        let unit = |(file, source): (usize, &Source)| {
            Unit::write(
                file,
                self.scratch.path().join(&source.path),
                &source.text,
                self.oldest,
                false,
            )
        };
        let units = own.map(unit).collect::<Result<Vec<_>, _>>()?;
        if !units.is_empty() {
            let dir = &self.libraries.dir;
            let built = build(
                &self.lab,
                &units,
                &self.libraries.classpath(dir),
                &dir.join("classes"),
            )?;
            violations.extend(
                built
                    .failures
                    .iter()
                    .flat_map(|(&file, messages)| self.uncompilable(file, messages, self.oldest)),
            );
            self.libraries.entries.push("classes".into());
        }
        Ok(())
    }

    /// A container is compiled for the Java that it asks for, and another file for the oldest that
    /// a container which uses it asks for, or failing that for a newer one.
    fn build_whole(&self, violations: &mut Vec<Violation>) -> Result<Built, Error> {
        let (dir, mut releases) = (self.scratch.path().join(WHOLE), BTreeMap::new());
        let by_name: HashMap<_, _> = self
            .sources
            .iter()
            .enumerate()
            .filter_map(|(file, source)| Some((source.path.file_stem()?, file)))
            .collect();
        for (file, source) in self.sources.iter().enumerate() {
            let Some(java) = source.java().map(|java| java.max(USUAL_JAVA)) else {
                continue;
            };
            let inputs = tiltyard_jvm::JavaTokens::of(&source.text)
                .filter_map(|word| by_name.get(word).copied());
            for used in BTreeSet::from_iter(inputs.chain([file]))
                .into_iter()
                .flat_map(|file| self.links.reach(file))
            {
                releases
                    .entry(used)
                    .and_modify(|release| *release = java.min(*release))
                    .or_insert(java);
            }
        }
        let support = unpack(&SUPPORT, dir.join("support"))?;
        let mut units = Vec::from_iter(
            tiltyard_files::plain_files(&support)?
                .into_iter()
                .zip(self.sources.len()..)
                .map(|(path, file)| Unit {
                    file,
                    path: support.join(path),
                    release: USUAL_JAVA,
                    floats: false,
                }),
        );
        let mut too_new = false;
        for (file, source) in self
            .sources
            .iter()
            .enumerate()
            .filter(|(_, source)| !source.path.starts_with(LIBRARY_SOURCES))
        {
            let asked = source.java().map(|java| java.max(USUAL_JAVA));
            let release = asked.or(releases.get(&file).copied()).unwrap_or(USUAL_JAVA);
            too_new |= release > self.jdk.feature();
            if release <= self.jdk.feature() {
                units.push(Unit::write(
                    file,
                    dir.join(&source.path),
                    &source.text,
                    release,
                    asked.is_none(),
                )?);
            }
        }
        let built = build(
            &self.lab,
            &units,
            &self.libraries.classpath(&self.libraries.dir),
            &self.whole(),
        )?;
        // A file that no container names may be one that only a newer JDK compiles.
        let failed = units.iter().filter(|unit| {
            unit.file < self.sources.len() && (!too_new || releases.contains_key(&unit.file))
        });
        let failed = failed.filter_map(|unit| Some((unit, built.failures.get(&unit.file)?)));
        let found = Vec::from_iter(
            failed
                .flat_map(|(unit, messages)| self.uncompilable(unit.file, messages, unit.release)),
        );
        // What merely misses a class that did not compile would bury the cause.
        let lost = BTreeSet::from_iter(
            built
                .failures
                .keys()
                .filter_map(|&file| self.sources.get(file)?.path.file_stem()),
        );
        let follows = |one: &Violation| {
            one.rule.split_once("symbol: ").is_some_and(|(_, rest)| {
                rest.split_whitespace()
                    .nth(1)
                    .is_some_and(|name| lost.contains(name))
            })
        };
        let has_cause = !found.iter().all(follows);
        violations.extend(found.into_iter().filter(|one| !(has_cause && follows(one))));
        Ok(built)
    }

    pub(super) fn uncompilable(
        &self,
        file: usize,
        messages: &[String],
        release: u32,
    ) -> Vec<Violation> {
        Vec::from_iter(messages.iter().map(|message| {
            let numbered = message
                .strip_prefix("line ")
                .and_then(|rest| rest.split_once(": "));
            let (line, text) = numbered.map_or((None, &message[..]), |(line, text)| {
                (line.parse().ok(), text)
            });
            let text = Vec::from_iter(text.split_whitespace()).join(" ");
            let mend = if text.contains("-source") {
                "; raise the container's requiredJavaVersion"
            } else {
                ""
            };
            Violation::new(
                &self.sources[file].path,
                line,
                format!("it must compile for Java {release}: {text}{mend}"),
            )
        }))
    }

    fn find_snippets(
        &mut self,
        built: &Built,
        violations: &mut Vec<Violation>,
    ) -> Result<(), Error> {
        let own = built.classes.range(..self.sources.len());
        let (files, names): (Vec<_>, Vec<_>) = own
            .flat_map(|(&file, classes)| classes.iter().map(move |class| (file, &class[..])))
            .unzip();
        let described = self.lab.describe(&self.whole(), &names)?;
        let all = || files.iter().copied().zip(&described);
        let mut rules = Rules {
            sources: &self.sources,
            classes: all()
                .map(|(file, class)| (&class.name[..], (file, class)))
                .collect(),
            violations,
        };
        let checked = all().filter(|(file, _)| self.sources[*file].path.starts_with(SOURCES));
        let mut snippets =
            Vec::from_iter(checked.flat_map(|(file, class)| rules.apply(file, class)));
        for snippet in &mut snippets {
            let is_native = |&file: &usize| {
                self.sources[file]
                    .line_with(|token| token == "native")
                    .is_some()
            };
            let needs_c = || {
                self.links
                    .reach(snippet.method().file)
                    .iter()
                    .any(is_native)
            };
            snippet.obstacle = self.libraries.obstacle.clone().filter(|_| needs_c());
        }
        snippets.extend((0..self.sources.len()).flat_map(|file| self.beyond_the_jdk(file)));
        snippets.sort_by(|a, b| (&a.package, &a.id).cmp(&(&b.package, &b.id)));
        let mut seen = HashMap::new();
        for snippet in &snippets {
            if let Some(other) = seen.insert(&snippet.id, &snippet.class) {
                let (span, rule) = (
                    snippet.method(),
                    format!("an id must be unique, and {other} has a {} too", snippet.id),
                );
                violations.push(Violation::new(
                    &self.sources[span.file].path,
                    Some(*span.lines.start()),
                    rule,
                ));
            }
        }
        self.snippets = snippets;
        Ok(())
    }

    /// The snippets of a file that is written for a newer Java than the JDK's.
    fn beyond_the_jdk(&self, file: usize) -> Vec<Snippet> {
        let (source, found) = (&self.sources[file], self.jdk.feature());
        let Some(java) = source.java().filter(|&java| java > found) else {
            return Vec::new();
        };
        let marked = source
            .methods
            .iter()
            .filter(|method| source.bears(method, REQUIRED));
        Vec::from_iter(marked.filter_map(|method| {
            let element = |name| {
                Some(
                    source
                        .element(&source.types[method.owner?], name)
                        .unwrap_or_default(),
                )
            };
            let mut snippet =
                Snippet::outlined(file, source, method, element("category")?, element("goal")?);
            snippet.obstacle = Some(format!(
                "they need Java {java}, and the JDK is {found}; name a newer one with --java"
            ));
            Some(snippet)
        }))
    }
}

fn unpack(files: &Dir<'_>, dir: Utf8PathBuf) -> Result<Utf8PathBuf, Error> {
    std::fs::create_dir_all(&dir)
        .and_then(|()| files.extract(&dir))
        .at(Utf8Path::new(&dir))?;
    Ok(dir)
}
