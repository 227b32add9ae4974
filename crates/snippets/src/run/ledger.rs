//! What each repetition's folder has of a snippet, and the terms that it was made on.

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use tiltyard_contest::campaign::{Entry, Facts, hash_plain_env};
use tiltyard_driver::layout::GENERATED;
use tiltyard_files as files;

use super::Plan;
use crate::Error;
use crate::finding::{self, FORMAT, Finding};
use crate::project::{Project, Snippet};

/// The term of generating that is a snippet's own.
pub(super) const SNIPPET: &str = "snippet_sha256";

/// One snippet in one repetition.
#[derive(PartialEq)]
pub(super) struct Slot {
    /// The tool's run. The record lies beside it.
    pub(super) run: Utf8PathBuf,
}

/// It is written before the tool runs, and again with the finding.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    format: u32,
    /// What decides the tool's run.
    pub(super) generating: Facts,
    /// What decides the verdict on that run.
    pub(super) judging: Facts,
    pub(super) finding: Option<Finding>,
}

impl Slot {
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
    pub(super) fn read(&self) -> Result<Option<Record>, Error> {
        let mut record: Option<Record> = finding::read(&self.file())?;
        // An earlier Tiltyard recorded the values of `env`.
        if let Some(record) = &mut record
            && hash_plain_env(&mut record.generating)
        {
            files::write_json(&self.file(), record)?;
        }
        Ok(record)
    }

    pub(super) fn write(&self, terms: &Record, finding: Option<Finding>) -> Result<(), Error> {
        let (generating, judging) = (terms.generating.clone(), terms.judging.clone());
        Ok(files::write_json(
            &self.file(),
            &Record {
                format: FORMAT,
                generating,
                judging,
                finding,
            },
        )?)
    }

    /// What there is of it. The record is last, since a run without one would pass for sound.
    pub(super) fn paths(&self) -> impl Iterator<Item = Utf8PathBuf> + use<> {
        let both = [self.run.clone(), self.file()];
        both.into_iter().filter(|path| path.exists())
    }
}

impl Record {
    /// The terms that all of a plan's snippets share.
    pub(super) fn common(
        plan: &Plan,
        entry: &Entry,
        project: &Project,
        out: &Utf8Path,
    ) -> Result<Self, Error> {
        let (mut generating, terms) = (entry.facts(out)?, &entry.tool.settings);
        generating.extend(
            [
                ("java", json!(entry.tool.jdk.feature())),
                ("compiled_for", json!(project.oldest)),
                ("seed", json!(plan.seed)),
                ("limits", json!(terms.limits)),
                ("cores", json!(terms.cores)),
                ("late", json!(terms.late)),
                ("network", json!(terms.network)),
            ]
            .map(|(name, value)| (name.into(), value)),
        );
        let judging = [
            ("symptoms", json!(entry.symptoms)),
            ("test_limit", json!(plan.options.test_limit.as_secs_f64())),
        ];
        let judging = judging.map(|(name, value)| (name.into(), value)).into();
        Ok(Self {
            format: FORMAT,
            generating,
            judging,
            finding: None,
        })
    }

    /// With those of one snippet. A change to its neighbours, which moves its lines, is none to it.
    pub(super) fn with(&self, project: &Project, snippet: &Snippet) -> Self {
        let (mut generating, mut judging, mut hash) =
            (self.generating.clone(), self.judging.clone(), Sha256::new());
        for text in project.cut(snippet).0.values() {
            tiltyard_jvm::JavaTokens::of(text)
                .for_each(|token| hash.update([token, "\0"].concat()));
        }
        hash.update(&project.libraries.digest);
        generating.insert(SNIPPET.into(), format!("{:x}", hash.finalize()).into());
        let counted = Vec::from_iter(
            project
                .code(snippet)
                .into_iter()
                .map(|part| part.text.join("\n")),
        );
        judging.insert(
            "rule".into(),
            json!([
                snippet.required.to_string(),
                snippet.fork,
                snippet.java,
                format!("{:x}", Sha256::digest(counted.concat()))
            ]),
        );
        Self {
            format: FORMAT,
            generating,
            judging,
            finding: None,
        }
    }
}
