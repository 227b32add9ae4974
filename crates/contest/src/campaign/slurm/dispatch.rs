//! Giving Slurm all the jobs of a draft, or none.

use std::collections::HashSet;
use std::fs;

use tiltyard_files::At;

use super::client::{self, Refusal};
use super::draft::Draft;
use super::limits::Limits;
use super::queue::Standing;
use super::script::Order;
use super::submission::{FOLDER, INCOMING, LOGS, PLAN, PRIVATE_TEXT, Submission, Work};
use super::{Sent, Submitted};
use crate::benchmarks::nearest;
use crate::campaign::start::Start;
use crate::{Error, files};

/// Why Slurm has no job of a draft.
pub(super) enum Failure {
    /// An account's or a user's limit, which only the refusal tells of.
    TooMany(String),
    Other(Error),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl Draft {
    pub(super) fn send(self, start: &Start<'_>, limits: &Limits) -> Result<Submitted, Failure> {
        let Self {
            plan,
            orders,
            mut submitted,
        } = self;
        let root = start.out.join(FOLDER);
        let dir = &start.queue.next;
        let unnamed = root.join(format!("new-{}", plan.token));
        let prepare = || {
            for folder in [LOGS, INCOMING].map(|name| unnamed.join(name)) {
                fs::create_dir_all(&folder).at(&folder)?;
            }
            files::write(&unnamed.join(PLAN), serde_json::to_vec(&plan).at(&unnamed)?)?;
            if plan.hides_env {
                files::write_private(&unnamed.join(PRIVATE_TEXT), &start.field.campaign.text)?;
            }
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
            let claimed = fs::rename(&unnamed, dir);
            if claimed.is_err() && dir.exists() {
                let problem =
                    "another `tiltyard run` has just submitted here; see `tiltyard status`";
                return Err(Error::input(start.out, problem).into());
            }
            claimed.at(dir)?;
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

/// Submits the jobs, which wait for the first. That is held until Slurm has taken them all.
fn release(
    submission: &Submission,
    orders: &[Order],
    sent: &mut [Sent],
    start: &Start<'_>,
    limits: &Limits,
) -> Result<(), Failure> {
    let mut ids = Vec::new();
    let earlier = start.queue.ids();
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
    let options = campaign.slurm.options.iter().filter_map(|option| {
        let name = option.strip_prefix("--")?.split('=').next()?;
        Some(format!("SBATCH_{}", name.to_uppercase().replace('-', "_")))
    });
    others
        .cloned()
        .chain(options)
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
    let campaign = start.field.campaign;
    let lower = said.to_lowercase();
    let known = limits.partitions();
    let has = |words: &[&str]| words.iter().any(|words| lower.contains(words));
    let named = order
        .needs
        .partition
        .iter()
        .flat_map(|names| names.split(','));
    let settings = &campaign.slurm;
    let mut line = campaign.slurm.line;
    let mend = match named.clone().find(|name| !known.contains(name)) {
        _ if has(&["submitjob"]) => return Failure::TooMany(said),
        _ if has(&["contact", "timed out", "configuration source"]) => {
            "try again once `sinfo` answers".into()
        }
        Some(name) if !known.is_empty() => {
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
        _ if has(&[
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
        _ if has(&["wall", "time limit"]) => {
            "put the seconds that your jobs may take in [slurm] as `time_limit`".into()
        }
        _ if has(&["account"]) => {
            "put one of yours in [slurm] as `account` (see `sshare -U`)".into()
        }
        _ if has(&["partition"]) => {
            format!("name one of {} in [slurm] as `partition`", known.join(", "))
        }
        _ => "see `options` in [slurm], and the scripts that --dry-run prints".into(),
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
