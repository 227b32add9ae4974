//! The runs by block and by tool, with the tools in the order of the leaderboard.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;
use tiltyard_scoring::{self as scoring, BlockId, Row, Scores};

use super::Origin;
use crate::Error;
use crate::error::{MOST_RUNS, MOST_TOOLS};

pub(super) struct RunGrid<'a> {
    pub(super) tools: Vec<&'a str>,
    /// Sorted. Blocks that are left out of the scores are here too, since the page's sliders can
    /// bring them back.
    pub(super) blocks: Vec<GridBlock<'a>>,
}

/// One class at one budget.
pub(super) struct GridBlock<'a> {
    pub(super) id: &'a BlockId,
    /// `None` if the block is left out of the scores.
    scored: Option<&'a scoring::Block>,
    pub(super) cells: Vec<GridCell<'a>>,
}

/// One tool's runs in one block.
#[derive(Clone, Default)]
pub(super) struct GridCell<'a> {
    pub(super) scored: Option<&'a scoring::Cell>,
    /// By number.
    pub(super) runs: Vec<GridRun<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct GridRun<'a> {
    pub(super) row: &'a Row,
    pub(super) score: Option<f64>,
    pub(super) dir: Option<&'a Utf8Path>,
    /// Its row names no class, and stands for a run in several.
    pub(super) spans_classes: bool,
}

impl<'a> RunGrid<'a> {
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
            return Err(Error::TooLarge {
                runs: scores.runs.len(),
                tools: tools.len(),
            });
        }
        let places: HashMap<&str, usize> = tools.iter().copied().zip(0..).collect();
        let mut uses = vec![0_usize; rows.len()];
        for run in &scores.runs {
            *uses.get_mut(run.row).ok_or(Error::OtherRows)? += 1;
        }

        let mut blocks = BTreeMap::new();
        for run in &scores.runs {
            let id = &run.id.block;
            let row = &rows[run.row];
            let place = places.get(&*row.tool).filter(|_| row.tool == run.id.tool);
            let block = blocks.entry(id).or_insert_with(|| GridBlock {
                id,
                scored: None,
                cells: vec![GridCell::default(); tools.len()],
            });
            block.cells[*place.ok_or(Error::OtherRows)?]
                .runs
                .push(GridRun {
                    row,
                    score: run.score,
                    dir: origin.runs.get(run.row).map(AsRef::as_ref),
                    spans_classes: uses[run.row] > 1,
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
        // The sort is stable, so this puts CLI-2 before CLI-10.
        blocks.sort_by_key(|block| (block.id.project(), block.id.benchmark.len()));
        Ok(Self { tools, blocks })
    }

    /// The blocks of each class: one for each budget.
    pub(super) fn classes(&self) -> impl Iterator<Item = &[GridBlock<'a>]> {
        let class = |block: &GridBlock<'a>| (&block.id.benchmark, &block.id.class);
        self.blocks.chunk_by(move |a, b| class(a) == class(b))
    }

    pub(super) fn runs_of(&self, tool: usize) -> impl Iterator<Item = &GridRun<'a>> + Clone {
        (self.blocks.iter()).flat_map(move |block| &block.cells[tool].runs)
    }
}

impl<'a> GridCell<'a> {
    /// Its scores, unless none of its runs counts.
    pub(super) fn with_scores(&self) -> Option<&'a scoring::Cell> {
        self.scored.filter(|cell| !cell.scores.is_empty())
    }
}

impl GridBlock<'_> {
    pub(super) fn is_scored(&self) -> bool {
        self.scored.is_some()
    }

    /// Each pair of tools that was compared here, by their places on the leaderboard.
    pub(super) fn comparisons(&self) -> impl Iterator<Item = (usize, usize, &scoring::Comparison)> {
        // A comparison's indices are into the cells sorted by tool name.
        let mut places: Vec<usize> = (0..self.cells.len()).collect();
        places.sort_by_key(|&place| self.cells[place].scored.map(|cell| &cell.tool));
        let all = self.scored.into_iter().flat_map(|block| &block.comparisons);
        all.map(move |pair| (places[pair.a], places[pair.b], pair))
    }
}
