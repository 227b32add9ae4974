//! Handing a campaign's open runs to Slurm: all of the jobs, or none.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_jvm::Toolkit;

use super::client::{self, Refusal};
use super::layout::{self, Array, Bounds};
use super::limits::Limits;
use super::load::{Load, Needs};
use super::queue::Standing;
use super::script::{Order, Scribe};
use super::submission::{FOLDER, FORMAT, INCOMING, Job, LOGS, PLAN, Plan, Submission, Work};
use crate::benchmarks::nearest;
use crate::campaign::start::{self, Start, Venue};
use crate::campaign::{Options, Outcome};
use crate::error::At;
use crate::{Error, Event, Progress, files};

/// The memory and the seconds of the first job and of the last.
const CHECKING: (u64, u64) = (2 << 30, 900);
const SCORING: (u64, u64) = (4 << 30, 3600);

/// How a campaign goes to Slurm.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    /// What the jobs run, with `job` and the fields of a [`super::Ticket`] as its arguments.
    pub program: Utf8PathBuf,
    /// Whether the scripts are only returned.
    pub is_dry: bool,
}

/// What became of a campaign.
#[non_exhaustive]
pub enum Handover {
    /// Every run is measured and no job is queued, so it can be scored at once.
    Finished(Outcome),
    /// All that is open is with so many tasks already.
    Queued(usize),
    /// Slurm has new jobs, or would have.
    Submitted(Submitted),
}

/// The jobs of one call.
#[non_exhaustive]
pub struct Submitted {
    /// In their order.
    pub jobs: Vec<Sent>,
    /// Runs that the cluster's limits leave to a later call.
    pub left: usize,
    /// The folder of their logs.
    pub logs: Utf8PathBuf,
    standing: Option<Box<Standing>>,
}

/// A job, or an array of them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sent {
    /// Slurm's; none in a dry run.
    pub id: Option<u64>,
    /// Such as `1-generate`.
    pub name: String,
    /// 1 unless it is an array.
    pub tasks: usize,
    /// That its tasks generate or measure.
    pub runs: usize,
    /// What each task asks for, in words.
    pub asks: String,
    /// Its text.
    pub script: String,
}

/// A submission that Slurm does not have yet.
struct Draft {
    plan: Plan,
    orders: Vec<Order>,
    submitted: Submitted,
}

/// Why Slurm has no job of a draft.
enum Failure {
    /// An account's or a user's limit, which only the refusal tells of.
    TooMany(String),
    Other(Error),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl Request {
    /// For jobs that run `program`.
    pub fn new(program: Utf8PathBuf) -> Self {
        Self {
            program,
            is_dry: false,
        }
    }
}

/// Submits the runs of the campaign in `file` that are neither finished nor queued, and a job that
/// scores. All that they need is fetched and built first, and all that [`crate::campaign::run`]
/// refuses is refused.
pub fn submit(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    request: &Request,
    progress: Progress<'_>,
) -> Result<Handover, Error> {
    client::require_sbatch()?;
    let venue = Venue::Cluster {
        is_dry: request.is_dry,
    };
    start::with(file, out, options, venue, progress, |start| {
        let Start {
            field,
            agenda,
            queue,
            problems,
            progress,
            ..
        } = &start;
        if start
            .out
            .as_str()
            .contains(|c: char| c == '\\' || c.is_control())
        {
            let problem = "Slurm cannot write logs below a path with a backslash or a control character; name another folder";
            return Err(Error::input(start.out, problem));
        }
        let (settings, queued) = (&field.campaign.slurm, queue.tasks());
        let limits = Limits::ask(settings, queued)?;
        let load = Load::of(field, agenda, queue, &limits, problems);
        problems.settle()?;
        if load.pieces.is_empty() && queue.will_score() {
            return Ok(Handover::Queued(queued));
        } else if load.pieces.is_empty() && queued == 0 && !request.is_dry {
            start.commit()?;
            return Ok(Handover::Finished(start.outcome(0)));
        }
        let mut bounds = Bounds {
            batch: settings.batch,
            array: limits.array,
            jobs: limits.jobs,
            throttle: settings.throttle,
        };
        let mut refusal = String::new();
        loop {
            let Some(draft) = Draft::of(&start, &load, bounds, &limits, request)? else {
                return Err(Error::Slurm(format!(
                    "the cluster's limits on jobs leave no room for these; call this again once others have ended, or raise `max_jobs` in [slurm]{refusal}"
                )));
            };
            if request.is_dry {
                return Ok(Handover::Submitted(draft.submitted));
            }
            bounds.jobs = draft
                .submitted
                .jobs
                .iter()
                .map(|job| job.tasks)
                .sum::<usize>()
                / 2;
            match draft.send(&start, &limits) {
                Ok(submitted) => return Ok(Handover::Submitted(submitted)),
                Err(Failure::Other(error)) => return Err(error),
                Err(Failure::TooMany(said)) => refusal = format!("\n{said}"),
            }
            progress(Event::Warning(&format!(
                "Slurm takes fewer jobs than these, so {} are tried; put your limit in [slurm] as `max_jobs`",
                bounds.jobs
            )));
        }
    })
}

impl Draft {
    fn of(
        start: &Start<'_>,
        load: &Load,
        bounds: Bounds,
        limits: &Limits,
        request: &Request,
    ) -> Result<Option<Self>, Error> {
        let Some((mut arrays, taken)) = layout::arrange(&load.lanes, &load.pieces, bounds) else {
            return Ok(None);
        };
        let (field, dir) = (start.field, &start.queue.next);
        gather_classes(&mut arrays, load);
        let single = |label, work, (bytes, seconds): (u64, u64), after| {
            let needs = Needs::plain(label, work, bytes, field);
            let seconds = needs
                .longest(field, limits)
                .map_or(seconds, |longest| longest.min(seconds));
            (
                Order {
                    throttle: None,
                    needs,
                    seconds,
                    after,
                },
                vec![Vec::new()],
            )
        };
        let mut check = single("check", Work::Check, CHECKING, Vec::new());
        check.0.needs.secrets = arrays
            .iter()
            .flat_map(|array| load.needs[array.lane].secrets.clone())
            .collect();
        let score = single("score", Work::Score, SCORING, (1..=arrays.len()).collect());
        let arrays = arrays.into_iter().map(
            |Array {
                 lane,
                 tasks,
                 seconds,
                 throttle,
                 after,
             }| {
                let after = after.into_iter().map(|place| place + 1).collect();
                (
                    Order {
                        needs: load.needs[lane].clone(),
                        seconds,
                        throttle,
                        after,
                    },
                    tasks,
                )
            },
        );
        let (mut plan, mut orders) = (plan(start)?, Vec::new());
        for (order, tasks) in [check].into_iter().chain(arrays).chain([score]) {
            let tasks = tasks.iter().map(|cells| {
                cells
                    .iter()
                    .map(|cell| (cell.tool, cell.budget, cell.class, cell.number))
                    .collect()
            });
            plan.jobs.push(Job {
                name: format!("{}-{}", orders.len(), order.needs.label),
                work: order.needs.work,
                tasks: tasks.collect(),
            });
            orders.push(order);
        }
        let cache = Toolkit::cache()?;
        let mut variables = vec![
            ("TILTYARD_OFFLINE", "1"),
            ("XDG_CACHE_HOME", cache.parent().unwrap_or(&cache).as_str()),
        ];
        variables.extend((!field.jdk_is_named).then(|| ("JAVA_HOME", field.jdk.home().as_str())));
        let scribe = Scribe {
            plan: &plan,
            settings: &field.campaign.slurm,
            program: &request.program,
            variables: &variables,
            dir,
        };
        let jobs = plan.jobs.iter().zip(&orders).map(|(job, order)| Sent {
            id: None,
            name: job.name.clone(),
            tasks: job.tasks.len(),
            runs: job.tasks.iter().map(Vec::len).sum(),
            asks: asks(order),
            script: scribe.script(job, order),
        });
        let left = load.pieces[taken..]
            .iter()
            .filter(|piece| load.needs[piece.lane].work == Work::Measure);
        let submitted = Submitted {
            jobs: jobs.collect(),
            left: left.count(),
            logs: dir.join(LOGS),
            standing: None,
        };
        Ok(Some(Self {
            plan,
            orders,
            submitted,
        }))
    }

    fn send(self, start: &Start<'_>, limits: &Limits) -> Result<Submitted, Failure> {
        let Self {
            plan,
            orders,
            mut submitted,
        } = self;
        let (root, dir) = (start.out.join(FOLDER), &start.queue.next);
        let unnamed = root.join(format!("new-{}", plan.token));
        let prepare = || {
            for folder in [LOGS, INCOMING].map(|name| unnamed.join(name)) {
                fs::create_dir_all(&folder).at(&folder)?;
            }
            files::write(&unnamed.join(PLAN), serde_json::to_vec(&plan).at(&unnamed)?)?;
            let mut tried = HashSet::new();
            for ((job, order), sent) in plan.jobs.iter().zip(&orders).zip(&submitted.jobs) {
                let script = Submission::script(&unnamed, job);
                files::write(&script, &sent.script)?;
                if tried.insert((&order.needs.label, &sent.asks)) {
                    let answer = client::try_sbatch(&script, &withheld(start, order));
                    answer.map_err(|refusal| explain(refusal, sent, order, start, limits))?;
                }
            }
            // No folder is renamed onto a full one, on NFS as elsewhere, so one of two calls fails here.
            fs::rename(&unnamed, dir).or_else(|cause| match dir.exists() {
                true => Err(Error::input(
                    start.out,
                    "another `tiltyard run` has just submitted here; see `tiltyard status`",
                )),
                false => Err(cause).at(dir),
            })?;
            Ok::<_, Failure>(())
        };
        prepare().inspect_err(|_| drop(files::remove(&unnamed)))?;

        let mut standing = Standing::unknown(Submission {
            dir: dir.clone(),
            plan,
        });
        if let Err(failure) = release(
            &standing.submission,
            &orders,
            &mut submitted.jobs,
            start,
            limits,
        ) {
            // By name, since `sbatch` can fail after Slurm has taken the job.
            return Err(match (standing.cancel(), failure) {
                (Ok(_), failure) => {
                    fs::rename(dir, &unnamed).at(dir)?;
                    files::remove(&unnamed)?;
                    failure
                }
                (Err(_), Failure::Other(Error::Interrupted)) => Error::Interrupted.into(),
                (Err(cause), failure) => {
                    let first = match failure {
                        Failure::TooMany(said) => said,
                        Failure::Other(error) => error.to_string(),
                    };
                    Error::Slurm(format!(
                        "{first}\njobs may be left; end them with `tiltyard cancel`, since {cause}"
                    ))
                    .into()
                }
            });
        }
        submitted.standing = Some(Box::new(standing));
        Ok(submitted)
    }
}

impl Submitted {
    /// Waits at most `patience` for the first job, which looks at the campaign from a node, and says
    /// whether that has ended. If it failed, the error says why, and no job is left.
    pub fn await_check(&mut self, patience: Duration) -> Result<bool, Error> {
        let (Some(standing), Some(id)) = (&mut self.standing, self.jobs[0].id) else {
            return Ok(false);
        };
        let (start, mut pause) = (Instant::now(), Duration::from_millis(100));
        let ended = loop {
            // The jobs are in good hands even if Slurm is slow to answer, or the user to wait.
            let Ok(listed) = client::squeue(&format!("--jobs={id}")) else {
                return Ok(false);
            };
            match listed.into_iter().find(|job| !job.is_live()) {
                Some(ended) => break ended,
                None if start.elapsed() >= patience => return Ok(false),
                None => std::thread::sleep(pause),
            }
            pause = (pause * 3 / 2).min(Duration::from_secs(2));
        };
        if ended.state == "COMPLETED" {
            return Ok(true);
        }
        standing.cancel()?;
        Err(Error::Slurm(format!(
            "the first job, {id}, {}\nno job is left",
            standing.submission.why_unchecked(Some(&ended))
        )))
    }
}

/// Submits the jobs, which wait for the first. That is held until Slurm has taken them all.
fn release(
    submission: &Submission,
    orders: &[Order],
    sent: &mut [Sent],
    start: &Start<'_>,
    limits: &Limits,
) -> Result<(), Failure> {
    let (mut ids, earlier) = (Vec::new(), start.queue.ids());
    for ((job, order), sent) in submission.plan.jobs.iter().zip(orders).zip(sent) {
        let after = order.after.iter().map(|&place| ids[place]);
        let after = Vec::from_iter(after.chain(earlier.iter().copied()));
        let argument = match ids.first() {
            None => "--hold".into(),
            Some(check) if after.is_empty() => format!("--dependency=afterok:{check}"),
            // However those end: a lost task must cost only its own runs.
            Some(check) => format!(
                "--dependency=afterok:{check},afterany:{}",
                client::joined(&after, ":")
            ),
        };
        let script = Submission::script(&submission.dir, job);
        let answer = client::sbatch(&[argument], &script, &withheld(start, order));
        let id = answer.map_err(|refusal| explain(refusal, sent, order, start, limits))?;
        sent.id = Some(id);
        ids.push(id);
    }
    start.commit()?;
    client::scontrol(&["release", &ids[0].to_string()])?;
    Ok(submission.record(ids)?)
}

/// The variables that a job must not get: other tools' secrets, and those that the file overrides.
fn withheld(start: &Start<'_>, order: &Order) -> Vec<String> {
    let campaign = start.field.campaign;
    let secrets = campaign.tools.iter().flat_map(|tool| &tool.terms.secrets);
    let others = secrets.filter(|name| !order.needs.secrets.contains(name));
    let overridden = [
        Some("SBATCH_PARTITION"),
        campaign.slurm.account.as_ref().map(|_| "SBATCH_ACCOUNT"),
        (order.needs.gpus > 0).then_some("SBATCH_GRES"),
    ];
    others
        .cloned()
        .chain(overridden.into_iter().flatten().map(String::from))
        .collect()
}

fn explain(
    refusal: Refusal,
    sent: &Sent,
    order: &Order,
    start: &Start<'_>,
    limits: &Limits,
) -> Failure {
    let Refusal::Said(said) = refusal else {
        return refusal.into();
    };
    let (campaign, lower, known) = (
        start.field.campaign,
        said.to_lowercase(),
        limits.partitions(),
    );
    let has = |words: &[&str]| words.iter().any(|words| lower.contains(words));
    let named = order
        .needs
        .partition
        .iter()
        .flat_map(|names| names.split(','));
    let (settings, mut line) = (&campaign.slurm, campaign.slurm.line);
    let mend = match named.clone().find(|name| !known.contains(name)) {
        _ if has(&["submitjob"]) => return Failure::TooMany(said),
        Some(name) => {
            let mut keys = settings.partition.iter().chain(&settings.gpu_partition);
            line = keys
                .find(|key| Some(&key.value) == order.needs.partition.as_ref())
                .map(|key| key.line);
            format!(
                "the partitions are {}, and the nearest is \"{}\"",
                known.join(", "),
                nearest(name, known.iter().copied())
            )
        }
        None if has(&[
            "node configuration",
            "memory",
            "cpu",
            "gres",
            "generic resource",
            "processors",
        ]) =>
        {
            let (keys, partition) = match order.needs.work {
                Work::Generate if order.needs.gpus > 0 => (
                    "lower the tool's `gpus`, or `cores` or `memory` in [limits], or ",
                    "gpu_partition",
                ),
                Work::Generate => ("lower `cores` or `memory` in [limits], or ", "partition"),
                Work::Measure => ("lower `heap` in [measure], or ", "partition"),
                _ => ("", "partition"),
            };
            format!(
                "{keys}name a `{partition}` in [slurm] whose nodes have that (see `sinfo -o '%P %c %m %G'`)"
            )
        }
        None if has(&["wall", "time limit"]) => {
            "put the seconds that your jobs may take in [slurm] as `time_limit`".into()
        }
        None if has(&["account"]) => {
            "put one of yours in [slurm] as `account` (see `sshare -U`)".into()
        }
        None if has(&["partition"]) => {
            format!("name one of {} in [slurm] as `partition`", known.join(", "))
        }
        None => "see `options` in [slurm], and the scripts that --dry-run prints".into(),
    };
    let Sent { name, asks, .. } = sent;
    start.problems.add(
        line,
        format_args!(
            "Slurm refuses the job {name} ({asks}); {mend}\n{}",
            said.replace("    ", "")
        ),
    );
    start
        .problems
        .settle()
        .err()
        .unwrap_or(Error::Slurm(said))
        .into()
}

fn asks(order: &Order) -> String {
    let gpus = match order.needs.gpus {
        0 => String::new(),
        gpus => format!(", {gpus} GPU(s)"),
    };
    format!(
        "{} core(s){gpus}, {} MiB, {} min",
        order.needs.cores,
        order.mebibytes(),
        order.minutes()
    )
}

/// Deals the runs to measure out again by class, so that a task loads few classes, and measures
/// identical suites once.
fn gather_classes(arrays: &mut [Array], load: &Load) {
    let measuring = arrays
        .iter_mut()
        .filter(|array| load.needs[array.lane].work == Work::Measure);
    let mut places = Vec::from_iter(measuring.flat_map(|array| &mut array.tasks).flatten());
    let mut cells = Vec::from_iter(places.iter().map(|cell| **cell));
    cells.sort_by_key(|cell| cell.class);
    places
        .iter_mut()
        .zip(cells)
        .for_each(|(place, cell)| **place = cell);
}

/// One without jobs.
fn plan(start: &Start<'_>) -> Result<Plan, Error> {
    let (field, options) = (start.field, start.options);
    let (node, process) = (tiltyard_driver::node(), std::process::id());
    let token = Sha256::digest(format!(
        "{node} {process} {:?} {}",
        SystemTime::now(),
        start.out
    ));
    let jdks = field
        .contestants
        .iter()
        .map(|one| &one.jdk)
        .chain([&field.jdk]);
    let jdks = jdks.map(|jdk| {
        (
            jdk.home().to_owned(),
            "name a JDK on the shared file system as `java`",
        )
    });
    let folder = field.campaign.file.parent().unwrap_or(start.out).to_owned();
    let shared = [
        (
            start.toolkit.entrants(),
            "set XDG_CACHE_HOME to a folder on the shared file system",
        ),
        (folder, "move the campaign to the shared file system"),
    ];
    let root = options.benchmarks_root.as_ref();
    Ok(Plan {
        format: FORMAT,
        tiltyard: env!("CARGO_PKG_VERSION").into(),
        token: format!("{token:.10x}"),
        out: start.out.to_owned(),
        user: rustix::process::getuid().as_raw(),
        command: options.command.clone(),
        file: field.campaign.file.clone(),
        text: field.campaign.text.clone(),
        java: options.jdk.as_ref().map(|jdk| jdk.home().to_owned()),
        benchmarks_root: root
            .map(|root| camino::absolute_utf8(root).at(root))
            .transpose()?,
        oversubscribe: options.oversubscribe,
        shared: shared
            .into_iter()
            .chain(jdks)
            .map(|(path, mend)| (path, mend.into()))
            .collect(),
        tools: field
            .contestants
            .iter()
            .map(|one| one.tool.name.clone())
            .collect(),
        benchmarks: field
            .classes
            .iter()
            .map(|class| class.benchmark.id.clone())
            .collect(),
        jobs: Vec::new(),
        node,
        process,
    })
}
