//! `tiltyard snippets`.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use clap::value_parser;
use tiltyard_driver::Settings;
use tiltyard_results::outputs;
use tiltyard_snippets::{self as snippets, Options, Plan, Summary};

use crate::console::{note, say, with_progress};
use crate::exit;
use crate::flags::JavaFlag;
use crate::tool_flags::ToolFlags;

const MAP: &str = "features.html";

/// The arguments of `snippets`.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tiltyard snippets run --tool baseline --budget 2 --out out\n  tiltyard snippets summary out --map features.html"
)]
pub(crate) struct Snippets {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Holds a project to SETTE's rules, and runs its reference inputs
    #[command(after_help = "Example: tiltyard snippets check my-snippets")]
    Check {
        #[command(flatten)]
        project: ProjectFlags,

        /// Also write the inputs' results into this folder, as a tool's
        #[arg(long, value_name = "DIR")]
        out: Option<Utf8PathBuf>,
    },
    /// Runs a tool on each snippet alone, and gives each a verdict; goes on where it stopped
    #[command(after_help = "Example: tiltyard snippets run --tool baseline --budget 2 --out out")]
    Run(Box<RunFlags>),
    /// Counts the verdicts in SETTE's tables, ours or the published ones
    #[command(after_help = "Example: tiltyard snippets summary out --map map.html")]
    Summary {
        /// Tables, or the --out of `snippets run`
        #[arg(value_name = "CSV|DIR", required = true)]
        tables: Vec<Utf8PathBuf>,

        /// Print the counts as JSON
        #[arg(long)]
        json: bool,

        /// Also draw features against tools, as a page or as a figure
        #[arg(long, value_name = "FILE.html|FILE.svg", value_parser = page)]
        map: Option<Utf8PathBuf>,
    },
}

#[derive(Debug, clap::Args)]
struct ProjectFlags {
    /// A folder with snippet-src/ [default: the built-in catalogue]
    project: Option<Utf8PathBuf>,

    /// Only the snippets whose whole id matches this regular expression, such as 'B2.*'
    #[arg(long, value_name = "REGEX")]
    filter: Option<String>,

    /// Snippets side by side [default: as many as the cores and the memory allow]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// A test is stopped after this, and counts for what it has run
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().test_limit.as_secs(), value_parser = value_parser!(u64).range(1..))]
    test_limit: u64,

    #[command(flatten)]
    java: JavaFlag,
}

#[derive(Debug, clap::Args)]
struct RunFlags {
    /// baseline, evosuite, a folder with a runtool, or the name of a campaign's tool
    #[arg(long, value_name = "NAME")]
    tool: String,

    /// The campaign file that has the tool, and its limits [default: ./tiltyard.toml, if the name is nothing else]
    #[arg(long, value_name = "FILE")]
    campaign: Option<Utf8PathBuf>,

    /// The folder for the results; several tools may share it
    #[arg(long, value_name = "DIR")]
    out: Utf8PathBuf,

    /// The tool's time for a snippet
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    budget: u32,

    /// Repetitions
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=10_000))]
    runs: u32,

    /// Gives each run its TILTYARD_SEED
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// The newest Java that the tool supports; snippets that need a newer one are N/A
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(6..))]
    max_java: Option<u32>,

    /// Make again the finished runs that match, such as 'B2*', B2a_nested_3 or verdict=EX; may be repeated
    #[arg(long, value_name = "PATTERN")]
    redo: Vec<String>,

    /// Let runs share cores when there are too few, although that makes their times unfair
    #[arg(long)]
    oversubscribe: bool,

    #[command(flatten)]
    project: ProjectFlags,

    #[command(flatten)]
    tool_flags: ToolFlags,
}

impl Snippets {
    /// Does what the subcommand says. `given` has the arguments as they were parsed.
    pub(crate) fn run(self, given: &clap::ArgMatches) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Check { project, out } => {
                let options = project.options()?;
                let checked =
                    with_progress(|progress| snippets::check(&options, out.as_deref(), progress))?;
                let snippets::Checked {
                    project,
                    covered,
                    skipped,
                } = checked;
                say(format_args!(
                    "{project} keeps the rules, and the reference inputs of {covered} snippet(s) give C; {skipped} skipped"
                ));
            }
            Command::Run(run) => return run.run(given.subcommand().map_or(given, |(_, own)| own)),
            Command::Summary { tables, json, map } => summarise(&tables, json, map.as_deref())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl ProjectFlags {
    fn options(self) -> anyhow::Result<Options> {
        Ok(Options {
            jdk: self.java.named()?,
            jobs: self.jobs,
            project: self.project,
            filter: self.filter,
            test_limit: Duration::from_secs(self.test_limit),
            layers: None,
        })
    }
}

impl RunFlags {
    fn run(self, given: &clap::ArgMatches) -> anyhow::Result<ExitCode> {
        let plan = Plan {
            tool: self.tool,
            out: self.out.clone(),
            settings: self.tool_flags.settings(Settings::PREPARATION_SECONDS),
            options: self.project.options()?,
            campaign: self.campaign,
            max_java: self.max_java,
            budget: self.budget,
            runs: self.runs,
            seed: self.seed,
            redo: self.redo,
            oversubscribe: self.oversubscribe,
        };
        if let Some(file) = plan.campaign_file() {
            ToolFlags::refuse(given, &format!("does not go with a tool of {file}"));
        }
        outputs::check_page(&self.out.join(MAP), "name another --out")?;
        let snippets::Outcome {
            summary, left_out, ..
        } = with_progress(|progress| snippets::run(&plan, progress))?;
        note(format_args!(
            "{} run(s) judged, {} finished before; {left_out} snippet(s) skipped\n",
            summary.finished, summary.skipped
        ));
        if summary.finished + summary.skipped > 0 {
            summarise(&[plan.out], false, Some(&self.out.join(MAP)))?;
        }
        Ok(exit::report_unmeasured(&summary).unwrap_or(ExitCode::SUCCESS))
    }
}

fn summarise(tables: &[Utf8PathBuf], json: bool, map: Option<&Utf8Path>) -> anyhow::Result<()> {
    let summary = Summary::read(tables)?;
    match json {
        true => say(format_args!("{:#}", summary.json())),
        false => say(&summary),
    }
    if let Some(map) = map {
        outputs::check_named(
            map,
            &Vec::from_iter(tables.iter().map(Utf8PathBuf::as_path)),
        )?;
        summary.write_map(map)?;
        note(format_args!("\nthe map is in {map}"));
    }
    Ok(())
}

/// Parses `--map`. Other endings are refused, so that a mistyped command cannot overwrite a table.
fn page(name: &str) -> Result<Utf8PathBuf, String> {
    let is_page = [".html", ".htm", ".svg"]
        .iter()
        .any(|end| name.to_lowercase().ends_with(end));
    is_page
        .then(|| name.into())
        .ok_or_else(|| format!("name a page or a figure, such as {MAP} or features.svg"))
}
