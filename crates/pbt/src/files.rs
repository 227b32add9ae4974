//! Reading and writing an experiment's files, with errors that name the file and the line.

use std::fs;
use std::time::Duration;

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

/// A text from the `etna.toml` that late ETNA keeps in an experiment and in each workload.
pub(crate) fn etna_setting(dir: &Utf8Path, key: &str) -> Result<Option<String>, Error> {
    let path = dir.join("etna.toml");
    if !path.exists() {
        return Ok(None);
    }
    let table: toml::Table = read_toml(&path)?;
    Ok(table.get(key).and_then(toml::Value::as_str).map(Into::into))
}

/// Keeps other runs from a file, which is made if it is missing.
pub(crate) fn lock(path: &Utf8Path) -> Result<Lock, Error> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    let busy = format!("another `tiltyard pbt run` has {path}; wait for it, or stop it");
    // A run that has just been killed can take a moment to let go.
    Lock::try_take(path, Duration::from_secs(1))?.ok_or(Error::Request(busy))
}
