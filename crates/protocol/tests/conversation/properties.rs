//! What holds for any input, cut in any way.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tiltyard_protocol::harness::{self, Harness};
use tiltyard_protocol::tool::{self, Tool};
use tiltyard_protocol::{Challenge, MAX_LINE_BYTES, Subject, Utf8PathBuf};

use crate::{OPENING, subject};

/// Arbitrary bytes, mixed with enough of the protocol to reach every state.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    const WORDS: &[&str] = &[
        OPENING,
        "CLASSPATH\n",
        "READY\n",
        "READY",
        "0\n",
        "1\n",
        "2\r\n",
        "-1\n",
        "é.jar \n",
        "\n",
    ];
    let fragment = prop_oneof![
        8 => select(WORDS).prop_map(|word| word.as_bytes().to_vec()),
        2 => vec(any::<u8>(), 0..12),
        1 => (MAX_LINE_BYTES - 2..MAX_LINE_BYTES + 3).prop_map(|length| vec![b'x'; length]),
    ];
    (select(&["", "CLASSPATH\n", OPENING]), vec(fragment, 0..16))
        .prop_map(|(start, fragments)| [start.as_bytes(), &fragments.concat()].concat())
}

fn pieces<'a>(mut bytes: &'a [u8], cuts: &[Index]) -> Vec<&'a [u8]> {
    let mut pieces = Vec::new();
    for cut in cuts {
        let (piece, rest) = bytes.split_at(cut.index(bytes.len() + 1));
        pieces.push(piece);
        bytes = rest;
    }
    pieces.push(bytes);
    pieces
}

fn harness_events(pieces: &[&[u8]]) -> Vec<harness::Event> {
    let (mut harness, _) = Harness::start(&subject(), 1).unwrap();
    let mut events: Vec<_> = pieces
        .iter()
        .flat_map(|piece| harness.receive(piece))
        .collect();
    events.extend(harness.close());
    events
}

fn tool_events(pieces: &[&[u8]]) -> Vec<tool::Event> {
    let mut tool = Tool::new();
    let mut events: Vec<_> = pieces
        .iter()
        .flat_map(|piece| tool.receive(piece))
        .collect();
    events.extend(tool.close());
    events
}

const NAME: &str = r"[^\x00\r\n]{0,12}[a-z0-9é]";

fn path() -> impl Strategy<Value = Utf8PathBuf> {
    NAME.prop_map(Into::into)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_split_gives_the_same_events(bytes in noise(), cuts in vec(any::<Index>(), 1..8)) {
        for pieces in [pieces(&bytes, &cuts), bytes.chunks(1).collect()] {
            prop_assert_eq!(harness_events(&pieces), harness_events(&[&bytes]));
            prop_assert_eq!(tool_events(&pieces), tool_events(&[&bytes]));
        }
    }

    #[test]
    fn nothing_follows_a_violation(bytes in noise()) {
        let mut before_last = harness_events(&[&bytes]).into_iter().rev().skip(1);
        prop_assert!(!before_last.any(|event| matches!(event, harness::Event::Violation(_))));
        let mut before_last = tool_events(&[&bytes]).into_iter().rev().skip(1);
        prop_assert!(!before_last.any(|event| matches!(event, tool::Event::Violation(_))));
    }

    #[test]
    fn each_side_hears_what_the_other_said(
        (src, bin, classpath) in (path(), path(), vec(path(), 0..4)),
        extra in vec(path(), 0..4),
        challenges in vec((NAME, any::<u32>()), 0..4),
    ) {
        let subject = Subject::new(src, bin, classpath);
        let classes = challenges.len();
        let (mut harness, text) = Harness::start(&subject, classes)?;
        let mut tool = Tool::new();
        prop_assert_eq!(tool.receive(text.as_bytes()), [tool::Event::Started { subject, classes }]);
        let last = harness.receive(tool.prepared(&extra)?.as_bytes()).pop();
        prop_assert_eq!(last, Some(harness::Event::Prepared { classpath: extra }));
        for (class, budget) in challenges {
            let challenge = Challenge::new(class, budget);
            let heard = tool.receive(harness.challenge(&challenge)?.as_bytes());
            prop_assert_eq!(heard, [tool::Event::Challenged(challenge)]);
            let last = harness.receive(tool.generated()?.as_bytes()).pop();
            prop_assert_eq!(last, Some(harness::Event::Generated));
        }
        prop_assert_eq!(tool.close(), []);
    }
}
