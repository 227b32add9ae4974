//! Measuring some runs side by side, from any number of results folders.

use std::num::NonZeroUsize;

use tiltyard_jvm::{Lab, Suite, Target};

use super::setup::Entry;
use super::{metrics, schedule};
use crate::progress::spread;
use crate::results::{COMPUTED, METRICS, Results};
use crate::staging::Staging;
use crate::{Error, Event, Progress, files};

/// In a run's folder, the stages that an attempt had finished when it failed.
const CHECKPOINT: &str = ".unfinished-metrics";

/// One run, with all that measuring it needs.
pub(crate) struct Piece<'a> {
    /// What the events call it.
    pub(crate) label: String,
    pub(crate) results: &'a Results,
    pub(crate) entry: &'a Entry,
    pub(crate) lab: &'a Lab,
    pub(crate) target: &'a Target,
    pub(crate) suite: Suite,
}

/// Gives each its `metrics/` and reports it finished. Returns how many could not be measured.
pub(crate) fn measure_all(
    pieces: &[Piece<'_>],
    jobs: NonZeroUsize,
    progress: Progress<'_>,
) -> Result<usize, Error> {
    let failed = spread(&schedule::groups(pieces), jobs, |group| {
        progress(Event::Started(&group[0].label));
        let mut failure = measure(group)?.map(|reason| format!("not measured: {reason}"));
        let failed = if failure.is_some() { group.len() } else { 0 };
        for piece in group {
            progress(Event::Finished(&piece.label, failure.take().as_deref()));
        }
        Ok(failed)
    })?;
    Ok(failed.into_iter().sum())
}

/// Measures the first of some runs with identical suites, for them all. Returns why not, if not.
fn measure(group: &[&Piece<'_>]) -> Result<Option<String>, Error> {
    let first = group[0];
    let mut suite = first.suite.clone();
    suite.checkpoint = Some(first.entry.run.dir.join(CHECKPOINT));
    let measurement = first.lab.measure(first.target, &suite)?;
    for (number, Piece { results, entry, .. }) in group.iter().enumerate() {
        let Entry { run, origin } = entry;
        let staging = Staging::new(&results.dir)?;
        let made = staging.dir(METRICS)?;
        let same_as = (number > 0).then(|| match first.entry.run.name() {
            name if results.dir == first.results.dir => name,
            name => format!("{}/{name}", first.results.name()),
        });
        let row = origin.row(results.row(run));
        metrics::write(&made, row, first.lab, first.target, &measurement, same_as)?;
        staging.publish(&made, &run.dir.join(METRICS), COMPUTED)?;
        if measurement.unmeasured.is_none() {
            files::remove(&run.dir.join(CHECKPOINT))?;
        }
    }
    Ok(measurement.unmeasured)
}
