//! The comment syntaxes, and `marauder.toml`, which adds some and narrows the search.

use camino::Utf8Path;
use toml::Spanned;
use toml::de::DeValue;

use crate::{Error, files};

#[derive(Debug, Clone)]
pub(super) struct Language {
    pub(super) name: String,
    pub(super) extension: String,
    pub(super) open: String,
    pub(super) close: String,
    pub(super) marker: String,
}

impl Language {
    pub(super) fn built_in() -> Vec<Self> {
        [
            ["Haskell", "hs", "{-", "-}", "!"],
            ["Rocq", "v", "(*", "*)", "!"],
            ["Coq", "v", "(*", "*)", "!"],
            ["OCaml", "ml", "(*", "*)", "!"],
            ["Racket", "rkt", "#|", "|#", "!"],
            ["Rust", "rs", "/*", "*/", "|"],
            ["Java", "java", "/*", "*/", "|"],
            ["Python", "py", "\"\"\"", "\"\"\"", "!"],
        ]
        .map(|parts| Self::new(parts.map(String::from)))
        .into()
    }

    fn new([name, extension, open, close, marker]: [String; 5]) -> Self {
        Self {
            name,
            extension,
            open,
            close,
            marker,
        }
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

#[derive(Debug)]
pub(super) struct Config {
    /// The custom ones first.
    pub(super) known: Vec<Language>,
    /// The names of those to search when none is asked for; empty for all.
    pub(super) searched: Vec<String>,
    pub(super) ignore: Vec<glob::Pattern>,
    pub(super) use_gitignore: bool,
}

impl Config {
    /// From the `marauder.toml` in `dir`, or in the nearest folder above it, up to the experiment's.
    pub(super) fn find(dir: &Utf8Path) -> Result<Self, Error> {
        let mut config = Self {
            known: Vec::new(),
            searched: Vec::new(),
            ignore: Vec::new(),
            use_gitignore: false,
        };
        let dir = camino::absolute_utf8(dir).unwrap_or_else(|_| dir.into());
        let top = dir.ancestors().position(|up| up.ends_with("workloads"));
        let folders = dir.ancestors().take(top.map_or(1, |top| top + 2));
        let paths = folders.map(|folder| folder.join("marauder.toml"));
        let mut found: Vec<_> = paths.filter(|path| path.exists()).collect();
        // The nearest file has the last word, but a language defined further up stays known.
        while let Some(path) = found.pop() {
            config.read(&path)?;
        }
        config.known.extend(Language::built_in());
        Ok(config)
    }

    fn read(&mut self, path: &Utf8Path) -> Result<(), Error> {
        type Item<'a> = Spanned<DeValue<'a>>;
        let text = files::read(path, files::MOST_TOML_MIB)?;
        let table = files::toml(path, &text)?;
        let complain = |item: &Item<'_>, problem: &str| {
            Error::line(path, files::line_at(&text, item.span().start), problem)
        };
        let list = |key: &str| match table.get(key) {
            None => Ok(&[][..]),
            Some(item) => match item.get_ref() {
                DeValue::Array(items) => Ok(&items[..]),
                _ => Err(complain(item, &format!("`{key}` must be an array"))),
            },
        };
        let string = |item: &Item<'_>| match item.get_ref().as_str() {
            None | Some("") => Err(complain(item, "this must be some text in quotes")),
            Some(text) => Ok(text.to_owned()),
        };
        let searched = list("languages")?.iter().map(string);
        self.searched = searched.collect::<Result<_, _>>()?;
        self.ignore.clear();
        for item in list("ignore")? {
            let pattern =
                glob::Pattern::new(string(item)?.trim_start_matches("./").trim_matches('/'));
            self.ignore
                .push(pattern.map_err(|error| complain(item, error.msg))?);
        }
        self.use_gitignore = table.get("use_gitignore").map_or(Ok(false), |item| {
            let flag = item.get_ref().as_bool();
            flag.ok_or_else(|| complain(item, "`use_gitignore` must be true or false"))
        })?;
        for item in list("custom_languages")? {
            let part = |key: &str| match item.get_ref().get(key) {
                Some(value) => string(value),
                None => Err(complain(item, &format!("this language needs `{key}`"))),
            };
            let language = Language::new([
                part("name")?,
                part("extension")?.trim_start_matches('.').into(),
                part("comment_begin")?,
                part("comment_end")?,
                part("mutation_marker")?,
            ]);
            self.known.insert(0, language);
        }
        Ok(())
    }
}
