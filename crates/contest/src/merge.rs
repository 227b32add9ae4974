//! Finding the runs whose transcripts are to be merged.

use std::collections::{HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_scoring::{Row, Status};

use crate::Error;
use crate::campaign::fingerprint::Fingerprints;
use crate::campaign::manifest::Manifest;
use crate::compute::Record;
use crate::generate::Generation;
use crate::results::{METRICS, Results, Run, TESTS, TRANSCRIPT};

pub(crate) const JUGES_TRANSCRIPT: &str = "transcript_metrics.csv";
/// Of one run's transcript, which has a row or a few.
pub(crate) const MOST_MIB: u64 = 16;

/// One run's part of a transcript.
#[derive(Debug)]
#[non_exhaustive]
pub struct Part {
    /// The run's folder.
    pub dir: Utf8PathBuf,
    /// Its own transcript, if it has one.
    pub file: Option<Utf8PathBuf>,
    /// The row of `?` that stands for it if that has no row; `None` outside a results folder.
    pub unmeasured: Option<Row>,
}

/// Every run below `dir`, in the order of their paths.
pub fn parts(dir: &Utf8Path) -> Result<Vec<Part>, Error> {
    let root = dir.canonicalize_utf8().at(dir)?;
    let mut parts = Vec::new();
    let mut tree = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
    while let Some(entry) = tree.next() {
        let entry = entry.at(dir)?;
        let Some(path) = Utf8Path::from_path(entry.path()).filter(|path| path.is_dir()) else {
            continue;
        };
        let hidden =
            entry.depth() > 0 && path.file_name().is_some_and(|name| name.starts_with('.'));
        let found = match Results::at(path) {
            _ if hidden => Vec::new(),
            Some(results) => samples(&results)?
                .iter()
                .map(|run| part(&run.dir, Some((&results, run))))
                .collect(),
            None if transcript(path).is_some() => {
                let results = path.parent().and_then(Results::at);
                let run = Run::at(path);
                vec![part(path, results.as_ref().zip(run.as_ref()))]
            }
            None => continue,
        };
        parts.extend(found);
        // What lies inside a run is the tool's, and may imitate anything.
        if entry.file_type().is_dir() {
            tree.skip_current_dir();
        }
    }
    if parts.is_empty() {
        return Err(Error::input(
            dir,
            "there is no run below it; name a folder that holds results_TOOL_BUDGET folders",
        ));
    }
    Ok(parts)
}

/// The runs of a results folder, without those that only repeat a stored suite.
pub(crate) fn samples(results: &Results) -> Result<Vec<Run>, Error> {
    let mut runs = results.runs()?;
    if is_one_suite(results) {
        let mut seen = HashSet::new();
        runs.retain(|run| seen.insert(run.benchmark.clone()));
    }
    Ok(runs)
}

/// Whether the folder is that of a campaign's tool with one stored suite for each class.
pub(crate) fn is_one_suite(results: &Results) -> bool {
    // Any other program may have a `manifest.json` beside results folders.
    let manifest = Manifest::read(&results.dir.with_file_name(""))
        .ok()
        .flatten();
    manifest.is_some_and(|manifest| manifest.is_one_suite(&results.tool))
}

impl Part {
    /// Its own transcript, unless that is too large to be one run's.
    pub fn bounded_file(&self) -> Result<Option<&Utf8Path>, Error> {
        match &self.file {
            Some(file) if file.metadata().at(file)?.len() > MOST_MIB << 20 => Err(Error::input(
                file,
                format!(
                    "it is larger than {MOST_MIB} MiB, and so not one run's transcript; remove the run's metrics/ and measure it again"
                ),
            )),
            file => Ok(file.as_deref()),
        }
    }
}

/// Two runs whose numbers cannot be compared, and why, if there are such.
pub fn mismatch(parts: &[Part]) -> Result<Option<String>, Error> {
    let mut first: Option<(&Utf8Path, Option<Record>)> = None;
    for part in parts.iter().filter(|part| part.file.is_some()) {
        let record = Record::read(&part.dir)?;
        let Some((dir, model)) = &first else {
            first = Some((&part.dir, record));
            continue;
        };
        let difference = match (model, &record) {
            (Some(model), Some(record)) => model.difference(record),
            (None, None) => None,
            _ => Some("only one of them by Tiltyard; JUGE has other mutants".into()),
        };
        if let Some(difference) = difference {
            return Ok(Some(format!(
                "{dir} and {} were measured differently ({difference})",
                part.dir
            )));
        }
    }
    Ok(None)
}

/// Two runs of one tool, budget and benchmark that have the same seed and the same tests, if there
/// are such. That happens when runs of two folders are renumbered and put together.
pub fn repeated_sample(parts: &[Part]) -> Option<String> {
    let mut earlier: HashMap<_, &Utf8Path> = HashMap::new();
    // An archive has no tests, so there the coverage decides.
    let suite = |run: &Utf8Path| {
        let metrics = run.join(METRICS).join("metrics.json");
        let record = crate::files::read_record::<serde_json::Value>(&metrics, u32::MAX, "");
        let coverage = record.ok().flatten().map(|mut it| it["coverage"].take());
        (
            Fingerprints::default().of_program(&run.join(TESTS)),
            coverage,
        )
    };
    let mut measured = parts.iter().filter(|part| part.file.is_some());
    measured.find_map(|Part { dir, .. }| {
        let results = dir.parent().and_then(Results::at)?;
        let benchmark = Run::at(dir)?.benchmark;
        let seed = crate::generate::recorded_seed(dir).filter(|&seed| seed != 0)?;
        let other = earlier.insert((results.tool, results.budget, benchmark, seed), dir)?;
        let is_same = other != dir && suite(other) == suite(dir);
        is_same.then(|| {
            format!("{other} and {dir} have the same seed and tests, so they are one sample")
        })
    })
}

fn part(dir: &Utf8Path, named: Option<(&Results, &Run)>) -> Part {
    let file = transcript(dir);
    let unmeasured = named.map(|(results, run)| {
        let mut row = results.row(run);
        row.status = Some(Status::Unmeasured);
        if let Some(record) = file
            .is_none()
            .then(|| Generation::read(dir).ok().flatten())
            .flatten()
        {
            row.class = Some(record.class.into());
            row.ending = Some(record.ending.name().into());
        }
        row
    });
    Part {
        dir: dir.to_owned(),
        file,
        unmeasured,
    }
}

pub(crate) fn transcript(run: &Utf8Path) -> Option<Utf8PathBuf> {
    let metrics = run.join(METRICS);
    let places = [
        metrics.join(TRANSCRIPT),
        metrics.join(JUGES_TRANSCRIPT),
        run.join(JUGES_TRANSCRIPT),
    ];
    places.into_iter().find(|file| file.is_file())
}
