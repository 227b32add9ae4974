//! One stacked bar for each strategy, darkest for the fastest bucket.

use minijinja::{Value, context};

use super::{Experiment, Workload};
use crate::figure::{LINE, width, wrap};
use crate::terminal::printable;
use crate::{Error, page};

const MARGIN: f64 = 12.0;
const NAME_ROOM: f64 = 220.0;
const BAR: f64 = 560.0;
const ROW: f64 = 30.0;

pub(super) fn svg(experiment: &Experiment, workloads: &[Workload]) -> Result<String, Error> {
    let labels = experiment.labels();
    let all = workloads.iter().flat_map(|workload| &workload.strategies);
    let names = all
        .map(|strategy| width(&strategy.name))
        .fold(0.0, f64::max);
    let left = 2.0 * MARGIN + names.min(NAME_ROOM).ceil();
    let mut y = MARGIN;
    let mut titles = Vec::new();
    let mut bars = Vec::new();
    for workload in workloads {
        let totals = workload
            .strategies
            .iter()
            .map(|one| one.buckets.iter().sum());
        let tasks: usize = totals.max().unwrap_or(0);
        titles.push(context!(y => y + LINE, text => format!("{}: {tasks} tasks", printable(&workload.name))));
        y += ROW;
        for strategy in &workload.strategies {
            let mut x = left;
            let mut segments = Vec::new();
            for ((bucket, &count), label) in strategy.buckets.iter().enumerate().zip(&labels) {
                let length = BAR * count as f64 / tasks as f64;
                if count > 0 {
                    segments.push(context!(
                        x,
                        length,
                        count,
                        label,
                        ..colours(bucket, labels.len())
                    ));
                    x += length;
                }
            }
            let lines = wrap(&printable(&strategy.name), NAME_ROOM);
            let height = ROW.max(LINE * lines.len() as f64 + 4.0);
            let first_line = y + (height - LINE * (lines.len() as f64 - 1.0)) / 2.0;
            bars.push(context!(middle => y + height / 2.0, first_line, lines, segments));
            y += height;
        }
        y += MARGIN;
    }
    let mut x = left;
    let mut legend = Vec::new();
    for (bucket, label) in labels.iter().enumerate() {
        let room = width(label) + 36.0;
        if x + room > left + BAR {
            x = left;
            y += LINE + 4.0;
        }
        legend.push(context!(x, y, label, ..colours(bucket, labels.len())));
        x += room;
    }
    let width = left + BAR + MARGIN;
    let height = y + LINE + MARGIN;
    let context = context!(width, height, left, titles, bars, legend, line => LINE);
    page::render(include_str!("chart.svg"), context)
}

/// Blues from dark to light, and grey for the last, each with a text colour that can be read on it.
fn colours(bucket: usize, buckets: usize) -> Value {
    if bucket + 1 == buckets {
        return context!(fill => "#e4e6ea", text_colour => "#000");
    }
    let share = bucket as f64 / (buckets - 2).max(1) as f64;
    let blend = |dark: f64, light: f64| (dark + share * (light - dark)) as u8;
    let fill = format!(
        "#{:02x}{:02x}{:02x}",
        blend(16.0, 168.0),
        blend(68.0, 212.0),
        blend(128.0, 240.0)
    );
    context!(fill, text_colour => if share < 0.35 { "#fff" } else { "#000" })
}
