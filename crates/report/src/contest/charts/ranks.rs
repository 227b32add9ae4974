//! Demšar's critical-difference diagram.

use std::collections::HashSet;
use std::ops::Range;

use tiltyard_scoring::stats::Nemenyi;

use super::labels;
use crate::contest::Report;
use crate::figure::{Anchor, Figure, Ink, LINE};
use crate::page::fixed;

const AXIS: f64 = 58.0;
const BAR_STEP: f64 = 8.0;

pub(in crate::contest) fn ranks(report: &Report<'_>, width: f64) -> Option<Figure> {
    let scores = (!report.awaits_turns()).then_some(report.scores)?;
    let nemenyi = scores.tests.nemenyi.as_ref().ok()?;
    let rank = |tool: usize| scores.tools[tool].mean_rank;
    let mut order: Vec<usize> = (0..scores.tools.len()).collect();
    order.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
    let (better, worse) = order.split_at(order.len().div_ceil(2));
    let side = |tools: &[usize]| {
        labels(
            tools.iter().map(|&tool| &*scores.tools[tool].tool),
            0.27 * width,
        )
    };
    let ((left_labels, left), (right_labels, right)) = (side(better), side(worse));

    // A narrow figure has no room for the ranks beside the names.
    let lead = if width > 450.0 { 44.0 } else { 12.0 };
    let (last, difference) = (order.len() as f64, nemenyi.critical_difference);
    let unit = (width - left - right - 2.0 * (lead + 6.0)) / (last - 1.0).max(difference);
    let x = |rank: f64| left + 6.0 + lead + unit * (rank - 1.0);

    let by_rank = order
        .iter()
        .map(|&tool| format!("{} {}", scores.tools[tool].tool, fixed(rank(tool), 2)));
    let description = format!("Mean ranks: {}", by_rank.collect::<Vec<_>>().join(", "));
    let mut figure = Figure::new(description, width, 0.0);
    let (from, to) = (x(1.0), x(1.0 + difference));
    let caption = format!("critical difference {}", fixed(difference, 2));
    figure.text((from, 8.0), Anchor::Start, &caption, Ink::Muted);
    figure.line(
        &[
            (from, 19.0),
            (from, 27.0),
            (from, 23.0),
            (to, 23.0),
            (to, 19.0),
            (to, 27.0),
        ],
        1.2,
        Ink::Muted,
    );
    figure.line(&[(x(1.0), AXIS), (x(last), AXIS)], 1.0, Ink::Text);
    for place in 1..=order.len() {
        let at = x(place as f64);
        figure.line(&[(at, AXIS - 5.0), (at, AXIS)], 1.0, Ink::Text);
        if (place - 1) % (24.0 / unit).ceil() as usize == 0 {
            figure.text(
                (at, AXIS - 14.0),
                Anchor::Middle,
                &place.to_string(),
                Ink::Text,
            );
        }
    }

    let groups = groups(&order, nemenyi);
    let top = AXIS + 14.0 + BAR_STEP * groups.len() as f64;
    let sides = [
        (
            Vec::from_iter(better.iter().zip(&left_labels)),
            x(1.0) - lead,
            -1.0,
        ),
        (
            Vec::from_iter(worse.iter().zip(&right_labels).rev()),
            x(last) + lead,
            1.0,
        ),
    ];
    for (tools, end, outward) in sides {
        let [name, number] = match outward > 0.0 {
            true => [Anchor::Start, Anchor::End],
            false => [Anchor::End, Anchor::Start],
        };
        let mut y = top;
        for (&tool, label) in tools {
            let (at, height) = (x(rank(tool)), LINE * label.len() as f64 + 9.0);
            let middle = y + height / 2.0;
            figure.line(&[(at, AXIS), (at, middle), (end, middle)], 1.0, Ink::Muted);
            figure.dot((at, AXIS), 3.0, Ink::Text);
            figure.label((end + 6.0 * outward, middle), name, label);
            if lead > 40.0 {
                figure.text(
                    (end, middle - 8.0),
                    number,
                    &fixed(rank(tool), 2),
                    Ink::Muted,
                );
            }
            y += height;
        }
        figure.height = figure.height.max(y);
    }
    for (row, group) in groups.iter().enumerate() {
        let y = AXIS + 13.0 + BAR_STEP * row as f64;
        let (from, to) = (rank(order[group.start]), rank(order[group.end - 1]));
        figure.line(&[(x(from) - 3.0, y), (x(to) + 3.0, y)], 4.0, Ink::Series(0));
    }
    Some(figure)
}

/// The longest stretches of `order` in which no pair differs.
fn groups(order: &[usize], nemenyi: &Nemenyi) -> Vec<Range<usize>> {
    let alike = nemenyi.pairs.iter().filter(|pair| pair.p >= Nemenyi::ALPHA);
    let alike: HashSet<_> = alike
        .flat_map(|pair| [(pair.a, pair.b), (pair.b, pair.a)])
        .collect();
    let mut groups: Vec<Range<usize>> = Vec::new();
    for (start, &first) in order.iter().enumerate() {
        let rest = order[start + 1..].iter();
        let end = start
            + 1
            + rest
                .take_while(|&&other| alike.contains(&(first, other)))
                .count();
        if end > start + 1 && groups.last().is_none_or(|before| before.end < end) {
            groups.push(start..end);
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_joins_the_tools_within_one_critical_difference() {
        let bars = |blocks: usize| {
            let nemenyi = tiltyard_scoring::stats::nemenyi(&vec![[4.0, 3.0, 2.0, 1.0]; blocks]);
            let groups = groups(&[0, 1, 2, 3], &nemenyi.unwrap());
            Vec::from_iter(groups.into_iter().map(|group| (group.start, group.end - 1)))
        };
        // The critical differences are 3.32, 2.35, 1.48 and 0.86.
        assert_eq!(bars(2), [(0, 3)]);
        assert_eq!(bars(4), [(0, 2), (1, 3)]);
        assert_eq!(bars(10), [(0, 1), (1, 2), (2, 3)]);
        assert_eq!(bars(30), []);
    }
}
