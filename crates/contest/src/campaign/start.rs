//! What every `run` begins with, wherever the runs are made: the checks, and what is left to do.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jvm::Toolkit;

use super::agenda::{Agenda, Grid};
use super::field::Field;
use super::file::Campaign;
use super::fingerprint::Fingerprints;
use super::labs::Labs;
use super::ledger::Ledger;
use super::manifest::{Basis, Manifest};
use super::presence::Presence;
use super::slurm::{self, Queue};
use super::{Options, Outcome, Problems, SHED, invocation, outdated, redo};
use crate::results::{Results, Run, TRANSCRIPT};
use crate::{Error, Event, Progress, Summary, aside, compute, files};

/// Where the runs are to be made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Venue {
    Here,
    Cluster { is_dry: bool },
}

/// A campaign that is fit to go on, in a folder that is ours.
pub(super) struct Start<'a> {
    pub(super) field: &'a Field<'a>,
    /// Without links.
    pub(super) out: &'a Utf8Path,
    pub(super) options: &'a Options,
    pub(super) agenda: Agenda<'a>,
    pub(super) labs: Labs<'a>,
    pub(super) toolkit: Toolkit,
    /// Empty unless the venue is a cluster.
    pub(super) queue: Queue,
    pub(super) problems: &'a Problems,
    pub(super) progress: Progress<'a>,
    prints: RefCell<Fingerprints>,
    manifest: Manifest,
    old: Manifest,
    redone: Vec<Run>,
    /// Runs or their measurements, of earlier rules.
    outdated: Vec<Utf8PathBuf>,
    /// Folders that are no finished runs, and lie where runs are to be made.
    unfinished: Vec<Run>,
    presence: Arc<Presence>,
}

/// Refuses, in one error, all that is wrong with the file and every change that finished or queued
/// runs forbid, and otherwise goes on with `then`.
pub(super) fn with<T>(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    venue: Venue,
    progress: Progress<'_>,
    then: impl FnOnce(Start<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let problems = &Problems::new(file);
    let mut campaign = Campaign::read(file, problems)?;
    invocation::refuse_foreign(out)?;
    fs::create_dir_all(out).at(out)?;
    let presence = Arc::new(Presence::take(out)?);
    let progress = &|event: Event<'_>| {
        presence.hear(&event);
        progress(event);
    };
    let out = &out.canonicalize_utf8().at(out)?;
    // Before the ledger, so that no run falls between the two.
    let queue = Queue::read(out, venue != Venue::Cluster { is_dry: true }, progress)?;
    let queued = queue.tasks();
    if queued > 0 && (venue == Venue::Here || !options.redo.is_empty()) {
        let what = if venue == Venue::Here {
            "add --slurm"
        } else {
            "leave out --redo"
        };
        return Err(Error::input(
            out,
            format!(
                "Slurm has {queued} task(s) of this campaign; wait for them, end them with `tiltyard cancel`, or {what}"
            ),
        ));
    }
    let old = Manifest::read(out)?.unwrap_or_default();
    campaign.keep_mutant_limit(old.mutant_limit());
    let field = &Field::gather(&campaign, &out.join(SHED), options, problems, progress)?;
    refuse_a_tools_folder(field, out, problems);
    let toolkit = compute::toolkit(&field.jdk, progress)?;
    let mut labs = Labs::open(field, &toolkit)?;
    let [_, jobs] = field.jobs(options);
    let pairs = || {
        (0..field.contestants.len())
            .flat_map(|tool| (0..field.classes.len()).map(move |class| (tool, class)))
    };
    let with_jdk = |(tool, class): (usize, usize)| (&field.contestants[tool].jdk, class);
    let examine = |place| match venue {
        Venue::Here => field.is_fit(place, problems),
        Venue::Cluster { .. } => field.seems_fit(place, true, problems),
    };
    if problems.settle().is_err() {
        // The rest cannot be compared with the manifest, but its tools and classes can be checked.
        for place in 0..field.contestants.len() {
            examine(place)?;
        }
        labs.prepare(pairs().map(with_jdk), jobs, problems, progress)?;
        problems.settle()?;
    }

    let mut prints = Fingerprints::without(&[file, out]);
    let current = Manifest::of(field, &toolkit, &mut prints)?;
    let is_outdated = queued == 0 && old.is_outdated();
    let mut manifest = match is_outdated {
        true => current.with_versions_of(&old, &toolkit),
        false => current.clone(),
    };
    let mut ledger = Ledger::read(out)?;
    let redone = redo::choose(&mut ledger, &options.redo, &campaign.tools, out)?;
    let basis = match queued {
        0 => Basis::of(ledger.runs(), [&old, &manifest]),
        _ => Basis::of(ledger.runs(), [&old, &manifest]).with_all_of(&old),
    };
    manifest.compare(&old, &basis, field, problems);
    let with_runs = basis.tools();
    if queued > 0 && problems.settle().is_err() {
        problems.add(
            None,
            "while Slurm has its jobs, all its runs count as made; `tiltyard cancel` ends them",
        );
    }
    let mut agenda = Agenda::new(grid(field), &ledger);
    let mut outdated = Vec::new();
    let is_left = agenda.measured().count() < agenda.total();
    if is_outdated && let Some(paths) = outdated::choose(&mut ledger, field, is_left)? {
        outdated = paths;
        manifest = current;
        agenda = Agenda::new(grid(field), &ledger);
    }
    manifest.keep_programs_of(&old, &with_runs);
    let unfinished = ledger.unfinished_among(&manifest);
    // A tool that has made all its runs needs no key and no device any more.
    for place in agenda.unfinished() {
        examine(place)?;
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
    then(Start {
        prints: prints.into(),
        presence: presence.clone(),
        field,
        out,
        options,
        agenda,
        labs,
        toolkit,
        queue,
        problems,
        progress,
        manifest,
        old,
        redone,
        outdated,
        unfinished,
    })
}

impl Start<'_> {
    /// Makes the folder that of the campaign as it is now. Until then no run has been touched.
    pub(super) fn commit(&self) -> Result<(), Error> {
        let Self { out, redone, .. } = self;
        if !redone.is_empty() {
            let count = redone.len();
            let aside = aside::set_aside(redone, out)?;
            (self.progress)(Event::Warning(&format!(
                "{count} run(s) were moved to {aside}; if this is stopped, go on without --redo"
            )));
        }
        if !self.outdated.is_empty() {
            let folder = aside::set_aside(&self.outdated, out)?;
            files::copy(&out.join(TRANSCRIPT), &folder.join(TRANSCRIPT))?;
            let warning = aside::measured_again(self.outdated.len(), &folder);
            (self.progress)(Event::Warning(&warning));
        }
        aside::make_room(&self.unfinished, out, self.progress)?;
        if self.old.has_plain_env {
            slurm::hide_env_in_plans(out)?;
            self.mask_earlier_logs()?;
        }
        if self.manifest != self.old {
            self.manifest.write(out)?;
        }
        invocation::write(out, self.field.campaign, &self.options.command)
    }

    /// Once the manifest has hashes only, a report can no longer do this.
    fn mask_earlier_logs(&self) -> Result<(), Error> {
        let campaign = self.field.campaign;
        for tool in campaign.tools.iter().filter(|it| !it.terms.env.is_empty()) {
            for &budget in &campaign.budgets {
                let results = Results::within(self.out, &tool.name, budget);
                let runs = results.dir.is_dir().then(|| results.runs()).transpose()?;
                for run in runs.into_iter().flatten() {
                    tiltyard_driver::mask_logs(&run.dir, &tool.terms)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn refuse_drift(&self, file: &Utf8Path) -> Result<(), Error> {
        let now = Manifest::of(self.field, &self.toolkit, &mut self.prints.borrow_mut())?;
        match now.drift(&self.manifest) {
            Some(name) => Err(Error::input(
                file,
                format!(
                    "`{name}` was changed while the campaign ran; make its runs again with --redo '{name}'"
                ),
            )),
            None => Ok(()),
        }
    }

    /// Once all that was open has been tried.
    pub(super) fn outcome(&self, unmeasured: usize) -> Outcome {
        let total = self.agenda.total();
        let skipped = self.agenda.measured().count();
        let mut results = Vec::new();
        for contestant in &self.field.contestants {
            let mut budgets = self.field.campaign.budgets.clone();
            budgets.sort_unstable();
            let folder = |budget| Results::within(self.out, &contestant.tool.name, budget).dir;
            results.extend(budgets.into_iter().map(folder));
        }
        Outcome {
            summary: Summary {
                finished: total - skipped - unmeasured,
                skipped,
                unmeasured,
            },
            results,
            _presence: self.presence.clone(),
        }
    }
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
        runs: Vec::from_iter(
            field
                .contestants
                .iter()
                .map(|contestant| contestant.tool.runs),
        ),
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
