//! Runs one fake tool with `contest_generate_tests`, under each choice of layers and of user.

use std::fs::{self, File};
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tiltyard_supervisor::{Layer, Layers};

use crate::test_dir::{Output, TestDir, skip, succeed};

const NOBODY: u32 = 65534;
const EVERY_LAYER: &str = "keeper,cgroup,bubblewrap,namespaces";

/// The binary is run through an open file, because `nobody` may not enter the build folder.
static GENERATOR: LazyLock<File> =
    LazyLock::new(|| File::open(env!("CARGO_BIN_EXE_contest_generate_tests")).unwrap());

/// A [`TestDir`] whose folder `tool` holds a fake tool.
pub(crate) struct ToolDir {
    dir: TestDir,
    layers: &'static str,
    user: Option<u32>,
}

impl Deref for ToolDir {
    type Target = TestDir;

    fn deref(&self) -> &TestDir {
        &self.dir
    }
}

/// Runs a test as on machines with bubblewrap, with user namespaces only, and with neither. If this
/// user is root, the test also runs as `nobody`.
pub(crate) fn in_every_condition(tool: &str, test: impl Fn(&ToolDir) + Sync) {
    if Layer::Bubblewrap.obstacle().is_some() {
        skip("bubblewrap for its sandboxed half");
    }
    let other = rustix::process::geteuid().is_root().then_some(NOBODY);
    let mut conditions = vec![(None, "keeper"), (None, EVERY_LAYER), (other, "namespaces")];
    if other.is_some() {
        conditions.extend([(other, "keeper"), (other, EVERY_LAYER)]);
    }
    let name = std::thread::current().name().unwrap_or_default().to_owned();
    std::thread::scope(|scope| {
        for (user, layers) in conditions {
            let dir = ToolDir {
                layers,
                user,
                ..ToolDir::new(tool)
            };
            let thread =
                std::thread::Builder::new().name(format!("{name}: {layers}, user {user:?}"));
            let test = &test;
            thread.spawn_scoped(scope, move || test(&dir)).unwrap();
        }
    });
}

impl ToolDir {
    /// With every layer, as this user.
    pub(crate) fn new(tool: &str) -> Self {
        let dir = TestDir::new();
        dir.add_tool(tool);
        fs::rename(dir.path(tool), dir.path("tool")).unwrap();
        Self {
            dir,
            layers: EVERY_LAYER,
            user: None,
        }
    }

    pub(crate) fn has_mounts(&self) -> bool {
        self.layers.parse::<Layers>().unwrap().has_mounts()
    }

    /// The flags for a run in the tool's own folder.
    pub(crate) fn in_place(&self) -> &'static str {
        match self.has_mounts() {
            true => "--in-place",
            false => "--in-place --uncontained --layers landlock,seccomp",
        }
    }

    pub(crate) fn is_sandboxed(&self) -> bool {
        self.layers == EVERY_LAYER && Layer::Bubblewrap.obstacle().is_none()
    }

    /// `contest_generate_tests` in the tool's folder, on cores that it may have to wait for.
    pub(crate) fn fair_generator(&self, arguments: &str) -> Command {
        let mut command = Command::new(format!("/proc/self/fd/{}", GENERATOR.as_raw_fd()));
        command
            .args(arguments.split(' '))
            .current_dir(self.path("tool"));
        command.env("TILTYARD_BENCHMARKS", self.path("benchmarks.list"));
        command.env("TILTYARD_LAYERS", self.layers);
        if let Some(user) = self.user {
            succeed(&mut self.shell(".", &format!("chown -hR {user}:{user} .")));
            command.uid(user).gid(user).env_remove("JAVA_HOME");
        }
        command
    }

    /// The same on shared cores, so that tests do not wait for each other.
    pub(crate) fn generator(&self, arguments: &str) -> Command {
        self.fair_generator(&format!("{arguments} --oversubscribe"))
    }

    /// Generates, which must succeed and leave nothing running.
    pub(crate) fn generate(&self, arguments: &str) -> Output {
        let output = succeed(&mut self.generator(arguments));
        assert_eq!(self.processes(), [""; 0]);
        output
    }

    /// Makes one run with a budget and flags, which must end as stated. It is then in `run/`.
    pub(crate) fn ends(&self, budget_and_flags: &str, ending: &str) -> Value {
        let output = self.generate(&format!("t 1 1 {budget_and_flags}"));
        self.collect(budget_and_flags, ending, &output.stderr)
    }

    /// Moves the one finished run to `run/`, checks its ending, and returns its `generation.json`.
    pub(crate) fn collect(&self, budget_and_flags: &str, ending: &str, output: &str) -> Value {
        let results = format!(
            "tool/results_t_{}",
            budget_and_flags.split(' ').next().unwrap()
        );
        assert_eq!(self.list(&results).trim_start_matches(".extra "), "G_1");
        self.remove("run");
        fs::rename(self.path(&format!("{results}/G_1")), self.path("run")).unwrap();
        let record = self.json("run/generation.json");
        assert_eq!(
            record["ending"],
            ending,
            "{output}{:.2000}",
            self.read("run/log_detailed.txt")
        );
        let layers = record["containment"]["layers"].as_array().unwrap();
        assert_eq!(layers.contains(&"bubblewrap".into()), self.is_sandboxed());
        record
    }

    /// The names in a folder, sorted, between blanks.
    pub(crate) fn list(&self, folder: &str) -> String {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names.join(" ")
    }
}
