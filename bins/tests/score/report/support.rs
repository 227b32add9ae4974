//! What the tests of reports share: a scratch folder to run commands in.

use std::fs;
use std::io::Write;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use serde_json::Value;
use tiltyard_scoring::Row;
use tiltyard_transcript::Transcript;

use super::made_up::MadeUpCampaign;

/// Text that would do something in HTML, in a script or in LaTeX.
pub(super) const HOSTILE: &str =
    "</script><script>alert(1)</script><!--<img src=x> \"'_%&$#{}\\~^ 工具 Ж é ð";

/// Ten tools with long and awkward names. A folder's name cannot hold a slash.
pub(super) const TEN_TOOLS: MadeUpCampaign<'_> = MadeUpCampaign {
    tools: &[
        "large-language-model-with-mutation-feedback-v2",
        "<script>alert(1)<\\script><img src=x>",
        "[100%_of \"quotes\" & $dollars #1 {a}~^]",
        "测试生成器-генератор-مولد",
        "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW",
        "randoop-4.3.2-with-literals-and-specifications",
        "générateur_aléatoire",
        "concolic.executor.with.a.very.long.package.name",
        "evosuite-dynamosa-1.2.0",
        "t3",
    ],
    classes: 6,
    budgets: &[30, 120],
    runs: 3,
    lines: 40,
    text: HOSTILE,
};

/// A row of a CSV file, by the names of its columns.
pub(super) type CsvRow = std::collections::HashMap<String, String>;

pub(super) fn csv_rows(text: &str) -> Vec<CsvRow> {
    let table = csv::Reader::from_reader(text.as_bytes());
    table.into_deserialize().map(Result::unwrap).collect()
}

/// A temporary folder, and the working directory of the commands that a test runs.
pub(super) struct TestDir(Utf8TempDir);

/// Says that this test is skipped for want of something, which CI must have.
pub(super) fn skip(needs: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI must have {needs}");
    let message = format!("skipped a test of reports: it needs {needs}");
    writeln!(std::io::stderr(), "{message}").unwrap();
}

impl TestDir {
    pub(super) fn new() -> Self {
        Self(camino_tempfile::tempdir().unwrap())
    }

    /// With a made-up campaign in `out`.
    pub(super) fn with(plan: &MadeUpCampaign<'_>) -> Self {
        let dir = Self::new();
        plan.write(&dir.path("out")).unwrap();
        dir
    }

    pub(super) fn path(&self, path: &str) -> Utf8PathBuf {
        self.0.path().join(path)
    }

    pub(super) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(super) fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub(super) fn rows(&self, path: &str) -> Vec<CsvRow> {
        csv_rows(&self.read(path))
    }

    pub(super) fn write_transcript(&self, path: &str, rows: &[Row]) {
        Transcript::from_rows(rows).write(&self.path(path)).unwrap();
    }

    /// The exit status and the standard error of one of our binaries.
    pub(super) fn attempt(&self, line: &str) -> (Option<i32>, String) {
        let mut words = line.split_whitespace();
        let program =
            Utf8Path::new(env!("CARGO_BIN_EXE_tiltyard")).with_file_name(words.next().unwrap());
        let mut command = Command::new(program);
        command
            .args(words)
            .current_dir(self.0.path())
            .env_remove("TILTYARD_BENCHMARKS");
        let output = command.output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        (output.status.code(), stderr)
    }

    pub(super) fn run(&self, line: &str) -> String {
        let (code, stderr) = self.attempt(line);
        assert_eq!(code, Some(0), "{line}: {stderr}");
        stderr
    }

    /// What `contest_score` makes of `transcript.csv`, final or not.
    pub(super) fn scores(&self, flags: &str) -> Value {
        let _ = fs::remove_dir_all(self.path("scored"));
        self.attempt(&format!("contest_score transcript.csv scored {flags}"));
        serde_json::from_str(&self.read("scored/output/scores.json")).unwrap()
    }
}
