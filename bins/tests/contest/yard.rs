//! A scratch folder with a subject and its list, in which tools are set up and binaries run.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use serde_json::Value;
use tiltyard_jvm::Jdk;

pub(crate) type Row = HashMap<String, String>;

pub(crate) struct Yard {
    dir: Utf8TempDir,
}

/// What a binary said.
#[derive(Debug)]
pub(crate) struct Said {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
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

pub(crate) fn hear(command: &mut Command) -> Said {
    let output = command.output().unwrap();
    Said {
        code: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

static GAUGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let out = camino_tempfile::tempdir().unwrap();
    let jdk = Jdk::find(|feature| feature > 8).unwrap();
    let mut javac = Command::new(jdk.home().join("bin/javac"));
    javac.args(["--release", "8", "-d", out.path().as_str()]);
    let said = hear(javac.arg(fixture("subject/p/Gauge.java")));
    assert_eq!(said.code, Some(0), "{said:?}");
    fs::read(out.path().join("p/Gauge.class")).unwrap()
});

impl Yard {
    /// With the one benchmark `G`, the class `p.Gauge`.
    pub(crate) fn new() -> Self {
        let dir = camino_tempfile::Builder::new()
            .prefix("tilt yärd ")
            .tempdir();
        let yard = Self { dir: dir.unwrap() };
        yard.write("subject/classes/p/Gauge.class", &*GAUGE);
        fs::create_dir(yard.path("subject/src")).unwrap();
        let list = "{ G= { src=subject/src bin=subject/classes classes=( p.Gauge ) } }";
        yard.write("benchmarks.list", list);
        yard
    }

    pub(crate) fn path(&self, path: &str) -> Utf8PathBuf {
        self.dir.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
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

    /// Makes the folder `name` a tool, from the fake entrant of that name.
    pub(crate) fn enter(&self, name: &str) {
        fs::create_dir_all(self.path(name)).unwrap();
        for (from, to) in [(name, "runtool"), ("protocol.sh", "protocol.sh")] {
            fs::copy(fixture("entrants").join(from), self.path(name).join(to)).unwrap();
        }
    }

    /// One of our binaries with its arguments, to be run in a folder of the yard.
    pub(crate) fn command(&self, dir: &str, line: &str) -> Command {
        let mut words = line.split(' ');
        let binary = Utf8Path::new(env!("CARGO_BIN_EXE_tiltyard"));
        let mut command = Command::new(binary.with_file_name(words.next().unwrap()));
        command.args(words).current_dir(self.path(dir));
        // Tests run side by side, and must not queue for cores.
        command.args(
            line.starts_with("contest_generate_tests")
                .then_some("--oversubscribe"),
        );
        command.env("TILTYARD_BENCHMARKS", self.path("benchmarks.list"));
        command
    }

    pub(crate) fn attempt(&self, dir: &str, line: &str) -> Said {
        hear(&mut self.command(dir, line))
    }

    /// Runs a binary that must succeed.
    pub(crate) fn run(&self, dir: &str, line: &str) -> Said {
        let said = self.attempt(dir, line);
        assert_eq!(said.code, Some(0), "{line}: {said:?}");
        said
    }

    /// Generates and measures one run of the tool in the folder of that name.
    pub(crate) fn contest(&self, tool: &str, budget: u32) -> Row {
        self.run(tool, &format!("contest_generate_tests {tool} 1 1 {budget}"));
        let results = format!("results_{tool}_{budget}");
        self.run(tool, &format!("contest_compute_metrics {results}"));
        let transcript = format!("{tool}/{results}/G_1/metrics/transcript.csv");
        self.rows(&transcript).remove(0)
    }

    /// The command lines of living processes that name this yard there, or in their environment.
    pub(crate) fn processes(&self) -> Vec<String> {
        let all = fs::read_dir("/proc").unwrap().flatten();
        all.filter_map(|process| {
            let [line, environment] = ["cmdline", "environ"].map(|file| {
                let bytes = fs::read(process.path().join(file)).unwrap_or_default();
                String::from_utf8_lossy(&bytes).replace('\0', " ")
            });
            let ours = |text: &str| text.contains(self.dir.path().as_str());
            (ours(&line) || ours(&environment)).then_some(line)
        })
        .collect()
    }
}

/// Some of a row's fields, separated by blanks like their names.
pub(crate) fn fields(row: &Row, names: &str) -> String {
    let values: Vec<_> = names.split(' ').map(|name| row[name].as_str()).collect();
    values.join(" ")
}
