//! `tiltyard report`, and the page that a campaign ends with.

use std::process::ExitCode;

use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::benchmarks::Benchmarks;
use tiltyard_contest::{campaign, outputs};
use tiltyard_report::{self as report, Origin};
use tiltyard_scoring::{Options, Row};

use crate::console::{note, say};
use crate::flags::BenchmarkFlags;
use crate::merge::{Merged, gather};
use crate::score::{ScoreOptions, warn};

const PAGE: &str = "report.html";

/// The arguments of `report`.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tiltyard report out\n  tiltyard report transcript.csv --formula juge -o 2020.html --latex paper"
)]
pub struct Report {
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
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (rows, origin, options, usual) = self.read()?;
        let page = self.output.as_deref().unwrap_or(&usual);
        self.check(page)?;
        let scores = tiltyard_scoring::score(&rows, &options)
            .with_context(|| format!("cannot score {}", self.source))?;
        let report = report::Report::gather(&rows, &scores, &origin)?;
        warn(
            report
                .warnings()
                .into_iter()
                .chain(report::warnings(&scores)),
        );
        report.write_page(page)?;
        say(page);
        if let Some(folder) = &self.latex {
            report.write_latex(folder)?;
            say(folder.join("report.tex"));
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Refuses a page that would replace an input, or a file of the user's that was not named.
    fn check(&self, page: &Utf8Path) -> anyhow::Result<()> {
        let scores = self.source.join("output/scores.json");
        outputs::check_named(page, &[&self.source, &scores])?;
        let lists_benchmarks = || campaign::is_file(page) || Benchmarks::read(page, None).is_ok();
        anyhow::ensure!(
            !(self.benchmarks.is_some() && page.exists() && lists_benchmarks()),
            "{page}: it lists benchmarks; give -o the name of a page, such as {PAGE}"
        );
        if self.output.is_none() {
            outputs::check_page(page, "name a page with -o")?;
        }
        Ok(())
    }

    /// The rows, where they came from, how to score them, and the usual place for their page.
    fn read(&self) -> anyhow::Result<(Vec<Row>, Origin, Options, Utf8PathBuf)> {
        let source = &self.source;
        if !source.is_dir() {
            let mut origin = Origin::default();
            origin.path.clone_from(source);
            let rows = tiltyard_transcript::read_rows(source)?;
            return Ok((rows, origin, self.scoring.resolve(), PAGE.into()));
        }
        let (rows, mut origin) =
            read_folders(source, std::slice::from_ref(source), self.allow_mixed)?;
        // A folder that is no campaign's has no plan to fall short of.
        if let Ok(campaign::Status { counts, .. }) = campaign::status(source) {
            let open = counts.left + counts.generated > 0;
            origin.unfinished = open.then_some((counts.done, counts.total));
        }
        if let Some(named) = &self.benchmarks {
            let all = named.read()?;
            origin.sources = all
                .iter()
                .map(|one| (one.id.clone(), one.src.clone()))
                .collect();
        }
        let output = source.join("output");
        let recorded =
            (self.scoring == ScoreOptions::default()).then(|| report::recorded_options(&output));
        let recorded = recorded.transpose()?.flatten();
        if recorded
            .as_ref()
            .is_some_and(|options| *options != Options::default())
        {
            note(format_args!(
                "scoring as in {output}/scores.json; any scoring flag overrides that"
            ));
        }
        let options = recorded.unwrap_or_else(|| self.scoring.resolve());
        Ok((rows, origin, options, source.join(PAGE)))
    }
}

/// Writes `out/report.html` for a campaign that has ended with these `results` folders. If it is
/// `unfinished`, those are how many of how many runs are done.
///
/// # Errors
///
/// If the runs cannot be read or scored, or the page cannot be written. A campaign that is too
/// large for one page only gets a warning.
pub fn of_campaign(
    out: &Utf8Path,
    results: &[Utf8PathBuf],
    unfinished: Option<(usize, usize)>,
    scoring: &ScoreOptions,
) -> anyhow::Result<()> {
    let (rows, mut origin) = read_folders(out, results, false)?;
    origin.unfinished = unfinished;
    let scores = tiltyard_scoring::score(&rows, &scoring.resolve())?;
    let report = match report::Report::gather(&rows, &scores, &origin) {
        Err(refusal @ report::Error::TooLarge { .. }) => {
            warn([format!(
                "{PAGE} is not written: {refusal} of `tiltyard report`"
            )]);
            return Ok(());
        }
        gathered => gathered?,
    };
    warn(report.warnings());
    let page = out.join(PAGE);
    report.write_page(&page)?;
    note(format_args!("\nthe report is {page}"));
    Ok(())
}

fn read_folders(
    top: &Utf8Path,
    dirs: &[Utf8PathBuf],
    allow_mixed: bool,
) -> anyhow::Result<(Vec<Row>, Origin)> {
    let Merged {
        rows,
        runs,
        mismatch,
    } = gather(dirs, allow_mixed)?;
    let mut origin = Origin::default();
    (origin.path, origin.runs, origin.mixed) = (top.to_owned(), runs, mismatch);
    Ok((rows, origin))
}
