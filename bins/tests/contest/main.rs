//! The binaries, run as a user runs them, on fake and real tools. `test_dir` and `tool_dir` hold
//! what the tests share.
#![cfg(test)]

mod adapters;
mod builtin_tools;
mod campaigns;
mod doctor;
mod drivers;
mod endings;
mod env_values;
mod fairness;
mod faults;
mod feedback;
mod file_access;
mod full_disk;
mod killing;
mod llm_tools;
mod manual;
mod matrices;
mod measuring;
mod misbehaving_tools;
mod oversized_files;
mod overwriting;
mod papers;
mod promises;
mod refusals;
mod resuming;
mod run_identity;
mod slurm;
mod snippets;
mod standalone;
mod terminal;
mod test_dir;
mod tool_authors;
mod tool_dir;
mod workflow;
