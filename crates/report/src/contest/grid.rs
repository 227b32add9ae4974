//! The runs by block and by tool, with the tools in the order of the leaderboard.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;
use rayon::prelude::*;
use tiltyard_scoring::{self as scoring, BlockId, Measure, Row, Scores};

use super::Origin;
use crate::Error;
use crate::error::{MOST_RUNS, MOST_TOOLS};

pub(super) struct RunGrid<'a> {
    pub(super) tools: Vec<&'a str>,
    /// The index of each of `tools`.
    places: HashMap<&'a str, usize>,
    /// Sorted. Blocks that are left out of the scores are here too, since the page's sliders can
    /// bring them back.
    pub(super) blocks: Vec<GridBlock<'a>>,
}

/// One class at one budget.
pub(super) struct GridBlock<'a> {
    pub(super) id: &'a BlockId,
    /// `None` if the block is left out of the scores.
    scored: Option<&'a scoring::Block>,
    /// The same with each of [`Measure::ALL`] in the place of the score.
    by_measure: [Option<scoring::Block>; Measure::ALL.len()],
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
                by_measure: Default::default(),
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
        let by_measure: Vec<_> = Measure::ALL
            .par_iter()
            .map(|&it| scores.summary.blocks(it))
            .collect();
        for (measure, all) in by_measure.into_iter().enumerate() {
            for measured in all {
                let block = blocks.get_mut(&measured.id).ok_or(Error::OtherRows)?;
                block.by_measure[measure] = Some(measured);
            }
        }
        for cell in blocks.values_mut().flat_map(|block| &mut block.cells) {
            cell.runs.sort_by_key(|run| run.row.run);
        }
        let mut blocks: Vec<_> = blocks.into_values().collect();
        // The sort is stable, so this puts CLI-2 before CLI-10.
        blocks.sort_by_key(|block| (block.id.project(), block.id.benchmark.len()));
        Ok(Self {
            tools,
            places,
            blocks,
        })
    }

    /// A tool's index on the leaderboard.
    pub(super) fn place(&self, tool: &str) -> usize {
        self.places[tool]
    }

    /// For each tool, its cell in one of a block's [`GridBlock::views`], if it has a value there.
    pub(super) fn cells<'v>(
        &self,
        view: Option<&'v scoring::Block>,
    ) -> Vec<Option<&'v scoring::Cell>> {
        let mut cells = vec![None; self.tools.len()];
        for cell in view
            .iter()
            .flat_map(|block| &block.cells)
            .filter(|it| !it.scores.is_empty())
        {
            cells[self.place(&cell.tool)] = Some(cell);
        }
        cells
    }

    /// Each pair of tools that was compared in such a view, by their places.
    pub(super) fn comparisons<'v>(
        &self,
        view: Option<&'v scoring::Block>,
    ) -> impl Iterator<Item = (usize, usize, &'v scoring::Comparison)> {
        view.into_iter().flat_map(|block| {
            let places = Vec::from_iter(block.cells.iter().map(|cell| self.place(&cell.tool)));
            block
                .comparisons
                .iter()
                .map(move |pair| (places[pair.a], places[pair.b], pair))
        })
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

    /// The block by its scores, and then by each of [`Measure::ALL`].
    pub(super) fn views(&self) -> impl Iterator<Item = Option<&scoring::Block>> {
        [self.scored]
            .into_iter()
            .chain(self.by_measure.iter().map(Option::as_ref))
    }
}
