//! What is noted while a driver works: the log, what its processes used, and how it ended.

use std::time::{Duration, Instant};

use bytesize::ByteSize;
use camino::Utf8PathBuf;
use tiltyard_results::{Ending, Late};
use tiltyard_supervisor::{Capture, Limit, Limits, Mask, Outcome};

use crate::secrets::Secrets;

/// We look at the clock at least this often, to notice if we were suspended.
pub(crate) const CLOCK_CHECK: Duration = Duration::from_millis(100);

/// If Tiltyard is away for longer, as after Ctrl-Z, the measured times are not the tool's.
const LONGEST_ABSENCE: Duration = Duration::from_secs(2);

/// Where a line of the log comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogSource {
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
    /// The harness, saying how the run ended.
    Ending,
}

/// Gets each line as it is logged: its source, the line, and its entry in the log.
pub type LogListener<'a> = &'a (dyn Fn(LogSource, &str, &str) + Sync);

pub(crate) struct RunLog<'a> {
    /// Set by the first thing that goes wrong. With `Ok` it is only a remark.
    pub(crate) failure: Option<(Ending, String)>,
    /// What the tool says that its tests need.
    pub(crate) classpath: Vec<Utf8PathBuf>,
    pub(crate) cpu: Option<Duration>,
    pub(crate) peak_memory: Option<u64>,
    /// The longest that we did not listen while a clock ran.
    pub(crate) longest_absence: Duration,
    /// Becomes `log.txt`.
    pub(crate) lines: Capture,
    /// Becomes `log_detailed.txt`.
    pub(crate) errors: Capture,
    pub(crate) mask: &'a Mask,
    pub(crate) log_mask: &'a Mask,
    listener: LogListener<'a>,
    started: Instant,
}

impl<'a> RunLog<'a> {
    pub(crate) fn open(
        output_bytes: usize,
        secrets: &'a Secrets,
        listener: LogListener<'a>,
    ) -> Self {
        Self {
            failure: None,
            classpath: Vec::new(),
            cpu: None,
            peak_memory: None,
            longest_absence: Duration::ZERO,
            lines: Capture::new(output_bytes),
            // With room for the line that says how much of one process's output was left out.
            errors: Capture::new(output_bytes.saturating_add(100)),
            started: Instant::now(),
            mask: &secrets.mask,
            log_mask: &secrets.log_mask,
            listener,
        }
    }

    pub(crate) fn ending(&self) -> Ending {
        self.failure
            .as_ref()
            .map_or(Ending::Ok, |&(ending, _)| ending)
    }

    /// The ending in words, if there is anything to say.
    pub(crate) fn detail(&self) -> Option<String> {
        self.failure.as_ref().map(|(_, detail)| detail.clone())
    }

    /// Whether Tiltyard was suspended or starved while the tool's clock ran.
    pub(crate) fn was_suspended(&self) -> bool {
        self.longest_absence > LONGEST_ABSENCE
    }

    /// Adds a process that has ended.
    pub(crate) fn add_process(&mut self, outcome: &Outcome) {
        self.cpu = outcome.cpu.map(|cpu| cpu + self.cpu.unwrap_or_default());
        self.peak_memory = self.peak_memory.max(outcome.peak_memory);
        let output = self.log_mask.text(&outcome.output.text());
        self.errors.push(output.as_bytes());
    }

    pub(crate) fn note(&mut self, source: LogSource, line: &str) {
        let (sign, remark) = match source {
            LogSource::Harness => ('>', ""),
            LogSource::Command => ('$', ""),
            LogSource::Tool => ('<', ""),
            LogSource::Skipped => ('?', ""),
            LogSource::Unfinished => ('?', " [no line feed]"),
            LogSource::Ending => ('!', ""),
        };
        let line = &self.log_mask.text(line);
        let seconds = self.started.elapsed().as_secs_f64();
        let entry = format!("{seconds:9.3} {sign} {line}{remark}\n");
        (self.listener)(source, line, entry.trim_end());
        self.lines.push(entry.as_bytes());
    }
}

/// The time between SIGTERM and SIGKILL, for a tool whose time is up.
pub(crate) fn grace(late: Late) -> Duration {
    match late {
        Late::Scale => Duration::from_millis(250),
        Late::Ignore => Duration::ZERO,
    }
}

/// The ending of a run that went beyond `limit`, and the same in words.
pub(crate) fn limit_ending(limit: Limit, limits: &Limits) -> (Ending, String) {
    let memory = ByteSize(limits.memory_bytes.unwrap_or_default());
    let disk = ByteSize(limits.disk_bytes.unwrap_or_default());
    let processes = limits.processes.unwrap_or_default();
    let files = limits.files.unwrap_or_default();
    match limit {
        Limit::Memory => (
            Ending::Memory,
            format!("it used more than {memory} of memory"),
        ),
        Limit::Processes => (
            Ending::Processes,
            format!("it had more than {processes} processes and threads"),
        ),
        Limit::Files => (
            Ending::Disk,
            format!("it made more than {files} files, or nested them over 100 deep"),
        ),
        _ => (Ending::Disk, format!("it wrote more than {disk}")),
    }
}
