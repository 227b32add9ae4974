//! Finding the result in what a trial prints, however much that is.

use serde_json::{Map, Value};

use crate::formats::result::Reported;
use crate::json::without_trailing_commas;

type Object = Map<String, Value>;

/// A result of up to this size is found anywhere on standard output.
pub(super) const LONGEST_RESULT: usize = 4 << 20;

/// A stream, of which only the results and the latest part are kept.
#[derive(Default)]
pub(super) struct Output {
    latest: Vec<u8>,
    /// Whether `latest` has lost its beginning.
    overflowed: bool,
    first_marked: Option<Object>,
    last_line: Option<Object>,
}

impl Output {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.latest.extend(bytes);
        if self.latest.len() > 4 * LONGEST_RESULT {
            self.scan();
            self.latest.drain(..self.latest.len() - LONGEST_RESULT);
            self.overflowed = true;
        }
    }

    fn scan(&mut self) {
        let text = String::from_utf8_lossy(&self.latest);
        if self.first_marked.is_none() {
            self.first_marked = marked(&text);
        }
        if text.contains('{') {
            let lines = text.lines().skip(self.overflowed.into());
            self.last_line = lines.filter_map(object).last().or(self.last_line.take());
        }
    }

    /// The result of a command, with this as its standard output.
    pub(super) fn result(mut self, stderr: &str) -> Option<Object> {
        self.scan();
        let whole = (!self.overflowed).then_some(&self.latest);
        (self.first_marked)
            .or_else(|| marked(stderr))
            .or(self.last_line)
            .or_else(|| stderr.lines().rev().find_map(object))
            .or_else(|| object(&String::from_utf8_lossy(whole?)))
    }

    pub(super) fn ending(&self) -> String {
        ending(&String::from_utf8_lossy(
            &self.latest[self.latest.len().saturating_sub(4096)..],
        ))
    }
}

/// The last lines of a stream, which say why it failed.
pub(super) fn ending(text: &str) -> String {
    let text = text.trim();
    let start = text.char_indices().rev().nth(1999).map_or(0, |(at, _)| at);
    format!("{}{}", if start > 0 { "..." } else { "" }, &text[start..])
}

/// A whole text as a result.
fn object(text: &str) -> Option<Object> {
    let text = text.trim_start_matches('\u{feff}').trim_ascii();
    let plausible = text.starts_with('{')
        && text.ends_with('}')
        && ["\"status\"", "\"foundbug\"", "\"result\""]
            .iter()
            .any(|key| text.contains(key));
    let object: Object =
        serde_json::from_str(&without_trailing_commas(plausible.then_some(text)?)).ok()?;
    object.status().map(|_| object)
}

/// The first result between `[|` and `|]`. OCaml prints arrays so, also inside a counterexample.
fn marked(text: &str) -> Option<Object> {
    /// Each try can read the rest of the text.
    const TRIES: usize = 16;
    let starts = text
        .match_indices("[|")
        .map(|(at, _)| text[at + 2..].trim_ascii_start());
    starts
        .filter(|rest| rest.starts_with('{'))
        .take(TRIES)
        .find_map(|rest| {
            let ends = rest
                .match_indices("|]")
                .map(|(at, _)| rest[..at].trim_ascii_end());
            ends.filter(|inner| inner.ends_with('}'))
                .take(TRIES)
                .find_map(object)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(stdout: &[&str], stderr: &str) -> Option<Value> {
        let mut output = Output::default();
        stdout
            .iter()
            .for_each(|piece| output.push(piece.as_bytes()));
        Some(output.result(stderr)?["n"].clone())
    }

    #[test]
    fn looks_in_the_order_of_the_protocol() {
        let line = |n: u8| format!("{{\"status\": \"passed\", \"n\": {n},}}\n");
        let marked = |n| format!("[|1; 2|] x [|{}|] y\n", line(n));
        let (out, err) = (line(1) + &line(3) + "{\"n\": 0}\n", line(2) + &line(4));
        let whole = "{\n\"status\": \"passed\",\n\"n\": 5\n}";
        assert_eq!(
            found(&[&out, &marked(6), &marked(7)], &marked(8)),
            Some(6.into())
        );
        assert_eq!(found(&[&out], &marked(8)), Some(8.into()));
        assert_eq!(found(&[&out], &err), Some(3.into()));
        assert_eq!(found(&[whole], &err), Some(4.into()));
        assert_eq!(found(&[whole], "noise"), Some(5.into()));
        assert_eq!(found(&["{\"n\": 1}\n[|{\"n\": 2}|]"], ""), None);
    }

    #[test]
    fn a_counterexample_may_have_the_closing_marker_in_it() {
        let text = r#"[|{"status": "failed", "n": "[|{a=1}|]"}|]"#;
        assert_eq!(found(&[text], ""), Some("[|{a=1}|]".into()));
    }

    #[test]
    fn a_result_is_kept_in_the_middle_of_a_flood() {
        let noise = "x".repeat(3 * LONGEST_RESULT);
        let pieces = [
            &noise,
            "\n{\"status\": \"passed\", \"n\": 1}\n",
            &noise,
            &noise,
            &noise,
        ];
        assert_eq!(found(&pieces, ""), Some(1.into()));
    }
}
