//! Runs that were measured by the rules of an earlier Tiltyard. A finished campaign keeps them, and
//! one that goes on measures them again.

use std::collections::HashSet;

use camino::Utf8PathBuf;
use tiltyard_results::layout::METRICS;
use tiltyard_results::metrics::Metrics;
use tiltyard_results::{Inventory, MetricsState, StoredRun};

use crate::Error;
use crate::campaign::resolve::ResolvedCampaign;

/// Takes the outdated measurements out of the inventory, and returns the paths to set aside. `None`
/// if the campaign is finished and none of its runs was measured by today's rules.
pub(super) fn choose(
    inventory: &mut Inventory,
    campaign: &ResolvedCampaign,
    has_open_runs: bool,
) -> Result<Option<Vec<Utf8PathBuf>>, Error> {
    let mut up_to_date = HashSet::new();
    for (results, stored) in inventory.runs() {
        let is_measured =
            campaign.tool_index(&results.tool).is_some() && stored.metrics == MetricsState::Done;
        if is_measured && !Metrics::is_outdated(&stored.run.dir)? {
            up_to_date.insert(stored.run.dir.clone());
        }
    }
    if !has_open_runs && up_to_date.is_empty() {
        return Ok(None);
    }
    let is_outdated = |stored: &StoredRun| !up_to_date.contains(&stored.run.dir);
    let mut paths = Vec::new();
    for (results, runs) in &mut inventory.folders {
        let Some(tool) = campaign.tool_index(&results.tool) else {
            continue;
        };
        if campaign.tools[tool].driven().is_none() {
            // Stored suites were imported without their resources, and cost nothing to import again.
            let outdated = runs.extract_if(.., |it| is_outdated(it));
            paths.extend(outdated.map(|it| it.run.dir));
            continue;
        }
        for stored in runs {
            if stored.metrics == MetricsState::Done && is_outdated(stored) {
                stored.metrics = MetricsState::Due;
                paths.push(stored.run.dir.join(METRICS));
            }
        }
    }
    Ok(Some(paths))
}
