//! What one line of source means to a block of mutations.

use super::language::Language;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Line<'a> {
    /// `/*| anything */`: a block's start or a wrapped body, by where it stands.
    Marked(MarkedLine<'a>),
    /// `/*|| name */`
    Header(&'a str),
    /// `/* |*/`
    End,
    /// `/*|`
    Open,
    /// `*/`
    Close,
    Blank,
    Code,
}

/// A line in pieces, which together are the whole of it.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct MarkedLine<'a> {
    pub(super) indent: &'a str,
    pub(super) opener: &'a str,
    pub(super) inner: &'a str,
    /// The close, and what follows it.
    pub(super) closer: &'a str,
}

/// The indent, the text, and the white space after it.
pub(super) fn pieces(line: &str) -> (&str, &str, &str) {
    let (front, end) = line.split_at(line.trim_ascii_end().len());
    let (indent, text) = front.split_at(front.len() - front.trim_ascii_start().len());
    (indent, text, end)
}

impl<'a> Line<'a> {
    pub(super) fn read(line: &'a str, language: &Language) -> Self {
        let (indent, text, _) = pieces(line);
        let after_marker = |text: &'a str| {
            let markers = [&*language.marker, "!", "|"];
            markers.into_iter().find_map(|mark| text.strip_prefix(mark))
        };
        if text.is_empty() {
            return Self::Blank;
        } else if text == language.close {
            return Self::Close;
        }
        let Some(rest) = text.strip_prefix(&language.open) else {
            return Self::Code;
        };
        let Some(inner) = rest.strip_suffix(&language.close) else {
            return match after_marker(rest.trim_ascii_start()) {
                Some("") => Self::Open,
                _ => Self::Code,
            };
        };
        let spaced = inner.starts_with([' ', '\t']);
        let Some(inner) = after_marker(inner.trim_ascii_start()) else {
            return Self::Code;
        };
        // A body on one line may itself begin with a bar, as a Haskell guard does, after a space.
        match after_marker(inner) {
            Some(name) if !spaced || is_name(name.trim_ascii()) => Self::Header(name.trim_ascii()),
            None if spaced && inner.trim_ascii().is_empty() => Self::End,
            _ if spaced => Self::Code,
            _ => {
                let closer = indent.len() + text.len() - language.close.len();
                Self::Marked(MarkedLine {
                    indent,
                    opener: &line[indent.len()..closer - inner.len()],
                    inner,
                    closer: &line[closer..],
                })
            }
        }
    }
}

impl<'a> MarkedLine<'a> {
    /// The name and tags, if it can be a block's start. QuickChick's commands look much like one.
    pub(super) fn as_start(&self) -> Option<(&'a str, Vec<&'a str>)> {
        let inner = self.inner.trim_ascii();
        let (name, tags) = match inner.split_once('[') {
            Some((name, tags)) => (name.trim_ascii(), tags.strip_suffix(']')?),
            None => (inner, ""),
        };
        let tags = tags.split(',').map(str::trim_ascii);
        (name.is_empty() || is_name(name))
            .then(|| (name, tags.filter(|tag| !tag.is_empty()).collect()))
    }
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}
