//! Whole experiments, through the crate's interface.

#![cfg(test)]

mod analysis;
mod cross;
mod frameworks;
mod lab;
mod mutations;
mod reading;
mod running;
mod versions;
