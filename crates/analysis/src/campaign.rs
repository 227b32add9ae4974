//! The end of a campaign: [`merge`], [`score`], [`report`]. Its runs are read and scored once.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_results::layout::TRANSCRIPT;
use tiltyard_results::{Event, Progress, outputs};
use tiltyard_scoring::{Options, Row};
use tiltyard_transcript::Transcript;

use crate::{Error, MergedRuns, REPORT_PAGE, SCORES_DIR, ScoredRuns};

/// Merges the `results` folders of the campaign in `out`, and writes its transcript.
pub fn merge(
    out: &Utf8Path,
    results: &[Utf8PathBuf],
    progress: Progress<'_>,
) -> Result<MergedRuns, Error> {
    // This was checked at the start too, but a campaign may take days.
    outputs::check_campaign(out)?;
    let runs = MergedRuns::merge(out, results, false)?;
    runs.write(&out.join(TRANSCRIPT), progress)?;
    Ok(runs)
}

/// Like [`merge`], for a campaign that may be unfinished. `never_made` has a row for each run that
/// it lacks. Those count as not measured, which makes the scores provisional.
pub fn merge_partial(
    out: &Utf8Path,
    results: &[Utf8PathBuf],
    never_made: &[Row],
) -> Result<MergedRuns, Error> {
    outputs::check_campaign(out)?;
    let mut runs = MergedRuns::merge(out, results, false)?;
    runs.transcript = Transcript::merge([runs.transcript, Transcript::from_rows(never_made)])?;
    runs.transcript.write(&out.join(TRANSCRIPT))?;
    let all = runs.transcript.frame().height();
    let done = all - runs.transcript.is_unmeasured()?.num_trues();
    runs.origin.unfinished = (done < all).then_some((done, all));
    Ok(runs)
}

/// Scores the runs, and writes the score files.
pub fn score(out: &Utf8Path, runs: MergedRuns, options: &Options) -> Result<ScoredRuns, Error> {
    let scored = ScoredRuns::new(runs, options)?;
    tiltyard_report::write_scores(&scored.scores, &out.join(SCORES_DIR))?;
    Ok(scored)
}

/// Writes the report, and returns its path. A campaign too large for one page only gets a warning.
pub fn report(
    out: &Utf8Path,
    scored: &ScoredRuns,
    progress: Progress<'_>,
) -> Result<Option<Utf8PathBuf>, Error> {
    let page = out.join(REPORT_PAGE);
    match scored.write_report(&page, None, progress) {
        Err(Error::Report(refusal @ tiltyard_report::Error::TooLarge { .. })) => {
            let warning = format!("{REPORT_PAGE} is not written: {refusal} of `tiltyard report`");
            progress(Event::Warning(&warning));
            Ok(None)
        }
        written => written.map(|()| Some(page)),
    }
}
