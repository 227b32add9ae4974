//! Step 1, config: the campaign file, read and checked without looking at this machine.

mod campaign;
mod commands;
mod fault;
mod limits;
mod needs;
mod problems;
mod public_text;
mod slurm;
mod stages;
mod subject;
mod table;
#[cfg(test)]
mod tests;
mod tool;
mod values;

pub use campaign::Config;
pub(crate) use fault::FaultyEntry;
pub use problems::{OnLine, Problems};
pub(crate) use public_text::without_env_values;
pub use slurm::SlurmConfig;
pub(crate) use subject::{SubjectConfig, SubjectSource};
pub(crate) use tool::{BUILT_IN, DEVELOPERS, DriverKind, SuitesConfig};
pub use tool::{Symptoms, ToolConfig};
pub(crate) use values::JdkChoice;
