//! From a store's records to each strategy's trials on each task.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::formats::result::{Reported, Status};
use crate::store::record::Record;

/// Mutations and property.
pub(super) type TaskId<'a> = (Vec<&'a str>, &'a str);

/// A strategy's name is its own only within a language and a mode.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct StrategyId<'a> {
    pub(super) name: &'a str,
    /// In lower case. In cross mode, that of the generator.
    language: String,
    cross: bool,
    producer: &'a str,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Trial {
    pub(super) status: Status,
    /// Whether it found the bug in less than the limit.
    pub(super) solved: bool,
    pub(super) seconds: Option<f64>,
    /// Passing inputs, plus 1.
    pub(super) inputs: Option<f64>,
    pub(super) planned: Option<u64>,
}

/// One workload's trials.
pub(super) type Tasks<'a> = BTreeMap<TaskId<'a>, BTreeMap<StrategyId<'a>, Vec<Trial>>>;

/// By workload. Of the records of one trial, the latest counts.
pub(super) fn gather<'a>(
    records: impl Iterator<Item = &'a Record<'a>>,
    limit: Option<f64>,
) -> BTreeMap<&'a str, Tasks<'a>> {
    let mut cells: HashMap<_, (Vec<&Record<'_>>, HashMap<_, usize>)> = HashMap::default();
    for record in records {
        let producer = record.field("producer_language").text();
        let strategy = StrategyId {
            name: record.text("strategy"),
            language: producer.unwrap_or(record.text("language")).to_lowercase(),
            cross: record.mode() == "cross",
            producer: record.text("producer_workload"),
        };
        let key = (
            record.text("workload"),
            (record.mutations(), record.property()),
            strategy,
        );
        let (kept, places) = cells.entry(key).or_default();
        let extra = record.extra_fields().into_iter().flatten();
        let extra: Vec<_> = extra.map(|name| (name, record.text(name))).collect();
        let trial = record.field("trial").count();
        match trial.map(|trial| places.entry((trial, extra))) {
            Some(Entry::Occupied(place)) if record.rank() >= kept[*place.get()].rank() => {
                kept[*place.get()] = record
            }
            Some(Entry::Occupied(_)) => {}
            Some(Entry::Vacant(place)) => {
                place.insert(kept.len());
                kept.push(record);
            }
            None => kept.push(record),
        }
    }
    let mut workloads: BTreeMap<_, Tasks<'_>> = BTreeMap::new();
    for ((workload, task, strategy), (kept, _)) in cells {
        let trials = kept
            .into_iter()
            .map(|record| trial(record, limit))
            .collect();
        workloads
            .entry(workload)
            .or_default()
            .entry(task)
            .or_default()
            .insert(strategy, trials);
    }
    workloads
}

fn trial(record: &Record<'_>, limit: Option<f64>) -> Trial {
    let status = record.status().unwrap_or(Status::Unknown);
    let seconds = record.field("time").seconds();
    let timeout = record.field("timeout").number().unwrap_or(f64::INFINITY);
    // Without a time, all that is known is that it ended before its timeout.
    let in_time = match seconds {
        Some(seconds) => seconds < timeout.min(limit.unwrap_or(timeout)),
        None => limit.is_none_or(|limit| timeout <= limit),
    };
    let count = |name| record.field(name).count();
    // The frameworks that write `discards` leave them out of `tests`; the published form does not.
    let discarded = count("discarded").filter(|_| count("discards").is_none());
    let tried = || {
        Some(
            count("tests")?
                .saturating_sub(discarded.unwrap_or(0))
                .max(1) as f64,
        )
    };
    Trial {
        status,
        solved: status == Status::FoundBug && in_time,
        seconds,
        inputs: count("passed")
            .map(|passed| passed as f64 + 1.0)
            .or_else(tried),
        planned: record.planned(),
    }
}

/// Each strategy's name, with as much more as tells it from its namesakes.
pub(super) fn labels<'a>(tasks: &Tasks<'a>) -> BTreeMap<StrategyId<'a>, String> {
    let all: BTreeSet<_> = tasks.values().flat_map(BTreeMap::keys).collect();
    let mut namesakes: HashMap<_, Vec<_>> = HashMap::default();
    all.iter()
        .for_each(|&id| namesakes.entry(id.name).or_default().push(id));
    let label = |id: &StrategyId<'_>| {
        let others = || namesakes[id.name].iter();
        let marks = [
            (
                &*id.language,
                others().any(|other| other.language != id.language),
            ),
            ("cross", id.cross && others().any(|other| !other.cross)),
            (
                id.producer,
                others().any(|other| other.cross && other.producer != id.producer),
            ),
        ];
        let marks = marks
            .into_iter()
            .filter(|&(mark, needed)| needed && !mark.is_empty());
        let name = if id.name.is_empty() {
            "(unnamed)"
        } else {
            id.name
        };
        match &marks.map(|(mark, _)| mark).collect::<Vec<_>>()[..] {
            [] => name.to_owned(),
            marks => format!("{name} ({})", marks.join(", ")),
        }
    };
    all.into_iter().map(|id| (id.clone(), label(id))).collect()
}
