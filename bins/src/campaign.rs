//! `tiltyard run` and `tiltyard demo`.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_analysis::{self as analysis, MergedRuns};
use tiltyard_contest::campaign::{self, Options, Outcome};
use tiltyard_results::layout::CAMPAIGN_FILE;
use tiltyard_results::{Manifest, outputs};
use tiltyard_setup::demo;

use crate::console::{note, say, with_progress};
use crate::exit;
use crate::flags::JavaFlag;
use crate::score::{ScoreOptions, print_leaderboard};

/// How this machine is used.
#[derive(Debug, clap::Args)]
pub(crate) struct MachineFlags {
    /// Runs side by side [default: as many as the cores and the memory allow]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Let runs share cores when there are too few, although that makes their times unfair
    #[arg(long)]
    oversubscribe: bool,

    #[command(flatten)]
    java: JavaFlag,
}

/// A campaign on this machine.
#[derive(Debug, clap::Args)]
pub(crate) struct CampaignFlags {
    /// The campaign file
    #[arg(default_value = CAMPAIGN_FILE)]
    pub(crate) file: Utf8PathBuf,

    /// Where the paths under /var/benchmarks in its benchmarks.list are on this machine
    #[arg(long, value_name = "DIR")]
    benchmarks_root: Option<Utf8PathBuf>,

    #[command(flatten)]
    machine: MachineFlags,
}

/// The arguments of `run`.
#[derive(Debug, clap::Args)]
pub(crate) struct Run {
    /// The folder for the results, the transcript and the scores
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Utf8PathBuf,

    /// Make again the finished runs that match, such as mine, 'GSON-*', mine/GSON-1_3 or ending=crash; may be repeated
    #[arg(long, value_name = "PATTERN")]
    redo: Vec<String>,

    /// Submit the runs that are neither finished nor queued to Slurm, with a last job that scores
    #[arg(long)]
    pub(crate) slurm: bool,

    /// Print the scripts, and submit nothing
    #[arg(long, requires = "slurm")]
    pub(crate) dry_run: bool,

    #[command(flatten)]
    pub(crate) campaign: CampaignFlags,

    #[command(flatten, next_help_heading = "Scoring")]
    pub(crate) scoring: ScoreOptions,
}

impl MachineFlags {
    /// Runs the demo's campaign in `out`.
    pub(crate) fn demo(&self, out: &Utf8Path) -> anyhow::Result<ExitCode> {
        let options = self.options()?;
        let file = with_progress(|progress| demo::write(out, options.jdk.as_ref(), progress))?;
        run(&file, out, &options, &ScoreOptions::default())
    }

    fn options(&self) -> anyhow::Result<Options> {
        let mut options = Options::default();
        options.jobs = self.jobs;
        options.oversubscribe = self.oversubscribe;
        options.jdk = self.java.named()?;
        options.check_queue = Some(tiltyard_slurm::refuse_queued);
        let typed = std::env::args_os()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned());
        options.command = ["tiltyard".into()].into_iter().chain(typed).collect();
        Ok(options)
    }
}

impl CampaignFlags {
    pub(crate) fn options(&self) -> anyhow::Result<Options> {
        let mut options = self.machine.options()?;
        options.benchmarks_root.clone_from(&self.benchmarks_root);
        Ok(options)
    }
}

impl Run {
    /// Runs the campaign on this machine, and prints the leaderboard.
    pub(crate) fn run(&self) -> anyhow::Result<ExitCode> {
        let options = self.options()?;
        run(&self.campaign.file, &self.out, &options, &self.scoring)
    }

    pub(crate) fn options(&self) -> anyhow::Result<Options> {
        let mut options = self.campaign.options()?;
        options.redo.clone_from(&self.redo);
        Ok(options)
    }
}

/// The campaign file as it follows a command that is suggested: not at all, if it is the default.
pub(crate) fn file_argument(file: &Utf8Path) -> String {
    match file.as_str() {
        CAMPAIGN_FILE => String::new(),
        other => format!(" {other}"),
    }
}

fn run(
    file: &Utf8Path,
    out: &Utf8Path,
    options: &Options,
    scoring: &ScoreOptions,
) -> anyhow::Result<ExitCode> {
    outputs::check_campaign(out)?;
    let outcome = with_progress(|progress| campaign::run(file, out, options, progress))?;
    finish(&outcome, out, scoring)
}

/// Merges, scores and reports a campaign that has run to its end.
pub(crate) fn finish(
    outcome: &Outcome,
    out: &Utf8Path,
    scoring: &ScoreOptions,
) -> anyhow::Result<ExitCode> {
    let summary = &outcome.summary;
    let runs = with_progress(|it| analysis::campaign::merge(out, &outcome.results, it))?;
    note(format_args!(
        "{} run(s) made, {} finished before; the tests, transcript and scores are in {out}\n",
        summary.finished, summary.skipped
    ));
    let status = score_and_report(out, runs, scoring)?;
    Ok(exit::report_unmeasured(summary).unwrap_or(status))
}

/// Writes a campaign's scores and report, and prints its leaderboard.
pub(crate) fn score_and_report(
    out: &Utf8Path,
    runs: MergedRuns,
    scoring: &ScoreOptions,
) -> anyhow::Result<ExitCode> {
    let scored = analysis::campaign::score(out, runs, &scoring.resolve())?;
    let status = print_leaderboard(&scored.scores);
    let manifest = Manifest::read(out)?.unwrap_or_default();
    if let Some(size) = manifest
        .measurement
        .get("mutant_sample")
        .and_then(|it| it.get("size"))
    {
        say(format_args!(
            "\nthe mutants are a sample of at most {size} for each class"
        ));
    }
    if let Some(page) = with_progress(|it| analysis::campaign::report(out, &scored, it))? {
        note(format_args!("\nthe report is {page}"));
    }
    Ok(status)
}
