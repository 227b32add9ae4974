//! What the tests share: rows to score, and seeded properties.

use proptest::test_runner::{Config, RngSeed};
use tiltyard_scoring::{Error, Options, Row, Scores, Status, score};

/// A run at 10 s that scores `percent / 100`.
pub(crate) fn measured(tool: &str, benchmark: &str, run: u32, percent: f64) -> Row {
    Row::new(tool, benchmark, run, 10)
        .class(&format!("p.{benchmark}"))
        .generation_time(1000)
        .passing_tests(10)
        .lines_coverage_ratio(percent)
        .conditions_coverage_ratio(0.0)
        .mutants_kill_ratio(0.0)
}

pub(crate) fn unmeasured(tool: &str, benchmark: &str, run: u32) -> Row {
    Row::new(tool, benchmark, run, 10).status(Status::Unmeasured)
}

pub(crate) fn score_with(rows: &[Row], edit: impl FnOnce(&mut Options)) -> Result<Scores, Error> {
    let mut options = Options::default();
    edit(&mut options);
    score(rows, &options)
}

pub(crate) fn scored(rows: &[Row]) -> Scores {
    score(rows, &Options::default()).unwrap()
}

pub(crate) fn seeded() -> Config {
    Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
