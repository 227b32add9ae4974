//! The step binaries, run as an organiser runs them, on fake and real entrants.
#![cfg(test)]

mod adapters;
mod authors;
mod campaigns;
mod conditions;
mod endings;
mod entrants;
mod fairness;
mod hostile;
mod killing;
mod measuring;
mod refusals;
mod resuming;
mod workflow;
mod yard;
