//! Compiling files for the oldest Java that each can be compiled for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jvm::Measurer;

use crate::Error;

/// A file to compile.
pub(crate) struct FileToCompile {
    /// Its index among the project's sources.
    pub(crate) file: usize,
    pub(crate) path: Utf8PathBuf,
    /// The oldest Java to try.
    pub(crate) release: u32,
    /// Whether newer ones may be tried after it.
    pub(crate) may_use_newer: bool,
}

/// What became of each file, by its index among the project's sources.
#[derive(Default)]
pub(crate) struct BuildResult {
    pub(crate) classes: BTreeMap<usize, Vec<String>>,
    pub(crate) releases: BTreeMap<usize, u32>,
    /// The compiler's messages on the files that never compiled.
    pub(crate) failures: BTreeMap<usize, Vec<String>>,
}

impl FileToCompile {
    /// Writes `text` to `path`, to be compiled for Java `release` only.
    pub(crate) fn write(
        file: usize,
        path: Utf8PathBuf,
        text: &str,
        release: u32,
    ) -> Result<Self, Error> {
        write(&path, text)?;
        Ok(Self {
            file,
            path,
            release,
            may_use_newer: false,
        })
    }
}

/// Writes a scratch file, creating its folder.
pub(crate) fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    fs::create_dir_all(path.with_file_name("")).at(path)?;
    Ok(fs::write(path, bytes).at(path)?)
}

/// Compiles into `out`, in one round for each release that some unit starts at.
pub(crate) fn build(
    measurer: &Measurer,
    units: &[FileToCompile],
    classpath: &[Utf8PathBuf],
    out: &Utf8Path,
) -> Result<BuildResult, Error> {
    fs::create_dir_all(out).at(out)?;
    let places: HashMap<_, _> = units.iter().map(|unit| (&unit.path, unit.file)).collect();
    let mut built = BuildResult::default();
    for release in BTreeSet::from_iter(units.iter().map(|unit| unit.release)) {
        let is_due = |unit: &&FileToCompile| {
            unit.release == release || unit.may_use_newer && built.failures.contains_key(&unit.file)
        };
        let due = Vec::from_iter(units.iter().filter(is_due));
        let paths = Vec::from_iter(due.iter().map(|unit| unit.path.clone()));
        let mut compiled = measurer.compile(&paths, classpath, release, out)?;
        for unit in due {
            match compiled.dropped.remove(&unit.path) {
                // The first messages are kept, since those of a later round may only follow from them.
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
