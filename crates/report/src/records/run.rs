//! One run's records, and the end of its standard error.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use camino::Utf8Path;
use tiltyard_files::At;
use tiltyard_results::layout::{ADDED, ERRORS, GENERATION, METRICS, METRICS_RECORD};
use tiltyard_results::metrics::{Added, Metrics};
use tiltyard_results::{Ending, Generation, Manifest};

use super::campaign::mask;
use super::unreadable::Unreadable;

/// How much of the end of a failed tool's standard error is shown.
const LAST_BYTES: usize = 1500;

/// Gives one figure of `added.json`, if that was measured.
type Count = fn(&Added) -> Option<usize>;

/// The figures that are shown of `added.json`, with their headings.
pub(crate) const ADDITIONS: [(&str, Count); 4] = [
    ("Lines added", |it| Some(it.added.lines.as_ref()?.len())),
    ("Lines lost", |it| Some(it.lost.lines.as_ref()?.len())),
    ("Kills added", |it| Some(it.added.mutants.as_ref()?.len())),
    ("Kills lost", |it| Some(it.lost.mutants.as_ref()?.len())),
];

/// What a run's folder holds. JUGE's folders have none of it.
#[derive(Default)]
pub(crate) struct RunRecords {
    pub(crate) generation: Option<Generation>,
    pub(crate) metrics: Option<Metrics>,
    /// The [`ADDITIONS`] that were measured, if the tool was given tests to build on.
    pub(crate) additions: Vec<(&'static str, usize)>,
    /// The end of the tool's standard error, if its run did not end well.
    pub(crate) errors: Option<String>,
}

impl RunRecords {
    pub(crate) fn read(run: &Utf8Path, unreadable: &mut Unreadable) -> Self {
        let metrics = run.join(METRICS);
        let mut records = Self {
            generation: unreadable.read(&run.join(GENERATION), || Generation::read(run)),
            metrics: unreadable.read(&metrics.join(METRICS_RECORD), || Metrics::read(run)),
            ..Self::default()
        };
        if let Some(added) = unreadable.read(&metrics.join(ADDED), || Added::read(run)) {
            let counts = ADDITIONS.map(|(name, count)| Some((name, count(&added)?)));
            records.additions.extend(counts.into_iter().flatten());
        }
        let generation = records.generation.as_mut();
        if let Some(failed) = generation.filter(|it| it.ending != Ending::Ok) {
            let campaign = run.ancestors().nth(2);
            let manifest = campaign.and_then(|out| Manifest::read(out).ok()?);
            let values = manifest.unwrap_or_default().plain_env_values;
            failed.detail = failed.detail.as_ref().map(|detail| mask(detail, &values));
            let log = run.join(ERRORS);
            records.errors = unreadable.read(&log, || tail(&log, &values).at(&log));
        }
        records
    }
}

/// The end of a log, with the `values` of `env` masked. `None` if it is blank.
fn tail(path: &Utf8Path, values: &[String]) -> io::Result<Option<String>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    // More is read than is shown, so that a value which the cut would split is still found.
    let wanted = (LAST_BYTES + values.iter().map(String::len).max().unwrap_or(0)) as u64;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(length.saturating_sub(wanted)))?;
    file.take(wanted).read_to_end(&mut bytes)?;
    let text = mask(&String::from_utf8_lossy(&bytes), values);
    let text = text[text.ceil_char_boundary(text.len().saturating_sub(LAST_BYTES))..].trim();
    let cut = if length > LAST_BYTES as u64 {
        "…"
    } else {
        ""
    };
    Ok((!text.is_empty()).then(|| format!("{cut}{text}")))
}
