//! Choosing finished runs to make again, and setting them aside.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use glob::Pattern;

use super::ledger::{Ledger, Standing};
use crate::benchmarks::{excerpt, nearest};
use crate::error::{At, Error};
use crate::results::{Results, Run};

/// Where runs go that have been made again. Nothing reads it.
pub(super) const ASIDE: &str = ".redone";

/// Takes the runs that match out of the ledger. A pattern that matches none is a slip.
pub(super) fn choose(
    ledger: &mut Ledger,
    patterns: &[String],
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
    let mut chosen = Vec::new();
    for (results, runs) in &mut ledger.folders {
        let matching = runs.extract_if(.., |run| {
            compiled
                .iter()
                .any(|pattern| matches(pattern, results, run))
        });
        chosen.extend(matching.map(|standing| standing.run));
    }
    Ok(chosen)
}

/// Moves runs into a new folder, and returns it.
pub(super) fn set_aside(runs: &[Run], out: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    let mut places = (1..u32::MAX).map(|number| out.join(format!("{ASIDE}/{number}")));
    let aside = places
        .find(|dir| !dir.exists())
        .unwrap_or_else(|| out.join(ASIDE));
    for Run { dir, .. } in runs {
        let to = aside.join(dir.strip_prefix(out).unwrap_or(dir));
        fs::create_dir_all(to.with_file_name("")).at(&to)?;
        fs::rename(dir, to).at(dir)?;
    }
    Ok(aside)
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
