//! The record beside each run: what the run was made and judged with, and its finding.

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use tiltyard_contest::campaign::resolve::SingleTool;
use tiltyard_files as files;
use tiltyard_results::Fingerprints;
use tiltyard_results::facts::{Facts, from_object, hash_plain_env};
use tiltyard_results::layout::GENERATED;

use super::plan::Plan;
use crate::Error;
use crate::finding::{self, FORMAT, Finding};
use crate::project::{Project, Snippet};

/// The fact with the hash of all that a tool sees for one snippet.
pub(super) const SNIPPET: &str = "snippet_sha256";

/// The files of one snippet in one repetition.
#[derive(PartialEq)]
pub(super) struct RunFiles {
    /// The folder of the tool's run. The record lies beside it.
    pub(super) run: Utf8PathBuf,
}

/// It is written before the tool runs, and again with the finding.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RunRecord {
    format: u32,
    /// What decides the tool's run.
    pub(super) generating: Facts,
    /// What decides the verdict on that run.
    pub(super) judging: Facts,
    pub(super) finding: Option<Finding>,
}

impl RunFiles {
    pub(super) fn new(repetition: &Utf8Path, snippet: &Snippet) -> Self {
        Self {
            run: repetition.join(&snippet.id),
        }
    }

    fn file(&self) -> Utf8PathBuf {
        self.run.with_extension("json")
    }

    pub(super) fn is_generated(&self) -> bool {
        self.run.join(GENERATED).exists()
    }

    /// Also takes any plain values of `env` out of the file.
    pub(super) fn read(&self) -> Result<Option<RunRecord>, Error> {
        let mut record: Option<RunRecord> = finding::read(&self.file())?;
        // An earlier Tiltyard recorded the values of `env`.
        if let Some(record) = &mut record
            && !hash_plain_env(&mut record.generating).is_empty()
        {
            files::write_json(&self.file(), record)?;
        }
        Ok(record)
    }

    pub(super) fn write(
        &self,
        expected: &RunRecord,
        finding: Option<Finding>,
    ) -> Result<(), Error> {
        let record = RunRecord {
            finding,
            ..expected.clone()
        };
        Ok(files::write_json(&self.file(), &record)?)
    }

    /// The paths that exist. The record comes last, so that it is moved last: a run without its
    /// record would be taken for up to date.
    pub(super) fn paths(&self) -> impl Iterator<Item = Utf8PathBuf> + use<> {
        let both = [self.run.clone(), self.file()];
        both.into_iter().filter(|path| path.exists())
    }
}

impl RunRecord {
    /// The facts that all of a plan's snippets share.
    pub(super) fn common(
        plan: &Plan,
        chosen: &SingleTool,
        project: &Project,
        out: &Utf8Path,
    ) -> Result<Self, Error> {
        let settings = &chosen.tool.settings;
        let mut generating = chosen.tool.facts(&mut Fingerprints::without(&[out]))?;
        generating.extend(from_object(json!({
            "java": chosen.tool.jdk.feature(),
            "compiled_for": project.oldest,
            "seed": plan.seed,
            "limits": settings.limits,
            "cores": settings.cores,
            "late": settings.late,
            "network": settings.network,
        })));
        let judging = from_object(json!({
            "symptoms": chosen.symptoms,
            // Runs that were judged by JaCoCo's probes alone lack this, and so are judged again.
            "a_line_counts": "once it begins",
            "test_limit": plan.options.test_limit.as_secs_f64(),
        }));
        Ok(Self {
            format: FORMAT,
            generating,
            judging,
            finding: None,
        })
    }

    /// These facts with those of one snippet. Line numbers are no part of them, so a change to
    /// another snippet in the same file does not count.
    pub(super) fn for_snippet(&self, project: &Project, snippet: &Snippet) -> Self {
        let mut record = self.clone();
        let mut hash = Sha256::new();
        for text in project.visible_sources(snippet).values() {
            tiltyard_source::JavaTokens::of(text)
                .for_each(|token| hash.update([token, "\0"].concat()));
        }
        hash.update(&project.libraries.digest);
        let hash = format!("{:x}", hash.finalize());
        record.generating.insert(SNIPPET.into(), hash.into());
        let code = project.code(snippet).into_iter();
        let code = files::digest::of_bytes(String::from_iter(code.map(|it| it.text.join("\n"))));
        let required = snippet.required.to_string();
        let rule = json!([required, snippet.fork, snippet.java, code]);
        record.judging.insert("rule".into(), rule);
        record
    }
}
