//! Compares the fast engine with the reference engine, and with JUnit's launcher and JaCoCo's
//! agent, on seeded classes and suites.
//!
//! Cases and the reference engine's verdicts are kept under `target/xtask/differ`, so a second run
//! takes only the fast engine's time.

mod case;
mod compare;
mod generated;
mod junit;
mod members;
mod planted;
mod real;

use std::collections::BTreeMap;

use anyhow::{bail, ensure};
use rayon::prelude::*;
use tiltyard_jdk::Jdk;

use self::compare::{DISAGREEMENTS, Engines};
use crate::files::cache_dir;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Generated classes, with about 95 mutants each
    #[arg(long, value_name = "N", default_value_t = 104)]
    generated: u64,
    /// Classes of real libraries, with suites that the baseline tool writes
    #[arg(long, value_name = "N", default_value_t = 8)]
    real: usize,
    /// Chooses the classes and the suites
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let jdk = Jdk::choose(None)?;
    let engines = Engines::open(&jdk)?;
    let root = cache_dir(&format!("differ/jdk-{}", jdk.feature()));
    println!("A leak is planted in this case, and should show:");
    let found = engines.compare(&planted::case(&root, &jdk)?)?;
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
    let real = real::cases(&root, &jdk, &engines.fast, arguments.seed, arguments.real)?;
    cases.extend(real);

    let compared = cases.iter().par_bridge().map(|case| engines.compare(case));
    let mut tally: BTreeMap<String, usize> = BTreeMap::new();
    for label in compared.collect::<anyhow::Result<Vec<_>>>()?.concat() {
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
