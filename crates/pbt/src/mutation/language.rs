//! The comment syntaxes, and `marauder.toml`, which adds some and narrows the search.

use camino::Utf8Path;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::{Error, files};

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Language {
    pub(super) name: String,
    pub(super) extension: String,
    #[serde(rename = "comment_begin", deserialize_with = "some_text")]
    pub(super) open: String,
    #[serde(rename = "comment_end", deserialize_with = "some_text")]
    pub(super) close: String,
    #[serde(rename = "mutation_marker", deserialize_with = "some_text")]
    pub(super) marker: String,
}

impl Language {
    pub(super) fn built_in() -> Vec<Self> {
        let language = |name: &str, extension: &str, open: &str, close: &str, marker: &str| Self {
            name: name.into(),
            extension: extension.into(),
            open: open.into(),
            close: close.into(),
            marker: marker.into(),
        };
        vec![
            language("Haskell", "hs", "{-", "-}", "!"),
            language("Rocq", "v", "(*", "*)", "!"),
            language("Coq", "v", "(*", "*)", "!"),
            language("OCaml", "ml", "(*", "*)", "!"),
            language("Racket", "rkt", "#|", "|#", "!"),
            language("Rust", "rs", "/*", "*/", "|"),
            language("Java", "java", "/*", "*/", "|"),
            language("Python", "py", "\"\"\"", "\"\"\"", "!"),
        ]
    }

    /// Whether a comment ends with its line, whatever closes it.
    pub(super) fn has_line_comments(&self) -> bool {
        self.open == self.close && self.open != "\"\"\""
    }

    /// Whether `code` would end a comment that is put around it.
    pub(super) fn breaks_out(&self, code: &str) -> bool {
        let nests = self.extension == "rs" || matches!(&*self.open, "{-" | "(*" | "#|");
        !nests && !self.has_line_comments() && code.contains(&self.close)
    }
}

/// The keys of `marauder.toml`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Config {
    /// [`Config::find`] adds the built-in languages after the custom ones.
    #[serde(rename = "custom_languages")]
    pub(super) known: Vec<Language>,
    /// The names of the languages to search when none is asked for; empty for all.
    #[serde(rename = "languages")]
    pub(super) searched: Vec<String>,
    #[serde(deserialize_with = "patterns")]
    pub(super) ignore: Vec<glob::Pattern>,
    pub(super) use_gitignore: bool,
}

impl Config {
    /// From the `marauder.toml` in `dir`, or in the nearest folder above it, up to the experiment's.
    pub(super) fn find(dir: &Utf8Path) -> Result<Self, Error> {
        let mut config = Self::default();
        let mut known = Language::built_in();
        let dir = camino::absolute_utf8(dir).unwrap_or_else(|_| dir.into());
        let top = dir.ancestors().position(|up| up.ends_with("workloads"));
        let folders = dir.ancestors().take(top.map_or(1, |top| top + 2));
        let paths = folders.map(|folder| folder.join("marauder.toml"));
        let mut found: Vec<_> = paths.filter(|path| path.exists()).collect();
        // The nearest file has the last word, but a language defined further up stays known.
        while let Some(path) = found.pop() {
            config = files::read_toml(&path)?;
            for mut language in config.known.drain(..) {
                language.extension = language.extension.trim_start_matches('.').into();
                known.insert(0, language);
            }
        }
        Ok(Self { known, ..config })
    }
}

fn some_text<'de, D: Deserializer<'de>>(reader: D) -> Result<String, D::Error> {
    let text = Some(String::deserialize(reader)?).filter(|text| !text.is_empty());
    text.ok_or_else(|| D::Error::custom("this must not be empty"))
}

fn patterns<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<glob::Pattern>, D::Error> {
    let texts = Vec::<String>::deserialize(reader)?;
    let texts = texts
        .iter()
        .map(|it| it.trim_start_matches("./").trim_matches('/'));
    let pattern = |text| {
        glob::Pattern::new(text).map_err(|it| D::Error::custom(format!("`{text}`: {}", it.msg)))
    };
    texts.map(pattern).collect()
}
