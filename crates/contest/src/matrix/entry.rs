//! One measured run as the matrices see it, and the names of its tests.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::Utf8PathBuf;
use tiltyard_jvm::{Coverage, TestRecord, TestStatus};

use crate::Error;
use crate::compute::record::{self, Listed, Record};
use crate::merge::Part;

pub(super) struct Entry {
    dir: Utf8PathBuf,
    tool: String,
    budget: u32,
    run: u32,
    pub(super) class: String,
    pub(super) coverage: Coverage,
    pub(super) tests: Vec<TestRecord>,
    /// By id; `None` if they were skipped.
    pub(super) mutants: Option<BTreeMap<usize, Listed>>,
    /// With a full matrix, the tests that kill each mutant.
    pub(super) killers: Option<HashMap<usize, HashSet<String>>>,
    /// Of generating and measuring.
    pub(super) milliseconds: u64,
}

/// A test under its global name.
pub(super) struct Column {
    pub(super) name: String,
    pub(super) entry: usize,
    pub(super) test: usize,
}

impl Entry {
    /// `None` unless Tiltyard has finished measuring it.
    pub(super) fn read(part: &Part) -> Result<Option<Self>, Error> {
        let dir = &part.dir;
        let (Some(row), Some(tests)) = (&part.unmeasured, record::tests(dir)?) else {
            return Ok(None);
        };
        let Some(Record {
            settings,
            coverage: Some(coverage),
            stage_ms,
            same_as,
            ..
        }) = Record::read(dir)?
        else {
            return Ok(None);
        };
        let (class, generating) = record::class_and_time(dir)?;
        let measuring: u64 = stage_ms.values().filter(|_| same_as.is_none()).sum();
        let by_id = |all: Vec<Listed>| all.into_iter().map(|it| (it.id, it)).collect();
        let mutants = (!settings.skip_mutation).then(|| record::verdicts(dir).map(by_id));
        let killers = settings.full_matrix.then(|| record::kills(dir));
        Ok(Some(Self {
            dir: dir.clone(),
            tool: row.tool.to_string(),
            budget: row.time_budget,
            run: row.run,
            class,
            coverage,
            tests,
            mutants: mutants.transpose()?,
            killers: killers.transpose()?,
            milliseconds: generating.saturating_add(measuring),
        }))
    }

    pub(super) fn is_traced(&self) -> bool {
        let known = |test: &TestRecord| test.standing != TestStatus::Passes || test.trace.is_some();
        self.killers.is_some() && self.tests.iter().all(known)
    }

    pub(super) fn lines(&self) -> BTreeSet<u32> {
        let lines = self.coverage.covered_lines.iter();
        lines.chain(&self.coverage.missed_lines).copied().collect()
    }

    pub(super) fn methods(&self) -> BTreeSet<&String> {
        let methods = self.coverage.covered_methods.iter();
        methods.chain(&self.coverage.missed_methods).collect()
    }

    fn has_the_class_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|entry| {
            let mutants = entry.mutants.iter().flatten();
            let mutants = Vec::from_iter(mutants.map(|(id, mutant)| (id, &mutant.description)));
            (&entry.class, entry.lines(), entry.methods(), mutants)
        });
        ours == theirs
    }
}

/// Refuses runs whose rows or columns would be confused.
pub(super) fn check(entries: &[Entry]) -> Result<(), Error> {
    let mut seen = HashMap::new();
    for entry in entries {
        let first = &entries[0].dir;
        let problem = if entry.tool.contains(|c: char| c == ':' || c.is_whitespace()) {
            "a tool's name in a matrix has no colon or blank; rename its results folder".into()
        } else if let Some(twin) = seen.insert((&entry.tool, entry.budget, entry.run), &entry.dir) {
            format!("{twin} is the same run of the same tool; name a folder that holds only one")
        } else if !entry.has_the_class_of(&entries[0]) {
            format!("{first} has the same benchmark for another class; measure both against one")
        } else {
            continue;
        };
        return Err(Error::input(&entry.dir, problem));
    }
    Ok(())
}

/// In order. The budget and the run are part of a name only where a tool has several suites.
pub(super) fn columns(entries: &[Entry]) -> Vec<Column> {
    let tools: HashSet<_> = entries.iter().map(|entry| &entry.tool).collect();
    let mut columns = Vec::new();
    for (number, entry) in entries.iter().enumerate() {
        let prefix = match tools.len() == entries.len() {
            true => format!("{}:", entry.tool),
            false => format!("{}:{}s/{}/", entry.tool, entry.budget, entry.run),
        };
        columns.extend(entry.tests.iter().enumerate().map(|(test, record)| Column {
            name: format!("{prefix}{}", record.name),
            entry: number,
            test,
        }));
    }
    columns.sort_by(|a, b| a.name.cmp(&b.name));
    columns
}
