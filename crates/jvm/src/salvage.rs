//! Compiles repaired copies of the files that the compiler has refused.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::json;
use tiltyard_files::At;
use tiltyard_results::metrics::Repair;
use tiltyard_source::{CompilerError, RepairedSource, outline};

use crate::embedded::write_file;
use crate::suite_build::SuiteBuild;
use crate::{CompilerOutput, Error};

/// A file that still has errors after this many repairs in a row is given up.
const MOST_ROUNDS: usize = 100;

/// What one call of the compiler found; see `Diagnose.java`.
#[derive(Deserialize)]
struct Diagnosis {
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

/// By the path of each copy.
type Candidates = BTreeMap<Utf8PathBuf, Candidate>;

/// Moves what it can from the dropped files to the classes. Returns the repairs of those files.
pub(crate) fn salvage(
    build: &SuiteBuild<'_>,
    compiled: &mut CompilerOutput,
) -> Result<Vec<Repair>, Error> {
    let scratch = build.context.scratch()?;
    let mut candidates = candidates(build, compiled, scratch.path())?;
    // Parsing is quick, and shows one mistake of a file at a time.
    let mut unparsed = Vec::from_iter(candidates.keys().cloned());
    for _ in 0..MOST_ROUNDS {
        let errors = diagnose(build, &unparsed, true)?;
        unparsed = repair(&mut candidates, errors, |it, all| it.mend_syntax(&all[0]))?;
    }
    candidates.retain(|copy, _| !unparsed.contains(copy));
    for _ in 0..MOST_ROUNDS {
        let errors = diagnose(build, &Vec::from_iter(candidates.keys().cloned()), false)?;
        if errors.is_empty() {
            break;
        }
        repair(&mut candidates, errors, RepairedSource::drop_members)?;
    }

    let salvaged = build.compile(&Vec::from_iter(candidates.keys()))?;
    candidates.retain(|copy, _| !salvaged.dropped.contains_key(copy));
    for (class, copy) in salvaged.classes {
        let original = candidates.get(&copy).map(|it| it.original.clone());
        compiled.classes.extend(original.map(|file| (class, file)));
    }
    let mut repairs = Vec::new();
    for candidate in candidates.into_values() {
        compiled.dropped.remove(&candidate.original);
        repairs.extend(candidate.source.repairs);
    }
    repairs.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    Ok(repairs)
}

/// Copies the dropped files into `dir`, with a name of its own for each type.
fn candidates(
    build: &SuiteBuild<'_>,
    compiled: &CompilerOutput,
    dir: &Utf8Path,
) -> Result<Candidates, Error> {
    let mut taken = HashSet::<String>::from_iter(compiled.classes.keys().cloned());
    let mut all = Candidates::new();
    for (number, file) in compiled.dropped.keys().enumerate() {
        let mut source = RepairedSource::new(&build.sources.name(file), &fs::read(file).at(file)?);
        let found = outline(source.text());
        for name in found.types {
            if !taken.insert(name.clone()) {
                let free = (2..).map(|count| format!("{name}_{count}"));
                let free = free.into_iter().find(|it| taken.insert(it.clone()));
                let simple = |name: &str| name.rsplit('.').next().unwrap_or(name).to_owned();
                source.rename(&simple(&name), &simple(&free.unwrap_or_default()));
            }
        }
        let candidate = Candidate {
            original: file.clone(),
            had_tests: found.tests > 0,
            folder: dir.join(number.to_string()),
            source,
        };
        candidate.enter(&mut all)?;
    }
    Ok(all)
}

impl Candidate {
    /// Writes its copy and returns the path, unless nothing of worth is left.
    fn enter(self, all: &mut Candidates) -> Result<Option<Utf8PathBuf>, Error> {
        let left = outline(self.source.text());
        if left.types.is_empty() || self.had_tests && left.tests == 0 {
            return Ok(None);
        }
        let copy = self.folder.join(self.source.file_name());
        write_file(&copy, self.source.text())?;
        all.insert(copy.clone(), self);
        Ok(Some(copy))
    }
}

/// Mends each file that has errors, and gives up those that cannot be. Returns the mended copies.
fn repair(
    candidates: &mut Candidates,
    errors: BTreeMap<Utf8PathBuf, Vec<(usize, String)>>,
    mend: fn(&mut RepairedSource, &[CompilerError]) -> bool,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let mut mended = Vec::new();
    for (copy, errors) in errors {
        let error = |(position, message)| CompilerError { position, message };
        let errors = Vec::from_iter(errors.into_iter().map(error));
        if let Some(mut candidate) = candidates.remove(&copy)
            && mend(&mut candidate.source, &errors)
        {
            mended.extend(candidate.enter(candidates)?);
        }
    }
    Ok(mended)
}

fn diagnose(
    build: &SuiteBuild<'_>,
    files: &[Utf8PathBuf],
    only_syntax: bool,
) -> Result<BTreeMap<Utf8PathBuf, Vec<(usize, String)>>, Error> {
    if files.is_empty() {
        return Ok(BTreeMap::new());
    }
    let classpath = [vec![build.classes.path().into()], build.class_path.all()].concat();
    let request = json!({ "files": files, "classpath": classpath, "only_syntax": only_syntax });
    let jdk = build.class_path.jdk;
    let diagnosis: Diagnosis = build.context.call(jdk, "diagnose", &request)?;
    Ok(diagnosis.errors)
}
