//! The jobs of one call, worked out to their scripts.

use std::time::SystemTime;

use sha2::{Digest, Sha256};
use tiltyard_files::At;
use tiltyard_jvm::Toolkit;
use tiltyard_supervisor::{UNCONTAINED_VARIABLE, may_run_uncontained};

use super::layout::{self, Array, Bounds};
use super::limits::Limits;
use super::load::{Load, Needs};
use super::script::{Order, Scribe};
use super::submission::{FORMAT, Job, LOGS, Plan, Work};
use super::{Request, Sent, Submitted};
use crate::Error;
use crate::campaign::start::Start;

/// The memory and the seconds of the first job and of the last.
const CHECKING: (u64, u64) = (2 << 30, 900);
const SCORING: (u64, u64) = (4 << 30, 3600);

/// A submission that Slurm does not have yet.
pub(super) struct Draft {
    pub(super) plan: Plan,
    pub(super) orders: Vec<Order>,
    pub(super) submitted: Submitted,
}

impl Draft {
    /// `None` if the bounds leave no room.
    pub(super) fn of(
        start: &Start<'_>,
        load: &Load,
        bounds: Bounds,
        limits: &Limits,
        request: &Request,
    ) -> Result<Option<Self>, Error> {
        let Some((mut arrays, taken)) = layout::arrange(&load.lanes, &load.pieces, bounds) else {
            return Ok(None);
        };
        let field = start.field;
        let dir = &start.queue.next;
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
        let mut plan = plan(start)?;
        let mut orders = Vec::new();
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
        variables.extend(may_run_uncontained().then_some((UNCONTAINED_VARIABLE, "1")));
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
    let field = start.field;
    let options = start.options;
    let node = tiltyard_driver::node();
    let process = std::process::id();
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
            start.toolkit.dir().to_owned(),
            "set XDG_CACHE_HOME to a folder on the shared file system",
        ),
        (folder, "move the campaign to the shared file system"),
    ];
    let text = field.campaign.public_text();
    let root = options.benchmarks_root.as_ref();
    Ok(Plan {
        format: FORMAT,
        tiltyard: env!("CARGO_PKG_VERSION").into(),
        token: format!("{token:.10x}"),
        out: start.out.to_owned(),
        cluster: super::client::cluster(),
        user: rustix::process::getuid().as_raw(),
        command: options.command.clone(),
        file: field.campaign.file.clone(),
        hides_env: text != field.campaign.text,
        text,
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
