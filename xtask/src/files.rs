//! Where the tasks keep files, and how they write and list them.

use std::fs;

use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};

/// The workspace that this program was built from.
pub(crate) fn workspace() -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

/// A folder that lasts until `cargo clean`.
pub(crate) fn cache_dir(name: &str) -> Utf8PathBuf {
    workspace().join("target/xtask").join(name)
}

/// Writes a file, and makes its folders. It does not wait for the disk, as some tasks write 100,000.
pub(crate) fn write(path: &Utf8Path, content: impl AsRef<[u8]>) -> anyhow::Result<()> {
    fs::create_dir_all(path.with_file_name("")).with_context(|| path.to_string())?;
    fs::write(path, content).with_context(|| path.to_string())
}

/// The files with this extension below a folder, relative to it and sorted.
pub(crate) fn with_extension(dir: &Utf8Path, extension: &str) -> anyhow::Result<Vec<Utf8PathBuf>> {
    let mut files = tiltyard_files::plain_files(dir)?;
    files.retain(|file| file.extension() == Some(extension));
    files.sort();
    Ok(files)
}
