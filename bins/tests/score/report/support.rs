//! What the tests of reports share: a scratch folder to run commands in, and a page in a browser.

use std::fs;
use std::io::Write;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use serde_json::{Value, json};
use tiltyard_scoring::Row;
use tiltyard_transcript::Transcript;

use super::browser::Browser;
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

/// Reads pages in a browser. Fails the test if a page logs an error or makes a request.
pub(super) struct PageReader(Browser);

impl PageReader {
    pub(super) fn new() -> Option<Self> {
        let browser = Browser::start().unwrap();
        if browser.is_none() {
            skip("Chromium");
        }
        browser.map(Self)
    }

    pub(super) fn open(&mut self, page: &Utf8Path, width: u32) {
        self.assert_quiet();
        self.0.open(page, width).unwrap();
    }

    pub(super) fn eval(&mut self, script: &str) -> Value {
        self.0.eval(script).unwrap()
    }

    /// The text of each element that matches.
    pub(super) fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("document.querySelectorAll({})", json!(selector));
        let script = format!("[...{all}].map(one => one.textContent.trim())");
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    pub(super) fn text(&mut self, selector: &str) -> String {
        self.texts(selector).join("|")
    }

    pub(super) fn focus(&mut self, selector: &str) {
        let selector = json!(selector);
        self.eval(&format!("document.querySelector({selector}).focus()"));
    }

    /// Presses real keys, given by name and separated by blanks.
    pub(super) fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            let (code, text) = match key {
                "Tab" => (9, ""),
                "Enter" => (13, "\r"),
                "Home" => (36, ""),
                "ArrowRight" => (39, ""),
                "ArrowDown" => (40, ""),
                other => panic!("no code for {other}"),
            };
            for kind in ["keyDown", "keyUp"] {
                let event =
                    json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
                self.0.call("Input.dispatchKeyEvent", event).unwrap();
            }
        }
    }

    /// Types over what a field holds.
    pub(super) fn enter(&mut self, selector: &str, text: &str) {
        self.focus(selector);
        self.eval("document.activeElement.select()");
        self.0
            .call("Input.insertText", json!({"text": text}))
            .unwrap();
    }

    fn assert_quiet(&self) {
        assert_eq!(self.0.errors_and_requests(), Vec::<&Value>::new());
    }
}

impl Drop for PageReader {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.assert_quiet();
        }
    }
}
