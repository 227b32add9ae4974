//! Looks for the faults that have swayed real contests. Each check gives at most one warning.

mod counts;
mod gaps;
mod mutation;
mod setup;

use crate::runs::{Run, Runs};
use crate::{Block, BlockId, MissingRun, Warning};

/// The warnings about some runs, of which `blocks` count and `missing` could not be scored.
pub(crate) fn of(runs: &Runs<'_>, blocks: &[Block], missing: &[MissingRun]) -> Vec<Warning> {
    let [absent_budgets, absent_cells] = gaps::absences(blocks);
    let [mutants_vary, no_kills] = mutation::classes(runs);
    let count = runs.duplicates;
    let benchmarks = runs.blocks.iter().map(|block| &block.benchmark);
    let warnings = [
        gaps::missing(missing, true),
        gaps::missing(missing, false),
        (count > 0).then_some(Warning::Duplicates { count }),
        setup::similar_names("tool", runs.tools.iter()),
        setup::similar_names("benchmark", benchmarks),
        absent_budgets,
        absent_cells,
        gaps::all_failed(runs),
        mutants_vary,
        no_kills,
        mutation::kills_all_covered(runs),
        counts::impossible(runs),
        setup::different_nodes(runs),
        setup::different_processors(runs),
    ];
    warnings.into_iter().flatten().collect()
}

/// How many there are, and the first, if there is any.
fn count_and_first<T>(mut items: impl Iterator<Item = T>) -> Option<(usize, T)> {
    let first = items.next()?;
    Some((1 + items.count(), first))
}

/// Groups neighbouring blocks that are `alike`. Gives each block's group,
/// and each group's first block.
fn group_blocks(
    runs: &Runs<'_>,
    alike: impl Fn(&BlockId, &BlockId) -> bool,
) -> (Vec<usize>, Vec<usize>) {
    let (mut groups, mut firsts) = (Vec::new(), Vec::new());
    for blocks in runs.blocks.chunk_by(alike) {
        firsts.push(groups.len());
        groups.resize(groups.len() + blocks.len(), firsts.len() - 1);
    }
    (groups, firsts)
}

/// Whether the suite reaches any line of the class.
fn covers_a_line(run: &Run<'_>) -> bool {
    let (count, percent) = (run.row.lines_covered, run.row.lines_coverage_ratio);
    count.is_some_and(|count| count > 0) || percent.is_some_and(|percent| percent > 0.0)
}
