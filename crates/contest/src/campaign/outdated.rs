//! Runs that were measured by the rules of an earlier Tiltyard. A finished campaign keeps them, and
//! one that goes on measures them again.

use camino::Utf8PathBuf;

use super::contestant::Means;
use super::field::Field;
use super::ledger::{Ledger, Metrics};
use crate::Error;
use crate::compute::Record;
use crate::results::METRICS;

/// Takes their measurements out of the ledger, and returns what must be set aside for that. `None`
/// if no run `is_left` and none was measured by today's rules.
pub(super) fn choose(
    ledger: &mut Ledger,
    field: &Field<'_>,
    is_left: bool,
) -> Result<Option<Vec<Utf8PathBuf>>, Error> {
    let means = |name: &str| {
        let contestant = field.contestants.iter().find(|it| it.tool.name == name);
        contestant.map(|it| &it.means)
    };
    let mut current = Vec::new();
    for (results, standing) in ledger.runs() {
        let is_measured = means(&results.tool).is_some() && standing.metrics == Metrics::Done;
        if is_measured && !Record::is_outdated(&standing.run.dir)? {
            current.push(standing.run.dir.clone());
        }
    }
    if !is_left && current.is_empty() {
        return Ok(None);
    }
    current.sort();
    let is_outdated = |dir: &Utf8PathBuf| current.binary_search(dir).is_err();
    let mut paths = Vec::new();
    for (results, runs) in &mut ledger.folders {
        match means(&results.tool) {
            // These were entered without their resources, and cost nothing to enter again.
            Some(Means::Existing(_)) => {
                let outdated = runs.extract_if(.., |it| is_outdated(&it.run.dir));
                paths.extend(outdated.map(|it| it.run.dir));
            }
            Some(Means::Driver(_)) => {
                for standing in runs.iter_mut().filter(|it| is_outdated(&it.run.dir)) {
                    if standing.metrics == Metrics::Done {
                        standing.metrics = Metrics::Due;
                        paths.push(standing.run.dir.join(METRICS));
                    }
                }
            }
            None => {}
        }
    }
    Ok(Some(paths))
}
