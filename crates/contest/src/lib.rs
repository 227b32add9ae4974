//! The steps of a contest between test generators.

pub mod benchmarks;
