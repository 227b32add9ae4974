//! Going on from finished runs: which are made again, and which forbid going on.

use camino::{Utf8Path, Utf8PathBuf};

use tiltyard_results::{Event, Progress, RedoPattern, aside};

use tiltyard_results::facts::first_change;

use super::record::{RunFiles, RunRecord, SNIPPET};
use super::runner::PlannedSnippet;
use crate::Error;
use crate::project::Project;

/// The finished runs that one of the `--redo` patterns matches.
pub(super) fn choose(
    patterns: &[String],
    cases: &[PlannedSnippet<'_>],
    repetitions: &[Utf8PathBuf],
    out: &Utf8Path,
) -> Result<Vec<RunFiles>, Error> {
    let mut named = Vec::new();
    for (number, dir) in (1..).zip(repetitions).filter(|_| !patterns.is_empty()) {
        for PlannedSnippet { snippet, .. } in cases {
            let stored = RunFiles::new(dir, snippet);
            // A damaged record is a reason to make the run again.
            let finding = stored
                .read()
                .ok()
                .flatten()
                .and_then(|record| record.finding);
            let mut names = vec![snippet.id.clone(), format!("{}_{number}", snippet.id)];
            if let Some(finding) = finding {
                // A `*` matches no slash, so `verdict=*` needs a name of N/A and T/M without one.
                let name = format!("verdict={}", finding.verdict);
                names.extend([name.replace('/', ""), name]);
            }
            if stored.paths().next().is_some() {
                named.push((stored, names));
            }
        }
    }
    let all = Vec::from_iter(named.iter().flat_map(|(_, names)| names.clone()));
    let parse = |text: &String| RedoPattern::parse(text, &all, out);
    let patterns = patterns.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    named.retain(|(_, names)| patterns.iter().any(|it| it.matches_any(names)));
    Ok(named.into_iter().map(|(stored, _)| stored).collect())
}

/// Refuses to go on if a finished run was made with other settings or sources, unless it is `redone`.
pub(super) fn refuse_changed(
    project: &Project,
    common: &RunRecord,
    cases: &[PlannedSnippet<'_>],
    repetitions: &[Utf8PathBuf],
    redone: &[RunFiles],
) -> Result<(), Error> {
    let mut changed = Vec::new();
    for snippet in &project.snippets {
        let case = cases.iter().find(|case| case.snippet.id == snippet.id);
        let expected = case.map_or(common, |case| &case.expected);
        let runs = repetitions.iter().map(|dir| RunFiles::new(dir, snippet));
        for stored in runs.filter(|stored| !redone.contains(stored) && stored.is_generated()) {
            let Some(made) = stored.read()? else { continue };
            let is_edited = |is| made.generating.get(SNIPPET).is_some_and(|was| was != is);
            let what = match first_change(&made.generating, &common.generating) {
                Some(what) => what,
                None if expected.generating.get(SNIPPET).is_some_and(is_edited) => {
                    "the snippet, or a class that it sees, has changed".into()
                }
                None => continue,
            };
            changed.push((stored, what, &snippet.id, case.is_some()));
        }
    }
    let Some((stored, what, id, _)) = changed.first() else {
        return Ok(());
    };
    let fix = if !changed.iter().all(|(.., is_chosen)| *is_chosen) {
        "'*' and no --filter".into()
    } else if changed.iter().all(|(_, _, other, _)| other == id) {
        id.to_string()
    } else {
        "'*'".into()
    };
    Err(Error::Refused(format!(
        "{} finished run(s) were made on other terms, such as {}: {what}; use another --out, or --redo {fix}",
        changed.len(),
        stored.run
    )))
}

pub(super) fn set_aside(
    redone: &[RunFiles],
    out: &Utf8Path,
    progress: Progress<'_>,
) -> Result<(), Error> {
    if !redone.is_empty() {
        let paths = Vec::from_iter(redone.iter().flat_map(RunFiles::paths));
        let aside = aside::set_aside(&paths, out)?;
        progress(Event::Warning(&format!(
            "{} run(s) were moved to {aside}; if this is stopped, go on without --redo",
            redone.len()
        )));
    }
    Ok(())
}
