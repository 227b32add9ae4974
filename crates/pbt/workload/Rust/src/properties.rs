//! What must hold of the tree. The model is the standard library's map.

use std::collections::BTreeMap;

use crate::input::Input;
use crate::tree::Tree;

/// Whether it holds of an input; `None` if the input does not meet the precondition.
pub type Property = fn(&Input) -> Option<bool>;

pub fn named(name: &str) -> Option<Property> {
    Some(match name {
        "InsertValid" => |input| insert(input).map(is_ordered),
        "InsertModel" => |input| insert(input).map(agrees),
        "DeleteValid" => |input| delete(input).map(is_ordered),
        "DeleteModel" => |input| delete(input).map(agrees),
        "UnionValid" => |input| union(input).map(is_ordered),
        "UnionModel" => |input| union(input).map(agrees),
        _ => return None,
    })
}

type Model = BTreeMap<i16, i16>;

fn insert(input: &Input) -> Option<(Tree, Model)> {
    let mut model = model(&input.tree)?;
    model.insert(input.key, input.value);
    Some((input.tree.insert(input.key, input.value), model))
}

fn delete(input: &Input) -> Option<(Tree, Model)> {
    let mut model = model(&input.tree)?;
    model.remove(&input.key);
    Some((input.tree.delete(input.key), model))
}

fn union(input: &Input) -> Option<(Tree, Model)> {
    let mut both = model(&input.other)?;
    both.extend(model(&input.tree)?);
    Some((input.tree.union(&input.other), both))
}

fn is_ordered((tree, _): (Tree, Model)) -> bool {
    model(&tree).is_some()
}

fn agrees((tree, model): (Tree, Model)) -> bool {
    entries(&tree).into_iter().eq(model)
}

/// `None` if the keys are out of order.
fn model(tree: &Tree) -> Option<Model> {
    let entries = entries(tree);
    let ordered = entries.is_sorted_by(|a, b| a.0 < b.0);
    ordered.then(|| entries.into_iter().collect())
}

fn entries(tree: &Tree) -> Vec<(i16, i16)> {
    match tree.parts() {
        None => Vec::new(),
        Some((left, k, v, right)) => [entries(&left), vec![(k, v)], entries(&right)].concat(),
    }
}
