//! Signs that a contest was not run as it was meant to be: split names, and unequal machines.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::runs::Runs;
use crate::warning::count_and_first;
use crate::{Warning, WarningKind};

/// `names` are sorted, and may repeat.
pub(super) fn similar_names<'a>(
    column: &'static str,
    names: impl Iterator<Item = &'a Arc<str>>,
) -> Option<Warning> {
    let mut names: Vec<_> = names.collect();
    names.dedup();
    let mut seen = HashMap::default();
    let lookalikes = names.into_iter().filter_map(|name| {
        let first = *seen.entry(normalised(name)).or_insert(name);
        (first != name).then_some((first, name))
    });
    let (count, (first, second)) = count_and_first(lookalikes, column)?;
    Some(WarningKind::SimilarNames.saying(format!(
        "{count} named almost like another and scored apart, such as {first:?} and {second:?}; \
         if they are one, spell them alike"
    )))
}

/// What is left of a name without the differences that people make by accident.
fn normalised(name: &str) -> String {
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
            let by_tool = models.entry(model).or_default();
            *by_tool.entry(run.tool).or_default() += 1;
        }
    }
    let gaps = models.iter().filter_map(|(model, counts)| {
        let tools = (0..known.len()).filter(|&tool| known[tool] > 0);
        let shares = tools.map(|tool| (100 * counts.get(&tool).unwrap_or(&0) / known[tool], tool));
        let (most, tool) = shares.clone().max()?;
        let (least, other) = shares.min()?;
        let message = format!(
            "the tools ran on different hardware: {model} made {most}% of the runs of {}, \
             and {least}% of those of {}; budgets compare only on equal hardware",
            runs.tools[tool], runs.tools[other]
        );
        Some((most - least, message))
    });
    let (gap, message) = gaps.max_by_key(|&(gap, _)| gap)?;
    (gap > 20).then(|| WarningKind::DifferentProcessors.saying(message))
}

/// For runs whose processor is not known. A cluster deals its nodes out at random, so only a tool
/// that mostly kept apart is named.
pub(super) fn different_nodes(runs: &Runs<'_>) -> Option<Warning> {
    let mut rows = runs.runs.iter().map(|run| run.row);
    if rows.all(|row| row.node.is_none() || row.processor.is_some()) {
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
            mostly.then_some((tool, node, other))
        })
    });
    let (count, (tool, node, other)) = count_and_first(apart, "tool")?;
    Some(WarningKind::DifferentNodes.saying(format!(
        "{count} ran mostly on machines that another never used, such as {tool} on {node}, \
         unlike {other}; budgets compare only on equal hardware"
    )))
}
