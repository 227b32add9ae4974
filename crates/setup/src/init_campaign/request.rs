//! What a new campaign is to have.

use camino::Utf8PathBuf;
use tiltyard_results::metrics::Direction;
use tiltyard_subjects::faults::defects4j::Selection;

/// What a new campaign is to have.
#[derive(Debug, Clone)]
pub struct NewCampaign {
    /// Libraries, as `GROUP:ARTIFACT:VERSION`.
    pub maven: Vec<String>,
    /// Folders of local Maven projects.
    pub projects: Vec<Utf8PathBuf>,
    /// How many classes to choose of each.
    pub classes: usize,
    /// The fewest branches that a class may have.
    pub least_branches: usize,
    /// Its real faults.
    pub faults: WantedFaults,
    /// Chooses the classes, and is the campaign's.
    pub seed: u64,
    /// The campaign's runs.
    pub runs: u32,
    /// Its budgets.
    pub budgets: Vec<u32>,
}

/// Where to look for real faults.
#[derive(Debug, Clone, Default)]
pub struct WantedFaults {
    /// Git repositories, or folders of them.
    pub repositories: Vec<Utf8PathBuf>,
    /// The first day of the fixes to take from those, as `2025-03-31`.
    pub since: Option<String>,
    /// The folder of Defects4J.
    pub defects4j: Option<Utf8PathBuf>,
    /// Its bugs. Empty for all.
    pub bugs: Vec<Selection>,
    /// How many of the faults to try, if not all.
    pub sample: Option<usize>,
    /// What the tools are to do with them.
    pub direction: Direction,
}

impl Default for NewCampaign {
    fn default() -> Self {
        Self {
            maven: Vec::new(),
            projects: Vec::new(),
            classes: 4,
            least_branches: 20,
            faults: WantedFaults::default(),
            seed: 1,
            runs: 3,
            budgets: vec![10],
        }
    }
}
