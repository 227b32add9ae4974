//! Looks for the faults that have swayed real contests. Each check gives at most one warning.

mod counts;
mod gaps;
mod mutation;
mod setup;

use crate::runs::Runs;
use crate::{Block, MissingRun, Warning};

/// The warnings about some runs, of which `blocks` count and `missing` could not be scored.
pub(crate) fn warnings(runs: &Runs<'_>, blocks: &[Block], missing: &[MissingRun]) -> Vec<Warning> {
    let empty_cells = gaps::EmptyCells::of(blocks);
    let mutant_totals = mutation::MutantTotals::of(runs);
    let benchmarks = runs.blocks.iter().map(|block| &block.benchmark);
    let warnings = [
        gaps::missing(missing, true),
        gaps::missing(missing, false),
        counts::duplicates(runs),
        setup::similar_names("tool", runs.tools.iter()),
        setup::similar_names("benchmark", benchmarks),
        empty_cells.absent_budgets(),
        empty_cells.absent_cells(),
        gaps::all_failed(runs),
        mutant_totals.varying(),
        mutant_totals.no_kills(runs),
        mutation::kills_all_covered(runs),
        counts::impossible(runs),
        setup::different_nodes(runs),
        setup::different_processors(runs),
    ];
    warnings.into_iter().flatten().collect()
}
