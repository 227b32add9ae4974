//! A run's `metrics/`: what measuring its suite found. What was not measured is `None`, never zero.

mod added;
mod compilation;
mod counters;
mod details;
mod record;
mod settings;
mod stages;
mod tables;

pub use added::{Added, Difference, SuiteReach};
pub use compilation::{Compilation, DroppedFile, Repair, RepairKind};
pub use counters::{Counter, Counters, LineCounters, MethodCounters};
pub use details::{Details, MutationSite};
pub use record::{Direction, FORMAT, FaultRecord, JdkVersion, Metrics, RULES, RULES_REVISION};
pub use settings::{Engine, MutantSample, Settings};
pub use stages::{BrokenTest, Coverage, Stability, TestCoverage, TestRecord, TestStatus, Verdict};
pub use tables::{
    MutantRow, read_class_and_time, read_kills, read_mutants, read_tests, write_kills,
    write_mutants, write_tests, write_transcript,
};
