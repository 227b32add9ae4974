//! Finding a file's declarations. Whether they are right is for the compiler to say.

use std::ops::Range;

use super::{ANNOTATIONS, Declaration, JavaFile};

/// Types that lie deeper are taken as part of the one around them.
const DEEPEST: usize = 64;

impl JavaFile {
    pub(super) fn scan(&mut self) {
        let after = self.groups();
        let length = self.tokens.len();
        // The first of `ends` outside all brackets, or the bracket that closes round `from`.
        let until = |source: &Self, mut from: usize, ends: &[&str]| {
            while from < length && !ends.contains(&source.token(from)) && source.token(from) != "}"
            {
                from = after[from];
            }
            from
        };
        let mut at = 0;
        let mut start = 0;
        let mut open = Vec::<usize>::new();
        while at < length {
            let owner = open.last().copied();
            let before = self.token(at.wrapping_sub(1));
            let end = match self.token(at) {
                "@" if self.token(at + 1) != "interface" => {
                    at = self.note_annotation(at, &after);
                    continue;
                }
                kind if before != "." && self.opens_type(at) && open.len() < DEEPEST => {
                    let is_enum = kind == "enum";
                    let body = until(self, at, &["{"]);
                    let end = after.get(body).map_or(length, |&end| end);
                    open.push(self.types.len());
                    self.types.push(self.declaration(at + 1, start..end, owner));
                    if is_enum {
                        until(self, body + 1, &[";"])
                    } else {
                        body + 1
                    }
                }
                "=" => until(self, at, &[";"]),
                "(" if at > start => {
                    let body = until(self, at, &["{", ";"]);
                    let end = after.get(body).map_or(length, |&end| end);
                    self.methods
                        .push(self.declaration(at - 1, start..end, owner));
                    end
                }
                "{" => {
                    // A record's compact constructor has no brackets.
                    if at > start && owner.is_some_and(|owner| self.types[owner].name == before) {
                        self.methods
                            .push(self.declaration(at - 1, start..after[at], owner));
                    }
                    after[at]
                }
                ";" if self.token(start) == "import" => {
                    self.imports.push(start..at + 1);
                    at + 1
                }
                "package" => {
                    let end = until(self, at, &[";"]);
                    self.package = (at + 1..end).map(|at| self.token(at)).collect();
                    end
                }
                ";" => at + 1,
                "}" => {
                    open.pop();
                    at + 1
                }
                _ => {
                    at += 1;
                    continue;
                }
            };
            at = end;
            start = end;
        }
    }

    /// For each token, the next one that is not within the brackets that it opens.
    fn groups(&self) -> Vec<usize> {
        let mut after = Vec::from_iter(1..=self.tokens.len());
        let mut open = Vec::new();
        for at in 0..self.tokens.len() {
            match self.token(at) {
                "(" | "{" => open.push(at),
                ")" | "}" => {
                    if let Some(first) = open.pop() {
                        after[first] = at + 1;
                    }
                }
                _ => {}
            }
        }
        for first in open {
            after[first] = self.tokens.len();
        }
        after
    }

    fn opens_type(&self, at: usize) -> bool {
        match self.token(at) {
            "class" | "interface" | "enum" => at + 1 < self.tokens.len(),
            "record" => ["(", "<"].contains(&self.token(at + 2)) && self.token(at + 1) != "(",
            _ => false,
        }
    }

    /// Records the annotation at `at` if it is one of SETTE's, and returns the token after it.
    fn note_annotation(&mut self, at: usize, after: &[usize]) -> usize {
        let mut name = at + 1;
        while self.token(name + 1) == "." {
            name += 2;
        }
        let end = if self.token(name + 1) == "(" {
            after[name + 1]
        } else {
            (name + 1).min(after.len())
        };
        let ours = ANNOTATIONS
            .into_iter()
            .find(|known| *known == self.token(name));
        self.annotations.extend(ours.map(|name| (name, at..end)));
        end
    }

    fn declaration(&self, name: usize, tokens: Range<usize>, owner: Option<usize>) -> Declaration {
        Declaration {
            name: self.token(name).into(),
            owner,
            lines: self.line_of(name)..=self.line_of(tokens.end - 1),
            tokens,
        }
    }
}
