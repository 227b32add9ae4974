//! Reading what people have saved, and writing files whole.

use std::borrow::Cow;
use std::fs::{self, File, TryLockError};
use std::io::Read;
use std::str::Utf8Error;
use std::time::Duration;

use camino::Utf8Path;
use tiltyard_files::At;
use tiltyard_files::text::{self, Fault};
use toml::de::{DeTable, DeValue};

use crate::Error;

/// The most that a JSON file or a source file may have.
pub(crate) const MOST_MIB: u64 = 8;
/// Its parser needs some fifty times the size of the text.
pub(crate) const MOST_TOML_MIB: u64 = 1;

/// `mend` says what to do about a file that is too large.
pub(crate) fn bytes(path: &Utf8Path, most_mib: u64, mend: &str) -> Result<Vec<u8>, Error> {
    let (most, mut bytes) = (most_mib << 20, Vec::new());
    let file = File::open(path).at(path)?;
    if file.take(most + 1).read_to_end(&mut bytes).at(path)? as u64 > most {
        let problem = format!("it is larger than {most_mib} MiB; {mend}");
        return Ok(Err(std::io::Error::other(problem)).at(path)?);
    }
    Ok(bytes)
}

/// UTF-8, or UTF-16 if a byte order mark says so.
pub(crate) fn read(path: &Utf8Path, most_mib: u64) -> Result<String, Error> {
    text::read(path, most_mib).map_err(|fault| match fault {
        Fault::Binary { line } => Error::line(
            path,
            line,
            "this is not text; put the right file here, in UTF-8",
        ),
        Fault::Malformed { line, .. } => {
            Error::line(path, line, "this is not UTF-8; save it as such")
        }
        Fault::Unreadable(cause) => tiltyard_files::Error::new(path, cause).into(),
        other => Error::Request(format!(
            "{path}: {other}; if it is the right file, shorten or split it"
        )),
    })
}

/// Stops at the first wrong byte: replacing each of those in an archive takes seconds.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Utf8Error> {
    if is_utf16(bytes) {
        return Ok(encoding_rs::UTF_16LE.decode(bytes).0);
    }
    str::from_utf8(bytes).map(Cow::Borrowed)
}

pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

pub(crate) fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    Ok(tiltyard_files::write(path, bytes)?)
}

pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&b| b == b'\n').count()
}

pub(crate) fn toml<'a>(path: &Utf8Path, text: &'a str) -> Result<DeTable<'a>, Error> {
    let table = DeTable::parse(text).map_err(|error| {
        let line = line_at(text, error.span().unwrap_or_default().start);
        Error::line(path, line, format!("this is not TOML: {}", error.message()))
    })?;
    Ok(table.into_inner())
}

/// A text from the `etna.toml` that late ETNA keeps in an experiment and in each workload.
pub(crate) fn manifest(dir: &Utf8Path, key: &str) -> Result<Option<String>, Error> {
    let path = dir.join("etna.toml");
    if !path.exists() {
        return Ok(None);
    }
    let text = read(&path, MOST_TOML_MIB)?;
    Ok(match toml(&path, &text)?.get(key).map(|v| v.get_ref()) {
        Some(DeValue::String(value)) => Some(value.to_string()),
        _ => None,
    })
}

/// Opens a file to append to, as the only run that has it.
pub(crate) fn lock(path: &Utf8Path) -> Result<File, Error> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    let mut options = File::options();
    let file = options
        .create(true)
        .read(true)
        .append(true)
        .open(path)
        .at(path)?;
    // A run that has just been killed can take a moment to let go.
    for _ in 0..50 {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            settled => return Ok(settled.at(path).map(|()| file)?),
        }
    }
    Err(Error::Request(format!(
        "another `tiltyard pbt run` has {path}; wait for it, or stop it"
    )))
}
