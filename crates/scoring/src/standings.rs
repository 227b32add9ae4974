//! From rows to finished scores, step by step.

use std::collections::BTreeMap;

use crate::arithmetic::{places, sum, tied};
use crate::benchmarks::BenchmarkTotals;
use crate::grid::Grid;
use crate::runs::Runs;
use crate::tally::Tally;
use crate::validate::validate;
use crate::{
    Block, Cell, Error, Formula, Options, Robustness, Row, Scores, Significance, Status, Summary,
    ToolScore, WarningKind, checks, confidence, pairwise,
};

/// Scores a contest. The order of the rows changes no number, and the names of the tools change
/// no score and no rank.
///
/// See the [crate's documentation](crate) for an example.
///
/// # Errors
///
/// If no row is left to score, two rows disagree about a run, there are more than 1,000 tools, or
/// the options make no sense.
pub fn score(rows: &[Row], options: &Options) -> Result<Scores, Error> {
    validate(options, rows)?;
    let grid = Grid::new(Runs::of(rows, |row| options.admits(row))?)?;
    let drops_mutants = options.weights.mutants > 0.0 && skip_mutation(&grid.all);
    let mut options = options.clone();
    if drops_mutants {
        options.weights.mutants = 0.0;
    }
    let options = &options;
    let tally = Tally::new(&grid, options, options.formula, options.weights)?;
    let totals = tally.totals();
    let mut blocks = tally.blocks();
    let missing = tally.missing();

    // Cells are by name. `order` has their indices, best first.
    let places = places(&totals);
    let mut order: Vec<usize> = (0..totals.len()).collect();
    order.sort_by_key(|&tool| places[tool]);
    let tool_score = |&tool: &usize| ToolScore {
        tool: grid.all.tools[tool].clone(),
        place: places[tool],
        score: totals[tool],
        mean_rank: sum(blocks.iter().map(|block| block.cells[tool].rank)) / blocks.len() as f64,
        by_budget: by_budget(&blocks, tool, |cells| {
            sum(cells.iter().map(|cell| cell.mean))
        }),
        sd_by_budget: by_budget(&blocks, tool, |cells| {
            let each: Option<Vec<f64>> = cells.iter().map(|cell| cell.sd).collect();
            each.map(sum)
        }),
        parts: tally.parts(tool),
        confidence: None,
    };
    let mut tools: Vec<_> = order.iter().map(tool_score).collect();

    let by_benchmark = BenchmarkTotals::of(&blocks, &order);
    let tests = Significance::of(&by_benchmark, &blocks, &order, options.formula);
    let confidences = confidence::of(&by_benchmark, &blocks, &order, &tools, &tests, options);
    for (tool, confidence) in tools.iter_mut().zip(confidences) {
        tool.confidence = Some(confidence);
    }

    let totals_by = |formula, weights| {
        let other = Tally::new(&grid, options, formula, weights);
        other.ok().map(|other| other.totals())
    };
    let reweighed = |weights| totals_by(options.formula, weights);
    let weights = options.formula.effective(options.weights);
    let robustness = Robustness::of(&blocks, &tools, &order, weights, reweighed);

    let mut warnings = checks::warnings(&grid.all, &blocks, &missing);
    if drops_mutants {
        let message = "the runs were measured without mutants, so the scores count none";
        warnings.push(WarningKind::WithoutMutants.saying(message.into()));
    }
    warnings.extend(pairwise::compare(&mut blocks).err());
    for &formula in Formula::ALL {
        if formula != options.formula
            && totals_by(formula, options.weights).is_some_and(|other| !same(&totals, &other))
        {
            let message = format!("the {formula} formula would give other totals");
            warnings.push(WarningKind::OtherFormula(formula).saying(message));
        }
    }

    let left_out = tally.left_out();
    Ok(Scores {
        summary: Summary::of(&grid.all, &left_out, &order, options),
        faults: crate::Faults::of(&grid.all, &order),
        options: options.clone(),
        tools,
        tests,
        robustness,
        blocks,
        runs: tally.runs(),
        provisional: options.missing.is_none() && missing.iter().any(|run| run.unmeasured),
        missing,
        left_out,
        warnings,
    })
}

/// Whether Tiltyard has measured some runs, and was told to leave out the mutants of all of them.
fn skip_mutation(runs: &Runs<'_>) -> bool {
    let rows = runs.runs.iter().map(|run| run.row);
    let has_mutants = |row: &Row| row.mutants_total.is_some() || row.mutants_kill_ratio.is_some();
    rows.clone()
        .any(|row| row.status == Some(Status::Ok) && row.lines_total.is_some())
        && !rows.clone().any(has_mutants)
}

fn by_budget<T>(blocks: &[Block], tool: usize, total: impl Fn(&[&Cell]) -> T) -> BTreeMap<u32, T> {
    let mut cells: BTreeMap<u32, Vec<&Cell>> = BTreeMap::new();
    for block in blocks {
        cells
            .entry(block.id.time_budget)
            .or_default()
            .push(&block.cells[tool]);
    }
    cells
        .iter()
        .map(|(&budget, cells)| (budget, total(cells)))
        .collect()
}

fn same(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| tied(a, b))
}
