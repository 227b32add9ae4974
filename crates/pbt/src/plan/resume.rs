//! Which of a plan's trials the store lacks.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Entry, Plan, Task};
use crate::Error;
use crate::formats::result::{Reported, Status};
use crate::store::Contents;
use crate::store::record::{Rank, Record, bare_property};

/// What is left of one task.
#[derive(Debug)]
pub(crate) struct Open<'a> {
    pub(crate) task: &'a Task,
    pub(crate) trials: Vec<u32>,
    /// The same for a task that the description repeats under the same timeout.
    pub(crate) identity: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Agenda<'a> {
    /// Those with a trial to make.
    pub(crate) entries: Vec<(&'a Entry, Vec<Open<'a>>)>,
    /// Trials that are stored already.
    pub(crate) stored: usize,
    pub(crate) warning: Option<String>,
}

impl Plan {
    pub(crate) fn agenda(&self) -> Result<Agenda<'_>, Error> {
        let (settled, warning) = self.settled()?;
        let mut settled = settled.into_iter();
        let mut agenda = Agenda {
            warning,
            ..Agenda::default()
        };
        // The trials and timeouts that earlier entries will have stored by then.
        let mut planned: HashMap<_, Vec<(u32, f64, usize)>> = HashMap::default();
        let mut identities = 0..;
        for entry in &self.entries {
            let mut open = Vec::new();
            for (task, mut stored) in entry.tasks.iter().zip(&mut settled) {
                let retry = self.options.retry_aborted;
                stored.retain(|_, (_, status)| !(retry && *status == Some(Status::Aborted)));
                let timed_out = stored
                    .values()
                    .any(|(_, status)| *status == Some(Status::TimedOut));
                agenda.stored += stored
                    .keys()
                    .filter(|&&trial| trial < entry.trials.into())
                    .count();

                let key = (
                    key(entry, task),
                    &entry.language,
                    &entry.producer,
                    &task.fields,
                );
                let earlier = planned.entry(key).or_default();
                let enough = earlier
                    .iter()
                    .filter(|(_, timeout, _)| *timeout >= entry.timeout);
                let first = enough.map(|(trials, ..)| *trials).max().unwrap_or(0);
                let same = earlier
                    .iter()
                    .find(|(_, timeout, _)| *timeout == entry.timeout);
                let identity = same
                    .map(|same| same.2)
                    .or_else(|| identities.next())
                    .unwrap_or(0);
                earlier.push((entry.trials, entry.timeout, identity));

                let mut trials: Vec<_> = (first..entry.trials).collect();
                trials.retain(|&trial| !stored.contains_key(&trial.into()));
                if !(trials.is_empty() || (timed_out && self.options.short_circuit)) {
                    open.push(Open {
                        task,
                        trials,
                        identity,
                    });
                }
            }
            if !open.is_empty() {
                agenda.entries.push((entry, open));
            }
        }
        Ok(agenda)
    }

    /// What the store has of each task, in the plan's order, and its warning.
    ///
    /// No record is kept: the more memory this process has used, the longer each trial takes to start.
    fn settled(&self) -> Result<(Vec<Settled>, Option<String>), Error> {
        let contents = self
            .store
            .exists()
            .then(|| Contents::read(&self.store))
            .transpose()?;
        let (mut settled, mut tasks) = (Vec::new(), HashMap::<_, Vec<_>>::default());
        for entry in &self.entries {
            for task in &entry.tasks {
                tasks
                    .entry(key(entry, task))
                    .or_default()
                    .push((settled.len(), entry, task));
                settled.push(Settled::default());
            }
        }
        // A task may lack a strategy or a property that its framework prints all the same.
        let has = |task: &Task| ["strategy", "property"].map(|name| task.fields.contains_key(name));
        let all = self.entries.iter().flat_map(|entry| &entry.tasks);
        let shapes: BTreeSet<_> = all.map(has).collect();
        let note = |record: Record<'_>| {
            let alike = shapes.iter().filter_map(|&[strategy, property]| {
                let names = [
                    record.text("workload"),
                    record.mode(),
                    if strategy {
                        record.text("strategy")
                    } else {
                        ""
                    },
                    if property { record.property() } else { "" },
                ];
                tasks.get(&joined(names, record.mutations()))
            });
            let trial = record.field("trial").count();
            for &(at, entry, task) in alike.flatten() {
                if let Some(trial) = trial.filter(|_| is_of(&record, entry, task)) {
                    let new = (record.rank(), record.status());
                    let kept = settled[at].entry(trial).or_insert(new);
                    if new.0 >= kept.0 {
                        *kept = new;
                    }
                }
            }
        };
        let warning = contents.map(|contents| contents.each(note)).transpose()?;
        Ok((settled, warning.flatten()))
    }
}

/// By trial, the record that counts.
type Settled = HashMap<u64, (Rank, Option<Status>)>;

/// What a task and its records have in common, to find the one by the other.
fn key(entry: &Entry, task: &Task) -> String {
    let mut mutations: Vec<_> = entry.mutations.iter().map(String::as_str).collect();
    mutations.sort_unstable();
    mutations.dedup();
    let field = |name| task.fields.get(name).map_or("", String::as_str);
    let mode = if entry.cross { "cross" } else { "solve" };
    joined(
        [
            &entry.workload,
            mode,
            field("strategy"),
            bare_property(field("property")),
        ],
        mutations,
    )
}

fn joined(names: [&str; 4], mutations: Vec<&str>) -> String {
    [&names[..], &mutations].concat().join("\0")
}

fn is_of(record: &Record<'_>, entry: &Entry, task: &Task) -> bool {
    let (language, producer) = entry.producer.as_ref().map_or(("", ""), |(l, w)| (l, w));
    record
        .text("language")
        .eq_ignore_ascii_case(&entry.language)
        && record
            .text("producer_language")
            .eq_ignore_ascii_case(language)
        && record.text("producer_workload") == producer
        && record.field("timeout").number() >= Some(entry.timeout)
        && task
            .extra_fields()
            .all(|name| record.field(name).text() == Some(&task.fields[name]))
        && record
            .extra_fields()
            .is_none_or(|names| task.extra_fields().eq(names))
}

impl Task {
    /// The names of its fields beside `strategy` and `property`.
    pub(crate) fn extra_fields(&self) -> impl Iterator<Item = &str> {
        let names = self.fields.keys().map(String::as_str);
        names.filter(|name| !matches!(*name, "strategy" | "property"))
    }
}
