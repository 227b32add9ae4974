//! Whole experiments, through the crate's interface.

#![cfg(test)]

mod analysis;
mod cross;
mod fixture;
mod frameworks;
mod mutations;
mod patches;
mod reading;
mod running;
mod versions;
