//! Masking secrets in a stream, however it is cut into pieces.

use std::fmt;
use std::sync::Arc;

use memchr::memmem;

const STAR: u8 = b'*';

/// Overwrites each byte of a secret with `*`, so that lengths and offsets in a file stay valid.
#[derive(Clone, Default)]
pub struct Mask {
    secrets: Arc<[Vec<u8>]>,
    /// The end of the stream so far, which may turn out to begin a secret.
    held: Vec<u8>,
    /// How many of the first bytes of `held` belong to a secret that began earlier.
    covered: usize,
}

impl Mask {
    /// Shorter texts turn up by chance, and masking them would damage what is not secret.
    pub const SHORTEST: usize = 8;

    /// Masks those of `secrets` that have at least [`Mask::SHORTEST`] bytes.
    pub fn new(secrets: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        let secrets = secrets.into_iter().map(Into::into);
        Self {
            secrets: secrets.filter(|one| one.len() >= Self::SHORTEST).collect(),
            ..Self::default()
        }
    }

    /// Whether it has nothing to mask.
    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// Takes the next piece of a stream, and returns what can be passed on.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        let raw = [&self.held, bytes].concat();
        let open = self
            .secrets
            .iter()
            .map(|secret| partial_match_length(&raw, secret));
        let cut = raw.len() - open.max().unwrap_or(0);
        let (mut masked, reach) = self.overwrite(&raw, cut);
        self.held = raw[cut..].to_vec();
        self.covered = reach.saturating_sub(cut);
        masked.truncate(cut);
        masked
    }

    /// What is held back, for when the stream has ended. It may have ended within a secret.
    pub fn rest(&self) -> Vec<u8> {
        if self.held.len() >= Self::SHORTEST {
            return vec![STAR; self.held.len()];
        }
        self.overwrite(&self.held, 0).0
    }

    /// Masks a whole text that is no part of the stream.
    pub fn text(&self, text: &str) -> String {
        let mut fresh = Self {
            secrets: self.secrets.clone(),
            ..Self::default()
        };
        let mut bytes = fresh.push(text.as_bytes());
        bytes.extend(fresh.rest());
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Masks the secrets that begin before `cut`. Also returns the offset at which the last one ends.
    fn overwrite(&self, raw: &[u8], cut: usize) -> (Vec<u8>, usize) {
        let mut masked = raw.to_vec();
        let mut reach = self.covered;
        masked[..self.covered].fill(STAR);
        for secret in self.secrets.iter() {
            let finder = memmem::Finder::new(secret);
            let mut from = 0;
            while let Some(at) = finder.find(&raw[from..]).map(|at| from + at)
                && at < cut
            {
                masked[at..at + secret.len()].fill(STAR);
                from = at + 1;
                reach = reach.max(at + secret.len());
            }
        }
        (masked, reach)
    }
}

/// How many of the last bytes of `raw` are the start of `secret`, short of the whole.
fn partial_match_length(raw: &[u8], secret: &[u8]) -> usize {
    let tail = &raw[raw.len().saturating_sub(secret.len() - 1)..];
    let start = memchr::memchr_iter(secret[0], tail).find(|&at| secret.starts_with(&tail[at..]));
    start.map_or(0, |at| tail.len() - at)
}

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mask({} secrets)", self.secrets.len())
    }
}

#[cfg(test)]
mod tests {
    use super::Mask;

    #[test]
    fn any_stream_in_any_pieces_is_masked_as_if_it_were_whole() {
        let mut random = fastrand::Rng::with_seed(9);
        let mut secrets_found = 0;
        for _ in 0..500 {
            // Of two letters, secrets overlap themselves and each other.
            let mut word = |length| Vec::from_iter((0..length).map(|_| random.u8(b'a'..=b'b')));
            let secrets = [word(8), word(11)];
            let mut stream = word(300);
            stream.push(b'\n');
            let mut expected = stream.clone();
            for at in 0..stream.len() {
                for secret in secrets.iter().filter(|one| stream[at..].starts_with(one)) {
                    expected[at..at + secret.len()].fill(b'*');
                    secrets_found += 1;
                }
            }
            let mut mask = Mask::new(secrets);
            let pieces = stream.chunks(random.usize(1..30));
            let passed = Vec::from_iter(pieces.flat_map(|piece| mask.push(piece)));
            assert_eq!(passed, expected);
        }
        assert!(secrets_found > 100);
    }

    #[test]
    fn a_text_that_ends_within_a_secret_gives_little_of_it_away() {
        let mask = Mask::new(["sk-0123456789", "short"]);
        assert_eq!(mask.text("key sk-012345"), "key *********");
        assert_eq!(mask.text("short task-"), "short task-");
    }
}
