//! What a check remembers of the conversation, however long that is.

use tiltyard_driver::LogSource;

/// How many lines that the protocol does not expect are shown.
const MOST_SHOWN: usize = 20;

#[derive(Default)]
pub(super) struct ConversationNotes {
    /// How many `READY`s were accepted.
    pub(super) answers: usize,
    pub(super) skipped: usize,
    /// Whether the tool was spoken to in the runtool protocol, or has a runtool to be.
    pub(super) is_protocol: bool,
    /// The last skipped line since the last answer that looks like a keyword.
    pub(super) near_miss: Option<String>,
    /// A line that had no line feed when the time was up.
    pub(super) unfinished: Option<String>,
    /// A `CLASSPATH` was skipped.
    pub(super) stray_classpath: Option<String>,
}

impl ConversationNotes {
    pub(super) fn note(&mut self, source: LogSource, line: &str, entry: &str, echo: &dyn Fn(&str)) {
        match source {
            LogSource::Tool if line == "READY" => {
                self.answers += 1;
                self.near_miss = None;
            }
            LogSource::Harness => self.is_protocol = true,
            LogSource::Command => self.is_protocol = false,
            LogSource::Unfinished => self.unfinished = Some(line.into()),
            LogSource::Skipped => {
                self.skipped += 1;
                if line.to_ascii_uppercase().contains("READY") {
                    self.near_miss = Some(line.into());
                } else if line.trim().eq_ignore_ascii_case("CLASSPATH")
                    || line.starts_with("CLASSPATH ")
                {
                    self.stray_classpath = Some(line.into());
                }
                if self.skipped == MOST_SHOWN + 1 {
                    echo("          ? [more such lines are not shown]");
                }
                if self.skipped > MOST_SHOWN {
                    return;
                }
            }
            _ => {}
        }
        echo(entry);
    }
}
