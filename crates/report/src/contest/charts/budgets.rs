//! Score against budget.

use super::labels;
use crate::contest::{Report, standings};
use crate::figure::{Anchor, Axis, Colour, Figure, LINE};

const TOP: f64 = 30.0;

/// Shows each tool's mean over the classes that it ran, since budgets may have different classes.
pub(in crate::contest) fn budgets(report: &Report<'_>, width: f64) -> Option<Figure> {
    let budgets = standings::budgets(report.scores);
    let grid = &report.grid;
    if budgets.len() < 2 {
        return None;
    }
    let mean = |tool: usize, budget: u32| {
        let blocks = grid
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
    let series: Vec<_> = (0..grid.tools.len()).map(points).collect();
    let (names, names_width) = labels(grid.tools.iter().copied(), 0.34 * width);
    let heights: Vec<_> = names
        .iter()
        .map(|lines| LINE * lines.len() as f64 + 4.0)
        .collect();

    let axis = Axis::around(series.iter().flatten().map(|point| point.1), 5);
    let left = 40.0;
    let right = width - names_width - 46.0;
    let bottom = TOP + heights.iter().sum::<f64>().max(230.0);
    let x = |step: usize| {
        left + 20.0 + (right - left - 20.0) * step as f64 / (budgets.len() - 1) as f64
    };
    let y = |share: f64| bottom - (bottom - TOP) * share;

    let description = "Each tool's mean score on a class, by budget";
    let mut figure = Figure::new(description, width, bottom + 28.0);
    let title = "mean score on a class";
    figure.text((0.0, 8.0), Anchor::Start, title, Colour::Muted);
    for (share, label) in axis.ticks() {
        figure.line(&[(left, y(share)), (right, y(share))], 1.0, Colour::Rule);
        figure.text((left - 6.0, y(share)), Anchor::End, &label, Colour::Muted);
    }
    let every = (52.0 / (x(1) - x(0))).ceil() as usize;
    for (step, budget) in budgets.iter().enumerate().step_by(every) {
        let below = (x(step), bottom + 17.0);
        figure.text(below, Anchor::Middle, &format!("{budget} s"), Colour::Text);
    }

    let mut ends = Vec::new();
    for (tool, points) in series.iter().enumerate() {
        let position = |&(step, mean): &(usize, f64)| (x(step), y(axis.share(mean)));
        let points = Vec::from_iter(points.iter().map(position));
        figure.line(&points, 2.0, Colour::Series(tool));
        points.iter().for_each(|&point| figure.marker(point, tool));
        ends.extend(points.last().map(|&end| (tool, end)));
    }
    ends.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
    let wanted = Vec::from_iter(ends.iter().map(|&(tool, end)| (end.1, heights[tool])));
    for (&(tool, end), middle) in ends.iter().zip(without_overlap(&wanted, TOP, bottom)) {
        if end.0 >= right - 0.5 {
            let to_label = [(right + 8.0, end.1), (right + 24.0, middle)];
            figure.line(&to_label, 0.6, Colour::Muted);
        }
        figure.marker((right + 33.0, middle), tool);
        figure.label((right + 43.0, middle), Anchor::Start, &names[tool]);
    }
    Some(figure)
}

/// Moves labels, given by their middles in order and their heights, until none overlaps another.
fn without_overlap(labels: &[(f64, f64)], top: f64, bottom: f64) -> Vec<f64> {
    let mut middles = Vec::new();
    let mut free = top - LINE / 2.0;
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
