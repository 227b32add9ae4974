//! Running a campaign on this machine.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use super::Options;
use super::crew::Crew;
use super::presence::Presence;
use super::start::{self, Start, Venue};
use crate::{Error, Event, Progress, Summary};

/// Runs for each job in a wave. Cores idle only while a wave's last runs end.
const WAVE: usize = 8;

/// A campaign that has run to its end. Until this is dropped, no other `run` can have its folder.
#[non_exhaustive]
pub struct Outcome {
    /// What was done.
    pub summary: Summary,
    /// Its results folders.
    pub results: Vec<Utf8PathBuf>,
    pub(super) _presence: Arc<Presence>,
}

/// Generates and measures, into `out`, the runs of the campaign in `file` that are not finished.
///
/// All that is wrong with the file, and every change that finished runs forbid, is refused in one
/// error before any budget is spent.
pub fn run(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Outcome, Error> {
    start::with(file, out, options, Venue::Here, progress, |mut start| {
        let Start {
            field,
            out,
            problems,
            progress,
            ..
        } = start;
        let agenda = &start.agenda;
        let [_, jobs] = field.jobs(options);
        let crew = Crew::muster(field, out, None, options, &agenda.unfinished(), progress)?;
        start.commit()?;
        let total = agenda.total();
        let skipped = agenda.measured().count();
        if total > skipped {
            progress(Event::Stage(
                "campaign",
                2 * total - agenda.generated() - skipped,
            ));
        }
        let mut unmeasured = 0;
        // No JVM of ours works while a tool's clock runs, on any core: they share caches and memory.
        for wave in agenda.waves(WAVE.saturating_mul(jobs.get())) {
            start
                .labs
                .prepare_to_generate(wave.generate.values().flatten(), jobs, problems)?;
            for stage in wave.generate.values() {
                crew.generate(stage, &start.labs)?;
            }
            start.refuse_drift(file)?;
            start
                .labs
                .prepare_to_measure(&wave.measure, jobs, problems)?;
            unmeasured += crew.measure(&wave.measure, &start.labs)?;
            start.refuse_drift(file)?;
        }
        Ok(start.outcome(unmeasured))
    })
}
