//! Runs contests between test generators.

pub mod score;
