//! What compiling a suite finds: its tests, the files that are dropped, and the repairs.

use serde::{Deserialize, Serialize};

/// The suite as the compiler saw it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Compilation {
    /// Declared tests, those that were dropped included and ignored ones not.
    pub tests: usize,
    /// How many of those were dropped. Release 0.1.0 did not record it.
    pub uncompilable_tests: Option<usize>,
    /// Files that declare tests.
    pub test_classes: usize,
    /// How many of those files were dropped.
    pub uncompilable: usize,
    /// Every dropped file.
    pub dropped: Vec<DroppedFile>,
    /// Every change that salvage made to the files that it kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<Repair>,
}

impl Compilation {
    /// Of a suite without tests.
    pub fn empty() -> Self {
        Self {
            uncompilable_tests: Some(0),
            ..Self::default()
        }
    }

    /// Counts a file that declares so many `tests` as left out.
    pub fn drop_file(
        &mut self,
        file: String,
        tests: usize,
        messages: Vec<String>,
        is_unsupported: bool,
    ) {
        self.drop_tests(tests);
        self.test_classes += usize::from(tests > 0);
        self.uncompilable += usize::from(tests > 0);
        self.dropped.push(DroppedFile {
            file,
            messages,
            is_unsupported,
        });
    }

    /// Counts the repairs of files that were kept.
    pub fn add_repairs(&mut self, repairs: Vec<Repair>) {
        self.drop_tests(repairs.iter().map(|repair| repair.tests).sum());
        self.repairs.extend(repairs);
    }

    /// The tests that compile, after any repairs.
    pub fn compiled_tests(&self) -> Option<usize> {
        self.tests.checked_sub(self.uncompilable_tests?)
    }

    /// The repairs that dropped no test.
    pub fn other_repairs(&self) -> usize {
        self.repairs.iter().filter(|it| it.tests == 0).count()
    }

    fn drop_tests(&mut self, tests: usize) {
        self.tests += tests;
        self.uncompilable_tests = self.uncompilable_tests.map(|before| before + tests);
    }
}

/// A source file that is left out of the suite.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DroppedFile {
    /// Its path within the suite.
    pub file: String,
    /// The compiler's first messages, or our reason.
    pub messages: Vec<String>,
    /// Whether it may be sound, and needs a framework, a language or a processor that we do not run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unsupported: bool,
}

/// One change to the copy of a file that is compiled.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repair {
    /// The file's path within the suite.
    pub file: String,
    /// The line of the mistake, unless it is one of the whole file.
    pub line: Option<u32>,
    /// What was done.
    pub kind: RepairKind,
    /// The name of what was dropped, if anything was.
    pub name: String,
    /// How many tests went with it.
    pub tests: usize,
    /// The compiler's message, or our reason.
    pub reason: String,
}

/// The kinds of [`Repair`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RepairKind {
    /// A method, a field or a type was dropped.
    Member,
    /// An import was dropped.
    Import,
    /// The file was named after its public class.
    FileName,
    /// A class was renamed, since another file has one of its name.
    ClassName,
    /// The code was taken out of a Markdown fence.
    Markdown,
    /// The file's unfinished end was dropped, or its braces were closed.
    CutOff,
    /// A byte order mark was removed, or bytes that are not UTF-8 were replaced.
    Encoding,
}
