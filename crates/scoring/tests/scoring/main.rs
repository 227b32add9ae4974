//! The scoring crate, as a researcher would call it.
#![cfg(test)]

mod certainty;
mod error_rates;
mod faults;
mod laws;
mod names;
mod repeats;
mod rows;
mod summary;
mod totals;
mod vectors;
mod warnings;
