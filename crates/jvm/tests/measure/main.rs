//! Suites with known right values, each measured by both engines on real JVMs.
#![cfg(test)]

mod case;
mod compiling;
mod containment;
mod evosuite;
mod failures;
mod foreign;
mod frameworks;
mod isolation;
mod jdks;
mod jupiter;
mod options;
mod runners;
mod skipping;
mod stability;
mod subjects;
mod surroundings;
mod timeouts;
mod traps;
mod verdicts;
