//! Signs that a contest was not run as it was meant to be: split names, and unequal machines.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::count_and_first;
use crate::Warning;
use crate::runs::Runs;

/// `names` are sorted, and may repeat.
pub(super) fn similar_names<'a>(
    column: &'static str,
    names: impl Iterator<Item = &'a Arc<str>>,
) -> Option<Warning> {
    let mut names: Vec<_> = names.collect();
    names.dedup();
    let mut seen = HashMap::default();
    let twins = names.into_iter().filter_map(|name| {
        let first = *seen.entry(look(name)).or_insert(name);
        (first != name).then(|| [first.clone(), name.clone()])
    });
    let (count, names) = count_and_first(twins)?;
    Some(Warning::SimilarNames {
        column,
        count,
        names,
    })
}

/// What is left of a name without the differences that people make by accident.
fn look(name: &str) -> String {
    let invisible = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || matches!(
                c,
                '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'
            )
    };
    let visible: String = name.nfkc().filter(|&c| !invisible(c)).collect();
    let bare = visible.trim_end_matches(['.', ',', ';']);
    bare.replace('_', "-").to_lowercase()
}

/// Two tools whose shares of runs on one model of processor are more than a fifth apart.
pub(super) fn different_processors(runs: &Runs<'_>) -> Option<Warning> {
    let mut known = vec![0_usize; runs.tools.len()];
    let mut models: BTreeMap<&Arc<str>, BTreeMap<usize, usize>> = BTreeMap::new();
    for run in &runs.runs {
        if let Some(model) = &run.row.processor {
            known[run.tool] += 1;
            *models
                .entry(model)
                .or_default()
                .entry(run.tool)
                .or_default() += 1;
        }
    }
    let gaps = models.iter().filter_map(|(&model, counts)| {
        let tools = (0..known.len()).filter(|&tool| known[tool] > 0);
        let shares = tools.map(|tool| (100 * counts.get(&tool).unwrap_or(&0) / known[tool], tool));
        Some((model, [shares.clone().max()?, shares.min()?]))
    });
    let gap = |[most, least]: &[(usize, usize); 2]| most.0 - least.0;
    let widest = gaps.max_by_key(|(_, shares)| gap(shares));
    let (model, shares) = widest.filter(|(_, shares)| gap(shares) > 20)?;
    Some(Warning::DifferentProcessors {
        processor: model.clone(),
        tools: shares.map(|(_, tool)| Arc::clone(&runs.tools[tool])),
        percents: shares.map(|(percent, _)| percent),
    })
}

/// For runs whose processor is not known. A cluster deals its nodes out at random, so only a tool
/// that mostly kept apart is named.
pub(super) fn different_nodes(runs: &Runs<'_>) -> Option<Warning> {
    if runs
        .runs
        .iter()
        .all(|run| run.row.node.is_none() || run.row.processor.is_some())
    {
        return None;
    }
    let mut nodes: Vec<BTreeMap<&Arc<str>, usize>> = vec![BTreeMap::new(); runs.tools.len()];
    for run in &runs.runs {
        if let Some(node) = &run.row.node {
            *nodes[run.tool].entry(node).or_default() += 1;
        }
    }
    let tools = || (runs.tools.iter().zip(&nodes)).filter(|(_, nodes)| !nodes.is_empty());
    let apart = tools().filter_map(|(tool, own)| {
        let all: usize = own.values().sum();
        tools().find_map(|(other, theirs)| {
            let unshared = own.iter().filter(|(node, _)| !theirs.contains_key(*node));
            let (&node, _) = unshared.clone().max_by_key(|&(_, runs)| runs)?;
            let mostly = 2 * unshared.map(|(_, runs)| runs).sum::<usize>() > all;
            mostly.then_some([tool, node, other])
        })
    });
    let (count, names) = count_and_first(apart)?;
    let [tool, node, other] = names.map(Arc::clone);
    Some(Warning::DifferentNodes {
        count,
        tool,
        node,
        other,
    })
}
