//! Running a campaign on this machine.

mod crew;

use std::collections::HashSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use self::crew::Crew;
use super::agenda::{Agenda, Grid};
use super::field::Field;
use super::file::Campaign;
use super::fingerprint::Fingerprints;
use super::labs::Labs;
use super::ledger::Ledger;
use super::manifest::{Basis, Manifest};
use super::presence::Presence;
use super::{Options, Problems, SHED, redo};
use crate::error::At;
use crate::results::Results;
use crate::{Error, Event, Progress, Summary, compute, files};

/// How the campaign was last started.
const INVOCATION: &str = "invocation.json";
/// Runs for each job in a wave. Cores idle only while a wave's last runs end.
const WAVE: usize = 8;

/// A campaign that has run to its end. Until this is dropped, no other `run` can have its folder.
#[non_exhaustive]
pub struct Outcome {
    /// What was done.
    pub summary: Summary,
    /// Its results folders.
    pub results: Vec<Utf8PathBuf>,
    _presence: Presence,
}

/// Generates and measures, into `out`, the runs of the campaign in `file` that are not finished.
///
/// All that is wrong with the file, and every change that finished runs forbid, is refused in one
/// error before any budget is spent.
pub fn run(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Outcome, Error> {
    let problems = &Problems::new(file);
    let campaign = Campaign::read(file, problems)?;
    fs::create_dir_all(out).at(out)?;
    let presence = Presence::take(out)?;
    let progress = &|event: Event<'_>| {
        presence.hear(&event);
        progress(event);
    };
    let out = &out.canonicalize_utf8().at(out)?;
    let field = &Field::gather(&campaign, &out.join(SHED), options, problems, progress)?;
    refuse_a_tools_folder(field, out, problems);
    let toolkit = compute::toolkit(&field.jdk, progress)?;
    let (mut labs, [_, jobs]) = (Labs::open(field, &toolkit)?, field.jobs(options));
    let pairs = || {
        (0..field.contestants.len())
            .flat_map(|tool| (0..field.classes.len()).map(move |class| (tool, class)))
    };
    let with_jdk = |(tool, class): (usize, usize)| (&field.contestants[tool].jdk, class);
    if problems.settle().is_err() {
        // The rest cannot be compared with the manifest, but its tools and classes can be checked.
        for place in 0..field.contestants.len() {
            field.is_fit(place, problems)?;
        }
        labs.prepare(pairs().map(with_jdk), jobs, problems, progress)?;
        problems.settle()?;
    }

    let mut prints = Fingerprints::without(&[file, out]);
    let (old, manifest) = (
        Manifest::read(out)?.unwrap_or_default(),
        Manifest::of(field, &toolkit, &mut prints)?,
    );
    let mut ledger = Ledger::read(out)?;
    let redone = redo::choose(&mut ledger, &options.redo, &campaign.tools, out)?;
    manifest.compare(
        &old,
        &Basis::of(ledger.runs(), [&old, &manifest]),
        field,
        problems,
    );
    let agenda = Agenda::new(grid(field), &ledger);
    // A tool that has made all its runs needs no key and no device any more.
    let unfinished = agenda.unfinished();
    for &place in &unfinished {
        field.is_fit(place, problems)?;
    }
    let proven: HashSet<_> = agenda
        .measured()
        .map(|cell| (cell.tool, cell.class))
        .collect();
    labs.prepare(
        pairs().filter(|pair| !proven.contains(pair)).map(with_jdk),
        jobs,
        problems,
        progress,
    )?;
    problems.settle()?;

    let (total, skipped) = (agenda.total(), agenda.measured().count());
    let crew = Crew::muster(field, out, options, &unfinished, progress)?;
    if !redone.is_empty() {
        let (count, aside) = (redone.len(), redo::set_aside(&redone, out)?);
        progress(Event::Warning(&format!(
            "{count} run(s) were moved to {aside}; if this is stopped, go on without --redo"
        )));
    }
    if manifest != old {
        manifest.write(out)?;
    }
    let invocation = json!({ "format": 1, "command": options.command, "campaign": campaign.text });
    files::write_json(&out.join(INVOCATION), &invocation)?;
    if total > skipped {
        progress(Event::Stage(
            "campaign",
            2 * total - agenda.generated() - skipped,
        ));
    }
    let mut refuse_drift = || match Manifest::of(field, &toolkit, &mut prints)?.drift(&manifest) {
        Some(name) => Err(Error::input(
            file,
            format!(
                "`{name}` was changed while the campaign ran; make its runs again with --redo '{name}'"
            ),
        )),
        None => Ok(()),
    };
    let mut unmeasured = 0;
    // No JVM of ours works while a tool's clock runs, on any core: they share caches and memory.
    for wave in agenda.waves(WAVE.saturating_mul(jobs.get())) {
        let seeing = wave.generate.values().flatten();
        let seeing = seeing.filter(|cell| field.contestants[cell.tool].tool.sees_mutants.is_some());
        let shown = seeing.map(|cell| with_jdk((cell.tool, cell.class)));
        labs.prepare_quietly(shown.clone(), jobs, problems)?;
        for (jdk, class) in shown {
            labs.show_mutants(jdk, class)?;
        }
        for stage in wave.generate.values() {
            crew.generate(stage, &labs)?;
        }
        refuse_drift()?;
        labs.prepare_quietly(
            wave.measure
                .iter()
                .map(|cell| with_jdk((cell.tool, cell.class))),
            jobs,
            problems,
        )?;
        unmeasured += crew.measure(&wave.measure, &labs)?;
        refuse_drift()?;
    }
    let results = crew
        .folders()
        .map(|Results { dir, .. }| dir.clone())
        .collect();
    drop(crew);
    Ok(Outcome {
        summary: Summary {
            finished: total - skipped - unmeasured,
            skipped,
            unmeasured,
        },
        results,
        _presence: presence,
    })
}

fn grid<'a>(field: &'a Field<'_>) -> Grid<'a> {
    Grid {
        tools: field
            .contestants
            .iter()
            .map(|contestant| contestant.tool.name.as_str())
            .collect(),
        stages: Vec::from_iter(
            field
                .contestants
                .iter()
                .map(|contestant| contestant.tool.stage),
        ),
        budgets: &field.campaign.budgets,
        benchmarks: field
            .classes
            .iter()
            .map(|class| class.benchmark.id.as_str())
            .collect(),
        runs: field.campaign.runs,
        seed: field.campaign.seed,
    }
}

/// Our own files would count as changes to the tool.
fn refuse_a_tools_folder(field: &Field<'_>, out: &Utf8Path, problems: &Problems) {
    for contestant in &field.contestants {
        if contestant.driven().is_some_and(|tool| tool.dir == out) {
            problems.add(
                contestant.tool.driver.line,
                "--out is this tool's own folder; name one inside or beside it",
            );
        }
    }
}
