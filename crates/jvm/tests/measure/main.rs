//! Suites with known right values, each measured by both engines on real JVMs.
#![cfg(test)]

mod case;
mod compiling;
mod evosuite;
mod failures;
mod foreign;
mod frameworks;
mod jdks;
mod options;
mod stability;
mod subjects;
mod traps;
mod verdicts;
