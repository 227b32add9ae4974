//! Fills the page's template, and writes the page.

use camino::Utf8Path;
use minijinja::context;
use serde::Serialize;
use tiltyard_scoring::{Formula, Scores};

use super::overlap::OverlapCounts;
use super::setup::Setup;
use super::shared_budgets::SharedBudgets;
use super::table::of_sample;
use super::{Report, charts, headline, latex, measures, script_data, standings, tool_tables};
use crate::figure::{Axis, Figure};
use crate::terminal::printable;
use crate::wording::{counted, grouped, listed};
use crate::{Error, page, verdict};

const TEMPLATE: &str = concat!(
    include_str!("assets/frame.html"),
    r#"{% block main %}<div class="{{ 'long-names' if long_names }}">"#,
    include_str!("assets/verdict.html"),
    include_str!("assets/summary.html"),
    "{% if faults %}",
    include_str!("assets/faults.html"),
    "{% endif %}{% if board %}",
    include_str!("assets/rivals.html"),
    include_str!("assets/why.html"),
    "{% endif %}",
    include_str!("assets/benchmarks.html"),
    include_str!("assets/setup.html"),
    "</div>{% endblock %}",
);

const SCRIPT: &str = concat!(
    include_str!("assets/base.js"),
    include_str!("assets/address.js"),
    include_str!("assets/tables.js"),
    include_str!("assets/measures.js"),
    include_str!("assets/reweigh.js"),
    include_str!("assets/sliders.js"),
    include_str!("assets/grid.js"),
    include_str!("assets/block.js"),
    include_str!("assets/mutants.js"),
    include_str!("assets/code.js"),
    include_str!("assets/duel.js"),
    "start();",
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
    caveats: Vec<String>,
    score: f64,
    /// Its score at the budgets that every tool ran, if those are not all.
    shared_score: Option<f64>,
    /// Whether the verdict has it first.
    is_first: bool,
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
    let is_sampled = report.is_sampled;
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
        title => printable(&report.title()),
        sentence => printable(&report.sentence()),
        caveat => report.caveat(),
        better_ranked => report.shared.is_none().then(|| headline::better_ranked(scores)).flatten(),
        lead => report.tested_scores().and_then(headline::lead).filter(|_| report.shared.is_none()),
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
        shared => report.shared.as_ref().map(SharedBudgets::in_words),
        has_rivals => grid.tools.len() > 1,
        mutants => if is_sampled { "sampled mutants" } else { "mutants" },
        measures => measures::labels(is_sampled),
        summary => measures::summary(scores),
        test_counts => latex::test_counts(scores),
        robustness => report.tested_scores().map(verdict::robustness),
        faults_count => scores.options.formula != Formula::Juge,
        faults => report.faults.section(scores),
        parts => standings::PARTS.map(|part| if is_sampled { of_sample(part) } else { part.into() }),
        budgets_chart => at_both_widths(&|width| charts::budgets(report, width)),
        by_budget => standings::by_budget(scores),
        endings => tool_tables::endings(grid, &scores.options),
        suites => tool_tables::suites(grid, &report.usage),
        usage => tool_tables::usage(grid, &report.usage),
        additions => tool_tables::additions(grid, &report.usage).map(|it| it.of_sample(is_sampled)),
        bare => report.origin.runs.is_empty(),
        has_code => classes().any(|class| class.has_code),
        overlap => report.overlap.table(&grid.tools).map(|it| it.of_sample(is_sampled)),
        overlap_line_blocks => blocks_in(&report.overlap.lines),
        overlap_mutant_blocks => blocks_in(&report.overlap.mutants),
        code => Vec::from_iter(classes().map(|class| &class.code)),
        tests => Vec::from_iter(classes().map(|class| &class.tests)),
        transcript => script_data::transcript(report)?,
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
        let tested = report
            .tested_scores()
            .and_then(|it| it.tools.iter().find(|it| it.tool == tool.tool));
        let shared = tested.filter(|_| report.shared.is_some());
        LeaderboardRow {
            shared_score: shared.map(|it| it.score),
            is_first: report
                .shared
                .as_ref()
                .map_or(Some(tool), |_| shared)
                .is_some_and(|it| it.place == 1),
            place: tool.place,
            tool: &tool.tool,
            caveats: own.caveats(),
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
    [
        counted(grid.tools.len(), "tool"),
        counted(report.classes.len(), "class"),
        format!("{} s for a class", listed(&budgets)),
        counted(scores.runs.len(), "run"),
        format!("{} formula", scores.options.formula),
    ]
    .into_iter()
    .chain(report.is_sampled.then(|| "sampled mutants".into()))
    .collect()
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
