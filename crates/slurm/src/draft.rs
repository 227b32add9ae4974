//! The jobs of one call, worked out to their scripts.

use std::time::SystemTime;

use camino::Utf8Path;
use tiltyard_contest::campaign::plan::CampaignPlan;
use tiltyard_contest::campaign::resolve::RunKey;
use tiltyard_contest::{Error, Progress};
use tiltyard_files::{At, digest};
use tiltyard_results::submission::{FORMAT, JobKind, PlannedJob, Submission, SubmissionPlan};
use tiltyard_supervisor::{UNCONTAINED_VARIABLE, may_run_uncontained};

use crate::client;
use crate::cluster_limits::ClusterLimits;
use crate::packing::{self, JobArray, PackingLimits};
use crate::queue::LiveJobs;
use crate::script::{JobRequest, ScriptWriter};
use crate::workload::{NodeNeeds, Workload};

const CHECK_BYTES: u64 = 2 << 30;
const CHECK_SECONDS: u64 = 900;
const SCORE_BYTES: u64 = 4 << 30;
const SCORE_SECONDS: u64 = 3600;

/// What is known of the campaign and the cluster when jobs are submitted.
pub(crate) struct SubmitContext<'a> {
    pub(crate) plan: &'a CampaignPlan<'a>,
    pub(crate) queue: &'a LiveJobs,
    pub(crate) limits: &'a ClusterLimits,
    /// The folder of Tiltyard's Java part, which the nodes must see.
    pub(crate) toolkit_dir: &'a Utf8Path,
    /// What the jobs run.
    pub(crate) program: &'a Utf8Path,
    pub(crate) progress: Progress<'a>,
}

/// A job, or an array of them.
#[derive(Debug)]
pub struct JobSummary {
    /// Slurm's id; none in a dry run.
    pub id: Option<u64>,
    /// Such as `1-generate`.
    pub name: String,
    /// How many tasks it has; 1 unless it is an array.
    pub tasks: usize,
    /// How many runs its tasks generate or measure.
    pub runs: usize,
    /// What each task asks for, in words.
    pub asks: String,
    /// The text of its script.
    pub script: String,
}

/// A submission that Slurm does not have yet. `requests` and `jobs` are in the order of its plan's jobs.
pub(crate) struct Draft {
    pub(crate) submission: Submission,
    pub(crate) requests: Vec<JobRequest>,
    pub(crate) jobs: Vec<JobSummary>,
    /// How many runs do not fit the limits.
    pub(crate) left: usize,
}

impl Draft {
    /// `None` if the bounds leave no room.
    pub(crate) fn of(
        context: &SubmitContext<'_>,
        workload: &Workload,
        bounds: PackingLimits,
    ) -> Result<Option<Self>, Error> {
        let Some((mut arrays, taken)) =
            packing::arrange(&workload.classes, &workload.items, bounds)
        else {
            return Ok(None);
        };
        sort_measuring_by_benchmark(&mut arrays, workload);
        let campaign = context.plan.campaign;
        let mut plan = plan_without_jobs(context)?;
        let mut requests = Vec::new();
        for (request, tasks) in with_first_and_last(arrays, workload, context) {
            let stored = |key: &RunKey| (key.tool, key.budget, key.benchmark, key.number);
            plan.jobs.push(PlannedJob {
                name: format!("{}-{}", requests.len(), request.needs.label),
                kind: request.needs.kind,
                tasks: tasks
                    .iter()
                    .map(|keys| keys.iter().map(stored).collect())
                    .collect(),
            });
            requests.push(request);
        }

        let cache = tiltyard_jdk::cache::root()?;
        let mut variables = vec![
            ("TILTYARD_OFFLINE", "1"),
            ("XDG_CACHE_HOME", cache.parent().unwrap_or(&cache).as_str()),
        ];
        variables
            .extend((!campaign.jdk_is_named).then(|| ("JAVA_HOME", campaign.jdk.home().as_str())));
        variables.extend(may_run_uncontained().then_some((UNCONTAINED_VARIABLE, "1")));
        let dir = context.queue.next_dir.clone();
        let writer = ScriptWriter {
            plan: &plan,
            settings: &campaign.config.slurm,
            program: context.program,
            variables: &variables,
            dir: &dir,
        };
        let jobs = plan.jobs.iter().zip(&requests);
        let jobs = jobs.map(|(job, request)| JobSummary {
            id: None,
            name: job.name.clone(),
            tasks: job.tasks.len(),
            runs: job.tasks.iter().map(Vec::len).sum(),
            asks: request.to_string(),
            script: writer.script(job, request),
        });
        let left = workload.items[taken..]
            .iter()
            .filter(|item| workload.needs[item.class].kind == JobKind::Measure);
        Ok(Some(Self {
            jobs: jobs.collect(),
            left: left.count(),
            submission: Submission { dir, plan },
            requests,
        }))
    }
}

/// Each job's request and tasks: the one that checks, the `arrays`, and the one that scores.
fn with_first_and_last(
    arrays: Vec<JobArray>,
    workload: &Workload,
    context: &SubmitContext<'_>,
) -> Vec<(JobRequest, Vec<Vec<RunKey>>)> {
    let settings = &context.plan.campaign.config.slurm;
    let single = |needs: NodeNeeds, seconds: u64, after| {
        let longest = needs.longest(settings, context.limits);
        let seconds = seconds.min(longest.unwrap_or(u64::MAX));
        let request = JobRequest {
            needs,
            seconds,
            throttle: None,
            after,
        };
        (request, vec![Vec::new()])
    };
    let mut check = NodeNeeds::plain("check", JobKind::Check, CHECK_BYTES, settings);
    check.secrets.extend(
        arrays
            .iter()
            .flat_map(|array| workload.needs[array.class].secrets.clone()),
    );
    let score = NodeNeeds::plain("score", JobKind::Score, SCORE_BYTES, settings);
    let last = single(score, SCORE_SECONDS, (1..=arrays.len()).collect());

    let mut jobs = vec![single(check, CHECK_SECONDS, Vec::new())];
    for array in arrays {
        let request = JobRequest {
            needs: workload.needs[array.class].clone(),
            seconds: array.seconds,
            throttle: array.throttle,
            // Among the jobs, the one that checks comes before the arrays.
            after: array.after.into_iter().map(|index| index + 1).collect(),
        };
        jobs.push((request, array.tasks));
    }
    jobs.push(last);
    jobs
}

/// Shares out the runs to measure again by benchmark, so that a task loads few classes, and measures
/// identical suites once.
fn sort_measuring_by_benchmark(arrays: &mut [JobArray], workload: &Workload) {
    let measuring = arrays
        .iter_mut()
        .filter(|array| workload.needs[array.class].kind == JobKind::Measure);
    let slots = Vec::from_iter(measuring.flat_map(|array| &mut array.tasks).flatten());
    let mut keys = Vec::from_iter(slots.iter().map(|key| **key));
    keys.sort_by_key(|key| key.benchmark);
    for (slot, key) in slots.into_iter().zip(keys) {
        *slot = key;
    }
}

fn plan_without_jobs(context: &SubmitContext<'_>) -> Result<SubmissionPlan, Error> {
    let CampaignPlan { campaign, out, .. } = *context.plan;
    let options = context.plan.options;
    let config = &campaign.config;
    let node = tiltyard_results::node();
    let process = std::process::id();
    let token = digest::of_bytes(format!("{node} {process} {:?} {out}", SystemTime::now()));
    let tools = &campaign.tools;
    let jdks = tools.iter().map(|tool| &tool.jdk).chain([&campaign.jdk]);
    let jdks = jdks.map(|jdk| (jdk.home(), "name a JDK on the shared file system as `java`"));
    let shared = [
        (
            context.toolkit_dir,
            "set XDG_CACHE_HOME to a folder on the shared file system",
        ),
        (
            config.file.parent().unwrap_or(out),
            "move the campaign to the shared file system",
        ),
    ];
    let shared = shared.into_iter().chain(jdks);
    let benchmarks = campaign.benchmarks.iter();
    let text = config.public_text();
    let root = options.benchmarks_root.as_ref();
    Ok(SubmissionPlan {
        format: FORMAT,
        tiltyard: env!("CARGO_PKG_VERSION").into(),
        token: format!("{token:.10}"),
        out: out.to_owned(),
        cluster: client::cluster(),
        user: rustix::process::getuid().as_raw(),
        command: options.command.clone(),
        file: config.file.clone(),
        hides_env: text != config.text,
        text,
        java: options.jdk.as_ref().map(|jdk| jdk.home().to_owned()),
        benchmarks_root: root
            .map(|root| camino::absolute_utf8(root).at(root))
            .transpose()?,
        oversubscribe: options.oversubscribe,
        shared: shared
            .map(|(path, fix)| (path.into(), fix.into()))
            .collect(),
        tools: tools.iter().map(|it| it.config.name.clone()).collect(),
        benchmarks: benchmarks.map(|it| it.benchmark.id.clone()).collect(),
        jobs: Vec::new(),
        node,
        process,
    })
}
