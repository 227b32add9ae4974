//! The two levels of folders: `results_<tool>_<budget>/<benchmark>_<run>/`.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, Error};
use tiltyard_scoring::Row;

use crate::layout::{GENERATED, JUGE_TRANSCRIPT, MEASURED, METRICS, TRANSCRIPT};

/// The folder of one tool's runs at one budget.
#[derive(Debug, Clone)]
pub struct ResultsDir {
    /// Its path.
    pub dir: Utf8PathBuf,
    /// The tool's name.
    pub tool: String,
    /// In seconds.
    pub budget: u32,
}

/// The folder of one run.
#[derive(Debug, Clone)]
pub struct RunDir {
    /// Its path.
    pub dir: Utf8PathBuf,
    /// The benchmark's id.
    pub benchmark: String,
    /// Which repetition it is.
    pub number: u32,
}

impl ResultsDir {
    /// The folder that this tool and budget have in `parent`. It need not exist.
    pub fn within(parent: &Utf8Path, tool: &str, budget: u32) -> Self {
        Self {
            dir: parent.join(format!("results_{tool}_{budget}")),
            tool: tool.into(),
            budget,
        }
    }

    /// The folder at `dir`, if its name is that of a results folder.
    pub fn at(dir: &Utf8Path) -> Option<Self> {
        let (tool, budget) = split_number(dir.file_name()?.strip_prefix("results_")?)?;
        Some(Self {
            dir: dir.to_owned(),
            tool: tool.into(),
            budget,
        })
    }

    /// Whether a file name is that of a results folder.
    pub fn is_name(name: &str) -> bool {
        Self::at(name.into()).is_some()
    }

    /// The existing folder that a user named, by a path without links.
    pub fn open(dir: &Utf8Path) -> Result<Self, Error> {
        let real = dir.canonicalize_utf8().at(dir)?;
        // A link's own name counts, and `.` has its folder's.
        let named = Self::at(dir).or_else(|| Self::at(&real));
        let problem = "a results folder's name gives its tool and budget; call it results_TOOL_BUDGET, as in results_randoop_60";
        let named = named.ok_or_else(|| Error::input(dir, problem))?;
        Ok(Self { dir: real, ..named })
    }

    /// The results folders in `parent`, by tool and then by budget.
    pub fn all_in(parent: &Utf8Path) -> Result<Vec<Self>, Error> {
        let entries = parent.read_dir_utf8().at(parent)?.flatten();
        let mut all = Vec::from_iter(entries.filter_map(|entry| Self::at(entry.path())));
        all.retain(|results| results.dir.is_dir());
        all.sort_by(|a, b| (&a.tool, a.budget).cmp(&(&b.tool, b.budget)));
        Ok(all)
    }

    /// Its usual name, whatever the folder is called.
    pub fn name(&self) -> String {
        format!("results_{}_{}", self.tool, self.budget)
    }

    /// The place of a run. It need not exist.
    pub fn run(&self, benchmark: &str, number: u32) -> RunDir {
        RunDir {
            dir: self.dir.join(format!("{benchmark}_{number}")),
            benchmark: benchmark.into(),
            number,
        }
    }

    /// Its runs, by number and then by benchmark.
    pub fn runs(&self) -> Result<Vec<RunDir>, Error> {
        let entries = self.dir.read_dir_utf8().at(&self.dir)?.flatten();
        let mut runs = Vec::from_iter(entries.filter_map(|entry| RunDir::at(entry.path())));
        runs.retain(|run| run.dir.is_dir());
        runs.sort_by(|a, b| (a.number, &a.benchmark).cmp(&(b.number, &b.benchmark)));
        Ok(runs)
    }

    /// A run's row of the transcript, with nothing measured.
    pub fn row(&self, run: &RunDir) -> Row {
        Row::new(&self.tool, &run.benchmark, run.number, self.budget)
    }
}

impl RunDir {
    /// The folder at `dir`, if its name is that of a run.
    pub fn at(dir: &Utf8Path) -> Option<Self> {
        let name = dir.file_name().filter(|name| !name.starts_with('.'))?;
        let (benchmark, number) = split_number(name)?;
        Some(Self {
            dir: dir.to_owned(),
            benchmark: benchmark.into(),
            number,
        })
    }

    /// The folder's name.
    pub fn name(&self) -> String {
        self.dir.file_name().unwrap_or_default().into()
    }

    /// Whether its tool has finished.
    pub fn is_generated(&self) -> bool {
        self.dir.join(GENERATED).exists()
    }

    /// Whether its measurement has finished.
    pub fn is_measured(&self) -> bool {
        self.dir.join(METRICS).join(MEASURED).exists()
    }

    /// The transcript of the run in the folder `run`, wherever Tiltyard or JUGE has put it.
    pub fn find_transcript(run: &Utf8Path) -> Option<Utf8PathBuf> {
        let metrics = run.join(METRICS);
        let places = [
            metrics.join(TRANSCRIPT),
            metrics.join(JUGE_TRANSCRIPT),
            run.join(JUGE_TRANSCRIPT),
        ];
        places.into_iter().find(|file| file.is_file())
    }
}

impl AsRef<Utf8Path> for RunDir {
    fn as_ref(&self) -> &Utf8Path {
        &self.dir
    }
}

/// Splits a name at its last `_`, if a number follows that.
fn split_number(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.rsplit_once('_')?;
    let is_plain = !stem.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    Some((stem, digits.parse().ok().filter(|_| is_plain)?))
}

#[cfg(test)]
mod tests {
    use super::{ResultsDir, RunDir};

    #[test]
    fn names_may_hold_underscores_and_digits() {
        let made = ResultsDir::within("/x".into(), "my_tool_2", 60);
        let results = ResultsDir::at(&made.dir).unwrap();
        assert_eq!((results.tool.as_str(), results.budget), ("my_tool_2", 60));
        let run = RunDir::at(&made.run("A_1", 12).dir).unwrap();
        assert_eq!((run.benchmark.as_str(), run.number), ("A_1", 12));
    }

    #[test]
    fn other_folders_are_not_taken_for_results() {
        let names = "results_60 results__60 results_t_+6 results_t_ old_results_t_60";
        for name in names.split(' ') {
            assert!(!ResultsDir::is_name(name), "{name}");
        }
    }
}
