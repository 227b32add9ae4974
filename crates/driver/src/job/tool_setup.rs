//! What is worked out once for all the runs of a tool: how it sees its folder, and what it may read.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytesize::ByteSize;
use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::Lock;
use tiltyard_results::{Event, Progress, ViewKind};
use tiltyard_supervisor::{self as supervisor, Command, Containment};

use crate::secrets::Secrets;
use crate::view::collector::Collector;
use crate::view::inputs::RunInputs;
use crate::view::run_view::RunView;
use crate::view::tool_folder::ToolFolder;
use crate::{Error, RunResources, Subject, Tool, gpus};

/// A smaller folder is copied for each run without a warning.
const CHEAP_COPY_BYTES: u64 = 100 << 20;
const CHEAP_COPY_FILES: u64 = 2000;

pub(crate) struct ToolSetup<'a> {
    pub(crate) tool: &'a Tool,
    pub(crate) folder: ToolFolder,
    pub(crate) secrets: Secrets,
    pub(crate) view_kind: ViewKind,
    /// Folders that the tool must not read, beside its own results.
    hidden: Vec<Utf8PathBuf>,
    /// From [`Tool::inferred_paths`].
    inferred: Vec<Utf8PathBuf>,
    /// From [`Tool::jars_in_scripts`].
    jars: Vec<Utf8PathBuf>,
    /// For each subject's paths, the other files that their links and jar manifests lead to.
    referred: Mutex<HashMap<Vec<Utf8PathBuf>, Vec<Utf8PathBuf>>>,
    /// Held on a folder that is used in place.
    _lock: Option<Lock>,
}

impl<'a> ToolSetup<'a> {
    /// `work` is where views and runs are made, and `home` where the runs end up.
    pub(crate) fn new(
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
        let lock = || {
            let busy = "another Tiltyard is running this tool in place; wait for it";
            Lock::try_take(&tool.dir, Duration::ZERO)?.ok_or_else(|| Error::input(&tool.dir, busy))
        };
        let is_in_place = settings.view == ViewKind::InPlace;
        let mut setup = Self {
            tool,
            folder: ToolFolder::survey(&tool.dir, work, home)?,
            secrets: Secrets::read(settings)?,
            view_kind: settings.view,
            hidden: Vec::new(),
            inferred: tool.inferred_paths(),
            jars: tool.jars_in_scripts(),
            referred: Mutex::default(),
            _lock: is_in_place.then(lock).transpose()?,
        };
        if setup.view_kind == ViewKind::Overlay
            && let Err(obstacle) = setup.try_overlay()
        {
            setup.view_kind = ViewKind::Copy;
            let ToolFolder { bytes, files, .. } = setup.folder;
            if bytes > CHEAP_COPY_BYTES || files > CHEAP_COPY_FILES {
                progress(Event::Warning(&format!(
                    "each run copies the tool's {} in {files} files, since {obstacle}",
                    ByteSize(bytes)
                )));
            }
        }
        if settings.trusts_wrapper() {
            progress(Event::Warning(&format!(
                "not enforced: what {} can reach, read and write is up to its wrapper, which runs uncontained",
                tool.name
            )));
        }
        Ok(setup)
    }

    /// Keeps the tool from `folders`, except those that hold its own folder or lie in it.
    pub(crate) fn hide(&mut self, folders: &[Utf8PathBuf]) {
        let real = |path: &Utf8PathBuf| path.canonicalize_utf8().ok();
        let own = &self.tool.dir;
        self.hidden = folders.iter().filter_map(real).collect();
        self.hidden
            .retain(|dir| !dir.starts_with(own) && !own.starts_with(dir));
        let is_hidden = |path: Utf8PathBuf| self.hidden.iter().any(|dir| path.starts_with(dir));
        self.jars.retain(|jar| !real(jar).is_some_and(is_hidden));
    }

    /// All that the tool is kept from, whatever its subject: results, other tools and stored suites.
    pub(crate) fn out_of_sight(&self) -> Result<Vec<Utf8PathBuf>, Error> {
        let mut folders = self.folder.result_folders()?;
        folders.push(self.folder.results.clone());
        folders.extend_from_slice(&self.hidden);
        Ok(folders)
    }

    /// Copies what a run left into the folder `dir`.
    pub(crate) fn collector(&self, dir: Utf8PathBuf) -> Collector {
        Collector::new(dir, &self.tool.settings.limits, &self.secrets.mask)
    }

    /// Like [`ToolSetup::collector`] for a class path, with room for the tool's own jars on top.
    pub(crate) fn classpath_collector(&self, dir: Utf8PathBuf) -> Collector {
        let mut collector = self.collector(dir);
        collector.allow(self.folder.bytes, self.folder.files);
        collector
    }

    /// A fresh view of the tool's folder.
    pub(crate) fn view(&self) -> Result<RunView<'_>, Error> {
        let settings = &self.tool.settings;
        let has_secrets = !self.secrets.mask.is_empty();
        RunView::of(&self.folder, self.view_kind, settings, has_secrets)
    }

    /// The sandbox of one run's programs.
    pub(crate) fn containment(
        &self,
        view: &RunView<'_>,
        subject: &Subject,
        inputs: &RunInputs,
        resources: &RunResources,
    ) -> Result<Containment, Error> {
        let mut containment = self.tool.containment().cores(resources.cores.numbers());
        containment = self.hidden.iter().fold(containment, Containment::hidden);
        if !resources.gpus.is_empty() {
            let devices = gpus::device_files();
            containment = devices.iter().fold(containment, Containment::device);
        }
        let given = inputs.given_classpath.iter();
        let given_outside = given.filter(|entry| !entry.starts_with(&view.at));
        let mut readable = self.paths_of(subject);
        readable.extend(subject.without_hidden(&self.inferred));
        readable.extend(subject.without_hidden(&self.jars));
        readable.extend(given_outside.chain(&self.tool.settings.mounts).cloned());
        containment = view.grant_access(containment)?;
        Ok(readable.iter().fold(containment, Containment::read_only))
    }

    /// All that the tool may read of a subject.
    fn paths_of(&self, subject: &Subject) -> Vec<Utf8PathBuf> {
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
        if let Some(foreign) = &self.folder.foreign {
            let path = foreign.display();
            return Err(format!("{path} belongs to another user or group"));
        }
        let attempt = || {
            let view = self.view()?;
            let containment =
                view.grant_access(Containment::new(layers, supervisor::Limits::default()))?;
            let shell = Command::new("/bin/sh").args(["-c", ": >temp/data/trial"]);
            let shell = shell.dir(&view.at).contained(containment);
            Ok(shell.run(Duration::from_secs(60))?.ending)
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
