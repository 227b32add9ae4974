//! Reading and writing an experiment's files, with errors that name the file and the line.

use std::fs::{self, File};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use camino::Utf8Path;
use serde::de::DeserializeOwned;
use tiltyard_files::{At, Lock, text};

use crate::Error;

/// The most that a JSON file or a source file may have.
pub(crate) const MOST_MIB: u64 = 8;
/// The TOML parser needs some fifty times the size of the text in memory.
const MOST_TOML_MIB: u64 = 1;

/// Writes a file atomically, and makes its folder if need be.
pub(crate) fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    Ok(tiltyard_files::write(path, bytes)?)
}

pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&b| b == b'\n').count()
}

pub(crate) fn read_toml<T: DeserializeOwned>(path: &Utf8Path) -> Result<T, Error> {
    let text = text::read(path, MOST_TOML_MIB)?;
    toml::from_str(&text).map_err(|error| {
        let line = line_at(&text, error.span().unwrap_or_default().start);
        Error::line(
            path,
            line,
            format!("{}; mend the TOML here", error.message()),
        )
    })
}

/// Makes a source file hold `bytes`, or removes it for `None`. Returns whether that changed it.
pub(crate) fn update(path: &Utf8Path, bytes: Option<&[u8]>) -> Result<bool, Error> {
    if fs::read(path).ok().as_deref() == bytes {
        return Ok(false);
    }
    let Some(bytes) = bytes else {
        return Ok(fs::remove_file(path).at(path).map(|()| true)?);
    };
    // Python's cache notices a change only by the length, which switching keeps, and by the time
    // in whole seconds. So the time must move on to a new second.
    let before = fs::metadata(path).and_then(|about| about.modified());
    let before = before.unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH);
    let second = before.unwrap_or_default().as_secs();
    let time = SystemTime::now().max(UNIX_EPOCH + Duration::from_secs(second + 1));
    write(path, bytes)?;
    let stamped = File::open(path).and_then(|file| file.set_modified(time));
    Ok(stamped.at(path).map(|()| true)?)
}

/// Keeps other runs from a file, which is made if it is missing.
pub(crate) fn lock(path: &Utf8Path) -> Result<Lock, Error> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    let busy = format!("another `tiltyard pbt run` has {path}; wait for it, or stop it");
    // A run that has just been killed can take a moment to let go.
    Lock::try_take(path, Duration::from_secs(1))?.ok_or(Error::Request(busy))
}
