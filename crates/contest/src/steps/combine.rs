//! The union of several tools' suites, as the runs of one more tool.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::check_runtool;
use tiltyard_files::{self as files, At, nearest};
use tiltyard_jdk::Jdk;
use tiltyard_results::layout::{TESTS, is_safe_id};
use tiltyard_results::{CombinedFrom, Generation, ResultsDir, RunDir, StagingDir, aside, merge};
use tiltyard_subjects::Benchmarks;
use tiltyard_subjects::test_files::sources;

use super::imported_run::ImportedRun;
use super::rename_classes::keep_apart;
use crate::{Error, Event, Progress, Summary};

/// The tool's name that the union has in the results.
const COMBINED: &str = "combined";

/// One tool's share of a combined run.
#[derive(Clone)]
struct ToolRun<'a> {
    tool: &'a str,
    run: RunDir,
    /// Unknown if JUGE made the run.
    class: Option<String>,
}

/// The runs that all the tools have, by their number and benchmark.
type CommonRuns<'a> = BTreeMap<(u32, String), Vec<ToolRun<'a>>>;

/// Fills `results_combined_BUDGET` in `dir`, and returns it. The tools' results folders are in `dir`
/// or in a folder of it. Only runs that all the tools have are combined.
///
/// `load_for_juge` is called if there are runs that JUGE made, whose tools must be asked for their
/// class paths.
pub fn combine(
    dir: &Utf8Path,
    budget: u32,
    tools: &[String],
    load_for_juge: impl FnOnce() -> Result<(Benchmarks, Jdk), Error>,
    progress: Progress<'_>,
) -> Result<(Utf8PathBuf, Summary), Error> {
    let mut tools = Vec::from_iter(tools.iter().map(String::as_str));
    tools.sort_unstable();
    tools.dedup();
    let real = dir.canonicalize_utf8().at(dir)?;
    let common = common_runs(&real, budget, &tools, progress)?;
    let has_juge_runs = common.values().flatten().any(|part| part.class.is_none());
    let for_juge = has_juge_runs.then(load_for_juge).transpose()?;

    let results = ResultsDir::within(&real, COMBINED, budget);
    fs::create_dir_all(&results.dir).at(&results.dir)?;
    StagingDir::sweep(&results.dir)?;
    let mut records = BTreeMap::new();
    for (key, parts) in &common {
        let runs = parts.iter().map(|part| (part.tool, part.run.dir.as_path()));
        records.insert(key, CombinedFrom::of(runs)?);
    }
    set_aside_outdated(&results, &records, progress)?;

    let origin = format!("the union of {}", tools.join(", "));
    let mut summary = Summary::default();
    for (key @ (number, benchmark), parts) in &common {
        let run = results.run(benchmark, *number);
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted);
        } else if !run.is_generated() {
            aside::make_room(&[&run.dir], &results.dir, progress)?;
            unite(parts, &origin, for_juge.as_ref(), &results.dir)?.publish(&run)?;
            records[key].write(&run.dir)?;
            summary.finished += 1;
        } else if Generation::read(&run.dir)?.is_some_and(|it| it.detail.as_ref() == Some(&origin))
        {
            summary.skipped += 1;
        } else {
            let problem = format!("it is not {origin}; move its results folder away");
            return Err(Error::input(&run.dir, problem));
        }
    }
    Ok((ResultsDir::within(dir, COMBINED, budget).dir, summary))
}

fn common_runs<'a>(
    dir: &Utf8Path,
    budget: u32,
    tools: &[&'a str],
    progress: Progress<'_>,
) -> Result<CommonRuns<'a>, Error> {
    let mut all = CommonRuns::new();
    let mut stored_suites = Vec::new();
    for &tool in tools {
        let results = find_results(dir, tool, budget)?;
        let is_one_suite = merge::is_one_suite(&results);
        let runs = merge::distinct_runs(&results)?;
        for run in runs.into_iter().filter(RunDir::is_generated) {
            let class = Generation::read(&run.dir)?.map(|record| record.class);
            let parts = all.entry((run.number, run.benchmark.clone())).or_default();
            match is_one_suite {
                true => stored_suites.push(ToolRun { tool, run, class }),
                false => parts.push(ToolRun { tool, run, class }),
            }
        }
    }
    // A stored suite joins every run of the other tools.
    for ((_, benchmark), parts) in &mut all {
        let stored = stored_suites
            .iter()
            .filter(|part| part.run.benchmark == *benchmark);
        parts.extend(stored.cloned());
        parts.sort_by_key(|part| part.tool);
    }
    let (common, partial): (CommonRuns<'_>, _) = all
        .into_iter()
        .partition(|(_, parts)| parts.len() == tools.len());
    if common.is_empty() {
        let problem = "the tools have no finished run in common; generate the same runs with each";
        return Err(Error::input(dir, problem));
    }
    if let Some((number, benchmark)) = partial.keys().next() {
        progress(Event::Warning(&format!(
            "left out {} run(s) that some tool lacks, such as {benchmark}_{number}",
            partial.len()
        )));
    }
    Ok(common)
}

/// Sets aside the combined runs whose parts have since been renumbered or made again.
fn set_aside_outdated(
    results: &ResultsDir,
    wanted: &BTreeMap<&(u32, String), CombinedFrom>,
    progress: Progress<'_>,
) -> Result<(), Error> {
    // Runs that are all JUGE's have no hashes, and cannot be told apart.
    let identifiable = wanted
        .values()
        .filter(|it| it.runs.values().any(Option::is_some));
    let identifiable = HashSet::<_>::from_iter(identifiable);
    let mut outdated = Vec::new();
    for run in results.runs()? {
        let Some(made) = CombinedFrom::read(&run.dir)? else {
            continue;
        };
        let is_outdated = match wanted.get(&(run.number, run.benchmark.clone())) {
            // The union of other tools is not outdated; `combine` refuses it.
            Some(now) => *now != made && now.runs.keys().eq(made.runs.keys()),
            None => identifiable.contains(&made),
        };
        outdated.extend(is_outdated.then_some(run));
    }
    if !outdated.is_empty() {
        let folder = aside::set_aside(&outdated, &results.dir)?;
        progress(Event::Warning(&format!(
            "the parts of {} combined run(s) were renumbered or made again, so those were moved to {folder}",
            outdated.len()
        )));
    }
    Ok(())
}

fn unite(
    parts: &[ToolRun<'_>],
    origin: &str,
    for_juge: Option<&(Benchmarks, Jdk)>,
    work: &Utf8Path,
) -> Result<ImportedRun, Error> {
    let listed = for_juge
        .map(|(benchmarks, _)| benchmarks.get(&parts[0].run.benchmark))
        .transpose()?;
    let class = listed
        .map(|benchmark| &benchmark.class)
        .or(parts[0].class.as_ref());
    let mut union = ImportedRun::new(work, class.map_or("", String::as_str), origin.into())?;
    let mut taken = HashSet::new();
    for ToolRun { tool, run, .. } in parts {
        let tests = run.dir.join(TESTS);
        // JUGE keeps links as the tool left them, and they may lead anywhere.
        if run.dir.join("temp").is_symlink() || tests.is_symlink() {
            continue;
        }
        union.add_sources(tool, &keep_apart(sources(&tests)?, tool, &mut taken))?;
        union.add_resources(&tests)?;
        if !union.adopt(&tests)?
            && let Some((benchmark, (_, jdk))) = listed.zip(for_juge)
        {
            let tool_dir = run.dir.ancestors().nth(2).unwrap_or(work);
            check_runtool(tool_dir)?;
            union.ask_classpath(tool_dir, benchmark, jdk)?;
        }
    }
    Ok(union)
}

/// The tool's results folder, in `dir` or in a folder of it.
fn find_results(dir: &Utf8Path, tool: &str, budget: u32) -> Result<ResultsDir, Error> {
    if !is_safe_id(tool) || tool == COMBINED {
        return Err(Error::tool_name(tool));
    }
    let others = files::entries(dir).filter(|path| ResultsDir::at(path).is_none());
    let parents = others.chain([dir.to_owned()]);
    let mut all =
        Vec::from_iter(parents.flat_map(|it| ResultsDir::all_in(&it).unwrap_or_default()));
    all.sort_by(|a, b| a.dir.cmp(&b.dir));
    let wanted = ResultsDir::within(dir, tool, budget).name();
    let names = Vec::from_iter(all.iter().map(ResultsDir::name));
    all.retain(|results| results.name() == wanted);
    let problem = match &all[..] {
        [only] => return Ok(only.clone()),
        [one, other, ..] => format!("both {} and {} are here; move one away", one.dir, other.dir),
        [] => match nearest(&wanted, names.iter().map(String::as_str)) {
            "" => "there is no results folder here or in a folder of it; run this where the tools' folders are".into(),
            name => format!("there is no {wanted} here or in a folder of it; the nearest is {name}"),
        },
    };
    Err(Error::input(dir, problem))
}
