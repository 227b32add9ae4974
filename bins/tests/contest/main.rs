//! The step binaries, run as an organiser runs them, on fake and real entrants.
#![cfg(test)]

mod endings;
mod entrants;
mod refusals;
mod resuming;
mod yard;
