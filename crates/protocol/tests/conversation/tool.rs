//! The tool's machine against harnesses that behave and err.

use tiltyard_protocol::tool::Event::{Challenged, Started, Violation};
use tiltyard_protocol::tool::{Event, Tool};
use tiltyard_protocol::{Challenge, Error};

use crate::{OPENING, subject};

fn hear(input: &str) -> Vec<Event> {
    let mut tool = Tool::new();
    let mut events = tool.receive(input.as_bytes());
    events.extend(tool.close());
    events
}

#[test]
fn line_ends_blanks_and_what_follows_the_last_class_change_nothing() {
    let input = format!("{OPENING}2\n10\na.A\n20\nb.B");
    let expected = [
        Started {
            subject: subject(),
            classes: 2,
        },
        Challenged(Challenge::new("a.A", 10)),
        Challenged(Challenge::new("b.B", 20)),
    ];
    assert_eq!(hear(&input), expected);
    assert_eq!(hear(&input.replace('\n', " \r\n\r\n")), expected);
    assert_eq!(hear(&format!("{input}\n30\nc.C\nbye")), expected);
}

#[test]
fn a_departure_says_what_was_expected() {
    let cases = [
        ("HELLO\nBENCHMARK\n", "`BENCHMARK`, but got `HELLO`"),
        (
            "BENCHMARK\ns\nb\n1000000000\n",
            "from 0 to 4096, but got `1000000000`",
        ),
        (
            "BENCHMARK\ns\nb\n0\n-1\n",
            "the number of classes, but got `-1`",
        ),
        (
            "BENCHMARK\ns\nb\n0\n1\n1.5\n",
            "whole seconds, but got `1.5`",
        ),
        (
            "BENCHMARK\ns\nb\n0\n1\n5\n",
            "a class name, but the other side closed its output",
        ),
    ];
    for (input, words) in cases {
        let Some(Violation(error)) = hear(input).pop() else {
            panic!("no violation for {input:?}");
        };
        assert!(error.to_string().ends_with(words), "{error}");
    }
}

#[test]
fn each_answer_is_given_once_and_in_turn() {
    let out_of_turn = |result| matches!(result, Err(Error::OutOfTurn { .. }));
    let mut tool = Tool::new();
    assert!(out_of_turn(tool.prepared(&[])));
    tool.receive(format!("{OPENING}1\n").as_bytes());
    assert!(out_of_turn(tool.generated()));
    let keyword = tool.prepared(&["READY".into()]);
    assert!(matches!(keyword, Err(Error::Unencodable { .. })));
    assert_eq!(tool.prepared(&[]).unwrap(), "READY\n");
    assert!(out_of_turn(tool.prepared(&[])));
    assert!(out_of_turn(tool.generated()));
    tool.receive(b"10\na.A\n");
    assert_eq!(tool.generated().unwrap(), "READY\n");
    assert!(out_of_turn(tool.generated()));
}
