//! The steps of JUGE's workflow, each of which works on results folders. They know no campaign.

pub mod archive;
pub mod clean;
pub mod combine;
pub mod generate;
pub mod idle;
pub mod imported_run;
mod juge_classpath;
pub mod measure;
mod rename_classes;
pub mod renumber;
pub mod seeds;
pub mod single;
mod tool_identity;
pub mod warnings;
