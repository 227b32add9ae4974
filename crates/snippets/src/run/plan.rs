//! What the user asks of `snippets run`.

use camino::Utf8PathBuf;
use tiltyard_driver::Settings;

use crate::Options;

/// Which tool runs on which snippets, and how often.
#[derive(Debug, Clone)]
pub struct Plan {
    /// The snippets and the machine.
    pub options: Options,
    /// `baseline`, `evosuite`, a folder with a `runtool`, or the name of a `[[tool]]`.
    pub tool: String,
    /// The file that has the `[[tool]]`, whose limits then take the place of [`Plan::settings`].
    pub campaign: Option<Utf8PathBuf>,
    /// The tool's limits and environment.
    pub settings: Settings,
    /// The newest Java that the tool supports.
    pub max_java: Option<u32>,
    /// Gets a folder for each repetition.
    pub out: Utf8PathBuf,
    /// Seconds for a snippet.
    pub budget: u32,
    /// Repetitions.
    pub runs: u32,
    /// Each run's seed is made from this, the snippet's id and the repetition's number.
    pub seed: u64,
    /// Whether runs may share cores when there are too few.
    pub oversubscribe: bool,
    /// Patterns for finished runs that are to be made again: an id, `ID_RUN` or `verdict=EX`.
    pub redo: Vec<String>,
}
