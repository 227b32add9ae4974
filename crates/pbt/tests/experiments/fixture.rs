//! A scratch experiment whose workloads are shell scripts.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use serde_json::{Value, json};
use tiltyard_pbt::{Error, Options, Plan, Summary};

pub(crate) const SOURCE: &str =
    "/*| */\nright\n/*|| one */\n/*|\nwrong\n*/\n/*|| two */\n/*|\nworse\n*/\n/* |*/\n";

pub(crate) struct Fixture(Utf8TempDir);

pub(crate) fn shell(script: &str) -> Value {
    json!({"Command": {"command": "sh", "args": ["-c", script]}})
}

/// An entry for the workload Rust/w, with a task for each strategy, and then with `changes`.
pub(crate) fn entry(strategies: &[&str], changes: Value) -> Value {
    let tasks = strategies
        .iter()
        .map(|name| json!({"strategy": name, "property": "P"}));
    let mut entry = json!({"language": "Rust", "workload": "w", "mutations": ["one"], "trials": 1,
        "timeout": 30, "tasks": tasks.collect::<Value>()});
    for (name, value) in changes.as_object().unwrap() {
        entry[name] = value.clone();
    }
    entry
}

/// For each record, the values of the fields in `names`. Names and values are separated by blanks.
pub(crate) fn fields(records: &[Value], names: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), Into::into);
    let row = |record: &Value| Vec::from_iter(names.split(' ').map(|name| text(&record[name])));
    records.iter().map(|record| row(record).join(" ")).collect()
}

impl Fixture {
    pub(crate) fn empty() -> Self {
        let dir = Utf8TempDir::with_prefix("läb ");
        Self(dir.unwrap())
    }

    /// With the workload Rust/w, which has the mutations `one` and `two`.
    pub(crate) fn new(steps: Value) -> Self {
        let fixture = Self::empty();
        fixture.write("workloads/Rust/w/lib.rs", SOURCE);
        fixture.write("workloads/Rust/w/steps.json", format!("{steps:#}"));
        fixture
    }

    pub(crate) fn dir(&self) -> &Utf8Path {
        self.0.path()
    }

    pub(crate) fn path(&self, path: &str) -> Utf8PathBuf {
        self.dir().join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn plan(&self, entries: &[Value]) -> Result<Plan, Error> {
        self.plan_with(entries, Options::default())
    }

    /// Reads the test `t` as it is on disk, and lists its commands.
    pub(crate) fn dry_run(&self) -> Result<String, Error> {
        Plan::read(self.dir(), "t", Options::default())?.commands()
    }

    pub(crate) fn plan_with(&self, entries: &[Value], options: Options) -> Result<Plan, Error> {
        self.write("tests/t.json", format!("{:#}", json!(entries)));
        Plan::read(self.dir(), "t", options)
    }

    pub(crate) fn run(&self, entries: &[Value]) -> Summary {
        self.run_with(entries, |_| {})
    }

    pub(crate) fn run_with(&self, entries: &[Value], choose: impl Fn(&mut Options)) -> Summary {
        let mut options = Options::default();
        choose(&mut options);
        let plan = self.plan_with(entries, options).unwrap();
        plan.run(&|event| println!("{event:?}")).unwrap()
    }

    pub(crate) fn records(&self) -> Vec<Value> {
        let data = |line| serde_json::from_str::<Value>(line).unwrap()["data"].take();
        self.read("store.jsonl").lines().map(data).collect()
    }

    /// Every file below `workloads`, with its content and time.
    pub(crate) fn snapshot(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let walk = walkdir::WalkDir::new(self.path("workloads")).follow_links(true);
        let about = |entry: walkdir::DirEntry| {
            let time = entry.metadata().unwrap().modified().unwrap();
            (entry.path().to_owned(), (fs::read(entry.path()).ok(), time))
        };
        walk.into_iter()
            .map(|entry| about(entry.unwrap()))
            .collect::<BTreeMap<_, _>>()
    }
}
