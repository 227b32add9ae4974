//! `tiltyard init tool`.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::error::ErrorKind;
use clap::{ArgGroup, ValueEnum};
use tiltyard_contest::entrants::{self, Builtin};
use tiltyard_contest::templates::{self, Language};

use crate::console::{say, with_progress};
use crate::flags::JavaFlag;

/// Its arguments.
#[derive(Debug, clap::Args)]
#[command(group(ArgGroup::new("kind").required(true)))]
pub struct InitTool {
    /// The folder to write
    dir: Utf8PathBuf,

    /// A small entrant in this language, to build on
    #[arg(long, group = "kind", conflicts_with_all = ["no_assertions", "jar", "java"])]
    language: Option<LanguageName>,

    /// A built-in entrant
    #[arg(long, group = "kind", value_name = "NAME")]
    builtin: Option<Name>,

    /// For baseline: make the same calls, but assert nothing
    #[arg(long)]
    no_assertions: bool,

    /// For evosuite: use this jar, not 1.0.6 from Maven
    #[arg(long, value_name = "JAR")]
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
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let dir = &self.dir;
        if let Some(name) = self.language {
            let language = match name {
                LanguageName::Rust => Language::Rust,
                LanguageName::Java => Language::Java,
                LanguageName::Python => Language::Python,
                LanguageName::Shell => Language::Shell,
            };
            with_progress(|progress| templates::init(dir, language, progress))?;
            say(format_args!(
                "{dir} is ready; put your generator in {}, and try it with: tiltyard check --tool {dir}",
                dir.join(language.main_file())
            ));
            return Ok(ExitCode::SUCCESS);
        }
        let builtin = match (self.builtin, self.no_assertions, self.jar) {
            (Some(Name::Baseline), false, None) => Builtin::Baseline,
            (Some(Name::Baseline), true, None) => Builtin::BaselineWithoutAssertions,
            (Some(Name::Evosuite), false, jar) => {
                jar.map_or(Builtin::EvoSuite, Builtin::EvoSuiteJar)
            }
            _ => {
                let conflict = "--no-assertions is for baseline, and --jar for evosuite\n";
                clap::Error::raw(ErrorKind::ArgumentConflict, conflict).exit()
            }
        };
        let jdk = self.java.named()?;
        with_progress(|progress| entrants::init(dir, &builtin, jdk.as_ref(), progress))?;
        say(format_args!(
            "{dir} is ready; in it, run contest_generate_tests NAME RUNS FIRST_RUN BUDGET"
        ));
        Ok(ExitCode::SUCCESS)
    }
}
