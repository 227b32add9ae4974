//! Choosing the finished runs that `--redo` makes again.

use std::collections::{HashMap, HashSet};

use camino::Utf8Path;
use tiltyard_results::{Inventory, RedoPattern, ResultsDir, RunDir, StoredRun};

use crate::Error;
use crate::campaign::config::ToolConfig;

/// Takes the runs that match out of the inventory, with the runs that started from their tests.
pub(super) fn choose(
    inventory: &mut Inventory,
    patterns: &[String],
    tools: &[ToolConfig],
    out: &Utf8Path,
) -> Result<Vec<RunDir>, Error> {
    if patterns.is_empty() {
        return Ok(Vec::new());
    }
    let runs = inventory.runs();
    let all_names = Vec::from_iter(runs.flat_map(|(results, run)| names(results, run)));
    let patterns = patterns
        .iter()
        .map(|text| RedoPattern::parse(text, &all_names, out));
    let patterns = patterns.collect::<Result<Vec<_>, _>>()?;
    let tools = HashMap::<_, _>::from_iter(tools.iter().map(|tool| (&tool.name, tool)));
    let mut folders = Vec::from_iter(&mut inventory.folders);
    folders.sort_by_key(|(results, _)| tools.get(&results.tool).map(|tool| tool.stage));

    let mut chosen = Vec::new();
    let mut chosen_dirs = HashSet::new();
    for (results, runs) in folders {
        let given = tools
            .get(&results.tool)
            .and_then(|tool| tool.given.as_ref());
        let source = given.and_then(|given| tools.get(&given.value));
        let matching = Vec::from_iter(runs.extract_if(.., |stored| {
            let given_run = source.map(|source| {
                let folder = ResultsDir::within(out, &source.name, results.budget);
                let number = source.run_given_to(stored.run.number);
                folder.run(&stored.run.benchmark, number)
            });
            let names = names(results, stored);
            given_run.is_some_and(|run| chosen_dirs.contains(&run.dir))
                || patterns.iter().any(|pattern| pattern.matches_any(&names))
        }));
        chosen_dirs.extend(matching.iter().map(|stored| stored.run.dir.clone()));
        // Later stages are moved first, so that no run outlasts its source if that is interrupted.
        chosen.splice(..0, matching.into_iter().map(|stored| stored.run));
    }
    Ok(chosen)
}

/// The names that a pattern can match a run by, such as `TOOL`, `BENCHMARK_1` or `TOOL/ending=crash`.
fn names(results: &ResultsDir, StoredRun { run, ending, .. }: &StoredRun) -> Vec<String> {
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
