//! Line numbers for text that is being streamed.
//!
//! The csv crate's own count misses lone carriage returns, and puts a record on the blank lines
//! before it.

use std::collections::VecDeque;
use std::io::{self, Read};

/// Passes text through, and notes where its lines start.
pub(crate) struct LineCounter<R> {
    text: R,
    offset: u64,
    line: usize,
    previous: u8,
    /// The offset and number of each line that is not empty and may still be asked for.
    starts: VecDeque<(u64, usize)>,
}

impl<R> LineCounter<R> {
    pub(crate) fn new(text: R) -> Self {
        Self {
            text,
            offset: 0,
            line: 1,
            previous: b'\n',
            starts: VecDeque::new(),
        }
    }

    /// The line that an editor shows for the first text at or after `offset`. Offsets must be
    /// asked for in ascending order.
    pub(crate) fn line_at(&mut self, offset: u64) -> usize {
        while self
            .starts
            .pop_front_if(|&mut (start, _)| start < offset)
            .is_some()
        {}
        self.starts.front().map_or(self.line, |&(_, line)| line)
    }

    fn note(&mut self, bytes: &[u8]) {
        let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
        for piece in bytes.split_inclusive(is_break) {
            let first = piece[0];
            let last = piece[piece.len() - 1];
            if is_break(&self.previous) && !is_break(&first) {
                self.starts.push_back((self.offset, self.line));
            }
            let ends_crlf = (self.previous, first) == (b'\r', b'\n');
            self.line += usize::from(is_break(&last) && !ends_crlf);
            self.offset += piece.len() as u64;
            self.previous = last;
        }
    }
}

/// The line at `offset` of text that is in memory.
pub(crate) fn line_in(text: &[u8], offset: usize) -> usize {
    let mut counter = LineCounter::new(());
    counter.note(text);
    counter.line_at(offset as u64)
}

impl<R: Read> Read for LineCounter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        self.note(&buffer[..count]);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_of_the_reads_changes_no_line() {
        let text = b"a\r\n\r\nbc\rd\n\ne";
        for size in 1..=text.len() {
            let mut counter = LineCounter::new(&text[..]);
            while counter.read(&mut vec![0; size]).unwrap() > 0 {}
            assert_eq!([0, 2, 8, 10].map(|at| counter.line_at(at)), [1, 3, 4, 6]);
        }
    }
}
