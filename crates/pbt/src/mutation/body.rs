//! Wrapping one body of a block in a comment while unwrapping another.
//!
//! The lines that wrapped the one are moved to the other as they are. That is why switching back
//! gives the same bytes, with no state outside the file.

use super::language::Language;
use super::line::{Line, pieces};

/// A body that stood on one line with its comment has no wrapping lines to move. When it is unwrapped,
/// this white space marks it as such, between the spaces that it had inside the comment.
const WAS_INLINE: &str = " \t \t\t";

/// A wrapped body, taken apart.
struct WrappedBody {
    /// Up to the end of the opening line.
    open: String,
    code: String,
    /// From the start of the closing line.
    close: String,
}

pub(super) fn is_wrapped(body: &str, language: &Language) -> bool {
    take_apart(body, language, false).is_some()
}

/// Returns the new texts of the `active` and the `wrapped` body. `is_correct` says that the wrapped
/// one is the correct code.
pub(super) fn swap(
    active: &str,
    wrapped: &str,
    is_correct: bool,
    language: &Language,
) -> Option<(String, String)> {
    let WrappedBody { open, code, close } = take_apart(wrapped, language, is_correct)?;
    let opener = open.trim_ascii();
    let was_inline = active.rsplit_once(WAS_INLINE).filter(|(front, back)| {
        is_correct && !front.trim_ascii().contains('\n') && back.trim_ascii().is_empty()
    });
    let rewrapped = if let Some((front, back)) = was_inline {
        let (left, after) = back.split_at(back.find(['\r', '\n']).unwrap_or(back.len()));
        let after = after.split_once('\n').map_or("", |(_, after)| after);
        let (before, line) = front.split_at(front.rfind('\n').map_or(0, |at| at + 1));
        let (indent, line) = line.split_at(line.len() - line.trim_ascii_start().len());
        let closer = close.trim_ascii_start();
        format!("{before}{indent}{opener}{left}{line}{closer}{after}")
    } else if language.has_line_comments() {
        each_commented(active, opener, language)
    } else {
        format!("{open}{active}{close}")
    };
    if language.has_line_comments() && !is_correct {
        // An empty first line has the delimiters even if there is no code.
        let first = format!("{} {}", open.trim_ascii_end(), close.trim_ascii_start());
        return Some((first + &rewrapped, code));
    }
    Some((rewrapped, code))
}

fn each_commented(code: &str, opener: &str, language: &Language) -> String {
    let comment = |line| match pieces(line) {
        (_, "", _) => line.to_owned(),
        (indent, text, end) => format!("{indent}{opener} {text} {}{end}", language.close),
    };
    code.split_inclusive('\n').map(comment).collect()
}

fn take_apart(body: &str, language: &Language, is_correct: bool) -> Option<WrappedBody> {
    let lines: Vec<_> = body.split_inclusive('\n').collect();
    let kind = |at: usize| Line::read(lines[at], language);
    let first = (0..lines.len()).find(|&at| kind(at) != Line::Blank)?;
    let last = (0..lines.len()).rfind(|&at| kind(at) != Line::Blank)?;
    let marked = match (kind(first), kind(last)) {
        (Line::Open, Line::Close) => {
            return Some(WrappedBody {
                open: lines[..=first].concat(),
                code: lines[first + 1..last].concat(),
                close: lines[last..].concat(),
            });
        }
        (Line::Marked(marked), _) if first == last || language.has_line_comments() => marked,
        _ => return None,
    };
    let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let indent = marked.indent;
    let is_empty = marked.inner.trim_ascii().is_empty();
    let code = if first == last && !is_correct {
        let (left, line) =
            (marked.inner).split_at(marked.inner.len() - marked.inner.trim_ascii_start().len());
        let before = lines[..first].concat();
        let after = lines[first + 1..].concat();
        format!("{before}{indent}{line}{WAS_INLINE}{left}{newline}{after}")
    } else {
        let mut code = String::new();
        for at in (0..lines.len()).filter(|&at| !(at == first && is_empty)) {
            match kind(at) {
                Line::Blank => code += lines[at],
                Line::Marked(line) => {
                    let end = &line.closer[language.close.len()..];
                    code.extend([line.indent, line.inner.trim_ascii(), end]);
                }
                _ => return None,
            }
        }
        code
    };
    Some(WrappedBody {
        open: format!("{indent}{}{newline}", marked.opener),
        code,
        close: format!("{indent}{}", marked.closer),
    })
}
