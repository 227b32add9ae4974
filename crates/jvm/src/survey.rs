//! Which classes there are, in a subject or in a source file.

use camino::Utf8Path;
use serde::Deserialize;
use serde_json::json;
use tiltyard_files::At;

use crate::{Error, Measurer};

/// A class of a subject.
#[derive(Debug, Clone, Deserialize)]
#[non_exhaustive]
pub struct ClassSummary {
    /// Its binary name.
    pub name: String,
    /// Whether a test in any package could have an instance of it.
    pub is_public_and_concrete: bool,
    /// JaCoCo's count, without its nested classes.
    pub branches: usize,
    /// The oldest Java that loads it.
    pub java: u32,
}

impl Measurer {
    /// The classes of a folder or jar, in the order of their files.
    pub fn survey(&self, entry: &Utf8Path) -> Result<Vec<ClassSummary>, Error> {
        let entry = camino::absolute_utf8(entry).at(entry)?;
        self.analyse("survey", &json!({ "entry": entry }))
    }
}

/// The qualified names of the top-level types in Java source, which need not compile.
pub fn declared_types(source: &str) -> Vec<String> {
    crate::outline::outline(source).types
}
