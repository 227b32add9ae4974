//! The code under test: from a `benchmarks.list`, Maven coordinates, a project, a jar or the commit
//! of a fix to classes on this machine. This crate is internal to Tiltyard, and may change in any release.

mod benchmark;
mod error;
pub mod faults;
mod list;
mod project;
mod subject;
pub mod test_files;

pub use benchmark::{Benchmark, Benchmarks, Fault, Folders, is_class};
pub use error::Error;
pub use list::read as read_list;
pub use project::{Module, Project, is_project};
pub use subject::{BuiltSubject, DeveloperTests, SubjectBuilder, require_path, require_path_from};
