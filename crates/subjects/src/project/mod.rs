//! Local projects: building them with their own Maven or Gradle, which also says what they consist of.

mod build;
mod gradle;
mod maven;
mod module;

pub use build::{Project, is_project};
pub use module::Module;
