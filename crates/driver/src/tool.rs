//! A tool's folder, JDK and settings, and the commands and sandboxes that follow from them.

use std::fmt;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{self as files, ScratchDir};
use tiltyard_jdk::Jdk;
use tiltyard_results::{ResultsDir, ViewKind};
use tiltyard_supervisor::programs::is_executable;
use tiltyard_supervisor::{Command, Containment, Layer, may_run_uncontained};

use crate::secrets::Secrets;
use crate::{Error, Ran, Settings, gpus};

/// The time for a program that only has to show that it works.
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

/// A test generator as it is entered in a contest. Several may share a driver, under other names.
#[derive(Clone)]
#[non_exhaustive]
pub struct Tool {
    /// Its name in the results.
    pub name: String,
    /// Its folder, without links. Each run works in a private view of it.
    pub dir: Utf8PathBuf,
    /// It and its tests run on this.
    pub jdk: Jdk,
    /// What its runs may use, and how they are timed.
    pub settings: Settings,
    /// Its arguments, for the driver to pass on or to read.
    pub args: Vec<String>,
    /// A custom directory that is searched for its programs before the `PATH`.
    pub bin_dir: Option<Utf8PathBuf>,
    /// From [`crate::Driver::programs`].
    pub(crate) driver_programs: Vec<String>,
    /// From [`crate::Driver::paths`].
    pub(crate) driver_paths: Vec<Utf8PathBuf>,
}

impl Tool {
    /// Finds an executable: a path from the tool's folder, or a name in [`Tool::bin_dir`], the JDK
    /// or the `PATH`.
    pub fn find(&self, program: &str) -> Result<Utf8PathBuf, Error> {
        let is_path = program.contains('/');
        let places = match is_path {
            true => vec![self.dir.clone()],
            false => self.search_path(),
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
        let scratch = ScratchDir::new()?;
        let containment =
            self.grant_access(self.containment(), scratch.path(), &self.inferred_paths());
        let words = self.wrapped(words, &self.dir, &[]);
        let command = self.command(&words, &self.dir, scratch.path(), scratch.path())?;
        let command = secrets.give(command).contained(containment);
        Ran::of_attempt(&words, command.run(PROBE_LIMIT))
    }

    /// What is wrong with its secrets in this process's environment, if anything.
    #[doc(hidden)]
    pub fn secrets_problem(&self) -> Option<String> {
        Secrets::read(&self.settings).err().map(|it| it.to_string())
    }

    /// What its settings ask for and this machine lacks.
    pub(crate) fn unmet_settings(&self) -> Vec<String> {
        let settings = &self.settings;
        let lost = settings.mounts.iter().chain(&self.bin_dir);
        let lost = lost.filter(|path| !path.exists());
        let mut problems = Vec::from_iter(lost.map(|path| format!("{path} does not exist")));
        let wrapper = settings.wrapper.first().filter(|it| !it.contains("{dir}"));
        let others = [
            Secrets::read(settings).err(),
            wrapper.and_then(|program| self.find(program).err()),
            gpus::require(settings.gpus, &gpus::visible()).err(),
        ];
        problems.extend(others.into_iter().flatten().map(|fault| fault.to_string()));
        let paths = settings.wrapper.iter().map(Utf8Path::new);
        let names = paths.filter_map(Utf8Path::file_name);
        let engines = names.filter(|name| CONTAINER_ENGINES.contains(name));
        for engine in engines.filter(|_| !settings.trusts_wrapper()) {
            problems.push(format!(
                "its wrapper `{engine}` cannot run contained; pass --uncontained, which leaves it to the wrapper what the tool can read and write"
            ));
        }
        // Landlock can close the results in a folder only by closing that folder too.
        let can_hide_results = settings.layers.has_mounts() || may_run_uncontained();
        if settings.view == ViewKind::InPlace && !can_hide_results {
            problems.push("in place it could change its results, since this machine allows no user namespaces; leave out --in-place, or pass --uncontained".into());
        }
        if let Some(at) = &settings.mount_at {
            if !at.is_absolute() || at.parent().is_none() || at.iter().any(|part| part == "..") {
                problems.push(format!(
                    "`mount_at` is {at}; write an absolute path below /"
                ));
            } else if !settings.has_bubblewrap() {
                let why = Layer::Bubblewrap.obstacle();
                let why =
                    why.unwrap_or("the choice of layers, or an uncontained wrapper, leaves it out");
                problems.push(format!("`mount_at` needs bubblewrap, and {why}"));
            }
        }
        problems
    }

    pub(crate) fn containment(&self) -> Containment {
        let settings = &self.settings;
        Containment::new(settings.usable_layers(), settings.limits).network(settings.network)
    }

    /// For a program that works in the folder itself, and may write only in `scratch`. `inferred`
    /// is from [`Tool::inferred_paths`].
    pub(crate) fn grant_access(
        &self,
        containment: Containment,
        scratch: &Utf8Path,
        inferred: &[Utf8PathBuf],
    ) -> Containment {
        let containment = containment.private(scratch, "/tmp").writable(scratch);
        let results = files::entries(&self.dir).filter(|path| ResultsDir::at(path).is_some());
        let containment = results.fold(containment, Containment::hidden);
        let readable = inferred.iter().chain(&self.settings.mounts);
        let containment = readable.fold(containment, Containment::read_only);
        containment.read_only(&self.dir)
    }

    /// The words of a command behind the tool's wrapper, if it has one.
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

    /// A command with the tool's environment, but without its secrets.
    pub(crate) fn command(
        &self,
        words: &[impl AsRef<str>],
        dir: &Utf8Path,
        home: &Utf8Path,
        tmp: &Utf8Path,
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
        let own = self.settings.env.get("PATH").cloned();
        let inherited = own.or_else(|| std::env::var("PATH").ok());
        let inherited = inherited.unwrap_or_else(|| "/usr/bin:/bin".into());
        let mut folders = Vec::from_iter(self.bin_dir.clone());
        folders.push(self.jdk.home().join("bin"));
        folders.extend(inherited.split(':').map(Utf8PathBuf::from));
        folders
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tool({} in {})", self.name, self.dir)
    }
}
