//! Merges the transcripts of single runs into one.

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use tiltyard_report::Origin;
use tiltyard_results::merge::{FoundRun, find_runs, mismatch, repeated_sample};
use tiltyard_results::status::Status;
use tiltyard_results::{Event, Progress};
use tiltyard_transcript::Transcript;

use crate::Error;

/// Each run's own frame takes kilobytes, so only this many are kept before they are merged.
const BATCH: usize = 256;

/// Runs in one transcript.
pub struct MergedRuns {
    /// A row for each run.
    pub transcript: Transcript,
    /// Where the rows came from.
    pub origin: Origin,
}

impl MergedRuns {
    /// Reads a transcript, or merges the runs below a folder.
    pub fn open(path: &Utf8Path, allow_mixed: bool) -> Result<Self, Error> {
        if !path.is_dir() {
            let transcript = Transcript::read(path)?;
            let mut origin = Origin::default();
            origin.path = path.to_owned();
            return Ok(Self { transcript, origin });
        }
        let mut merged = Self::merge(path, &[path.to_owned()], allow_mixed)?;
        // A folder that is not a campaign's has no plan, and so is never unfinished.
        if let Ok((Status { counts, .. }, _)) = Status::read(path)
            && counts.left + counts.generated > 0
        {
            merged.origin.unfinished = Some((counts.done, counts.total));
        }
        Ok(merged)
    }

    /// Merges the runs below `dirs`, which lie in `root`. A run without a transcript gets a row of
    /// `?`. Runs that cannot be compared are an error, unless `allow_mixed` is set.
    pub fn merge(root: &Utf8Path, dirs: &[Utf8PathBuf], allow_mixed: bool) -> Result<Self, Error> {
        let mut runs = Vec::new();
        for dir in dirs {
            runs.extend(find_runs(dir)?);
        }
        // Comparing the settings takes one core only, so it goes on while the rows are read.
        let read = || Vec::from_par_iter(runs.par_chunks(BATCH).map(read_batch));
        let (mixed, batches) = rayon::join(|| check_comparable(&runs, allow_mixed), read);
        let mut origin = Origin::default();
        origin.path = root.to_owned();
        origin.mixed = mixed?;
        let mut transcripts = Vec::new();
        for batch in batches {
            let (transcript, folders) = batch?;
            transcripts.push(transcript);
            origin.runs.extend(folders);
        }
        let transcript = Transcript::merge(transcripts)?;
        if let Some(conflict) = transcript.find_conflict()? {
            return Err(Error::Incompatible(format!(
                "{} and {} are the same run, and differ in {}; move one of them away",
                origin.runs[conflict.first], origin.runs[conflict.second], conflict.column
            )));
        }
        Ok(Self { transcript, origin })
    }

    /// Writes the transcript, and warns of runs that are not comparable or not measured.
    pub fn write(&self, file: &Utf8Path, progress: Progress<'_>) -> Result<(), Error> {
        if let Some(mixed) = &self.origin.mixed {
            progress(Event::Warning(mixed));
        }
        self.transcript.write(file)?;
        let unmeasured = self.transcript.is_unmeasured()?;
        if let Some(first) = unmeasured.first_true_idx() {
            progress(Event::Warning(&format!(
                "{} run(s) are not measured, such as {}; run contest_compute_metrics",
                unmeasured.num_trues(),
                self.origin.runs[first]
            )));
        }
        Ok(())
    }
}

/// Says why the runs cannot be compared: as an error, or as a remark if that is allowed.
fn check_comparable(runs: &[FoundRun], allow_mixed: bool) -> Result<Option<String>, Error> {
    let (problem, fix) = if let Some(problem) = mismatch(runs)? {
        (problem, "measure them alike")
    } else if let Some(problem) = repeated_sample(runs) {
        (problem, "make one of them again under its new number")
    } else {
        return Ok(None);
    };
    if allow_mixed {
        return Ok(Some(problem));
    }
    Err(Error::Incompatible(format!(
        "{problem}; {fix}, or pass --allow-mixed"
    )))
}

/// The rows of some runs, and the folder of each row.
fn read_batch(runs: &[FoundRun]) -> Result<(Transcript, Vec<Utf8PathBuf>), Error> {
    let mut transcripts = Vec::new();
    let mut folders = Vec::new();
    for run in runs {
        let stored = run.bounded_transcript()?.map(Transcript::read);
        let transcript = match stored.transpose()? {
            Some(stored) if stored.frame().height() > 0 => stored,
            _ => Transcript::from_rows(run.unmeasured_row.as_slice()),
        };
        folders.resize(folders.len() + transcript.frame().height(), run.dir.clone());
        transcripts.push(transcript);
    }
    Ok((Transcript::merge(transcripts)?, folders))
}
