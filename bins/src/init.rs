//! `tiltyard init`.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::error::ErrorKind;
use clap::{ArgGroup, ValueEnum, value_parser};
use tiltyard_driver::Builtin;
use tiltyard_results::layout::CAMPAIGN_FILE;
use tiltyard_results::metrics::Direction;
use tiltyard_setup::init_campaign::{NewCampaign, WantedFaults, init};
use tiltyard_setup::init_tool::{self, Language};
use tiltyard_subjects::faults::defects4j::Selection;

use crate::campaign::file_argument;
use crate::console::{say, with_progress};
use crate::flags::JavaFlag;

/// The arguments of `init tool`.
#[derive(Debug, clap::Args)]
#[command(group(ArgGroup::new("kind").required(true)))]
pub(crate) struct InitTool {
    /// The folder to write
    dir: Utf8PathBuf,

    /// A small tool in this language, to build on
    #[arg(long, group = "kind", conflicts_with_all = ["no_assertions", "jar", "java"])]
    language: Option<LanguageName>,

    /// A built-in tool
    #[arg(long, group = "kind", value_name = "NAME")]
    builtin: Option<Name>,

    /// A working tool of some kind, to use or to build on
    #[arg(long, group = "kind", value_name = "NAME", conflicts_with_all = ["no_assertions", "jar"])]
    example: Option<Example>,

    /// For baseline: make the same calls, but assert nothing
    #[arg(long)]
    no_assertions: bool,

    /// For evosuite: use this jar, not 1.0.6 from Maven. For randoop: its jar
    #[arg(long, value_name = "JAR", required_if_eq("builtin", "randoop"))]
    jar: Option<Utf8PathBuf>,

    #[command(flatten)]
    java: JavaFlag,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Name {
    /// Feedback-directed random generation, on any JDK
    Baseline,
    /// EvoSuite; 1.0.6 needs JDK 8
    Evosuite,
    /// Randoop, from the jar that you name
    Randoop,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Example {
    /// Has a model behind an OpenAI-compatible endpoint write the tests; in Python
    Llm,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum LanguageName {
    Rust,
    Java,
    Python,
    Shell,
}

impl InitTool {
    /// Writes the folder, and says what to do next.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let dir = &self.dir;
        if let Some(name) = self.language {
            let language = match name {
                LanguageName::Rust => Language::Rust,
                LanguageName::Java => Language::Java,
                LanguageName::Python => Language::Python,
                LanguageName::Shell => Language::Shell,
            };
            with_progress(|progress| init_tool::init(dir, language, progress))?;
            say(format_args!(
                "{dir} is ready; put your generator in {}, and try it with: tiltyard check --tool {dir}",
                dir.join(language.main_file())
            ));
            return Ok(ExitCode::SUCCESS);
        }
        if let Some(Example::Llm) = self.example {
            let jdk = self.java.jdk()?;
            with_progress(|progress| init_tool::init_llm(dir, &jdk, progress))?;
            say(format_args!(
                "{dir} is ready; try it with: tiltyard check --tool {dir} --budget 120 --network \
                 --env OPENAI_BASE_URL=URL --env MODEL=NAME --secret OPENAI_API_KEY"
            ));
            return Ok(ExitCode::SUCCESS);
        }
        let builtin = match (self.builtin, self.no_assertions, self.jar) {
            (Some(Name::Baseline), false, None) => Builtin::Baseline,
            (Some(Name::Baseline), true, None) => Builtin::BaselineWithoutAssertions,
            (Some(Name::Evosuite), false, jar) => {
                jar.map_or(Builtin::EvoSuite, Builtin::EvoSuiteJar)
            }
            (Some(Name::Randoop), false, Some(jar)) => Builtin::Randoop(jar),
            _ => {
                let conflict =
                    "--no-assertions is for baseline, and --jar for evosuite and randoop\n";
                clap::Error::raw(ErrorKind::ArgumentConflict, conflict).exit()
            }
        };
        let jdk = self.java.named()?;
        with_progress(|progress| builtin.install(dir, jdk.as_ref(), progress))?;
        say(format_args!(
            "{dir} is ready; in it, run contest_generate_tests NAME RUNS FIRST_RUN BUDGET"
        ));
        Ok(ExitCode::SUCCESS)
    }
}

/// The arguments of `init campaign`.
#[derive(Debug, clap::Args)]
#[command(group(ArgGroup::new("faults").multiple(true)))]
pub(crate) struct InitCampaign {
    /// The file to write
    #[arg(default_value = CAMPAIGN_FILE)]
    file: Utf8PathBuf,

    /// A library to choose classes from; may be repeated
    #[arg(long, value_name = "GROUP:ARTIFACT:VERSION")]
    maven: Vec<String>,

    /// A local Maven project to choose classes from; may be repeated
    #[arg(long, value_name = "DIR")]
    project: Vec<Utf8PathBuf>,

    /// How many classes to choose of each
    #[arg(long, value_name = "N", default_value_t = NewCampaign::default().classes, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    classes: usize,

    /// The fewest branches that a class may have
    #[arg(long, value_name = "N", default_value_t = NewCampaign::default().least_branches)]
    min_branches: usize,

    /// Takes real faults from this clone of Defects4J
    #[arg(long, value_name = "DIR", group = "faults")]
    defects4j: Option<Utf8PathBuf>,

    /// Which of its bugs, as in Cli:1-5,8 or Csv; may be repeated [default: those of all the clones]
    #[arg(long, value_name = "PROJECT[:NUMBERS]", requires = "defects4j")]
    bugs: Vec<Selection>,

    /// A git repository with such faults, or a folder of them; may be repeated
    #[arg(long, value_name = "DIR", requires = "faults")]
    git: Vec<Utf8PathBuf>,

    /// Takes real faults from the commits of --git since this day
    #[arg(long, value_name = "YYYY-MM-DD", group = "faults", requires = "git", value_parser = day)]
    fixes_since: Option<String>,

    /// Tries only so many of the faults, drawn by --seed
    #[arg(long, value_name = "N", requires = "faults")]
    sample: Option<NonZeroUsize>,

    /// What the tools are to do with the faults [default: detect]
    #[arg(long, requires = "faults")]
    direction: Option<DirectionName>,

    /// Chooses the classes and faults, and is the campaign's seed
    #[arg(long, value_name = "N", default_value_t = NewCampaign::default().seed, value_parser = value_parser!(u64).range(..=i64::MAX as u64))]
    seed: u64,

    /// Runs of each tool on each class
    #[arg(long, value_name = "N", default_value_t = NewCampaign::default().runs, value_parser = value_parser!(u32).range(1..=100_000))]
    runs: u32,

    /// Seconds for a class, separated by commas
    #[arg(long, value_name = "SECONDS", value_delimiter = ',', default_values_t = NewCampaign::default().budgets, value_parser = value_parser!(u32).range(1..=31_536_000))]
    budgets: Vec<u32>,

    #[command(flatten)]
    java: JavaFlag,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum DirectionName {
    /// They see the fixed version, and a test must fail on the faulty one
    Detect,
    /// They see the faulty version and the bug's description
    Reproduce,
}

/// A day of the calendar, written as git writes it.
fn day(text: &str) -> Result<String, &'static str> {
    let day = text
        .parse::<chrono::NaiveDate>()
        .ok()
        .filter(|_| text.find('-') == Some(4));
    Ok(day.ok_or("write a day as in 2025-03-31")?.to_string())
}

impl InitCampaign {
    /// Writes the file, and says what to do next.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let file = self.file;
        let jdk = self.java.named()?;
        let wanted = NewCampaign {
            maven: self.maven,
            projects: self.project,
            classes: self.classes,
            least_branches: self.min_branches,
            faults: WantedFaults {
                repositories: self.git,
                since: self.fixes_since,
                defects4j: self.defects4j,
                bugs: self.bugs,
                sample: self.sample.map(NonZeroUsize::get),
                direction: match self.direction {
                    Some(DirectionName::Reproduce) => Direction::Reproduce,
                    Some(DirectionName::Detect) | None => Direction::Detect,
                },
            },
            seed: self.seed,
            runs: self.runs,
            budgets: self.budgets,
        };
        let written = with_progress(|progress| init(&file, &wanted, jdk.as_ref(), progress))?;
        let classes = written.classes;
        let tools = match &written.tools[..] {
            [first, second, third] => format!("{first}, {second} and {third}"),
            tools => tools.join(" and "),
        };
        let first = if classes == 0 {
            "add a [[subject]], then "
        } else {
            ""
        };
        let named = file_argument(&file);
        if written.faults > 0 {
            let tried = written.faults + written.faults_left_out;
            say(format_args!(
                "{} of {tried} fault(s) are proved",
                written.faults
            ));
        }
        say(format_args!(
            "{file} has {tools} on {classes} class(es); {first}try it with: tiltyard check{named}"
        ));
        Ok(ExitCode::SUCCESS)
    }
}
