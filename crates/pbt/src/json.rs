//! JSON as ETNA publishes it, with trailing commas, and errors that name a value's line.

use std::fmt::Display;

use camino::{Utf8Path, Utf8PathBuf};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::{DeserializeOwned, IgnoredAny};
use tiltyard_files::text;

use crate::{Error, files};

/// Nothing else beyond JSON is allowed, so that ETNA can read every file that we accept.
const TRAILING_COMMAS: ParseOptions = ParseOptions {
    allow_trailing_commas: true,
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, ParseError> {
    jsonc_parser::parse_to_serde_value(text, &TRAILING_COMMAS)
}

/// A parser's message, cut short since it may quote a long value.
pub(crate) fn shortened(message: impl Display) -> String {
    message.to_string().chars().take(200).collect()
}

/// A file's text, kept so that a later error can name a line in it.
#[derive(Debug)]
pub(crate) struct JsonFile {
    path: Utf8PathBuf,
    text: String,
}

impl JsonFile {
    pub(crate) fn read(path: &Utf8Path) -> Result<Self, Error> {
        let text = text::read(path, files::MOST_MIB)?;
        let path = path.to_owned();
        Ok(Self { path, text })
    }

    /// An error points the user to the `template` of this name.
    pub(crate) fn parse<T: DeserializeOwned>(&self, template: &str) -> Result<T, Error> {
        // Syntax first, or a missing brace is reported as a missing field.
        let parsed = parse::<IgnoredAny>(&self.text).and_then(|_| parse(&self.text));
        parsed.map_err(|error| {
            let what = shortened(error.kind()).replace("expected f64", "expected a number");
let what = what.replace("type: unit value", "type: null");
            let from_there = self.text.get(error.range().start..).unwrap_or_default();
            let compare = format!("compare it with `tiltyard pbt template {template}`");
            let problem = if self.text.trim().is_empty() {
                format!("the file is empty; {compare}")
            } else if let ParseErrorKind::Custom(_) = error.kind() {
                format!("{what}; {compare}")
            } else if from_there.starts_with(['/', '#', '`']) {
                "JSON has no comments or code fences; remove this one".into()
            } else {
                let column = error.column_display();
                let what = what.to_lowercase();
                format!("broken JSON at column {column}: {what}; check the commas, quotes and brackets up to there")
            };
            Error::line(&self.path, error.line_display(), problem)
        })
    }

    /// An error on the line of the value at a JSON `pointer`, such as `/0/trials`. If there is no
    /// such value, it is on the line of the nearest value around it.
    pub(crate) fn error_at(&self, pointer: &str, problem: impl Into<String>) -> Error {
        let tree =
            jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &TRAILING_COMMAS);
        let mut value = tree.as_ref().ok().and_then(|tree| tree.value.as_ref());
        let mut offset = 0;
        let mut keys = pointer.split('/').skip(1);
        while let Some(found) = value {
            offset = found.start();
            value = keys.next().and_then(|key| child(found, key));
        }
        Error::line(&self.path, files::line_at(&self.text, offset), problem)
    }
}

fn child<'a>(parent: &'a Value<'a>, key: &str) -> Option<&'a Value<'a>> {
    let key = key.replace("~1", "/").replace("~0", "~");
    match parent {
        Value::Array(array) => array.elements.get(key.parse::<usize>().ok()?),
        _ => Some(&parent.as_object()?.get(&key)?.value),
    }
}

#[test]
fn an_error_has_the_line_of_its_value() {
    let file = JsonFile {
        path: "f".into(),
        text: "[\n{\"a\": 1},\n{\n\"a\": [\n\"x\",\n\"y\"\n],\n\"b/c\": 2,}\n]".into(),
    };
    let line = |pointer| file.error_at(pointer, "!").to_string();
    assert_eq!(line("/1/a/1"), "f, line 6: !");
    assert_eq!(line("/1/b~1c"), "f, line 8: !");
    assert_eq!(line("/0/absent"), "f, line 2: !");
}
