//! The `etna.toml` that ETNA keeps in an experiment and in each workload.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use toml::Spanned;

use crate::{Error, files};

pub(crate) const FILE: &str = "etna.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    pub(crate) name: Option<String>,
    pub(crate) language: Option<String>,
    pub(crate) strategies: Vec<String>,
    #[serde(rename = "tasks")]
    pub(crate) bugs: Vec<Spanned<Bug>>,
}

/// Mutations that are switched on together, and the properties that they break.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Bug {
    pub(crate) mutations: Vec<String>,
    pub(crate) injection: Injection,
    pub(crate) tasks: Vec<BugTask>,
}

#[derive(Debug, Default, Deserialize)]
pub(crate) struct Injection {
    /// From the workload's folder.
    pub(crate) patch: Option<Utf8PathBuf>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct BugTask {
    pub(crate) property: String,
}

impl Manifest {
    /// The manifest in `dir`, which is empty if there is no such file.
    pub(crate) fn read(dir: &Utf8Path) -> Result<Self, Error> {
        let path = dir.join(FILE);
        match path.exists() {
            true => files::read_toml(&path),
            false => Ok(Self::default()),
        }
    }
}
