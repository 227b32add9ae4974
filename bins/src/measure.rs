//! `tiltyard measure`.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use tiltyard_measure::{Request, measure};
use tiltyard_report::measured;

use crate::audit::print_audit;
use crate::console::{note, say, with_progress};
use crate::flags::MeasureFlags;

/// The arguments of `measure`.
#[derive(Debug, clap::Args)]
#[command(mut_arg("engine", |flag| flag.default_value("selective")))]
// The first two are what it does anyway, and the third is refused.
#[command(mut_arg("nested", |flag| flag.hide(true)), mut_arg("salvage", |flag| flag.hide(true)))]
#[command(mut_arg("full_matrix", |flag| flag.hide(true)))]
pub(crate) struct Measure {
    /// A Maven or Gradle project, or one of its modules [default: the working directory]
    #[arg(conflicts_with_all = ["maven", "bin"])]
    project: Option<Utf8PathBuf>,

    /// A published library instead of a project
    #[arg(long, value_name = "G:A:V", conflicts_with = "bin")]
    maven: Option<String>,

    /// A folder of classes, or a jar, instead of a project
    #[arg(long, value_name = "PATH", requires = "tests")]
    bin: Option<Utf8PathBuf>,

    /// The sources of --bin, for the report
    #[arg(long, value_name = "PATH", requires = "bin")]
    src: Option<Utf8PathBuf>,

    /// The folder of the tests' sources [default: the project's or the library's own]
    #[arg(long, value_name = "DIR")]
    tests: Option<Utf8PathBuf>,

    /// A class, a package, or a pattern such as '*Parser'; may be repeated [default: all classes]
    #[arg(long = "class", value_name = "NAME_OR_GLOB")]
    classes: Vec<String>,

    /// A library that the tests need, such as org.mockito:mockito-core:5.12.0; may be repeated
    #[arg(long = "dependency", value_name = "G:A:V")]
    dependencies: Vec<String>,

    /// A jar or a folder that the tests need; may be repeated
    #[arg(long, value_name = "PATH")]
    classpath: Vec<Utf8PathBuf>,

    /// The folder for the results and the report [default: tiltyard in the project's target or build, else tiltyard-measure]
    #[arg(long, value_name = "DIR")]
    out: Option<Utf8PathBuf>,

    /// Print the results as JSON
    #[arg(long)]
    json: bool,

    /// Measure everything again, and keep nothing of the last call
    #[arg(long)]
    fresh: bool,

    /// Drop a whole file if any of it does not compile, as contests do
    #[arg(long, conflicts_with = "salvage")]
    no_salvage: bool,

    /// Then judge N verdicts of each module again with the reference engine; exit 1 on any difference
    #[arg(long, value_name = "N", conflicts_with = "skip_mutation", value_parser = clap::value_parser!(u32).range(1..))]
    audit: Option<u32>,

    #[command(flatten, next_help_heading = "Measuring")]
    measure: MeasureFlags,
}

impl Measure {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let mut options = self.measure.options()?;
        anyhow::ensure!(
            !options.settings.full_matrix,
            "--full-matrix is for campaigns; enter the tests in one as `suites`"
        );
        options.settings.nested = true;
        options.settings.salvage = !self.no_salvage;
        let request = Request {
            project: self.project,
            maven: self.maven,
            bin: self.bin,
            src: self.src,
            tests: self.tests,
            classes: self.classes,
            dependencies: self.dependencies,
            classpath: self.classpath,
            out: self.out,
            fresh: self.fresh,
            audit: self.audit,
            options,
        };
        let outcome = with_progress(|progress| measure(&request, progress))?;
        match self.json {
            true => say(format_args!("{:#}", measured::json(&outcome.project))),
            false => say(measured::text(&outcome.project)),
        }
        if outcome.unchanged > 0 {
            note(format_args!(
                "{} suite(s) had not changed, and were not run again",
                outcome.unchanged
            ));
        }
        note(format_args!("the report is {}", outcome.report));
        let print = if self.json {
            |line: String| note(line)
        } else {
            |line: String| say(line)
        };
        Ok(outcome
            .audit
            .map_or(ExitCode::SUCCESS, |audit| print_audit(&audit, print)))
    }
}
