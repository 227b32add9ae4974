//! JUGE keeps no record of what a tool's tests need, so for its runs the tool is asked again.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{RunScheduler, Runtool, Settings, Subject, ToolRunner};
use tiltyard_jdk::Jdk;
use tiltyard_results::StagingDir;
use tiltyard_subjects::Benchmark;

use crate::Error;

/// Asks the runtool in the folder `tool` for its tests' class path. Entries that lay in that folder
/// are copies, which last as long as `staging`.
pub(super) fn ask(
    tool: &Utf8Path,
    benchmark: &Benchmark,
    jdk: &Jdk,
    staging: &StagingDir,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let tool = Runtool::tool(tool, jdk, &Settings::from_env()?)?;
    let runner = ToolRunner::open(&tool, &staging.dir(".views")?, &|_| ())?;
    let copies = staging.dir(&benchmark.id)?;
    Ok(RunScheduler::run_one(&tool, true, &|_| (), |resources| {
        runner.ask_classpath(Subject::of(benchmark), &copies, resources)
    })?)
}
