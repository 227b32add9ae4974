//! The fast engine against the reference engine, on seeded classes and suites.
//!
//! Cases and the reference engine's verdicts are kept under `target/xtask/differ`, so a second run
//! takes only the fast engine's time.

mod features;
mod generated;
mod real;

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use anyhow::{bail, ensure};
use camino::Utf8PathBuf;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tiltyard_jvm::{
    Engine, Jdk, Lab, Measurement, Sample, Settings, Subject, Suite, Toolkit, Verdict,
};

use crate::tools::{kept, write};

/// Of one class, so that many classes get their turn.
const MOST_MUTANTS: u32 = 90;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Generated classes, with about 60 mutants each
    #[arg(long, value_name = "N", default_value_t = 56)]
    generated: u64,
    /// Classes of real libraries, with suites that the baseline entrant writes
    #[arg(long, value_name = "N", default_value_t = 32)]
    real: usize,
    /// Chooses both
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

/// A class and a suite, in a folder of their own.
struct Case {
    dir: Utf8PathBuf,
    kind: &'static str,
    subject: Subject,
    suite: Suite,
}

/// What the engines must agree on.
#[derive(Serialize, Deserialize)]
struct Findings {
    /// What they were made from.
    key: Value,
    suite: Value,
    verdicts: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let jdk = Jdk::choose(None)?;
    let [fast, reference] = [Engine::Fast, Engine::Reference].map(|engine| {
        let mut settings = Settings::default();
        (settings.engine, settings.heap_mib) = (engine, 256);
        settings.mutant_sample = Some(Sample::new(MOST_MUTANTS, 1));
        settings.mutant_limit = Duration::from_secs(2);
        Lab::open(
            Toolkit::obtain(Some(&jdk), || ())?,
            Some(jdk.clone()),
            settings,
        )
    });
    let (fast, reference) = (fast?, reference?);
    let root = kept(&format!("differ/jdk-{}", jdk.feature()));
    let seeds = (0..arguments.generated)
        .into_par_iter()
        .map(|number| arguments.seed * 1000 + number);
    let mut cases = seeds
        .map(|seed| generated::case(&root, &jdk, seed))
        .collect::<anyhow::Result<Vec<_>>>()?;
    cases.extend(real::cases(
        &root,
        &jdk,
        &fast,
        arguments.seed,
        arguments.real,
    )?);

    let compared = cases
        .iter()
        .par_bridge()
        .map(|case| compare(case, &fast, &reference));
    let mut tally: BTreeMap<String, usize> = BTreeMap::new();
    for label in compared
        .collect::<anyhow::Result<Vec<_>>>()?
        .into_iter()
        .flatten()
    {
        *tally.entry(label).or_default() += 1;
    }
    for (label, count) in &tally {
        println!("{count:6} {label}");
    }
    match tally.get(DISAGREEMENTS) {
        Some(count) => bail!("the engines disagree {count} time(s)"),
        None => println!("{:6} {DISAGREEMENTS}", 0),
    }
    Ok(())
}

const DISAGREEMENTS: &str = "disagreements";

/// Prints each disagreement, and returns a label for everything that is to be counted.
fn compare(case: &Case, fast: &Lab, reference: &Lab) -> anyhow::Result<Vec<String>> {
    let target = fast.prepare(&case.subject)?;
    let changes = Vec::from_iter(
        target
            .mutants()
            .iter()
            .map(|mutant| (mutant.id, &mutant.description)),
    );
    let key = json!([
        changes,
        fast.digest(&case.suite)?,
        reference.settings(),
        fast.toolkit().versions()
    ]);
    let file = case.dir.join("reference.json");
    let stored = fs::read(&file)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let truth = match stored.filter(|stored: &Findings| stored.key == key) {
        Some(stored) => stored,
        None => {
            let truth = findings(case, &reference.measure(&target, &case.suite)?, key.clone())?;
            write(&file, serde_json::to_vec(&truth)?)?;
            truth
        }
    };
    let measurement = fast.measure(&target, &case.suite)?;
    let found = findings(case, &measurement, key)?;

    let mut labels = Vec::new();
    if found.suite != truth.suite || measurement.engine != Engine::Fast {
        println!(
            "{}: {:?} found {}, and the reference engine {}",
            case.dir, measurement.engine, found.suite, truth.suite
        );
        labels.push(DISAGREEMENTS.into());
    }
    let judged = target
        .mutants()
        .iter()
        .zip(measurement.judgements.iter().flatten());
    for ((mutant, judgement), truth) in judged.zip(&truth.verdicts) {
        let how = judgement
            .isolation
            .map_or("no run".into(), |how| format!("{how:?}"));
        labels.extend([
            "mutants".into(),
            format!("mutants in {}", case.kind),
            format!("mutants judged by {how}"),
        ]);
        match Verdict::named(truth) {
            Some(truth) if truth.agrees_with(judgement.verdict) => {}
            Some(Verdict::Survived) if judgement.by_loop_count => {
                labels.push("excused: past the loop count, but then ends by itself".into());
            }
            _ => {
                let (place, verdict) = (
                    format!("{}:{}", mutant.method, mutant.line),
                    judgement.verdict.name(),
                );
                println!(
                    "{}: mutant {} at {place} is {verdict} by {how}, and {truth} by reference",
                    case.dir, mutant.id
                );
                labels.push(DISAGREEMENTS.into());
            }
        }
    }
    Ok(labels)
}

fn findings(case: &Case, found: &Measurement, key: Value) -> anyhow::Result<Findings> {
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
    let judgements = found.judgements.iter().flatten();
    Ok(Findings {
        key,
        suite: json!({ "broken": broken, "coverage": found.coverage }),
        verdicts: judgements
            .map(|judgement| judgement.verdict.name().into())
            .collect(),
    })
}
