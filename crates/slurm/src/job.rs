//! What a job does on its node.

use std::collections::{BTreeSet, HashSet};
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::campaign::Options;
use tiltyard_contest::campaign::config::Config;
use tiltyard_contest::campaign::execute::Executor;
use tiltyard_contest::campaign::plan::{benchmark_facts, tool_facts};
use tiltyard_contest::campaign::resolve::{Measurers, ResolvedCampaign, ResolvedTool, RunKey};
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_files::ScratchDir;
use tiltyard_jdk::Jdk;
use tiltyard_results::facts::first_change;
use tiltyard_results::layout::{JAR_STORE, METRICS, WORK};
use tiltyard_results::submission::{INCOMING, JobKind, PlannedJob, Submission, SubmissionPlan};
use tiltyard_results::{Facts, Fingerprints, Inventory, Manifest, ResultsDir, node};
use tiltyard_scoring::{Row, Status};

use crate::first_job::check_tool_in_advance;
use crate::queue::key_finder;
use crate::suspension::SuspendDetector;
use crate::uploader::{UploadPaths, Uploader};

/// How often a measurement is tried, if the job is suspended during each try.
const ATTEMPTS: usize = 3;

/// What a script tells its program.
#[derive(Debug, Clone)]
pub struct JobArguments {
    /// The submission's folder.
    pub dir: Utf8PathBuf,
    /// Tells the submission from one that had the folder before.
    pub token: String,
    /// The job's name.
    pub job: String,
    /// The index of the task in its array.
    pub task: usize,
}

/// What the last job has to score.
#[derive(Debug)]
pub struct ScoringInput {
    /// The campaign's folder.
    pub out: Utf8PathBuf,
    /// The words of the command that submitted it.
    pub command: Vec<String>,
    /// The results folders that hold any run.
    pub results: Vec<Utf8PathBuf>,
    /// A row that is not measured for each run that was never generated.
    pub missing: Vec<Row>,
}

/// Does one task. The last job calls `score`, and returns what that does.
///
/// Runs that are finished are skipped, so a task can be requeued at any moment.
pub fn work<T, E: From<Error>>(
    arguments: &JobArguments,
    progress: Progress<'_>,
    score: impl FnOnce(ScoringInput) -> Result<T, E>,
) -> Result<Option<T>, E> {
    let submission = Submission::open(&arguments.dir).map_err(Error::File)?;
    let job = find_job(&submission, arguments)?;
    let manifest = Manifest::require(&submission.plan.out).map_err(Error::File)?;
    if job.kind != JobKind::Score {
        run_task(&submission, job, arguments.task, &manifest, progress)?;
        return Ok(None);
    }
    let scored = score(scoring_input(&submission.plan, &manifest)?)?;
    submission
        .mark_done(job)
        .and_then(|()| submission.end())
        .map_err(Error::File)?;
    Ok(Some(scored))
}

/// The job that the arguments name, unless it is no longer to work.
fn find_job<'a>(
    submission: &'a Submission,
    arguments: &JobArguments,
) -> Result<&'a PlannedJob, Error> {
    let plan = &submission.plan;
    let job = plan.jobs.iter().find(|job| job.name == arguments.job);
    let job = job.filter(|job| plan.token == arguments.token && arguments.task < job.tasks.len());
    let problem = match job.filter(|_| !submission.has_ended()) {
        Some(job) if plan.tiltyard == env!("CARGO_PKG_VERSION") => return Ok(job),
        Some(_) => format!(
            "Tiltyard {} submitted it, and has been replaced; call `tiltyard cancel`, and submit again",
            plan.tiltyard
        ),
        None => "this job's submission is over; `tiltyard run --slurm` submits what is left".into(),
    };
    Err(Error::input(&submission.dir, problem))
}

/// One task of a job that checks, generates or measures.
struct NodeTask<'a> {
    submission: &'a Submission,
    job: &'a PlannedJob,
    manifest: &'a Manifest,
    options: &'a Options,
    campaign: &'a ResolvedCampaign,
    /// Its runs. The first job has those of all the others.
    keys: Vec<RunKey>,
    prints: Mutex<Fingerprints>,
    progress: Progress<'a>,
}

fn run_task(
    submission: &Submission,
    job: &PlannedJob,
    task: usize,
    manifest: &Manifest,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let plan = &submission.plan;
    if let Some((path, fix)) = plan.shared.iter().find(|(path, _)| !path.exists()) {
        let problem = format!("the node {} cannot see it; {fix}", node());
        return Err(Error::input(path, problem));
    }
    let mut options = Options::default();
    options.jdk = plan.java.as_deref().map(Jdk::at).transpose()?;
    options.benchmarks_root.clone_from(&plan.benchmarks_root);
    options.jobs = Some(NonZeroUsize::MIN);
    options.oversubscribe = plan.oversubscribe;
    let mut config = Config::of_text(&submission.campaign_text()?, &plan.file)?;
    config.keep_mutant_limit(manifest);
    let campaign = &ResolvedCampaign::new(config, &plan.out, &options, progress)?;
    campaign.config.problems.fail_if_any()?;
    let mut measurers = Measurers::open(campaign, progress)?;

    let runs = match job.kind {
        JobKind::Check => Vec::from_iter(plan.jobs.iter().flat_map(|job| &job.tasks).flatten()),
        _ => Vec::from_iter(&job.tasks[task]),
    };
    let keys: Option<Vec<_>> = runs.into_iter().map(key_finder(plan, campaign)).collect();
    let lost = "one of its benchmarks has gone since it was submitted; put that back";
    let mut keys = keys.ok_or_else(|| Error::input(&plan.file, lost))?;
    // Release 0.1.0 planned a stored suite once for each run.
    keys.retain(|key| key.number <= campaign.tools[key.tool].config.runs);
    let task = NodeTask {
        prints: Mutex::new(Fingerprints::without(&[&plan.file, &plan.out])),
        options: &options,
        submission,
        job,
        manifest,
        campaign,
        keys,
        progress,
    };
    task.refuse_changes()?;
    match job.kind {
        JobKind::Check => task.check(),
        _ => task.generate_or_measure(&mut measurers),
    }
}

impl NodeTask<'_> {
    fn check(&self) -> Result<(), Error> {
        let campaign = self.campaign;
        let plan = &self.submission.plan;
        let generating = plan.jobs.iter().filter(|job| job.kind == JobKind::Generate);
        let runs = generating.flat_map(|job| &job.tasks).flatten();
        let keys = Vec::from_iter(runs.filter_map(key_finder(plan, campaign)));
        for tool in tools_of(&keys) {
            check_tool_in_advance(campaign, &campaign.tools[tool], false)?;
        }
        campaign.config.problems.fail_if_any()?;
        campaign.warn(ScratchDir::new()?.path(), self.progress);
        Ok(self.submission.mark_done(self.job)?)
    }

    fn generate_or_measure(&self, measurers: &mut Measurers<'_>) -> Result<(), Error> {
        let Self { campaign, job, .. } = *self;
        let out = &self.submission.plan.out;
        let is_generating = job.kind == JobKind::Generate;
        let is_generated = |key: &RunKey| campaign.run_dir(out, key).is_generated();
        let open = self.keys.iter().filter(|key| match is_generating {
            true => !is_generated(key),
            false => !campaign.run_dir(out, key).is_measured(),
        });
        // The tests that a run needs are missing if the task that was to generate them was lost.
        let (ready, stranded): (Vec<_>, Vec<RunKey>) = open.partition(|key| match is_generating {
            true => campaign
                .given_to(key)
                .is_none_or(|source| is_generated(&source)),
            false => is_generated(key),
        });
        // Otherwise a program that this node lacks would be scored as the tool's failure.
        for index in tools_of(&ready) {
            let tool = &campaign.tools[index];
            match is_generating {
                true => campaign.check_tool(tool)?,
                false => check_tool_for_measuring(campaign, tool)?,
            };
        }
        campaign.config.problems.fail_if_any()?;
        let unmeasured = self.execute(ready, measurers)?;

        let fix = "`tiltyard run --slurm` submits them again";
        if let Some(first) = stranded.first() {
            let problem = format!(
                "{} run(s) such as this were skipped, since the tests that they need were never generated; {fix}",
                stranded.len()
            );
            return Err(Error::input(campaign.run_dir(out, first).dir, problem));
        }
        match unmeasured {
            0 => Ok(()),
            count => Err(Error::input(
                out,
                format!("{count} run(s) could not be measured; {fix}"),
            )),
        }
    }

    /// Works on the node's own disk, and uploads each result. Returns how many runs stay unmeasured.
    fn execute(
        &self,
        mut keys: Vec<RunKey>,
        measurers: &mut Measurers<'_>,
    ) -> Result<usize, Error> {
        let Self { campaign, job, .. } = *self;
        let progress = self.progress;
        let out = &self.submission.plan.out;
        let is_generating = job.kind == JobKind::Generate;
        let tools = tools_of(if is_generating { &keys } else { &[] });
        let node_dir = measurers.default_measurer().scratch()?;
        let paths = UploadPaths {
            node_dir: node_dir.path(),
            incoming: &self.submission.dir.join(INCOMING),
            jar_store: &out.join(WORK).join(JAR_STORE),
        };
        let mut unmeasured = 0;
        for _ in 0..ATTEMPTS {
            let title = format!("{} on {}", job.name, node());
            progress(Event::Stage(&title, keys.len()));
            let work = |uploader: &Uploader<'_>| {
                let executor = Executor::new(
                    campaign,
                    out,
                    Some(uploader),
                    self.options,
                    &tools,
                    progress,
                )?;
                match is_generating {
                    true => executor.generate(&keys, measurers).map(|()| 0),
                    false => executor.measure(&keys, measurers),
                }
            };
            let detector = SuspendDetector::default();
            let (failed, discarded) =
                Uploader::during(&detector, paths, &|| self.refuse_changes(), work)?;
            unmeasured += failed;
            keys.retain(|key| discarded.contains(&campaign.run_dir(out, key).dir.join(METRICS)));
            if keys.is_empty() {
                break;
            }
            progress(Event::Warning(&format!(
                "{} measurement(s) are not kept, since the job was suspended or starved during them",
                keys.len()
            )));
        }
        Ok(unmeasured + keys.len())
    }

    /// Fails if a tool or a benchmark of its runs is not as the manifest records it.
    fn refuse_changes(&self) -> Result<(), Error> {
        let campaign = self.campaign;
        let manifest = self.manifest;
        let compare = |name: &String, was: Option<&Facts>, is: Facts| {
            let absent = || Some("it is not in the manifest".into());
            let Some(change) = was.map_or_else(absent, |was| first_change(was, &is)) else {
                return Ok(());
            };
            let fix = format!("restore it, or make its runs again with --redo '{name}'");
            let problem = format!(
                "`{name}` on the node {} is not as it was submitted ({change}); {fix}",
                node()
            );
            Err(Error::input(&campaign.config.file, problem))
        };
        let prints = &mut self.prints.lock().unwrap_or_else(PoisonError::into_inner);
        prints.refresh();
        for index in tools_of(&self.keys) {
            let tool = &campaign.tools[index];
            let mut facts = tool_facts(tool, prints)?;
            // The jobs' `setup` may bring other programs than those of the login node.
            if let Some(driven) = tool.driven()
                && !campaign.config.slurm.setup.is_empty()
            {
                for name in driven.facts_of_programs_on_path() {
                    facts.remove(&name);
                }
            }
            let name = &tool.config.name;
            compare(name, manifest.tools.get(name), facts)?;
        }
        for index in BTreeSet::from_iter(self.keys.iter().map(|key| key.benchmark)) {
            let id = &campaign.benchmark(index).id;
            let facts = benchmark_facts(&campaign.benchmarks[index], prints)?;
            compare(id, manifest.benchmarks.get(id), facts)?;
        }
        Ok(())
    }
}

/// Checks a tool whose driver runs its tests. What this node lacks would look like failing tests.
fn check_tool_for_measuring(
    campaign: &ResolvedCampaign,
    tool: &ResolvedTool,
) -> Result<bool, Error> {
    let driven = tool
        .driven()
        .filter(|it| it.driver.runs_its_tests() && it.settings.gpus == 0);
    let Some(mut driven) = driven.cloned() else {
        return Ok(true);
    };
    // Tests get no secrets, and so neither does the job that measures them.
    driven.settings.secrets.clear();
    Ok(campaign.report_tool(tool, &driven.problems()?))
}

/// The indexes of the tools of some runs.
fn tools_of(keys: &[RunKey]) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(keys.iter().map(|key| key.tool)))
}

/// Goes by the manifest and not the plan, since a later call may have extended the campaign.
fn scoring_input(plan: &SubmissionPlan, manifest: &Manifest) -> Result<ScoringInput, Error> {
    let out: &Utf8Path = &plan.out;
    let inventory = Inventory::read(out)?;
    let mut input = ScoringInput {
        out: out.to_owned(),
        command: plan.command.clone(),
        results: Vec::new(),
        missing: Vec::new(),
    };
    for tool in manifest.tools.keys() {
        for &budget in &manifest.budgets {
            let made = inventory.planned(manifest, tool, budget);
            let made = HashSet::<_>::from_iter(made.map(|it| (&it.run.benchmark, it.run.number)));
            if !made.is_empty() {
                let results = ResultsDir::within(out, tool, budget);
                input.results.push(results.dir);
            }
            for (id, facts) in &manifest.benchmarks {
                for number in (1..=manifest.runs_of(tool)).filter(|&it| !made.contains(&(id, it))) {
                    let mut row = Row::new(tool, id, number, budget);
                    let class = facts.get("class").and_then(|it| it.as_str());
                    row.class = class.map(Into::into);
                    row.status = Some(Status::Unmeasured);
                    input.missing.push(row);
                }
            }
        }
    }
    Ok(input)
}
