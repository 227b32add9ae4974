//! Suites with known right values, each measured by both engines on real JVMs.
#![cfg(test)]

mod case;
mod class_path;
mod compiling;
mod containment;
mod evosuite;
mod external;
mod failures;
mod frameworks;
mod isolation;
mod jdks;
mod jupiter;
mod options;
mod runners;
mod salvage;
mod selective;
mod skipping;
mod stability;
mod subjects;
mod timeouts;
mod verdicts;
mod warm_and_busy_jvms;
