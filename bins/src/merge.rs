//! The merging step: the contest crate finds the runs, and the transcript crate reads and writes them.

use anyhow::bail;
use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_scoring::{Status, find_conflict};
use tiltyard_transcript::{Transcript, read_rows};

use crate::console::note;

/// Merges the transcripts below `dirs` into `file`, and returns the number of rows.
pub fn merge(dirs: &[Utf8PathBuf], file: &Utf8Path, allow_mixed: bool) -> anyhow::Result<usize> {
    let mut parts = Vec::new();
    for dir in dirs {
        parts.extend(tiltyard_contest::merge::parts(dir)?);
    }
    match tiltyard_contest::merge::mismatch(&parts)? {
        Some(mismatch) if allow_mixed => note(format_args!("warning: {mismatch}")),
        Some(mismatch) => bail!("{mismatch}; measure them alike, or pass --allow-mixed"),
        None => {}
    }
    let (mut rows, mut origins) = (Vec::new(), Vec::new());
    for part in parts {
        let own = part
            .file
            .as_deref()
            .map(read_rows)
            .transpose()?
            .unwrap_or_default();
        rows.extend(if own.is_empty() {
            Vec::from_iter(part.unmeasured)
        } else {
            own
        });
        origins.resize(rows.len(), part.dir);
    }
    if let Some(conflict) = find_conflict(&rows) {
        let (first, second) = (&origins[conflict.first], &origins[conflict.second]);
        bail!(
            "{first} and {second} are the same run, and differ in {}; move one of them away",
            conflict.column
        );
    }
    Transcript::from_rows(&rows).write(file)?;
    let unmeasured: Vec<_> = rows
        .iter()
        .zip(&origins)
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
