//! What the page's template is filled with.

use minijinja::context;
use serde::Serialize;
use tiltyard_scoring::{Formula, Scores};

use super::conduct::{self, Consumption};
use super::reach::Overlap;
use super::setup::Setup;
use super::table::{counted, listed};
use super::{Report, charts, data, headline, standings};
use crate::figure::{Axis, Figure};
use crate::terminal::printable;
use crate::{Error, page, verdict};

const TEMPLATE: &str = concat!(
    include_str!("assets/frame.html"),
    r#"{% block main %}<div class="{{ 'long-names' if long_names }}">"#,
    include_str!("assets/verdict.html"),
    "{% if board %}",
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
struct Line<'a> {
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

pub(super) fn page(report: &Report<'_>) -> Result<String, Error> {
    let (scores, layout) = (report.scores, &report.layout);
    let consumption = Consumption::of(report);
    let axis = charts::score_axis(scores, 4);
    let both = |draw: &dyn Fn(f64) -> Option<Figure>| {
        let drawn = WIDTHS.into_iter().map(|width| Some(draw(width)?.svg()));
        drawn.collect::<Option<Vec<_>>>()
    };
    let duels = standings::duels(layout).into_iter().map(|row| {
        Vec::from_iter(
            row.iter()
                .map(|duel| duel.mean_a12().map(|a12| (a12, duel.leads, duel.wins))),
        )
    });
    let (overlap, overlap_blocks) = Overlap::of(report);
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
        tools => layout.tools,
        long_names => layout.tools.iter().any(|name| name.chars().count() > 16),
        board => board(report, &consumption, &axis),
        ticks => axis.ticks(),
        blocks => scores.blocks.len(),
        benchmarks => scores.benchmarks(),
        resamples => super::table::grouped(scores.options.resamples.into()),
        ranks_chart => both(&|width| charts::ranks(report, width)),
        pairs => standings::pairs(scores),
        robustness => verdict::robustness(scores),
        faults_count => scores.options.formula != Formula::Juge,
        parts => standings::PARTS,
        budgets_chart => both(&|width| charts::budgets(report, width)),
        by_budget => standings::by_budget(scores),
        endings => conduct::endings(report),
        suites => conduct::suites(layout, &consumption),
        usage => conduct::usage(layout, &consumption),
        additions => conduct::additions(layout, &consumption),
        duels => Vec::from_iter(duels),
        bare => report.origin.runs.is_empty(),
        has_code => classes().any(|class| class.has_code),
        overlap => overlap.table(&layout.tools),
        overlap_blocks,
        code => Vec::from_iter(classes().map(|class| &class.code)),
        code_left_out => classes().filter(|class| class.has_code && class.code.is_none()).count(),
        runs => Vec::from_iter(classes().map(|class| &class.runs)),
        setup => Setup::of(report),
        data => data::json(report)?,
        style => include_str!("assets/report.css"),
        script => SCRIPT,
    };
    page::render(TEMPLATE, context)
}

fn board<'a>(report: &Report<'a>, consumption: &[Consumption], axis: &Axis) -> Vec<Line<'a>> {
    let tools = report.scores.tools.iter().zip(consumption);
    let lines = tools.zip(report.chances()).map(|((tool, own), chance)| {
        let interval = tool.confidence.map(|sure| [sure.low, sure.high]);
        let [low, high] = interval.unwrap_or([tool.score; 2]);
        Line {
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
    let (scores, layout) = (report.scores, &report.layout);
    let budgets = layout.blocks.iter().map(|block| block.id.time_budget);
    let budgets = std::collections::BTreeSet::from_iter(budgets);
    let budgets: Vec<_> = budgets.iter().map(u32::to_string).collect();
    vec![
        counted(layout.tools.len(), "tool"),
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
