//! Trying a tool on a built-in class, before any budget is spent.

mod attempt;
mod findings;
mod heard;
pub(crate) mod sample;

use camino::Utf8Path;
use tiltyard_driver::Tool;
use tiltyard_jvm::{Jdk, Measurement, Measurer};

pub(crate) use self::attempt::{Attempt, Scratch, Trial};
pub use self::findings::Finding;
use crate::compute::toolkit;
use crate::generate::{Settings, warnings};
use crate::{Error, Progress};

/// What a tool did with the built-in class.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// What it wrote on standard error.
    pub errors: String,
    /// Its tests, compiled and run.
    pub measurement: Measurement,
    /// Where it departed from what a contest expects.
    pub findings: Vec<Finding>,
}

impl Report {
    /// Whether the tool is fit to enter.
    pub fn passed(&self) -> bool {
        !self.findings.iter().any(|finding| finding.is_fatal)
    }
}

/// Takes the tool in `dir` through one run and measures it, in a folder that is then removed.
///
/// `echo` gets the conversation's lines as they pass. `jdk` is as in [`crate::compute::Options`].
pub fn tool(
    dir: &Utf8Path,
    budget: u32,
    settings: &Settings,
    jdk: Option<&Jdk>,
    echo: &(dyn Fn(&str) + Sync),
    progress: Progress<'_>,
) -> Result<Report, Error> {
    tiltyard_driver::check_runtool(dir)?;
    let tools_jdk = jdk.cloned().map_or_else(|| Jdk::choose(None), Ok)?;
    let lab = Measurer::open(
        toolkit(&tools_jdk, progress)?,
        jdk.cloned(),
        tiltyard_jvm::Settings::default(),
    )?;
    warnings::about_machine(settings, 1, &Scratch::new()?.0, progress);
    let tool = Tool::runtool(dir, &tools_jdk, settings)?;
    sample::put_to(
        Trial::new(&tool, budget)?,
        sample::Handed::default(),
        &lab,
        echo,
        progress,
    )
}
