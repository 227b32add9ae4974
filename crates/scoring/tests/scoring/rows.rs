//! What the tests share: rows to score, and seeded properties.

use proptest::test_runner::{Config, RngSeed};
use tiltyard_scoring::{Error, Options, Row, Scores, Status, score};

/// A run at 10 s that scores `percent / 100`.
pub(crate) fn measured(tool: &str, benchmark: &str, run: u32, percent: f64) -> Row {
    let mut row = Row::new(tool, benchmark, run, 10);
    row.class = Some(format!("p.{benchmark}").into());
    row.generation_time = Some(1000);
    row.testcase_number = Some(10);
    row.total_test_classes = Some(1);
    row.uncompilable_number = Some(0);
    row.broken_tests = Some(0);
    row.fail_tests = Some(0);
    row.lines_coverage_ratio = Some(percent);
    row.conditions_coverage_ratio = Some(0.0);
    row.mutants_kill_ratio = Some(0.0);
    row
}

pub(crate) fn unmeasured(tool: &str, benchmark: &str, run: u32) -> Row {
    let mut row = Row::new(tool, benchmark, run, 10);
    row.status = Some(Status::Unmeasured);
    row
}

pub(crate) fn with(rows: &[Row], edit: impl FnOnce(&mut Options)) -> Result<Scores, Error> {
    let mut options = Options::default();
    edit(&mut options);
    score(rows, &options)
}

pub(crate) fn seeded() -> Config {
    Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
