//! Java source as tokens, whether it compiles or not.

use std::ops::Range;

/// Words, literals and single marks, without comments. Each is a slice of the source.
#[derive(Debug, Clone)]
pub struct JavaTokens<'a>(&'a str);

impl<'a> JavaTokens<'a> {
    /// The tokens of a source file.
    pub fn of(source: &'a str) -> Self {
        Self(source.trim_start_matches('\u{feff}'))
    }

    /// The tokens of a source file, each with the range of its bytes.
    pub(crate) fn with_spans(source: &'a str) -> Vec<(Range<usize>, &'a str)> {
        let mut tokens = Self::of(source);
        let next = || {
            let token = tokens.next()?;
            let end = source.len() - tokens.0.len();
            Some((end - token.len()..end, token))
        };
        std::iter::from_fn(next).collect()
    }
}

impl<'a> Iterator for JavaTokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        loop {
            let rest = self.0.trim_start();
            let first = rest.chars().next()?;
            self.0 = if let Some(comment) = rest.strip_prefix("//") {
                comment.split_once(['\n', '\r']).unwrap_or_default().1
            } else if let Some(comment) = rest.strip_prefix("/*") {
                comment.split_once("*/").unwrap_or_default().1
            } else {
                let length = match ["\"\"\"", "\"", "'"].iter().find(|q| rest.starts_with(**q)) {
                    Some(quote) => rest.len() - after_literal(&rest[quote.len()..], quote).len(),
                    None => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
                };
                let (token, after) = rest.split_at(length.max(first.len_utf8()));
                self.0 = after;
                return Some(token);
            };
        }
    }
}

/// A string that is not closed ends with its line, as it does for the compiler.
fn after_literal<'a>(text: &'a str, quote: &str) -> &'a str {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '\n' if quote.len() == 1 => return &text[at..],
            '"' | '\'' if text[at..].starts_with(quote) => return &text[at + quote.len()..],
            _ => {}
        }
    }
    ""
}
