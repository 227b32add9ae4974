//! Taking typed values from a TOML table. A mistake is noted with its line, and reading goes on.

use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{excerpt, nearest};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::problems::{OnLine, Problems};

type SpannedValue<'a> = Spanned<DeValue<'a>>;

/// The file that tables come from.
pub(super) struct Document<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    base: &'a Utf8Path,
    pub(super) problems: &'a Problems,
}

/// These keys belong at the top of the file, and are easily put below a table's heading instead.
const TOP_KEYS: [&str; 6] = [
    "runs",
    "budgets",
    "seed",
    "java",
    "benchmarks",
    "benchmarks_root",
];

/// A table, and the keys that have been asked of it. Any other key is a mistake.
pub(super) struct Table<'a> {
    pub(super) document: &'a Document<'a>,
    pub(super) line: usize,
    title: &'static str,
    entries: Option<&'a DeTable<'a>>,
    known: Vec<&'static str>,
}

/// Turns a value into what it means, or says what was expected.
pub(super) trait ValueReader<T>: Fn(&DeValue<'_>) -> Result<T, String> {}
impl<T, F: Fn(&DeValue<'_>) -> Result<T, String>> ValueReader<T> for F {}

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

    fn convert<T>(
        &self,
        key: &str,
        value: &SpannedValue<'_>,
        kind: &impl ValueReader<T>,
    ) -> Option<OnLine<T>> {
        let line = self.line(&value.span());
        let report = |expected| {
            let written = self.text.get(value.span()).unwrap_or_default();
            let found = match value.get_ref() {
                DeValue::Table(_) => "a table".into(),
                DeValue::Array(_) => "a list".into(),
                _ => format!("`{}`", excerpt(written)),
            };
            let problem = format!("`{key}` has {found}, but takes {expected}");
            self.problems.add(line, problem);
        };
        let value = kind(value.get_ref()).map_err(report).ok()?;
        Some(OnLine { value, line })
    }
}

impl<'a> Table<'a> {
    pub(super) fn report(&self, line: usize, text: impl std::fmt::Display) {
        self.document.problems.add(line, text);
    }

    /// The line of a key, if it is there, whatever its value.
    pub(super) fn line_of(&self, key: &str) -> Option<usize> {
        Some(self.document.line(&self.entries?.get(key)?.span()))
    }

    pub(super) fn located<T>(
        &mut self,
        key: &'static str,
        kind: impl ValueReader<T>,
    ) -> Option<OnLine<T>> {
        let value = self.take(key)?;
        self.document.convert(key, value, &kind)
    }

    pub(super) fn get<T>(&mut self, key: &'static str, kind: impl ValueReader<T>) -> Option<T> {
        Some(self.located(key, kind)?.value)
    }

    /// The valid items of a list. A single item needs no brackets.
    pub(super) fn list<T>(
        &mut self,
        key: &'static str,
        kind: impl ValueReader<T>,
    ) -> Vec<OnLine<T>> {
        let items = self.take(key).map(items).unwrap_or_default().iter();
        items
            .filter_map(|item| self.document.convert(key, item, &kind))
            .collect()
    }

    /// Like [`Table::list`], without the lines.
    pub(super) fn values<T>(&mut self, key: &'static str, kind: impl ValueReader<T>) -> Vec<T> {
        Vec::from_iter(self.list(key, kind).into_iter().map(|item| item.value))
    }

    pub(super) fn is_list(&self, key: &str) -> bool {
        let value = self.entries.and_then(|entries| entries.get(key));
        value.is_some_and(|value| value.get_ref().is_array())
    }

    /// The valid entries of a table whose keys are the user's own.
    pub(super) fn pairs<T>(
        &mut self,
        key: &'static str,
        example: &str,
        kind: impl ValueReader<T>,
    ) -> Vec<(String, OnLine<T>)> {
        let Some(value) = self.take(key) else {
            return Vec::new();
        };
        let Some(entries) = value.get_ref().as_table() else {
            let line = self.document.line(&value.span());
            let problem = format!("`{key}` is a table; write `{key} = {example}`");
            self.report(line, problem);
            return Vec::new();
        };
        let pair = |(name, value): (&Spanned<DeString<'_>>, _)| {
            let name = name.get_ref().to_string();
            let value = self.document.convert(&excerpt(&name), value, &kind)?;
            Some((name, value))
        };
        entries.iter().filter_map(pair).collect()
    }

    /// Which one of some keys that exclude each other is there. None or several are reported.
    pub(super) fn choice(&self, keys: &[&'static str]) -> Option<&'static str> {
        let with_line = |&key: &&'static str| Some((key, self.line_of(key)?));
        match Vec::from_iter(keys.iter().filter_map(with_line))[..] {
            [(key, _)] => return Some(key),
            [] if keys.iter().any(|key| self.is_misspelt(key)) => {}
            [] => self.report(
                self.line,
                format_args!("this entry needs one of `{}`", keys.join("`, `")),
            ),
            [(first, _), (second, line), ..] => {
                let problem = format!("`{second}` cannot go with `{first}`; keep one of them");
                self.report(line, problem);
            }
        }
        None
    }

    /// The folder of the file.
    pub(super) fn base(&self) -> &'a Utf8Path {
        self.document.base
    }

    /// Reports a key that is missing or an empty list.
    pub(super) fn require(&self, key: &str, example: &str) {
        let value = self.entries.and_then(|entries| entries.get(key));
        if value.map_or(!self.is_misspelt(key), |value| items(value).is_empty()) {
            let line = self.line_of(key).unwrap_or(self.line);
            let problem = format!("{} needs `{key}`, as in `{key} = {example}`", self.title);
            self.report(line, problem);
        }
    }

    /// Whether [`Table::finish`] will suggest this key, so that its absence needs no message.
    pub(super) fn is_misspelt(&self, key: &str) -> bool {
        let mut names = self.entries.into_iter().flat_map(|entries| entries.keys());
        names.any(|name| {
            let name = name.get_ref().as_ref();
            !self.known.contains(&name) && self.nearest_key(name) == key
        })
    }

    /// A table within it, which is empty if it is not there.
    pub(super) fn table(&mut self, key: &'static str, title: &'static str) -> Self {
        let value = self.take(key);
        let found = value.and_then(|value| self.child(key, title, value));
        found.unwrap_or_else(|| self.document.table(title, self.line, None))
    }

    pub(super) fn tables(&mut self, key: &'static str, title: &'static str) -> Vec<Self> {
        let all = self.take(key).map(items).unwrap_or_default().iter();
        all.filter_map(|value| self.child(key, title, value))
            .collect()
    }

    /// Reads paths, which start at the file's folder.
    pub(super) fn path(&self) -> impl ValueReader<Utf8PathBuf> + use<'a> {
        let base = self.document.base;
        move |value: &DeValue<'_>| match value.as_str() {
            Some(path) if !path.is_empty() && !path.contains(char::is_control) => {
                Ok(base.join(path).components().collect())
            }
            _ => Err("a path in quotes".into()),
        }
    }

    /// Reports the keys that nobody asked for, and says whether there were none.
    pub(super) fn finish(&self) -> bool {
        let mut is_valid = true;
        for key in self.entries.into_iter().flat_map(|entries| entries.keys()) {
            let name = key.get_ref().as_ref();
            if self.known.contains(&name) {
                continue;
            }
            let fix = if TOP_KEYS.contains(&name) {
                "move it above the first table".into()
            } else {
                format!("the nearest known one is `{}`", self.nearest_key(name))
            };
            let line = self.document.line(&key.span());
            let name = excerpt(name);
            let problem = format!("unknown key `{name}` in {}; {fix}", self.title);
            self.report(line, problem);
            is_valid = false;
        }
        is_valid
    }

    fn nearest_key(&self, name: &str) -> &'static str {
        nearest(name, self.known.iter().copied())
    }

    fn take(&mut self, key: &'static str) -> Option<&'a SpannedValue<'a>> {
        self.known.push(key);
        self.entries?.get(key)
    }

    fn child(&self, key: &str, title: &'static str, value: &'a SpannedValue<'a>) -> Option<Self> {
        let line = self.document.line(&value.span());
        let entries = value.get_ref().as_table();
        if entries.is_none() {
            self.report(
                line,
                format_args!(
                    "`{key}` is a table; write {title} on a line of its own, and its keys below"
                ),
            );
        }
        Some(self.document.table(title, line, Some(entries?)))
    }
}

fn items<'a>(value: &'a SpannedValue<'a>) -> &'a [SpannedValue<'a>] {
    match value.get_ref() {
        DeValue::Array(items) => items,
        _ => std::slice::from_ref(value),
    }
}
