//! Trying a tool on a built-in class, before any budget is spent.

mod findings;
mod heard;
mod sample;

use std::fs;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jvm::{Jdk, Lab, Measurement, Subject, Suite};

use self::findings::Evidence;
pub use self::findings::Finding;
use self::heard::Heard;
use crate::compute::toolkit;
use crate::error::At;
use crate::generate::{ERRORS, Entrant, Seating, Settings, Task, Turn, check_runtool, warnings};
use crate::results::{Results, TESTS, WRITTEN};
use crate::{Error, Progress, files};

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
    check_runtool(dir)?;
    let tools_jdk = jdk.cloned().map_or_else(|| Jdk::choose(None), Ok)?;
    let lab = Lab::open(
        toolkit(&tools_jdk, progress)?,
        jdk.cloned(),
        tiltyard_jvm::Settings::default(),
    )?;
    let scratch = Scratch::new()?;
    let benchmark = sample::build(&scratch.0, &tools_jdk)?;
    let results = Results::within(&scratch.0, "check", budget);
    fs::create_dir(&results.dir).at(&results.dir)?;
    warnings::about_machine(settings, 1, &results.dir, progress);

    let run = results.run(&benchmark.id, 1);
    let heard = Mutex::new(Heard::default());
    // A check is no contest, and need not wait for one to end.
    let cores = Seating::new(NonZeroUsize::MIN, settings.cores, true)?.seat(&|_| ())?;
    let turn = Turn {
        budget,
        cores: &cores,
        progress,
        listener: &|voice, line, entry| {
            let mut heard = heard.lock().unwrap_or_else(PoisonError::into_inner);
            heard.note(voice, line, entry, echo);
        },
    };
    let task = Task {
        benchmark: &benchmark,
        run: run.clone(),
        seed: 1,
    };
    let entrant = Entrant::open(dir, &results.dir, settings, &tools_jdk, progress)?;
    let record = entrant.run(&[task], turn)?.remove(0);
    drop(cores);

    let mut suite = Suite::new(run.dir.join(TESTS));
    suite.classpath = record
        .extra_classpath
        .iter()
        .map(|entry| run.dir.join(entry))
        .collect();
    suite.files = Some(run.dir.join(WRITTEN)).filter(|dir| dir.is_dir());
    let target = lab.prepare(&Subject::new(&benchmark.class, benchmark.full_classpath()))?;
    let measurement = lab.measure(&target, &suite)?;
    let errors = fs::read_to_string(run.dir.join(ERRORS)).at(&run.dir)?;
    let evidence = Evidence {
        tool: dir,
        run: &run.dir,
        budget,
        record: &record,
        heard: &heard.into_inner().unwrap_or_else(PoisonError::into_inner),
        errors: &errors,
        measurement: &measurement,
    };
    Ok(Report {
        findings: evidence.findings(),
        errors,
        measurement,
    })
}

/// A temporary folder that goes whatever a tool has put in it.
struct Scratch(Utf8PathBuf);

impl Scratch {
    fn new() -> Result<Self, Error> {
        let made = camino_tempfile::Builder::new()
            .prefix("tiltyard-check-")
            .tempdir();
        Ok(Self(
            made.at(&*std::env::temp_dir().to_string_lossy())?.keep(),
        ))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = files::remove(&self.0);
    }
}
