//! One input to a property, and the text in which other languages hand it over.
//!
//! An input is `(TREE TREE KEY VALUE)`, and a tree is `E` or `(T LEFT KEY VALUE RIGHT)`.

use std::fmt;

use crate::tree::{Tree, node};

#[derive(Debug, Clone)]
pub struct Input {
    pub tree: Tree,
    pub other: Tree,
    pub key: i16,
    pub value: i16,
}

impl Input {
    pub fn new((tree, other, key, value): (Tree, Tree, i16, i16)) -> Self {
        Self {
            tree,
            other,
            key,
            value,
        }
    }

    /// Reads a list of inputs. The letters fix the shape, so parentheses are only separators.
    pub fn parse_all(text: &str) -> Option<Vec<Self>> {
        let words = text.split(['(', ')', ' ', '\n']);
        let words = &mut words.filter(|word| !word.is_empty()).peekable();
        let mut inputs = Vec::new();
        while words.peek().is_some() {
            let parts = (tree(words)?, tree(words)?, number(words)?, number(words)?);
            inputs.push(Self::new(parts));
        }
        Some(inputs)
    }
}

fn tree<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Tree> {
    match words.next()? {
        "E" => Some(Tree::Leaf),
        "T" => {
            let left = tree(words)?;
            let key = number(words)?;
            let value = number(words)?;
            Some(node(left, key, value, tree(words)?))
        }
        _ => None,
    }
}

fn number<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<i16> {
    words.next()?.parse().ok()
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, value, .. } = self;
        write!(f, "({} {} {key} {value})", self.tree, self.other)
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            None => f.write_str("E"),
            Some((left, k, v, right)) => write!(f, "(T {left} {k} {v} {right})"),
        }
    }
}
