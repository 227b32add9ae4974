//! A driver with all that it runs on, and what its programs inherit.

use std::fmt;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jvm::Jdk;
use tiltyard_supervisor::programs::is_executable;
use tiltyard_supervisor::{self as supervisor, Command, Containment, Layer, may_run_uncontained};

use crate::secrets::Secrets;
use crate::{Driver, Error, Ran, Runtool, Settings, Viewing, layout, queue};

/// For a program that only has to show that it works.
const PROBE_LIMIT: Duration = Duration::from_secs(60);
const CONTAINER_ENGINES: [&str; 8] = [
    "apptainer",
    "bwrap",
    "ch-run",
    "docker",
    "enroot",
    "nerdctl",
    "podman",
    "singularity",
];

/// One entry of a contest. Several may share a driver, under aliases.
#[derive(Clone)]
#[non_exhaustive]
pub struct Tool {
    /// Its alias.
    pub name: String,
    /// How it is worked.
    pub driver: Arc<dyn Driver>,
    /// Its folder, without links. Each run works in a private view of it.
    pub dir: Utf8PathBuf,
    /// It and its tests run on this.
    pub jdk: Jdk,
    /// The terms of its runs.
    pub settings: Settings,
    /// The arguments of this alias, for the driver to pass on or to read.
    pub args: Vec<String>,
    /// A custom directory that is searched for its programs before the `PATH`.
    pub bin_dir: Option<Utf8PathBuf>,
}

impl Tool {
    /// A tool in the folder `dir`, which must exist and may be empty.
    pub fn new(
        name: &str,
        driver: Arc<dyn Driver>,
        dir: &Utf8Path,
        jdk: &Jdk,
        settings: &Settings,
    ) -> Result<Self, Error> {
        Ok(Self {
            name: name.into(),
            driver,
            dir: dir.canonicalize_utf8().at(dir)?,
            jdk: jdk.clone(),
            settings: settings.clone(),
            args: Vec::new(),
            bin_dir: None,
        })
    }

    /// The `runtool` in `dir`, named after that folder.
    pub fn runtool(dir: &Utf8Path, jdk: &Jdk, settings: &Settings) -> Result<Self, Error> {
        crate::check_runtool(dir)?;
        let mut tool = Self::new("", Arc::new(Runtool), dir, jdk, settings)?;
        tool.name = tool.dir.file_name().unwrap_or_default().into();
        Ok(tool)
    }

    /// All that keeps it from running on this machine, each with its mend.
    pub fn faults(&self) -> Result<Vec<String>, Error> {
        let mut faults = self.unmet_settings();
        let secrets = Secrets::read(&self.settings).unwrap_or_default();
        match self.driver.installed(self) {
            Ok(()) => {}
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(Error::Settings(_)) if !faults.is_empty() => {}
            Err(fault) => faults.push(secrets.mask.text(&fault.to_string())),
        }
        Ok(faults)
    }

    /// Finds an executable: a path from the tool's folder, or a name in [`Tool::bin_dir`], the JDK
    /// or the `PATH`.
    pub fn find(&self, program: &str) -> Result<Utf8PathBuf, Error> {
        let is_path = program.contains('/');
        let places = if is_path {
            vec![self.dir.clone()]
        } else {
            self.search_path()
        };
        let candidates = places.iter().map(|dir| self.dir.join(dir).join(program));
        let files = Vec::from_iter(candidates.filter(|path| path.is_file()));
        let found = files.iter().find(|path| is_executable(path)).cloned();
        found.ok_or_else(|| {
            Error::Tool(match (files.first(), &self.bin_dir) {
                (Some(file), _) => format!("{file} is not executable; run `chmod +x` on it"),
                _ if is_path => format!(
                    "there is no {program}; a path starts at the tool's `dir`, or with {{here}} at the campaign file"
                ),
                (_, Some(dir)) => format!("there is no `{program}` in {dir} or on the PATH; install it"),
                _ => format!("there is no `{program}` on the PATH; install it, or name its folder as `bin_dir`"),
            })
        })
    }

    /// Runs a program as a run would, but for a minute at most, and with the folder read-only.
    pub fn probe(&self, words: &[impl AsRef<str>]) -> Result<Ran, Error> {
        let secrets = Secrets::read(&self.settings)?;
        let scratch = scratch()?;
        let containment = self.furnish(self.containment(), scratch.path(), &self.inferred_paths());
        let words = self.wrapped(words, &self.dir, &[]);
        let command = self.command(&words, &self.dir, [scratch.path(); 2])?;
        let command = secrets.give(command).contained(containment);
        ran(&words, command.run(PROBE_LIMIT))
    }

    /// What its settings ask for and this machine lacks.
    pub(crate) fn unmet_settings(&self) -> Vec<String> {
        let settings = &self.settings;
        let lost = settings.mounts.iter().chain(&self.bin_dir);
        let lost = lost.filter(|path| !path.exists());
        let mut faults = Vec::from_iter(lost.map(|path| format!("{path} does not exist")));
        let wrapper = settings
            .wrapper
            .first()
            .filter(|word| !word.contains("{dir}"));
        let others = [
            Secrets::read(settings).err(),
            wrapper.and_then(|program| self.find(program).err()),
            queue::check_gpus(settings.gpus).err(),
        ];
        faults.extend(others.into_iter().flatten().map(|fault| fault.to_string()));
        let names = settings
            .wrapper
            .iter()
            .filter_map(|word| Utf8Path::new(word).file_name());
        for engine in
            names.filter(|name| CONTAINER_ENGINES.contains(name) && !settings.trusts_wrapper())
        {
            faults.push(format!(
                "its wrapper `{engine}` cannot run contained; pass --uncontained, which leaves it to the wrapper what the tool can read and write"
            ));
        }
        // Landlock can close the results in a folder only by closing that folder too.
        let can_hide_results = settings.layers.has_mounts() || may_run_uncontained();
        if settings.view == Viewing::InPlace && !can_hide_results {
            faults.push("in place it could change its results, since this machine allows no user namespaces; leave out --in-place, or pass --uncontained".into());
        }
        if let Some(at) = &settings.mount_at {
            if !at.is_absolute() || at.parent().is_none() || at.iter().any(|part| part == "..") {
                faults.push(format!(
                    "`mount_at` is {at}; write an absolute path below /"
                ));
            } else if !settings.has_bubblewrap() {
                let why = Layer::Bubblewrap.obstacle();
                let why =
                    why.unwrap_or("the choice of layers, or an uncontained wrapper, leaves it out");
                faults.push(format!("`mount_at` needs bubblewrap, and {why}"));
            }
        }
        faults
    }

    pub(crate) fn containment(&self) -> Containment {
        let settings = &self.settings;
        Containment::new(settings.usable_layers(), settings.limits).network(settings.network)
    }

    /// For a program that works in the folder itself, and may write only in `scratch`. `inferred`
    /// is from [`Tool::inferred_paths`].
    pub(crate) fn furnish(
        &self,
        containment: Containment,
        scratch: &Utf8Path,
        inferred: &[Utf8PathBuf],
    ) -> Containment {
        let containment = containment.private(scratch, "/tmp").writable(scratch);
        let entries = self.dir.read_dir_utf8().into_iter().flatten().flatten();
        let results = entries.filter(|entry| layout::results(entry.file_name()).is_some());
        let containment = results.fold(containment, |all, entry| all.hidden(entry.path()));
        let readable = inferred
            .iter()
            .chain(&self.settings.mounts)
            .chain([&self.dir]);
        readable.fold(containment, Containment::read_only)
    }

    pub(crate) fn wrapped(
        &self,
        words: &[impl AsRef<str>],
        dir: &Utf8Path,
        gpus: &[String],
    ) -> Vec<String> {
        let fill = |word: &String| {
            word.replace("{gpus}", &gpus.join(","))
                .replace("{dir}", dir.as_str())
        };
        let wrapper = self.settings.wrapper.iter().map(fill);
        wrapper
            .chain(words.iter().map(|word| word.as_ref().into()))
            .collect()
    }

    /// With all that a tool inherits, short of its secrets.
    pub(crate) fn command(
        &self,
        words: &[impl AsRef<str>],
        dir: &Utf8Path,
        [home, tmp]: [&Utf8Path; 2],
    ) -> Result<Command, Error> {
        let (program, args) = words
            .split_first()
            .ok_or_else(|| Error::tool("its command is empty"))?;
        let program = match program.as_ref() {
            path if path.contains('/') => dir.join(path).components().collect(),
            name => Utf8PathBuf::from(name),
        };
        let path = Vec::from_iter(self.search_path().into_iter().map(String::from)).join(":");
        let command = Command::new(program)
            .args(args.iter().map(AsRef::as_ref))
            .dir(dir)
            .env("HOME", home)
            .temporary_folder(tmp)
            .env("JAVA_HOME", self.jdk.home())
            .env("LANG", "C.UTF-8")
            .output_limit(self.settings.output_bytes);
        let own = self.settings.env.iter();
        Ok(own
            .fold(command, |command, (name, value)| command.env(name, value))
            .env("PATH", path))
    }

    pub(crate) fn search_path(&self) -> Vec<Utf8PathBuf> {
        let inherited = self
            .settings
            .env
            .get("PATH")
            .cloned()
            .or_else(|| std::env::var("PATH").ok());
        let inherited = inherited.unwrap_or_else(|| "/usr/bin:/bin".into());
        let ours = self
            .bin_dir
            .iter()
            .cloned()
            .chain([self.jdk.home().join("bin")]);
        ours.chain(inherited.split(':').map(Utf8PathBuf::from))
            .collect()
    }
}

/// A program that cannot be started is the tool's fault.
pub(crate) fn ran(
    words: &[impl AsRef<str>],
    outcome: Result<supervisor::Outcome, supervisor::Error>,
) -> Result<Ran, Error> {
    match outcome {
        Err(missing @ supervisor::Error::Unavailable { .. }) => Err(Error::tool(missing)),
        other => Ran::of(words.first().map_or("", AsRef::as_ref), &other?),
    }
}

pub(crate) fn scratch() -> Result<camino_tempfile::Utf8TempDir, Error> {
    // A program may write a secret there.
    let private = std::fs::Permissions::from_mode(0o700);
    let made = camino_tempfile::Builder::new()
        .permissions(private)
        .tempdir();
    Ok(made.at(&*std::env::temp_dir().to_string_lossy())?)
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tool({} in {})", self.name, self.dir)
    }
}
