//! The map as one figure, for a paper or a manual.

use minijinja::context;

use super::map::{FeatureMap, VERDICTS, VerdictLabel};
use crate::figure::{LINE, width, wrap};
use crate::terminal::printable;
use crate::{Error, page};

const MARGIN: f64 = 12.0;
/// A mark with the gap after it.
const STEP: f64 = 16.0;
const MARKS_IN_A_LINE: usize = 10;
const CATEGORY_ROOM: f64 = 120.0;
const GOAL_ROOM: f64 = 420.0;
/// For the verdicts, in their order.
const FILLS: [&str; 5] = ["#dce0e6", "#d99bbd", "#66c5ab", "#f0a03c", "#5aa9de"];

pub(super) fn svg(map: &FeatureMap) -> Result<String, Error> {
    let rows = map.rows();
    let widest = |texts: &mut dyn Iterator<Item = &String>, room: f64| {
        let all = texts.map(|text| width(text));
        all.fold(0.0, f64::max).min(room).ceil() + MARGIN
    };
    let features = || map.features.iter();
    let goals = MARGIN + widest(&mut features().map(|one| &one.category), CATEGORY_ROOM);
    let left = goals + widest(&mut features().map(|one| &one.goal), GOAL_ROOM);
    let across = rows.iter().map(Vec::len).max().unwrap_or(0);
    let across = across.clamp(6, MARKS_IN_A_LINE);
    let column = STEP * across as f64 + 2.0 * MARGIN;
    let mut texts = Vec::new();
    let mut marks = Vec::new();
    let mut rules = Vec::new();
    // Adds a wrapped text, and returns its height.
    let mut write = |(x, y): (f64, f64), text: &str, room: f64, is_bold: bool| {
        let lines = wrap(&printable(text), room);
        for (number, line) in (0..).zip(&lines) {
            texts.push(context!(x, y => y + LINE * f64::from(number), line, is_bold));
        }
        LINE * lines.len() as f64
    };
    let mut mark = |x: f64, y: f64, verdict: usize, is_round: bool, title: &str| {
        let fill = FILLS[verdict];
        let sign = VERDICTS[verdict].sign;
        marks.push(context!(x, y, fill, sign, is_round, title => printable(title)));
    };

    let mut y = MARGIN;
    for (place, tool) in (0..).zip(&map.tools) {
        let x = left + column * f64::from(place);
        let room = column - MARGIN;
        let below = MARGIN + write((x, MARGIN), &tool.name, room, true);
        let [.., covered] = tool.counts;
        let all: usize = tool.counts.iter().sum();
        y = y.max(below + write((x, below), &format!("{covered} of {all}"), room, false));
    }
    y += 4.0;
    for row in &rows {
        rules.push(y);
        y += 2.0;
        let (_, first) = row[0];
        let category = write((MARGIN, y), &first.category, CATEGORY_ROOM, true);
        let goal = write((goals, y), &first.goal, GOAL_ROOM, false);
        for (number, (_, feature)) in row.iter().enumerate() {
            let cells = feature.cells.iter().enumerate();
            for (place, cell) in cells.filter_map(|(place, cell)| Some((place, cell.as_ref()?))) {
                let x = left + column * place as f64 + STEP * (number % across) as f64;
                let varied = cell.counts.iter().filter(|&&count| count > 0).count() > 1;
                let title = format!("{}: {}", feature.id, VERDICTS[cell.verdict].name);
                mark(
                    x,
                    y + STEP * (number / across) as f64,
                    cell.verdict,
                    varied,
                    &title,
                );
            }
        }
        y += (STEP * row.len().div_ceil(across) as f64).max(category.max(goal));
    }
    rules.push(y);
    let right = (left + column * map.tools.len() as f64).max(GOAL_ROOM);
    let mut x = MARGIN;
    y += MARGIN;
    for (verdict, VerdictLabel { name, meaning, .. }) in VERDICTS.iter().enumerate().rev() {
        let label = format!("{name}: {meaning}");
        let room = width(&label) + STEP + 4.0 + MARGIN;
        if x + room > right {
            x = MARGIN;
            y += STEP + 4.0;
        }
        mark(x, y, verdict, false, name);
        write((x + STEP + 4.0, y), &label, room, false);
        x = (x + room).ceil();
    }
    let height = y + STEP + MARGIN;
    let context = context!(width => right, height, margin => MARGIN, texts, marks, rules);
    page::render(include_str!("chart.svg"), context)
}
