//! The verdicts that a run's ending and its output decide, before any test is run.

use camino::Utf8Path;
use regex_lite::Regex;
use tiltyard_contest::campaign::Symptoms;
use tiltyard_driver::layout::{DATA, ERRORS};
use tiltyard_driver::{Ending, Generation};
use tiltyard_files::{At, Bounded};

use crate::{Error, Verdict};

const MARKER: &str = "UNSUPPORTED";
/// Far above what a run keeps of its output.
const MOST_LOG_MIB: u64 = 256;

// Our adapters answer the harness whatever becomes of the generator, and say that in these words.
const ADAPTER_STOPPED: &str = "^(evosuite|randoop): stopped, having used nearly twice its budget";
const ADAPTER_FAILED: &str =
    "^(evosuite|randoop): ended with status|^baseline: no tests for .*, which does not load";
/// EvoSuite exits with 0 after these.
const EVOSUITE_FAILED: &str = r"^\* Error while initializing target class|ERROR ClientNodeImpl - Error when generating tests for";

pub(super) struct Judge {
    stopped: Vec<Regex>,
    unsupported: Vec<Regex>,
    exhausted: Vec<Regex>,
    crashed: Vec<Regex>,
}

impl Judge {
    pub(super) fn new(symptoms: &Symptoms) -> Result<Self, Error> {
        let compile = |own: &[String], ours: &[&str]| {
            let all = own
                .iter()
                .map(String::as_str)
                .chain(ours.iter().copied())
                .map(Regex::new);
            all.collect::<Result<_, _>>().map_err(|cause| {
                Error::Refused(format!("a pattern is no regular expression: {cause}"))
            })
        };
        Ok(Self {
            stopped: compile(&[], &[ADAPTER_STOPPED])?,
            unsupported: compile(&symptoms.unsupported, &[])?,
            exhausted: compile(&symptoms.exhausted, &[])?,
            crashed: compile(&symptoms.crashed, &[ADAPTER_FAILED, EVOSUITE_FAILED])?,
        })
    }

    /// With its reason; `None` if the coverage decides. The snippet was compiled for Java `release`.
    pub(super) fn verdict(
        &self,
        record: &Generation,
        run: &Utf8Path,
        release: u32,
    ) -> Result<Option<(Verdict, String)>, Error> {
        let log = run.join(ERRORS);
        let output =
            String::from_utf8_lossy(&Bounded::bytes(&log, MOST_LOG_MIB).at(&log)?).into_owned();
        let quote = |line: &str| format!("it said: {:.300}", line.trim());
        let says = |patterns: &[Regex]| {
            output
                .lines()
                .find(|line| patterns.iter().any(|one| one.is_match(line)))
                .map(quote)
        };
        let mentions = |word| output.lines().find(|line| line.contains(word)).map(quote);
        let ended = |endings: &[Ending]| {
            endings.contains(&record.ending).then(|| {
                record
                    .detail
                    .clone()
                    .unwrap_or_else(|| record.ending.name().into())
            })
        };
        let marked = run
            .join(DATA)
            .join(MARKER)
            .exists()
            .then(|| format!("it wrote {DATA}/{MARKER}"));
        let failed = ended(&[Ending::Crash, Ending::Protocol]).or_else(|| says(&self.crashed));
        // Only above 8 can it be the snippet's class that is too new for the tool's own JVM.
        let too_new = mentions("UnsupportedClassVersionError").filter(|_| release > 8);
        let rows = [
            (Verdict::NotAvailable, ended(&[Ending::Unavailable])),
            (
                Verdict::Exhausted,
                ended(&[Ending::Timeout, Ending::Processes, Ending::Disk])
                    .or_else(|| says(&self.stopped)),
            ),
            (
                Verdict::NotAvailable,
                marked.or_else(|| says(&self.unsupported)).or(too_new),
            ),
            (
                Verdict::Exhausted,
                ended(&[Ending::Memory]).or_else(|| says(&self.exhausted)),
            ),
            (
                Verdict::Exhausted,
                failed.as_ref().and_then(|_| mentions("OutOfMemoryError")),
            ),
            (Verdict::Exception, failed),
        ];
        Ok(rows
            .into_iter()
            .find_map(|(verdict, reason)| Some((verdict, reason?))))
    }
}
