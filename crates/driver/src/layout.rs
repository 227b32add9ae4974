//! The names of a run's files and folders.

/// The marker of a finished generation, which is written last.
pub const GENERATED: &str = "GENERATION_FINISHED.txt";
/// The harness's own account of the run.
pub const RECORD: &str = "generation.json";
/// The conversation, or the commands that were run.
pub const LOG: &str = "log.txt";
/// A runtool's standard error, or both of a command's streams.
pub const ERRORS: &str = "log_detailed.txt";
/// The tests.
pub const TESTS: &str = "temp/testcases";
/// Whatever else the tool wants kept.
pub const DATA: &str = "temp/data";
/// The files that the tool wrote outside `temp/`.
pub const WRITTEN: &str = "written";
/// The run that a dynamic tool started from, without its logs and metrics.
pub const GIVEN: &str = "given";
/// The class path entries that lay in the tool's view.
pub(crate) const EXTRA: &str = "extra";

/// The tool and the budget in a name such as `results_mine_60`.
pub fn results(name: &str) -> Option<(&str, u32)> {
    numbered(name.strip_prefix("results_")?)
}

/// A name split at its last `_`, if a number follows that.
pub fn numbered(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.rsplit_once('_')?;
    let plain = !stem.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    Some((stem, digits.parse().ok().filter(|_| plain)?))
}
