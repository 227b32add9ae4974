//! Compiles repaired copies of the files that the compiler has refused.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use encoding_rs::{Encoding, UTF_8};
use serde::Deserialize;
use serde_json::json;
use tiltyard_files::At;
use tiltyard_jdk::write_file;
use tiltyard_results::metrics::Repair;
use tiltyard_source::{CompilerError, JavaTokens, RepairedSource, outline};

use crate::suite_build::SuiteBuild;
use crate::{CompilerOutput, Error};

/// A file that still has errors after this many repairs in a row is given up.
const MOST_ROUNDS: usize = 100;
/// As many as are kept of the compiler's own.
const MOST_MESSAGES: usize = 10;

/// What one call of the compiler found; see `Diagnose.java`.
#[derive(Deserialize)]
struct Diagnosis {
    /// By file, each with its position.
    errors: BTreeMap<Utf8PathBuf, Vec<(usize, String)>>,
}

/// A file that may yet be salvaged.
struct Candidate {
    original: Utf8PathBuf,
    had_tests: bool,
    /// Its own, since several copies may need the same name.
    folder: Utf8PathBuf,
    source: RepairedSource,
}

struct Salvage<'a> {
    build: &'a SuiteBuild<'a>,
    compiled: &'a mut CompilerOutput,
    /// By the path of each copy.
    candidates: BTreeMap<Utf8PathBuf, Candidate>,
}

/// Moves what it can from the dropped files to the classes. Returns the repairs of those files.
pub(crate) fn salvage(
    build: &SuiteBuild<'_>,
    compiled: &mut CompilerOutput,
) -> Result<Vec<Repair>, Error> {
    let scratch = build.context.scratch()?;
    let mut salvage = Salvage {
        build,
        compiled,
        candidates: BTreeMap::new(),
    };
    salvage.copy_dropped_files(scratch.path())?;

    // Parsing is quick, and shows one mistake of a file at a time.
    let mut unparsed = salvage.all();
    for _ in 0..MOST_ROUNDS {
        unparsed = salvage.repair(&unparsed, true)?;
    }
    salvage
        .candidates
        .retain(|copy, _| !unparsed.contains(copy));

    // A file without errors is looked at again only if another may need it, or it another.
    let linked = salvage.linked();
    let mut open = salvage.all();
    for _ in 0..MOST_ROUNDS {
        let before = salvage.candidates.len();
        open = salvage.repair(&open, false)?;
        if open.is_empty() && salvage.candidates.len() == before {
            break;
        }
        let others = salvage
            .candidates
            .iter()
            .filter(|(copy, it)| linked.contains(&it.original) && !open.contains(copy));
        open.extend(Vec::from_iter(others.map(|(copy, _)| copy.clone())));
    }
    salvage.compile()
}

impl Salvage<'_> {
    fn all(&self) -> Vec<Utf8PathBuf> {
        self.candidates.keys().cloned().collect()
    }

    /// Copies them into `dir`, with a name of its own for each type.
    fn copy_dropped_files(&mut self, dir: &Utf8Path) -> Result<(), Error> {
        let mut taken = HashSet::<String>::from_iter(self.compiled.classes.keys().cloned());
        let dropped = Vec::from_iter(self.compiled.dropped.keys().cloned());
        let encoding = self.build.suite.encoding.as_ref();
        let encoding = encoding.and_then(|name| Encoding::for_label(name.as_bytes()));
        for (number, file) in dropped.into_iter().enumerate() {
            let mut bytes = fs::read(&file).at(&file)?;
            if let Some(encoding) = encoding.filter(|it| *it != UTF_8) {
                bytes = encoding.decode(&bytes).0.into_owned().into_bytes();
            }
            let mut source = RepairedSource::new(&self.build.sources.name(&file), &bytes);
            let found = outline(source.text());
            for name in found.types {
                if !taken.insert(name.clone()) {
                    let mut others = (2..).map(|count| format!("{name}_{count}"));
                    let free = others
                        .find(|it| taken.insert(it.clone()))
                        .unwrap_or_default();
                    source.rename(simple_name(&name), simple_name(&free));
                }
            }
            self.enter(Candidate {
                original: file,
                had_tests: found.tests > 0,
                folder: dir.join(number.to_string()),
                source,
            })?;
        }
        Ok(())
    }

    /// The originals of the candidates that name a type of another, or whose type another names.
    fn linked(&self) -> HashSet<Utf8PathBuf> {
        let mut declaring = HashMap::<String, Vec<&Utf8PathBuf>>::new();
        for candidate in self.candidates.values() {
            for name in outline(candidate.source.text()).types {
                declaring
                    .entry(simple_name(&name).into())
                    .or_default()
                    .push(&candidate.original);
            }
        }
        let mut linked = HashSet::new();
        for candidate in self.candidates.values() {
            let named =
                JavaTokens::of(candidate.source.text()).filter_map(|word| declaring.get(word));
            for &other in named
                .flatten()
                .filter(|&&other| *other != candidate.original)
            {
                linked.extend([other.clone(), candidate.original.clone()]);
            }
        }
        linked
    }

    /// Writes a candidate's copy and returns the path, unless nothing of worth is left.
    fn enter(&mut self, candidate: Candidate) -> Result<Option<Utf8PathBuf>, Error> {
        let left = outline(candidate.source.text());
        if left.types.is_empty() || candidate.had_tests && left.tests == 0 {
            self.give_up(candidate, None);
            return Ok(None);
        }
        let copy = candidate.folder.join(candidate.source.file_name());
        write_file(&copy, candidate.source.text())?;
        self.candidates.insert(copy.clone(), candidate);
        Ok(Some(copy))
    }

    /// The file stays dropped. Its first messages may be about its fence or its name, which were not
    /// what decided that.
    fn give_up(&mut self, candidate: Candidate, last: Option<String>) {
        let repairs = candidate.source.repairs.iter();
        let reasons = repairs.filter_map(|it| Some(format!("line {}: {}", it.line?, it.reason)));
        let reasons = Vec::from_iter(last.into_iter().chain(reasons).take(MOST_MESSAGES));
        if !reasons.is_empty() {
            self.compiled.dropped.insert(candidate.original, reasons);
        }
    }

    /// Mends those of the copies that have errors, and returns the ones that are left of them.
    fn repair(
        &mut self,
        copies: &[Utf8PathBuf],
        only_syntax: bool,
    ) -> Result<Vec<Utf8PathBuf>, Error> {
        if copies.is_empty() {
            return Ok(Vec::new());
        }
        let build = self.build;
        let classpath = [vec![build.classes.path().into()], build.class_path.all()].concat();
        let request =
            json!({ "files": copies, "classpath": classpath, "only_syntax": only_syntax });
        let diagnosis: Diagnosis =
            build
                .context
                .call(build.class_path.jdk, "diagnose", &request)?;
        let mut mended = Vec::new();
        for (copy, errors) in diagnosis.errors {
            let error = |(position, message)| CompilerError { position, message };
            let errors = Vec::from_iter(errors.into_iter().map(error));
            let Some((mut candidate, first)) = self.candidates.remove(&copy).zip(errors.first())
            else {
                continue;
            };
            let is_mended = match only_syntax {
                true => candidate.source.mend_syntax(first),
                false => candidate.source.drop_members(&errors),
            };
            match is_mended {
                true => mended.extend(self.enter(candidate)?),
                false => self.give_up(candidate, Some(first.message.clone())),
            }
        }
        Ok(mended)
    }

    fn compile(mut self) -> Result<Vec<Repair>, Error> {
        let salvaged = self
            .build
            .compile(&Vec::from_iter(self.candidates.keys()), None)?;
        for (copy, messages) in salvaged.dropped {
            let original = self.candidates.remove(&copy).map(|it| it.original);
            self.compiled
                .dropped
                .extend(original.map(|file| (file, messages)));
        }
        for (class, copy) in salvaged.classes {
            let original = self.candidates.get(&copy).map(|it| it.original.clone());
            self.compiled
                .classes
                .extend(original.map(|file| (class, file)));
        }
        let mut repairs = Vec::new();
        for candidate in self.candidates.into_values() {
            self.compiled.dropped.remove(&candidate.original);
            repairs.extend(candidate.source.repairs);
        }
        repairs.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        Ok(repairs)
    }
}

fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}
