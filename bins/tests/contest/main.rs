//! The step binaries, run as an organiser runs them, on fake and real entrants.
#![cfg(test)]

mod adapters;
mod authors;
mod campaigns;
mod conditions;
mod doctor;
mod drivers;
mod endings;
mod entrants;
mod env_values;
mod fairness;
mod full_disk;
mod hostile;
mod killing;
mod manual;
mod matrices;
mod measuring;
mod misplaced;
mod needs;
mod overwriting;
mod promises;
mod reading;
mod refusals;
mod resuming;
mod samples;
mod slurm;
mod snippets;
mod terminal;
mod workflow;
mod yard;
