//! The names of the files and folders in a results folder.

/// The campaign file that commands look for when they are given none.
pub const CAMPAIGN_FILE: &str = "tiltyard.toml";

/// In a campaign's folder: what its runs were made with.
pub const MANIFEST: &str = "manifest.json";
/// In a campaign's folder: how it was last started.
pub const INVOCATION: &str = "invocation.json";
/// In a campaign's folder: the built-in tools, and an empty folder for each tool that has none.
pub const TOOLS: &str = ".tools";
/// In a campaign's folder: copies of its subjects, and of the libraries that its tests need.
pub const INPUTS: &str = ".inputs";
/// In a campaign's folder: the runs that are being made.
pub const WORK: &str = ".work";
/// In a campaign's folder: the submissions to Slurm.
pub const SLURM: &str = ".slurm";
/// Runs and measurements that were made again. Nothing reads it.
pub const REDONE: &str = ".redone";
/// Beside runs that are being made: one copy of each jar that they link to.
pub const JAR_STORE: &str = ".extra";
/// Begins the name of a [`crate::StagingDir`].
pub const STAGING_PREFIX: &str = ".staging-";

/// In a run: the marker of a finished generation, which is written last.
pub const GENERATED: &str = "GENERATION_FINISHED.txt";
/// In a run: Tiltyard's record of the generation.
pub const GENERATION: &str = "generation.json";
/// In a run that is no campaign's: which program made it.
pub const TOOL_IDENTITY: &str = "tool.json";
/// In a run: the conversation with the tool, or the commands that were run.
pub const LOG: &str = "log.txt";
/// In a run: a runtool's standard error, or both of a command's streams.
pub const ERRORS: &str = "log_detailed.txt";
/// In a run: the tests.
pub const TESTS: &str = "temp/testcases";
/// In a run: whatever else the tool wants kept.
pub const DATA: &str = "temp/data";
/// In a run: the files that the tool wrote outside `temp/`.
pub const WRITTEN: &str = "written";
/// In a run: the run that a dynamic tool started from, without its logs and metrics.
pub const GIVEN: &str = "given";
/// In a run: copies of the class path entries that its tests need.
pub const EXTRA: &str = "extra";
/// In a run: its measurement.
pub const METRICS: &str = "metrics";

/// In `metrics/`: the marker of a finished measurement.
pub const MEASURED: &str = "COMPUTATION_FINISHED.txt";
/// In `metrics/`: the details of the measurement.
pub const METRICS_RECORD: &str = "metrics.json";
/// In `metrics/`: how a dynamic tool's suite differs from the one that it was given.
pub const ADDED: &str = "added.json";
/// In `metrics/`: a row for each mutant.
pub const MUTANTS: &str = "mutants.csv";
/// In `metrics/`, the run's row. In a campaign's folder, the rows of all runs.
pub const TRANSCRIPT: &str = "transcript.csv";

/// What JUGE calls a run's transcript.
pub const JUGE_TRANSCRIPT: &str = "transcript_metrics.csv";
/// A test that JUGE adds to every suite. It is not the tool's.
pub const JUGE_DUMMY_TEST: &str = "SBSTDummyForCoverageAndMutationCalculation.java";

/// The longest name of a tool or a benchmark. It leaves room for numbers in a file name of 255 bytes.
pub const MAX_ID_BYTES: usize = 128;

/// Whether a tool or a benchmark may have this name, which becomes part of a folder's.
pub fn is_safe_id(id: &str) -> bool {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.+".contains(c);
    id.len() <= MAX_ID_BYTES && id.starts_with(char::is_alphanumeric) && id.chars().all(is_safe)
}

/// Where a run keeps its spare copy of a jar that lay outside the tool's folder.
pub fn spare_jar(original: &camino::Utf8Path) -> camino::Utf8PathBuf {
    format!("{EXTRA}/.outside{original}").into()
}
