//! `tiltyard report`.

use std::process::ExitCode;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_analysis::{MergedRuns, REPORT_PAGE, SCORES_DIR, ScoredRuns};
use tiltyard_contest::campaign::resolve::is_campaign_file;
use tiltyard_results::outputs;
use tiltyard_scoring::Options;
use tiltyard_subjects::read_list;

use crate::console::{note, say, with_progress};
use crate::flags::BenchmarkFlags;
use crate::score::{ScoreOptions, print_warnings};

/// The arguments of `report`.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tiltyard report out\n  tiltyard report transcript.csv --formula juge -o 2020.html --latex paper"
)]
pub(crate) struct Report {
    /// A campaign's --out or another folder with results_* folders in it, or a transcript
    #[arg(value_name = "DIR|TRANSCRIPT")]
    source: Utf8PathBuf,

    /// The page [default: DIR/report.html; for a transcript, ./report.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<Utf8PathBuf>,

    /// Also write tables and figures for a paper into this folder
    #[arg(long, value_name = "DIR")]
    latex: Option<Utf8PathBuf>,

    /// Report on runs that were measured with different settings, and say so on the page
    #[arg(long)]
    allow_mixed: bool,

    #[command(
        flatten,
        next_help_heading = "Sources, if they are not where the runs say"
    )]
    benchmarks: Option<BenchmarkFlags>,

    #[command(
        flatten,
        next_help_heading = "Scoring [default: as in DIR/output/scores.json]"
    )]
    scoring: ScoreOptions,
}

impl Report {
    /// Writes the page, and prints its path.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let is_folder = self.source.is_dir();
        let mut runs = MergedRuns::open(&self.source, self.allow_mixed)?;
        if let Some(flags) = self.benchmarks.as_ref().filter(|_| is_folder) {
            for benchmark in flags.read()?.all {
                let sources = &mut runs.origin.sources;
                sources.insert(benchmark.id, benchmark.src);
            }
        }
        let options = self.options()?;
        let page = match &self.output {
            Some(page) => page.clone(),
            None if is_folder => self.source.join(REPORT_PAGE),
            None => REPORT_PAGE.into(),
        };
        self.check(&page)?;
        let scored = ScoredRuns::new(runs, &options)?;
        with_progress(|progress| scored.write_report(&page, self.latex.as_deref(), progress))?;
        print_warnings(&scored.scores);
        say(page);
        if let Some(folder) = &self.latex {
            say(folder.join("report.tex"));
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Refuses a page that would replace an input, or a file of the user's that was not named.
    fn check(&self, page: &Utf8Path) -> anyhow::Result<()> {
        let scores = self.source.join(SCORES_DIR).join("scores.json");
        outputs::check_named(page, &[&self.source, &scores])?;
        let lists_benchmarks = || is_campaign_file(page) || read_list(page, None).is_ok();
        anyhow::ensure!(
            !(self.benchmarks.is_some() && page.exists() && lists_benchmarks()),
            "{page}: it lists benchmarks; give -o the name of a page, such as {REPORT_PAGE}"
        );
        if self.output.is_none() {
            outputs::check_page(page, "name a page with -o")?;
        }
        Ok(())
    }

    /// The scoring flags; without any, the options that made the folder's scores.
    fn options(&self) -> anyhow::Result<Options> {
        if !self.source.is_dir() || self.scoring != ScoreOptions::default() {
            return Ok(self.scoring.resolve());
        }
        let folder = self.source.join(SCORES_DIR);
        let recorded = tiltyard_report::recorded_options(&folder)?.unwrap_or_default();
        if recorded != Options::default() {
            note(format_args!(
                "scoring as in {folder}/scores.json; any scoring flag overrides that"
            ));
        }
        Ok(recorded)
    }
}
