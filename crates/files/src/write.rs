//! Files are replaced whole or not at all, and are on the disk before a call returns.

use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;

use atomic_write_file::AtomicWriteFile;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::{At, Error};

/// Beyond this many files, flushing the whole disk once is quicker than flushing each.
pub const MOST_FLUSHES: u64 = 64;

/// Replaces a file with these bytes.
pub fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    write_with(path, |out| out.write_all(bytes.as_ref()))
}

/// Replaces a file with what `fill` writes, unless that fails.
pub fn write_with(
    path: &Utf8Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    write_together([(path.to_owned(), fill)])
}

/// Like [`write_with`], for several files. None is replaced until all are written, so a full disk
/// does not leave a mix of old and new ones.
pub fn write_together(
    files: impl IntoIterator<Item = (Utf8PathBuf, impl FnOnce(&mut dyn Write) -> io::Result<()>)>,
) -> Result<(), Error> {
    let mut written = Vec::new();
    for (path, fill) in files {
        let mut out = BufWriter::new(AtomicWriteFile::open(&path).at(&path)?);
        fill(&mut out).at(&path)?;
        written.push((out.into_inner().at(&path)?, path));
    }
    written
        .into_iter()
        .try_for_each(|(file, path)| file.commit().at(path))
}

/// Like [`write()`], for a file that is to be run.
pub fn write_program(path: &Utf8Path, text: &str) -> Result<(), Error> {
    let mut file = AtomicWriteFile::options().mode(0o755).open(path).at(path)?;
    file.write_all(text.as_bytes()).at(path)?;
    file.commit().at(path)
}

/// Like [`write()`], for a file that only its owner may read.
pub fn write_private(path: &Utf8Path, text: &str) -> Result<(), Error> {
    let mut options = AtomicWriteFile::options();
    options.mode(0o600);
    atomic_write_file::unix::OpenOptionsExt::preserve_mode(&mut options, false);
    let mut file = options.open(path).at(path)?;
    file.write_all(text.as_bytes()).at(path)?;
    file.commit().at(path)
}

/// Writes a file in a folder that nobody reads yet. A [`write()`] in that folder must follow, which
/// puts the file's name on the disk too.
pub fn write_unpublished(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut file = std::fs::File::create_new(path).at(path)?;
    file.write_all(bytes.as_ref()).at(path)?;
    match bytes.as_ref().is_empty() {
        true => Ok(()),
        false => file.sync_data().at(path),
    }
}

/// Like [`write()`], for a record.
pub fn write_json(path: &Utf8Path, value: &impl Serialize) -> Result<(), Error> {
    write(path, serde_json::to_string_pretty(value).at(path)? + "\n")
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    let dir = camino_tempfile::tempdir().unwrap();
    let path = dir.path().join("a");
    write(&path, "old").unwrap();
    let failed = write_with(&path, |out| {
        out.write_all(&[0; 100_000])?;
        Err(io::Error::other("no more"))
    });
    assert_eq!(failed.unwrap_err().to_string(), format!("{path}: no more"));
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    assert_eq!(dir.path().read_dir().unwrap().count(), 1);
}
