//! One JUnit suite on its way from source files to tests that can be run.

use camino_tempfile::Utf8TempDir;

use crate::context::Context;
use crate::suite::Sources;
use crate::suite_class_path::SuiteClassPath;
use crate::{Error, Suite, Target};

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
        let sources = Sources::read(suite)?;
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
}
