//! Taking typed values from a TOML table. A mistake is noted with its line, and reading goes on.

use std::ops::{Range, RangeInclusive};

use bytesize::ByteSize;
use camino::{Utf8Path, Utf8PathBuf};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::benchmarks::{excerpt, nearest};
use crate::campaign::problem::{Placed, Problems};

type Value<'a> = Spanned<DeValue<'a>>;

/// The file that tables come from.
pub(super) struct Document<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    base: &'a Utf8Path,
    pub(super) problems: &'a Problems,
}

/// A table, and the keys that have been asked of it. Any other key is a mistake.
pub(super) struct Table<'a> {
    pub(super) document: &'a Document<'a>,
    pub(super) line: usize,
    title: &'static str,
    entries: Option<&'a DeTable<'a>>,
    known: Vec<&'static str>,
}

/// Turns a value into what it means, or says what was expected.
pub(super) trait Kind<T>: Fn(&DeValue<'_>) -> Result<T, String> {}
impl<T, F: Fn(&DeValue<'_>) -> Result<T, String>> Kind<T> for F {}

impl<'a> Document<'a> {
    pub(super) fn new(text: &'a str, base: &'a Utf8Path, problems: &'a Problems) -> Self {
        Self {
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
            text,
            base,
            problems,
        }
    }

    pub(super) fn line(&self, span: &Range<usize>) -> usize {
        1 + self.line_ends.partition_point(|&end| end < span.start)
    }

    pub(super) fn root(&'a self, entries: &'a DeTable<'a>) -> Table<'a> {
        self.table("the top of the file", 1, Some(entries))
    }

    /// The first line that has this text.
    pub(super) fn find(&self, text: &str) -> Option<usize> {
        self.text.find(text).map(|at| self.line(&(at..at)))
    }

    /// A line's text, to quote.
    pub(super) fn quote(&self, line: usize) -> String {
        excerpt(self.text.lines().nth(line - 1).unwrap_or_default().trim())
    }

    fn table(
        &'a self,
        title: &'static str,
        line: usize,
        entries: Option<&'a DeTable<'a>>,
    ) -> Table<'a> {
        Table {
            document: self,
            line,
            title,
            entries,
            known: Vec::new(),
        }
    }

    fn convert<T>(&self, key: &str, value: &Value<'_>, kind: &impl Kind<T>) -> Option<Placed<T>> {
        let line = self.line(&value.span());
        let complain = |expected| {
            let found = match value.get_ref() {
                DeValue::Table(_) => "a table".into(),
                DeValue::Array(_) => "a list".into(),
                _ => format!(
                    "`{}`",
                    excerpt(self.text.get(value.span()).unwrap_or_default())
                ),
            };
            self.problems.add(
                line,
                format_args!("`{key}` has {found}, but takes {expected}"),
            );
        };
        let value = kind(value.get_ref()).map_err(complain).ok()?;
        Some(Placed { value, line })
    }
}

impl<'a> Table<'a> {
    pub(super) fn complain(&self, line: usize, text: impl std::fmt::Display) {
        self.document.problems.add(line, text);
    }

    /// The line of a key, if it is there, whatever its value.
    pub(super) fn has(&self, key: &str) -> Option<usize> {
        Some(self.document.line(&self.entries?.get(key)?.span()))
    }

    pub(super) fn placed<T>(&mut self, key: &'static str, kind: impl Kind<T>) -> Option<Placed<T>> {
        let value = self.take(key)?;
        self.document.convert(key, value, &kind)
    }

    pub(super) fn get<T>(&mut self, key: &'static str, kind: impl Kind<T>) -> Option<T> {
        Some(self.placed(key, kind)?.value)
    }

    /// The sound items of a list. A single item needs no brackets.
    pub(super) fn list<T>(&mut self, key: &'static str, kind: impl Kind<T>) -> Vec<Placed<T>> {
        let items = self.take(key).map(items).unwrap_or_default().iter();
        items
            .filter_map(|item| self.document.convert(key, item, &kind))
            .collect()
    }

    /// The same, without their lines.
    pub(super) fn values<T>(&mut self, key: &'static str, kind: impl Kind<T>) -> Vec<T> {
        self.list(key, kind)
            .into_iter()
            .map(|item| item.value)
            .collect()
    }

    pub(super) fn is_list(&self, key: &str) -> bool {
        let value = self.entries.and_then(|entries| entries.get(key));
        value.is_some_and(|value| value.get_ref().is_array())
    }

    /// The sound entries of a table whose keys are the user's own.
    pub(super) fn pairs<T>(
        &mut self,
        key: &'static str,
        example: &str,
        kind: impl Kind<T>,
    ) -> Vec<(String, Placed<T>)> {
        let Some(value) = self.take(key) else {
            return Vec::new();
        };
        let Some(entries) = value.get_ref().as_table() else {
            let line = self.document.line(&value.span());
            self.complain(
                line,
                format_args!("`{key}` is a table; write `{key} = {example}`"),
            );
            return Vec::new();
        };
        let pair = |(name, value): (&Spanned<DeString<'_>>, _)| {
            let name = name.get_ref().to_string();
            let value = self.document.convert(&excerpt(&name), value, &kind)?;
            Some((name, value))
        };
        entries.iter().filter_map(pair).collect()
    }

    /// The folder of the file.
    pub(super) fn base(&self) -> &'a Utf8Path {
        self.document.base
    }

    /// Complains if a key is missing or an empty list.
    pub(super) fn require(&self, key: &str, example: &str) {
        let value = self.entries.and_then(|entries| entries.get(key));
        if value.map_or(!self.misspells(key), |value| items(value).is_empty()) {
            let line = self.has(key).unwrap_or(self.line);
            self.complain(
                line,
                format_args!("{} needs `{key}`, as in `{key} = {example}`", self.title),
            );
        }
    }

    /// Whether [`Table::finish`] will suggest this key, so that its absence needs no message.
    pub(super) fn misspells(&self, key: &str) -> bool {
        let mut names = self.entries.into_iter().flat_map(|entries| entries.keys());
        names.any(|name| {
            let name = name.get_ref().as_ref();
            !self.known.contains(&name) && self.nearest_key(name) == key
        })
    }

    /// A table within it, which is empty if it is not there.
    pub(super) fn table(&mut self, key: &'static str, title: &'static str) -> Self {
        let found = self
            .take(key)
            .and_then(|value| self.child(key, title, value));
        found.unwrap_or_else(|| self.document.table(title, self.line, None))
    }

    pub(super) fn tables(&mut self, key: &'static str, title: &'static str) -> Vec<Self> {
        let all = self.take(key).map(items).unwrap_or_default().iter();
        all.filter_map(|value| self.child(key, title, value))
            .collect()
    }

    /// Paths, which start at the file's folder.
    pub(super) fn path(&self) -> impl Kind<Utf8PathBuf> + use<'a> {
        let base = self.document.base;
        move |value: &DeValue<'_>| match value.as_str() {
            Some(path) if !path.is_empty() && !path.contains(char::is_control) => {
                Ok(base.join(path).components().collect())
            }
            _ => Err("a path in quotes".into()),
        }
    }

    /// Complains of the keys that nobody asked for, and says whether there were none.
    pub(super) fn finish(&self, of_the_top: &[&str]) -> bool {
        let mut sound = true;
        for key in self.entries.into_iter().flat_map(|entries| entries.keys()) {
            let name = key.get_ref().as_ref();
            if self.known.contains(&name) {
                continue;
            }
            let mend = if of_the_top.contains(&name) {
                "move it above the first table".into()
            } else {
                format!("the nearest known one is `{}`", self.nearest_key(name))
            };
            let line = self.document.line(&key.span());
            let name = excerpt(name);
            self.complain(
                line,
                format_args!("unknown key `{name}` in {}; {mend}", self.title),
            );
            sound = false;
        }
        sound
    }

    fn nearest_key(&self, name: &str) -> &'static str {
        nearest(name, self.known.iter().copied())
    }

    fn take(&mut self, key: &'static str) -> Option<&'a Value<'a>> {
        self.known.push(key);
        self.entries?.get(key)
    }

    fn child(&self, key: &str, title: &'static str, value: &'a Value<'a>) -> Option<Self> {
        let line = self.document.line(&value.span());
        let entries = value.get_ref().as_table();
        if entries.is_none() {
            self.complain(
                line,
                format_args!(
                    "`{key}` is a table; write {title} on a line of its own, and its keys below"
                ),
            );
        }
        Some(self.document.table(title, line, Some(entries?)))
    }
}

fn items<'a>(value: &'a Value<'a>) -> &'a [Value<'a>] {
    match value.get_ref() {
        DeValue::Array(items) => items,
        _ => std::slice::from_ref(value),
    }
}

pub(super) fn switch(value: &DeValue<'_>) -> Result<bool, String> {
    value
        .as_bool()
        .ok_or_else(|| "true or false, without quotes".into())
}

/// Text, or a number or switch in its place.
pub(super) fn scalar(value: &DeValue<'_>) -> Result<String, String> {
    let text = match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(whole) if whole.radix() == 10 => Some(whole.as_str().into()),
        DeValue::Float(number) => Some(number.as_str().into()),
        DeValue::Boolean(switch) => Some(switch.to_string()),
        _ => None,
    };
    text.filter(|text| !text.contains('\0'))
        .ok_or_else(|| "text in quotes".into())
}

pub(super) fn number<T: TryFrom<u64>>(range: RangeInclusive<u64>) -> impl Kind<T> {
    move |value: &DeValue<'_>| {
        let whole = value.as_integer();
        let parsed =
            whole.and_then(|whole| u64::from_str_radix(whole.as_str(), whole.radix()).ok());
        let fitting = parsed.filter(|number| range.contains(number));
        fitting
            .and_then(|number| number.try_into().ok())
            .ok_or_else(|| {
                format!(
                    "a whole number from {} to {}, without quotes",
                    range.start(),
                    range.end()
                )
            })
    }
}

/// Text for which `is_valid` holds.
pub(super) fn text(expected: &'static str, is_valid: fn(&str) -> bool) -> impl Kind<String> {
    move |value: &DeValue<'_>| {
        let valid = value.as_str().filter(|text| is_valid(text));
        valid.map(String::from).ok_or_else(|| expected.into())
    }
}

/// A number without a unit would be bytes, and a slip.
pub(super) fn size(least: u64) -> impl Kind<u64> {
    move |value: &DeValue<'_>| {
        let parsed = value
            .as_str()
            .and_then(|text| text.trim().parse::<ByteSize>().ok());
        let enough = parsed
            .map(|size| size.as_u64())
            .filter(|&bytes| bytes >= least);
        enough.ok_or_else(|| {
            format!(
                "a size of at least {} in quotes, such as \"4GiB\"",
                ByteSize(least)
            )
        })
    }
}

pub(super) fn one_of<T: Clone>(choices: &[(&'static str, T)]) -> impl Kind<T> {
    move |value: &DeValue<'_>| {
        let given = value.as_str().unwrap_or_default();
        let found = choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(given));
        found.map(|(_, choice)| choice.clone()).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|(name, _)| *name));
            format!(
                "one of {}; the nearest is \"{}\"",
                names.join(", "),
                nearest(given, names.clone())
            )
        })
    }
}
