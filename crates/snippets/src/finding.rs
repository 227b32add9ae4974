//! One run's verdict on one snippet, with its evidence.

use camino::Utf8Path;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::project::Snippet;
use crate::{Error, Verdict};

pub(crate) const FORMAT: u32 = 1;
/// The file beside a table, with the details that its rows cannot hold.
pub(crate) const FINDINGS: &str = "findings.json";
const MOST_REMARKS: usize = 10;
const LONGEST_REMARK: usize = 600;

/// A row of SETTE's table, with the details that the feature map shows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub(crate) snippet: String,
    pub(crate) category: String,
    pub(crate) goal: String,
    pub(crate) note: String,
    pub(crate) verdict: Verdict,
    /// Why the verdict is not by coverage.
    pub(crate) reason: Option<String>,
    /// In percent; unknown for a snippet that was not compiled.
    pub(crate) required: Option<f64>,
    pub(crate) coverage: Option<f64>,
    /// The number of tests.
    pub(crate) size: Option<usize>,
    pub(crate) duration_ms: Option<i64>,
    /// Files that did not compile, inputs that were refused, and tests that failed.
    pub(crate) remarks: Vec<String>,
    pub(crate) code: Vec<Excerpt>,
}

/// A method whose lines count.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub(crate) file: String,
    pub(crate) first_line: u32,
    pub(crate) text: Vec<String>,
    pub(crate) covered: Vec<u32>,
    pub(crate) missed: Vec<u32>,
}

/// `findings.json`: the findings of one repetition.
#[derive(Serialize, Deserialize)]
pub(crate) struct Findings {
    pub(crate) format: u32,
    pub(crate) tool: String,
    pub(crate) run: String,
    pub(crate) findings: Vec<Finding>,
}

impl Finding {
    /// A finding without coverage, size or duration.
    pub(crate) fn new(
        snippet: &Snippet,
        verdict: Verdict,
        reason: Option<String>,
        code: Vec<Excerpt>,
    ) -> Self {
        Self {
            snippet: snippet.id.clone(),
            category: snippet.category.clone(),
            goal: snippet.goal.clone(),
            note: snippet.note.clone(),
            verdict,
            reason,
            required: Some(snippet.required).filter(|value| value.is_finite()),
            coverage: None,
            size: None,
            duration_ms: None,
            remarks: Vec::new(),
            code,
        }
    }

    /// Adds a remark on one line, unless there are enough already.
    pub(crate) fn remark(&mut self, remark: String) {
        if self.remarks.len() < MOST_REMARKS {
            let words = Vec::from_iter(remark.split_whitespace()).join(" ");
            self.remarks.push(format!("{words:.LONGEST_REMARK$}"));
        }
    }
}

/// One of our records, or `None` if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Utf8Path) -> Result<Option<T>, Error> {
    let fix = "remove it, and run the snippets again";
    Ok(tiltyard_files::read_record(path, FORMAT, fix)?)
}
