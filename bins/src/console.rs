//! The terminal: results on standard output, progress and warnings on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use tiltyard_results::{Event, Progress};

static OUTPUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Prints a result. A reader that has gone, as `head` does, is no failure.
pub(crate) fn say(text: impl Display) {
    if let Err(cause) = writeln!(io::stdout(), "{text}")
        && cause.kind() != io::ErrorKind::BrokenPipe
    {
        OUTPUT_ERROR.get_or_init(|| cause);
    }
}

/// Fails if a result was lost, as on a full disk.
pub(crate) fn check_output_written() -> anyhow::Result<()> {
    match OUTPUT_ERROR.get() {
        Some(cause) => anyhow::bail!("cannot write to standard output: {cause}"),
        None => Ok(()),
    }
}

/// Prints a message.
pub(crate) fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// A line without control characters. A tool's words must not reach the terminal as commands.
pub(crate) fn printable(line: &str) -> String {
    line.replace(char::is_control, " ")
}

/// Runs a step with its events drawn as a bar, or as plain lines when nobody watches.
pub(crate) fn with_progress<T>(step: impl FnOnce(Progress<'_>) -> T) -> T {
    let display = Mutex::new(ProgressDisplay {
        bar: ProgressBar::hidden(),
        running: Vec::new(),
    });
    step(&|event| {
        let mut display = display.lock().unwrap_or_else(PoisonError::into_inner);
        display.show(&event);
    })
}

struct ProgressDisplay {
    bar: ProgressBar,
    running: Vec<String>,
}

impl ProgressDisplay {
    fn show(&mut self, event: &Event<'_>) {
        match *event {
            Event::Waiting(what) => self.print(&format!("{what} ...")),
            Event::Warning(what) => self.print(&format!("warning: {what}")),
            Event::Stage(name, total) => self.begin(name, total),
            Event::Started(name) => self.running.push(name.into()),
            Event::Finished(name, remark) => self.finish(name, remark),
            _ => {}
        }
        self.bar.set_message(self.running.join(", "));
    }

    fn begin(&mut self, name: &str, total: usize) {
        let write_left = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let _ = out.write_str(&time_left(state.elapsed(), state.pos(), state.len()));
        };
        let template = "{prefix} [{bar:24}] {pos}/{len}{left} {wide_msg}";
        let style = ProgressStyle::with_template(template)
            .unwrap_or_else(|_| ProgressStyle::default_bar())
            .with_key("left", write_left)
            .progress_chars("=> ");
        self.bar = ProgressBar::new(total as u64)
            .with_style(style)
            .with_prefix(name.to_owned())
            .with_finish(ProgressFinish::AndClear);
        self.bar.enable_steady_tick(Duration::from_millis(500));
    }

    fn finish(&mut self, name: &str, remark: Option<&str>) {
        self.running.retain(|other| other != name);
        self.bar.inc(1);
        if let Some(remark) = remark {
            self.print(&format!("{name}: {remark}"));
        }
        let stage = self.bar.prefix();
        let done = self.bar.position();
        let total = self.bar.length();
        let elapsed = self.bar.elapsed();
        if Some(done) == total {
            self.bar.finish_and_clear();
            note(format_args!("{stage}: {done} done in {elapsed:.1?}"));
        } else if self.bar.is_hidden() {
            let left = time_left(elapsed, done, total);
            let total = total.unwrap_or(done);
            note(format_args!("{stage}: {done}/{total} ({name}){left}"));
        }
    }

    fn print(&self, text: &str) {
        let lines = Vec::from_iter(text.split('\n').map(printable));
        self.bar.suspend(|| note(lines.join("\n")));
    }
}

/// By the mean so far: runs end in bursts, which an estimate from the recent rate follows wildly.
fn time_left(elapsed: Duration, done: u64, total: Option<u64>) -> String {
    match total {
        Some(total) if done > 0 => {
            let left = elapsed.mul_f64(total.saturating_sub(done) as f64 / done as f64);
            format!(", about {} left", HumanDuration(left))
        }
        _ => String::new(),
    }
}
