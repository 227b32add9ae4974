//! What the engines are compared on.

use camino::Utf8PathBuf;
use tiltyard_jvm::{ClassUnderTest, Suite};

/// A class and a suite, in a folder of their own.
pub(super) struct Case {
    pub(super) dir: Utf8PathBuf,
    /// The labels that its mutants are counted under.
    pub(super) kinds: Vec<&'static str>,
    pub(super) subject: ClassUnderTest,
    pub(super) suite: Suite,
}
