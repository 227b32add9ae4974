//! The harness's side of the conversation, as a state machine.
//!
//! Real tools log to standard output, so a line that is not due is skipped. Only a `CLASSPATH`
//! section that cannot be completed is a violation.
//!
//! ```
//! use tiltyard_protocol::harness::{Event, Harness};
//! use tiltyard_protocol::{Challenge, Subject};
//!
//! let subject = Subject::new("/s/src".into(), "/s/bin".into(), vec!["/s/bin".into()]);
//! let (mut harness, text) = Harness::start(&subject, 1)?;
//! assert_eq!(text, "BENCHMARK\n/s/src\n/s/bin\n1\n/s/bin\n1\n");
//!
//! assert_eq!(harness.receive(b"warming up\nREA"), [Event::Skipped("warming up".into())]);
//! assert_eq!(harness.receive(b"DY\n").pop(), Some(Event::Prepared { classpath: vec![] }));
//!
//! assert_eq!(harness.challenge(&Challenge::new("a.Stack", 10))?, "10\na.Stack\n");
//! assert_eq!(harness.receive(b"READY\n").pop(), Some(Event::Generated));
//! # Ok::<(), tiltyard_protocol::Error>(())
//! ```

use std::mem;

use camino::Utf8PathBuf;

use crate::codec::{self, CLASSPATH, READY};
use crate::lines::{Line, Splitter};
use crate::{Challenge, Error, MAX_LINE_BYTES, Subject};

/// What the tool's output amounted to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A line that the protocol expected, for the log. What it completes follows it.
    Line(String),
    /// A line that the protocol does not expect there, cut if long, with control characters escaped.
    Skipped(String),
    /// Step 10: the tool awaits its first challenge.
    Prepared {
        /// The extra entries that its tests need, as sent: they may be relative.
        classpath: Vec<Utf8PathBuf>,
    },
    /// Step 13: the tests for the last challenge are written.
    Generated,
    /// The conversation cannot go on. No event follows this one.
    Violation(Error),
}

/// The harness's side of one conversation with one tool.
#[derive(Debug)]
pub struct Harness {
    splitter: Splitter,
    state: HarnessState,
    classpath: Vec<Utf8PathBuf>,
    classes_left: usize,
    /// The line in progress began before the challenge, so it cannot answer it.
    stale: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum HarnessState {
    Preparing,
    Count,
    Entries { count: usize },
    Ready,
    Idle,
    Generating,
    Broken,
}

impl Harness {
    /// Opens a conversation about `classes` classes, and returns the text of steps 1 to 6 to send.
    pub fn start(subject: &Subject, classes: usize) -> Result<(Self, String), Error> {
        let text = codec::encode_start(subject, classes)?;
        let harness = Self {
            splitter: Splitter::default(),
            state: HarnessState::Preparing,
            classpath: Vec::new(),
            classes_left: classes,
            stale: false,
        };
        Ok((harness, text))
    }

    /// Takes the next piece of the tool's output. How it is cut makes no difference.
    pub fn receive(&mut self, mut bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        while self.state != HarnessState::Broken
            && let Some(line) = self.splitter.next(&mut bytes)
        {
            self.take(&line, &mut events);
        }
        events
    }

    /// Takes the end of the tool's output, where a last line needs no line feed.
    ///
    /// An early end gives no [`Event::Violation`]: the tool crashed, and broke no rule.
    /// [`Self::expecting`] says what it still owed.
    pub fn close(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        if let Some(line) = self.splitter.close() {
            self.take(&line, &mut events);
        }
        events
    }

    /// Returns the text of steps 11 and 12 to send.
    ///
    /// It is due after [`Event::Prepared`] and each [`Event::Generated`], while classes are left.
    /// Nothing that was received before this call counts as the answer.
    pub fn challenge(&mut self, challenge: &Challenge) -> Result<String, Error> {
        if self.state != HarnessState::Idle || self.classes_left == 0 {
            return Err(Error::OutOfTurn {
                message: "a challenge",
            });
        }
        let text = codec::encode_challenge(challenge)?;
        self.state = HarnessState::Generating;
        self.classes_left -= 1;
        self.stale = self.splitter.is_mid_line();
        Ok(text)
    }

    /// What the tool should send next, in words that can follow "expected".
    pub fn expecting(&self) -> &'static str {
        match self.state {
            HarnessState::Preparing => "`CLASSPATH` or `READY`",
            HarnessState::Count => "the number of class path entries",
            HarnessState::Entries { .. } => "a class path entry",
            HarnessState::Ready => "`READY` after the class path",
            HarnessState::Generating => "`READY` after the tests are written",
            HarnessState::Idle | HarnessState::Broken => "nothing",
        }
    }

    fn take(&mut self, line: &Line, events: &mut Vec<Event>) {
        let before = self.state;
        let stale = mem::take(&mut self.stale);
        let next = if stale { Ok(None) } else { self.step(line) };
        match next {
            Ok(None) => events.push(Event::Skipped(line.shown())),
            Ok(Some(state)) => {
                self.state = state;
                events.push(Event::Line(line.text().unwrap_or_default().to_owned()));
                match (before, state) {
                    (HarnessState::Generating, HarnessState::Idle) => events.push(Event::Generated),
                    (_, HarnessState::Idle) => events.push(Event::Prepared {
                        classpath: mem::take(&mut self.classpath),
                    }),
                    _ => {}
                }
            }
            Err(error) => {
                self.state = HarnessState::Broken;
                events.push(Event::Violation(error));
            }
        }
    }

    /// The state that `line` leads to, or `None` if it is to be skipped.
    fn step(&mut self, line: &Line) -> Result<Option<HarnessState>, Error> {
        let ready = codec::is_keyword(line, READY);
        Ok(Some(match self.state {
            HarnessState::Preparing | HarnessState::Ready | HarnessState::Generating if ready => {
                HarnessState::Idle
            }
            HarnessState::Preparing if codec::is_keyword(line, CLASSPATH) => HarnessState::Count,
            // To skip a `READY` here would leave both sides waiting until the time is up.
            HarnessState::Count if ready || codec::numeral(line).is_some() => {
                self.awaiting(codec::entry_count(line)?)
            }
            HarnessState::Entries { count } if !line.is_blank() => {
                let Some(entry) = codec::name(line).filter(|_| !ready) else {
                    let number = self.classpath.len() + 1;
                    let expected = format!(
                        "class path entry {number} of {count} \
                         (a path in UTF-8, of at most {MAX_LINE_BYTES} bytes)"
                    );
                    return Err(codec::unexpected(expected, line));
                };
                self.classpath.push(entry.into());
                self.awaiting(count)
            }
            _ => return Ok(None),
        }))
    }

    fn awaiting(&self, count: usize) -> HarnessState {
        if self.classpath.len() < count {
            HarnessState::Entries { count }
        } else {
            HarnessState::Ready
        }
    }
}
