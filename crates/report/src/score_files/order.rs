//! The orders in which JUGE's R script lists cells and tools.

use std::collections::{HashMap, HashSet};

use tiltyard_scoring::{Block, BlockId, Cell, Scores, ToolScore};

/// Cells with runs, nested by benchmark, class, tool and budget, each by its first appearance
/// within its parent. Then the cells without, tool by tool.
pub(crate) fn cells(scores: &Scores) -> Vec<(&BlockId, &Cell)> {
    let first_in = |blocks: &[Block]| {
        let cells = blocks.iter().flat_map(|block| &block.cells);
        cells.filter_map(|cell| cell.first_run).min()
    };
    let tools = scores.tools.len();
    let mut ran = Vec::new();
    for benchmark in scores
        .blocks
        .chunk_by(|a, b| a.id.benchmark == b.id.benchmark)
    {
        let of_benchmark = first_in(benchmark);
        for class in benchmark.chunk_by(|a, b| a.id.class == b.id.class) {
            let of_class = first_in(class);
            for tool in 0..tools {
                let own = class
                    .iter()
                    .filter_map(|block| Some((block.cells[tool].first_run?, block)));
                let of_tool = own.clone().map(|(first, _)| first).min();
                let key = |first| {
                    [of_benchmark, of_class, of_tool, Some(first)].map(|at| at.unwrap_or(0))
                };
                ran.extend(own.map(|(first, block)| (key(first), block, tool)));
            }
        }
    }
    ran.sort_unstable_by_key(|&(key, ..)| key);

    let mut seen = HashSet::new();
    let blocks = ran.iter().map(|&(_, block, _)| block);
    let blocks: Vec<_> = blocks
        .filter(|&block| seen.insert(std::ptr::from_ref(block)))
        .collect();
    let mut seen = vec![false; tools];
    let tools = ran.iter().map(|&(.., tool)| tool).chain(0..tools);
    let tools = tools.filter(|&tool| !std::mem::replace(&mut seen[tool], true));
    let absent = tools.flat_map(|tool| blocks.iter().map(move |&block| (block, tool)));
    let absent = absent.filter(|&(block, tool)| block.cells[tool].first_run.is_none());

    let all = ran
        .iter()
        .map(|&(_, block, tool)| (block, tool))
        .chain(absent);
    all.map(|(block, tool)| (&block.id, &block.cells[tool]))
        .collect()
}

/// The tools, in the order in which `names` first has them.
pub(crate) fn tools_as_in<'a>(
    scores: &Scores,
    names: impl Iterator<Item = &'a str>,
) -> Vec<&ToolScore> {
    let mut left: HashMap<_, _> = scores
        .tools
        .iter()
        .map(|tool| (&*tool.tool, tool))
        .collect();
    let listed = names.filter_map(|name| left.remove(name));
    listed.take(scores.tools.len()).collect()
}

/// Indices into the leaderboard, by name. Case counts last, as in the locales that JUGE was run in.
pub(crate) fn tools_by_name(scores: &Scores) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.tools.len()).collect();
    order.sort_by_cached_key(|&at| {
        let name = &scores.tools[at].tool;
        (name.to_lowercase(), std::cmp::Reverse(name))
    });
    order
}
