//! The merging step: the contest crate finds the runs, and the transcript crate reads and writes them.

use std::{panic, thread};

use anyhow::bail;
use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::merge::Part;
use tiltyard_scoring::{Row, Status, find_conflict};
use tiltyard_transcript::{Transcript, read_rows};

use crate::console::note;

/// Merges the transcripts below `dirs` into `file`, and returns the number of rows.
pub fn merge(dirs: &[Utf8PathBuf], file: &Utf8Path, allow_mixed: bool) -> anyhow::Result<usize> {
    let Merged {
        rows,
        runs,
        mismatch,
    } = gather(dirs, allow_mixed)?;
    crate::score::warn(mismatch);
    Transcript::from_rows(&rows).write(file)?;
    let unmeasured: Vec<_> = rows
        .iter()
        .zip(&runs)
        .filter(|(row, _)| row.status == Some(Status::Unmeasured))
        .collect();
    if let Some((_, example)) = unmeasured.first() {
        let count = unmeasured.len();
        note(format_args!(
            "warning: {count} run(s) are not measured, such as {example}; run contest_compute_metrics"
        ));
    }
    Ok(rows.len())
}

/// The rows of some runs.
pub(crate) struct Merged {
    pub(crate) rows: Vec<Row>,
    /// The folder of each row.
    pub(crate) runs: Vec<Utf8PathBuf>,
    /// Why they are not comparable, if that was allowed.
    pub(crate) mismatch: Option<String>,
}

/// Reads the transcripts below `dirs`. A run without one gets a row of `?`.
pub(crate) fn gather(dirs: &[Utf8PathBuf], allow_mixed: bool) -> anyhow::Result<Merged> {
    let mut parts = Vec::new();
    for dir in dirs {
        parts.extend(tiltyard_contest::merge::parts(dir)?);
    }
    // Comparing the settings takes one core only, so it goes on while the rows are read.
    let (mismatch, read) = thread::scope(|scope| {
        let reading = scope.spawn(|| read_all(&parts));
        (tiltyard_contest::merge::mismatch(&parts), joined(reading))
    });
    let mismatch = mismatch?;
    if let Some(mismatch) = mismatch.as_ref().filter(|_| !allow_mixed) {
        bail!("{mismatch}; measure them alike, or pass --allow-mixed");
    }
    let repeated = tiltyard_contest::merge::repeated_sample(&parts);
    if let Some(repeated) = repeated.as_ref().filter(|_| !allow_mixed) {
        bail!("{repeated}; make one of them again under its new number, or pass --allow-mixed");
    }
    let mismatch = mismatch.or(repeated);
    let (mut rows, mut runs) = (Vec::new(), Vec::new());
    for (own, part) in read?.into_iter().zip(parts) {
        rows.extend(if own.is_empty() {
            Vec::from_iter(part.unmeasured)
        } else {
            own
        });
        runs.resize(rows.len(), part.dir);
    }
    if let Some(conflict) = find_conflict(&rows) {
        let (first, second) = (&runs[conflict.first], &runs[conflict.second]);
        bail!(
            "{first} and {second} are the same run, and differ in {}; move one of them away",
            conflict.column
        );
    }
    Ok(Merged {
        rows,
        runs,
        mismatch,
    })
}

/// Each part's own rows, read on all cores. The error is that of the first bad file.
fn read_all(parts: &[Part]) -> anyhow::Result<Vec<Vec<Row>>> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let own = |part: &Part| anyhow::Ok(part.bounded_file()?.map_or(Ok(Vec::new()), read_rows)?);
    thread::scope(|scope| {
        let shares = parts.chunks(parts.len().div_ceil(cores).max(1));
        let readers = Vec::from_iter(
            shares.map(|share| scope.spawn(move || Vec::from_iter(share.iter().map(own)))),
        );
        let read = readers.into_iter().flat_map(joined);
        read.collect()
    })
}

fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    (thread.join()).unwrap_or_else(|cause| panic::resume_unwind(cause))
}
