//! What a build says of one of its modules.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

/// A part of a project that has classes of its own. All paths are absolute, and need not exist.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Module {
    /// Its name in the build.
    pub name: String,
    /// Its folder, in which its tests run.
    pub dir: Utf8PathBuf,
    /// Where the build writes, such as `target`.
    pub build_dir: Utf8PathBuf,
    /// The folders of its sources.
    pub sources: Vec<Utf8PathBuf>,
    /// The folders from which the build copies resources, for its code or its tests.
    pub resources: Vec<Utf8PathBuf>,
    /// The folders of its classes and resources, beginning with that of its Java classes.
    pub outputs: Vec<Utf8PathBuf>,
    /// What its code needs.
    pub dependencies: Vec<Utf8PathBuf>,
    /// The folders of its tests' sources.
    pub tests: Vec<Utf8PathBuf>,
    /// Where the build has put its tests' resources. There may be old class files too.
    pub test_resources: Option<Utf8PathBuf>,
    /// What its tests need besides.
    pub test_dependencies: Vec<Utf8PathBuf>,
    /// Patterns such as `**/*IT.java`, for the test files that the build does not run.
    pub excluded_tests: Vec<String>,
    /// The same for those that it does not even compile.
    pub uncompiled_tests: Vec<String>,
    /// The options with which the build compiles tests, as far as they can change a result.
    pub compiler_options: Vec<String>,
    /// The encoding of the tests' sources, if the build names one.
    pub encoding: Option<String>,
    /// Those of the JVM in which it runs them.
    pub jvm_options: Vec<String>,
}
