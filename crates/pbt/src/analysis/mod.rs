//! What a store says: which tasks each strategy solved, how fast, and who beats whom.
//!
//! Here a *task* is a workload, a set of mutations and a property.

mod outdated;
mod significance;
mod tally;
mod trials;

use std::collections::BTreeSet;

use camino::Utf8Path;

pub use self::significance::{Pair, Significance, TaskComparison};
pub use self::tally::{Analysis, Options, Tally};
use crate::Error;
use crate::error::choices;
use crate::store::StoreText;

/// Analyses a store that Tiltyard or ETNA wrote.
pub fn analyse(store: &Utf8Path, options: &Options) -> Result<Analysis, Error> {
    let positive = |seconds: &f64| seconds.is_finite() && *seconds > 0.0;
    if !options.bounds.is_sorted_by(|a, b| a < b)
        || !options.bounds.iter().chain(&options.limit).all(positive)
    {
        return Err(Error::Request("the bounds and the limit must be seconds above 0, and the bounds must rise, as in 0.1,1,10,60".into()));
    }
    let contents = StoreText::read(store)?;
    let mut records = Vec::new();
    let cut_off = contents.each(|record| records.push(record))?;
    let mut analysis = Analysis {
        format: 1,
        options: options.clone(),
        warnings: cut_off.into_iter().collect(),
        ..Analysis::default()
    };
    let (mut searches, others): (Vec<_>, Vec<_>) = records
        .iter()
        .partition(|record| matches!(record.mode(), "solve" | "cross"));
    let other_modes = "record(s) are of the modes Sample, Test or Shrink, and are left out";
    analysis.warn("", others.len(), other_modes);
    let changed = "record(s) were made before the source or the `params` changed, and are left out";
    analysis.warn("", outdated::remove(&mut searches), changed);
    let mut known = BTreeSet::new();
    for (name, mut tasks) in trials::gather(searches.into_iter(), options.limit) {
        let mut labels = trials::labels(&tasks);
        for (id, label) in &labels {
            known.extend([id.name.to_owned(), label.clone()]);
        }
        labels.retain(|id, label| {
            options.strategies.is_empty() || id.is_among(label, &options.strategies)
        });
        tasks.retain(|_, strategies| {
            strategies.retain(|id, _| labels.contains_key(id));
            !strategies.is_empty()
        });
        analysis.add(name, tasks, &labels);
    }
    let mut named = options.strategies.iter().chain(&options.deterministic);
    if let Some(name) = named.find(|&name| !known.contains(name)) {
        let known = choices(name, known.iter().map(String::as_str));
        return Err(Error::Request(format!(
            "{store} has no strategy `{name}`; {known}"
        )));
    }
    Ok(analysis)
}
