//! How Tiltyard reads, writes, locks, hashes and removes files, some of which a tool made. It is
//! internal to Tiltyard, and may change in any release.
//!
//! ```
//! # let folder = camino_tempfile::tempdir()?;
//! let path = folder.path().join("list.txt");
//! tiltyard_files::write(&path, "\u{feff}a\r\nb")?;
//! assert_eq!(tiltyard_files::text::read(&path, 1)?, "a\nb");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bounded;
pub mod cell;
pub mod digest;
mod disk_cache;
mod error;
mod foreign;
mod jar_store;
mod lock;
mod nearest;
mod record;
mod snapshot;
mod temp_dir;
pub mod text;
mod tree;
mod write;

pub use bounded::{Bounded, head};
pub use disk_cache::DiskCache;
pub use error::{At, Error, Position};
pub use foreign::{back_up, refuse_foreign, refuse_to_replace};
pub use jar_store::{is_jar, link_from_store};
pub use lock::Lock;
pub use nearest::{by_likeness, excerpt, nearest};
pub use record::read_record;
pub use snapshot::Snapshot;
pub use temp_dir::{LockedTempDir, ScratchDir};
pub use tree::{
    copy, empty, entries, find_on_path, is_occupied, is_real_dir, plain_files, remove, share,
};
pub use write::{
    MOST_FLUSHES, write, write_json, write_private, write_program, write_together,
    write_unpublished, write_with,
};
