//! The verdicts that a run's ending and its output decide, before any test is run.

use camino::Utf8Path;
use regex_lite::Regex;
use tiltyard_contest::campaign::config::Symptoms;
use tiltyard_files::{At, Bounded};
use tiltyard_results::layout::{DATA, ERRORS};
use tiltyard_results::{Ending, Generation};

use crate::{Error, Verdict};

const MARKER: &str = "UNSUPPORTED";
/// Far above what a run keeps of its output.
const MOST_LOG_MIB: u64 = 256;

// Our adapters keep to the protocol even if their generator fails, and log that in these words.
const ADAPTER_STOPPED: &str = "^(evosuite|randoop): stopped, having used nearly twice its budget";
const ADAPTER_FAILED: &str =
    "^(evosuite|randoop): ended with status|^baseline: no tests for .*, which does not load";
/// EvoSuite exits with 0 after these.
const EVOSUITE_FAILED: &str = r"^\* Error while initializing target class|ERROR ClientNodeImpl - Error when generating tests for";

/// The patterns that are searched for in a tool's output, by what a match means.
pub(super) struct OutputPatterns {
    stopped: Vec<Regex>,
    unsupported: Vec<Regex>,
    exhausted: Vec<Regex>,
    crashed: Vec<Regex>,
}

impl OutputPatterns {
    pub(super) fn new(symptoms: &Symptoms) -> Result<Self, Error> {
        let compile = |own: &[String], ours: &[&str]| {
            let all = own.iter().map(String::as_str).chain(ours.iter().copied());
            let all = all.map(Regex::new);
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

    /// The verdict and its reason, or `None` if the coverage decides. The snippet was compiled for Java `release`.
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
            let matches = |line: &&str| patterns.iter().any(|one| one.is_match(line));
            output.lines().find(matches).map(quote)
        };
        let mentions = |word| output.lines().find(|line| line.contains(word)).map(quote);
        let ended = |endings: &[Ending]| {
            let detail = record.detail.as_deref().unwrap_or(record.ending.name());
            endings.contains(&record.ending).then(|| detail.to_owned())
        };
        let marked = run.join(DATA).join(MARKER).exists();
        let marked = marked.then(|| format!("it wrote {DATA}/{MARKER}"));
        let failed = ended(&[Ending::Crash, Ending::Protocol]).or_else(|| says(&self.crashed));
        // Only above 8 can it be the snippet's class that is too new for the tool's own JVM.
        let too_new = mentions("UnsupportedClassVersionError").filter(|_| release > 8);
        let stopped = ended(&[Ending::Timeout, Ending::Processes, Ending::Disk]);
        let unsupported = marked.or_else(|| says(&self.unsupported)).or(too_new);
        let exhausted = ended(&[Ending::Memory]).or_else(|| says(&self.exhausted));
        let out_of_memory = failed.as_ref().and_then(|_| mentions("OutOfMemoryError"));
        // The first that has a reason decides.
        let mut candidates = [
            (Verdict::NotAvailable, ended(&[Ending::Unavailable])),
            (Verdict::Exhausted, stopped.or_else(|| says(&self.stopped))),
            (Verdict::NotAvailable, unsupported),
            (Verdict::Exhausted, exhausted.or(out_of_memory)),
            (Verdict::Exception, failed),
        ]
        .into_iter();
        Ok(candidates.find_map(|(verdict, reason)| Some((verdict, reason?))))
    }
}
