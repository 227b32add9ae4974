//! Muteria's matrices: for each benchmark, the tests of all tools against lines, methods and mutants.

mod measured_run;
mod table;
mod write;

pub use write::{Selection, write};
