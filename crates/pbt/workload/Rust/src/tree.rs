//! A binary search tree, and the bugs that can be switched on in it.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::rc::Rc;

#[derive(Debug, Clone)]
pub enum Tree {
    Leaf,
    Node(Rc<(Tree, i16, i16, Tree)>),
}

pub fn node(left: Tree, key: i16, value: i16, right: Tree) -> Tree {
    Tree::Node(Rc::new((left, key, value, right)))
}

impl Tree {
    pub fn parts(&self) -> Option<(Tree, i16, i16, Tree)> {
        match self {
            Tree::Leaf => None,
            Tree::Node(parts) => Some((**parts).clone()),
        }
    }

    pub fn insert(&self, key: i16, value: i16) -> Tree {
        let Some((left, k, v, right)) = self.parts() else {
            return node(Tree::Leaf, key, value, Tree::Leaf);
        };
        match key.cmp(&k) {
            /*| descend [insert] */
            Less => node(left.insert(key, value), k, v, right),
            /*|| insert_loses_right */
            /*|
            Less => node(left.insert(key, value), k, v, Tree::Leaf),
            */
            /* |*/
            Greater => node(left, k, v, right.insert(key, value)),
            /*| replace [insert] */
            Equal => node(left, k, value, right),
            /*|| insert_keeps_old_value */
            /*|
            Equal => node(left, k, v, right),
            */
            /*|| insert_repeats_key */
            /*|
            Equal => node(left, k, v, right.insert(key, value)),
            */
            /* |*/
        }
    }

    pub fn delete(&self, key: i16) -> Tree {
        let Some((left, k, v, right)) = self.parts() else {
            return Tree::Leaf;
        };
        match key.cmp(&k) {
            Less => node(left.delete(key), k, v, right),
            /*| search [delete] */
            Greater => node(left, k, v, right.delete(key)),
            /*|| delete_turns_left */
            /*|
            Greater => node(left.delete(key), k, v, right),
            */
            /* |*/
            Equal => match right.without_least() {
                None => left,
                /*| successor [delete] */
                Some((next, its_value, rest)) => node(left, next, its_value, rest),
                /*|| delete_keeps_successor */
                /*|
                Some((next, its_value, _)) => node(left, next, its_value, right),
                */
                /*|| delete_keeps_value */
                /*|
                Some((next, _, rest)) => node(left, next, v, rest),
                */
                /* |*/
            },
        }
    }

    /// The least key, its value, and the rest of the tree.
    fn without_least(&self) -> Option<(i16, i16, Tree)> {
        let (left, k, v, right) = self.parts()?;
        Some(match left.without_least() {
            /*| least [delete] */
            None => (k, v, right),
            /*|| delete_loses_subtree */
            /*|
            None => (k, v, Tree::Leaf),
            */
            /* |*/
            Some((least, value, rest)) => (least, value, node(rest, k, v, right)),
        })
    }

    /// The entries of both. Where both have a key, the value is that of `self`.
    pub fn union(&self, other: &Tree) -> Tree {
        let Some((left, k, v, right)) = self.parts() else {
            return other.clone();
        };
        let (below, _theirs, above) = other.split(k);
        /*| merge [union] */
        node(left.union(&below), k, v, right.union(&above))
        /*|| union_prefers_other */
        /*|
        node(left.union(&below), k, _theirs.unwrap_or(v), right.union(&above))
        */
        /*|| union_swaps_halves */
        /*|
        node(left.union(&above), k, v, right.union(&below))
        */
        /* |*/
    }

    /// The entries below `key`, its value, and the entries above it.
    fn split(&self, key: i16) -> (Tree, Option<i16>, Tree) {
        let Some((left, k, v, right)) = self.parts() else {
            return (Tree::Leaf, None, Tree::Leaf);
        };
        match key.cmp(&k) {
            Less => {
                let (below, found, above) = left.split(key);
                (below, found, node(above, k, v, right))
            }
            Greater => {
                let (below, found, above) = right.split(key);
                (node(left, k, v, below), found, above)
            }
            /*| pivot [union] */
            Equal => (left, Some(v), right),
            /*|| union_keeps_pivot */
            /*|
            Equal => (left, Some(v), node(Tree::Leaf, k, v, right)),
            */
            /* |*/
        }
    }
}
