//! Local projects: building them with their own Maven or Gradle, which also says what they consist of.

mod build;
mod declared;
mod gradle;
mod maven;
mod module;

pub use build::{Project, is_project};
pub(crate) use build::{build_modules, describe_modules};
pub(crate) use declared::Declared;
pub use module::Module;
