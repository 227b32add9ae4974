//! Judging a sample of finished verdicts again, with the reference engine.

use std::collections::BTreeSet;
use std::fmt;

use camino::Utf8Path;

use tiltyard_driver::parallel;
use tiltyard_files::digest::shuffle_key;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{Measurer, Mutant, MutantSample, Stability, Suite, Target, Verdict};
use tiltyard_results::metrics::{self, Metrics};
use tiltyard_results::{ResultsDir, RunDir};
use tiltyard_subjects::Benchmarks;

use super::generated_run::GeneratedRun;
use super::setup::{Options, Setup};
use crate::{Error, Progress};

/// What an audit found.
#[derive(Debug, Default)]
pub struct Audit {
    /// The runs audited.
    pub runs: usize,
    /// The verdicts judged again.
    pub verdicts: usize,
    /// Those on which the reference engine disagrees.
    pub disagreements: Vec<Disagreement>,
}

impl Audit {
    /// Adds what another audit found.
    pub fn add(&mut self, other: Self) {
        self.runs += other.runs;
        self.verdicts += other.verdicts;
        self.disagreements.extend(other.disagreements);
    }
}

/// A recorded verdict that the reference engine does not give.
#[derive(Debug)]
pub struct Disagreement {
    /// The run's folder name.
    pub run: String,
    /// The mutant.
    pub mutant: Mutant,
    /// What `mutants.csv` says.
    pub recorded: Verdict,
    /// What the reference engine says.
    pub reference: Verdict,
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mutant { id, method, .. } = &self.mutant;
        let line = self.mutant.line;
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
    let results = ResultsDir::open(dir)?;
    let mut runs = Vec::<RunDir>::new();
    let mut options = options.clone();
    let mut homes = BTreeSet::new();
    for run in results.runs()?.into_iter().filter(RunDir::is_measured) {
        let Some(record) = Metrics::read(&run.dir)? else {
            continue;
        };
        homes.extend(record.jdk.map(|jdk| (jdk.home, jdk.version)));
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
        let problem = "it has no verdict of Tiltyard's to audit; measure its mutants first";
        return Err(Error::input(dir, problem));
    }
    // Several JDKs mean that none was named, and EvoSuite's suites got a JDK 8, as they will again.
    if let (Some((home, version)), 1) = (homes.first(), homes.len()) {
        // On another machine, the same release of Java is the nearest. Release 8 is called 1.8.
        let release = version
            .trim_start_matches("1.")
            .split(|it: char| !it.is_ascii_digit())
            .next();
        let alike = || Jdk::find(|feature| Some(&*feature.to_string()) == release);
        options.jdk = options.jdk.or_else(|| Jdk::at(home).ok()).or_else(alike);
    }

    let setup = Setup::new(&results, runs, benchmarks, &options, progress)?;
    let found = parallel::stage(
        &format!("auditing {}", results.tool),
        &setup.runs,
        options.jobs(),
        progress,
        |generated| generated.run.name(),
        |generated| audit_run(&setup, generated, sample).map(|found| (found, None)),
    )?;
    let mut all = Audit::default();
    found.into_iter().for_each(|own| all.add(own));
    Ok(all)
}

fn audit_run(
    setup: &Setup,
    generated: &GeneratedRun,
    sample: MutantSample,
) -> Result<Audit, Error> {
    let run = &generated.run;
    let target = setup.target(generated);
    let listed = metrics::read_mutants(&run.dir)?;
    let mutants = target.mutants();
    let judged = listed.iter().filter(|row| row.verdict.is_some());
    let recorded = judged.map(|row| (row.id, &row.description));
    let is_same = recorded.eq(mutants.iter().map(|it| (it.id, &it.description)));
    let record = Metrics::read(&run.dir)?.filter(|_| is_same);
    let Some(stability) = record.and_then(|record| record.stability) else {
        let problem = "its mutants are not those of the subject as it is now; measure it again";
        return Err(Error::input(&run.dir, problem));
    };
    let recorded = Vec::from_iter(listed.iter().filter_map(|row| row.verdict));
    audit_verdicts(
        &run.name(),
        &setup.measurer,
        target,
        &generated.suite,
        &stability,
        &recorded,
        sample,
    )
}

/// Judges a sample of the `recorded` verdicts again, of which there is one for each of the target's
/// mutants. `name` stands for the suite in what is found.
pub fn audit_verdicts(
    name: &str,
    measurer: &Measurer,
    target: &Target,
    suite: &Suite,
    stability: &Stability,
    recorded: &[Verdict],
    sample: MutantSample,
) -> Result<Audit, Error> {
    let mut chosen = Vec::from_iter(0..recorded.len());
    chosen.sort_by_cached_key(|place| shuffle_key(&format!("{} {name} {place}", sample.seed)));
    chosen.truncate(sample.size as usize);
    chosen.sort_unstable();
    let mutant_results = match measurer.audit(target, suite, &stability.broken, &chosen) {
        Err(reason @ (tiltyard_jvm::Error::Measuring(_) | tiltyard_jvm::Error::Unstable(_))) => {
            return Err(Error::input(
                &suite.dir,
                format!("it cannot be audited: {reason}"),
            ));
        }
        other => other?,
    };
    let judged = chosen.iter().zip(mutant_results);
    let differing = judged.filter(|(index, result)| !recorded[**index].agrees_with(result.verdict));
    let disagreements = differing.map(|(&index, result)| Disagreement {
        run: name.into(),
        mutant: target.mutants()[index].clone(),
        recorded: recorded[index],
        reference: result.verdict,
    });
    Ok(Audit {
        runs: 1,
        verdicts: chosen.len(),
        disagreements: disagreements.collect(),
    })
}
