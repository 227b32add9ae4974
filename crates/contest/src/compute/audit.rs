//! Judging a sample of finished verdicts again, with the reference engine.

use std::collections::BTreeSet;
use std::fmt;

use camino::Utf8Path;
use sha2::{Digest, Sha256};
use tiltyard_jvm::{Jdk, Mutant, MutantSample, Verdict};

use super::record::{self, Record};
use super::setup::{Entry, Setup};
use super::{Options, open};
use crate::benchmarks::Benchmarks;
use crate::progress::each;
use crate::results::Run;
use crate::{Error, Progress};

/// What an audit found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    /// The runs audited.
    pub runs: usize,
    /// The verdicts judged again.
    pub verdicts: usize,
    /// Those on which the reference engine disagrees.
    pub differences: Vec<Difference>,
}

/// A recorded verdict that the reference engine does not give.
#[derive(Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The run's folder name.
    pub run: String,
    /// The mutant.
    pub mutant: Mutant,
    /// What `mutants.csv` says.
    pub recorded: Verdict,
    /// What the reference engine says.
    pub reference: Verdict,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mutant {
            id, method, line, ..
        } = &self.mutant;
        let run = &self.run;
        let recorded = self.recorded.name();
        let reference = self.reference.name();
        write!(
            f,
            "{run}: mutant {id} ({method}, line {line}) is recorded as {recorded}, and the reference engine says {reference}"
        )
    }
}

/// Judges a sample of each finished run's verdicts again, with the settings and, unless `options`
/// names another, the JDK that the runs were measured with. Nothing is written.
pub fn audit(
    dir: &Utf8Path,
    benchmarks: &Benchmarks,
    options: &Options,
    sample: MutantSample,
    progress: Progress<'_>,
) -> Result<Audit, Error> {
    let results = open(dir)?;
    let mut runs = Vec::<Run>::new();
    let mut options = options.clone();
    let mut homes = BTreeSet::new();
    for run in results.runs()?.into_iter().filter(Run::is_computed) {
        let Some(record) = Record::read(&run.dir)? else {
            continue;
        };
        homes.extend(record.jdk.map(|jdk| jdk.home));
        match (runs.first(), record.settings.difference(&options.settings)) {
            (None, _) => {
                options.settings = record.settings;
                options.settings.full_matrix = false;
            }
            (Some(first), Some(difference)) => {
                let problem = format!(
                    "its settings are not those of {} ({difference}); measure them alike",
                    first.name()
                );
                return Err(Error::input(&run.dir, problem));
            }
            (Some(_), None) => {}
        }
        runs.push(run);
    }
    if runs.is_empty() || options.settings.skip_mutation {
        return Err(Error::input(
            dir,
            "it has no verdict of Tiltyard's to audit; measure its mutants first",
        ));
    }
    // Several mean that none was named, and EvoSuite's suites got a JDK 8; they will again.
    if let (Some(home), 1) = (homes.first(), homes.len()) {
        options.jdk = options.jdk.or_else(|| Jdk::at(home).ok());
    }
    let entries = Entry::all(&results, runs, benchmarks, &options)?;
    let setup = Setup::new(&results, &entries, benchmarks, &options, progress)?;
    let found = each(
        &format!("auditing {}", results.tool),
        &entries,
        options.jobs(),
        progress,
        |entry| entry.run.name(),
        |entry| Ok((audit_run(&setup, entry, sample)?, None)),
    )?;
    Ok(Audit {
        runs: found.len(),
        verdicts: found.iter().map(|(verdicts, _)| verdicts).sum(),
        differences: found
            .into_iter()
            .flat_map(|(_, differences)| differences)
            .collect(),
    })
}

fn audit_run(
    setup: &Setup,
    entry: &Entry,
    sample: MutantSample,
) -> Result<(usize, Vec<Difference>), Error> {
    let run = &entry.run;
    let target = setup.target(entry);
    let listed = record::verdicts(&run.dir)?;
    let mutants = target.mutants();
    let same = listed.iter().map(|line| (line.id, &line.description));
    let same = same.eq(mutants
        .iter()
        .map(|mutant| (mutant.id, &mutant.description)));
    let Some(Record {
        stability: Some(stability),
        ..
    }) = Record::read(&run.dir)?.filter(|_| same)
    else {
        return Err(Error::input(
            &run.dir,
            "its mutants are not those of the subject as it is now; measure it again",
        ));
    };
    let mut chosen = Vec::from_iter(0..mutants.len());
    chosen.sort_by_cached_key(|place| {
        <[u8; 32]>::from(Sha256::digest(format!(
            "{} {} {place}",
            sample.seed,
            run.name()
        )))
    });
    chosen.truncate(sample.size as usize);
    chosen.sort_unstable();
    let judgements = match setup
        .lab
        .audit(target, &setup.suite(entry), &stability.broken, &chosen)
    {
        Err(reason @ (tiltyard_jvm::Error::Measuring(_) | tiltyard_jvm::Error::Unstable(_))) => {
            return Err(Error::input(
                &run.dir,
                format!("it cannot be audited: {reason}"),
            ));
        }
        other => other?,
    };
    let differences = (chosen.iter().zip(judgements))
        .filter(|(place, judgement)| !listed[**place].verdict.agrees_with(judgement.verdict))
        .map(|(&place, judgement)| Difference {
            run: run.name(),
            mutant: mutants[place].clone(),
            recorded: listed[place].verdict,
            reference: judgement.verdict,
        });
    Ok((chosen.len(), differences.collect()))
}
