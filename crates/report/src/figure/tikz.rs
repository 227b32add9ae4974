//! A figure as TikZ, so that its text is set in the paper's own font.

use super::{Anchor, Figure, Ink, Point, SERIES, Shape};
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
        lines.extend(self.shapes.iter().map(|(shape, ink)| command(shape, *ink)));
        lines.push("\\end{tikzpicture}%\n".to_owned());
        lines.join("\n")
    }
}

fn command(shape: &Shape, ink: Ink) -> String {
    let colour = match ink {
        Ink::Text => "black".to_owned(),
        Ink::Muted => "black!65".to_owned(),
        Ink::Rule => "black!15".to_owned(),
        Ink::Series(series) => format!("series{}", series % SERIES.len()),
    };
    match shape {
        Shape::Line(points, thickness) => {
            let thickness = thickness * SCALE;
            format!(
                "\\draw[{colour}, line width={thickness:.2}pt] {};",
                path(points)
            )
        }
        Shape::Area(points) => format!("\\fill[{colour}] {} -- cycle;", path(points)),
        Shape::Dot(at, radius) => {
            format!(
                "\\fill[{colour}] {} circle ({:.2}pt);",
                path(&[*at]),
                radius * SCALE
            )
        }
        Shape::Text(at, anchor, text) => {
            let anchor = match anchor {
                Anchor::Start => "mid west",
                Anchor::Middle => "mid",
                Anchor::End => "mid east",
            };
            let (at, text) = (path(&[*at]), escape(text));
            format!("\\node[{colour}, anchor={anchor}] at {at} {{{text}}};")
        }
    }
}

fn path(points: &[Point]) -> String {
    let each = points.iter().map(|(x, y)| format!("({x:.1},{y:.1})"));
    each.collect::<Vec<_>>().join(" -- ")
}
