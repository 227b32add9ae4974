//! Which of a plan's trials the store lacks.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Entry, Plan, Task};
use crate::Error;
use crate::formats::result::{Reported, Status};
use crate::store::Contents;
use crate::store::record::{Rank, Record, bare_property, program};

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
                stored.retain(|_, stored| !(retry && stored.status == Some(Status::Aborted)));
                let timed_out = stored
                    .values()
                    .any(|stored| stored.status == Some(Status::TimedOut));
                agenda.stored += stored
                    .keys()
                    .filter(|&&trial| trial < entry.trials.into())
                    .count();

                let earlier = planned.entry(identity(entry, task)).or_default();
                let enough = earlier
                    .iter()
                    .filter(|(_, timeout, _)| *timeout >= entry.timeout);
                let first = enough.map(|(trials, ..)| *trials).max().unwrap_or(0);
                let same = earlier
                    .iter()
                    .find(|(_, timeout, _)| *timeout == entry.timeout);
                let number = same
                    .map(|same| same.2)
                    .or_else(|| identities.next())
                    .unwrap_or(0);
                earlier.push((entry.trials, entry.timeout, number));

                let mut trials: Vec<_> = (first..entry.trials).collect();
                trials.retain(|&trial| !stored.contains_key(&trial.into()));
                if !(trials.is_empty() || (timed_out && self.options.short_circuit)) {
                    open.push(Open {
                        task,
                        trials,
                        identity: number,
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
        let mut programs = HashMap::<_, (&str, Vec<usize>)>::default();
        for &(at, entry, _) in tasks.values().flatten() {
            programs
                .entry(entry.program())
                .or_insert((&entry.source, Vec::new()))
                .1
                .push(at);
        }
        // For each task, the place in the store up to which its records are of another version.
        let mut changed_at = vec![0; settled.len()];
        let mut sources_changed_at = HashMap::<_, usize>::default();
        let mut place = 0;
        let note = |record: Record<'_>| {
            place += 1;
            if let Some(source) = record.source()
                && let Some((program, (current, _))) = programs.get_key_value(&record.program())
                && source != *current
            {
                sources_changed_at.insert(program, place);
            }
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
                if !is_of(&record, entry, task) {
                    continue;
                }
                if record.params().is_some_and(|params| params != entry.params) {
                    changed_at[at] = place;
                }
                let had_time = record.field("timeout").number() >= Some(entry.timeout);
                if let Some(trial) = trial.filter(|_| had_time) {
                    let new = Stored {
                        rank: record.rank(),
                        status: record.status(),
                        has_version: record.source().is_some(),
                        place,
                    };
                    let kept = settled[at].entry(trial).or_insert(new);
                    if new.rank >= kept.rank {
                        *kept = new;
                    }
                }
            }
        };
        let warning = contents.map(|contents| contents.each(note)).transpose()?;
        for (program, place) in sources_changed_at {
            for &at in &programs[program].1 {
                changed_at[at] = changed_at[at].max(place);
            }
        }
        let warnings = warning
            .flatten()
            .into_iter()
            .chain(drop_outdated(&mut settled, &changed_at));
        let warnings = Vec::from_iter(warnings).join("; ");
        Ok((settled, Some(warnings).filter(|text| !text.is_empty())))
    }
}

/// By trial, the record that counts.
type Settled = HashMap<u64, Stored>;

#[derive(Clone, Copy)]
struct Stored {
    rank: Rank,
    status: Option<Status>,
    has_version: bool,
    /// Among the store's records, from 1.
    place: usize,
}

/// Forgets each task's trials up to its change, as the analysis will. Returns the warnings.
fn drop_outdated(settled: &mut [Settled], changed_at: &[usize]) -> Vec<String> {
    let mut outdated = 0;
    for (trials, &change) in settled.iter_mut().zip(changed_at) {
        outdated += trials
            .extract_if(|_, stored| stored.place <= change)
            .count();
    }
    let unknown = settled
        .iter()
        .flat_map(Settled::values)
        .filter(|stored| !stored.has_version);
    let warnings = [
        (
            outdated,
            "were made before the source or the `params` changed, and are made again",
        ),
        (
            unknown.count(),
            "do not record their source and `params`, so if you have changed those, use another --store",
        ),
    ];
    let due = warnings.into_iter().filter(|(count, _)| *count > 0);
    due.map(|(count, what)| format!("{count} stored trial(s) {what}"))
        .collect()
}

/// The same for two tasks whose records could not be told apart.
pub(super) fn identity(entry: &Entry, task: &Task) -> String {
    format!(
        "{}\0{}\0{:?}",
        entry.program(),
        key(entry, task),
        task.fields
    )
}

impl Entry {
    /// As [`Record::program`] gives it for its records.
    fn program(&self) -> String {
        let (language, producer) = self.producer.as_ref().map_or(("", ""), |(l, w)| (l, w));
        program(
            [&self.language, &self.workload, language, producer],
            self.cross,
        )
    }
}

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
