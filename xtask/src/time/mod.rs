//! `cargo xtask time`: the manual's figures for what Tiltyard itself costs.

mod analysis;
// The tests of the report have the same needs: a browser, and results of a campaign that never ran.
#[path = "../../../bins/tests/score/report/browser.rs"]
mod browser;
mod campaign;
mod feedback;
#[path = "../../../bins/tests/score/report/made_up.rs"]
mod made_up;
mod overhead;
mod pbt;
mod pit;

#[derive(clap::Subcommand)]
pub(crate) enum Topic {
    /// Starting and ending one sandboxed process, with each choice of layers
    Start,
    /// What the harness adds to a tool's run, and how exactly it keeps time
    Run,
    /// What the harness adds to the baseline's own time on each snippet of the catalogue
    Snippets {
        /// A regular expression for the snippets' ids
        #[arg(default_value = ".*")]
        filter: String,
    },
    /// `status`, and a resume up to its first run, with 100,000 finished runs
    Campaign,
    /// Submitting 100,000 runs to a Slurm cluster like that of `cargo xtask slurm`
    Slurm,
    /// `contest_score` on 10,000 and 1,000,000 rows
    Score,
    /// `tiltyard report` on 1,000 and 10,000 runs, and Chromium on the pages
    Report,
    /// `tiltyard measure` and PIT's Maven plugin on copies of a project, and where their verdicts differ
    Pit {
        /// A Maven project of one module, with JUnit 5 tests
        project: camino::Utf8PathBuf,
    },
    /// A tool's calls for feedback, with and without mutants
    Feedback,
    /// What the harness adds to a trial, and the analysis of 100,000 records
    Pbt,
}

pub(crate) fn run(topic: &Topic) -> anyhow::Result<()> {
    let scratch = camino_tempfile::tempdir()?;
    let dir = scratch.path();
    match topic {
        Topic::Start => overhead::start(),
        Topic::Run => overhead::run(dir),
        Topic::Snippets { filter } => overhead::snippets(dir, filter),
        Topic::Campaign => campaign::resume(dir),
        Topic::Slurm => campaign::submit(dir),
        Topic::Score => analysis::score(dir),
        Topic::Report => analysis::report(dir),
        Topic::Pit { project } => pit::compare(dir, project),
        Topic::Feedback => feedback::run(dir),
        Topic::Pbt => pbt::run(dir),
    }
}
