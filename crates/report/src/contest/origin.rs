//! Where the rows of a report came from.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

/// Where the rows of a report came from.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Origin {
    /// The transcript or the folder, as the user named it.
    pub path: Utf8PathBuf,
    /// The folder of each row's run. Empty for a bare transcript.
    pub runs: Vec<Utf8PathBuf>,
    /// Source folders by benchmark, for when those that the runs name are gone or changed.
    pub sources: BTreeMap<String, Utf8PathBuf>,
    /// How many runs are finished and how many are planned, if the campaign is not at its end.
    pub unfinished: Option<(usize, usize)>,
    /// Why the runs are not comparable, if they were merged all the same.
    pub mixed: Option<String>,
}
