//! Finds the cycles among a crate's imports.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::modules::Import;

/// The names that one module or folder takes from another, by the paths of the two.
type Edges<'a> = BTreeMap<(&'a [String], &'a [String]), BTreeSet<&'a str>>;

/// Describes each cycle between modules, and each between sibling folders taken as wholes.
pub(super) fn find(imports: &[Import]) -> Vec<String> {
    let mut modules = Edges::new();
    let mut siblings = Edges::new();
    let mut folders = BTreeSet::new();
    for Import { from, to, name } in imports {
        modules.entry((from, to)).or_default().insert(name);
        for path in [from, to] {
            folders.extend((1..path.len()).map(|length| &path[..length]));
        }
        if let Some(fork) = from.iter().zip(to).position(|(a, b)| a != b) {
            let edge = (&from[..=fork], &to[..=fork]);
            siblings.entry(edge).or_default().insert(name);
        }
    }
    let mut found = Vec::new();
    for cycle in components(&modules) {
        found.push(describe("modules", &cycle, &modules));
    }
    for cycle in components(&siblings) {
        // The cycle may also pass through files that lie beside the folders.
        if cycle.intersection(&folders).count() > 1 {
            found.push(describe("folders", &cycle, &siblings));
        }
    }
    found
}

/// The largest groups of two or more in which each member imports all the others, directly or not.
fn components<'a>(edges: &Edges<'a>) -> Vec<BTreeSet<&'a [String]>> {
    let graph = DiGraphMap::<_, ()>::from_edges(edges.keys().copied());
    let groups = tarjan_scc(&graph).into_iter();
    groups
        .filter(|group| group.len() > 1)
        .map(BTreeSet::from_iter)
        .collect()
}

fn describe(kind: &str, cycle: &BTreeSet<&[String]>, edges: &Edges<'_>) -> String {
    let show = |path: &[String]| match path {
        [] => "crate".into(),
        _ => path.join("::"),
    };
    let mut text = format!(": an import cycle between {} {kind}", cycle.len());
    for ((from, to), names) in edges {
        if cycle.contains(from) && cycle.contains(to) {
            let names = Vec::from_iter(names.iter().copied()).join(", ");
            text += &format!("\n    {} -> {}: {names}", show(from), show(to));
        }
    }
    text
}
