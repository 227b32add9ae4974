//! One JUnit suite on its way from source files to tests that can be run.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use camino_tempfile::Utf8TempDir;
use serde::Deserialize;
use serde_json::json;

use crate::context::Context;
use crate::suite::Sources;
use crate::suite_class_path::{SuiteClassPath, unsealed};
use crate::{Error, Suite, Target};

/// The result of compiling some source files.
#[derive(Debug, Deserialize)]
pub struct CompilerOutput {
    /// The compiler's first messages, for each file that does not compile.
    pub dropped: BTreeMap<Utf8PathBuf, Vec<String>>,
    /// The source file of each class.
    pub classes: BTreeMap<String, Utf8PathBuf>,
}

/// A suite's sources, with all that they are compiled and run with.
pub(crate) struct SuiteBuild<'a> {
    pub(crate) context: &'a Context,
    pub(crate) target: &'a Target,
    pub(crate) suite: &'a Suite,
    pub(crate) sources: Sources,
    pub(crate) class_path: SuiteClassPath<'a>,
    pub(crate) classes: Utf8TempDir,
}

impl<'a> SuiteBuild<'a> {
    pub(crate) fn new(
        context: &'a Context,
        target: &'a Target,
        suite: &'a Suite,
    ) -> Result<Self, Error> {
        let sources = Sources::read(suite, context.settings.salvage)?;
        let class_path = SuiteClassPath::of(context, target, suite, &sources)?;
        Ok(Self {
            context,
            target,
            suite,
            sources,
            class_path,
            classes: context.scratch()?,
        })
    }

    /// The same suite with another class path for the subject. Nothing of it is compiled yet.
    pub(crate) fn against(&self, subject: &[Utf8PathBuf]) -> Result<Self, Error> {
        let mut other = Self::new(self.context, self.target, self.suite)?;
        let jdk = other.class_path.jdk;
        other.class_path.subject = unsealed(&other.sources, self.context, subject, jdk)?;
        Ok(other)
    }

    /// Compiles as many of the files as possible, beside the classes that are there already.
    pub(crate) fn compile(
        &self,
        files: &[&Utf8PathBuf],
        encoding: Option<&str>,
    ) -> Result<CompilerOutput, Error> {
        let mut options = self.suite.compiler_options.clone();
        options.extend(["-encoding", encoding.unwrap_or("UTF-8")].map(String::from));
        let request = json!({
            "files": files,
            "classpath": self.class_path.all(),
            "out": self.classes.path(),
            "options": options,
        });
        self.context.call(self.class_path.jdk, "compile", &request)
    }
}
