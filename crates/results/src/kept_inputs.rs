//! `.inputs/`: copies of the subjects and libraries that a campaign's runs name by absolute paths.
//! With them the folder can be measured, audited and reported on another machine.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::digest::{self, Digests};
use tiltyard_files::{self as files, At, Error};

use crate::layout::INPUTS;

/// Beside each copy, the hash of its content. It is written last.
const HASH: &str = ".sha256";

/// Where the campaign in `out` has its copy of `original`, if it has one.
pub fn place(out: &Utf8Path, original: &Utf8Path) -> Utf8PathBuf {
    let folder = format!("{:.16}", digest::of_bytes(original.as_str()));
    out.join(INPUTS)
        .join(folder)
        .join(original.file_name().unwrap_or("input"))
}

/// Copies a file or a folder, unless the copy is up to date.
pub fn keep(out: &Utf8Path, original: &Utf8Path, digests: &Digests) -> Result<(), Error> {
    let copy = place(out, original);
    let hash = digests.of(original, true)?;
    let hash_file = copy.with_file_name(HASH);
    if fs::read_to_string(&hash_file).is_ok_and(|known| known == hash) {
        return Ok(());
    }
    files::remove(&copy.with_file_name(""))?;
    fs::create_dir_all(copy.with_file_name("")).at(&copy)?;
    files::copy(&original.canonicalize_utf8().at(original)?, &copy)?;
    // Links are not copied, and half a folder would give wrong results.
    if digests.of(&copy, true)? != hash {
        files::remove(&copy)?;
    }
    files::write(&hash_file, hash)
}

/// The absolute path of the copy, if `original` is gone and the campaign of this `run` has one.
pub(crate) fn instead_of_missing(run: &Utf8Path, original: &Utf8Path) -> Option<Utf8PathBuf> {
    if original.is_relative() || original.exists() {
        return None;
    }
    let run = camino::absolute_utf8(run).ok()?;
    // The run that a dynamic tool was given lies one folder deeper.
    let mut copies = run
        .ancestors()
        .skip(2)
        .take(2)
        .map(|out| place(out, original));
    copies.find(|copy| copy.exists())
}
