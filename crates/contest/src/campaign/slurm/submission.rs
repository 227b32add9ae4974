//! One call's jobs, as `.slurm/NUMBER/` in the campaign's folder records them.

use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tiltyard_files::{At, Bounded};

use crate::campaign::agenda::Cell;
use crate::campaign::env;
use crate::campaign::field::Field;
use crate::{Error, files};

pub(in crate::campaign) const FOLDER: &str = ".slurm";
pub(super) const FORMAT: u32 = 1;
pub(super) const PLAN: &str = "plan.json";
/// The campaign's text with the values of `env`, for its owner alone and until the jobs are over.
pub(super) const PRIVATE_TEXT: &str = "private.toml";
pub(super) const LOGS: &str = "logs";
/// Runs on their way from a node. Only the submission's end removes what is left there.
pub(super) const INCOMING: &str = "incoming";
/// Written once Slurm has all the jobs.
const IDS: &str = "jobs.json";
/// None of its jobs is to work any more.
const ENDED: &str = "ended";
/// It was cancelled, or a later `run` has taken over what it left.
const CLOSED: &str = "closed";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Work {
    Check,
    Generate,
    Measure,
    Score,
}

/// All that a job needs to know. The campaign file may be edited while the jobs wait.
#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) format: u32,
    pub(super) tiltyard: String,
    /// In its jobs' names, since Slurm gives ids out again.
    pub(super) token: String,
    pub(super) out: Utf8PathBuf,
    pub(super) user: u32,
    /// Slurm's name for it, if it said one. Clusters can share a file system.
    pub(super) cluster: Option<String>,
    /// Who submitted it.
    pub(super) node: String,
    pub(super) process: u32,
    pub(super) command: Vec<String>,
    pub(super) file: Utf8PathBuf,
    pub(super) text: String,
    /// Whether `text` lacks values that [`PRIVATE_TEXT`] has.
    #[serde(default)]
    pub(super) hides_env: bool,
    pub(super) java: Option<Utf8PathBuf>,
    pub(super) benchmarks_root: Option<Utf8PathBuf>,
    pub(super) oversubscribe: bool,
    /// What every node must see, with the mend if it does not.
    pub(super) shared: Vec<(Utf8PathBuf, String)>,
    /// The names of the cells' places.
    pub(super) tools: Vec<String>,
    pub(super) benchmarks: Vec<String>,
    pub(super) jobs: Vec<Job>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    /// Of its script and its logs.
    pub(super) name: String,
    pub(super) work: Work,
    /// Each run as its tool, budget, benchmark and number. A job that is no array has one empty task.
    pub(super) tasks: Vec<Vec<(usize, u32, usize, u32)>>,
}

pub(super) struct Submission {
    pub(super) dir: Utf8PathBuf,
    pub(super) plan: Plan,
}

#[derive(Serialize, Deserialize)]
struct Ids {
    format: u32,
    /// In the order of the plan's jobs.
    ids: Vec<u64>,
}

impl Job {
    pub(super) fn is_array(&self) -> bool {
        matches!(self.work, Work::Generate | Work::Measure)
    }
}

impl Plan {
    /// What Slurm calls a job.
    pub(super) fn title(&self, job: &Job) -> String {
        format!("tiltyard-{}-{}", self.token, job.name)
    }

    /// Gives a run's place in a field, which may have gained tools and classes since.
    pub(super) fn translator<'a>(
        &self,
        field: &'a Field<'a>,
    ) -> impl Fn(&(usize, u32, usize, u32)) -> Option<Cell> + use<> {
        let tools = Vec::from_iter(self.tools.iter().map(|name| field.place(name)));
        let ids = field.classes.iter().map(|class| &class.benchmark.id);
        let places = std::collections::HashMap::<_, _>::from_iter(ids.zip(0..));
        let classes = Vec::from_iter(self.benchmarks.iter().map(|id| places.get(id).copied()));
        move |&(tool, budget, class, number)| {
            Some(Cell {
                tool: (*tools.get(tool)?)?,
                class: (*classes.get(class)?)?,
                budget,
                number,
            })
        }
    }
}

impl Submission {
    /// Those of the campaign in `out` that are not closed, oldest first, and the folder for the next.
    pub(super) fn list(out: &Utf8Path) -> Result<(Vec<Self>, Utf8PathBuf), Error> {
        let root = out.join(FOLDER);
        let mut numbers = match root.read_dir_utf8() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            listing => {
                let entries = listing.at(&root)?.flatten();
                Vec::from_iter(entries.filter_map(|entry| entry.file_name().parse::<u32>().ok()))
            }
        };
        numbers.sort_unstable();
        let mut all = Vec::new();
        let here = out.canonicalize_utf8().at(out)?;
        for dir in numbers.iter().map(|number| root.join(number.to_string())) {
            if !dir.join(CLOSED).exists() {
                let submission = Self::open(&dir)?;
                // The jobs in a copy of a folder are the original's.
                let original = submission.plan.out.canonicalize_utf8().ok();
                let original = original.filter(|original| *original != here);
                let is_copy = original.is_some_and(|original| {
                    let twin = Self::open(
                        &original
                            .join(FOLDER)
                            .join(dir.file_name().unwrap_or_default()),
                    );
                    twin.is_ok_and(|twin| {
                        twin.plan.token == submission.plan.token && !is_same(&twin.dir, &dir)
                    })
                });
                all.extend((!is_copy).then_some(submission));
            }
        }
        let next = numbers.last().map_or(1, |&last| u64::from(last) + 1);
        Ok((all, root.join(next.to_string())))
    }

    pub(super) fn open(dir: &Utf8Path) -> Result<Self, Error> {
        Ok(Self {
            plan: read(&dir.join(PLAN))?,
            dir: dir.to_owned(),
        })
    }

    /// The text that the campaign file had.
    pub(super) fn text(&self) -> Result<String, Error> {
        if !self.plan.hides_env {
            return Ok(self.plan.text.clone());
        }
        let path = self.dir.join(PRIVATE_TEXT);
        let bytes = Bounded::bytes(&path, 32).at(&path)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub(super) fn script(dir: &Utf8Path, job: &Job) -> Utf8PathBuf {
        dir.join(format!("{}.sh", job.name))
    }

    pub(super) fn log(&self, job: &Job, task: usize) -> Utf8PathBuf {
        let task = if job.is_array() {
            format!("-{task}")
        } else {
            String::new()
        };
        self.dir.join(LOGS).join(format!("{}{task}.log", job.name))
    }

    /// `None` until Slurm has all the jobs.
    pub(super) fn ids(&self) -> Option<Vec<u64>> {
        read(&self.dir.join(IDS)).ok().map(|Ids { ids, .. }| ids)
    }

    pub(super) fn record(&self, ids: Vec<u64>) -> Result<(), Error> {
        Ok(files::write_json(
            &self.dir.join(IDS),
            &Ids {
                format: FORMAT,
                ids,
            },
        )?)
    }

    /// For a job that leaves no run to show for it.
    pub(super) fn note_done(&self, job: &Job) -> Result<(), Error> {
        Ok(files::write(
            &self.dir.join(format!("{}.done", job.name)),
            "",
        )?)
    }

    pub(super) fn is_done(&self, job: &Job) -> bool {
        self.dir.join(format!("{}.done", job.name)).exists()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.dir.join(ENDED).exists()
    }

    /// Only for one whose jobs are all over.
    pub(super) fn end(&self) -> Result<(), Error> {
        files::write(&self.dir.join(ENDED), "")?;
        files::remove(&self.dir.join(PRIVATE_TEXT))?;
        // NFS keeps a file that a lost node had open for a while, and it does no harm.
        let _ = files::remove(&self.dir.join(INCOMING));
        Ok(())
    }

    pub(super) fn close(&self) -> Result<(), Error> {
        self.end()?;
        Ok(files::write(&self.dir.join(CLOSED), "")?)
    }
}

/// Takes the values of `env` out of the plans that an earlier Tiltyard wrote in `out`.
pub(in crate::campaign) fn hide_env_in_plans(out: &Utf8Path) -> Result<(), Error> {
    let entries = out
        .join(FOLDER)
        .read_dir_utf8()
        .into_iter()
        .flatten()
        .flatten();
    for mut submission in entries.filter_map(|entry| Submission::open(entry.path()).ok()) {
        let public = env::without_values(&submission.plan.text);
        if submission.plan.hides_env || public == submission.plan.text {
            continue;
        }
        if !submission.has_ended() {
            files::write_private(&submission.dir.join(PRIVATE_TEXT), &submission.plan.text)?;
        }
        submission.plan.text = public;
        submission.plan.hides_env = true;
        files::write_json(&submission.dir.join(PLAN), &submission.plan)?;
    }
    Ok(())
}

/// One folder may be mounted in two places.
fn is_same(one: &Utf8Path, other: &Utf8Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |dir: &Utf8Path| dir.metadata().ok().map(|about| (about.dev(), about.ino()));
    identity(one) == identity(other)
}

fn read<T: DeserializeOwned>(path: &Utf8Path) -> Result<T, Error> {
    let mend = format!(
        "end its jobs with scancel, and remove {}",
        path.parent().unwrap_or(path)
    );
    let record = tiltyard_files::read_record(path, FORMAT, &mend)?;
    record.ok_or_else(|| Error::input(path, format!("it is gone; {mend}")))
}
