//! Lines out of bytes that arrive in any pieces, in bounded memory.

use std::mem;

use crate::MAX_LINE_BYTES;

/// What may trail a line without being part of it.
pub(crate) const BLANKS: [char; 3] = [' ', '\t', '\r'];

const SHOWN_CHARS: usize = 500;

/// A line without its line feed. An overlong one is cut one byte past the limit.
#[derive(Debug)]
pub(crate) struct Line(Vec<u8>);

impl Line {
    /// The text without trailing blanks, unless the line is overlong or not UTF-8.
    pub(crate) fn text(&self) -> Option<&str> {
        let text = str::from_utf8(&self.0).ok()?;
        (text.len() <= MAX_LINE_BYTES).then(|| text.trim_end_matches(BLANKS))
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text() == Some("")
    }

    /// The line as a log or a message can show it.
    pub(crate) fn shown(&self) -> String {
        match self.text() {
            Some(text) => shown(text),
            None => shown(&String::from_utf8_lossy(&self.0)),
        }
    }
}

/// `text` cut short, with the characters escaped that would break a log's lines or steer a terminal.
pub(crate) fn shown(text: &str) -> String {
    let mut characters = text.chars();
    let mut shown = String::new();
    for character in characters.by_ref().take(SHOWN_CHARS) {
        if character.is_control() && character != '\t' {
            shown.extend(character.escape_debug());
        } else {
            shown.push(character);
        }
    }
    if characters.next().is_some() {
        shown.push_str("...");
    }
    shown
}

/// Holds the line that has begun and not ended.
#[derive(Debug, Default)]
pub(crate) struct Splitter {
    partial: Vec<u8>,
    /// The current line was given out as overlong, and its rest is dropped.
    discarding: bool,
    closed: bool,
}

impl Splitter {
    /// Takes the next line off the front of `input`, or takes all of it and returns `None`.
    ///
    /// An overlong line is returned as soon as it passes the limit, since it may never end.
    pub(crate) fn next(&mut self, input: &mut &[u8]) -> Option<Line> {
        if self.closed {
            return None;
        }
        if self.discarding {
            let Some(end) = line_feed(input) else {
                *input = &[];
                return None;
            };
            *input = &input[end + 1..];
            self.discarding = false;
        }
        let room = MAX_LINE_BYTES + 1 - self.partial.len();
        let window = &input[..input.len().min(room)];
        if let Some(end) = line_feed(window) {
            self.partial.extend_from_slice(&window[..end]);
            *input = &input[end + 1..];
        } else {
            self.partial.extend_from_slice(window);
            *input = &input[window.len()..];
            if window.len() < room {
                return None;
            }
            self.discarding = true;
        }
        Some(Line(mem::take(&mut self.partial)))
    }

    /// Ends the input, and returns a last line that had no line feed.
    pub(crate) fn close(&mut self) -> Option<Line> {
        self.closed = true;
        self.is_mid_line()
            .then(|| Line(mem::take(&mut self.partial)))
    }

    /// Whether the next line to be returned has already begun.
    pub(crate) fn is_mid_line(&self) -> bool {
        !self.partial.is_empty()
    }
}

fn line_feed(bytes: &[u8]) -> Option<usize> {
    // `contains` goes a word at a time, which counts when a tool floods without line feeds.
    if !bytes.contains(&b'\n') {
        return None;
    }
    bytes.iter().position(|&byte| byte == b'\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(splitter: &mut Splitter, mut input: &[u8]) -> Vec<Option<String>> {
        std::iter::from_fn(|| splitter.next(&mut input))
            .map(|line| line.text().map(str::to_owned))
            .collect()
    }

    #[test]
    fn the_limit_is_exact() {
        let longest = "x".repeat(MAX_LINE_BYTES);
        let input = format!("{longest}\n{longest}x\nnext\n");
        assert_eq!(
            texts(&mut Splitter::default(), input.as_bytes()),
            [Some(longest), None, Some("next".to_owned())]
        );
    }

    #[test]
    fn a_gigabyte_without_a_line_feed_is_one_line_and_is_not_kept() {
        let mut splitter = Splitter::default();
        let mebibyte = vec![b'x'; 1 << 20];
        let lines = (0..1024).flat_map(|_| texts(&mut splitter, &mebibyte));
        assert_eq!(lines.collect::<Vec<_>>(), [None]);
        assert_eq!(splitter.partial.capacity(), 0);
        assert_eq!(texts(&mut splitter, b"x\nok\n"), [Some("ok".to_owned())]);
    }

    #[test]
    fn what_is_shown_is_short_and_harmless() {
        assert_eq!(shown("a\rb\x1b[2J\tc"), "a\\rb\\u{1b}[2J\tc");
        assert_eq!(shown(&"é".repeat(501)), format!("{}...", "é".repeat(500)));
    }
}
