//! The runs as a table, with a cell for every tool in every block.

use crate::Error;
use crate::runs::{Run, Runs};

/// Every pair of tools is tested, so the work grows with the square of this.
const MOST_TOOLS: usize = 1000;

/// Empty cells take memory too, and a file that is wrong in its tool column has billions.
const MOST_EMPTY_CELLS: usize = 5_000_000;

/// Finds the runs of each cell.
pub(crate) struct Grid<'a> {
    pub(crate) all: Runs<'a>,
    /// Where each cell starts in [`Runs::sorted`], block by block, and where the last ends.
    starts: Vec<usize>,
}

impl<'a> Grid<'a> {
    pub(crate) fn new(all: Runs<'a>) -> Result<Self, Error> {
        let tools = all.tools.len();
        let blocks = all.blocks.len();
        if all.runs.is_empty() {
            return Err(Error::FilteredOut);
        }
        if tools > MOST_TOOLS || tools * blocks > all.runs.len() + MOST_EMPTY_CELLS {
            return Err(Error::TooManyTools { tools, blocks });
        }
        let mut starts = vec![0; tools * blocks + 1];
        for run in &all.runs {
            starts[run.block * tools + run.tool + 1] += 1;
        }
        for cell in 1..starts.len() {
            starts[cell] += starts[cell - 1];
        }
        Ok(Self { all, starts })
    }

    /// The indices into [`Runs::runs`] of one cell's runs, by run number.
    pub(crate) fn cell(&self, block: usize, tool: usize) -> &[usize] {
        let cell = block * self.all.tools.len() + tool;
        &self.all.sorted[self.starts[cell]..self.starts[cell + 1]]
    }

    /// The run at one of those indices.
    pub(crate) fn run(&self, index: usize) -> &Run<'a> {
        &self.all.runs[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Row;

    /// Of 6,000 runs, each in a cell of its own.
    fn refusal(tools: usize, blocks: usize) -> Option<Error> {
        let row = |n: usize| Row::new((n % tools).to_string(), (n % blocks).to_string(), 1, 10);
        let rows: Vec<_> = (0..6000).map(row).collect();
        Grid::new(Runs::of(&rows, |_| true).unwrap()).err()
    }

    #[test]
    fn the_limits_are_a_thousand_tools_and_five_million_empty_cells() {
        assert_eq!(refusal(1000, 5006), None);
        for (tools, blocks) in [(1001, 6), (1000, 5007)] {
            assert_eq!(
                refusal(tools, blocks),
                Some(Error::TooManyTools { tools, blocks })
            );
        }
    }
}
