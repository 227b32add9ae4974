//! How keywords, numbers, paths and names are written on a line, and read from one.

use std::str::FromStr;

use camino::Utf8PathBuf;
use nom::Parser;
use nom::bytes::complete::{is_not, tag};
use nom::character::complete::{digit1, one_of, space0};
use nom::combinator::{all_consuming, opt, recognize};
use nom::sequence::preceded;

use crate::lines::{BLANKS, Line, shown};
use crate::{Challenge, Error, MAX_CLASSPATH_ENTRIES, MAX_LINE_BYTES, Subject};

pub(crate) const BENCHMARK: &str = "BENCHMARK";
pub(crate) const CLASSPATH: &str = "CLASSPATH";
pub(crate) const READY: &str = "READY";

fn whole<'a>(
    line: &'a Line,
    parser: impl Parser<&'a str, Output = &'a str, Error = ()>,
) -> Option<&'a str> {
    let (_, output) = all_consuming(parser).parse(line.text()?).ok()?;
    Some(output)
}

pub(crate) fn is_keyword(line: &Line, keyword: &str) -> bool {
    whole(line, tag(keyword)).is_some()
}

/// An integer of any sign and size, which tells a wrong number from a line that is none.
pub(crate) fn numeral(line: &Line) -> Option<&str> {
    // Some `wc -l` pad their count on the left.
    let integer = recognize((opt(one_of("+-")), digit1));
    whole(line, preceded(space0, integer))
}

pub(crate) fn number<T: FromStr>(line: &Line) -> Option<T> {
    numeral(line)?.parse().ok()
}

/// The length of a class path.
pub(crate) fn entry_count(line: &Line) -> Result<usize, Error> {
    number(line)
        .filter(|&count| count <= MAX_CLASSPATH_ENTRIES)
        .ok_or_else(|| {
            let expected =
                format!("the number of class path entries, from 0 to {MAX_CLASSPATH_ENTRIES}");
            unexpected(expected, line)
        })
}

/// A path or a class name.
pub(crate) fn name(line: &Line) -> Option<&str> {
    whole(line, is_not("\r\0"))
}

pub(crate) fn unexpected(expected: impl Into<String>, line: &Line) -> Error {
    Error::Unexpected {
        expected: expected.into(),
        arrived: line.shown(),
    }
}

/// Steps 1 to 6.
pub(crate) fn encode_start(subject: &Subject, classes: usize) -> Result<String, Error> {
    let src = encodable(subject.src.as_str())?;
    let bin = encodable(subject.bin.as_str())?;
    let classpath = encode_classpath(&subject.classpath)?;
    Ok(format!("{BENCHMARK}\n{src}\n{bin}\n{classpath}{classes}\n"))
}

/// Steps 7 to 10.
pub(crate) fn encode_prepared(classpath: &[Utf8PathBuf]) -> Result<String, Error> {
    if classpath.is_empty() {
        return Ok(encode_ready());
    }
    if classpath.iter().any(|entry| entry.as_str() == READY) {
        return Err(Error::Unencodable {
            text: READY.to_owned(),
            reason: "it is a keyword; put `./` before it",
        });
    }
    let classpath = encode_classpath(classpath)?;
    Ok(format!("{CLASSPATH}\n{classpath}{READY}\n"))
}

/// Steps 11 and 12.
pub(crate) fn encode_challenge(challenge: &Challenge) -> Result<String, Error> {
    let class = encodable(&challenge.class)?;
    Ok(format!("{}\n{class}\n", challenge.budget_seconds))
}

/// Step 10 or 13.
pub(crate) fn encode_ready() -> String {
    format!("{READY}\n")
}

fn encode_classpath(classpath: &[Utf8PathBuf]) -> Result<String, Error> {
    let entries = classpath.len();
    if entries > MAX_CLASSPATH_ENTRIES {
        return Err(Error::TooManyEntries { entries });
    }
    let mut text = format!("{entries}\n");
    for entry in classpath {
        text.push_str(encodable(entry.as_str())?);
        text.push('\n');
    }
    Ok(text)
}

/// Passes exactly the texts that [`name`] would give back unchanged.
fn encodable(text: &str) -> Result<&str, Error> {
    let reason = if text.is_empty() {
        "it is empty"
    } else if text.contains(['\n', '\r']) {
        "it has a line break"
    } else if text.contains('\0') {
        "it has a NUL character"
    } else if text.ends_with(BLANKS) {
        "it ends in a blank, which the reader drops"
    } else if text.len() > MAX_LINE_BYTES {
        "it is longer than a line may be"
    } else {
        return Ok(text);
    };
    Err(Error::Unencodable {
        text: shown(text),
        reason,
    })
}
