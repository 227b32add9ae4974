//! JSON as ETNA publishes it, with trailing commas, and the line that any value stands on.

use std::fmt::{self, Display};

use camino::{Utf8Path, Utf8PathBuf};
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};

use crate::{Error, files};

/// A file, kept for the sake of complaints about it.
#[derive(Debug)]
pub(crate) struct Document {
    pub(crate) path: Utf8PathBuf,
    text: String,
}

impl Document {
    pub(crate) fn read(path: &Utf8Path) -> Result<Self, Error> {
        Ok(Self::new(path, &files::read(path, files::MOST_MIB)?))
    }

    pub(crate) fn new(path: &Utf8Path, text: &str) -> Self {
        Self {
            path: path.into(),
            text: without_trailing_commas(text),
        }
    }

    /// `template` names the format whose example is the mend.
    pub(crate) fn parse<T: DeserializeOwned>(&self, template: &str) -> Result<T, Error> {
        // Syntax first, or a missing brace is reported as a missing field.
        let parsed = serde_json::from_str::<IgnoredAny>(&self.text)
            .and_then(|_| serde_json::from_str(&self.text));
        parsed.map_err(|error| {
            let (what, column) = (reason(&error), error.column());
            let line = self.text.lines().nth(error.line().saturating_sub(1));
            let from_there = line.and_then(|line| line.get(column.saturating_sub(1)..));
            let compare = format!("compare it with `tiltyard pbt template {template}`");
            let problem = if error.is_data() {
                format!("{}; {compare}", what.replace("expected f64", "expected a number"))
            } else if self.text.trim().is_empty() {
                format!("the file is empty; {compare}")
            } else if from_there.is_some_and(|rest| rest.starts_with(['/', '#', '`'])) {
                "JSON has no comments or code fences; remove this one".into()
            } else {
                format!("broken JSON at column {column}: {what}; check the commas, quotes and brackets up to there")
            };
            Error::line(&self.path, error.line().max(1), problem)
        })
    }

    /// A complaint about the value that these keys and indices lead to, or the nearest around it.
    pub(crate) fn complain(&self, route: &[impl AsRef<str>], problem: impl Display) -> Error {
        let route: Vec<_> = route.iter().map(AsRef::as_ref).collect();
        let line = (0..=route.len()).rev().find_map(|length| {
            let mut reader = serde_json::Deserializer::from_str(&self.text);
            Some(
                Seek(&route[..length])
                    .deserialize(&mut reader)
                    .err()?
                    .line(),
            )
        });
        Error::line(&self.path, line.unwrap_or(1).max(1), problem)
    }
}

/// The message without its position.
pub(crate) fn reason(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let what = text
        .rsplit_once(" at line ")
        .map_or(&*text, |(what, _)| what);
    what.chars().take(200).collect()
}

/// Blanks them out, so that lines and columns stay as they were.
pub(crate) fn without_trailing_commas(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let (mut quoted, mut escaped, mut previous, mut done) = (false, false, b',', 0);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if quoted => escaped = true,
            b'"' => quoted = !quoted,
            b',' if !quoted
                && !matches!(previous, b',' | b'[' | b'{')
                && text[at + 1..].trim_ascii_start().starts_with([']', '}']) =>
            {
                kept.push_str(&text[done..at]);
                kept.push(' ');
                done = at + 1;
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            previous = byte;
        }
    }
    kept + &text[done..]
}

/// Fails on reaching the end of its route: serde_json tells its position only in an error.
struct Seek<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        match self.0 {
            [] => reader.deserialize_any(Arrived),
            _ => reader.deserialize_any(self),
        }
    }
}

impl<'de> de::Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for _ in 0..self.0[0].parse().unwrap_or(0) {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Seek(&self.0[1..]))?;
        IgnoredAny.visit_seq(items).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            if key == self.0[0] {
                entries.next_value_seed(Seek(&self.0[1..]))?;
            } else {
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

/// Accepts nothing.
struct Arrived;

impl de::Visitor<'_> for Arrived {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("nothing")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commas_after_a_last_value_go() {
        let text = r#"{"a": [1, "\",]", ], "b": "\\", }"#;
        assert_eq!(
            without_trailing_commas(text),
            r#"{"a": [1, "\",]"  ], "b": "\\"  }"#
        );
        assert_eq!(without_trailing_commas("[,]"), "[,]");
    }

    #[test]
    fn a_complaint_has_the_line_of_its_value() {
        let text = "[\n{\"a\": 1},\n{\n\"a\": [\n\"x\",\n\"y\"\n],\n\"b\": 2}\n]";
        let document = Document::new("f".into(), text);
        let line = |route: &[&str]| document.complain(route, "!").to_string();
        assert_eq!(line(&["1", "a", "1"]), "f:6: !");
        assert_eq!(line(&["1", "b"]), "f:8: !");
        assert_eq!(line(&["0", "absent"]), "f:2: !");
    }
}
