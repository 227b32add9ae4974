//! The runs by block and by tool, with the tools in the order of the leaderboard.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;
use tiltyard_scoring::{self as scoring, BlockId, Row, Scores};

use super::Origin;
use crate::Error;
use crate::error::{MOST_RUNS, MOST_TOOLS};

pub(super) struct Layout<'a> {
    pub(super) tools: Vec<&'a str>,
    /// Sorted. Those that do not count are here too: under other weights they may.
    pub(super) blocks: Vec<Block<'a>>,
}

pub(super) struct Block<'a> {
    pub(super) id: &'a BlockId,
    /// `None` if it does not count.
    scored: Option<&'a scoring::Block>,
    pub(super) cells: Vec<Cell<'a>>,
}

#[derive(Clone, Default)]
pub(super) struct Cell<'a> {
    pub(super) scored: Option<&'a scoring::Cell>,
    /// By number.
    pub(super) runs: Vec<Run<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) row: &'a Row,
    pub(super) score: Option<f64>,
    pub(super) dir: Option<&'a Utf8Path>,
    /// Its row names no class, and stands for a run in several.
    pub(super) spread: bool,
}

impl<'a> Layout<'a> {
    pub(super) fn of(
        rows: &'a [Row],
        scores: &'a Scores,
        origin: &'a Origin,
    ) -> Result<Self, Error> {
        let mut tools: Vec<&str> = scores.tools.iter().map(|tool| &*tool.tool).collect();
        if tools.is_empty() {
            tools.extend(BTreeSet::from_iter(
                scores.runs.iter().map(|run| &*run.id.tool),
            ));
        }
        if scores.runs.len() > MOST_RUNS || tools.len() > MOST_TOOLS {
            let (runs, tools) = (scores.runs.len(), tools.len());
            return Err(Error::TooLarge { runs, tools });
        }
        let places: HashMap<&str, usize> = tools.iter().copied().zip(0..).collect();
        let mut uses = vec![0_usize; rows.len()];
        for run in &scores.runs {
            *uses.get_mut(run.row).ok_or(Error::OtherRows)? += 1;
        }

        let mut blocks = BTreeMap::new();
        for run in &scores.runs {
            let (id, row) = (&run.id.block, &rows[run.row]);
            let place = places.get(&*row.tool).filter(|_| row.tool == run.id.tool);
            let block = blocks.entry(id).or_insert_with(|| Block {
                id,
                scored: None,
                cells: vec![Cell::default(); tools.len()],
            });
            block.cells[*place.ok_or(Error::OtherRows)?].runs.push(Run {
                row,
                score: run.score,
                dir: origin.runs.get(run.row).map(AsRef::as_ref),
                spread: uses[run.row] > 1,
            });
        }
        for scored in &scores.blocks {
            let block = blocks.get_mut(&scored.id).ok_or(Error::OtherRows)?;
            block.scored = Some(scored);
            for cell in &scored.cells {
                block.cells[places[&*cell.tool]].scored = Some(cell);
            }
        }
        for cell in blocks.values_mut().flat_map(|block| &mut block.cells) {
            cell.runs.sort_by_key(|run| run.row.run);
        }
        let mut blocks: Vec<_> = blocks.into_values().collect();
        // People count CLI-2 before CLI-10.
        blocks.sort_by_key(|block| (block.id.project(), block.id.benchmark.len()));
        Ok(Self { tools, blocks })
    }

    /// The blocks of each class: one for each budget.
    pub(super) fn classes(&self) -> impl Iterator<Item = &[Block<'a>]> {
        let class = |block: &Block<'a>| (&block.id.benchmark, &block.id.class);
        self.blocks.chunk_by(move |a, b| class(a) == class(b))
    }

    pub(super) fn runs_of(&self, tool: usize) -> impl Iterator<Item = &Run<'a>> + Clone {
        (self.blocks.iter()).flat_map(move |block| &block.cells[tool].runs)
    }
}

impl<'a> Cell<'a> {
    /// Its scores, unless no run of it counts.
    pub(super) fn with_scores(&self) -> Option<&'a scoring::Cell> {
        self.scored.filter(|cell| !cell.scores.is_empty())
    }
}

impl Block<'_> {
    pub(super) fn counts(&self) -> bool {
        self.scored.is_some()
    }

    /// Each pair of tools that was compared here, by their places on the leaderboard.
    pub(super) fn comparisons(&self) -> impl Iterator<Item = (usize, usize, &scoring::Comparison)> {
        // The scoring crate has the cells by name.
        let mut places: Vec<usize> = (0..self.cells.len()).collect();
        places.sort_by_key(|&place| self.cells[place].scored.map(|cell| &cell.tool));
        let all = self.scored.into_iter().flat_map(|block| &block.comparisons);
        all.map(move |pair| (places[pair.a], places[pair.b], pair))
    }
}
