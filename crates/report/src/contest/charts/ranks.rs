//! Demšar's critical-difference diagram, with bars from the verdict's test of each pair.
//!
//! Bars from Nemenyi's test would join tools that the verdict tells apart: its one critical
//! difference grows with the number of other tools.

use std::collections::HashSet;

use super::labels;
use crate::contest::Report;
use crate::figure::{Anchor, Colour, Figure, LINE};
use crate::wording::fixed;

const AXIS: f64 = 24.0;
const BAR_STEP: f64 = 8.0;

pub(in crate::contest) fn ranks(report: &Report<'_>, width: f64) -> Option<Figure> {
    let scores = report.tested_scores()?;
    let leads = scores.tests.leads.as_ref().ok()?;
    let rank = |tool: usize| scores.tools[tool].mean_rank;
    let mut order: Vec<usize> = (0..scores.tools.len()).collect();
    order.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
    let (better, worse) = order.split_at(order.len().div_ceil(2));
    let name = |&tool: &usize| &*scores.tools[tool].tool;
    let (left_labels, left) = labels(better.iter().map(name), 0.27 * width);
    let (right_labels, right) = labels(worse.iter().map(name), 0.27 * width);

    // A narrow figure has no room for the ranks beside the names.
    let lead = if width > 450.0 { 44.0 } else { 12.0 };
    let last = order.len() as f64;
    let unit = (width - left - right - 2.0 * (lead + 6.0)) / (last - 1.0);
    let x = |rank: f64| left + 6.0 + lead + unit * (rank - 1.0);

    let by_rank = order
        .iter()
        .map(|&tool| format!("{} {}", scores.tools[tool].tool, fixed(rank(tool), 2)));
    let description = format!("Mean ranks: {}", by_rank.collect::<Vec<_>>().join(", "));
    let mut figure = Figure::new(description, width, 0.0);
    figure.line(&[(x(1.0), AXIS), (x(last), AXIS)], 1.0, Colour::Text);
    for place in 1..=order.len() {
        let at = x(place as f64);
        figure.line(&[(at, AXIS - 5.0), (at, AXIS)], 1.0, Colour::Text);
        if (place - 1) % (24.0 / unit).ceil() as usize == 0 {
            let above = (at, AXIS - 14.0);
            figure.text(above, Anchor::Middle, &place.to_string(), Colour::Text);
        }
    }

    let alike = leads.iter().filter(|lead| !lead.is_significant());
    let alike: HashSet<_> =
        HashSet::from_iter(alike.flat_map(|lead| [(lead.a, lead.b), (lead.b, lead.a)]));
    let groups = groups(order.len(), |a, b| alike.contains(&(order[a], order[b])));
    let top = AXIS + 14.0 + BAR_STEP * groups.len() as f64;
    let left_side = Vec::from_iter(better.iter().zip(&left_labels));
    let right_side = Vec::from_iter(worse.iter().zip(&right_labels).rev());
    for (tools, end, outward, name, number) in [
        (left_side, x(1.0) - lead, -1.0, Anchor::End, Anchor::Start),
        (right_side, x(last) + lead, 1.0, Anchor::Start, Anchor::End),
    ] {
        let mut y = top;
        for (&tool, label) in tools {
            let at = x(rank(tool));
            let height = LINE * label.len() as f64 + 9.0;
            let middle = y + height / 2.0;
            figure.line(
                &[(at, AXIS), (at, middle), (end, middle)],
                1.0,
                Colour::Muted,
            );
            figure.dot((at, AXIS), 3.0, Colour::Text);
            figure.label((end + 6.0 * outward, middle), name, label);
            if lead > 40.0 {
                let text = fixed(rank(tool), 2);
                figure.text((end, middle - 8.0), number, &text, Colour::Muted);
            }
            y += height;
        }
        figure.height = figure.height.max(y);
    }
    for (row, group) in groups.iter().enumerate() {
        let y = AXIS + 13.0 + BAR_STEP * row as f64;
        let at = |place: usize| x(rank(order[place]));
        let ends = [group[0], group[group.len() - 1]].map(|place| (at(place), y));
        figure.line(&ends, 1.0, Colour::Series(0));
        for neighbours in group.chunk_by(|a, b| a + 1 == *b) {
            let from = at(neighbours[0]) - 3.0;
            let to = at(neighbours[neighbours.len() - 1]) + 3.0;
            figure.line(&[(from, y), (to, y)], 4.0, Colour::Series(0));
        }
    }
    Some(figure)
}

/// Sets of places, each ascending, in which every pair is `alike`. Every such pair is in one.
fn groups(count: usize, alike: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (a, b) in (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))) {
        let joins = |group: &Vec<usize>| group.contains(&a) && group.contains(&b);
        if !alike(a, b) || groups.iter().any(joins) {
            continue;
        }
        let mut group = vec![a, b];
        for other in (a + 1..count).chain(0..a).filter(|&other| other != b) {
            if group.iter().all(|&member| alike(member, other)) {
                group.push(other);
            }
        }
        group.sort_unstable();
        groups.push(group);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_join_just_the_tools_that_are_alike() {
        let within = |gap: usize| groups(4, |a, b| a.abs_diff(b) <= gap);
        assert_eq!(within(3), [[0, 1, 2, 3]]);
        assert_eq!(within(2), [[0, 1, 2], [1, 2, 3]]);
        assert_eq!(within(1), [[0, 1], [1, 2], [2, 3]]);
        assert!(within(0).is_empty());
        // An erratic tool is like both of two that differ.
        assert_eq!(groups(3, |a, b| a == 2 || b == 2), [[0, 2], [1, 2]]);
    }
}
