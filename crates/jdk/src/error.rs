//! Why a JDK or an artifact cannot be had.

use camino::Utf8PathBuf;

/// Why a JDK or an artifact cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No JDK was named, and none was found.
    #[error("no JDK found; install one (11 or newer), then set JAVA_HOME or pass --java HOME")]
    NoJdk,
    /// The folder that was named holds no working JDK.
    #[error("{home} is not a JDK: {reason}; name the folder that holds bin/java and bin/javac")]
    NotAJdk {
        /// The folder.
        home: Utf8PathBuf,
        /// What it lacks.
        reason: String,
    },
    /// `mvn` is not on the `PATH`.
    #[error(
        "Maven is needed to fetch JUnit, JaCoCo, PIT and subjects; install it so that `mvn` is on the PATH"
    )]
    NoMaven,
    /// Maven failed.
    #[error(
        "Maven could not {task}; {}. It said:\n{output}",
        crate::maven::failure::mend(output)
    )]
    Maven {
        /// What it was asked to do.
        task: String,
        /// Its first errors.
        output: String,
    },
    /// A Maven coordinate is malformed.
    #[error(
        "`{0}` is not a Maven coordinate; write GROUP:ARTIFACT:VERSION, with :CLASSIFIER after it if the jar has one"
    )]
    Coordinate(String),
    /// There is nowhere to keep the cache.
    #[error("there is no cache folder; set XDG_CACHE_HOME or HOME to an absolute path")]
    NoCache,
    /// Our own Java sources do not build.
    #[error("{0}")]
    Build(String),
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] tiltyard_files::Error),
    /// A process cannot be started.
    #[error(transparent)]
    Process(#[from] tiltyard_supervisor::Error),
    /// A signal has asked for the end.
    #[error("interrupted")]
    Interrupted,
}
