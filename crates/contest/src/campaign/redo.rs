//! Choosing finished runs to make again.

use std::collections::{HashMap, HashSet};

use camino::Utf8Path;
use glob::Pattern;

use super::file::Tool;
use super::ledger::{Ledger, Standing};
use crate::Error;
use crate::benchmarks::{excerpt, nearest};
use crate::results::{Results, Run};

/// Takes the runs that match out of the ledger, with those that started from them. A pattern
/// that matches none is a slip.
pub(super) fn choose(
    ledger: &mut Ledger,
    patterns: &[String],
    tools: &[Tool],
    out: &Utf8Path,
) -> Result<Vec<Run>, Error> {
    let mut compiled = Vec::new();
    for text in patterns {
        let refuse = |why: String| Error::input(out, format!("--redo '{}' {why}", excerpt(text)));
        let pattern = Pattern::new(text.trim_end_matches('/'))
            .map_err(|error| refuse(format!("is no pattern: {}", error.msg)))?;
        if !ledger
            .runs()
            .any(|(results, run)| matches(&pattern, results, run))
        {
            let all = Vec::from_iter(ledger.runs().flat_map(|(results, run)| names(results, run)));
            return Err(refuse(
                match nearest(text, all.iter().map(String::as_str)) {
                    "" => "matches nothing, since no run is finished; leave it out".into(),
                    name => format!("matches no finished run; the nearest that would is '{name}'"),
                },
            ));
        }
        compiled.push(pattern);
    }
    let tools: HashMap<_, _> = tools
        .iter()
        .map(|tool| (tool.name.as_str(), tool))
        .collect();
    let mut chosen = Vec::new();
    let mut gone = HashSet::new();
    let mut folders = Vec::from_iter(ledger.folders.iter_mut().filter(|_| !compiled.is_empty()));
    folders.sort_by_key(|(results, _)| tools.get(results.tool.as_str()).map(|tool| tool.stage));
    for (results, runs) in folders {
        let source = tools
            .get(results.tool.as_str())
            .and_then(|tool| tools.get(tool.given.as_ref()?.value.as_str()));
        let key = |tool: &str, run: &Run, number: u32| {
            (
                tool.to_owned(),
                results.budget,
                run.benchmark.clone(),
                number,
            )
        };
        let matching = Vec::from_iter(runs.extract_if(.., |standing| {
            let run = &standing.run;
            source.is_some_and(|source| {
                gone.contains(&key(&source.name, run, source.run_given_to(run.number)))
            }) || compiled
                .iter()
                .any(|pattern| matches(pattern, results, standing))
        }));
        gone.extend(
            matching
                .iter()
                .map(|standing| key(&results.tool, &standing.run, standing.run.number)),
        );
        // Last stage first, so that no run outlasts its source if this is stopped half way.
        chosen.splice(..0, matching.into_iter().map(|standing| standing.run));
    }
    Ok(chosen)
}

fn matches(pattern: &Pattern, results: &Results, run: &Standing) -> bool {
    // Or `a*_1` would reach from a tool's name into a run's.
    let options = glob::MatchOptions {
        require_literal_separator: true,
        ..glob::MatchOptions::new()
    };
    names(results, run)
        .iter()
        .any(|name| pattern.matches_with(name, options))
}

/// All that a run can be called.
fn names(results: &Results, Standing { run, ending, .. }: &Standing) -> Vec<String> {
    let outer = [results.tool.clone(), results.name()];
    let inner = [
        run.benchmark.clone(),
        run.name(),
        format!("ending={}", ending.as_deref().unwrap_or("ok")),
    ];
    let joined = outer
        .iter()
        .flat_map(|outer| inner.iter().map(move |inner| format!("{outer}/{inner}")));
    joined.chain(outer.clone()).chain(inner.clone()).collect()
}
