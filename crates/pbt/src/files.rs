//! Reading what people have saved, and writing files whole.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::time::Duration;

use atomic_write_file::AtomicWriteFile;
use camino::Utf8Path;
use toml::de::{DeTable, DeValue};

use crate::error::{At, Error};

/// UTF-8, or UTF-16 if a byte order mark says so.
pub(crate) fn read(path: &Utf8Path) -> Result<String, Error> {
    let bytes = fs::read(path).at(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = line_at(&text, text.find('\u{fffd}').unwrap_or(0));
        return Err(Error::line(
            path,
            line,
            "this is not UTF-8; save it as such",
        ));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub(crate) fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    let mut file = AtomicWriteFile::open(path).at(path)?;
    file.write_all(bytes.as_ref()).at(path)?;
    file.commit().at(path)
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
    let text = read(&path)?;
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
            settled => return settled.at(path).map(|()| file),
        }
    }
    Err(Error::Request(format!(
        "another `tiltyard pbt run` has {path}; wait for it, or stop it"
    )))
}

/// What git answers in `dir`, if there is a git and a repository.
pub(crate) fn git(dir: &Utf8Path, args: &str) -> Option<String> {
    let mut git = std::process::Command::new("git");
    let output = git.args(args.split(' ')).current_dir(dir).output().ok()?;
    (output.status.success()).then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}
