//! A project's Java file as tokens: where its methods lie, and what it names.

mod scan;
mod strip;

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use camino::Utf8PathBuf;
use tiltyard_source::JavaTokens;

pub(crate) const CONTAINER: &str = "SetteSnippetContainer";
pub(crate) const REQUIRED: &str = "SetteRequiredStatementCoverage";
pub(crate) const INCLUDE: &str = "SetteIncludeCoverage";
pub(crate) const NOT_SNIPPET: &str = "SetteNotSnippet";
pub(crate) const DEPENDENCY: &str = "SetteDependency";
pub(crate) const ANNOTATIONS: [&str; 5] = [CONTAINER, REQUIRED, INCLUDE, NOT_SNIPPET, DEPENDENCY];

/// A scanned file. Its ranges are of token indices, unless they say otherwise.
#[derive(Debug, Default)]
pub(crate) struct JavaFile {
    /// Relative to the project's folder.
    pub(crate) path: Utf8PathBuf,
    /// Its lines end in LF.
    pub(crate) text: String,
    /// In bytes.
    tokens: Vec<Range<usize>>,
    /// The offsets of the ends of lines.
    breaks: Vec<usize>,
    pub(crate) package: String,
    imports: Vec<Range<usize>>,
    /// SETTE's, by their simple names.
    annotations: Vec<(&'static str, Range<usize>)>,
    /// With member types, outermost first.
    pub(crate) types: Vec<Declaration>,
    /// The methods and constructors of those types.
    pub(crate) methods: Vec<Declaration>,
}

/// The declaration of a type, a method or a constructor.
#[derive(Debug)]
pub(crate) struct Declaration {
    pub(crate) name: String,
    /// The index of the type that it is a member of.
    pub(crate) owner: Option<usize>,
    /// From the line of its name.
    pub(crate) lines: RangeInclusive<u32>,
    /// With its annotations.
    pub(crate) tokens: Range<usize>,
}

/// What some code refers to, as far as its words tell.
#[derive(Default)]
pub(crate) struct Mentions<'a> {
    /// Those in strings too, which reflection may use.
    pub(crate) words: BTreeSet<&'a str>,
    /// Methods, each after the word that qualifies it, or after nothing.
    pub(crate) calls: BTreeSet<(&'a str, &'a str)>,
}

impl JavaFile {
    pub(crate) fn new(path: Utf8PathBuf, text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let place = |token: &str| {
            let start = token.as_ptr().addr() - text.as_ptr().addr();
            start..start + token.len()
        };
        let mut source = Self {
            path,
            tokens: JavaTokens::of(&text).map(place).collect(),
            breaks: text.match_indices('\n').map(|(at, _)| at).collect(),
            text,
            ..Self::default()
        };
        source.scan();
        source
    }

    /// Empty beyond either end.
    fn token(&self, place: usize) -> &str {
        self.tokens
            .get(place)
            .map_or("", |bytes| &self.text[bytes.clone()])
    }

    fn line_of(&self, token: usize) -> u32 {
        let bytes = self.tokens.get(token);
        let start = bytes.map_or(self.text.len(), |bytes| bytes.start);
        1 + self.breaks.partition_point(|&end| end < start) as u32
    }

    /// The line of the first token that holds `mark`.
    pub(crate) fn line_with(&self, mark: impl Fn(&str) -> bool) -> Option<u32> {
        (0..self.tokens.len())
            .find(|&at| mark(self.token(at)))
            .map(|at| self.line_of(at))
    }

    /// The line on which its brackets first lie more than `most` deep.
    pub(crate) fn line_deeper_than(&self, most: usize) -> Option<u32> {
        let mut depth = 0_usize;
        let at = (0..self.tokens.len()).find(|&at| {
            match self.token(at) {
                "(" | "{" | "[" => depth += 1,
                ")" | "}" | "]" => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth > most
        });
        at.map(|at| self.line_of(at))
    }

    /// Where the file belongs below a root of sources.
    pub(crate) fn place(&self) -> Utf8PathBuf {
        self.path.iter().skip(1).collect()
    }

    /// The binary name of one of [`Self::types`].
    pub(crate) fn class(&self, declaration: &Declaration) -> String {
        match declaration.owner {
            Some(owner) => format!("{}${}", self.class(&self.types[owner]), declaration.name),
            None if self.package.is_empty() => declaration.name.clone(),
            None => format!("{}.{}", self.package, declaration.name),
        }
    }

    /// The tokens of one of SETTE's annotations on a declaration.
    fn annotation(&self, declaration: &Declaration, name: &str) -> Option<Range<usize>> {
        let all = &self.annotations;
        let first = all.partition_point(|(_, own)| own.start < declaration.tokens.start);
        let is_name = |&at: &usize| self.token(at) == declaration.name && !self.is_annotation(at);
        let body = declaration.tokens.clone().find(is_name)?;
        let mut before = all[first..].iter().take_while(|(_, own)| own.start < body);
        Some(before.find(|(its, _)| *its == name)?.1.clone())
    }

    fn is_annotation(&self, token: usize) -> bool {
        let all = &self.annotations;
        let before = &all[..all.partition_point(|(_, own)| own.start <= token)];
        before.last().is_some_and(|(_, own)| own.contains(&token))
    }

    pub(crate) fn has_annotation(&self, declaration: &Declaration, annotation: &str) -> bool {
        self.annotation(declaration, annotation).is_some()
    }

    /// The indices of its containers among [`Self::types`].
    pub(crate) fn containers(&self) -> impl Iterator<Item = usize> {
        (0..self.types.len()).filter(|&place| self.has_annotation(&self.types[place], CONTAINER))
    }

    /// The newest Java that a container of it asks for, if it has any.
    pub(crate) fn java(&self) -> Option<u32> {
        let asked = |container: usize| {
            let tokens = self
                .annotation(&self.types[container], CONTAINER)
                .unwrap_or_default();
            let mut releases =
                tokens.filter_map(|at| self.token(at).strip_prefix("JAVA_")?.parse().ok());
            releases.next().unwrap_or(6)
        };
        self.containers().map(asked).max()
    }

    /// An element of a container's annotation, if it is written as one string.
    pub(crate) fn element(&self, container: &Declaration, name: &str) -> Option<&str> {
        let at = self
            .annotation(container, CONTAINER)?
            .find(|&at| self.token(at) == name)?;
        self.token(at + 2).strip_prefix('"')?.strip_suffix('"')
    }

    /// The text of the documentation comment before a declaration.
    pub(crate) fn comment(&self, declaration: &Declaration) -> String {
        let start = declaration.tokens.start;
        let from = start
            .checked_sub(1)
            .map_or(0, |before| self.tokens[before].end);
        let gap = &self.text[from..self.tokens[start].start];
        let comment = gap
            .rsplit_once("/**")
            .and_then(|(_, rest)| rest.split_once("*/"));
        let lines = comment.unwrap_or_default().0.lines();
        let lines = lines.map(|line| line.trim_start_matches([' ', '\t', '*']));
        let words = lines
            .take_while(|line| !line.starts_with('@'))
            .flat_map(str::split_whitespace);
        Vec::from_iter(words).join(" ")
    }

    /// For each token, whether it is neither in an import nor in one of SETTE's annotations, nor `left_out`.
    fn code(&self, left_out: &[&Declaration]) -> Vec<bool> {
        let mut kept = vec![true; self.tokens.len()];
        let annotations = self.annotations.iter().map(|(_, tokens)| tokens);
        let left_out = left_out.iter().map(|declaration| &declaration.tokens);
        for tokens in annotations.chain(&self.imports).chain(left_out) {
            kept[tokens.clone()].fill(false);
        }
        kept
    }

    fn words(&self, kept: &[bool]) -> BTreeSet<&str> {
        let places = (0..kept.len()).filter(|&at| kept[at]);
        places.map(|at| self.token(at)).collect()
    }

    /// Adds what its code refers to, but for the declarations that are `left_out`.
    pub(crate) fn mention<'a>(&'a self, left_out: &[&Declaration], all: &mut Mentions<'a>) {
        let mut kept = self.code(left_out);
        let used = self.words(&kept);
        // `import a.Outer.Inner` may be all that names `Outer`.
        for import in &self.imports {
            let last = self.token(import.end.wrapping_sub(2));
            kept[import.clone()].fill(last == "*" || used.contains(last));
        }
        for at in (0..kept.len()).filter(|&at| kept[at]) {
            let token = self.token(at);
            let before = |steps| self.token(at.wrapping_sub(steps));
            let is_gap = |c: char| !c.is_alphanumeric() && c != '_';
            all.words.extend(token.split(is_gap).chain([token]));
            let call = match (before(2), before(1), self.token(at + 1)) {
                _ if token.starts_with('"') => ("", token.trim_matches('"')),
                (":", ":", _) => (before(3), token),
                (qualifier, ".", "(") => (qualifier, token),
                (_, _, "(") => ("", token),
                _ => continue,
            };
            all.calls.insert(call);
        }
    }
}

#[cfg(test)]
mod tests;
