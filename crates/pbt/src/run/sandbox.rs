//! What a trial can read, write and reach, and the variables that it has.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_supervisor::programs::Programs;
use tiltyard_supervisor::{Command, Containment, Layer, Layers, Limits};

use crate::plan::PlannedEntry;
use crate::{Error, Plan};

/// Variables of the caller's that languages need to find their parts.
const INHERITED: [&str; 30] = [
    "CABAL_DIR",
    "CAML_LD_LIBRARY_PATH",
    "CARGO_HOME",
    "CARGO_TARGET_DIR",
    "CLASSPATH",
    "CONDA_PREFIX",
    "COQLIB",
    "COQPATH",
    "GHC_PACKAGE_PATH",
    "HOME",
    "JAVA_HOME",
    "LANG",
    "LC_ALL",
    "LD_LIBRARY_PATH",
    "OCAMLPATH",
    "OCAMLRUNPARAM",
    "OPAMROOT",
    "OPAM_SWITCH_PREFIX",
    "PATH",
    "PLTADDONDIR",
    "PLTCOLLECTS",
    "PYENV_VERSION",
    "PYTHONPATH",
    "RUSTFLAGS",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "STACK_ROOT",
    "TZ",
    "USER",
    "VIRTUAL_ENV",
];
/// Where languages keep their compilers and libraries, in the home folder.
const TOOLCHAINS: [&str; 14] = [
    ".cabal/packages",
    ".cabal/store",
    ".ghcup",
    ".gradle/caches",
    ".local/lib",
    ".local/share/racket",
    ".local/share/uv/python",
    ".local/state/cabal",
    ".m2/repository",
    ".opam",
    ".racket",
    ".rustup",
    ".stack",
    ".elan",
];
/// Only these parts of Cargo's folder are readable, since it also holds credentials.
const CARGO_PARTS: [&str; 5] = ["bin", "config", "config.toml", "git", "registry"];

/// The sandbox and the environment of one entry's trials.
pub(super) struct TrialSandbox {
    containment: Containment,
    env: BTreeMap<String, String>,
    has_mounts: bool,
    /// A folder that trials can read, for their inputs and temporary folders.
    pub(super) scratch: Utf8PathBuf,
}

impl TrialSandbox {
    /// Fails if nothing here could keep a trial from the user's files.
    pub(super) fn layers(plan: &Plan) -> Result<Layers, Error> {
        let mut layers = Layers::from_env()?;
        layers.require_protection()?;
        // Together these two restrict as much as bubblewrap, and start several times as fast.
        if layers.has(Layer::Landlock) && layers.has(Layer::Namespaces) {
            layers = layers.without(Layer::Bubblewrap);
        }
        Ok(match plan.options.memory_bytes {
            Some(_) => layers,
            None => layers.without(Layer::Cgroup),
        })
    }

    /// The entry must be built, since its build may leave links.
    pub(super) fn of(
        plan: &Plan,
        entry: &PlannedEntry,
        layers: Layers,
        scratch: &Utf8Path,
    ) -> Self {
        let options = &plan.options;
        let names = INHERITED
            .into_iter()
            .chain(options.env.iter().map(String::as_str));
        let with_value = |name: &str| Some((name.to_owned(), std::env::var(name).ok()?));
        let env = BTreeMap::from_iter(names.filter_map(with_value));
        let mut limits = Limits::default();
        limits.memory_bytes = options.memory_bytes;
        let containment = Containment::new(layers, limits)
            .network(options.network)
            .writable_at(&plan.copy, &plan.copy)
            .read_only(scratch);
        let readable = readable_paths(plan, entry, &env).into_iter();
        let readable = readable.chain(options.mounts.iter().cloned());
        Self {
            containment: readable.fold(containment, Containment::read_only),
            has_mounts: layers.has_mounts(),
            scratch: scratch.to_owned(),
            env,
        }
    }

    /// `tmp` is an empty folder, for one trial's temporary files.
    pub(super) fn apply(&self, command: Command, tmp: &Utf8Path) -> Command {
        let shared = ["/tmp", "/dev/shm"]
            .into_iter()
            .filter(|dir| Utf8Path::new(dir).is_dir());
        let containment = shared.fold(self.containment.clone(), |all, dir| all.private(tmp, dir));
        let seen = if self.has_mounts { "/tmp".into() } else { tmp };
        // `uv run` does not start without a cache that it can write.
        let command = command.env("UV_CACHE_DIR", seen.join("uv"));
        (self.env.iter())
            .fold(command, |command, (name, value)| command.env(name, value))
            .temporary_folder(seen)
            .contained(containment)
    }
}

/// The languages' parts, the experiment's files, and the paths that the entry's commands name.
fn readable_paths(
    plan: &Plan,
    entry: &PlannedEntry,
    env: &BTreeMap<String, String>,
) -> Vec<Utf8PathBuf> {
    let variable = |name: &str| env.get(name).map(Utf8PathBuf::from);
    let home = variable("HOME").unwrap_or_default();
    let cargo = variable("CARGO_HOME").unwrap_or(home.join(".cargo"));
    let mut paths = Vec::from(TOOLCHAINS.map(|dir| home.join(dir)));
    paths.extend(CARGO_PARTS.map(|part| cargo.join(part)));

    let tasks = entry.tasks.iter();
    let commands = tasks.flat_map(|task| task.commands.iter().chain(&task.checker));
    let words = commands.flat_map(|it| it.args.iter().chain(it.env.values()).chain([&it.program]));
    let named = words
        .chain(env.values())
        .flat_map(|word| word.split([':', '=']));
    paths.extend(named.map(Utf8PathBuf::from).filter(|path| *path != cargo));

    let entries = plan.experiment.read_dir_utf8().into_iter().flatten();
    let shown = entries
        .flatten()
        .filter(|entry| !entry.file_name().starts_with('.'));
    paths.extend(shown.map(camino::Utf8DirEntry::into_path));
    let copied = walkdir::WalkDir::new(plan.copy.join("workloads")).into_iter();
    let links = copied.flatten().filter(walkdir::DirEntry::path_is_symlink);
    paths.extend(links.filter_map(|link| link.into_path().try_into().ok()));

    let search_path = env.get("PATH").map_or("", String::as_str);
    let mut programs = Programs::on_path(search_path.split(':').map(Utf8Path::new));
    paths.retain(|path| path.is_absolute());
    paths.sort();
    paths.dedup();
    paths.iter().for_each(|path| programs.add(path));
    let mut paths = programs.into_paths();
    // The copy is writable, and must stay so throughout.
    let is_in_copy = |real: Utf8PathBuf| real.starts_with(&plan.copy);
    paths.retain(|path| !path.canonicalize_utf8().is_ok_and(is_in_copy));
    paths
}
