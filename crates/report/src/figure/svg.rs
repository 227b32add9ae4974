//! A figure as SVG, which takes its colours from the page and also stands alone.

use minijinja::HtmlEscape;

use super::{Anchor, Colour, FONT, Figure, Point, SERIES, Shape};

impl Figure {
    /// An `svg` element. All its text is escaped, so a template may mark it `safe`.
    pub(crate) fn svg(&self) -> String {
        let width = self.width.ceil();
        let height = self.height.ceil();
        let description = crate::terminal::printable(&self.description);
        let shapes = self
            .shapes
            .iter()
            .map(|(shape, colour)| element(shape, *colour));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"figure\" role=\"img\" aria-label=\"{}\" \
             width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-size=\"{FONT}\" stroke-linejoin=\"round\" stroke-linecap=\"round\">\n{}</svg>\n",
            HtmlEscape(&description),
            shapes.collect::<String>()
        )
    }
}

fn element(shape: &Shape, colour: Colour) -> String {
    let colour = match colour {
        Colour::Text => "var(--ink,#1a1f27)".to_owned(),
        Colour::Muted => "var(--muted,#58616e)".to_owned(),
        Colour::Rule => "var(--rule,#dce0e6)".to_owned(),
        Colour::Series(series) => {
            let series = series % SERIES.len();
            format!("var(--c{series},#{})", SERIES[series])
        }
    };
    let fill = format!("style=\"fill:{colour}\"");
    match shape {
        Shape::Line(points, thickness) => format!(
            "<polyline points=\"{}\" fill=\"none\" stroke-width=\"{thickness}\" style=\"stroke:{colour}\"/>\n",
            list(points)
        ),
        Shape::Area(points) => format!("<polygon points=\"{}\" {fill}/>\n", list(points)),
        Shape::Dot((x, y), radius) => {
            format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" {fill}/>\n")
        }
        Shape::Text((x, y), anchor, text) => {
            let anchor = match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            let y = y + 0.35 * FONT;
            let text = HtmlEscape(text);
            format!(
                "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" {fill}>{text}</text>\n"
            )
        }
    }
}

fn list(points: &[Point]) -> String {
    let each = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}"));
    each.collect::<Vec<_>>().join(" ")
}
