//! Figures as lists of shapes, laid out once and written as SVG or as TikZ.

mod svg;
mod tikz;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The size of all text, in the figure's units.
pub(crate) const FONT: f64 = 12.0;
/// From one line of text to the next.
pub(crate) const LINE: f64 = 15.0;
/// Enough for an average character of a wide font, since the reader's font is not known.
const CHARACTER: f64 = 0.64 * FONT;

/// The colours of the series on white paper, as in the style sheet.
const SERIES: [&str; 8] = [
    "0072B2", "E69F00", "009E73", "CC79A7", "56B4E9", "D55E00", "7A7A7A", "A89C00",
];

/// From the left and from the top.
pub(crate) type Point = (f64, f64);

/// A colour by its role, so that it can follow the page's dark mode.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Colour {
    Text,
    Muted,
    Rule,
    /// The colours repeat after eight.
    Series(usize),
}

/// Which part of a text lies at its point.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Debug)]
enum Shape {
    Line(Vec<Point>, f64),
    Area(Vec<Point>),
    Dot(Point, f64),
    Text(Point, Anchor, String),
}

/// A drawing, in CSS pixels.
#[derive(Debug)]
pub(crate) struct Figure {
    /// What a screen reader says in its place.
    description: String,
    pub(crate) width: f64,
    pub(crate) height: f64,
    shapes: Vec<(Shape, Colour)>,
}

impl Figure {
    pub(crate) fn new(description: impl Into<String>, width: f64, height: f64) -> Self {
        Self {
            description: description.into(),
            width,
            height,
            shapes: Vec::new(),
        }
    }

    pub(crate) fn line(&mut self, points: &[Point], thickness: f64, colour: Colour) {
        self.shapes
            .push((Shape::Line(points.to_vec(), thickness), colour));
    }

    pub(crate) fn rectangle(&mut self, (left, top): Point, (right, bottom): Point, colour: Colour) {
        let corners = vec![(left, top), (right, top), (right, bottom), (left, bottom)];
        self.shapes.push((Shape::Area(corners), colour));
    }

    pub(crate) fn dot(&mut self, at: Point, radius: f64, colour: Colour) {
        self.shapes.push((Shape::Dot(at, radius), colour));
    }

    /// A mark in a series' colour and in one of five forms, so that colour is not its only sign.
    pub(crate) fn marker(&mut self, (x, y): Point, series: usize) {
        let corners: &[Point] = match series % 5 {
            0 => return self.dot((x, y), 4.0, Colour::Series(series)),
            1 => &[(-3.6, -3.6), (3.6, -3.6), (3.6, 3.6), (-3.6, 3.6)],
            2 => &[(0.0, -5.0), (4.8, 3.6), (-4.8, 3.6)],
            3 => &[(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)],
            _ => &[(0.0, 5.0), (4.8, -3.6), (-4.8, -3.6)],
        };
        let corners = corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
        self.shapes
            .push((Shape::Area(corners), Colour::Series(series)));
    }

    /// One line of text, whose middle is at the point's height.
    pub(crate) fn text(&mut self, at: Point, anchor: Anchor, text: &str, colour: Colour) {
        let text = crate::terminal::printable(text);
        self.shapes.push((Shape::Text(at, anchor, text), colour));
    }

    /// Several lines, centred on the point's height.
    pub(crate) fn label(&mut self, (x, y): Point, anchor: Anchor, lines: &[String]) {
        let top = y - LINE * (lines.len() as f64 - 1.0) / 2.0;
        for (row, line) in lines.iter().enumerate() {
            self.text((x, top + LINE * row as f64), anchor, line, Colour::Text);
        }
    }
}

/// The room that a text needs.
pub(crate) fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

fn advance(character: char) -> f64 {
    let scale = match character {
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 1.55,
        'A'..='Z' | '&' | '<' | '>' | '#' | '+' | '=' => 1.2,
        _ => character.width().unwrap_or(1) as f64,
    };
    scale * CHARACTER
}

/// Breaks a text into at most eight lines that fit `room`, after a separator where there is one.
pub(crate) fn wrap(text: &str, room: f64) -> Vec<String> {
    const MOST_LINES: usize = 8;
    const SEPARATORS: [char; 5] = [' ', '-', '_', '.', '/'];
    let mut lines = Vec::new();
    let mut line = String::new();
    for (next, character) in text.char_indices() {
        if !line.is_empty() && width(&line) + advance(character) > room + 0.01 {
            if lines.len() + 1 == MOST_LINES {
                line.pop();
                line.push('…');
                break;
            }
            // Breaking at an early separator wastes most of a line, which pays only if it keeps a word whole.
            let ending = width(
                text[next..]
                    .split_inclusive(SEPARATORS)
                    .next()
                    .unwrap_or(""),
            );
            let split = line.rfind(SEPARATORS).map(|at| at + 1).filter(|&at| {
                3 * line[..at].width() > line.width() || width(&line[at..]) + ending <= room
            });
            let rest = line.split_off(split.unwrap_or(line.len()));
            lines.push(std::mem::replace(&mut line, rest));
        }
        line.push(character);
    }
    lines.push(line);
    lines
}

/// A linear axis between round numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

impl Axis {
    /// Takes in zero and all `values`, in about so many `steps`.
    pub(crate) fn around(values: impl IntoIterator<Item = f64>, steps: usize) -> Self {
        let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let (low, high) = values.into_iter().fold((0.0, 0.0), widen);
        let high = if high - low < 1e-9 { 1.0 } else { high };
        let rough = (high - low) / steps as f64;
        let unit = 10_f64.powf(rough.log10().floor());
        let factor = [1.0, 2.0, 5.0].into_iter().find(|one| one * unit >= rough);
        let step = factor.unwrap_or(10.0) * unit;
        Self {
            low: (low / step).floor() * step,
            high: (high / step).ceil() * step,
            step,
        }
    }

    /// Where a value lies, from 0 to 1.
    pub(crate) fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    /// Each round number's share and label.
    pub(crate) fn ticks(&self) -> Vec<(f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        let count = ((self.high - self.low) / self.step).round() as usize;
        let values = (0..=count).map(|tick| self.low + self.step * tick as f64);
        let tick = |value| (self.share(value), crate::wording::fixed(value, decimals));
        values.map(tick).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_names_fit_and_lose_nothing() {
        for name in [
            "evosuite-dynamosa_1.2",
            "WWWWWWWWWWWWWWWW",
            "工具箱工具箱工具箱",
            "",
        ] {
            let lines = wrap(name, 80.0);
            assert_eq!(lines.concat(), name);
            assert!(lines.iter().all(|line| width(line) <= 80.0), "{lines:?}");
        }
        assert_eq!(wrap("no-assertions", 93.0), ["no-", "assertions"]);
        assert!(wrap(&"x".repeat(9999), 80.0)[7].ends_with('…'));
    }

    #[test]
    fn an_axis_has_round_ticks_whatever_the_values() {
        let labels = |values: &[f64]| {
            let ticks = Axis::around(values.iter().copied(), 4).ticks();
            Vec::from_iter(ticks.into_iter().map(|tick| tick.1)).join(" ")
        };
        assert_eq!(labels(&[-2.0, 13.0]), "−5 0 5 10 15");
        assert_eq!(labels(&[0.0]), "0.0 0.5 1.0");
        assert_eq!(labels(&[-0.3]), "−0.3 −0.2 −0.1 0.0");
    }
}
