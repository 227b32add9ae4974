//! `.slurm/N/`: the record of one call of `tiltyard run --slurm`.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tiltyard_files::{self as files, At, Bounded, Error};

use crate::layout::SLURM;

/// The format of a submission's files.
pub const FORMAT: u32 = 1;
/// The folder of the jobs' logs.
pub const LOGS: &str = "logs";
/// Runs on their way from a node. What is left there is removed when the submission ends.
pub const INCOMING: &str = "incoming";
const PLAN: &str = "plan.json";
/// The campaign file with the values of `env`. Only its owner can read it, and only until the end.
const PRIVATE_TEXT: &str = "private.toml";
/// Written once Slurm has all the jobs.
const JOB_IDS: &str = "jobs.json";
/// A marker: none of the jobs is to work any more.
const ENDED: &str = "ended";
/// A marker: it was cancelled, or a later `run` has taken over what it left.
const CLOSED: &str = "closed";

/// What a job does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    /// The first job, which checks that a node can see all that the others need.
    Check,
    /// An array that runs tools.
    Generate,
    /// An array that measures suites.
    Measure,
    /// The last job, which merges, scores and reports.
    Score,
}

/// `plan.json`: all that a job needs to know. The campaign file may be edited while the jobs wait.
#[derive(Serialize, Deserialize)]
pub struct SubmissionPlan {
    /// The format of this file.
    pub format: u32,
    /// The version that submitted it.
    pub tiltyard: String,
    /// Part of its jobs' names, since Slurm gives ids out again.
    pub token: String,
    /// The campaign's folder.
    pub out: Utf8PathBuf,
    /// The id of the user who submitted it.
    pub user: u32,
    /// Slurm's name for the cluster. Two clusters can share a file system.
    pub cluster: Option<String>,
    /// The machine that submitted it.
    pub node: String,
    /// The process that submitted it.
    pub process: u32,
    /// The words that were typed.
    pub command: Vec<String>,
    /// The campaign file.
    pub file: Utf8PathBuf,
    /// That file's text, as others may see it.
    pub text: String,
    /// Whether `text` lacks values of `env`, which `private.toml` then has.
    #[serde(default)]
    pub hides_env: bool,
    /// The value of `--java`.
    pub java: Option<Utf8PathBuf>,
    /// The value of `--benchmarks-root`.
    pub benchmarks_root: Option<Utf8PathBuf>,
    /// The value of `--oversubscribe`.
    pub oversubscribe: bool,
    /// The paths that every node must see, each with what to do if one does not.
    pub shared: Vec<(Utf8PathBuf, String)>,
    /// The names that [`SubmittedRun`] has an index of.
    pub tools: Vec<String>,
    /// The ids that [`SubmittedRun`] has an index of.
    pub benchmarks: Vec<String>,
    /// In the order in which they are submitted.
    pub jobs: Vec<PlannedJob>,
}

/// A run in a plan: the index of its tool, its budget, the index of its benchmark, and its number.
pub type SubmittedRun = (usize, u32, usize, u32);

/// A job, or an array of them.
#[derive(Serialize, Deserialize)]
pub struct PlannedJob {
    /// The name of its script and its logs, such as `1-generate`.
    pub name: String,
    /// What it does.
    #[serde(rename = "work")]
    pub kind: JobKind,
    /// The runs of each task. A job that is no array has one task without runs.
    pub tasks: Vec<Vec<SubmittedRun>>,
}

#[derive(Serialize, Deserialize)]
struct JobIds {
    format: u32,
    /// In the order of the plan's jobs.
    ids: Vec<u64>,
}

impl PlannedJob {
    /// Whether Slurm runs it as an array.
    pub fn is_array(&self) -> bool {
        matches!(self.kind, JobKind::Generate | JobKind::Measure)
    }
}

impl SubmissionPlan {
    /// What Slurm calls a job.
    pub fn title(&self, job: &PlannedJob) -> String {
        format!("tiltyard-{}-{}", self.token, job.name)
    }
}

/// A submission's folder, with its plan.
pub struct Submission {
    /// The folder.
    pub dir: Utf8PathBuf,
    /// The plan.
    pub plan: SubmissionPlan,
}

impl Submission {
    /// The submission in `dir`.
    pub fn open(dir: &Utf8Path) -> Result<Self, Error> {
        Ok(Self {
            plan: read(&dir.join(PLAN))?,
            dir: dir.to_owned(),
        })
    }

    /// The submissions of the campaign in `out` that are not closed, oldest first, and the folder
    /// for the next one.
    pub fn list(out: &Utf8Path) -> Result<(Vec<Self>, Utf8PathBuf), Error> {
        let root = out.join(SLURM);
        let mut numbers = match root.read_dir_utf8() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            listing => {
                let entries = listing.at(&root)?.flatten();
                Vec::from_iter(entries.filter_map(|entry| entry.file_name().parse::<u32>().ok()))
            }
        };
        numbers.sort_unstable();
        let dirs = numbers.iter().map(|number| root.join(number.to_string()));
        let open = dirs.filter(|dir| !dir.join(CLOSED).exists());
        let mut all = open
            .map(|dir| Self::open(&dir))
            .collect::<Result<Vec<_>, _>>()?;
        all.retain(|submission| !submission.is_copy());
        let next = numbers.last().map_or(1, |&last| u64::from(last) + 1);
        Ok((all, root.join(next.to_string())))
    }

    /// Whether it lies in a copy of the campaign's folder. Its jobs are then the original's.
    fn is_copy(&self) -> bool {
        let number = self.dir.file_name().unwrap_or_default();
        let original = Self::open(&self.plan.out.join(SLURM).join(number));
        // By inode, since one folder may be mounted in two places.
        let inode = |dir: &Utf8Path| dir.metadata().ok().map(|about| (about.dev(), about.ino()));
        original
            .is_ok_and(|it| it.plan.token == self.plan.token && inode(&it.dir) != inode(&self.dir))
    }

    /// Writes the plan. `private_text` is the campaign file with the values of `env`.
    pub fn write(&self, private_text: &str) -> Result<(), Error> {
        if self.plan.hides_env && !self.has_ended() {
            files::write_private(&self.dir.join(PRIVATE_TEXT), private_text)?;
        }
        let path = self.dir.join(PLAN);
        files::write(&path, serde_json::to_vec(&self.plan).at(&path)?)
    }

    /// The text that the campaign file had, with the values of `env`.
    pub fn campaign_text(&self) -> Result<String, Error> {
        if !self.plan.hides_env {
            return Ok(self.plan.text.clone());
        }
        let path = self.dir.join(PRIVATE_TEXT);
        let bytes = Bounded::bytes(&path, 32).at(&path)?;
        Ok(files::text::lossy(&bytes).into_owned())
    }

    /// The path of a job's script.
    pub fn script(&self, job: &PlannedJob) -> Utf8PathBuf {
        self.dir.join(format!("{}.sh", job.name))
    }

    /// The path of a task's log.
    pub fn log(&self, job: &PlannedJob, task: usize) -> Utf8PathBuf {
        self.dir.join(LOGS).join(match job.is_array() {
            true => format!("{}-{task}.log", job.name),
            false => format!("{}.log", job.name),
        })
    }

    /// Slurm's ids of the jobs, or `None` until Slurm has them all.
    pub fn ids(&self) -> Option<Vec<u64>> {
        let JobIds { ids, .. } = read(&self.dir.join(JOB_IDS)).ok()?;
        Some(ids)
    }

    /// Records that Slurm has all the jobs.
    pub fn write_ids(&self, ids: Vec<u64>) -> Result<(), Error> {
        let format = FORMAT;
        files::write_json(&self.dir.join(JOB_IDS), &JobIds { format, ids })
    }

    /// Records the success of the first or the last job, which leave no run to show for it.
    pub fn mark_done(&self, job: &PlannedJob) -> Result<(), Error> {
        files::write(&self.script(job).with_extension("done"), "")
    }

    /// Whether [`Submission::mark_done`] was called for the job.
    pub fn is_done(&self, job: &PlannedJob) -> bool {
        self.script(job).with_extension("done").exists()
    }

    /// Whether none of its jobs is to work any more.
    pub fn has_ended(&self) -> bool {
        self.dir.join(ENDED).exists()
    }

    /// Records that all its jobs are over, and removes what only they needed.
    pub fn end(&self) -> Result<(), Error> {
        files::write(&self.dir.join(ENDED), "")?;
        files::remove(&self.dir.join(PRIVATE_TEXT))?;
        // For a while, NFS keeps a file that a lost node had open. That does no harm.
        let _ = files::remove(&self.dir.join(INCOMING));
        Ok(())
    }

    /// Ends it, and takes it off the [`Submission::list`].
    pub fn close(&self) -> Result<(), Error> {
        self.end()?;
        files::write(&self.dir.join(CLOSED), "")
    }
}

fn read<T: DeserializeOwned>(path: &Utf8Path) -> Result<T, Error> {
    let dir = path.parent().unwrap_or(path);
    let fix = format!("end its jobs with scancel, and remove {dir}");
    let record = files::read_record(path, FORMAT, &fix)?;
    record.ok_or_else(|| Error::input(path, format!("it is gone; {fix}")))
}
