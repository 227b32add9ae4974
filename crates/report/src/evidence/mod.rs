//! What results folders say beyond the transcript.
//!
//! These readers take only the fields that a report shows. A file that is absent or damaged costs
//! the page some detail, and never the page itself.

mod campaign;
mod mutants;
mod run;
mod source;

use std::fs::{self, File};
use std::io::{ErrorKind, Read};

use camino::Utf8Path;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) use self::campaign::{Facts, Invocation, Manifest};
pub(crate) use self::mutants::{Fate, Mutant, Mutants};
pub(crate) use self::run::{Additions, RunFolder};
pub(crate) use self::source::Source;

/// The newest format of the files that are read here.
const FORMAT: u32 = 1;
/// No file that a report reads comes near this.
const LARGEST_FILE: u64 = 64 << 20;

/// The files that could not be used, each with the reason.
#[derive(Debug, Default)]
pub(crate) struct Damage(pub(crate) Vec<String>);

impl Damage {
    fn note<T>(&mut self, path: &Utf8Path, read: Result<Option<T>, String>) -> Option<T> {
        read.unwrap_or_else(|cause| {
            self.0.push(format!("{path}: {cause}"));
            None
        })
    }

    fn json<T: DeserializeOwned>(&mut self, path: &Utf8Path) -> Option<T> {
        self.note(path, json(path))
    }
}

/// A file that has a format number, or `None` if it does not exist.
pub(crate) fn json<T: DeserializeOwned>(path: &Utf8Path) -> Result<Option<T>, String> {
    read(path)?.as_deref().map(parse).transpose()
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Head {
        format: u32,
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match serde_json::from_slice(bytes) {
        Ok(Head { format }) if format > FORMAT => {
            Err(format!("its format is {format}; use a newer Tiltyard"))
        }
        head => head
            .and_then(|_| serde_json::from_slice(bytes))
            .map_err(|cause| cause.to_string()),
    }
}

/// Opens a regular file, with its length. A link could put any file of this machine into a page
/// that is then passed around.
fn open(path: &Utf8Path) -> Result<Option<(File, u64)>, String> {
    match fs::symlink_metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => Err("it is not a regular file".into()),
        found => found
            .and_then(|found| Ok(Some((File::open(path)?, found.len()))))
            .map_err(|cause| cause.to_string()),
    }
}

fn read(path: &Utf8Path) -> Result<Option<Vec<u8>>, String> {
    let Some((file, length)) = open(path)? else {
        return Ok(None);
    };
    if length > LARGEST_FILE {
        return Err(format!("it is larger than {} MiB", LARGEST_FILE >> 20));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    let read = file.take(length).read_to_end(&mut bytes);
    read.map(|_| Some(bytes)).map_err(|cause| cause.to_string())
}
