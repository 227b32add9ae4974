//! Suites with known right values, each measured by both engines on real JVMs.
#![cfg(test)]

mod case;
mod compiling;
mod evosuite;
mod failures;
mod foreign;
mod frameworks;
mod isolation;
mod jdks;
mod options;
mod skipping;
mod stability;
mod subjects;
mod timeouts;
mod traps;
mod verdicts;
