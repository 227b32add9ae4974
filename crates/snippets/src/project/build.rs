//! Compiling files for the oldest Java that each can be compiled for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jvm::Measurer;

use crate::Error;

/// A file to compile.
pub(crate) struct Unit {
    /// Its place among the project's sources.
    pub(crate) file: usize,
    pub(crate) path: Utf8PathBuf,
    /// The oldest Java to try.
    pub(crate) release: u32,
    /// Whether newer ones may be tried after it.
    pub(crate) floats: bool,
}

/// By the files' places.
#[derive(Default)]
pub(crate) struct Built {
    pub(crate) classes: BTreeMap<usize, Vec<String>>,
    pub(crate) releases: BTreeMap<usize, u32>,
    /// The compiler's messages on the files that never compiled.
    pub(crate) failures: BTreeMap<usize, Vec<String>>,
}

impl Unit {
    /// Writes the text to `path`.
    pub(crate) fn write(
        file: usize,
        path: Utf8PathBuf,
        text: &str,
        release: u32,
        floats: bool,
    ) -> Result<Self, Error> {
        write(&path, text)?;
        Ok(Self {
            file,
            path,
            release,
            floats,
        })
    }
}

/// For a scratch file, whose folder is made if need be.
pub(crate) fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    fs::create_dir_all(path.with_file_name("")).at(path)?;
    Ok(fs::write(path, bytes).at(path)?)
}

/// Compiles into `out`, in one round for each release that some unit starts at.
pub(crate) fn build(
    lab: &Measurer,
    units: &[Unit],
    classpath: &[Utf8PathBuf],
    out: &Utf8Path,
) -> Result<Built, Error> {
    fs::create_dir_all(out).at(out)?;
    let places: HashMap<_, _> = units.iter().map(|unit| (&unit.path, unit.file)).collect();
    let mut built = Built::default();
    for release in BTreeSet::from_iter(units.iter().map(|unit| unit.release)) {
        let is_due = |unit: &&Unit| {
            unit.release == release || unit.floats && built.failures.contains_key(&unit.file)
        };
        let due = Vec::from_iter(units.iter().filter(is_due));
        let paths = Vec::from_iter(due.iter().map(|unit| unit.path.clone()));
        let mut compiled = lab.compile(&paths, classpath, release, out)?;
        for unit in due {
            match compiled.dropped.remove(&unit.path) {
                // What a later round finds may follow from this.
                Some(messages) => drop(built.failures.entry(unit.file).or_insert(messages)),
                None => drop(built.releases.insert(unit.file, release)),
            }
        }
        for (class, path) in compiled.classes {
            if let Some(&file) = places.get(&path) {
                built.classes.entry(file).or_default().push(class);
            }
        }
        built
            .failures
            .retain(|file, _| !built.releases.contains_key(file));
    }
    Ok(built)
}
