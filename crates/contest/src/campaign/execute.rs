//! Step 4, execute: generating and measuring runs, side by side on this machine.

use std::collections::HashMap;
use std::fs;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{GivenTests, RunResources, RunScheduler, Subject, Task, ToolRunner};
use tiltyard_files::At;
use tiltyard_results::layout::{INPUTS, METRICS, REDONE, SLURM, WORK};
use tiltyard_results::{ResultsDir, RunDir, StagingDir};

use super::Options;
use super::plan::CampaignPlan;
use super::resolve::{Measurers, ResolvedCampaign, RunKey, SuiteSource};
use crate::steps::measure::{GeneratedRun, MeasureTask, measure_all};
use crate::steps::seeds::Seeds;
use crate::steps::warnings;
use crate::{Error, Event, Progress};

/// Runs are generated and measured in waves, with this many runs for each job.
/// Cores idle only while a wave's last runs end.
const RUNS_PER_JOB: usize = 8;

/// Makes all the open runs of a plan, and returns how many could not be measured.
pub(super) fn execute(
    plan: &mut CampaignPlan<'_>,
    measurers: &mut Measurers<'_>,
    progress: Progress<'_>,
) -> Result<usize, Error> {
    let campaign = plan.campaign;
    let tools = plan.open_runs.unfinished_tools();
    let executor = Executor::new(campaign, plan.out, None, plan.options, &tools, progress)?;
    plan.commit(progress)?;
    if !plan.open_runs.is_empty() {
        progress(Event::Stage("campaign", plan.open_runs.steps_left()));
    }
    let wave_size = RUNS_PER_JOB.saturating_mul(campaign.jobs.measuring.get());
    let mut unmeasured = 0;
    // Generating and measuring take turns. Even on other cores, a JVM of ours would slow a tool
    // down, since they share caches and memory.
    for wave in Vec::from_iter(plan.open_runs.waves(wave_size)) {
        for stage in wave.generate.values() {
            executor.generate(stage, measurers)?;
        }
        plan.refuse_changes()?;
        unmeasured += executor.measure(&wave.measure, measurers)?;
        plan.refuse_changes()?;
    }
    Ok(unmeasured)
}

/// Moves what was made on a node's own disk to the campaign's folder.
pub trait Upload: Sync {
    /// The folder in which runs are made.
    fn node_dir(&self) -> &Utf8Path;

    /// Moves a generated run from `made` to `home`. If Tiltyard `was_suspended` during it, its times
    /// are not the tool's.
    fn send_run(&self, made: &Utf8Path, home: &Utf8Path, was_suspended: bool) -> Result<(), Error>;

    /// Moves a `metrics/`, whose measurement `began` at that time, from `made` to `home`.
    fn send_metrics(&self, made: &Utf8Path, home: &Utf8Path, began: Instant) -> Result<(), Error>;
}

/// Generates and measures the runs that it is given.
pub struct Executor<'a> {
    campaign: &'a ResolvedCampaign,
    /// The campaign's folder, where runs are kept.
    out: &'a Utf8Path,
    /// Where runs are made: `out`, or the uploader's folder.
    made_in: &'a Utf8Path,
    uploader: Option<&'a dyn Upload>,
    /// By the tool's index, for the tools that run.
    runners: HashMap<usize, ToolRunner<'a>>,
    scheduler: RunScheduler<'a>,
    seeds: Seeds,
    progress: Progress<'a>,
}

impl<'a> Executor<'a> {
    /// Creates the results folders, and opens a runner for each of `tools`: the indexes of the
    /// tools that have runs to generate.
    pub fn new(
        campaign: &'a ResolvedCampaign,
        out: &'a Utf8Path,
        uploader: Option<&'a dyn Upload>,
        options: &Options,
        tools: &[usize],
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        let config = &campaign.config;
        let made_in = uploader.map_or(out, Upload::node_dir);
        // With nothing to generate, too few cores are no reason to refuse.
        let oversubscribe = options.oversubscribe || tools.is_empty();
        let jobs = campaign.jobs.generating;
        let scheduler = RunScheduler::new(jobs, config.limits.cores, oversubscribe, progress)?;

        let folders =
            |root: &Utf8Path| [campaign.results_dirs(root), vec![root.join(WORK)]].concat();
        let mut hidden = [folders(out), folders(made_in), vec![out.join(INPUTS)]].concat();
        // A folder can be hidden from a tool only if it exists by now.
        let redone = (!options.redo.is_empty()).then(|| out.join(REDONE));
        for dir in hidden.iter().chain(&redone) {
            fs::create_dir_all(dir).at(dir)?;
        }
        folders(made_in)
            .iter()
            .try_for_each(|dir| StagingDir::sweep(dir))?;
        let work = made_in.join(WORK);
        // The runner hides its own work folder, in which it makes the tool's views.
        hidden.retain(|dir| *dir != work);
        hidden.sort();
        hidden.dedup();
        hidden.extend([out.join(REDONE), out.join(SLURM)]);
        hidden.extend(tool_folders(campaign));

        let mut runners = HashMap::new();
        for &index in tools {
            if let Some(tool) = campaign.tools[index].driven() {
                let runner = ToolRunner::open_on_node(tool, &work, &out.join(WORK), progress)?;
                runners.insert(index, runner.hiding(&hidden));
            }
        }
        if !runners.is_empty() {
            campaign.warn(made_in, progress);
            warnings::about_load(progress);
        }
        Ok(Self {
            campaign,
            out,
            made_in,
            uploader,
            runners,
            scheduler,
            seeds: Seeds::new(config.seed),
            progress,
        })
    }

    /// Generates runs of one stage, beginning them in their order.
    pub fn generate(&self, keys: &[RunKey], measurers: &mut Measurers<'_>) -> Result<(), Error> {
        let tools = &self.campaign.tools;
        let seeing_mutants = keys
            .iter()
            .filter(|key| tools[key.tool].config.sees_mutants.is_some());
        self.load(seeing_mutants.clone(), measurers)?;
        for key in seeing_mutants {
            measurers.write_mutants(&tools[key.tool].jdk, key.benchmark)?;
        }
        let tool_of = |group: &Vec<RunKey>| {
            let tool = &tools[group[0].tool].config;
            (tool.name.as_str(), &tool.settings)
        };
        let groups = self.campaign.group_by_process(keys);
        self.scheduler
            .run_all(&groups, tool_of, |group, resources| {
                self.generate_group(group, resources, measurers)
            })?;
        Ok(())
    }

    /// Measures generated runs, and returns how many could not be measured.
    pub fn measure(&self, keys: &[RunKey], measurers: &mut Measurers<'_>) -> Result<usize, Error> {
        let campaign = self.campaign;
        self.load(keys.iter(), measurers)?;
        let mut find_tool = |name: &str| {
            let index = campaign.tool_index(name);
            Ok(index.and_then(|it| campaign.tools[it].driven()).cloned())
        };
        let mut runs = Vec::new();
        for key in keys {
            let output = campaign.run_dir(self.made_in, key).dir;
            fs::create_dir_all(&output).at(&output)?;
            let tool = &campaign.tools[key.tool].config.name;
            let results = ResultsDir::within(self.made_in, tool, key.budget);
            let benchmark = campaign.benchmark(key.benchmark);
            let run = GeneratedRun::read(self.home(key), benchmark, &mut find_tool)?;
            runs.push((key, results, run));
        }
        let tasks = Vec::from_iter(runs.iter().filter_map(|(key, results, run)| {
            let jdk = &campaign.tools[key.tool].jdk;
            Some(MeasureTask {
                label: self.label("measuring", key),
                measurer: measurers.measurer(jdk),
                target: measurers.target(jdk, key.benchmark)?,
                results,
                run,
            })
        }));
        // Each is sent as soon as it is stored, so that a job that is stopped loses little.
        let send = |task: &MeasureTask<'_>, began| {
            let made = task.output_dir().join(METRICS);
            let home = task.run.run.dir.join(METRICS);
            self.uploader
                .map_or(Ok(()), |it| it.send_metrics(&made, &home, began))
        };
        measure_all(&tasks, campaign.jobs.measuring, self.progress, &send)
    }

    /// Loads the benchmarks of these runs. Planning has shown that they load, so no stage is shown.
    fn load<'k>(
        &self,
        keys: impl Iterator<Item = &'k RunKey>,
        measurers: &mut Measurers<'_>,
    ) -> Result<(), Error> {
        let wanted = keys.map(|key| (&self.campaign.tools[key.tool].jdk, key.benchmark));
        measurers.load(wanted, &|_| ())?;
        self.campaign.config.problems.fail_if_any()
    }

    /// Makes the runs of one process of a tool.
    fn generate_group(
        &self,
        group: &[RunKey],
        resources: &RunResources,
        measurers: &Measurers<'_>,
    ) -> Result<(), Error> {
        let campaign = self.campaign;
        let first = &group[0];
        let tool = &campaign.tools[first.tool];
        let class = &campaign.benchmarks[first.benchmark];
        let work = self.made_in.join(WORK);
        (self.progress)(Event::Started(&self.label("generating", first)));
        if let SuiteSource::Stored(stored) = &tool.source {
            let run = campaign.run_dir(self.made_in, first);
            resources.cores.confine(|| {
                stored.import(class, first.budget, &run, &tool.config.settings, &work)
            })?;
            return self.finish(first, false, None);
        }

        let mut tasks = Vec::from_iter(group.iter().map(|key| {
            let subject = Subject::of(campaign.benchmark(key.benchmark));
            let seed = self.seeds.unused(&self.home(key));
            let made = campaign.run_dir(self.made_in, key);
            Task::new(subject, made.dir, key.budget, seed)
        }));
        // A tool that is given mutants or tests has one class for each process.
        tasks[0].mutants = measurers.mutants_for(first.tool, first.benchmark);
        let staging = tool
            .developer_tests
            .as_ref()
            .map(|_| StagingDir::new(&work));
        let staging = staging.transpose()?;
        tasks[0].given = match &staging {
            Some(staging) => resources
                .cores
                .confine(|| tool.import_developer_tests(class, staging))?,
            None => campaign.given_to(first).map(|source| GivenTests {
                from: campaign.tools[source.tool].config.name.clone(),
                run: self.home(&source).dir,
            }),
        };
        let records = self.runners[&first.tool].run(&tasks, resources)?;
        for (key, record) in group.iter().zip(records) {
            let remark = warnings::about_run(&record, &self.home(key).dir);
            self.finish(key, record.harness_absent_ms.is_some(), remark)?;
        }
        Ok(())
    }

    /// Sends a generated run to the campaign's folder if it was made elsewhere, and reports it.
    fn finish(
        &self,
        key: &RunKey,
        was_suspended: bool,
        remark: Option<String>,
    ) -> Result<(), Error> {
        if let Some(uploader) = self.uploader {
            let made = self.campaign.run_dir(self.made_in, key);
            uploader.send_run(&made.dir, &self.home(key).dir, was_suspended)?;
        }
        let label = self.label("generating", key);
        (self.progress)(Event::Finished(&label, remark.as_deref()));
        Ok(())
    }

    /// Where a run is kept.
    fn home(&self, key: &RunKey) -> RunDir {
        self.campaign.run_dir(self.out, key)
    }

    fn label(&self, verb: &str, key: &RunKey) -> String {
        let tool = &self.campaign.tools[key.tool].config.name;
        format!("{verb} {tool}/{}s/{}", key.budget, self.home(key).name())
    }
}

/// Each tool's folder or stored suites. They are hidden from the other tools, even where they lie
/// inside a folder that is mounted for one.
fn tool_folders(campaign: &ResolvedCampaign) -> impl Iterator<Item = Utf8PathBuf> {
    campaign.tools.iter().filter_map(|tool| match &tool.source {
        SuiteSource::Driver(driven) => Some(driven.dir.clone()),
        SuiteSource::Stored(stored) => stored.common_folder().map(Utf8Path::to_owned),
    })
}
