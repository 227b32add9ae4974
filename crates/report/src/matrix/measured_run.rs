//! One measured run as the matrices see it, and the names of its tests.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::Utf8PathBuf;
use tiltyard_files::Error;
use tiltyard_results::merge::FoundRun;
use tiltyard_results::metrics::{self, Coverage, Metrics, MutantRow, TestRecord, TestStatus};

pub(super) struct MeasuredRun {
    dir: Utf8PathBuf,
    tool: String,
    budget: u32,
    number: u32,
    pub(super) class: String,
    pub(super) coverage: Coverage,
    pub(super) tests: Vec<TestRecord>,
    /// By id; `None` if they were skipped.
    pub(super) mutants: Option<BTreeMap<usize, MutantRow>>,
    /// With a full matrix, the tests that kill each mutant.
    pub(super) killers: Option<HashMap<usize, HashSet<String>>>,
    /// The time of generating and measuring.
    pub(super) milliseconds: u64,
}

/// A test under its global name.
pub(super) struct TestColumn {
    pub(super) name: String,
    pub(super) run: usize,
    pub(super) test: usize,
}

impl MeasuredRun {
    /// `None` unless Tiltyard has finished measuring it.
    pub(super) fn read(found: &FoundRun) -> Result<Option<Self>, Error> {
        let dir = &found.dir;
        let Some(row) = &found.unmeasured_row else {
            return Ok(None);
        };
        let Some(tests) = metrics::read_tests(dir)? else {
            return Ok(None);
        };
        let Some(Metrics {
            settings,
            coverage: Some(coverage),
            stage_ms,
            same_as,
            ..
        }) = Metrics::read(dir)?
        else {
            return Ok(None);
        };
        let (class, generating) = metrics::read_class_and_time(dir)?;
        let measuring: u64 = stage_ms.values().filter(|_| same_as.is_none()).sum();
        let by_id = |all: Vec<MutantRow>| all.into_iter().map(|it| (it.id, it)).collect();
        let mutants = (!settings.skip_mutation).then(|| metrics::read_mutants(dir).map(by_id));
        let killers = settings.full_matrix.then(|| metrics::read_kills(dir));
        Ok(Some(Self {
            dir: dir.clone(),
            tool: row.tool.to_string(),
            budget: row.time_budget,
            number: row.run,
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
        let mutants = |run: &Self| {
            let all = run.mutants.iter().flatten();
            Vec::from_iter(all.map(|(id, mutant)| (*id, mutant.description.clone())))
        };
        self.class == other.class
            && self.lines() == other.lines()
            && self.methods() == other.methods()
            && mutants(self) == mutants(other)
    }
}

/// Refuses runs whose rows or columns would be confused.
pub(super) fn check(runs: &[MeasuredRun]) -> Result<(), Error> {
    let mut seen = HashMap::new();
    for run in runs {
        let first = &runs[0].dir;
        let problem = if run.tool.contains(|c: char| c == ':' || c.is_whitespace()) {
            "a tool's name in a matrix has no colon or blank; rename its results folder".into()
        } else if let Some(twin) = seen.insert((&run.tool, run.budget, run.number), &run.dir) {
            format!("{twin} is the same run of the same tool; name a folder that holds only one")
        } else if !run.has_the_class_of(&runs[0]) {
            format!("{first} has the same benchmark for another class; measure both against one")
        } else {
            continue;
        };
        return Err(Error::input(&run.dir, problem));
    }
    Ok(())
}

/// The columns, in order. The budget and the run are part of a name only where a tool has several suites.
pub(super) fn columns(runs: &[MeasuredRun]) -> Vec<TestColumn> {
    let tools: HashSet<_> = runs.iter().map(|run| &run.tool).collect();
    let mut columns = Vec::new();
    for (number, run) in runs.iter().enumerate() {
        let prefix = match tools.len() == runs.len() {
            true => format!("{}:", run.tool),
            false => format!("{}:{}s/{}/", run.tool, run.budget, run.number),
        };
        for (test, record) in run.tests.iter().enumerate() {
            columns.push(TestColumn {
                name: format!("{prefix}{}", record.name),
                run: number,
                test,
            });
        }
    }
    columns.sort_by(|a, b| a.name.cmp(&b.name));
    columns
}
