//! Measures one case with both engines, and compares what they find.

use std::fs;

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{
    Engine, Measurement, Measurer, MutantSample, Settings, Target, Toolkit, Verdict,
};

use super::case::Case;
use super::junit::{self, StockJunit};
use crate::files::write;

pub(super) const DISAGREEMENTS: &str = "disagreements";
const RANDOM: &str = "excused: the other side itself gives both answers";

/// Of one class, so that many classes get their turn.
const MOST_MUTANTS: u32 = 130;
/// How often the reference engine is asked again, since some subjects draw random numbers.
const SECOND_OPINIONS: usize = 25;

pub(super) struct Engines {
    pub(super) fast: Measurer,
    reference: Measurer,
    without_mutants: Measurer,
    junit: StockJunit,
}

/// What the fast engine must agree with.
#[derive(Serialize, Deserialize)]
struct Expected {
    /// The mutants, suite, settings and versions that these were found with.
    key: Value,
    suite: Value,
    verdicts: Vec<String>,
    /// What JUnit's launcher and JaCoCo's agent say.
    by_junit: Value,
}

impl Engines {
    pub(super) fn open(jdk: &Jdk) -> anyhow::Result<Self> {
        let open = |engine, skip_mutation| {
            let settings = Settings {
                engine,
                heap_mib: 256,
                skip_mutation,
                mutant_sample: Some(MutantSample::new(MOST_MUTANTS, 1)),
                ..Settings::default()
            };
            Measurer::open(
                Toolkit::obtain(Some(jdk), || ())?,
                Some(jdk.clone()),
                settings,
            )
        };
        Ok(Self {
            fast: open(Engine::Fast, false)?,
            reference: open(Engine::Reference, false)?,
            without_mutants: open(Engine::Reference, true)?,
            junit: StockJunit::open(jdk)?,
        })
    }

    /// Prints each disagreement, and returns a label for everything that is to be counted.
    pub(super) fn compare(&self, case: &Case) -> anyhow::Result<Vec<String>> {
        let target = self.fast.prepare(&case.subject)?;
        let expected = self.expected(case, &target)?;
        let measurement = self.fast.measure(&target, &case.suite)?;
        let found = unmutated_results(case, &measurement)?;

        let mut labels = Vec::new();
        let mut disagree = |random: bool, what: String| {
            if !random {
                println!("{}: {what}", case.dir);
            }
            labels.push(if random { RANDOM } else { DISAGREEMENTS }.to_owned());
        };
        if found != expected.suite {
            let random = ever_holds(|| {
                let again = self.without_mutants.measure(&target, &case.suite)?;
                Ok(unmutated_results(case, &again)? != expected.suite)
            })?;
            disagree(
                random,
                format!("{found}, and {} by reference", expected.suite),
            );
        }
        let ours = junit::summary_of(&measurement)?;
        if ours != expected.by_junit {
            let random = ever_holds(|| Ok(self.junit.measure(case)? != expected.by_junit))?;
            disagree(
                random,
                format!("{ours}, and {} by JUnit and JaCoCo", expected.by_junit),
            );
        }
        let broken = measurement.stability.unwrap_or_default().broken;
        let mut counted = vec!["suites".into()];
        counted.extend(broken.iter().map(|_| "broken tests".into()));
        let judged = target
            .mutants()
            .iter()
            .zip(measurement.mutant_results.iter().flatten());
        for (place, ((mutant, judgement), expected)) in judged.zip(&expected.verdicts).enumerate() {
            let how = judgement
                .isolation
                .map_or("no run".into(), |how| format!("{how:?}"));
            counted.extend(["mutants".into(), format!("mutants judged by {how}")]);
            counted.extend(case.kinds.iter().map(|kind| format!("mutants in {kind}")));
            match expected.parse::<Verdict>() {
                Ok(expected) if expected.agrees_with(judgement.verdict) => {}
                _ => {
                    let random = ever_holds(|| {
                        let again =
                            self.reference
                                .audit(&target, &case.suite, &broken, &[place])?;
                        Ok(again
                            .iter()
                            .any(|again| again.verdict.agrees_with(judgement.verdict)))
                    })?;
                    let id = mutant.id;
                    let verdict = judgement.verdict.name();
                    let place = format!("{}:{}", mutant.method, mutant.line);
                    disagree(
                        random,
                        format!(
                            "mutant {id} at {place} is {verdict} by {how}, and {expected} by reference"
                        ),
                    );
                }
            }
        }
        Ok([labels, counted].concat())
    }

    /// The reference engine's findings, from the case's folder if they are still valid.
    fn expected(&self, case: &Case, target: &Target) -> anyhow::Result<Expected> {
        let reference = &self.reference;
        let changes = Vec::from_iter(
            target
                .mutants()
                .iter()
                .map(|mutant| (mutant.id, &mutant.description)),
        );
        let key = json!([
            changes,
            reference.digest(&case.suite)?,
            reference.settings(),
            reference.toolkit().versions()
        ]);
        let file = case.dir.join("reference.json");
        let stored = fs::read(&file)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        if let Some(stored) = stored.filter(|stored: &Expected| stored.key == key) {
            return Ok(stored);
        }
        let unmutated = self.without_mutants.measure(target, &case.suite)?;
        let suite = unmutated_results(case, &unmutated)?;
        let broken = unmutated.stability.unwrap_or_default().broken;
        // One run for each mutant will do, since a disagreement gets second opinions.
        let mutants = Vec::from_iter(0..target.mutants().len());
        let judgements = reference.audit(target, &case.suite, &broken, &mutants)?;
        let expected = Expected {
            key,
            suite,
            verdicts: judgements
                .iter()
                .map(|it| it.verdict.name().into())
                .collect(),
            by_junit: self.junit.measure(case)?,
        };
        write(&file, serde_json::to_vec(&expected)?)?;
        Ok(expected)
    }
}

fn ever_holds(holds: impl Fn() -> anyhow::Result<bool>) -> anyhow::Result<bool> {
    for _ in 0..SECOND_OPINIONS {
        if holds()? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The broken tests and the coverage.
fn unmutated_results(case: &Case, found: &Measurement) -> anyhow::Result<Value> {
    ensure!(
        found.unmeasured.is_none(),
        "{} is not measured: {:?}",
        case.dir,
        found.unmeasured
    );
    let broken = found
        .stability
        .iter()
        .flat_map(|stability| &stability.broken);
    let mut broken = Vec::from_iter(broken.map(|broken| &broken.test));
    broken.sort();
    Ok(json!({ "broken": broken, "coverage": found.coverage }))
}
