//! The verdict in words.

use tiltyard_scoring::{Block, Lead, Measure, Scores};

use super::standings::{PARTS, parts_of};
use crate::verdict::{benchmarks_needed, p_value, reason};
use crate::wording::{counted, fixed, listed};

pub(super) const TOO_EARLY: &str =
    "It is too early to test for significance: a tool scores 0 wherever it has yet to run.";

/// Says "wins" only of a tool whose lead is final, and significant over every other.
pub(super) fn title(scores: &Scores, provisional: bool) -> String {
    let first = scores.tools.iter().filter(|tool| tool.place == 1);
    let first: Vec<&str> = first.map(|tool| &*tool.tool).collect();
    let so_far = if provisional { " so far" } else { "" };
    match (&first[..], &scores.tools[..]) {
        ([], _) => "There is no ranking yet".to_owned(),
        (_, [only]) => format!("{} scores {}{so_far}", only.tool, fixed(only.score, 2)),
        ([leader], _) if provisional => format!("{leader} leads so far"),
        ([leader], _) if scores.winner().is_some() => format!("{leader} wins"),
        ([leader], _) => format!("{leader} has the highest score"),
        (_, all) if all.len() == first.len() && all.len() > 2 => {
            format!("All {} tools tie{so_far}", all.len())
        }
        _ => format!("{} tie for first{so_far}", listed(&first)),
    }
}

/// What a tool without rivals achieves at its longest budget.
pub(super) fn of_one_tool(scores: &Scores, is_sampled: bool) -> String {
    let Some(longest) = scores.summary.tools.last() else {
        return "None of its runs is measured.".into();
    };
    let mutants = if is_sampled {
        "sampled mutants"
    } else {
        "mutants"
    };
    let parts = [
        (Measure::LineCoverage, "cover", "lines"),
        (Measure::BranchCoverage, "take", "branches"),
        (Measure::MutationScore, "kill", mutants),
    ];
    let known = Vec::from_iter(parts.iter().filter_map(|&(measure, verb, what)| {
        let mean = longest.figures.means[measure as usize]?;
        Some(format!("{verb} {}% of the {what}", fixed(mean, 1)))
    }));
    match known.is_empty() {
        true => "Its coverage is not measured.".into(),
        false => format!(
            "With {} s for a class, its tests {} on average.",
            longest.budget,
            listed(&known)
        ),
    }
}

/// What differs significantly.
pub(super) fn sentence(scores: &Scores) -> String {
    let Some(leader) = scores.tools.first() else {
        return "No class has a measured run of every tool.".to_owned();
    };
    let leads = match &scores.tests.leads {
        Ok(leads) => leads,
        Err(why) => {
            return format!(
                "Nothing can be tested for significance, as {}.",
                reason(*why)
            );
        }
    };
    if let Some(needed) = benchmarks_needed(scores) {
        return format!(
            "No difference is significant: among {} tools that takes {needed} benchmarks or more, \
             and there are {}.",
            scores.tools.len(),
            scores.benchmarks()
        );
    }
    if !leads.iter().any(Lead::is_significant) {
        let least = leads.iter().map(|lead| lead.p).fold(1.0, f64::min);
        return format!(
            "No difference is significant: chance could explain the order (at best p {}).",
            p_value(least)
        );
    }
    let rivals = |significant: bool| {
        let own = leads.iter().filter(|lead| lead.a == 0);
        let matching = own.filter(|lead| lead.is_significant() == significant);
        Vec::from_iter(matching.map(|lead| &*scores.tools[lead.b].tool))
    };
    let clauses = [
        ("is significantly better than", rivals(true)),
        ("cannot be told apart from", rivals(false)),
    ];
    let clauses = clauses.iter().filter(|(_, tools)| !tools.is_empty());
    let clauses = clauses.map(|(verb, tools)| format!("{verb} {}", listed(tools)));
    let own = clauses.collect::<Vec<_>>().join(", but ");

    let others = leads.iter().filter(|lead| lead.a > 0);
    let differing = others.clone().filter(|lead| lead.is_significant());
    let rest = match (differing.count(), others.count()) {
        (_, 0) => String::new(),
        (0, _) => "; no other pair differs".to_owned(),
        (1, 1) => "; the other two differ as well".to_owned(),
        (some, all) if some == all => "; every other pair differs as well".to_owned(),
        (1, all) => format!("; 1 of the other {all} pairs differs"),
        (some, all) => format!("; {some} of the other {all} pairs differ"),
    };
    format!("{} {own}{rest}.", leader.tool)
}

/// One sentence on a tool that ranks better than the one with the highest score.
pub(super) fn better_ranked(scores: &Scores) -> Option<String> {
    let leader = scores.tools.first()?;
    let best = (scores.tools.iter()).min_by(|a, b| a.mean_rank.total_cmp(&b.mean_rank))?;
    (best.place > 1).then(|| {
        format!(
            "{} has the best mean rank, but {} gains more points where it is ahead. The verdict \
             is about points.",
            best.tool, leader.tool
        )
    })
}

/// One sentence on who leads where every tool ran, if the leader owes its place to the other blocks.
pub(super) fn caveat(scores: &Scores) -> Option<String> {
    let all_ran = |block: &&Block| block.cells.iter().all(|cell| !cell.scores.is_empty());
    let common = Vec::from_iter(scores.blocks.iter().filter(all_ran));
    let total = |tool: &str| -> f64 {
        let cells = common.iter().flat_map(|block| &block.cells);
        let own = cells.filter(|cell| &*cell.tool == tool);
        own.map(|cell| cell.mean).sum()
    };
    let totals = scores.tools.iter().map(|one| (&one.tool, total(&one.tool)));
    let (leader, own) = totals.clone().next()?;
    let (best, most) = totals.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let own = fixed(own, 2);
    let most = fixed(most, 2);
    (common.len() < scores.blocks.len() && own != most).then(|| {
        format!(
            "A tool scores 0 where it has no run, and that decides the lead: in the {} that every \
             tool ran, {best} has {most} points and {leader} has {own}.",
            counted(common.len(), "block")
        )
    })
}

/// One sentence on the part that does most for the leader against the runner-up, unless a
/// [`caveat`] is the better explanation.
pub(super) fn lead(scores: &Scores) -> Option<String> {
    let [first, second] = scores.tools.first_chunk()?;
    let gaps = parts_of(&first.parts)
        .into_iter()
        .zip(parts_of(&second.parts));
    let gaps = gaps.map(|(own, other)| own - other).zip(PARTS);
    let (gap, part) = gaps.max_by(|a, b| a.0.total_cmp(&b.0))?;
    if caveat(scores).is_some() {
        return None;
    }
    let means = match part {
        "Lateness" | "Penalties" => "by losing less to",
        _ => "on",
    };
    (second.place > 1).then(|| {
        format!(
            "{} is {} points ahead of {}. It gains most {means} {}: {} points.",
            first.tool,
            fixed(first.score - second.score, 2),
            second.tool,
            part.to_lowercase(),
            fixed(gap, 2)
        )
    })
}

#[cfg(test)]
mod tests {
    use tiltyard_scoring::{Options, Row, score};

    use super::*;

    /// The verdict on tools a, b, … whose line coverage in each block is given.
    fn verdict(blocks: &[&[f64]]) -> String {
        let scores = scored(blocks);
        format!("{}. {}", title(&scores, false), sentence(&scores))
    }

    fn scored(blocks: &[&[f64]]) -> Scores {
        let mut rows = Vec::new();
        for (block, percents) in blocks.iter().enumerate() {
            for (tool, &percent) in ["a", "b", "c"].into_iter().zip(*percents) {
                let mut row = Row::new(tool, format!("X-{block}"), 1, 60);
                row.testcase_number = Some(1);
                row.total_test_classes = Some(1);
                row.uncompilable_number = Some(0);
                row.broken_tests = Some(0);
                row.generation_time = Some(0);
                row.fail_tests = Some(0);
                row.conditions_coverage_ratio = Some(0.0);
                row.mutants_kill_ratio = Some(0.0);
                row.lines_coverage_ratio = Some(percent);
                rows.push(row);
            }
        }
        score(&rows, &Options::default()).unwrap()
    }

    #[test]
    fn a_lead_that_rests_on_a_rivals_absence_is_said_to() {
        let said = caveat(&scored(&[&[10.0, 30.0], &[50.0]])).unwrap();
        assert!(
            said.ends_with("1 block that every tool ran, b has 0.30 points and a has 0.10."),
            "{said}"
        );
        assert_eq!(caveat(&scored(&[&[40.0, 30.0], &[50.0]])), None);
        assert_eq!(caveat(&scored(&[&[10.0, 30.0], &[50.0, 0.0]])), None);
    }

    #[test]
    fn only_a_significant_lead_is_a_win() {
        assert_eq!(
            verdict(&[&[3.0, 2.0, 1.0][..]; 7]),
            "a wins. a is significantly better than b and c; the other two differ as well."
        );
        assert_eq!(
            verdict(&[&[3.0, 2.0, 1.0][..]; 6]),
            "a has the highest score. No difference is significant: among 3 tools that takes 7 \
             benchmarks or more, and there are 6."
        );
        assert_eq!(
            verdict(&[&[5.0, 3.0, 1.0][..], &[3.0, 4.0, 1.0]].repeat(5)),
            "a has the highest score. a is significantly better than c, but cannot be told \
             apart from b; the other two differ as well."
        );
    }

    #[test]
    fn one_lucky_benchmark_is_no_win() {
        let mut blocks = vec![&[1.0, 2.0][..]; 20];
        assert_eq!(better_ranked(&scored(&blocks)), None);
        blocks.push(&[100.0, 0.0]);
        let said = verdict(&blocks);
        assert!(
            said.starts_with("a has the highest score. No difference is"),
            "{said}"
        );
        let said = better_ranked(&scored(&blocks)).unwrap();
        assert!(
            said.starts_with("b has the best mean rank, but a"),
            "{said}"
        );
    }
}
