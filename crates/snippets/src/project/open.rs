//! Opening a project, with every violation found in one go.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8PathBuf;
use include_dir::{Dir, include_dir};
use tiltyard_contest::steps::measure;
use tiltyard_files::At;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{Measurer, Settings};
use tiltyard_results::{Event, Progress};
use tiltyard_source::JavaTokens;

use super::build::{BuildResult, FileToCompile, build};
use super::class::CompiledClass;
use super::layout::{LIBRARY_SOURCES, ProjectFiles, SOURCES, in_folder};
use super::rules;
use super::{JdkChoice, Libraries, Project, References, Snippet, WHOLE};
use crate::source::{JavaFile, REQUIRED};
use crate::{Error, Options, Violation};

static CATALOGUE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/catalogue");
/// SETTE's annotations and input classes.
static SUPPORT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/java");

/// What SETTE's own projects are compiled for, whatever their containers ask.
const USUAL_JAVA: u32 = 8;

impl Project {
    /// Tools get classes for Java 8, or for their `max_java` if that is older and the JDK knows it.
    pub(crate) fn open(
        options: &Options,
        mut java: JdkChoice,
        max_java: Option<u32>,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let mut violations = Vec::new();
        let unpacked = camino_tempfile::tempdir().at("the temporary folder")?;
        let dir = match &options.project {
            Some(dir) => dir.canonicalize_utf8().at(dir)?,
            None => unpack(&CATALOGUE, unpacked.path().join("catalogue"))?,
        };
        let layout = ProjectFiles::read(&dir, &mut violations)?;
        let name = dir.file_name().unwrap_or("snippets").to_owned();
        let refusal = |mut violations: Vec<Violation>| {
            for violation in &mut violations {
                if let Some(real) = layout.borrowed.get(&violation.file) {
                    violation.file.clone_from(real);
                }
            }
            Error::violations(&name, violations)
        };
        if layout.has_unreadable {
            return Err(refusal(violations));
        }
        let newest = layout.sources.iter().filter_map(JavaFile::java).max();
        if let JdkChoice::AtLeast(jdk) = &mut java
            && let Some(newest) = newest.filter(|&newest| jdk.feature() < newest)
            && let Some(newer) = Jdk::find(|feature| feature >= newest)
        {
            *jdk = newer;
        }
        let (JdkChoice::Named(jdk) | JdkChoice::Usual(jdk) | JdkChoice::AtLeast(jdk)) = &java;
        let is_default = matches!(java, JdkChoice::Usual(_))
            && Jdk::choose(None).is_ok_and(|default| default == *jdk);
        let settings = Settings {
            test_limit: options.test_limit,
            ..Settings::default()
        };
        let toolkit = measure::toolkit(jdk, progress)?;
        let mut measurer = Measurer::open(toolkit, (!is_default).then(|| jdk.clone()), settings)?;
        if let Some(layers) = options.layers {
            measurer = measurer.with_layers(layers);
        }
        let activity = format!("compiling {name} with JDK {}", jdk.feature());
        progress(Event::Waiting(&activity));
        let scratch = measurer.scratch()?;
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
        let lib = scratch.path().join("lib");
        let mut project = Self {
            name: name.clone(),
            borrowed: layout
                .borrowed
                .values()
                .map(|file| dir.join(file))
                .collect(),
            libraries: Libraries::gather(&dir, &layout, jdk, lib, &mut violations)?,
            references: References::of(&layout.sources),
            sources: layout.sources,
            snippets: Vec::new(),
            shared: BuildResult::default(),
            oldest: max_java.unwrap_or(USUAL_JAVA).min(USUAL_JAVA),
            dir,
            scratch,
            measurer,
            jdk: jdk.clone(),
        };
        project.build_library(&mut violations)?;
        let built = project.build_whole(&mut violations)?;
        project.find_snippets(&built, &mut violations)?;
        if !violations.is_empty() {
            return Err(refusal(violations));
        }
        project.share(&built)?;
        Ok(project)
    }

    fn build_library(&mut self, violations: &mut Vec<Violation>) -> Result<(), Error> {
        let mut units = Vec::new();
        for (file, source) in in_folder(&self.sources, LIBRARY_SOURCES) {
            let path = self.scratch.path().join(&source.path);
            units.push(FileToCompile::write(file, path, &source.text, self.oldest)?);
        }
        if !units.is_empty() {
            let classpath = self.libraries.classpath(&self.libraries.dir);
            let classes = self.libraries.dir.join("classes");
            let built = build(&self.measurer, &units, &classpath, &classes)?;
            violations.extend(self.compile_errors(&built, self.oldest));
            self.libraries.entries.push("classes".into());
        }
        Ok(())
    }

    /// For each file that a container uses, the oldest Java that such a container asks for.
    fn releases_by_use(&self) -> BTreeMap<usize, u32> {
        let sources = || self.sources.iter().enumerate();
        let stems = sources().filter_map(|(file, source)| Some((source.path.file_stem()?, file)));
        let by_name: HashMap<_, _> = stems.collect();
        let mut releases = BTreeMap::new();
        for (file, source) in sources() {
            let Some(java) = source.java().map(|java| java.max(USUAL_JAVA)) else {
                continue;
            };
            let inputs = JavaTokens::of(&source.text).filter_map(|word| by_name.get(word).copied());
            let named = BTreeSet::from_iter(inputs.chain([file]));
            for used in named
                .into_iter()
                .flat_map(|file| self.references.reachable(file))
            {
                let release = releases.entry(used).or_insert(java);
                *release = java.min(*release);
            }
        }
        releases
    }

    /// A container is compiled for the Java that it asks for. Another file is compiled for the Java
    /// of [`Self::releases_by_use`], or failing that for a newer one.
    fn build_whole(&self, violations: &mut Vec<Violation>) -> Result<BuildResult, Error> {
        let dir = self.scratch.path().join(WHOLE);
        let releases = self.releases_by_use();
        let support = unpack(&SUPPORT, dir.join("support"))?;
        let mut units = Vec::new();
        for (file, path) in (self.sources.len()..).zip(tiltyard_files::plain_files(&support)?) {
            units.push(FileToCompile {
                file,
                path: support.join(path),
                release: USUAL_JAVA,
                may_use_newer: false,
            });
        }
        let mut too_new = false;
        for (file, source) in self.sources.iter().enumerate() {
            if source.path.starts_with(LIBRARY_SOURCES) {
                continue;
            }
            let asked = source.java().map(|java| java.max(USUAL_JAVA));
            let release = asked.or(releases.get(&file).copied()).unwrap_or(USUAL_JAVA);
            too_new |= release > self.jdk.feature();
            if release <= self.jdk.feature() {
                let mut unit =
                    FileToCompile::write(file, dir.join(&source.path), &source.text, release)?;
                unit.may_use_newer = asked.is_none();
                units.push(unit);
            }
        }
        let classpath = self.libraries.classpath(&self.libraries.dir);
        let built = build(&self.measurer, &units, &classpath, &self.whole())?;

        let mut found = Vec::new();
        for unit in units.iter().filter(|unit| unit.file < self.sources.len()) {
            // A file that no container names may be one that only a newer JDK compiles.
            if !too_new || releases.contains_key(&unit.file) {
                let messages = built.failures.get(&unit.file).into_iter().flatten();
                found.extend(messages.map(|it| self.compile_error(unit.file, it, unit.release)));
            }
        }
        // Errors that only miss a class which did not compile would bury the cause.
        let stem = |&file: &usize| self.sources.get(file)?.path.file_stem();
        let lost = BTreeSet::from_iter(built.failures.keys().filter_map(stem));
        let follows = |one: &Violation| {
            let symbol = one.rule.split_once("symbol: ").unwrap_or_default().1;
            let name = symbol.split_whitespace().nth(1);
            name.is_some_and(|name| lost.contains(name))
        };
        let has_cause = !found.iter().all(follows);
        violations.extend(found.into_iter().filter(|one| !(has_cause && follows(one))));
        Ok(built)
    }

    /// Every message of the compiler, for files that were all compiled for Java `release`.
    pub(super) fn compile_errors(&self, built: &BuildResult, release: u32) -> Vec<Violation> {
        let mut all = Vec::new();
        for (&file, messages) in &built.failures {
            all.extend(
                messages
                    .iter()
                    .map(|it| self.compile_error(file, it, release)),
            );
        }
        all
    }

    fn compile_error(&self, file: usize, message: &str, release: u32) -> Violation {
        let numbered = message
            .strip_prefix("line ")
            .and_then(|rest| rest.split_once(": "));
        let (line, text) = numbered.unwrap_or(("", message));
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        let mut rule = format!("it must compile for Java {release}: {text}");
        if text.contains("-source") {
            rule += "; raise the container's requiredJavaVersion";
        }
        Violation::new(&self.sources[file].path, line.parse().ok(), rule)
    }

    fn find_snippets(
        &mut self,
        built: &BuildResult,
        violations: &mut Vec<Violation>,
    ) -> Result<(), Error> {
        let own = built.classes.range(..self.sources.len());
        let (files, names): (Vec<_>, Vec<_>) = own
            .flat_map(|(&file, classes)| classes.iter().map(move |class| (file, &class[..])))
            .unzip();
        let described = self.measurer.describe(&self.whole(), &names)?;
        let classes = files
            .into_iter()
            .zip(&described)
            .map(|(file, declaration)| CompiledClass {
                file,
                source: &self.sources[file],
                declaration,
            });
        let classes = Vec::from_iter(classes);
        let by_name = classes.iter().map(|class| (class.name(), *class)).collect();
        let mut snippets = Vec::new();
        for &class in &classes {
            if class.source.path.starts_with(SOURCES) {
                snippets.extend(rules::apply(class, &by_name, violations));
            }
        }
        let is_native = |&file: &usize| self.sources[file].line_with(|it| it == "native").is_some();
        for snippet in &mut snippets {
            let file = snippet.method().file;
            let needs_c = |_: &String| self.references.reachable(file).iter().any(is_native);
            snippet.skip_reason = self.libraries.skip_reason.clone().filter(needs_c);
        }
        snippets.extend((0..self.sources.len()).flat_map(|file| self.too_new_snippets(file)));
        snippets.sort_by(|a, b| (&a.package, &a.id).cmp(&(&b.package, &b.id)));
        let mut seen = HashMap::new();
        for snippet in &snippets {
            if let Some(other) = seen.insert(&snippet.id, &snippet.class) {
                let rule = format!("an id must be unique, and {other} has a {} too", snippet.id);
                violations.push(self.violation(snippet, rule));
            }
        }
        self.snippets = snippets;
        Ok(())
    }

    /// The snippets of a file that is written for a newer Java than the JDK's.
    fn too_new_snippets(&self, file: usize) -> Vec<Snippet> {
        let source = &self.sources[file];
        let found = self.jdk.feature();
        let Some(java) = source.java().filter(|&java| java > found) else {
            return Vec::new();
        };
        let methods = source.methods.iter();
        let marked = methods.filter(|method| source.has_annotation(method, REQUIRED));
        Vec::from_iter(marked.filter_map(|method| {
            let container = &source.types[method.owner?];
            let element = |name| source.element(container, name).unwrap_or_default();
            let mut snippet =
                Snippet::from_source(file, source, method, element("category"), element("goal"));
            snippet.skip_reason = Some(format!(
                "they need Java {java}, and the JDK is {found}; name a newer one with --java"
            ));
            Some(snippet)
        }))
    }
}

fn unpack(files: &Dir<'_>, dir: Utf8PathBuf) -> Result<Utf8PathBuf, Error> {
    std::fs::create_dir_all(&dir).at(&dir)?;
    files.extract(&dir).at(&dir)?;
    Ok(dir)
}
