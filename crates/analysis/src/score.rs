//! Scores runs, and writes the score files and the report.

use camino::Utf8Path;
use tiltyard_report::{Origin, Report};
use tiltyard_results::{Event, Progress};
use tiltyard_scoring::{Options, Row, Scores};

use crate::{Error, MergedRuns, SCORES_DIR};

/// Runs with their scores.
pub struct ScoredRuns {
    /// The scores.
    pub scores: Scores,
    rows: Vec<Row>,
    origin: Origin,
}

impl ScoredRuns {
    /// Scores the runs.
    pub fn new(runs: MergedRuns, options: &Options) -> Result<Self, Error> {
        let MergedRuns { transcript, origin } = runs;
        let rows = transcript.rows();
        drop(transcript);
        let scores = score(&rows, &origin.path, options)?;
        Ok(Self {
            scores,
            rows,
            origin,
        })
    }

    /// Writes the report as a page, and as LaTeX if a folder is given for that.
    pub fn write_report(
        &self,
        page: &Utf8Path,
        latex: Option<&Utf8Path>,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let report = Report::gather(&self.rows, &self.scores, &self.origin)?;
        for warning in report.warnings() {
            progress(Event::Warning(&warning));
        }
        report.write_page(page)?;
        if let Some(folder) = latex {
            report.write_latex(folder)?;
        }
        Ok(())
    }
}

/// Scores a transcript, and writes the score files below `out`.
pub fn score_transcript(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Scores, Error> {
    let folder = out.join(SCORES_DIR);
    tiltyard_results::outputs::prepare_scores(&folder, file, progress)?;
    let scores = score(&tiltyard_transcript::read_rows(file)?, file, options)?;
    tiltyard_report::write_scores(&scores, &folder)?;
    Ok(scores)
}

fn score(rows: &[Row], source: &Utf8Path, options: &Options) -> Result<Scores, Error> {
    tiltyard_scoring::score(rows, options)
        .map_err(|cause| Error::Score(source.into(), cause.into()))
}
