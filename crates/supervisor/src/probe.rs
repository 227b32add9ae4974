//! Finding out which layers work on this machine, by trying each of them once.

use std::sync::LazyLock;
use std::time::Duration;

use crate::active::ActiveLayers;
use crate::bubblewrap::Bubblewrap;
use crate::seccomp::{self, SeccompChecks};
use crate::{
    Command, Containment, Ending, Enforcement, Error, Layer, Layers, Limits, cgroup, landlock,
};

impl Layer {
    /// Why this user cannot have the layer on this machine, or `None` if it works.
    pub fn obstacle(self) -> Option<&'static str> {
        match self {
            Self::Keeper => None,
            Self::Cgroup => cgroup::hierarchies().err(),
            Self::Bubblewrap => working_bubblewrap().err(),
            Self::Namespaces => namespaces_obstacle(),
            Self::Landlock => landlock::version().err(),
            Self::Seccomp => seccomp_obstacle(),
        }
    }
}

impl Layers {
    /// Whether `layer` is allowed, and works on this machine.
    pub fn has(self, layer: Layer) -> bool {
        self.allows(layer) && layer.obstacle().is_none()
    }

    /// Whether a tree sees folders at other paths than their own, and has a `/tmp` to itself.
    pub fn has_mounts(self) -> bool {
        self.has(Layer::Bubblewrap) || self.has(Layer::Namespaces)
    }

    /// Whether a tree can write in its own folders only.
    pub fn stops_writes(self) -> bool {
        self.has(Layer::Landlock) || self.has_mounts()
    }

    /// Fails if nothing stops a tree's writes, unless the user has agreed to that.
    pub fn require_protection(self) -> Result<(), Error> {
        match self.must_protect_files() && !self.stops_writes() {
            true => Err(Error::Uncontained(
                Layer::Landlock.obstacle().unwrap_or_default(),
            )),
            false => Ok(()),
        }
    }
}

impl Containment {
    /// The layers that a start will use, and what they enforce. A start that cannot have them fails.
    pub fn enforcement(&self) -> Enforcement {
        ActiveLayers::of(self).enforcement(self)
    }
}

impl ActiveLayers<'_> {
    /// The layers that `containment` allows and the machine has.
    pub(crate) fn of(containment: &Containment) -> Self {
        let layers = containment.layers;
        let bubblewrap = layers.allows(Layer::Bubblewrap).then(working_bubblewrap);
        let bubblewrap = bubblewrap.and_then(Result::ok);
        let landlock = layers.allows(Layer::Landlock).then(landlock::version);
        let others = Self {
            bubblewrap,
            namespaces: bubblewrap.is_none() && layers.has(Layer::Namespaces),
            landlock: landlock.and_then(Result::ok),
            seccomp: None,
        };
        let checks = others.left_to_seccomp(containment);
        let uses_seccomp = checks != SeccompChecks::default() && layers.has(Layer::Seccomp);
        Self {
            seccomp: uses_seccomp.then_some(checks),
            ..others
        }
    }
}

/// The bubblewrap that works for this user, or why none does.
fn working_bubblewrap() -> Result<&'static Bubblewrap, &'static str> {
    static FOUND: LazyLock<Result<Bubblewrap, String>> = LazyLock::new(|| {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let program = std::env::split_paths(&path)
            .map(|dir| dir.join("bwrap"))
            .find(|program| program.is_absolute() && program.is_file())
            .ok_or(
                "there is no `bwrap` on the PATH; install bubblewrap, 0.11 or newer if you can",
            )?;
        let attempt = |disables_userns| {
            let bubblewrap = Bubblewrap {
                program: program.clone(),
                disables_userns,
            };
            let active = ActiveLayers {
                bubblewrap: Some(&bubblewrap),
                ..ActiveLayers::default()
            };
            run_test_shell(active).map(|()| bubblewrap)
        };
        attempt(true)
            .or_else(|_| attempt(false))
            .map_err(|problem| {
                format!(
                    "`bwrap` does not work here ({problem}); it needs user namespaces and Linux 5.8"
                )
            })
    });
    FOUND.as_ref().map_err(String::as_str)
}

fn namespaces_obstacle() -> Option<&'static str> {
    static PROBLEM: LazyLock<Option<String>> = LazyLock::new(|| {
        let active = ActiveLayers {
            namespaces: true,
            ..ActiveLayers::default()
        };
        let problem = run_test_shell(active).err()?;
        Some(format!(
            "this user cannot make namespaces ({problem}); they need Linux 5.12 and the administrator's leave"
        ))
    });
    PROBLEM.as_deref()
}

fn seccomp_obstacle() -> Option<&'static str> {
    static PROBLEM: LazyLock<Option<String>> = LazyLock::new(|| {
        let yama = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope");
        let highest_scope = if rustix::process::geteuid().is_root() {
            2
        } else {
            1
        };
        let scope = yama.ok().and_then(|text| text.trim().parse::<u8>().ok());
        let problem = if seccomp::ARCHITECTURE.is_none() {
            "it is written for x86-64 and AArch64".into()
        } else if scope > Some(highest_scope) {
            "kernel.yama.ptrace_scope keeps us from reading a call's arguments".into()
        } else {
            let checks = SeccompChecks {
                signals: true,
                ..SeccompChecks::default()
            };
            let active = ActiveLayers {
                seccomp: Some(checks),
                ..ActiveLayers::default()
            };
            run_test_shell(active).err()?
        };
        Some(format!("seccomp does not work here ({problem})"))
    });
    PROBLEM.as_deref()
}

/// Runs a trivial shell command in these layers. The error says what went wrong.
fn run_test_shell(active: ActiveLayers<'_>) -> Result<(), String> {
    let containment = Containment::new(Layers::KEEPER, Limits::default());
    let command = Command::new("/bin/sh").args(["-c", "kill -0 $$"]);
    let command = command.dir("/").contained(containment);
    let outcome = command.run_in(active, Duration::from_secs(60));
    match outcome.map(|outcome| outcome.ending) {
        Ok(Ending::Exited(0) | Ending::Interrupted) => Ok(()),
        Ok(ending) => Err(format!("a shell in it {ending}")),
        Err(Error::Layer { problem, .. }) => Err(problem),
        Err(Error::System(cause)) => Err(cause.to_string()),
        Err(other) => Err(other.to_string()),
    }
}
