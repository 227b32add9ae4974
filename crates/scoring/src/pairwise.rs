//! Each pair of tools in each block: how large the difference is, and whether chance explains it.

use crate::arithmetic::ranks;
use crate::stats::{Alternative, MannWhitney, Method, holm, vargha_delaney};
use crate::{Block, Cell, Comparison, PValues, Warning, WarningKind};

/// This many comparisons take a third of a gigabyte.
const MOST_PAIRS: usize = 5_000_000;

/// Fills in the comparisons of each block.
pub(crate) fn compare(blocks: &mut [Block]) -> Result<(), Warning> {
    let count: usize = blocks.iter().map(pairs_in).sum();
    if count > MOST_PAIRS {
        let message = format!("the pairwise table is left empty, as it would have {count} rows");
        return Err(WarningKind::TooManyPairs.saying(message));
    }
    let mut tester = MannWhitney::default();
    for block in &mut *blocks {
        let samples = samples(&block.cells);
        block.comparisons = Vec::with_capacity(pairs_among(samples.len()));
        for (at, (a, x)) in samples.iter().enumerate() {
            let each = samples[at + 1..].iter().filter_map(|(b, y)| {
                let test = tester.test(x, y, Alternative::TwoSided, Method::Auto);
                let p = test.ok().map(|test| PValues {
                    raw: test.p,
                    holm_in_block: test.p,
                    holm_over_blocks: test.p,
                });
                let effect = vargha_delaney(x, y).ok()?;
                Some(Comparison {
                    a: *a,
                    b: *b,
                    effect,
                    p,
                })
            });
            block.comparisons.extend(each);
        }
        let family = block
            .comparisons
            .iter_mut()
            .filter_map(|pair| pair.p.as_mut());
        adjust(family.map(|p| &mut p.holm_in_block).collect());
    }

    let mut families: foldhash::HashMap<_, Vec<_>> = Default::default();
    for pair in blocks.iter_mut().flat_map(|block| &mut block.comparisons) {
        let family = families.entry((pair.a, pair.b)).or_default();
        family.extend(pair.p.as_mut().map(|p| &mut p.holm_over_blocks));
    }
    families.into_values().for_each(adjust);
    Ok(())
}

/// The rows that the block has in the pairwise table, which lists single runs too.
fn pairs_in(block: &Block) -> usize {
    let ran = block
        .cells
        .iter()
        .filter(|cell| !cell.scores.is_empty())
        .count();
    pairs_among(ran)
}

fn pairs_among(count: usize) -> usize {
    count * count.saturating_sub(1) / 2
}

/// The cells that have several runs, by index. Each score is replaced by its standing in the block,
/// which keeps the order and makes equals of scores that differ by rounding only.
fn samples(cells: &[Cell]) -> Vec<(usize, Vec<f64>)> {
    let repeated = (cells.iter().enumerate()).filter(|(_, cell)| cell.scores.len() > 1);
    let scores = repeated.clone().flat_map(|(_, cell)| &cell.scores);
    let ranks = ranks(&Vec::from_iter(scores.copied()));
    let mut standings = ranks.into_iter().map(|rank| -rank);
    repeated
        .map(|(at, cell)| (at, standings.by_ref().take(cell.scores.len()).collect()))
        .collect()
}

fn adjust(family: Vec<&mut f64>) {
    let raw: Vec<f64> = family.iter().map(|p| **p).collect();
    for (p, adjusted) in family.into_iter().zip(holm(&raw).into_iter().flatten()) {
        *p = adjusted;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BlockId;

    #[test]
    fn too_many_pairs_are_counted_and_not_compared() {
        let cell = |scores| Cell {
            tool: "a".into(),
            scores,
            mean: 0.0,
            sd: None,
            first_run: None,
            rank: 0.0,
        };
        let block = Block {
            id: BlockId {
                benchmark: "X".into(),
                class: None,
                time_budget: 10,
            },
            cells: [vec![cell(vec![0.0]); 999], vec![cell(vec![])]].concat(),
            comparisons: Vec::new(),
        };
        let mut blocks = vec![block; 11];
        let count = 11 * (0..999).sum::<usize>();
        let warning = compare(&mut blocks).unwrap_err();
        assert!(warning.message.ends_with(&format!(" {count} rows")));
        assert!(blocks.iter().all(|block| block.comparisons.is_empty()));
    }
}
