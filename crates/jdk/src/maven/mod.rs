//! Artifacts, fetched through the user's own `mvn` so that mirrors and proxies work.

mod artifacts;
mod command;

pub use artifacts::{attachment, fetch, resolve, resolve_with_sources, unpacked, versions};
pub use command::{is_absent, is_coordinate, run};
