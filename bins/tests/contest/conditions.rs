//! One fake entrant, under each choice of layers and of user.

use std::fs::{self, File};
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tiltyard_supervisor::{Layer, Layers};

use crate::yard::{Said, Yard, hear, skip};

const NOBODY: u32 = 65534;
const EVERY_LAYER: &str = "keeper,cgroup,bubblewrap,namespaces";

/// Another user may have no way to the build folder.
static GENERATOR: LazyLock<File> =
    LazyLock::new(|| File::open(env!("CARGO_BIN_EXE_contest_generate_tests")).unwrap());

/// A yard whose folder `tool` holds a fake entrant.
pub(crate) struct Bout {
    yard: Yard,
    layers: &'static str,
    user: Option<u32>,
}

impl Deref for Bout {
    type Target = Yard;

    fn deref(&self) -> &Yard {
        &self.yard
    }
}

/// As on machines with bubblewrap, with user namespaces only, and with neither; as this user, and
/// as another if this one is root.
pub(crate) fn in_every_condition(entrant: &str, test: impl Fn(&Bout) + Sync) {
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
            let bout = Bout {
                layers,
                user,
                ..Bout::new(entrant)
            };
            let thread =
                std::thread::Builder::new().name(format!("{name}: {layers}, user {user:?}"));
            let test = &test;
            thread.spawn_scoped(scope, move || test(&bout)).unwrap();
        }
    });
}

impl Bout {
    /// With every layer, as this user.
    pub(crate) fn new(entrant: &str) -> Self {
        let yard = Yard::new();
        yard.enter(entrant);
        fs::rename(yard.path(entrant), yard.path("tool")).unwrap();
        Self {
            yard,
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
            let mut chown = Command::new("chown");
            chown
                .args(["-hR", &format!("{user}:{user}")])
                .arg(self.path(""));
            assert!(chown.status().unwrap().success());
            command.uid(user).gid(user).env_remove("JAVA_HOME");
        }
        command
    }

    pub(crate) fn generator(&self, arguments: &str) -> Command {
        self.fair_generator(&format!("{arguments} --oversubscribe"))
    }

    /// Generates, which must succeed and leave nothing running.
    pub(crate) fn generate(&self, arguments: &str) -> Said {
        let said = hear(&mut self.generator(arguments));
        assert_eq!(said.code, Some(0), "{said:?}");
        assert_eq!(self.processes(), [""; 0]);
        said
    }

    /// Makes one run with a budget and flags, which must end as stated. It is then in `run/`.
    pub(crate) fn ends(&self, budget_and_flags: &str, ending: &str) -> Value {
        let said = self.generate(&format!("t 1 1 {budget_and_flags}"));
        self.collect(budget_and_flags, ending, &said.stderr)
    }

    pub(crate) fn collect(&self, budget_and_flags: &str, ending: &str, said: &str) -> Value {
        let results = format!(
            "tool/results_t_{}",
            budget_and_flags.split(' ').next().unwrap()
        );
        assert_eq!(self.list(&results).trim_start_matches(".extra "), "G_1");
        let _ = fs::remove_dir_all(self.path("run"));
        fs::rename(self.path(&format!("{results}/G_1")), self.path("run")).unwrap();
        let record = self.json("run/generation.json");
        assert_eq!(
            record["ending"],
            ending,
            "{said}{:.2000}",
            self.read("run/log_detailed.txt")
        );
        let layers = record["containment"]["layers"].as_array().unwrap();
        assert_eq!(layers.contains(&"bubblewrap".into()), self.is_sandboxed());
        record
    }

    /// The names in a folder, sorted, between blanks.
    pub(crate) fn list(&self, dir: &str) -> String {
        let entries = fs::read_dir(self.path(dir)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names.join(" ")
    }
}
