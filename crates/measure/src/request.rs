//! What the user asks for.

use camino::Utf8PathBuf;
use tiltyard_contest::steps::measure::Options;

/// The code, the tests, and how to measure them.
#[derive(Debug, Default)]
pub struct Request {
    /// A Maven or Gradle project. By default the working directory, unless `maven` or `bin` is given.
    pub project: Option<Utf8PathBuf>,
    /// A published library, as `GROUP:ARTIFACT:VERSION`.
    pub maven: Option<String>,
    /// A folder of classes, or a jar.
    pub bin: Option<Utf8PathBuf>,
    /// The sources of the code, for the report.
    pub src: Option<Utf8PathBuf>,
    /// The folder of the tests' sources. By default the project's or the library's own.
    pub tests: Option<Utf8PathBuf>,
    /// Names of classes or packages, or patterns for them. By default all classes.
    pub classes: Vec<String>,
    /// More libraries, as `GROUP:ARTIFACT:VERSION`.
    pub dependencies: Vec<String>,
    /// More folders and jars.
    pub classpath: Vec<Utf8PathBuf>,
    /// The folder for the results. By default `tiltyard` in the project's build folder.
    pub out: Option<Utf8PathBuf>,
    /// Whether earlier results are ignored.
    pub fresh: bool,
    /// How many verdicts of each suite the reference engine judges again.
    pub audit: Option<u32>,
    /// The JDK, the jobs and the settings.
    pub options: Options,
}
