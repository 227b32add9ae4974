//! Scores and ranks test generators.
