//! Turning Slurm's refusal of a job into what the user should change.

use tiltyard_contest::Error;
use tiltyard_files::nearest;
use tiltyard_results::submission::JobKind;

use crate::client::SlurmError;
use crate::draft::{JobSummary, SubmitContext};
use crate::script::JobRequest;

/// Why Slurm has no job of a draft.
pub(crate) enum SubmitFailure {
    /// An account's or a user's limit on jobs was reached. The text is Slurm's.
    TooManyJobs(String),
    Other(Error),
}

impl<E: Into<Error>> From<E> for SubmitFailure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

pub(crate) fn explain(
    error: SlurmError,
    job: &JobSummary,
    request: &JobRequest,
    context: &SubmitContext<'_>,
) -> SubmitFailure {
    let SlurmError::Said(said) = error else {
        return error.into();
    };
    let config = &context.plan.campaign.config;
    let lower = said.to_lowercase();
    let known = context.limits.partitions();
    let has = |words: &[&str]| words.iter().any(|words| lower.contains(words));
    let partitions = request.needs.partition.iter();
    let mut named = partitions.flat_map(|names| names.split(','));
    let settings = &config.slurm;
    let mut line = config.slurm.line;
    let fix = match named.find(|name| !known.contains(name)) {
        _ if has(&["submitjob"]) => return SubmitFailure::TooManyJobs(said),
        _ if has(&["contact", "timed out", "configuration source"]) => {
            "try again once `sinfo` answers".into()
        }
        Some(name) if !known.is_empty() => {
            let mut keys = settings.partition.iter().chain(&settings.gpu_partition);
            line = keys
                .find(|key| Some(&key.value) == request.needs.partition.as_ref())
                .map(|key| key.line);
            format!(
                "the partitions are {}, and the nearest is \"{}\"",
                known.join(", "),
                nearest(name, known.iter().copied())
            )
        }
        _ if has(&["node configuration", "generic resource"])
            || has(&["memory", "cpu", "gres", "processors"]) =>
        {
            let (keys, partition) = match request.needs.kind {
                JobKind::Generate if request.needs.gpus > 0 => (
                    "lower the tool's `gpus`, or `cores` or `memory` in [limits], or ",
                    "gpu_partition",
                ),
                JobKind::Generate => ("lower `cores` or `memory` in [limits], or ", "partition"),
                JobKind::Measure => ("lower `heap` in [measure], or ", "partition"),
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
    let said = said.replace("    ", "");
    let problem = format!(
        "Slurm refuses the job {} ({}); {fix}\n{said}",
        job.name, job.asks
    );
    config.problems.add(line, problem);
    config.problems.to_error().into()
}
