//! Small tools that work, for a tool's author to start from.

use std::fs;
use std::time::Duration;

use camino::Utf8Path;
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_files::{self as files, At};
use tiltyard_jdk::{Jdk, maven};
use tiltyard_supervisor::{self as supervisor, Command, Ending};

pub(crate) const TEST_TEMPLATE: &str = include_str!("../templates/test.java.txt");
/// What generated tests are compiled against.
const JUNIT: [&str; 2] = ["junit:junit:4.12", "org.hamcrest:hamcrest-core:1.3"];
const BUILD: [&str; 4] = ["build", "--release", "--target-dir", "target"];

/// What a tool can be written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// A Cargo package without dependencies.
    Rust,
    /// One class, compiled when the tool starts.
    Java,
    /// One script, for Python 3.8 or newer.
    Python,
    /// One script, for any POSIX shell.
    Shell,
}

impl Language {
    /// The file in which the author's own work goes.
    pub fn main_file(self) -> &'static str {
        self.files().1.first().map_or("runtool", |(name, _)| name)
    }

    /// Its `runtool`, and its other files by name.
    fn files(self) -> (&'static str, &'static [(&'static str, &'static str)]) {
        match self {
            Self::Rust => (
                include_str!("../templates/rust/runtool"),
                &[
                    ("src/main.rs", include_str!("../templates/rust/main.rs")),
                    (
                        "Cargo.toml",
                        include_str!("../templates/rust/manifest.toml"),
                    ),
                ],
            ),
            Self::Java => (
                include_str!("../templates/java/runtool"),
                &[(
                    "Entrant.java",
                    include_str!("../templates/java/Entrant.java"),
                )],
            ),
            Self::Python => (include_str!("../templates/python/runtool"), &[]),
            Self::Shell => (include_str!("../templates/shell/runtool"), &[]),
        }
    }
}

/// Writes a tool into `dir`, replacing no file, and builds it if its language needs that.
pub fn init(dir: &Utf8Path, language: Language, progress: Progress<'_>) -> Result<(), Error> {
    let (runtool, sources) = language.files();
    let sources = || sources.iter().chain([&("test.java.txt", TEST_TEMPLATE)]);
    let built = (language == Language::Rust).then_some("Cargo.lock");
    let names = sources().map(|&(name, _)| name);
    files::refuse_to_replace(dir, ["runtool"].into_iter().chain(built).chain(names))?;
    for (name, text) in sources() {
        let path = dir.join(name);
        fs::create_dir_all(path.with_file_name("")).at(dir)?;
        files::write(&path, text)?;
    }
    files::write_program(&dir.join("runtool"), runtool)?;
    if language == Language::Rust {
        progress(Event::Waiting("building it with Cargo"));
        build(dir)?;
    }
    Ok(())
}

/// Writes a tool that has a model behind an OpenAI-compatible endpoint write its tests.
pub fn init_llm(dir: &Utf8Path, jdk: &Jdk, progress: Progress<'_>) -> Result<(), Error> {
    const NAMES: [&str; 2] = ["lib/junit.jar", "lib/hamcrest.jar"];
    files::refuse_to_replace(dir, ["runtool"].into_iter().chain(NAMES))?;
    let fetching = || progress(Event::Waiting("fetching JUnit with Maven, once"));
    let jars = maven::fetch(&JUNIT, jdk, fetching)?;
    fs::create_dir_all(dir.join("lib")).at(dir)?;
    for (name, jar) in NAMES.into_iter().zip(&jars) {
        files::write(&dir.join(name), fs::read(jar).at(jar)?)?;
    }
    let runtool = include_str!("../templates/llm/runtool");
    Ok(files::write_program(&dir.join("runtool"), runtool)?)
}

fn build(dir: &Utf8Path) -> Result<(), Error> {
    let cargo = Command::new("cargo").args(BUILD).dir(dir).inherit_env();
    let problem = match cargo.run(Duration::from_secs(600)) {
        Ok(outcome) => match outcome.ending {
            Ending::Exited(0) => return Ok(()),
            Ending::Interrupted => return Err(Error::Interrupted),
            ending => format!("Cargo {ending}: {}", outcome.output.text().trim()),
        },
        Err(supervisor::Error::Unavailable { .. }) => "there is no `cargo` on the PATH".into(),
        Err(other) => return Err(other.into()),
    };
    let command = BUILD.join(" ");
    let problem = format!("it is written but not built; run `cargo {command}` in it ({problem})");
    Err(Error::input(dir, problem))
}
