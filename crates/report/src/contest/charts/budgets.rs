//! Score against budget.

use super::labels;
use crate::contest::{Report, standings};
use crate::figure::{Anchor, Axis, Figure, Ink, LINE};

const TOP: f64 = 30.0;

/// Shows each tool's mean over the classes that it ran, since budgets may have different classes.
pub(in crate::contest) fn budgets(report: &Report<'_>, width: f64) -> Option<Figure> {
    let (budgets, layout) = (standings::budgets(report.scores), &report.layout);
    if budgets.len() < 2 {
        return None;
    }
    let mean = |tool: usize, budget: u32| {
        let blocks = layout
            .blocks
            .iter()
            .filter(|block| block.id.time_budget == budget);
        let cells = blocks.filter_map(|block| block.cells[tool].with_scores());
        let means = Vec::from_iter(cells.map(|cell| cell.mean));
        (!means.is_empty()).then(|| tiltyard_scoring::mean_and_deviation(&means).0)
    };
    let points = |tool| {
        let each = budgets.iter().enumerate();
        Vec::from_iter(each.filter_map(|(step, &budget)| Some((step, mean(tool, budget)?))))
    };
    let series: Vec<_> = (0..layout.tools.len()).map(points).collect();
    let (names, names_width) = labels(layout.tools.iter().copied(), 0.34 * width);
    let heights: Vec<_> = names
        .iter()
        .map(|lines| LINE * lines.len() as f64 + 4.0)
        .collect();

    let axis = Axis::around(series.iter().flatten().map(|point| point.1), 5);
    let (left, right) = (40.0, width - names_width - 46.0);
    let bottom = TOP + heights.iter().sum::<f64>().max(230.0);
    let x = |step: usize| {
        left + 20.0 + (right - left - 20.0) * step as f64 / (budgets.len() - 1) as f64
    };
    let y = |share: f64| bottom - (bottom - TOP) * share;

    let mut figure = Figure::new(
        "Each tool's mean score on a class, by budget",
        width,
        bottom + 28.0,
    );
    figure.text(
        (0.0, 8.0),
        Anchor::Start,
        "mean score on a class",
        Ink::Muted,
    );
    for (share, label) in axis.ticks() {
        figure.line(&[(left, y(share)), (right, y(share))], 1.0, Ink::Rule);
        figure.text((left - 6.0, y(share)), Anchor::End, &label, Ink::Muted);
    }
    let every = (52.0 / (x(1) - x(0))).ceil() as usize;
    for (step, budget) in budgets.iter().enumerate().step_by(every) {
        figure.text(
            (x(step), bottom + 17.0),
            Anchor::Middle,
            &format!("{budget} s"),
            Ink::Text,
        );
    }

    let mut ends = Vec::new();
    for (tool, points) in series.iter().enumerate() {
        let points = Vec::from_iter(
            points
                .iter()
                .map(|&(step, mean)| (x(step), y(axis.share(mean)))),
        );
        figure.line(&points, 2.0, Ink::Series(tool));
        points.iter().for_each(|&point| figure.marker(point, tool));
        ends.extend(points.last().map(|&end| (tool, end)));
    }
    ends.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
    let wanted = Vec::from_iter(ends.iter().map(|&(tool, end)| (end.1, heights[tool])));
    for (&(tool, end), middle) in ends.iter().zip(apart(&wanted, TOP, bottom)) {
        if end.0 >= right - 0.5 {
            figure.line(
                &[(right + 8.0, end.1), (right + 24.0, middle)],
                0.6,
                Ink::Muted,
            );
        }
        figure.marker((right + 33.0, middle), tool);
        figure.label((right + 43.0, middle), Anchor::Start, &names[tool]);
    }
    Some(figure)
}

/// Moves labels, given by their middles in order and their heights, until none overlaps another.
fn apart(labels: &[(f64, f64)], top: f64, bottom: f64) -> Vec<f64> {
    let (mut middles, mut free) = (Vec::new(), top - LINE / 2.0);
    for &(wanted, height) in labels {
        let middle = wanted.max(free + height / 2.0);
        middles.push(middle);
        free = middle + height / 2.0;
    }
    let mut free = bottom + LINE / 2.0;
    for (middle, &(_, height)) in middles.iter_mut().zip(labels).rev() {
        *middle = middle.min(free - height / 2.0);
        free = *middle - height / 2.0;
    }
    middles
}
