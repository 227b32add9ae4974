//! Figures with a row for each tool, for paper. The page draws these in its tables.

use tiltyard_scoring::{Scores, ToolScore};

use super::labels;
use crate::contest::standings::{PARTS, parts_of};
use crate::figure::{self, Anchor, Axis, Colour, Figure, LINE};

/// The colour of each of the parts, as in the page's style sheet.
const PART_SERIES: [usize; 6] = [4, 0, 2, 3, 1, 5];

pub(in crate::contest) fn score_axis(scores: &Scores, steps: usize) -> Axis {
    let ends = scores.tools.iter().filter_map(|tool| tool.confidence);
    let ends = ends.flat_map(|interval| [interval.low, interval.high]);
    Axis::around(
        scores.tools.iter().map(|tool| tool.score).chain(ends),
        steps,
    )
}

/// Each tool's score and its interval.
pub(in crate::contest) fn intervals(scores: &Scores, width: f64) -> Option<Figure> {
    let figure = Figure::new("Each tool's score, with its 95% interval", width, 0.0);
    let axis = score_axis(scores, 6);
    rows(figure, scores, axis, |figure, tool, x, y| {
        if let Some(interval) = tool.confidence {
            figure.line(
                &[(x(interval.low), y), (x(interval.high), y)],
                2.0,
                Colour::Series(0),
            );
        }
        figure.dot((x(tool.score), y), 4.0, Colour::Series(0));
    })
}

/// What each tool earned, to the right of zero, and what it lost, to the left.
pub(in crate::contest) fn parts(scores: &Scores, width: f64) -> Option<Figure> {
    let mut figure = Figure::new("What each tool's score is made of", width, LINE + 10.0);
    let mut left = 0.0;
    for (name, series) in PARTS.into_iter().zip(PART_SERIES) {
        figure.rectangle((left, 3.0), (left + 10.0, 13.0), Colour::Series(series));
        figure.text((left + 14.0, 8.0), Anchor::Start, name, Colour::Text);
        left += 24.0 + figure::width(name);
    }
    let ends = scores.tools.iter().flat_map(|tool| {
        let parts = parts_of(&tool.parts);
        [f64::min, f64::max].map(|side| parts.iter().map(|&part| side(part, 0.0)).sum())
    });
    let axis = Axis::around(ends, 8);
    rows(figure, scores, axis, |figure, tool, x, y| {
        let mut lost = 0.0;
        let mut earned = 0.0;
        for (part, series) in parts_of(&tool.parts).into_iter().zip(PART_SERIES) {
            let end = if part < 0.0 { &mut lost } else { &mut earned };
            if part != 0.0 {
                let far_corner = (x(*end + part), y + 6.0);
                figure.rectangle((x(*end), y - 6.0), far_corner, Colour::Series(series));
            }
            *end += part;
        }
    })
}

/// Adds names, a grid and an axis below what `figure` has, and lets `draw` fill each row.
fn rows(
    mut figure: Figure,
    scores: &Scores,
    axis: Axis,
    draw: impl Fn(&mut Figure, &ToolScore, &dyn Fn(f64) -> f64, f64),
) -> Option<Figure> {
    scores.tools.first()?;
    let width = figure.width;
    let (names, gutter) = labels(scores.tools.iter().map(|tool| &*tool.tool), 0.36 * width);
    let heights = names.iter().map(|lines| LINE * lines.len() as f64 + 7.0);
    let left = gutter + 14.0;
    let right = width - 24.0;
    let mut top = figure.height;
    let bottom = top + heights.clone().sum::<f64>();
    let at = |share: f64| left + (right - left) * share;
    for (share, label) in axis.ticks() {
        figure.line(&[(at(share), top), (at(share), bottom)], 1.0, Colour::Rule);
        let below = (at(share), bottom + 11.0);
        figure.text(below, Anchor::Middle, &label, Colour::Muted);
    }
    let title = (at(0.5), bottom + 27.0);
    figure.text(title, Anchor::Middle, "score", Colour::Muted);
    for ((tool, name), height) in scores.tools.iter().zip(&names).zip(heights) {
        let middle = top + height / 2.0;
        figure.label((gutter, middle), Anchor::End, name);
        draw(&mut figure, tool, &|value| at(axis.share(value)), middle);
        top += height;
    }
    figure.height = bottom + 36.0;
    Some(figure)
}
