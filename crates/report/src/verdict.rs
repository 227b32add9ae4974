//! How far the leaderboard can be trusted, in a few lines of text.

use tiltyard_scoring::stats::Undefined;
use tiltyard_scoring::{Lead, Scores, Variation};

/// How many pairs or changes one line names.
const NAMED: usize = 4;

/// One line each on the intervals, the tests and the robustness of the order.
pub(crate) fn lines(scores: &Scores) -> Vec<String> {
    if scores.tools.is_empty() {
        return Vec::new();
    }
    let mut lines = Vec::from_iter(intervals(scores));
    match &scores.tests.leads {
        Ok(leads) => {
            lines.push(pairs(scores, leads));
            lines.extend(closest_rival(scores, leads));
        }
        Err(why) => lines.push(format!(
            "significance tests: undefined, as {}",
            reason(*why)
        )),
    }
    if scores.tests.friedman_by_block.is_some() && scores.blocks.len() > scores.benchmarks() {
        lines.push(
            "friedman_test.txt and kruskal.txt count each block as new evidence, as JUGE does, \
             so their p-values are too small"
                .to_owned(),
        );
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

/// One line on other weights and one on leaving out a project, if there are several tools.
pub(crate) fn robustness(scores: &Scores) -> Vec<String> {
    let mut lines = Vec::new();
    if scores.tools.len() > 1 {
        let robustness = &scores.robustness;
        lines.push(match &robustness.weights[..] {
            [] => "other weights: not tried, as all are zero".to_owned(),
            tried => format!(
                "other weights (each halved, doubled, zero): {}",
                order_changes(scores, tried)
            ),
        });
        lines.push(match &robustness.projects[..] {
            [] => "leaving out a project: not tried, as there is only one".to_owned(),
            tried => format!("leaving out a project: {}", order_changes(scores, tried)),
        });
    }
    lines
}

/// Why a test cannot be made, in the words of a contest.
pub(crate) fn reason(why: Undefined) -> String {
    match why {
        Undefined::Empty => "no block is left",
        Undefined::TooFewGroups => "there are fewer than two tools",
        Undefined::TooFewBlocks => "there is only one benchmark",
        Undefined::AllTied => "the tools tie everywhere",
        Undefined::NoVariance => "no tool's rank ever varies",
        other => return other.to_string(),
    }
    .to_owned()
}

/// How many benchmarks a significant lead takes, if the contest has fewer.
pub(crate) fn benchmarks_needed(scores: &Scores) -> Option<usize> {
    let needed = Lead::benchmarks_needed(scores.tools.len());
    (scores.benchmarks() < needed).then_some(needed)
}

fn intervals(scores: &Scores) -> Option<String> {
    let options = &scores.options;
    (options.resamples > 0).then(|| match scores.benchmarks() {
        1 => "intervals: undefined, as there is only one benchmark".to_owned(),
        count => format!(
            "intervals: over {count} benchmarks; chance first: {} resamples (seed {})",
            options.resamples, options.seed
        ),
    })
}

fn pairs(scores: &Scores, leads: &[Lead]) -> String {
    let name = |tool: usize| &scores.tools[tool].tool;
    let alike = leads.iter().filter(|lead| !lead.is_significant());
    let mut alike: Vec<_> = alike.map(|lead| (lead.a, lead.b)).collect();
    alike.sort_unstable();
    let finding = match (alike.len(), benchmarks_needed(scores)) {
        (0, _) => "every pair differs".to_owned(),
        (_, Some(needed)) => {
            format!("no pair is told apart, which takes {needed} benchmarks or more")
        }
        (all, None) if all == leads.len() => "no pair is told apart".to_owned(),
        _ => {
            let names = alike
                .iter()
                .map(|&(a, b)| format!("{} and {}", name(a), name(b)));
            format!("not told apart: {}", first_few(names))
        }
    };
    format!(
        "sign-flip test at {}%, over {} benchmarks: {finding}",
        100.0 * Lead::ALPHA,
        scores.benchmarks()
    )
}

/// The least sure of the first tool's leads, which decides whether it wins.
fn closest_rival(scores: &Scores, leads: &[Lead]) -> Option<String> {
    let own = leads.iter().filter(|lead| lead.a == 0);
    let lead = own.min_by(|one, other| other.p.total_cmp(&one.p))?;
    Some(format!(
        "{} against {}: {:.2} points ahead, p {}",
        scores.tools[lead.a].tool,
        scores.tools[lead.b].tool,
        lead.points,
        p_value(lead.p)
    ))
}

fn order_changes(scores: &Scores, tried: &[Variation]) -> String {
    let mut changes: Vec<_> = tried.iter().filter(|one| !one.same_order).collect();
    if changes.is_empty() {
        return format!("the order holds in all {} cases", tried.len());
    }
    changes.sort_by_key(|one| one.same_winner);
    let describe = |one: &&Variation| {
        let first = scores
            .tools
            .iter()
            .zip(&one.places)
            .filter(|&(_, &place)| place == 1);
        match first.map(|(tool, _)| &tool.tool).collect::<Vec<_>>()[..] {
            _ if one.same_winner => one.change.to_string(),
            [winner] => format!("{} ({winner} is first)", one.change),
            _ => format!("{} (a tie for first)", one.change),
        }
    };
    format!(
        "the order changes in {} of {} cases: {}",
        changes.len(),
        tried.len(),
        first_few(changes.iter().map(describe))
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
