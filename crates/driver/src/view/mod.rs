//! A run's private view of its tool's folder, and copying out what the tool left in it.

pub(crate) mod classpath;
pub(crate) mod collector;
pub(crate) mod inputs;
pub(crate) mod open_folder;
pub(crate) mod run_view;
pub(crate) mod tool_folder;
pub(crate) mod usage;
