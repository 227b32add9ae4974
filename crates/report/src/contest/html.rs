//! Fills the page's template, and writes the page.

use camino::Utf8Path;
use minijinja::context;
use serde::Serialize;
use tiltyard_scoring::{Formula, Scores};

use super::overlap::OverlapCounts;
use super::setup::Setup;
use super::{Report, charts, headline, script_data, standings, tool_tables};
use crate::figure::{Axis, Figure};
use crate::terminal::printable;
use crate::wording::{counted, grouped, listed};
use crate::{Error, page, verdict};

const TEMPLATE: &str = concat!(
    include_str!("assets/frame.html"),
    r#"{% block main %}<div class="{{ 'long-names' if long_names }}">"#,
    include_str!("assets/verdict.html"),
    "{% if faults %}",
    include_str!("assets/faults.html"),
    "{% endif %}{% if board %}",
    include_str!("assets/why.html"),
    "{% endif %}",
    include_str!("assets/benchmarks.html"),
    include_str!("assets/setup.html"),
    "</div>{% endblock %}",
);

const SCRIPT: &str = concat!(
    include_str!("assets/base.js"),
    include_str!("assets/reweigh.js"),
    include_str!("assets/sliders.js"),
    include_str!("assets/grid.js"),
    include_str!("assets/block.js"),
    include_str!("assets/code.js"),
);

/// The widths of a figure on a laptop and on a phone.
const WIDTHS: [f64; 2] = [896.0, 343.0];
/// How many unmeasured runs the page names.
const LISTED: usize = 10;

/// A line of the leaderboard.
#[derive(Serialize)]
struct LeaderboardRow<'a> {
    place: usize,
    tool: &'a str,
    advantages: Vec<String>,
    score: f64,
    mean_rank: f64,
    interval: Option<[f64; 2]>,
    chance: Option<String>,
    /// Where zero, the score and the interval's ends lie on the axis, in percent.
    marks: [f64; 4],
}

impl Report<'_> {
    /// Writes one HTML file that needs no other, and no network.
    ///
    /// # Errors
    ///
    /// If the file cannot be written; an earlier one is then left as it was.
    pub fn write_page(&self, file: &Utf8Path) -> Result<(), Error> {
        page::write(file, &render(self)?)
    }
}

fn render(report: &Report<'_>) -> Result<String, Error> {
    let scores = report.scores;
    let grid = &report.grid;
    let axis = charts::score_axis(scores, 4);
    let at_both_widths = |draw: &dyn Fn(f64) -> Option<Figure>| {
        let drawn = WIDTHS.into_iter().map(|width| Some(draw(width)?.svg()));
        drawn.collect::<Option<Vec<_>>>()
    };
    let blocks_in =
        |counts: &Option<OverlapCounts>| counts.as_ref().map_or(0, |counts| counts.blocks);
    let classes = || report.classes.iter();
    let mut warnings = warnings(report);
    // That the campaign is unfinished has a notice of its own.
    warnings.drain(..usize::from(report.origin.unfinished.is_some()));
    let context = context! {
        title => printable(&headline::title(scores, report.is_provisional())),
        sentence => printable(&report.sentence()),
        caveat => headline::caveat(scores),
        better_ranked => headline::better_ranked(scores),
        lead => headline::lead(scores),
        scope => scope(report),
        provisional => report.is_provisional(),
        unfinished => report.origin.unfinished,
        unmeasured => unmeasured(scores),
        warnings,
        tools => grid.tools,
        long_names => grid.tools.iter().any(|name| name.chars().count() > 16),
        board => board(report, &axis),
        ticks => axis.ticks(),
        blocks => scores.blocks.len(),
        benchmarks => scores.benchmarks(),
        resamples => grouped(scores.options.resamples.into()),
        ranks_chart => at_both_widths(&|width| charts::ranks(report, width)),
        pairs => standings::pairs(scores),
        robustness => verdict::robustness(scores),
        faults_count => scores.options.formula != Formula::Juge,
        faults => report.faults.section(scores),
        parts => standings::PARTS,
        budgets_chart => at_both_widths(&|width| charts::budgets(report, width)),
        by_budget => standings::by_budget(scores),
        endings => tool_tables::endings(grid, &scores.options),
        suites => tool_tables::suites(grid, &report.usage),
        usage => tool_tables::usage(grid, &report.usage),
        additions => tool_tables::additions(grid, &report.usage),
        pair_totals => standings::pair_totals(grid),
        bare => report.origin.runs.is_empty(),
        has_code => classes().any(|class| class.has_code),
        overlap => report.overlap.table(&grid.tools),
        overlap_line_blocks => blocks_in(&report.overlap.lines),
        overlap_mutant_blocks => blocks_in(&report.overlap.mutants),
        code => Vec::from_iter(classes().map(|class| &class.code)),
        code_left_out => classes().filter(|class| class.has_code && class.code.is_none()).count(),
        runs => Vec::from_iter(classes().map(|class| &class.runs)),
        setup => Setup::of(report),
        data => script_data::json(report)?,
        style => include_str!("assets/report.css"),
        script => SCRIPT,
    };
    page::render(TEMPLATE, context)
}

fn board<'a>(report: &Report<'a>, axis: &Axis) -> Vec<LeaderboardRow<'a>> {
    let tools = report.scores.tools.iter().zip(&report.usage);
    let lines = tools.zip(report.chances()).map(|((tool, own), chance)| {
        let interval = tool.confidence.map(|sure| [sure.low, sure.high]);
        let [low, high] = interval.unwrap_or([tool.score; 2]);
        LeaderboardRow {
            place: tool.place,
            tool: &tool.tool,
            advantages: own.advantages(),
            score: tool.score,
            mean_rank: tool.mean_rank,
            interval,
            chance,
            marks: [0.0, tool.score, low, high].map(|value| 100.0 * axis.share(value)),
        }
    });
    lines.collect()
}

/// The size of the contest, and what scored it.
pub(super) fn scope(report: &Report<'_>) -> Vec<String> {
    let scores = report.scores;
    let grid = &report.grid;
    let budgets = grid.blocks.iter().map(|block| block.id.time_budget);
    let budgets = std::collections::BTreeSet::from_iter(budgets);
    let budgets: Vec<_> = budgets.iter().map(u32::to_string).collect();
    vec![
        counted(grid.tools.len(), "tool"),
        counted(report.classes.len(), "class"),
        format!("{} s for a class", listed(&budgets)),
        counted(scores.runs.len(), "run"),
        format!("{} formula", scores.options.formula),
    ]
}

fn unmeasured(scores: &Scores) -> Option<String> {
    let runs = scores.missing.iter().filter(|run| run.unmeasured).count();
    scores.provisional.then(|| counted(runs, "run"))
}

pub(super) fn warnings(report: &Report<'_>) -> Vec<String> {
    let mut all = report.warnings();
    all.extend(crate::warnings(report.scores));
    let left_out = &report.scores.left_out;
    if !left_out.is_empty() {
        let named: Vec<_> = left_out
            .iter()
            .take(LISTED)
            .map(ToString::to_string)
            .collect();
        let more = if left_out.len() > LISTED { ", …" } else { "" };
        all.push(format!(
            "{} left out for every tool, because one has no measured run there: {}{more}",
            counted(left_out.len(), "block"),
            named.join(", ")
        ));
    }
    all
}
