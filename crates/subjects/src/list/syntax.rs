//! The grammar of a list. Its depth is fixed, so nothing recurses, whatever the brackets.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_until, take_while1};
use nom::character::complete::{char, one_of};
use nom::combinator::{eof, not, opt, value};
use nom::error::{ErrorKind, ParseError};
use nom::multi::{fold_many0, many0, many0_count};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};
use tiltyard_files::excerpt;

use super::problem::{LocatedProblem, Problem};

/// `ID = { FIELD... }`
pub(super) struct ListEntry<'a> {
    pub(super) id: Token<'a>,
    pub(super) fields: Vec<KeyValues<'a>>,
}

/// `KEY = VALUE` or `KEY = ( VALUE, ... )`
pub(super) struct KeyValues<'a> {
    pub(super) key: Token<'a>,
    pub(super) values: Vec<Token<'a>>,
}

pub(super) struct Token<'a> {
    /// Without its quotes and escapes.
    pub(super) text: Cow<'a, str>,
    /// The file from this token on.
    pub(super) at: &'a str,
}

impl<'a> Token<'a> {
    pub(super) fn problem(&self, problem: Problem) -> LocatedProblem<'a> {
        LocatedProblem {
            at: self.at,
            problem,
        }
    }
}

/// The entries of a file; none if it holds only blanks and comments.
pub(super) fn parse(text: &str) -> Result<Vec<ListEntry<'_>>, LocatedProblem<'_>> {
    let stop = match list(text) {
        Ok((_, entries)) => return Ok(entries),
        Err(nom::Err::Error(stop) | nom::Err::Failure(stop)) => stop,
        Err(nom::Err::Incomplete(_)) => SyntaxError::from_error_kind("", ErrorKind::Eof),
    };
    let found = match stop.at.lines().next().map(str::trim_end) {
        None => "the end of the file".to_owned(),
        Some("") => "the end of the line".to_owned(),
        Some(line) => format!("`{}`", excerpt(line)),
    };
    Err(LocatedProblem {
        at: stop.at,
        problem: Problem::Syntax {
            expected: stop.expected,
            found,
        },
    })
}

/// Where parsing stopped, and what would have let it go on.
struct SyntaxError<'a> {
    at: &'a str,
    expected: &'static str,
}

impl<'a> ParseError<&'a str> for SyntaxError<'a> {
    fn from_error_kind(at: &'a str, _: ErrorKind) -> Self {
        Self {
            at,
            expected: "a list of benchmarks",
        }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

type Parsed<'a, T> = IResult<&'a str, T, SyntaxError<'a>>;

/// Makes a mismatch final. Every parser eats the blanks after itself, so `at` is the culprit.
fn require<'a, T>(
    expected: &'static str,
    mut parser: impl Parser<&'a str, Output = T, Error = SyntaxError<'a>>,
) -> impl FnMut(&'a str) -> Parsed<'a, T> {
    move |at| match parser.parse(at) {
        Err(nom::Err::Error(_)) => Err(nom::Err::Failure(SyntaxError { at, expected })),
        other => other,
    }
}

fn list(input: &str) -> Parsed<'_, Vec<ListEntry<'_>>> {
    let (input, ()) = blanks(input)?;
    if input.is_empty() {
        return Ok((input, Vec::new()));
    }
    let (input, (_, entries, _, _, _)) = (
        require("the `{` that opens a list of benchmarks", symbol("{")),
        many0(terminated(entry, separator)),
        require("an id, or the `}` that closes the list", symbol("}")),
        separator,
        require("nothing after the `}` that closes the list", eof),
    )
        .parse(input)?;
    Ok((input, entries))
}

fn entry(input: &str) -> Parsed<'_, ListEntry<'_>> {
    let (input, (id, _, _, fields, _)) = (
        token,
        require("`=` after the id", symbol("=")),
        require("the `{` that opens an entry", symbol("{")),
        many0(terminated(field, separator)),
        require("a key, or the `}` that closes the entry", symbol("}")),
    )
        .parse(input)?;
    Ok((input, ListEntry { id, fields }))
}

fn field(start: &str) -> Parsed<'_, KeyValues<'_>> {
    let (input, key) = token(start)?;
    let stop = |expected| {
        nom::Err::Failure(SyntaxError {
            at: start,
            expected,
        })
    };
    // Line ends are free, so these slips show only at a later token. Blame the key instead.
    let (input, _) = symbol("=")(input)
        .map_err(|_| stop("`KEY=VALUE`; put double quotes around a path with blanks"))?;
    if input.starts_with('{') {
        return Err(stop("a `}` before the next entry, and `( )` around lists"));
    }
    let single = terminated(token, not(char('='))).map(|value| vec![value]);
    match alt((items, single)).parse(input) {
        Ok((input, values)) => Ok((input, KeyValues { key, values })),
        Err(nom::Err::Error(_)) => Err(stop(
            "a value after `=`; put double quotes around one with any of `{}()=,;`",
        )),
        Err(failure) => Err(failure),
    }
}

fn items(input: &str) -> Parsed<'_, Vec<Token<'_>>> {
    let commas = || many0_count(symbol(","));
    let (mut input, _) = (symbol("("), commas()).parse(input)?;
    let mut items = Vec::new();
    while let (rest, Some(item)) = opt(token).parse(input)? {
        items.push(item);
        let (rest, count) = commas().parse(rest)?;
        input = rest;
        if count == 0 {
            break;
        }
    }
    let expected = "`,` between items or `)` after them; put double quotes around a path with \
                    blanks or any of `{}()=,;`";
    let (input, _) = require(expected, symbol(")"))(input)?;
    Ok((input, items))
}

fn separator(input: &str) -> Parsed<'_, ()> {
    value((), opt(symbol(",;"))).parse(input)
}

fn symbol<'a>(any_of: &'static str) -> impl FnMut(&'a str) -> Parsed<'a, char> {
    move |input| terminated(one_of(any_of), blanks).parse(input)
}

fn token(at: &str) -> Parsed<'_, Token<'_>> {
    // Taken as part of a path, other quotes would silently name the wrong file.
    require("a straight double quote, `\"`", not(one_of("'‘’“”„")))(at)?;
    let bare = take_while1(|c: char| !c.is_whitespace() && !"{}()=,;\"".contains(c));
    let text = alt((quoted.map(Cow::Owned), bare.map(Cow::Borrowed)));
    terminated(text, blanks)
        .map(|text| Token { text, at })
        .parse(at)
}

fn quoted(input: &str) -> Parsed<'_, String> {
    let escaped = alt((
        tag("\\"),
        tag("\""),
        value("\n", char('n')),
        value("\r", char('r')),
    ));
    let escape = preceded(
        char('\\'),
        require(r#"`"`, `n`, `r` or a second `\` after `\`"#, escaped),
    );
    let pieces = fold_many0(
        alt((is_not("\"\\\r\n"), escape)),
        String::new,
        |text, piece| text + piece,
    );
    let close = require("the `\"` that closes the quotation", char('"'));
    preceded(char('"'), terminated(pieces, close)).parse(input)
}

fn blanks(input: &str) -> Parsed<'_, ()> {
    let line_comment = preceded(
        alt((tag("#"), tag("//"))),
        take_till(|c| c == '\n' || c == '\r'),
    );
    let block_comment = preceded(
        tag("/*"),
        require(
            "a `*/` that closes the comment",
            terminated(take_until("*/"), tag("*/")),
        ),
    );
    let blank = alt((
        take_while1(char::is_whitespace),
        line_comment,
        block_comment,
    ));
    value((), many0_count(blank)).parse(input)
}
