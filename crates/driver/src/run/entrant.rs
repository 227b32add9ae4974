//! A tool that is ready to run, and the making of single runs. Whoever calls decides when and where.

use std::collections::HashMap;
use std::fs::File;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytesize::ByteSize;
use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_supervisor::{self as supervisor, Command, Containment};

use super::harvest::Harvest;
use super::original::Original;
use super::view::View;
use super::{Job, Subject, Task, Turn, classpath, keeping};
use crate::secrets::Secrets;
use crate::{Ending, Error, Event, Generation, Progress, Seating, Staging, Tool, Viewing};

/// Below both, a copy for each run costs too little to mention.
const CHEAP_COPY: (u64, u64) = (100 << 20, 2000);
/// If the harness is away for longer, as after Ctrl-Z, the times are not the tool's.
pub(super) const LONGEST_ABSENCE: Duration = Duration::from_secs(2);
/// How often such a run is repeated. It may be the tool that stalls the machine.
const REPEATS: usize = 2;

/// A tool that is ready to make runs, any number side by side.
pub struct Entrant<'a> {
    pub(super) tool: &'a Tool,
    pub(super) original: Original,
    pub(super) secrets: Secrets,
    pub(super) view: Viewing,
    /// Folders that it must not read, beside its own results.
    pub(super) hidden: Vec<Utf8PathBuf>,
    /// From [`Tool::inferred_paths`].
    pub(super) inferred: Vec<Utf8PathBuf>,
    /// From [`Tool::jars_in_scripts`].
    pub(super) jars: Vec<Utf8PathBuf>,
    /// What each subject's paths lead to, found once for all its runs.
    referred: Mutex<HashMap<Vec<Utf8PathBuf>, Vec<Utf8PathBuf>>>,
    /// LockedTempDir on a folder that is used in place.
    _lock: Option<File>,
}

impl<'a> Entrant<'a> {
    /// Settles how a tool is run. Its views are made in the folder `work`, which must exist on the
    /// disk of its runs, and which is hidden from it.
    pub fn open(tool: &'a Tool, work: &Utf8Path, progress: Progress<'_>) -> Result<Self, Error> {
        Self::open_away(tool, work, work, progress)
    }

    /// Like [`Entrant::open`], for runs that the caller carries on to `home`. If that lies in the
    /// tool's folder, its views leave it out.
    pub fn open_away(
        tool: &'a Tool,
        work: &Utf8Path,
        home: &Utf8Path,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let settings = &tool.settings;
        let unmet = tool.unmet_settings();
        if !unmet.is_empty() {
            return Err(Error::Settings(unmet.join("\n")));
        }
        settings.usable_layers().require_protection()?;
        let mut entrant = Self {
            tool,
            original: Original::survey(&tool.dir, work, home)?,
            secrets: Secrets::read(settings)?,
            view: settings.view,
            hidden: Vec::new(),
            inferred: tool.inferred_paths(),
            jars: tool.jars_in_scripts(),
            referred: Mutex::default(),
            _lock: (settings.view == Viewing::InPlace)
                .then(|| lock(&tool.dir))
                .transpose()?,
        };
        if entrant.view == Viewing::Overlay
            && let Err(obstacle) = entrant.try_overlay()
        {
            entrant.view = Viewing::Copy;
            about_copying(&entrant.original, &obstacle, progress);
        }
        if settings.trusts_wrapper() {
            progress(Event::Warning(&format!(
                "not enforced: what {} can reach, read and write is up to its wrapper, which runs uncontained",
                tool.name
            )));
        }
        Ok(entrant)
    }

    /// Keeps it from these folders, which must exist, even where they lie in one that it may read.
    #[must_use]
    pub fn hiding(mut self, hidden: &[Utf8PathBuf]) -> Self {
        let real = |path: &Utf8PathBuf| path.canonicalize_utf8().ok();
        let own = &self.tool.dir;
        self.hidden = hidden.iter().filter_map(real).collect();
        self.hidden
            .retain(|dir| !dir.starts_with(own) && !own.starts_with(dir));
        let is_hidden = |path: Utf8PathBuf| self.hidden.iter().any(|dir| path.starts_with(dir));
        self.jars.retain(|jar| !real(jar).is_some_and(is_hidden));
        self
    }

    /// Makes and publishes runs of one subject. A runtool gets them all, until it fails on one.
    pub fn run(&self, mut tasks: &[Task], turn: Turn<'_>) -> Result<Vec<Generation>, Error> {
        let mut records = Vec::new();
        let mut repeats = 0;
        while let Some(first) = tasks.first() {
            let made = self.process(tasks, turn, repeats < REPEATS)?;
            if made.is_empty() {
                repeats += 1;
                (turn.progress)(Event::Warning(&format!(
                    "{} is made again: the harness was suspended or starved, so its times would be wrong",
                    first.name()
                )));
            }
            tasks = &tasks[made.len()..];
            records.extend(made);
        }
        Ok(records)
    }

    /// Asks a runtool, with no class to follow, what its tests need, and keeps that in `kept`.
    pub fn ask_classpath(
        &self,
        subject: Subject,
        kept: &Utf8Path,
    ) -> Result<Vec<Utf8PathBuf>, Error> {
        let one = std::num::NonZeroUsize::MIN;
        let cores = Seating::new(one, self.tool.settings.cores, true)?.seat(&|_| ())?;
        let task = Task::new(subject, kept, 0);
        let staging = Staging::new(&self.original.results)?;
        let Job { view, account, .. } =
            Job::work(self, &task, &[], Turn::new(1, &cores), &staging)?;
        let refuse = |problem| {
            let runtool = self.original.dir.join("runtool");
            Error::input(
                runtool,
                format!("asked for its tests' class path, {problem}"),
            )
        };
        if account.ending() != Ending::Ok {
            let errors = account.errors.text();
            let said = errors
                .lines()
                .last()
                .map(|line| format!(" (it said: {line:.300})"));
            return Err(refuse(
                account
                    .failure
                    .map(|(_, detail)| detail)
                    .unwrap_or_default()
                    + &said.unwrap_or_default(),
            ));
        }
        // Measuring without one would blame the tool for tests that no longer compile.
        let resolved = classpath::resolve(&view, &account.classpath);
        if let Some(gone) = resolved.missing.first() {
            return Err(refuse(format!(
                "it names {gone}, which does not exist; put it back"
            )));
        }
        let mut harvest = self.harvest(kept.to_owned());
        harvest.allow(self.original.bytes, self.original.files);
        let entries = classpath::keep(&view, &resolved, &mut harvest, None)?;
        Ok(entries.into_iter().map(|entry| kept.join(entry)).collect())
    }

    /// The runs that one call of the driver made; none if they are `repeatable` and their times
    /// are unsound.
    fn process(
        &self,
        tasks: &[Task],
        turn: Turn<'_>,
        repeatable: bool,
    ) -> Result<Vec<Generation>, Error> {
        let first = &tasks[0];
        let staging = Staging::new(&self.original.results)?;
        // What a class is handed lies in the view from the start.
        let is_alone = |task: &Task| task.given.is_some() || task.mutants.is_some();
        let tasks = if tasks.iter().any(is_alone) {
            &tasks[..1]
        } else {
            tasks
        };
        let job = Job::work(self, first, tasks, turn, &staging)?;
        if repeatable && job.account.longest_absence > LONGEST_ABSENCE {
            return Ok(Vec::new());
        }
        turn.cores.confine(move || keeping::publish(job))
    }

    pub(super) fn harvest(&self, dir: Utf8PathBuf) -> Harvest {
        Harvest::new(dir, &self.tool.settings.limits, &self.secrets.mask)
    }

    pub(super) fn view(&self) -> Result<View<'_>, Error> {
        let has_secrets = !self.secrets.mask.is_empty();
        View::of(&self.original, self.view, &self.tool.settings, has_secrets)
    }

    /// All that it may read of a subject.
    pub(super) fn paths_of(&self, subject: &Subject) -> Vec<Utf8PathBuf> {
        let named = Vec::from_iter(subject.classpath.iter().chain([&subject.src]).cloned());
        let mut known = self.referred.lock().unwrap_or_else(PoisonError::into_inner);
        let referred = known
            .entry(named.clone())
            .or_insert_with_key(|named| tiltyard_jvm::indirect_entries(named));
        [named, subject.without_hidden(referred)].concat()
    }

    /// Whether an overlay works depends on bubblewrap, the kernel and both file systems.
    fn try_overlay(&self) -> Result<(), String> {
        let layers = self.tool.settings.usable_layers();
        if self.tool.settings.trusts_wrapper() {
            return Err("an uncontained wrapper cannot see an overlay".into());
        } else if !self.tool.settings.has_bubblewrap() {
            return Err("an overlay needs bubblewrap 0.11".into());
        }
        if let Some(foreign) = &self.original.foreign {
            return Err(format!(
                "{} belongs to another user or group",
                foreign.display()
            ));
        }
        let attempt = || {
            let view = self.view()?;
            let containment =
                view.furnish(Containment::new(layers, supervisor::Limits::default()))?;
            let command = Command::new("/bin/sh")
                .args(["-c", ": >temp/data/trial"])
                .dir(&view.at);
            Ok(command
                .contained(containment)
                .run(Duration::from_secs(60))?
                .ending)
        };
        match attempt() {
            Ok(supervisor::Ending::Exited(0)) => Ok(()),
            Ok(ending) => Err(format!("a shell that wrote in an overlay {ending}")),
            Err(Error::Process(supervisor::Error::Layer { problem, .. })) => Err(format!(
                "an overlay needs bubblewrap 0.11 and a local disk ({problem})"
            )),
            Err(other) => Err(other.to_string()),
        }
    }
}

fn lock(dir: &Utf8Path) -> Result<File, Error> {
    let folder = File::open(dir).at(dir)?;
    match folder.try_lock() {
        Err(std::fs::TryLockError::WouldBlock) => Err(Error::input(
            dir,
            "another harness is running this tool in place; wait for it",
        )),
        // Some network file systems cannot lock a folder.
        _ => Ok(folder),
    }
}

fn about_copying(original: &Original, obstacle: &str, progress: Progress<'_>) {
    let Original { bytes, files, .. } = *original;
    if bytes > CHEAP_COPY.0 || files > CHEAP_COPY.1 {
        progress(Event::Warning(&format!(
            "each run copies the tool's {} in {files} files, since {obstacle}",
            ByteSize(bytes)
        )));
    }
}
