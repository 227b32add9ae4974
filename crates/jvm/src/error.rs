//! Failures of the harness. What a suite does wrong is part of its measurement instead.

use camino::Utf8PathBuf;

use crate::BrokenTest;

/// Why something could not be set up or measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// PIT needs a newer JDK than any that was found.
    #[error(
        "PIT needs a JDK 11 or newer beside the subject's; install one and set JAVA_HOME to it"
    )]
    NoModernJdk,
    /// EvoSuite needs an older JDK than the one in use.
    #[error(
        "this EvoSuite runs on no JDK newer than {newest}, and the JDK is {found}; get JDK 8 \
         (Temurin, or `micromamba create -p ~/.jdks/8 -c conda-forge openjdk=8`) and pass --java HOME"
    )]
    TooNewForEvoSuite {
        /// The JDK's release.
        found: u32,
        /// The newest that works.
        newest: u32,
    },
    /// A JDK or an artifact cannot be had.
    #[error(transparent)]
    Jdk(tiltyard_jdk::Error),
    /// The class under test cannot be measured, whatever the suite.
    #[error("cannot measure {class}: {reason}")]
    Unmeasurable {
        /// The class.
        class: String,
        /// What is wrong, and how to fix it.
        reason: String,
    },
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] tiltyard_files::Error),
    /// A process could not be run.
    #[error(transparent)]
    Process(#[from] tiltyard_supervisor::Error),
    /// One of our JVMs failed, or a check on the measurement did.
    #[error("{0}")]
    Measuring(String),
    /// Tests that had passed five times fail without a mutant. A measurement counts them as broken
    /// and goes on, so only an audit ends with this error.
    #[error("{}", .0.iter().take(1).map(|it| format!("the stable test {}: {}", it.test, it.reason)).collect::<String>())]
    Unstable(Vec<BrokenTest>),
    /// A folder of ours has a path that a JVM's options cannot hold.
    #[error("Java cannot take the `{sign}` in {path}; set {variable} to a folder without one")]
    OddPath {
        /// The folder.
        path: Utf8PathBuf,
        /// The character.
        sign: char,
        /// The environment variable that chooses the folder.
        variable: &'static str,
    },
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl From<tiltyard_jdk::Error> for Error {
    fn from(error: tiltyard_jdk::Error) -> Self {
        match error {
            tiltyard_jdk::Error::Interrupted => Self::Interrupted,
            other => Self::Jdk(other),
        }
    }
}
