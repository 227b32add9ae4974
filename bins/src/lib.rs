//! Runs contests between test generators.
