//! Both sides over [`Read`] and [`Write`], for programs that can simply wait.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use camino::Utf8PathBuf;

use crate::harness::{self, Harness};
use crate::tool::{self, Tool};
use crate::{Challenge, Subject};

const READ_BYTES: usize = 8192;

/// Why a blocking call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One side left the protocol.
    #[error(transparent)]
    Protocol(#[from] crate::Error),
    /// Reading or writing failed.
    #[error("cannot talk to the other side")]
    Io(#[from] io::Error),
}

/// A tool's conversation with its harness, usually over standard input and output.
///
/// ```
/// use tiltyard_protocol::blocking::ToolSide;
///
/// let input = "BENCHMARK\n/s/src\n/s/bin\n0\n1\n10\na.Stack\n";
/// let mut output = Vec::new();
///
/// let mut tool = ToolSide::accept(input.as_bytes(), &mut output)?;
/// assert_eq!(tool.subject().bin, "/s/bin");
/// tool.prepared(&[])?;
/// while let Some(challenge) = tool.next_challenge()? {
///     assert_eq!(challenge.class, "a.Stack");
///     // Write the tests into temp/testcases/ here.
///     tool.generated()?;
/// }
/// assert_eq!(output, b"READY\nREADY\n");
/// # Ok::<(), tiltyard_protocol::blocking::Error>(())
/// ```
#[derive(Debug)]
pub struct ToolSide<R, W> {
    input: R,
    output: W,
    tool: Tool,
    events: VecDeque<tool::Event>,
    subject: Subject,
    classes_left: usize,
    owes_answer: bool,
}

impl<R: Read, W: Write> ToolSide<R, W> {
    /// Waits for steps 1 to 6.
    pub fn accept(input: R, output: W) -> Result<Self, Error> {
        let mut side = Self {
            input,
            output,
            tool: Tool::new(),
            events: VecDeque::new(),
            subject: Subject::default(),
            classes_left: 0,
            owes_answer: true,
        };
        (side.subject, side.classes_left) = side.wait(|event| match event {
            tool::Event::Started { subject, classes } => Some((subject, classes)),
            _ => None,
        })?;
        Ok(side)
    }

    /// The code under test.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// Ends preparation, naming the extra class path entries that the tests will need.
    pub fn prepared(&mut self, classpath: &[Utf8PathBuf]) -> Result<(), Error> {
        let text = self.tool.prepared(classpath)?;
        self.owes_answer = false;
        send(&mut self.output, &text)
    }

    /// Waits for the next challenge; `None` after the last.
    ///
    /// Fails while a [`Self::prepared`] or [`Self::generated`] is owed, since both sides would wait.
    pub fn next_challenge(&mut self) -> Result<Option<Challenge>, Error> {
        if self.owes_answer {
            return Err(crate::Error::AnswerOwed.into());
        }
        if self.classes_left == 0 {
            return Ok(None);
        }
        let challenge = self.wait(|event| match event {
            tool::Event::Challenged(challenge) => Some(challenge),
            _ => None,
        })?;
        self.classes_left -= 1;
        self.owes_answer = true;
        Ok(Some(challenge))
    }

    /// Says that the tests for the current challenge are written.
    pub fn generated(&mut self) -> Result<(), Error> {
        // `Tool` alone would accept an answer to a challenge that the caller has not yet seen.
        if !self.owes_answer {
            let message = "the `READY` that ends a challenge";
            return Err(crate::Error::OutOfTurn { message }.into());
        }
        let text = self.tool.generated()?;
        self.owes_answer = false;
        send(&mut self.output, &text)
    }

    fn wait<T>(&mut self, wanted: impl Fn(tool::Event) -> Option<T>) -> Result<T, Error> {
        let mut buffer = [0; READ_BYTES];
        loop {
            while let Some(event) = self.events.pop_front() {
                if let tool::Event::Violation(error) = &event {
                    // The violation stays queued, so that a caller who tries again fails again and does not hang.
                    let error = error.clone();
                    self.events.push_front(event);
                    return Err(error.into());
                }
                if let Some(found) = wanted(event) {
                    return Ok(found);
                }
            }
            self.events
                .extend(match read(&mut self.input, &mut buffer)? {
                    [] => self.tool.close(),
                    bytes => self.tool.receive(bytes),
                });
        }
    }
}

/// A harness's conversation with a tool that it trusts, as in the tool's own tests.
///
/// It keeps no log and has no deadline. A contest needs both, and drives a [`Harness`] itself.
///
/// ```
/// use tiltyard_protocol::Subject;
/// use tiltyard_protocol::blocking::HarnessSide;
///
/// let subject = Subject::new("/s/src".into(), "/s/bin".into(), vec![]);
/// let answer = "CLASSPATH\n1\nrt.jar\nREADY\n";
/// let harness = HarnessSide::prepare(answer.as_bytes(), std::io::sink(), &subject, 0)?;
/// assert_eq!(harness.classpath(), ["rt.jar"]);
/// # Ok::<(), tiltyard_protocol::blocking::Error>(())
/// ```
#[derive(Debug)]
pub struct HarnessSide<R, W> {
    input: R,
    output: W,
    harness: Harness,
    classpath: Vec<Utf8PathBuf>,
}

impl<R: Read, W: Write> HarnessSide<R, W> {
    /// Sends steps 1 to 6 to `output`, and waits on `input` until the tool is ready.
    pub fn prepare(input: R, output: W, subject: &Subject, classes: usize) -> Result<Self, Error> {
        let (harness, text) = Harness::start(subject, classes)?;
        let mut side = Self {
            input,
            output,
            harness,
            classpath: Vec::new(),
        };
        side.ask(&text)?;
        Ok(side)
    }

    /// The extra entries that the tool's tests need.
    pub fn classpath(&self) -> &[Utf8PathBuf] {
        &self.classpath
    }

    /// Sets a challenge, and waits until the tool has written its tests.
    pub fn challenge(&mut self, challenge: &Challenge) -> Result<(), Error> {
        let text = self.harness.challenge(challenge)?;
        self.ask(&text)
    }

    fn ask(&mut self, text: &str) -> Result<(), Error> {
        send(&mut self.output, text)?;
        let mut buffer = [0; READ_BYTES];
        loop {
            let bytes = read(&mut self.input, &mut buffer)?;
            let events = match bytes {
                [] => self.harness.close(),
                _ => self.harness.receive(bytes),
            };
            for event in events {
                match event {
                    harness::Event::Line(_) | harness::Event::Skipped(_) => {}
                    harness::Event::Prepared { classpath } => {
                        self.classpath = classpath;
                        return Ok(());
                    }
                    harness::Event::Generated => return Ok(()),
                    harness::Event::Violation(error) => return Err(error.into()),
                }
            }
            if bytes.is_empty() {
                let expected = self.harness.expecting();
                return Err(crate::Error::Closed { expected }.into());
            }
        }
    }
}

fn send(output: &mut impl Write, text: &str) -> Result<(), Error> {
    output.write_all(text.as_bytes())?;
    Ok(output.flush()?)
}

/// The next piece of input; empty at its end.
fn read<'a>(input: &mut impl Read, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    loop {
        match input.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.map(|length| &buffer[..length]),
        }
    }
}
