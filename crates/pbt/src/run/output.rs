//! Finding the result in what a trial prints, however much that is.

use serde_json::{Map, Value};

use crate::formats::field::Field;
use crate::formats::result::Reported;
use crate::json;

type Object = Map<String, Value>;

/// A result of up to this size is found anywhere on standard output.
pub(super) const LONGEST_RESULT: usize = 4 << 20;

/// A stream, of which only the results and the latest part are kept.
#[derive(Default)]
pub(super) struct ResultFinder {
    latest: Vec<u8>,
    /// Whether `latest` has lost its beginning.
    overflowed: bool,
    /// For each of [`SPELLINGS`].
    found: [Candidates; 2],
}

#[derive(Default)]
struct Candidates {
    first_marked: Option<Object>,
    last_line: Option<Object>,
}

/// The keys that make an object a result. An object with the second kind counts only where none
/// has the first, since any log line may have a `result`.
const SPELLINGS: [Keys; 2] = [&["status"], &["foundbug", "result"]];
type Keys = &'static [&'static str];

impl ResultFinder {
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
        let whole_lines = match text.split_once('\n') {
            _ if !self.overflowed => &text,
            Some((_, rest)) => rest,
            None => "",
        };
        for (found, keys) in self.found.iter_mut().zip(SPELLINGS) {
            if mentions(&text, keys) {
                found.first_marked = found.first_marked.take().or_else(|| marked(&text, keys));
                found.last_line = last_line(whole_lines, keys).or(found.last_line.take());
            }
        }
    }

    /// The result of a command, with this as its standard output.
    pub(super) fn result(mut self, stderr: &str) -> Option<Object> {
        self.scan();
        let whole = (!self.overflowed).then_some(&self.latest);
        let mut spellings = self.found.into_iter().zip(SPELLINGS);
        spellings.find_map(|(found, keys)| {
            (found.first_marked)
                .or_else(|| marked(stderr, keys))
                .or(found.last_line)
                .or_else(|| last_line(stderr, keys))
                .or_else(|| object(&String::from_utf8_lossy(whole?), keys))
        })
    }

    pub(super) fn last_lines(&self) -> String {
        let start = self.latest.len().saturating_sub(4096);
        last_lines(&String::from_utf8_lossy(&self.latest[start..]))
    }
}

/// The last lines of a stream, which say why it failed.
pub(super) fn last_lines(text: &str) -> String {
    let text = text.trim();
    let start = text.char_indices().rev().nth(1999).map_or(0, |(at, _)| at);
    format!("{}{}", if start > 0 { "..." } else { "" }, &text[start..])
}

fn mentions(text: &str, keys: Keys) -> bool {
    keys.iter().any(|key| text.contains(key))
}

fn last_line(text: &str, keys: Keys) -> Option<Object> {
    text.lines().rev().find_map(|line| object(line, keys))
}

/// A whole text as a result.
fn object(text: &str, keys: Keys) -> Option<Object> {
    let text = text.trim_start_matches('\u{feff}').trim_ascii();
    let plausible = text.starts_with('{') && text.ends_with('}') && mentions(text, keys);
    let object: Object = json::parse(plausible.then_some(text)?).ok()?;
    let has = |key: &&str| object.field(key) != Field::Absent;
    (keys.iter().any(has) && object.status().is_some()).then_some(object)
}

/// The first result between `[|` and `|]`. OCaml prints arrays so, also inside a counterexample.
fn marked(text: &str, keys: Keys) -> Option<Object> {
    /// Each try can read the rest of the text.
    const TRIES: usize = 16;
    let starts = text.match_indices("[|");
    let starts = starts.map(|(at, _)| text[at + 2..].trim_ascii_start());
    let objects = starts.filter(|rest| rest.starts_with('{'));
    objects.take(TRIES).find_map(|rest| {
        let ends = rest.match_indices("|]");
        let inners = ends.map(|(at, _)| rest[..at].trim_ascii_end());
        let inners = inners.filter(|inner| inner.ends_with('}'));
        inners.take(TRIES).find_map(|inner| object(inner, keys))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(stdout: &[&str], stderr: &str) -> Option<Value> {
        let mut output = ResultFinder::default();
        stdout
            .iter()
            .for_each(|piece| output.push(piece.as_bytes()));
        Some(output.result(stderr)?["n"].clone())
    }

    #[test]
    fn looks_in_the_order_of_the_protocol() {
        let line = |n: u8| format!("{{\"status\": \"passed\", \"n\": {n},}}\n");
        let marked = |n| format!("[|1; 2|] x [|{}|] y\n", line(n));
        let out = line(1) + &line(3) + "{\"n\": 0}\n";
        let err = line(2) + &line(4);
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
    fn an_object_without_a_status_never_outranks_one_with() {
        let real = r#"{"status": "passed", "n": 1}"#;
        let log = r#"{"result": "failed", "n": 2}"#;
        assert_eq!(found(&[real, "\n", log], ""), Some(1.into()));
        assert_eq!(found(&["[|", log, "|]"], real), Some(1.into()));
        assert_eq!(found(&["[|", log, "|]"], ""), Some(2.into()));
    }

    #[test]
    fn a_counterexample_may_have_the_closing_marker_in_it() {
        let text = r#"[|{"status": "failed", "n": "[|{a=1}|]"}|]"#;
        assert_eq!(found(&[text], ""), Some("[|{a=1}|]".into()));
    }

    #[test]
    fn a_result_is_kept_in_the_middle_of_a_flood() {
        let noise = "x".repeat(3 * LONGEST_RESULT);
        let result = "\n{\"status\": \"passed\", \"n\": 1}\n";
        let pieces = [&noise, result, &noise, &noise, &noise];
        assert_eq!(found(&pieces, ""), Some(1.into()));
    }
}
