//! What is noted while a driver works: the log, what its processes used, and how it ended.

use std::time::{Duration, Instant};

use bytesize::ByteSize;
use camino::Utf8PathBuf;
use tiltyard_supervisor::{Capture, Limit, Limits, Mask, Outcome};

use crate::secrets::Secrets;
use crate::{Ending, Late};

/// We look at the clock at least this often, to notice if we were suspended.
pub(super) const GLANCE: Duration = Duration::from_millis(100);

/// Who says a line of the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Voice {
    /// The harness, to the tool.
    Harness,
    /// The harness, starting a command.
    Command,
    /// The tool.
    Tool,
    /// The tool, where the protocol does not expect it.
    Skipped,
    /// The tool, without ever ending the line.
    Unfinished,
    /// The harness, to the reader.
    Verdict,
}

/// Hears each line as it is logged: who said it, the line, and its entry in the log.
pub type Listener<'a> = &'a (dyn Fn(Voice, &str, &str) + Sync);

pub(super) struct Account<'a> {
    /// Set by the first thing that goes wrong. With `Ok` it is only a remark.
    pub(super) failure: Option<(Ending, String)>,
    pub(super) classpath: Vec<Utf8PathBuf>,
    pub(super) cpu: Option<Duration>,
    pub(super) peak_memory: Option<u64>,
    /// The longest that we did not listen while a clock ran.
    pub(super) longest_absence: Duration,
    pub(super) log: Capture,
    pub(super) errors: Capture,
    pub(super) mask: &'a Mask,
    pub(super) log_mask: &'a Mask,
    listener: Listener<'a>,
    started: Instant,
}

impl<'a> Account<'a> {
    pub(super) fn open(output_bytes: usize, secrets: &'a Secrets, listener: Listener<'a>) -> Self {
        Self {
            failure: None,
            classpath: Vec::new(),
            cpu: None,
            peak_memory: None,
            longest_absence: Duration::ZERO,
            log: Capture::new(output_bytes),
            // With room for the line that says how much of one process's output was left out.
            errors: Capture::new(output_bytes.saturating_add(100)),
            started: Instant::now(),
            mask: &secrets.mask,
            log_mask: &secrets.log_mask,
            listener,
        }
    }

    pub(super) fn ending(&self) -> Ending {
        self.failure
            .as_ref()
            .map_or(Ending::Ok, |&(ending, _)| ending)
    }

    /// Adds a process that has ended.
    pub(super) fn charge(&mut self, outcome: &Outcome) {
        self.cpu = outcome.cpu.map(|cpu| cpu + self.cpu.unwrap_or_default());
        self.peak_memory = self.peak_memory.max(outcome.peak_memory);
        let output = self.log_mask.text(&outcome.output.text());
        self.errors.push(output.as_bytes());
    }

    pub(super) fn note(&mut self, voice: Voice, line: &str) {
        let (sign, remark) = match voice {
            Voice::Harness => ('>', ""),
            Voice::Command => ('$', ""),
            Voice::Tool => ('<', ""),
            Voice::Skipped => ('?', ""),
            Voice::Unfinished => ('?', " [no line feed]"),
            Voice::Verdict => ('!', ""),
        };
        let line = &self.log_mask.text(line);
        let seconds = self.started.elapsed().as_secs_f64();
        let entry = format!("{seconds:9.3} {sign} {line}{remark}\n");
        (self.listener)(voice, line, entry.trim_end());
        self.log.push(entry.as_bytes());
    }
}

/// Between SIGTERM and SIGKILL, for a tool whose time is up.
pub(super) fn grace(late: Late) -> Duration {
    match late {
        Late::Scale => Duration::from_millis(250),
        Late::Ignore => Duration::ZERO,
    }
}

pub(super) fn breach(limit: Limit, limits: &Limits) -> (Ending, String) {
    let size = |bytes: Option<u64>| ByteSize(bytes.unwrap_or_default());
    let count = Option::<u64>::unwrap_or_default;
    match limit {
        Limit::Memory => (
            Ending::Memory,
            format!("it used more than {} of memory", size(limits.memory_bytes)),
        ),
        Limit::Processes => (
            Ending::Processes,
            format!(
                "it had more than {} processes and threads",
                count(limits.processes)
            ),
        ),
        Limit::Files => (
            Ending::Disk,
            format!(
                "it made more than {} files, or nested them over 100 deep",
                count(limits.files)
            ),
        ),
        _ => (
            Ending::Disk,
            format!("it wrote more than {}", size(limits.disk_bytes)),
        ),
    }
}
