//! Which of a plan's trials the store lacks.

use foldhash::{HashMap, HashSet};

use super::{Entry, Plan, Task};
use crate::Error;
use crate::formats::result::{Reported, Status};
use crate::store::Contents;
use crate::store::record::{Record, bare_property};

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
        let contents = self
            .store
            .exists()
            .then(|| Contents::read(&self.store))
            .transpose()?;
        let records = contents.as_ref().map(Contents::records).transpose()?;
        let (records, warning) = records.unwrap_or_default();
        let mut by_program: HashMap<_, HashMap<_, Vec<_>>> = HashMap::default();
        for record in &records {
            let program = (record.text("workload"), record.mutations(), record.mode());
            let pair = (record.text("strategy"), record.property());
            by_program
                .entry(program)
                .or_default()
                .entry(pair)
                .or_default()
                .push(record);
        }
        let mut agenda = Agenda {
            warning,
            ..Agenda::default()
        };
        // The trials and timeouts that earlier entries will have stored by then.
        let mut planned: HashMap<_, Vec<(u32, f64, usize)>> = HashMap::default();
        let mut identities = 0..;
        for entry in &self.entries {
            let mut mutations: Vec<_> = entry.mutations.iter().map(String::as_str).collect();
            mutations.sort_unstable();
            mutations.dedup();
            let program = (
                &*entry.workload,
                mutations,
                if entry.cross { "cross" } else { "solve" },
            );
            let mut open = Vec::new();
            for task in &entry.tasks {
                let field = |name| task.fields.get(name).map_or("", String::as_str);
                let pair = (field("strategy"), bare_property(field("property")));
                let alike = by_program.get(&program).and_then(|pairs| pairs.get(&pair));
                let own = alike
                    .into_iter()
                    .flatten()
                    .filter(|record| is_of(record, entry, task));
                let (stored, timed_out) = self.stored(own.copied());
                agenda.stored += stored
                    .iter()
                    .filter(|&&trial| trial < entry.trials.into())
                    .count();

                let key = (
                    program.clone(),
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
                trials.retain(|&trial| !stored.contains(&trial.into()));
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

    /// The trials that one task's records settle, and whether any of them timed out.
    fn stored<'a>(&self, records: impl Iterator<Item = &'a Record<'a>>) -> (HashSet<u64>, bool) {
        let mut latest: HashMap<u64, &Record<'_>> = HashMap::default();
        for record in records {
            if let Some(trial) = record.field("trial").count() {
                let kept = latest.entry(trial).or_insert(record);
                if record.supersedes(kept) {
                    *kept = record;
                }
            }
        }
        latest.retain(|_, record| {
            !(self.options.retry_aborted && record.status() == Some(Status::Aborted))
        });
        let timed_out = latest
            .values()
            .any(|record| record.status() == Some(Status::TimedOut));
        (latest.into_keys().collect(), timed_out)
    }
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
