//! A temporary folder with a subject, in which a test sets up tools and runs the binaries.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use serde_json::Value;
use tiltyard_jdk::Jdk;

pub(crate) const RUN: &str = "tiltyard run --out out --oversubscribe";

/// A row of a CSV file, by the names of its columns.
pub(crate) type Row = HashMap<String, String>;

pub(crate) struct TestDir {
    top: Utf8TempDir,
}

/// How a program ended, and what it printed.
#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Output {
    #[track_caller]
    pub(crate) fn assert_stdout(&self, text: &str) {
        assert!(self.stdout.contains(text), "no {text:?} in {self:?}");
    }

    #[track_caller]
    pub(crate) fn assert_stderr(&self, text: &str) {
        assert!(self.stderr.contains(text), "no {text:?} in {self:?}");
    }

    /// The exit status is 1, and standard error has all these messages.
    #[track_caller]
    pub(crate) fn assert_refused(&self, messages: &[&str]) {
        assert_eq!(self.code, Some(1), "{self:?}");
        for message in messages {
            self.assert_stderr(message);
        }
    }
}

pub(crate) fn fixture(path: &str) -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/{path}"))
}

/// Says that this test is skipped for want of something, which CI must have.
pub(crate) fn skip(needs: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI must have {needs}");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    writeln!(std::io::stderr(), "skipped {test}: it needs {needs}").unwrap();
}

pub(crate) fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "never: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub(crate) fn output_of(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    Output {
        code: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Runs a program that must succeed.
#[track_caller]
pub(crate) fn succeed(command: &mut Command) -> Output {
    let ran = output_of(command);
    assert_eq!(ran.code, Some(0), "{command:?}: {ran:?}");
    ran
}

pub(crate) fn has_python() -> bool {
    Command::new("python3").arg("--version").output().is_ok()
}

/// The source of a JUnit class whose one test asserts `claim`.
pub(crate) fn junit_test(class: &str, claim: &str) -> String {
    format!(
        "public class {class} {{ @org.junit.Test public void t() {{ org.junit.Assert.assertTrue({claim}); }} }}"
    )
}

/// `Gauge.class`, compiled once for all tests.
static GAUGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let dir = TestDir::empty();
    dir.copy_fixture("subject", "");
    dir.jdk("javac --release 8 p/Gauge.java");
    fs::read(dir.path("p/Gauge.class")).unwrap()
});

impl TestDir {
    /// Its path has a blank and an umlaut, which nothing may trip over.
    pub(crate) fn empty() -> Self {
        let top = camino_tempfile::Builder::new()
            .prefix("tilt yärd ")
            .tempdir();
        Self { top: top.unwrap() }
    }

    /// With a `benchmarks.list` of the one benchmark `G`, the class `p.Gauge`.
    pub(crate) fn new() -> Self {
        let dir = Self::empty();
        dir.write("subject/classes/p/Gauge.class", &*GAUGE);
        fs::create_dir(dir.path("subject/src")).unwrap();
        let list = "{ G= { src=subject/src bin=subject/classes classes=( p.Gauge ) } }";
        dir.write("benchmarks.list", list);
        dir
    }

    pub(crate) fn path(&self, path: &str) -> Utf8PathBuf {
        self.top.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    /// Writes a shell script that stops at its first error.
    pub(crate) fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\nset -e\n{body}\n"));
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Adds to the end of `tiltyard.toml`.
    pub(crate) fn append(&self, text: &str) {
        self.write("tiltyard.toml", self.read("tiltyard.toml") + text);
    }

    #[track_caller]
    pub(crate) fn edit(&self, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old), "{file} has no {old}");
        self.write(file, self.read(file).replace(old, new));
    }

    pub(crate) fn copy(&self, from: &str, to: &str) {
        assert!(self.path(from).exists(), "there is no {from}");
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        tiltyard_files::copy(&self.path(from), &self.path(to)).unwrap();
    }

    pub(crate) fn copy_fixture(&self, from: &str, to: &str) {
        self.copy(fixture(from).as_str(), to);
    }

    pub(crate) fn remove(&self, path: &str) {
        tiltyard_files::remove(&self.path(path)).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|cause| panic!("{path}: {cause}"))
    }

    pub(crate) fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub(crate) fn rows(&self, path: &str) -> Vec<Row> {
        let table = csv::Reader::from_path(self.path(path)).unwrap();
        table.into_deserialize().map(Result::unwrap).collect()
    }

    /// These columns of each row, as [`fields`] gives them.
    pub(crate) fn table(&self, path: &str, names: &str) -> Vec<String> {
        Vec::from_iter(self.rows(path).iter().map(|row| fields(row, names)))
    }

    /// What below a folder has this text in its name or content, sorted.
    pub(crate) fn files_containing(&self, folder: &str, text: &str) -> Vec<String> {
        let top = self.path(folder);
        let mut found = Vec::new();
        for entry in walkdir::WalkDir::new(&top).sort_by_file_name() {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(&top).unwrap().display().to_string();
            let bytes = fs::read(path).unwrap_or_default();
            if name.contains(text) || tiltyard_files::text::lossy(&bytes).contains(text) {
                found.push(name);
            }
        }
        found
    }

    /// Makes the folder `name` a tool, from the script of that name in `fixtures/tools`.
    pub(crate) fn add_tool(&self, name: &str) {
        self.copy_fixture(&format!("tools/{name}"), &format!("{name}/runtool"));
        self.copy_fixture("tools/protocol.sh", &format!("{name}/protocol.sh"));
    }

    /// Runs a program of a JDK newer than 8, such as `javac`, with its arguments.
    pub(crate) fn jdk(&self, line: &str) {
        let jdk = Jdk::find(|feature| feature > 8).unwrap();
        succeed(
            self.shell("", &format!("\"$0\"/bin/{line}"))
                .arg(jdk.home()),
        );
    }

    /// A shell script, to be run in a subfolder. Arguments that are added become `$0`, `$1` and so on.
    pub(crate) fn shell(&self, folder: &str, script: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.path(folder));
        shell.env("TILTYARD_BENCHMARKS", self.path("benchmarks.list"));
        shell
    }

    /// One of our binaries with its arguments, to be run in a subfolder.
    pub(crate) fn command(&self, folder: &str, line: &str) -> Command {
        let mut words = line.split(' ');
        let binary = Utf8Path::new(env!("CARGO_BIN_EXE_tiltyard"));
        let mut command = Command::new(binary.with_file_name(words.next().unwrap()));
        command.args(words).current_dir(self.path(folder));
        // Tests run side by side, and must not queue for cores.
        command.args(
            line.starts_with("contest_generate_tests")
                .then_some("--oversubscribe"),
        );
        let list = self.path("benchmarks.list");
        command.envs(list.exists().then_some(("TILTYARD_BENCHMARKS", list)));
        command
    }

    pub(crate) fn try_run(&self, folder: &str, line: &str) -> Output {
        output_of(&mut self.command(folder, line))
    }

    /// Runs a binary that must succeed.
    #[track_caller]
    pub(crate) fn run(&self, folder: &str, line: &str) -> Output {
        succeed(&mut self.command(folder, line))
    }

    /// Runs a binary that must exit with 1 and all these messages.
    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, messages: &[&str]) {
        self.try_run(".", line).assert_refused(messages);
    }

    /// Of the campaign in `out`.
    pub(crate) fn status(&self) -> Value {
        serde_json::from_str(&self.run(".", "tiltyard status out --json").stdout).unwrap()
    }

    /// Generates and measures one run of the tool in the folder of that name.
    pub(crate) fn generate_and_measure(&self, tool: &str, budget: u32) -> Row {
        self.run(tool, &format!("contest_generate_tests {tool} 1 1 {budget}"));
        let results = format!("results_{tool}_{budget}");
        self.run(tool, &format!("contest_compute_metrics {results}"));
        let transcript = format!("{tool}/{results}/G_1/metrics/transcript.csv");
        self.rows(&transcript).remove(0)
    }

    /// The command lines of living processes that name this folder there or in their environment.
    pub(crate) fn processes(&self) -> Vec<String> {
        let all = fs::read_dir("/proc").unwrap().flatten();
        all.filter_map(|process| {
            let read = |file| {
                let bytes = fs::read(process.path().join(file)).unwrap_or_default();
                tiltyard_files::text::lossy(&bytes).replace('\0', " ")
            };
            let line = read("cmdline");
            let ours = |text: &str| text.contains(self.top.path().as_str());
            (ours(&line) || ours(&read("environ"))).then_some(line)
        })
        .collect()
    }
}

/// Some of a row's fields, separated by blanks like their names.
pub(crate) fn fields(row: &Row, names: &str) -> String {
    let values: Vec<_> = names.split(' ').map(|name| row[name].as_str()).collect();
    values.join(" ")
}
