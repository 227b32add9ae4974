//! Refuses options that are out of range, and filters that name something which no row has.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::warning::short_list;
use crate::{Achievement, Error, Options, Row, Weights};

pub(crate) fn validate(options: &Options, rows: &[Row]) -> Result<(), Error> {
    for &achievement in Achievement::ALL {
        let value = options.weights.of(achievement);
        if !(0.0..=Weights::MAX).contains(&value) {
            let name = achievement.name();
            return Err(Error::Weight { name, value });
        }
    }
    if options.resamples != 0 && !Options::RESAMPLES.contains(&options.resamples) {
        return Err(Error::Resamples(options.resamples));
    }
    if rows.is_empty() {
        return Err(Error::NoRows);
    }
    let budgets = rows.iter().map(|row| &row.time_budget);
    check_filter("budget", options.only_budgets.iter(), budgets)?;
    let tools = rows.iter().map(|row| &*row.tool);
    check_filter("tool", options.only_tools.iter().map(String::as_str), tools)?;
    let benchmarks = rows.iter().map(|row| &*row.benchmark);
    let wanted = options.only_benchmarks.iter().map(String::as_str);
    check_filter("benchmark", wanted, benchmarks)
}

fn check_filter<T: Ord + Display>(
    column: &'static str,
    mut wanted: impl ExactSizeIterator<Item = T>,
    present: impl Iterator<Item = T>,
) -> Result<(), Error> {
    if wanted.len() == 0 {
        return Ok(());
    }
    let present: BTreeSet<T> = present.collect();
    match wanted.find(|value| !present.contains(value)) {
        None => Ok(()),
        Some(value) => Err(Error::Unknown {
            column,
            value: value.to_string(),
            known: short_list(present),
        }),
    }
}
