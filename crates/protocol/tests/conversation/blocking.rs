//! The blocking adapters, over real pipes and against misuse.

use std::io::{self, BufWriter, ErrorKind, Read};
use std::thread;

use tiltyard_protocol::Challenge;
use tiltyard_protocol::blocking::{Error, HarnessSide, ToolSide};

use crate::{OPENING, subject};

#[test]
fn both_sides_talk_over_buffered_pipes() {
    let (tool_in, harness_out) = io::pipe().unwrap();
    let (harness_in, tool_out) = io::pipe().unwrap();
    let tool = thread::spawn(move || {
        let mut tool = ToolSide::accept(tool_in, BufWriter::new(tool_out)).unwrap();
        assert_eq!(tool.subject(), &subject());
        tool.prepared(&["rt.jar".into()]).unwrap();
        let mut heard = Vec::new();
        while let Some(challenge) = tool.next_challenge().unwrap() {
            heard.push(challenge);
            tool.generated().unwrap();
        }
        heard
    });
    let challenges = [Challenge::new("a.A", 1), Challenge::new("b.B", 2)];
    let output = BufWriter::new(harness_out);
    let mut harness = HarnessSide::prepare(harness_in, output, &subject(), 2).unwrap();
    assert_eq!(harness.classpath(), ["rt.jar"]);
    for challenge in &challenges {
        harness.challenge(challenge).unwrap();
    }
    assert_eq!(tool.join().unwrap(), challenges);
}

#[test]
fn a_tool_that_stops_or_errs_is_an_error() {
    let failure = |output: &str| {
        let result = HarnessSide::prepare(output.as_bytes(), io::sink(), &subject(), 1);
        result.unwrap_err().to_string()
    };
    assert_eq!(
        failure("oops\n"),
        "expected `CLASSPATH` or `READY`, but the other side closed its output"
    );
    assert!(failure("CLASSPATH\n-1\n").ends_with("but got `-1`"));
}

#[test]
fn misuse_and_an_early_end_fail_rather_than_hang() {
    let input = format!("{OPENING}2\n10\na.A\n");
    let mut tool = ToolSide::accept(input.as_bytes(), io::sink()).unwrap();
    assert!(tool.next_challenge().is_err());
    tool.prepared(&[]).unwrap();
    assert!(tool.generated().is_err());
    assert_eq!(tool.next_challenge().unwrap().unwrap().class, "a.A");
    assert!(tool.next_challenge().is_err());
    tool.generated().unwrap();
    for _ in 0..2 {
        let message = tool.next_challenge().unwrap_err().to_string();
        assert!(message.ends_with("closed its output"), "{message}");
    }
}

/// Fails once, and then has nothing more.
struct Hiccup(Option<ErrorKind>);

impl Read for Hiccup {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), |kind| Err(kind.into()))
    }
}

#[test]
fn a_read_is_tried_again_after_a_signal_and_after_nothing_else() {
    let accept = |kind| {
        let input = (OPENING.as_bytes().chain(Hiccup(Some(kind)))).chain(&b"0\n"[..]);
        ToolSide::accept(input, io::sink()).map(|tool| tool.subject().clone())
    };
    assert_eq!(accept(ErrorKind::Interrupted).unwrap(), subject());
    let broken = accept(ErrorKind::BrokenPipe);
    assert!(matches!(broken, Err(Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe));
}
