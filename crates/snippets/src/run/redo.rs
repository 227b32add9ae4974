//! Going on from finished runs: which are made again, and which forbid going on.

use camino::Utf8PathBuf;
use glob::Pattern;
use tiltyard_contest::campaign::{Hold, change};
use tiltyard_contest::{Event, Progress};

use super::bench::Case;
use super::ledger::{Record, SNIPPET, Slot};
use crate::Error;
use crate::project::Project;

/// The finished runs of the cases that one of the patterns matches. One that matches none is a slip.
pub(super) fn choose(
    patterns: &[String],
    cases: &[Case<'_>],
    repetitions: &[Utf8PathBuf],
) -> Result<Vec<Slot>, Error> {
    let mut named = Vec::new();
    for (number, dir) in (1..).zip(repetitions).filter(|_| !patterns.is_empty()) {
        for Case { snippet, .. } in cases {
            let slot = Slot::new(dir, snippet);
            // A damaged record is a reason to make the run again.
            let finding = slot.read().ok().flatten().and_then(|record| record.finding);
            let mut names = vec![snippet.id.clone(), format!("{}_{number}", snippet.id)];
            names.extend(finding.map(|finding| format!("verdict={}", finding.verdict)));
            named.extend(
                slot.paths()
                    .next()
                    .is_some()
                    .then_some((slot, names, false)),
            );
        }
    }
    for text in patterns {
        let refuse = |why: &str| Error::Refused(format!("--redo '{text:.60}' {why}"));
        let pattern = Pattern::new(text);
        let pattern = pattern.map_err(|error| refuse(&format!("is no pattern: {}", error.msg)))?;
        let mut is_used = false;
        for (_, names, is_chosen) in &mut named {
            if names.iter().any(|name| pattern.matches(name)) {
                (*is_chosen, is_used) = (true, true);
            }
        }
        if !is_used {
            return Err(refuse(
                "matches no finished run; name snippets, as in 'B2*', or a verdict, as in verdict=EX",
            ));
        }
    }
    let chosen = named.into_iter().filter(|(_, _, is_chosen)| *is_chosen);
    Ok(chosen.map(|(slot, ..)| slot).collect())
}

/// Refuses to add to runs that were made on other terms, but for those that are `redone`.
pub(super) fn refuse_other_terms(
    project: &Project,
    (common, cases): (&Record, &[Case<'_>]),
    repetitions: &[Utf8PathBuf],
    redone: &[Slot],
) -> Result<(), Error> {
    let mut changed = Vec::new();
    for snippet in &project.snippets {
        let case = cases.iter().find(|case| case.snippet.id == snippet.id);
        let terms = case.map_or(common, |case| &case.terms);
        let slots = repetitions.iter().map(|dir| Slot::new(dir, snippet));
        for slot in slots.filter(|slot| !redone.contains(slot) && slot.is_generated()) {
            let Some(made) = slot.read()? else { continue };
            let is_edited = |is| made.generating.get(SNIPPET).is_some_and(|was| was != is);
            let what = match change(&made.generating, &common.generating) {
                Some(what) => what,
                None if terms.generating.get(SNIPPET).is_some_and(is_edited) => {
                    "the snippet, or a class that it sees, has changed".into()
                }
                None => continue,
            };
            changed.push((slot, what, &snippet.id, case.is_some()));
        }
    }
    let Some((slot, what, id, _)) = changed.first() else {
        return Ok(());
    };
    let mend = if !changed.iter().all(|(.., is_chosen)| *is_chosen) {
        "'*' and no --filter".into()
    } else if changed.iter().all(|(_, _, other, _)| other == id) {
        id.to_string()
    } else {
        "'*'".into()
    };
    Err(Error::Refused(format!(
        "{} finished run(s) were made on other terms, such as {}: {what}; use another --out, or --redo {mend}",
        changed.len(),
        slot.run
    )))
}

pub(super) fn set_aside(redone: &[Slot], hold: &Hold, progress: Progress<'_>) -> Result<(), Error> {
    if !redone.is_empty() {
        let aside = hold.set_aside(&Vec::from_iter(redone.iter().flat_map(Slot::paths)))?;
        progress(Event::Warning(&format!(
            "{} run(s) were moved to {aside}; if this is stopped, go on without --redo",
            redone.len()
        )));
    }
    Ok(())
}
