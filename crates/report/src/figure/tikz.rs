//! A figure as TikZ, so that its text is set in the paper's own font.

use super::{Anchor, Colour, Figure, Point, SERIES, Shape};
use crate::tex::escape;

/// TeX's points for one of ours, which makes the text as large as `\footnotesize` at 10 pt.
const SCALE: f64 = 2.0 / 3.0;

impl Figure {
    /// A `tikzpicture`, which needs `\TiltyardChar` from [`crate::tex::FALLBACK`].
    pub(crate) fn tikz(&self) -> String {
        let mut lines = vec![format!(
            "\\begin{{tikzpicture}}[x={SCALE:.4}pt, y=-{SCALE:.4}pt, font=\\footnotesize, \
             inner sep=0pt, line cap=round, line join=round]"
        )];
        let colours = SERIES.iter().enumerate();
        lines.extend(
            colours.map(|(at, colour)| format!("\\definecolor{{series{at}}}{{HTML}}{{{colour}}}")),
        );
        lines.extend(
            self.shapes
                .iter()
                .map(|(shape, colour)| command(shape, *colour)),
        );
        lines.push("\\end{tikzpicture}%\n".to_owned());
        lines.join("\n")
    }
}

fn command(shape: &Shape, colour: Colour) -> String {
    let colour = match colour {
        Colour::Text => "black".to_owned(),
        Colour::Muted => "black!65".to_owned(),
        Colour::Rule => "black!15".to_owned(),
        Colour::Series(series) => format!("series{}", series % SERIES.len()),
    };
    match shape {
        Shape::Line(points, thickness) => {
            let thickness = thickness * SCALE;
            let path = path(points);
            format!("\\draw[{colour}, line width={thickness:.2}pt] {path};")
        }
        Shape::Area(points) => format!("\\fill[{colour}] {} -- cycle;", path(points)),
        Shape::Dot(at, radius) => {
            let radius = radius * SCALE;
            format!("\\fill[{colour}] {} circle ({radius:.2}pt);", path(&[*at]))
        }
        Shape::Text(at, anchor, text) => {
            let anchor = match anchor {
                Anchor::Start => "mid west",
                Anchor::Middle => "mid",
                Anchor::End => "mid east",
            };
            let at = path(&[*at]);
            let text = escape(text);
            format!("\\node[{colour}, anchor={anchor}] at {at} {{{text}}};")
        }
    }
}

fn path(points: &[Point]) -> String {
    let each = points.iter().map(|(x, y)| format!("({x:.1},{y:.1})"));
    each.collect::<Vec<_>>().join(" -- ")
}
