//! The command lines of Tiltyard's binaries. Each parses its flags, calls a library and prints the
//! result. This crate is internal to Tiltyard, and may change in any release.

mod audit;
pub mod binaries;
mod campaign;
mod check;
mod console;
mod doctor;
mod exit;
mod export;
mod flags;
mod init;
mod matrix;
mod measure;
mod pbt;
mod report;
mod score;
mod scripts;
mod shell;
mod slurm;
mod snippets;
mod status;
mod tool_flags;

pub use exit::exit_status;
