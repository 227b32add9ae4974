//! The fast engine against the reference engine, JUnit's launcher and JaCoCo's agent, on seeded classes and suites.
//!
//! Cases and the reference engine's verdicts are kept under `target/xtask/differ`, so a second run
//! takes only the fast engine's time.

mod compare;
mod features;
mod generated;
mod oracle;
mod planted;
mod real;

use std::collections::BTreeMap;

use anyhow::{bail, ensure};
use camino::Utf8PathBuf;
use rayon::prelude::*;
use tiltyard_jvm::{ClassUnderTest, Jdk, Suite};

use self::compare::{DISAGREEMENTS, Labs};
use crate::tools::kept;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Generated classes, with about 95 mutants each
    #[arg(long, value_name = "N", default_value_t = 104)]
    generated: u64,
    /// Classes of real libraries, with suites that the baseline entrant writes
    #[arg(long, value_name = "N", default_value_t = 8)]
    real: usize,
    /// Chooses both
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

/// A class and a suite, in a folder of their own.
struct Case {
    dir: Utf8PathBuf,
    /// What its mutants are counted under.
    kinds: Vec<&'static str>,
    subject: ClassUnderTest,
    suite: Suite,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let jdk = Jdk::choose(None)?;
    let labs = Labs::open(&jdk)?;
    let root = kept(&format!("differ/jdk-{}", jdk.feature()));
    println!("A leak is planted in this case, and should show:");
    let found = labs.compare(&planted::case(&root, &jdk)?)?;
    ensure!(
        found.iter().any(|label| label == DISAGREEMENTS),
        "the planted leak was not found"
    );
    println!("The other cases:");
    let seeds = (0..arguments.generated)
        .into_par_iter()
        .map(|number| arguments.seed * 1000 + number);
    let mut cases = seeds
        .map(|seed| generated::case(&root, &jdk, seed))
        .collect::<anyhow::Result<Vec<_>>>()?;
    cases.extend(real::cases(
        &root,
        &jdk,
        &labs.fast,
        arguments.seed,
        arguments.real,
    )?);

    let compared = cases.iter().par_bridge().map(|case| labs.compare(case));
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
        Some(count) => bail!("there are {count} disagreement(s)"),
        None => println!("{:6} {DISAGREEMENTS}", 0),
    }
    Ok(())
}
