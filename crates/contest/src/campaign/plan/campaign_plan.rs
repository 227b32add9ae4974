//! A campaign that may go on in its folder, and what must be changed there first.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_results::layout::TRANSCRIPT;
use tiltyard_results::{Fingerprints, Inventory, Invocation, Manifest, RunDir, aside};

use super::changes::ExistingRuns;
use super::open_runs::OpenRuns;
use super::{changes, kept_benchmarks, manifest, migrate, outdated, redo};
use crate::campaign::Options;
use crate::campaign::resolve::{Measurers, ResolvedCampaign, ResolvedTool};
use crate::{Error, Event, Progress};

/// What planning needs beside the campaign.
pub struct PlanInputs<'a> {
    /// The campaign's folder, locked and without links.
    pub out: &'a Utf8Path,
    /// The options of this call.
    pub options: &'a Options,
    /// The folder's manifest; an empty one if it has none.
    pub recorded: Manifest,
    /// Whether a cluster has jobs that will make runs by that manifest.
    pub has_queued_jobs: bool,
    /// Adds to the campaign's problems what keeps a tool from running where its runs will be made.
    pub check_tool: &'a dyn Fn(&ResolvedTool) -> Result<bool, Error>,
}

/// What is left of a campaign. Nothing in its folder has been touched until [`CampaignPlan::commit`].
pub struct CampaignPlan<'a> {
    /// The campaign.
    pub campaign: &'a ResolvedCampaign,
    /// Its folder.
    pub out: &'a Utf8Path,
    /// The options of this call.
    pub options: &'a Options,
    /// The runs that are left.
    pub open_runs: OpenRuns<'a>,
    manifest: Manifest,
    recorded: Manifest,
    prints: Fingerprints,
    /// The runs that `--redo` chose.
    redone: Vec<RunDir>,
    /// Runs, or their `metrics/`, that were measured by an earlier Tiltyard's rules.
    outdated: Vec<Utf8PathBuf>,
    /// Folders that lie where runs are to be made, and hold no finished run.
    unfinished: Vec<RunDir>,
}

impl<'a> CampaignPlan<'a> {
    /// Refuses, in one error, all that is wrong with the campaign and every change that finished or
    /// queued runs forbid.
    pub fn new(
        measurers: &mut Measurers<'a>,
        inputs: PlanInputs<'a>,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let PlanInputs { out, options, .. } = inputs;
        let recorded = inputs.recorded;
        let has_queued_jobs = inputs.has_queued_jobs;
        let campaign = measurers.campaign;
        let problems = &campaign.config.problems;
        if !problems.is_empty() {
            // With parts missing, it cannot be compared with the manifest. The rest is still
            // checked, so that the user learns of all problems at once.
            for tool in &campaign.tools {
                (inputs.check_tool)(tool)?;
            }
            load_unproven(measurers, &HashSet::new(), progress)?;
            return Err(problems.to_error());
        }

        let mut prints = Fingerprints::without(&[&campaign.config.file, out]);
        let versions = measurers.toolkit().versions();
        let current = manifest::of(campaign, &versions, &mut prints)?;
        // If only Tiltyard's rules of measuring are newer, the user has changed nothing. So the
        // manifests are compared under the recorded versions, and `outdated` deals with the runs.
        let is_outdated = !has_queued_jobs && recorded.is_outdated();
        let mut manifest = current.clone();
        if is_outdated {
            manifest::keep_versions(&mut manifest, &recorded, versions.keys());
        }

        let mut inventory = Inventory::read(out)?;
        let redone = redo::choose(&mut inventory, &options.redo, &campaign.config.tools, out)?;
        let existing = ExistingRuns::new(&inventory, &recorded, &manifest, has_queued_jobs);
        changes::report_forbidden(campaign, &recorded, &manifest, &existing);
        if has_queued_jobs && !problems.is_empty() {
            let problem =
                "while Slurm has its jobs, all its runs count as made; `tiltyard cancel` ends them";
            problems.add(None, problem);
        }

        let mut open_runs = OpenRuns::new(campaign, &inventory);
        let mut outdated = Vec::new();
        if is_outdated
            && let Some(paths) = outdated::choose(&mut inventory, campaign, !open_runs.is_empty())?
        {
            outdated = paths;
            manifest = current;
            open_runs = OpenRuns::new(campaign, &inventory);
        }
        manifest::keep_programs(&mut manifest, &recorded, existing.tools.keys());

        // A tool that has made all its runs needs no key and no device any more.
        for tool in open_runs.unfinished_tools() {
            (inputs.check_tool)(&campaign.tools[tool])?;
        }
        let proven = open_runs.measured().map(|key| (key.tool, key.benchmark));
        load_unproven(measurers, &proven.collect(), progress)?;
        problems.fail_if_any()?;
        Ok(Self {
            unfinished: inventory.unfinished_among(&manifest),
            campaign,
            out,
            options,
            open_runs,
            manifest,
            recorded,
            prints,
            redone,
            outdated,
        })
    }

    /// Brings the folder in line with the campaign: sets aside what is to be made again, and
    /// writes the manifest and the invocation.
    pub fn commit(&self, progress: Progress<'_>) -> Result<(), Error> {
        let Self { out, redone, .. } = self;
        let config = &self.campaign.config;
        if !redone.is_empty() {
            let folder = aside::set_aside(redone, out)?;
            progress(Event::Warning(&format!(
                "{} run(s) were moved to {folder}; if this is stopped, go on without --redo",
                redone.len()
            )));
        }
        if !self.outdated.is_empty() {
            let folder = aside::set_aside_outdated(&self.outdated, out, progress)?;
            tiltyard_files::copy(&out.join(TRANSCRIPT), &folder.join(TRANSCRIPT))?;
        }
        aside::make_room(&self.unfinished, out, progress)?;
        if !self.recorded.plain_env_values.is_empty() {
            migrate::hide_env_values(config, out)?;
        }
        if self.manifest != self.recorded {
            self.manifest.write(out)?;
        }
        kept_benchmarks::keep(self.campaign, out)?;
        let words = self.options.command.iter();
        let command = words.map(|word| config.hide_env_values(word));
        Ok(Invocation::new(command.collect(), config.public_text()).write(out)?)
    }

    /// Fails if a tool or a benchmark has changed since the campaign was planned.
    pub(crate) fn refuse_changes(&mut self) -> Result<(), Error> {
        let Some(name) = manifest::first_changed(self.campaign, &self.manifest, &mut self.prints)?
        else {
            return Ok(());
        };
        let problem = format!(
            "`{name}` was changed while the campaign ran; make its runs again with --redo '{name}'"
        );
        Err(Error::input(&self.campaign.config.file, problem))
    }
}

/// Loads each benchmark on each tool's JDK, to see that it can be measured. That is known of the
/// `proven` pairs of a tool's and a benchmark's index, since they have a measured run.
fn load_unproven(
    measurers: &mut Measurers<'_>,
    proven: &HashSet<(usize, usize)>,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let campaign = measurers.campaign;
    let benchmarks = 0..campaign.benchmarks.len();
    let pairs =
        (0..campaign.tools.len()).flat_map(|tool| benchmarks.clone().map(move |it| (tool, it)));
    let unproven = pairs.filter(|pair| !proven.contains(pair));
    let wanted = unproven.map(|(tool, it)| (&campaign.tools[tool].jdk, it));
    measurers.load(wanted, progress)
}
