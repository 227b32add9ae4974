//! Measuring some runs side by side, from any number of results folders.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use camino::Utf8Path;
use tiltyard_jvm::{Measurement, Measurer, Suite, Target};

use super::added::Reach;
use super::setup::Entry;
use super::{metrics, schedule, warnings};
use crate::Staging;
use crate::progress::spread;
use crate::results::{COMPUTED, METRICS, Results};
use crate::{Error, Event, Progress, files};

/// In a run's folder, the stages that an attempt had finished when it failed.
const CHECKPOINT: &str = ".unfinished-metrics";

/// One run, with all that measuring it needs.
#[derive(Clone)]
pub(crate) struct Piece<'a> {
    /// What the events call it.
    pub(crate) label: String,
    pub(crate) results: &'a Results,
    pub(crate) entry: &'a Entry,
    pub(crate) lab: &'a Measurer,
    pub(crate) target: &'a Target,
    pub(crate) suite: Suite,
    /// The suite is the one that the run started from, and gets no metrics of its own.
    pub(crate) is_given: bool,
}

/// Gives each its `metrics/` and reports it finished. Returns how many could not be measured.
pub(crate) fn measure_all(
    pieces: &[Piece<'_>],
    jobs: NonZeroUsize,
    progress: Progress<'_>,
) -> Result<usize, Error> {
    let (dynamic, mut first): (Vec<_>, Vec<_>) = pieces
        .iter()
        .cloned()
        .partition(|piece| piece.entry.origin.given.is_some());
    // Beside the runs that they are copies of, and so at no further cost.
    first.extend(dynamic.iter().filter_map(|piece| {
        let suite = piece.entry.origin.given.as_ref()?.1.clone();
        Some(Piece {
            suite,
            is_given: true,
            ..piece.clone()
        })
    }));
    let mut given = HashMap::new();
    let mut failed = 0;
    let mut compiled = Vec::new();
    for pieces in [&first, &dynamic] {
        let groups = schedule::groups(pieces);
        let found = spread(&groups, jobs, |group| {
            let runs = Vec::from_iter(group.iter().copied().filter(|piece| !piece.is_given));
            let first = runs.first().unwrap_or(&group[0]);
            runs.iter()
                .take(1)
                .for_each(|run| progress(Event::Started(&run.label)));
            let mut suite = first.suite.clone();
            suite.checkpoint = (!first.is_given).then(|| first.entry.run.dir.join(CHECKPOINT));
            let measurement = first.lab.measure(first.target, &suite)?;
            publish(&runs, &measurement, &given)?;
            let failure =
                (measurement.unmeasured.as_ref()).map(|reason| format!("not measured: {reason}"));
            let failed = if failure.is_some() { runs.len() } else { 0 };
            let mut surprise = failure.or_else(|| warnings::about_refused_paths(&measurement));
            for piece in &runs {
                progress(Event::Finished(&piece.label, surprise.take().as_deref()));
            }
            Ok((
                failed,
                (runs.len() < group.len()).then(|| Reach::of(first.target, &measurement)),
                measurement.compilation,
            ))
        })?;
        for (group, (count, reach, compilation)) in groups.iter().zip(found) {
            let copies = group.iter().filter(|piece| piece.is_given);
            given.extend(
                copies.filter_map(|piece| Some((piece.entry.run.dir.as_path(), reach.clone()?))),
            );
            failed += count;
            let runs = group.iter().filter(|piece| !piece.is_given);
            compiled.extend(runs.filter_map(|&piece| Some((piece, compilation.clone()?))));
        }
    }
    warnings::about_dropped_files(&compiled, progress);
    Ok(failed)
}

/// Gives the measurement of the first of some runs with identical suites to them all. `given` has,
/// by the folder of a dynamic tool's run, the reach of the tests that it started from.
fn publish(
    runs: &[&Piece<'_>],
    measurement: &Measurement,
    given: &HashMap<&Utf8Path, Reach>,
) -> Result<(), Error> {
    for (number, Piece { results, entry, .. }) in runs.iter().enumerate() {
        let Entry { run, origin } = entry;
        let first = runs[0];
        let staging = Staging::new(&results.dir)?;
        let made = staging.dir(METRICS)?;
        let same_as = (number > 0).then(|| match first.entry.run.name() {
            name if results.dir == first.results.dir => name,
            name => format!("{}/{name}", first.results.name()),
        });
        if let Some(((from, _), given)) = origin.given.as_ref().zip(given.get(run.dir.as_path())) {
            Reach::of(first.target, measurement).write_beside(given, from, &made)?;
        }
        let row = origin.row(results.row(run));
        metrics::write(&made, row, first.lab, first.target, measurement, same_as)?;
        staging.publish(&made, &run.dir.join(METRICS), COMPUTED)?;
        if measurement.unmeasured.is_none() {
            files::remove(&run.dir.join(CHECKPOINT))?;
        }
    }
    Ok(())
}
