//! The tool's side of the conversation, as a state machine.
//!
//! A harness writes no log lines here, so any line that is neither due nor blank is a violation.
//! Challenges may arrive before their turn, so that a tool can be tried on a file of input.
//!
//! ```
//! use tiltyard_protocol::Challenge;
//! use tiltyard_protocol::tool::{Event, Tool};
//!
//! let mut tool = Tool::new();
//! let events = tool.receive(b"BENCHMARK\n/s/src\n/s/bin\n0\n1\n");
//! assert!(matches!(events[..], [Event::Started { classes: 1, .. }]));
//! assert_eq!(tool.prepared(&["rt.jar".into()])?, "CLASSPATH\n1\nrt.jar\nREADY\n");
//!
//! let events = tool.receive(b"10\na.Stack\n");
//! assert_eq!(events, [Event::Challenged(Challenge::new("a.Stack", 10))]);
//! assert_eq!(tool.generated()?, "READY\n");
//! # Ok::<(), tiltyard_protocol::Error>(())
//! ```

use std::mem;

use camino::Utf8PathBuf;

use crate::codec::{self, BENCHMARK};
use crate::lines::{Line, Splitter};
use crate::{Challenge, Error, Subject};

/// What the harness's output amounted to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Steps 1 to 6. Answer with [`Tool::prepared`].
    Started {
        /// The code under test.
        subject: Subject,
        /// How many challenges will follow.
        classes: usize,
    },
    /// Steps 11 and 12. Answer with [`Tool::generated`].
    Challenged(Challenge),
    /// The conversation cannot go on. No event follows this one.
    Violation(Error),
}

/// The tool's side of one conversation.
#[derive(Debug, Default)]
pub struct Tool {
    splitter: Splitter,
    state: ToolState,
    subject: Subject,
    /// How many of [`Event::Started`] and [`Event::Challenged`] were given out, and answered.
    asked: usize,
    answered: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum ToolState {
    #[default]
    Benchmark,
    Src,
    Bin,
    Count,
    Entries {
        count: usize,
    },
    Classes,
    Budget {
        left: usize,
    },
    Class {
        left: usize,
        budget: u32,
    },
    Over,
}

impl Tool {
    /// A tool that has heard nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next piece of the harness's output. How it is cut makes no difference.
    pub fn receive(&mut self, mut bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        while self.state != ToolState::Over
            && let Some(line) = self.splitter.next(&mut bytes)
        {
            events.extend(self.take(&line));
        }
        events
    }

    /// Takes the end of the harness's output, where a last line needs no line feed.
    ///
    /// An end before the last challenge is a violation.
    pub fn close(&mut self) -> Vec<Event> {
        let last = self.splitter.close();
        let mut events = Vec::from_iter(last.and_then(|line| self.take(&line)));
        if self.state != ToolState::Over {
            let expected = self.expecting();
            events.push(Event::Violation(Error::Closed { expected }));
            self.state = ToolState::Over;
        }
        events
    }

    /// Returns the text of steps 7 to 10 to send, with the extra entries that the tests need.
    pub fn prepared(&mut self, classpath: &[Utf8PathBuf]) -> Result<String, Error> {
        if self.asked == 0 || self.answered > 0 {
            return Err(Error::OutOfTurn {
                message: "the `READY` that ends preparation",
            });
        }
        let text = codec::encode_prepared(classpath)?;
        self.answered += 1;
        Ok(text)
    }

    /// Returns the text of step 13 to send, for the oldest challenge without an answer.
    pub fn generated(&mut self) -> Result<String, Error> {
        if self.answered == 0 || self.answered == self.asked {
            return Err(Error::OutOfTurn {
                message: "the `READY` that ends a challenge",
            });
        }
        self.answered += 1;
        Ok(codec::encode_ready())
    }

    /// What the harness should send next, in words that can follow "expected".
    pub fn expecting(&self) -> &'static str {
        match self.state {
            ToolState::Benchmark => "`BENCHMARK`",
            ToolState::Src => "the folder of the sources",
            ToolState::Bin => "the folder of the compiled classes",
            ToolState::Count => "the number of class path entries",
            ToolState::Entries { .. } => "a class path entry",
            ToolState::Classes => "the number of classes",
            ToolState::Budget { .. } => "a budget in whole seconds",
            ToolState::Class { .. } => "a class name",
            ToolState::Over => "nothing",
        }
    }

    fn take(&mut self, line: &Line) -> Option<Event> {
        if line.is_blank() {
            return None;
        }
        match self.step(line) {
            Ok((state, event)) => {
                self.state = state;
                self.asked += usize::from(event.is_some());
                event
            }
            Err(error) => {
                self.state = ToolState::Over;
                Some(Event::Violation(error))
            }
        }
    }

    fn step(&mut self, line: &Line) -> Result<(ToolState, Option<Event>), Error> {
        let expected = self.expecting();
        let unexpected = || codec::unexpected(expected, line);
        let name = || codec::name(line).ok_or_else(unexpected);
        let state = match self.state {
            ToolState::Benchmark if codec::is_keyword(line, BENCHMARK) => ToolState::Src,
            ToolState::Benchmark | ToolState::Over => return Err(unexpected()),
            ToolState::Src => {
                self.subject.src = name()?.into();
                ToolState::Bin
            }
            ToolState::Bin => {
                self.subject.bin = name()?.into();
                ToolState::Count
            }
            ToolState::Count => self.awaiting_entries(codec::entry_count(line)?),
            ToolState::Entries { count } => {
                self.subject.classpath.push(name()?.into());
                self.awaiting_entries(count)
            }
            ToolState::Classes => {
                let classes = codec::number(line).ok_or_else(unexpected)?;
                let subject = mem::take(&mut self.subject);
                let event = Event::Started { subject, classes };
                return Ok((awaiting_challenges(classes), Some(event)));
            }
            ToolState::Budget { left } => {
                let budget = codec::number(line).ok_or_else(unexpected)?;
                ToolState::Class { left, budget }
            }
            ToolState::Class { left, budget } => {
                let event = Event::Challenged(Challenge::new(name()?, budget));
                return Ok((awaiting_challenges(left - 1), Some(event)));
            }
        };
        Ok((state, None))
    }

    fn awaiting_entries(&self, count: usize) -> ToolState {
        if self.subject.classpath.len() < count {
            ToolState::Entries { count }
        } else {
            ToolState::Classes
        }
    }
}

fn awaiting_challenges(left: usize) -> ToolState {
    match left {
        0 => ToolState::Over,
        _ => ToolState::Budget { left },
    }
}
