//! Matching the records of a store with the tasks of a plan.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Plan, PlannedEntry, Task};
use crate::Error;
use crate::formats::result::{Reported, Status};
use crate::store::StoreText;
use crate::store::record::{Rank, Record, bare_property};

/// What the store has of one task.
pub(super) struct TaskHistory<'a> {
    pub(super) entry: &'a PlannedEntry,
    pub(super) task: &'a Task,
    /// By trial number, the record that counts.
    pub(super) trials: HashMap<u64, StoredTrial>,
    /// The place of the task's last record with other `params`, or 0.
    params_changed_at: usize,
}

/// Whole records are not kept: the more memory this process uses, the slower each trial starts.
#[derive(Clone, Copy)]
pub(super) struct StoredTrial {
    pub(super) status: Option<Status>,
    rank: Rank,
    has_hashes: bool,
    /// Among the store's records, from 1.
    place: usize,
}

/// The history of each task, in the plan's order. Trials from before the last change of the source
/// or the `params` are left out, as the analysis leaves them out.
pub(super) fn read<'a>(
    plan: &'a Plan,
    warnings: &mut Vec<String>,
) -> Result<Vec<TaskHistory<'a>>, Error> {
    let mut histories = Vec::new();
    let mut by_key: HashMap<String, Vec<usize>> = HashMap::default();
    let mut current_sources = HashMap::default();
    // A task may lack a strategy or a property that its framework prints all the same.
    let mut task_shapes = BTreeSet::new();
    for entry in &plan.entries {
        current_sources.insert(&entry.program, &entry.source_hash);
        for task in &entry.tasks {
            let has = |name| task.fields.contains_key(name);
            task_shapes.insert((has("strategy"), has("property")));
            by_key
                .entry(task_key(entry, task))
                .or_default()
                .push(histories.len());
            histories.push(TaskHistory {
                entry,
                task,
                trials: HashMap::default(),
                params_changed_at: 0,
            });
        }
    }
    if !plan.store.exists() {
        return Ok(histories);
    }

    let mut source_changed_at = HashMap::default();
    let mut place = 0;
    warnings.extend(StoreText::read(&plan.store)?.each(|record| {
        place += 1;
        if let Some(source) = record.source_hash()
            && let Some((&program, current)) = current_sources.get_key_value(&record.program())
            && source != *current
        {
            source_changed_at.insert(program, place);
        }
        for &(has_strategy, has_property) in &task_shapes {
            let strategy = if has_strategy {
                record.text("strategy")
            } else {
                ""
            };
            let property = if has_property { record.property() } else { "" };
            let names = [record.text("workload"), record.mode(), strategy, property];
            let key = [&names[..], &record.mutations()].concat().join("\0");
            for &index in by_key.get(&key).into_iter().flatten() {
                histories[index].add(&record, place);
            }
        }
    })?);

    let mut outdated = 0;
    let mut unknown = 0;
    for history in &mut histories {
        let source_change = source_changed_at.get(&history.entry.program);
        let change = history.params_changed_at.max(*source_change.unwrap_or(&0));
        let trials = &mut history.trials;
        outdated += trials.extract_if(|_, it| it.place <= change).count();
        unknown += trials.values().filter(|it| !it.has_hashes).count();
    }
    if outdated > 0 {
        warnings.push(format!("{outdated} stored trial(s) were made before the source or the `params` changed, and are made again"));
    }
    if unknown > 0 {
        warnings.push(format!("{unknown} stored trial(s) do not record their source and `params`, so if you have changed those, use another --store"));
    }
    Ok(histories)
}

impl TaskHistory<'_> {
    /// Takes note of a record that has this task's [`task_key`], unless it is another task's.
    fn add(&mut self, record: &Record<'_>, place: usize) {
        if !is_of_task(record, self.entry, self.task) {
            return;
        }
        if record
            .params_hash()
            .is_some_and(|hash| hash != self.entry.params_hash)
        {
            self.params_changed_at = place;
        }
        // serde_json may read a stored number a few bits short of what was written.
        let least_timeout = self.entry.timeout * (1.0 - 1e-12);
        if record.field("timeout").number() >= Some(least_timeout)
            && let Some(number) = record.field("trial").count()
        {
            let new = StoredTrial {
                status: record.status(),
                rank: record.rank(),
                has_hashes: record.source_hash().is_some(),
                place,
            };
            let kept = self.trials.entry(number).or_insert(new);
            if new.rank >= kept.rank {
                *kept = new;
            }
        }
    }
}

/// The same for two tasks whose records could not be told apart.
pub(super) fn identity(entry: &PlannedEntry, task: &Task) -> String {
    let key = task_key(entry, task);
    format!("{}\0{key}\0{:?}", entry.program, task.fields)
}

/// What a task and its records have in common, to look one up by the other.
fn task_key(entry: &PlannedEntry, task: &Task) -> String {
    let field = |name| task.fields.get(name).map_or("", String::as_str);
    let property = bare_property(field("property"));
    let mut names = vec![
        &entry.workload.name,
        entry.mode(),
        field("strategy"),
        property,
    ];
    names.extend(BTreeSet::from_iter(
        entry.mutations.iter().map(String::as_str),
    ));
    names.join("\0")
}

/// Compares what [`task_key`] leaves out.
fn is_of_task(record: &Record<'_>, entry: &PlannedEntry, task: &Task) -> bool {
    let has_field = |name| record.field(name).text() == Some(&task.fields[name]);
    record.program() == entry.program
        && task.extra_fields().all(has_field)
        && record
            .extra_fields()
            .is_none_or(|names| task.extra_fields().eq(names))
}
