//! Artifacts, fetched through the user's own `mvn` so that mirrors and proxies work.

mod artifacts;
mod command;
mod coordinate;
pub(crate) mod failure;

pub use artifacts::{attachment, fetch, resolve, resolve_with_sources, unpacked, versions};
pub use command::{is_absent, run};
use coordinate::Coordinate;
pub use coordinate::is_coordinate;
