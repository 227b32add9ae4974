//! What this machine has, and what to do about each gap.

use std::fs;
use std::time::Duration;

use bytesize::ByteSize;
use serde::Serialize;
use tiltyard_contest::steps::warnings::memory_bytes;
use tiltyard_files::{LockedTempDir, ScratchDir};
use tiltyard_jdk::{Jdk, cache};
use tiltyard_supervisor::{
    Command, Containment, CorePool, Ending, Layer, Layers, Limit, Limits, Mechanism,
    may_run_uncontained,
};

const PATIENCE: Duration = Duration::from_secs(30);
/// On Ubuntu from 24.04, it holds 1.
const APPARMOR_RESTRICTS: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/// One thing that Tiltyard can use.
#[derive(Debug, Serialize)]
pub struct Finding {
    /// Its name.
    pub what: &'static str,
    /// Whether no contest can be run without it.
    pub required: bool,
    /// What was found, or why nothing was.
    pub found: String,
    /// What its absence costs and what to do; `None` if it is there.
    #[serde(rename = "mend")]
    pub fix: Option<String>,
}

/// What was found, or why nothing was.
type Answer = Result<String, String>;

/// Tries each thing. Nothing is fetched or built.
pub fn examine() -> Vec<Finding> {
    let finding = |what, required, answer: Answer, fix: &str| Finding {
        what,
        required,
        fix: answer.is_err().then(|| fix.into()),
        found: answer.unwrap_or_else(|why| why),
    };
    let for_evosuite = "EvoSuite cannot enter; get Temurin 8, or \
        `micromamba create -p ~/.jdks/8 -c conda-forge openjdk=8`";
    let for_cgroup = "memory and processes are limited by polling; with systemd, start Tiltyard by \
        `systemd-run --user --scope -p Delegate=yes`";
    let restriction = fs::read_to_string(APPARMOR_RESTRICTS).unwrap_or_default();
    let get_bubblewrap = bubblewrap_advice(&restriction);
    let for_bubblewrap =
        format!("`mount_at` is refused, and tools can see other processes; {get_bubblewrap}");
    let for_tmp =
        "tools and tests that write to /tmp or /dev/shm by name fail; allow user namespaces";
    let for_writes = "tools and tests can change any file of yours, so they run with --uncontained only; \
        use Linux 5.13 or newer with Landlock, or install bubblewrap";
    let for_reads =
        "tools and tests can read any file of yours; use Linux 5.13 or newer with Landlock";
    let for_network = "tools and tests can reach the network; allow user namespaces or seccomp";
    let for_signals =
        "tools and tests can end your other programs; use Linux 6.12, or allow seccomp";
    let for_overlay = format!("each run copies its tool's folder; {get_bubblewrap}");
    let for_slurm = "only `run --slurm` needs it; call that on a cluster's login node";
    let for_cc = "native snippets are skipped; install gcc or clang as `cc`";
    let for_jdk = "install a JDK 11 or newer, and set JAVA_HOME to it";
    let for_maven = "install Maven 3, so that `mvn` is on the PATH";
    let for_cache = "set XDG_CACHE_HOME to a folder that you can write";
    let for_cores = "run Tiltyard where /proc and /tmp can be used";
    vec![
        finding("JDK", true, jdk(), for_jdk),
        finding("JDK 8", false, jdk8(), for_evosuite),
        finding("Maven", true, version("mvn"), for_maven),
        finding("cache", true, cache(), for_cache),
        finding("cores", true, cores(), for_cores),
        finding("writes", !may_run_uncontained(), writes(), for_writes),
        finding("reads", false, stopped(Limit::Reads), for_reads),
        finding("network", false, stopped(Limit::Network), for_network),
        finding("signals", false, stopped(Limit::Signals), for_signals),
        finding("own /tmp", false, own_tmp(), for_tmp),
        finding("cgroup", false, cgroup(), for_cgroup),
        finding(
            "bubblewrap",
            false,
            layer(Layer::Bubblewrap),
            &for_bubblewrap,
        ),
        finding("overlay", false, overlay(), &for_overlay),
        finding("Slurm", false, sbatch(), for_slurm),
        finding("C compiler", false, version("cc"), for_cc),
    ]
}

/// `restriction` is the content of [`APPARMOR_RESTRICTS`].
fn bubblewrap_advice(restriction: &str) -> String {
    let allow = match restriction.trim() {
        "1" => {
            "give it an AppArmor profile with `userns,`, without which AppArmor blocks any bwrap here; \
            or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
        }
        _ => "allow user namespaces",
    };
    format!(
        "install bubblewrap 0.11 or newer, from your distribution or by `micromamba install -c conda-forge bubblewrap`, and {allow}"
    )
}

/// Which limits the kernel keeps. A cgroup that systemd delegates to a user has no cores to give.
fn cgroup() -> Answer {
    layer(Layer::Cgroup)?;
    let mut limits = Limits::default();
    limits.memory_bytes = Some(1 << 30);
    limits.processes = Some(100);
    let enforced = Containment::new(Layers::ALL, limits)
        .cores(&[0])
        .enforcement()
        .enforced;
    let by_kernel = |limit| enforced.get(&limit) == Some(&Mechanism::Kernel);
    match [Limit::Memory, Limit::Processes, Limit::Cores].map(by_kernel) {
        [true, true, true] => Ok("limits memory, processes and cores".into()),
        [true, true, false] => Ok("limits memory and processes; cores are kept by affinity".into()),
        [false, ..] => Err("it has no controller for memory".into()),
        _ => Err("it has no controller for processes".into()),
    }
}

fn sbatch() -> Answer {
    let found = tiltyard_files::find_on_path("sbatch").ok_or("there is no sbatch on the PATH")?;
    Ok(found.display().to_string())
}

fn describe(jdk: &Jdk) -> String {
    format!("{} in {}", jdk.feature(), jdk.home())
}

fn jdk() -> Answer {
    let default = Jdk::choose(None).map_err(|error| error.to_string())?;
    match Jdk::find(|feature| feature >= 11) {
        Some(_) if default.feature() >= 11 => Ok(describe(&default)),
        Some(modern) => Ok(format!(
            "{}, and for PIT {}",
            describe(&default),
            describe(&modern)
        )),
        None => Err(format!("only {}", describe(&default))),
    }
}

fn jdk8() -> Answer {
    let found = Jdk::find(|feature| feature == 8);
    found.as_ref().map(describe).ok_or("not found".into())
}

/// The first line that a program gives for `--version`.
fn version(program: &str) -> Answer {
    let command = Command::new(program).arg("--version").inherit_env();
    let command = command.args((program == "mvn").then_some("--batch-mode"));
    let outcome = command.run(PATIENCE);
    let outcome = outcome.map_err(|_| format!("no `{program}` on the PATH"))?;
    let said = outcome.output.text();
    // Some Mavens colour this line even in batch mode.
    let line = said.lines().next().unwrap_or_default();
    let line = ["\u{1b}[1m", "\u{1b}[0m", "\u{1b}[m"]
        .iter()
        .fold(line.to_owned(), |line, code| line.replace(code, ""));
    match outcome.ending {
        Ending::Exited(0) => Ok(line),
        ending => Err(format!("`{program} --version` {ending}: {line}")),
    }
}

fn cache() -> Answer {
    let dir = cache::root().map_err(|error| error.to_string())?;
    fs::create_dir_all(&dir).map_err(|cause| format!("{dir}: {cause}"))?;
    LockedTempDir::new(&dir, "doctor-").map_err(|error| error.to_string())?;
    let files = walkdir::WalkDir::new(&dir).into_iter().flatten();
    let sizes = files.filter_map(|file| file.metadata().ok().filter(fs::Metadata::is_file));
    let bytes = ByteSize(sizes.map(|about| about.len()).sum());
    Ok(format!(
        "{bytes} in {dir}, which may be removed at any quiet time"
    ))
}

fn cores() -> Answer {
    let cores = CorePool::new().map_err(|error| error.to_string())?;
    let memory = ByteSize(memory_bytes());
    Ok(format!("{}, with {memory} of memory", cores.capacity()))
}

fn layer(layer: Layer) -> Answer {
    let allowed = Layers::from_env().map_err(|error| error.to_string())?;
    if !allowed.allows(layer) {
        return Err("left out by TILTYARD_LAYERS".into());
    }
    // The finding has a fix of its own, so the layer's is cut off.
    let cause = layer.obstacle().and_then(|why| why.split("; ").next());
    cause.map_or(Ok("works".into()), |cause| Err(cause.into()))
}

/// Landlock alone leaves permissions and times open, but lets a contest start.
fn writes() -> Answer {
    stopped(Limit::Writes).or_else(|why| match layer(Layer::Landlock) {
        Ok(_) => Ok(format!(
            "stopped by landlock, but for changes of permissions and times; {why}"
        )),
        Err(_) => Err(why),
    })
}

/// The layers that enforce a limit here, or what keeps those that could from it.
fn stopped(limit: Limit) -> Answer {
    let layers = Layers::from_env().map_err(|error| error.to_string())?;
    let enforcement = Containment::new(layers, Limits::default()).enforcement();
    let able: &[Layer] = match limit {
        Limit::Reads => &[Layer::Landlock],
        Limit::Signals => &[Layer::Bubblewrap, Layer::Landlock, Layer::Seccomp],
        Limit::Network => &[Layer::Bubblewrap, Layer::Namespaces, Layer::Seccomp],
        _ => &[
            Layer::Bubblewrap,
            Layer::Namespaces,
            Layer::Landlock,
            Layer::Seccomp,
        ],
    };
    if enforcement.enforced.contains_key(&limit) {
        let used = able.iter().filter(|it| enforcement.layers.contains(it));
        let used = Vec::from_iter(used.map(Layer::to_string));
        return Ok(format!("stopped, with {}", used.join(" and ")));
    }
    let obstacle = |&it: &Layer| layer(it).err().map(|why| format!("{it}: {why}"));
    Err(Vec::from_iter(able.iter().filter_map(obstacle)).join("; "))
}

fn own_tmp() -> Answer {
    layer(Layer::Bubblewrap).or_else(|_| layer(Layer::Namespaces))
}

fn overlay() -> Answer {
    layer(Layer::Bubblewrap).map_err(|_| "needs bubblewrap")?;
    let scratch = ScratchDir::new().map_err(|cause| cause.to_string())?;
    let folders = ["lower", "upper", "work"].map(|name| scratch.path().join(name));
    (folders.iter().try_for_each(fs::create_dir)).map_err(|cause| cause.to_string())?;
    let [lower, upper, work] = folders;
    let containment = Containment::new(Layers::ALL, Limits::default()).overlay(lower, upper, work);
    let outcome = Command::new("true").contained(containment).run(PATIENCE);
    outcome
        .map(|_| "works".into())
        .map_err(|error| error.to_string())
}

#[test]
fn where_apparmor_restricts_namespaces_installing_bubblewrap_is_not_the_whole_advice() {
    assert!(bubblewrap_advice("1\n").contains("AppArmor profile"));
    assert!(!bubblewrap_advice("").contains("AppArmor"));
}
