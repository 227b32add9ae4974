//! The layout of a results folder: `results_<tool>_<budget>/<benchmark>_<run>/`.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::layout;
pub(crate) use tiltyard_driver::layout::{GENERATED, TESTS, WRITTEN};
use tiltyard_files::At;
use tiltyard_scoring::Row;

use crate::Error;

pub(crate) const COMPUTED: &str = "COMPUTATION_FINISHED.txt";
pub(crate) const METRICS: &str = "metrics";
pub(crate) const TRANSCRIPT: &str = "transcript.csv";

#[derive(Debug, Clone)]
pub(crate) struct Results {
    pub(crate) dir: Utf8PathBuf,
    pub(crate) tool: String,
    pub(crate) budget: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub(crate) dir: Utf8PathBuf,
    pub(crate) benchmark: String,
    pub(crate) number: u32,
}

impl Results {
    pub(crate) fn within(parent: &Utf8Path, tool: &str, budget: u32) -> Self {
        Self {
            dir: parent.join(format!("results_{tool}_{budget}")),
            tool: tool.into(),
            budget,
        }
    }

    /// The folder, if its name is that of a results folder.
    pub(crate) fn at(dir: &Utf8Path) -> Option<Self> {
        let (tool, budget) = layout::results(dir.file_name()?)?;
        Some(Self {
            dir: dir.to_owned(),
            tool: tool.into(),
            budget,
        })
    }

    pub(crate) fn name(&self) -> String {
        format!("results_{}_{}", self.tool, self.budget)
    }

    pub(crate) fn run(&self, benchmark: &str, number: u32) -> Run {
        Run {
            dir: self.dir.join(format!("{benchmark}_{number}")),
            benchmark: benchmark.into(),
            number,
        }
    }

    /// Its runs, by number and then by benchmark.
    pub(crate) fn runs(&self) -> Result<Vec<Run>, Error> {
        let mut runs = Vec::new();
        for entry in self.dir.read_dir_utf8().at(&self.dir)? {
            // A name that is not UTF-8 is no run's.
            let Ok(entry) = entry else { continue };
            runs.extend(Run::at(entry.path()).filter(|run| run.dir.is_dir()));
        }
        runs.sort_by(|a, b| (a.number, &a.benchmark).cmp(&(b.number, &b.benchmark)));
        Ok(runs)
    }

    /// A run's row with nothing measured.
    pub(crate) fn row(&self, run: &Run) -> Row {
        Row::new(&self.tool, &run.benchmark, run.number, self.budget)
    }
}

impl Run {
    /// The folder, if its name is that of a run.
    pub(crate) fn at(dir: &Utf8Path) -> Option<Self> {
        let (benchmark, number) =
            layout::numbered(dir.file_name().filter(|name| !name.starts_with('.'))?)?;
        Some(Self {
            dir: dir.to_owned(),
            benchmark: benchmark.into(),
            number,
        })
    }

    pub(crate) fn name(&self) -> String {
        self.dir.file_name().unwrap_or_default().into()
    }

    pub(crate) fn is_generated(&self) -> bool {
        self.dir.join(GENERATED).exists()
    }

    pub(crate) fn is_computed(&self) -> bool {
        self.dir.join(METRICS).join(COMPUTED).exists()
    }
}

#[cfg(test)]
mod tests {
    use super::{Results, Run};

    #[test]
    fn names_may_hold_underscores_and_digits() {
        let made = Results::within("/x".into(), "my_tool_2", 60);
        let results = Results::at(&made.dir).unwrap();
        assert_eq!((results.tool.as_str(), results.budget), ("my_tool_2", 60));
        let run = Run::at(&made.run("A_1", 12).dir).unwrap();
        assert_eq!((run.benchmark.as_str(), run.number), ("A_1", 12));
    }

    #[test]
    fn other_folders_are_not_taken_for_results() {
        for name in [
            "results_60",
            "results__60",
            "results_t_+6",
            "results_t_",
            "old_results_t_60",
        ] {
            assert!(Results::at(name.into()).is_none(), "{name}");
        }
    }
}
