//! Slurm's commands, and what they answer.

use std::collections::HashSet;
use std::time::Duration;

use camino::Utf8Path;
use tiltyard_contest::Error;
use tiltyard_supervisor::{self as supervisor, Command, Ending};

/// `sbatch` tries a busy controller for two minutes.
const LIMIT: Duration = Duration::from_secs(180);
/// A line for each of a million tasks.
const OUTPUT_BYTES: usize = 256 << 20;
/// Variables that would hide jobs from us, or keep them from being ended.
const FILTERS: [&str; 5] = [
    "SQUEUE_",
    "SCANCEL_",
    "SCONTROL_",
    "SACCT_",
    "SLURM_CLUSTERS",
];
/// `SBATCH_` variables that would override a script. Each other `SBATCH_` variable is the user's to set.
const OVERRIDES: [&str; 16] = [
    "ARRAY_INX",
    "CLUSTERS",
    "ERROR",
    "EXPORT",
    "GET_USER_ENV",
    "IGNORE_PBS",
    "JOB_NAME",
    "MEM_PER_CPU",
    "MEM_PER_GPU",
    "MEM_PER_NODE",
    "NO_REQUEUE",
    "OPEN_MODE",
    "OUTPUT",
    "SIGNAL",
    "TIMELIMIT",
    "WAIT",
];
/// With these, `squeue` prints a line for every task, whatever its partition or state.
const EVERY_TASK: [&str; 4] = ["--noheader", "--all", "--array", "--states=all"];
/// In a federation, the state of the origin's copy of a job that a sibling cluster runs.
const REVOKED: &str = "REVOKED";
/// A job in any other state may still do something.
const FINAL: [&str; 9] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
];

/// A job, or one task of an array, as Slurm lists it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SlurmTask {
    /// The id of the whole array.
    pub(crate) id: u64,
    pub(crate) task: usize,
    pub(crate) state: String,
    pub(crate) reason: String,
    pub(crate) node: String,
    pub(crate) name: String,
}

/// Why a command gave no answer.
#[derive(Debug)]
pub(crate) enum SlurmError {
    /// This machine does not have the command.
    Absent(&'static str),
    /// It failed, with these words.
    Said(String),
    Other(Error),
}

impl SlurmTask {
    pub(crate) fn is_live(&self) -> bool {
        !FINAL.contains(&self.state.as_str())
    }

    /// `None` for any other line, such as a warning on the same stream.
    fn parse(line: &str) -> Option<Self> {
        let [job, state, reason, node, name] = *Vec::from_iter(line.splitn(5, '|')) else {
            return None;
        };
        let (id, task) = job.trim().split_once('_').unwrap_or((job.trim(), "0"));
        let given = |text: &str| match text {
            "None" | "None assigned" => String::new(),
            text => text.into(),
        };
        Some(Self {
            id: id.parse().ok()?,
            task: task.parse().ok()?,
            // Accounting says "CANCELLED by 1000".
            state: state.split(' ').next()?.into(),
            reason: given(reason),
            node: given(node),
            name: name.into(),
        })
    }
}

impl From<SlurmError> for Error {
    fn from(error: SlurmError) -> Self {
        match error {
            SlurmError::Absent(program) => Self::Refused(format!(
                "there is no `{program}` on the PATH; call this on the cluster's login node, where Slurm may be a module to load"
            )),
            SlurmError::Said(said) => Self::Refused(format!(
                "Slurm did not answer; try again once `squeue` works\n{said}"
            )),
            SlurmError::Other(error) => error,
        }
    }
}

/// The jobs that the controller knows, ended or not. `choice` is such as `--user=1000`.
pub(crate) fn squeue(choice: &str) -> Result<Vec<SlurmTask>, SlurmError> {
    let format = "--format=%i|%T|%r|%N|%j";
    let args = EVERY_TASK.into_iter().chain([format, choice]);
    Ok(tasks_in(&ask("squeue", args, &[])?))
}

/// A revoked copy is left out if the sibling's own is listed too.
fn tasks_in(listing: &str) -> Vec<SlurmTask> {
    let mut tasks = Vec::from_iter(listing.lines().filter_map(SlurmTask::parse));
    let real = tasks.iter().filter(|it| it.state != REVOKED);
    let real = HashSet::<_>::from_iter(real.map(|it| [it.id, it.task as u64]));
    tasks.retain(|it| it.state != REVOKED || !real.contains(&[it.id, it.task as u64]));
    tasks
}

/// How many records the controller holds, of all users.
pub(crate) fn count_jobs() -> Result<usize, SlurmError> {
    let args = EVERY_TASK.into_iter().chain(["--format=%t"]);
    Ok(ask("squeue", args, &[])?.lines().count())
}

/// What the accounting database remembers of some jobs; nothing if there is none.
pub(crate) fn sacct(ids: &[u64]) -> Vec<SlurmTask> {
    let jobs = format!("--jobs={}", joined(ids, ","));
    let format = "--format=JobID,State,Reason,NodeList,JobName";
    let args = ["--noheader", "--parsable2", "--allocations", format, &jobs];
    let listing = ask("sacct", args, &[]).unwrap_or_default();
    // Accounting keeps a revoked copy for ever, so it says nothing of whether the job still runs.
    let tasks = listing.lines().filter_map(SlurmTask::parse);
    tasks.filter(|task| task.state != REVOKED).collect()
}

pub(crate) fn scontrol(args: &[&str]) -> Result<String, SlurmError> {
    ask("scontrol", args, &[])
}

/// The name of the cluster that answers on this machine.
pub(crate) fn cluster() -> Option<String> {
    let config = scontrol(&["show", "config"]).ok()?;
    setting(&config, "ClusterName").map(Into::into)
}

/// A value in what `scontrol show config` prints.
pub(crate) fn setting<'a>(config: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = config.lines().filter_map(|line| line.split_once('='));
    Some(pairs.find(|(name, _)| name.trim() == key)?.1.trim())
}

pub(crate) fn scancel(ids: &[u64]) -> Result<(), SlurmError> {
    // With `--quiet`, a job that has just ended is no failure.
    let ids = ids.iter().map(u64::to_string);
    ask("scancel", ["--quiet".into()].into_iter().chain(ids), &[]).map(drop)
}

/// Submits a script, whose job does not get the variables that are `withheld`.
pub(crate) fn sbatch(
    args: &[String],
    script: &Utf8Path,
    withheld: &[String],
) -> Result<u64, SlurmError> {
    let args = args.iter().map(String::as_str);
    let args = args.chain(["--parsable", script.as_str()]);
    let said = ask("sbatch", args, withheld)?;
    let id = |line: &str| line.split(';').next()?.trim().parse().ok();
    let id = said.lines().rev().find_map(id);
    id.ok_or_else(|| SlurmError::Said(indented(&said)))
}

/// Fails if Slurm would refuse the script, or no node could ever run it.
pub(crate) fn try_sbatch(script: &Utf8Path, withheld: &[String]) -> Result<(), SlurmError> {
    ask("sbatch", ["--test-only", script.as_str()], withheld).map(drop)
}

/// Fails if this is no machine to submit from.
pub(crate) fn require_sbatch() -> Result<(), SlurmError> {
    // Even `sbatch --version` looks for a controller, which can take long.
    tiltyard_files::find_on_path("sbatch")
        .map(drop)
        .ok_or(SlurmError::Absent("sbatch"))
}

pub(crate) fn joined(ids: &[u64], gap: &str) -> String {
    Vec::from_iter(ids.iter().map(u64::to_string)).join(gap)
}

/// Another program's words, to go below a message of ours.
pub(crate) fn indented(text: &str) -> String {
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
    let last = lines[lines.len().saturating_sub(20)..].iter();
    let shown = last.map(|line| format!("    {:.1000}", line.replace(char::is_control, " ")));
    Vec::from_iter(shown).join("\n")
}

fn ask(
    program: &'static str,
    args: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>,
    withheld: &[String],
) -> Result<String, SlurmError> {
    let is_passed = |name: &str| {
        let option = name.strip_prefix("SBATCH_");
        !FILTERS.iter().any(|filter| name.starts_with(filter))
            && option.is_none_or(|option| !OVERRIDES.contains(&option))
            && withheld.iter().all(|other| other != name)
    };
    let passed = std::env::vars_os().filter(|(name, _)| is_passed(&name.to_string_lossy()));
    let command = Command::new(program).args(args).output_limit(OUTPUT_BYTES);
    let command = passed.fold(command, |command, (name, value)| command.env(name, value));
    let outcome = command.run(LIMIT).map_err(|error| match error {
        supervisor::Error::Unavailable { .. } => SlurmError::Absent(program),
        other => SlurmError::Other(other.into()),
    })?;
    let said = outcome.output.text();
    match outcome.ending {
        Ending::Exited(0) => Ok(said),
        Ending::Interrupted => Err(SlurmError::Other(Error::Interrupted)),
        Ending::Exited(_) if !said.trim().is_empty() => Err(SlurmError::Said(indented(&said))),
        ending => Err(SlurmError::Said(indented(&format!(
            "{said}\n{program} {ending}"
        )))),
    }
}

#[cfg(test)]
mod tests {
    use super::{SlurmTask, tasks_in};

    #[test]
    fn a_job_that_a_sibling_cluster_runs_is_live_until_the_sibling_says_otherwise() {
        let tasks = tasks_in("1|REVOKED|None||a\n2|REVOKED|None||b\n2|COMPLETED|None|n|b");
        let states = Vec::from_iter(tasks.iter().map(|task| (task.id, task.is_live())));
        assert_eq!(states, [(1, true), (2, false)]);
    }

    #[test]
    fn lines_of_the_queue_and_of_accounting_are_read_and_warnings_are_not() {
        let read = |line| {
            let job = SlurmTask::parse(line)?;
            Some((job.id, job.task, job.is_live(), job.reason, job.name))
        };
        let job = |id, task, live, reason: &str, name: &str| {
            Some((id, task, live, reason.into(), name.into()))
        };
        assert_eq!(
            read("12_3|PENDING|Priority||a|b"),
            job(12, 3, true, "Priority", "a|b")
        );
        assert_eq!(
            read("7|CANCELLED by 1000|None|n1|a"),
            job(7, 0, false, "", "a")
        );
        assert_eq!(read("7|COMPLETING|None|n1|a"), job(7, 0, true, "", "a"));
        assert_eq!(read("squeue: warning: a|b|c|d|e"), None);
    }
}
