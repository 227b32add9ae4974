//! From a store's records to each strategy's trials on each task.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::formats::result::{Reported, Status};
use crate::store::record::Record;

/// Mutations and property.
pub(super) type TaskId<'a> = (Vec<&'a str>, &'a str);

/// A trial's number, and the names and values of its task's extra fields.
type TrialId<'a> = (u64, Vec<(&'a str, &'a str)>);

/// A strategy's name is unique only within a language and a mode.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct StrategyId<'a> {
    pub(super) name: &'a str,
    /// In lower case. In cross mode, that of the generator.
    language: String,
    cross: bool,
    producer: &'a str,
}

impl StrategyId<'_> {
    /// Whether the user's `names` have this strategy, by its name or by its `label`.
    pub(super) fn is_among(&self, label: &str, names: &[String]) -> bool {
        names.iter().any(|name| name == self.name || name == label)
    }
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
    /// Whether it reported a bug, and no input at all.
    failed_at_once: bool,
}

/// One workload's trials.
pub(super) type Tasks<'a> = BTreeMap<TaskId<'a>, BTreeMap<StrategyId<'a>, Vec<Trial>>>;

/// The records of one strategy on one task.
#[derive(Default)]
struct TrialRecords<'a> {
    /// One for each trial, in the order of the store.
    kept: Vec<&'a Record<'a>>,
    /// Each trial's index in `kept`.
    indices: HashMap<TrialId<'a>, usize>,
}

/// The tasks of each workload. Of several records of one trial, that of the highest rank counts.
pub(super) fn gather<'a>(
    records: impl Iterator<Item = &'a Record<'a>>,
    limit: Option<f64>,
) -> BTreeMap<&'a str, Tasks<'a>> {
    let mut groups: HashMap<_, TrialRecords<'a>> = HashMap::default();
    for record in records {
        let producer = record.field("producer_language").text();
        let strategy = StrategyId {
            name: record.text("strategy"),
            language: producer.unwrap_or(record.text("language")).to_lowercase(),
            cross: record.mode() == "cross",
            producer: record.text("producer_workload"),
        };
        let task = (record.mutations(), record.property());
        let key = (record.text("workload"), task, strategy);
        let TrialRecords { kept, indices } = groups.entry(key).or_default();
        let extra = record.extra_fields().into_iter().flatten();
        let extra: Vec<_> = extra.map(|name| (name, record.text(name))).collect();
        let index = match record.field("trial").count() {
            Some(number) => *indices.entry((number, extra)).or_insert(kept.len()),
            None => kept.len(),
        };
        match kept.get_mut(index) {
            None => kept.push(record),
            Some(earlier) if record.rank() >= earlier.rank() => *earlier = record,
            Some(_) => {}
        }
    }
    let mut workloads: BTreeMap<_, Tasks<'_>> = BTreeMap::new();
    for ((workload, task, strategy), records) in groups {
        let trials = records.kept.iter().map(|record| trial(record, limit));
        let by_strategy = workloads.entry(workload).or_default().entry(task);
        by_strategy.or_default().insert(strategy, trials.collect());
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
    let tried = count("tests").map(|tests| tests.saturating_sub(discarded.unwrap_or(0)).max(1));
    let inputs = count("passed").map(|passed| passed as f64 + 1.0);
    Trial {
        status,
        solved: status == Status::FoundBug && in_time,
        seconds,
        inputs: inputs.or(tried.map(|tried| tried as f64)),
        planned: record.planned(),
        failed_at_once: status == Status::FoundBug && count("tests") == Some(0),
    }
}

/// Some workloads report a framework that cannot start as a failed property. If a strategy fails the
/// correct program with no input, none of its failures with no input counts as a find.
/// Returns their number.
pub(super) fn discount_false_finds(tasks: &mut Tasks<'_>) -> usize {
    if tasks.keys().all(|(mutations, _)| mutations.is_empty()) {
        return 0;
    }
    let controls = tasks.iter().filter(|(task, _)| task.0.is_empty());
    let controls = controls.flat_map(|(_, by_strategy)| by_strategy);
    let failing = controls.filter(|(_, trials)| trials.iter().any(|trial| trial.failed_at_once));
    let broken = BTreeSet::from_iter(failing.map(|(strategy, _)| strategy.clone()));
    let mut count = 0;
    for (strategy, trials) in tasks.values_mut().flatten() {
        for trial in trials {
            if trial.failed_at_once && broken.contains(strategy) {
                trial.status = Status::Aborted;
                trial.solved = false;
                count += 1;
            }
        }
    }
    count
}

/// Each strategy's name. Where several share a name, what differs is added in brackets.
pub(super) fn labels<'a>(tasks: &Tasks<'a>) -> BTreeMap<StrategyId<'a>, String> {
    let all: BTreeSet<_> = tasks.values().flat_map(BTreeMap::keys).collect();
    let mut namesakes: HashMap<_, Vec<_>> = HashMap::default();
    for &id in &all {
        namesakes.entry(id.name).or_default().push(id);
    }
    let label = |id: &StrategyId<'_>| {
        let others = || namesakes[id.name].iter();
        let mut marks = Vec::new();
        if others().any(|other| other.language != id.language) {
            marks.push(&*id.language);
        }
        if id.cross && others().any(|other| !other.cross) {
            marks.push("cross");
        }
        if others().any(|other| other.cross && other.producer != id.producer) {
            marks.push(id.producer);
        }
        marks.retain(|mark| !mark.is_empty());
        let name = Some(id.name).filter(|name| !name.is_empty());
        let name = name.unwrap_or("(unnamed)");
        match marks.is_empty() {
            true => name.to_owned(),
            false => format!("{name} ({})", marks.join(", ")),
        }
    };
    all.into_iter().map(|id| (id.clone(), label(id))).collect()
}
