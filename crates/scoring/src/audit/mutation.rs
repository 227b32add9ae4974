//! Signs that the mutation analysis, which decides most of a score, went wrong.

use super::{count_and_first, covers_a_line, group_blocks};
use crate::runs::{Run, Runs};
use crate::{BlockId, Warning};

/// A tool's runs on a few easy classes may well kill all that they cover.
const FEWEST_RUNS: usize = 5;

/// "Nearly always", in percent.
const NEARLY_ALWAYS: usize = 90;

/// Classes whose number of mutants varies, and then runs that cover much and kill nothing.
pub(super) fn classes(runs: &Runs<'_>) -> [Option<Warning>; 2] {
    // Two benchmarks may be two versions of one class, so they are not held to the same number.
    let alike = |a: &BlockId, b: &BlockId| a.benchmark == b.benchmark && a.class == b.class;
    let (class_of, firsts) = group_blocks(runs, alike);
    let mut totals = vec![(i64::MAX, i64::MIN); firsts.len()];
    for run in &runs.runs {
        // JUGE writes 0 where there was no suite to try mutants on.
        if let Some(total) = run
            .row
            .mutants_total
            .filter(|&n| n != 0 || covers_a_line(run))
        {
            let (least, most) = &mut totals[class_of[run.block]];
            (*least, *most) = (total.min(*least), total.max(*most));
        }
    }

    let varying = firsts
        .iter()
        .zip(&totals)
        .filter(|(_, (least, most))| least < most);
    let varying = count_and_first(varying).map(|(count, (&first, &(least, most)))| {
        let example = runs.blocks[first].clone();
        Warning::MutantsVary {
            count,
            example,
            least,
            most,
        }
    });

    let toothless = runs.runs.iter().filter(|run| {
        run.row
            .lines_coverage_ratio
            .is_some_and(|percent| percent >= 50.0)
            && run.row.mutants_killed == Some(0)
            && totals[class_of[run.block]].1 > 0
    });
    let toothless = count_and_first(toothless).map(|(count, first)| {
        let example = runs.id(first);
        Warning::NoKills { count, example }
    });
    [varying, toothless]
}

pub(super) fn kills_all_covered(runs: &Runs<'_>) -> Option<Warning> {
    let mut tools = vec![(0, 0); runs.tools.len()];
    for Run { row, tool, .. } in &runs.runs {
        if let (Some(covered @ 1..), Some(killed)) = (row.mutants_covered, row.mutants_killed) {
            tools[*tool].0 += usize::from(killed == covered);
            tools[*tool].1 += 1;
        }
    }
    let suspects = (runs.tools.iter().zip(tools))
        .filter(|&(_, (all, out_of))| out_of >= FEWEST_RUNS && 100 * all >= NEARLY_ALWAYS * out_of);
    let (count, (tool, (runs, out_of))) = count_and_first(suspects)?;
    let tool = tool.clone();
    Some(Warning::KillsAllCovered {
        count,
        tool,
        runs,
        out_of,
    })
}
