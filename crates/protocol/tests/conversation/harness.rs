//! The harness's machine against tools that behave, chatter and err.

use tiltyard_protocol::harness::Event::{Generated, Line, Prepared, Skipped, Violation};
use tiltyard_protocol::harness::{Event, Harness};
use tiltyard_protocol::{Challenge, Error, MAX_CLASSPATH_ENTRIES, MAX_LINE_BYTES};

use crate::{OPENING, subject};

fn started(classes: usize) -> Harness {
    Harness::start(&subject(), classes).unwrap().0
}

fn prepared(classpath: &[&str]) -> Event {
    let classpath = classpath.iter().map(Into::into).collect();
    Prepared { classpath }
}

fn stack() -> Challenge {
    Challenge::new("a.Stack", 10)
}

#[test]
fn a_conversation_has_as_many_challenges_as_announced() {
    let (mut harness, text) = Harness::start(&subject(), 2).unwrap();
    assert_eq!(text, format!("{OPENING}2\n"));
    let out_of_turn = |result| matches!(result, Err(Error::OutOfTurn { .. }));
    assert!(out_of_turn(harness.challenge(&stack())));
    assert_eq!(
        harness.receive(b"READY\n"),
        [Line("READY".into()), prepared(&[])]
    );
    for _ in 0..2 {
        assert_eq!(harness.challenge(&stack()).unwrap(), "10\na.Stack\n");
        assert!(out_of_turn(harness.challenge(&stack())));
        assert_eq!(
            harness.receive(b"READY\n"),
            [Line("READY".into()), Generated]
        );
    }
    assert!(out_of_turn(harness.challenge(&stack())));
}

#[test]
fn chatter_and_blanks_around_a_class_path_are_tolerated() {
    let output = b"\xffhi\nCLASSPATH \r\nlog\n  2\r\na b.jar\t\n\n7\nNOT READY\nREADY\r\n";
    let expected = [
        Skipped("\u{fffd}hi".into()),
        Line("CLASSPATH".into()),
        Skipped("log".into()),
        Line("  2".into()),
        Line("a b.jar".into()),
        Skipped(String::new()),
        Line("7".into()),
        Skipped("NOT READY".into()),
        Line("READY".into()),
        prepared(&["a b.jar", "7"]),
    ];
    assert_eq!(started(1).receive(output), expected);
}

#[test]
fn a_class_path_may_be_empty_or_as_long_as_the_limit() {
    for count in [0, MAX_CLASSPATH_ENTRIES] {
        let output = format!("CLASSPATH\n{count}\n{}READY\n", "a\n".repeat(count));
        let last = started(0).receive(output.as_bytes()).pop();
        assert_eq!(last, Some(prepared(&vec!["a"; count])));
    }
}

#[test]
fn a_class_path_that_cannot_be_completed_ends_the_conversation() {
    let overlong = format!("1\n{}", "x".repeat(MAX_LINE_BYTES + 1));
    let cases: [(&[u8], _, _); 9] = [
        (b"1000000000\n", "from 0 to 4096", "`1000000000`"),
        (b"4097\n", "from 0 to 4096", "`4097`"),
        (b"99999999999999999999999\n", "from 0 to 4096", "999`"),
        (b"-1\n", "from 0 to 4096", "`-1`"),
        (b"a.jar\nREADY\n", "the number of", "`READY`"),
        (b"2\na.jar\nREADY\n", "entry 2 of 2", "`READY`"),
        (b"1\n\xff.jar\n", "UTF-8", "`\u{fffd}.jar`"),
        (b"1\na\0b\n", "entry 1 of 1", "`a\\0b`"),
        (overlong.as_bytes(), "at most 4096 bytes", "xxx...`"),
    ];
    for (output, expected, arrived) in cases {
        let mut harness = started(1);
        harness.receive(b"CLASSPATH\n");
        let Some(Violation(error)) = harness.receive(output).pop() else {
            panic!("no violation for {}", output.escape_ascii());
        };
        let message = error.to_string();
        assert!(
            message.contains(expected) && message.ends_with(arrived),
            "{message}"
        );
        assert_eq!(harness.receive(b"\nREADY\nREADY"), []);
        assert_eq!(harness.close(), []);
    }
}

#[test]
fn a_ready_from_before_the_challenge_is_no_answer() {
    let mut harness = started(1);
    let early = || Skipped("READY".into());
    assert_eq!(harness.receive(b"READY\nREADY\nREADY").pop(), Some(early()));
    harness.challenge(&stack()).unwrap();
    assert_eq!(harness.receive(b"\n"), [early()]);
    assert_eq!(harness.receive(b"READY\n").pop(), Some(Generated));
}

#[test]
fn the_end_of_an_overlong_line_is_no_answer_and_hides_none() {
    let mut harness = started(1);
    harness.receive(format!("READY\n{}", "x".repeat(MAX_LINE_BYTES + 1)).as_bytes());
    harness.challenge(&stack()).unwrap();
    assert_eq!(harness.receive(b"READY\n"), []);
    assert_eq!(harness.receive(b"READY\n").pop(), Some(Generated));
}

#[test]
fn a_last_line_needs_no_line_feed() {
    let mut harness = started(1);
    assert_eq!(harness.receive(b"READY"), []);
    assert_eq!(harness.close().pop(), Some(prepared(&[])));
    // That the tool has gone is its own failure, not a mistake of the caller.
    assert!(harness.challenge(&stack()).is_ok());
    assert_eq!(harness.receive(b"READY\n"), []);
}

#[test]
fn an_early_end_is_no_violation() {
    let mut harness = started(1);
    harness.receive(b"CLASSPATH\n2\na.jar\n");
    assert_eq!(harness.close(), []);
    assert_eq!(harness.expecting(), "a class path entry");
}

#[test]
fn what_would_not_arrive_as_sent_is_refused() {
    let overlong = "x".repeat(MAX_LINE_BYTES + 1);
    let mut harness = started(1);
    harness.receive(b"READY\n");
    for text in ["a\nb", "a\rb", "a\0b", "a ", "", &overlong] {
        let mut subjects = [subject(), subject(), subject()];
        subjects[0].src = text.into();
        subjects[1].bin = text.into();
        subjects[2].classpath.push(text.into());
        let errors = subjects.map(|subject| Harness::start(&subject, 1).unwrap_err());
        let challenge = harness.challenge(&Challenge::new(text, 1)).unwrap_err();
        for error in errors.into_iter().chain([challenge]) {
            assert!(matches!(error, Error::Unencodable { .. }), "{error}");
        }
    }
    assert!(harness.challenge(&stack()).is_ok());

    let mut large = subject();
    large.classpath = vec!["a".into(); MAX_CLASSPATH_ENTRIES + 1];
    let error = Harness::start(&large, 1).unwrap_err();
    assert_eq!(error, Error::TooManyEntries { entries: 4097 });
}

#[test]
fn what_just_meets_the_limits_is_sent() {
    let longest = "x".repeat(MAX_LINE_BYTES);
    let mut large = subject();
    large.src = longest.as_str().into();
    large.classpath = vec!["a".into(); MAX_CLASSPATH_ENTRIES];
    let entries = "a\n".repeat(4096);
    assert_eq!(
        Harness::start(&large, 1).unwrap().1,
        format!("BENCHMARK\n{longest}\n/s/bin\n4096\n{entries}1\n")
    );
}

#[test]
fn a_line_that_trickles_in_is_given_up_at_the_limit() {
    let mut harness = started(1);
    for _ in 0..MAX_LINE_BYTES {
        assert_eq!(harness.receive(b"x"), []);
    }
    assert!(matches!(harness.receive(b"x")[..], [Skipped(_)]));
}
