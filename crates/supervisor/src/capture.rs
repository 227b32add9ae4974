//! A bounded record of a stream: its start and its end.

use std::collections::VecDeque;

use crate::Mask;

/// The first and last bytes of a stream. The start says what ran, and the end why it failed.
#[derive(Debug, Clone)]
pub struct Capture {
    half: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: u64,
    mask: Mask,
}

impl Capture {
    /// Keeps at most `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self {
            half: limit / 2,
            head: Vec::new(),
            tail: VecDeque::new(),
            total: 0,
            mask: Mask::default(),
        }
    }

    /// Masks the stream before it is cut, which could otherwise leave half a secret.
    pub(crate) fn masking(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }

    /// Appends to the stream.
    pub fn push(&mut self, bytes: &[u8]) {
        if self.mask.is_empty() {
            return self.keep(bytes);
        }
        let masked = self.mask.push(bytes);
        self.keep(&masked);
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (head, rest) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        self.head.extend(head);
        let rest = &rest[rest.len().saturating_sub(self.half)..];
        self.tail
            .drain(..(self.tail.len() + rest.len()).saturating_sub(self.half));
        self.tail.extend(rest);
    }

    /// What was kept, with a line in place of what was not.
    pub fn text(&self) -> String {
        let mut bytes = self.head.clone();
        let omitted = self.total - (self.head.len() + self.tail.len()) as u64;
        if omitted > 0 {
            bytes.extend(format!("\n[{omitted} bytes left out]\n").bytes());
        }
        bytes.extend(&self.tail);
        bytes.extend(self.mask.rest());
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::Capture;

    #[test]
    fn keeps_both_ends_whatever_the_pieces() {
        for size in 1..=20 {
            let mut capture = Capture::new(8);
            b"abcdefghijklmnopqrst"
                .chunks(size)
                .for_each(|piece| capture.push(piece));
            assert_eq!(capture.text(), "abcd\n[12 bytes left out]\nqrst");
        }
    }

    #[test]
    fn the_cut_leaves_no_part_of_a_secret() {
        let mut capture = Capture::new(12).masking(crate::Mask::new(["0123456789"]));
        capture.push(b"a 01234");
        capture.push(b"56789 and 0123456789 z");
        assert_eq!(capture.text(), "a ****\n[17 bytes left out]\n**** z");
    }

    #[test]
    fn keeps_a_stream_that_just_fits() {
        let mut capture = Capture::new(8);
        capture.push(b"abcdefgh");
        assert_eq!(capture.text(), "abcdefgh");
    }
}
