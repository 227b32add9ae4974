//! How far the leaderboard can be trusted, in a few lines of text.

use tiltyard_scoring::stats::{Nemenyi, Undefined};
use tiltyard_scoring::{Scores, Variation};

/// With fewer benchmarks than this, a percentile interval covers clearly less than it claims.
pub(crate) const FEW_BENCHMARKS: usize = 10;

/// How many pairs or changes one line names.
const NAMED: usize = 4;

/// One line each on the intervals, the tests and the robustness of the order.
pub(crate) fn lines(scores: &Scores) -> Vec<String> {
    if scores.tools.is_empty() {
        return Vec::new();
    }
    let mut lines = Vec::from_iter(intervals(scores));
    lines.extend(match (&scores.tests.friedman, &scores.tests.nemenyi) {
        (Ok(test), Ok(nemenyi)) => vec![
            format!(
                "Friedman: chi-squared {:.4}, df {}, p {}, over {} blocks",
                test.statistic,
                test.df,
                p_value(test.p),
                scores.blocks.len()
            ),
            pairs(scores, nemenyi),
        ],
        (Err(why), _) | (_, Err(why)) => {
            vec![format!(
                "Friedman, Nemenyi and Conover tests: undefined, as {}",
                reason(*why)
            )]
        }
    });
    if let (Ok(_), Err(why)) = (&scores.tests.friedman, &scores.tests.conover) {
        lines.push(format!("Conover test: undefined, as {}", reason(*why)));
    }
    if let Err(why) = scores.tests.kruskal {
        lines.push(format!("kruskal.txt: undefined, as {}", reason(why)));
    }
    let cells = scores.blocks.iter().flat_map(|block| &block.cells);
    match cells.clone().filter(|cell| cell.sd.is_none()).count() {
        0 => {}
        lone => lines.push(format!(
            "standard deviation: undefined in {lone} of {} cells, which have one run",
            cells.count()
        )),
    }
    lines.extend(robustness(scores));
    lines
}

/// One line on other weights and one on leaving out a project, if there is an order to upset.
pub(crate) fn robustness(scores: &Scores) -> Vec<String> {
    let mut lines = Vec::new();
    if scores.tools.len() > 1 {
        let robustness = &scores.robustness;
        lines.push(match &robustness.weights[..] {
            [] => "other weights: not tried, as all are zero".to_owned(),
            tried => format!(
                "other weights (each halved, doubled, zero): {}",
                survival(scores, tried)
            ),
        });
        lines.push(match &robustness.projects[..] {
            [] => "leaving out a project: not tried, as there is only one".to_owned(),
            tried => format!("leaving out a project: {}", survival(scores, tried)),
        });
    }
    lines
}

/// Why a test cannot be made, in the words of a contest.
pub(crate) fn reason(why: Undefined) -> String {
    match why {
        Undefined::Empty => "no block is left",
        Undefined::TooFewGroups => "there are fewer than two tools",
        Undefined::TooFewBlocks => "there is only one block",
        Undefined::AllTied => "the tools tie everywhere",
        Undefined::NoVariance => "no tool's rank ever varies",
        other => return other.to_string(),
    }
    .to_owned()
}

fn intervals(scores: &Scores) -> Option<String> {
    let (resamples, seed) = (scores.options.resamples, scores.options.seed);
    if resamples == 0 {
        return None;
    }
    if scores.tools.iter().any(|tool| tool.confidence.is_none()) {
        return Some(
            "intervals: undefined, as there is one benchmark and no second run".to_owned(),
        );
    }
    let drawn = match scores.benchmarks() {
        1 => "the runs of one benchmark, so they say nothing of others".to_owned(),
        few @ ..FEW_BENCHMARKS => {
            format!("runs and only {few} benchmarks, so they may be too narrow")
        }
        many => format!("runs and {many} benchmarks"),
    };
    Some(format!(
        "intervals: {resamples} resamples (seed {seed}) of {drawn}"
    ))
}

fn pairs(scores: &Scores, nemenyi: &Nemenyi) -> String {
    let name = |tool: usize| &scores.tools[tool].tool;
    let alike = nemenyi.pairs.iter().filter(|pair| pair.p >= Nemenyi::ALPHA);
    let mut alike: Vec<_> = alike.map(|pair| (pair.a, pair.b)).collect();
    alike.sort_unstable();
    let finding = match alike.len() {
        0 => "every pair differs".to_owned(),
        all if all == nemenyi.pairs.len() => "no pair is told apart".to_owned(),
        _ => {
            let names = alike
                .iter()
                .map(|&(a, b)| format!("{} and {}", name(a), name(b)));
            format!("not told apart: {}", first_few(names))
        }
    };
    format!(
        "Nemenyi at {}%: critical difference {:.3} in mean rank; {finding}",
        100.0 * Nemenyi::ALPHA,
        nemenyi.critical_difference
    )
}

fn survival(scores: &Scores, tried: &[Variation]) -> String {
    let mut upsets: Vec<_> = tried.iter().filter(|one| !one.same_order).collect();
    if upsets.is_empty() {
        return format!("the order holds in all {} cases", tried.len());
    }
    upsets.sort_by_key(|one| one.same_winner);
    let describe = |one: &&Variation| {
        let first = scores
            .tools
            .iter()
            .zip(&one.places)
            .filter(|&(_, &place)| place == 1);
        match first.map(|(tool, _)| &tool.tool).collect::<Vec<_>>()[..] {
            _ if one.same_winner => one.change.to_string(),
            [winner] => format!("{} ({winner} wins)", one.change),
            _ => format!("{} (a tie for first)", one.change),
        }
    };
    format!(
        "the order changes in {} of {} cases: {}",
        upsets.len(),
        tried.len(),
        first_few(upsets.iter().map(describe))
    )
}

fn first_few(mut items: impl ExactSizeIterator<Item = String>) -> String {
    let named = items.by_ref().take(NAMED).collect::<Vec<_>>().join("; ");
    match items.len() {
        0 => named,
        more => format!("{named}; {more} more in scores.json"),
    }
}

pub(crate) fn p_value(p: f64) -> String {
    match p {
        ..1e-300 => "< 1e-300".to_owned(),
        1e-300..0.001 => format!("= {p:.2e}"),
        _ => format!("= {p:.4}"),
    }
}
