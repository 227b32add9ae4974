//! The report's figures. Each is `None` if the contest gives it nothing to show.

mod bars;
mod budgets;
mod ranks;

pub(super) use self::bars::{intervals, parts, score_axis};
pub(super) use self::budgets::budgets;
pub(super) use self::ranks::ranks;
use crate::figure::{width, wrap};

/// Names broken to at most `room`, and the width that they then take.
fn labels<'a>(names: impl Iterator<Item = &'a str>, room: f64) -> (Vec<Vec<String>>, f64) {
    let labels: Vec<_> = names.map(|name| wrap(name, room)).collect();
    let widest = labels.iter().flatten().map(|line| width(line));
    let widest = widest.fold(0.0, f64::max);
    (labels, widest)
}
