//! A tool that is ready to run, and the making of single runs. Whoever calls decides when and where.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jvm::Jdk;
use tiltyard_protocol::Subject;
use tiltyard_supervisor::{self as supervisor, Command, Containment, Cores, Enforcement, Layer};

use super::classpath::Resolved;
use super::conversation::{Conversation, Listener};
use super::harvest::Harvest;
use super::original::Original;
use super::record::{self, Terms};
use super::view::{DATA, View};
use super::{Ending, Generation, Settings, Viewing, classpath};
use crate::benchmarks::Benchmark;
use crate::error::At;
use crate::results::{self, GENERATED, Run, TESTS};
use crate::staging::Staging;
use crate::{Error, Event, Progress, files};

/// If the harness is away for longer, as after Ctrl-Z, the times are not the tool's.
const LONGEST_ABSENCE: Duration = Duration::from_secs(2);
/// How often such a run is repeated. It may be the tool that stalls the machine.
const REPEATS: usize = 2;

pub(crate) struct Entrant<'a> {
    original: Original,
    settings: &'a Settings,
    jdk: &'a Jdk,
    view: Viewing,
    /// Folders that it must not read, beside its own results.
    hidden: Vec<Utf8PathBuf>,
    /// Held on a folder that is used in place.
    _lock: Option<File>,
}

/// One run to make.
pub(crate) struct Task<'a> {
    pub(crate) benchmark: &'a Benchmark,
    pub(crate) run: Run,
    pub(crate) seed: u32,
}

/// What some runs share.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    pub(crate) budget: u32,
    pub(crate) cores: &'a Cores,
    pub(crate) progress: Progress<'a>,
    pub(crate) listener: Listener<'a>,
}

/// A class that a process was set.
struct Answer {
    harvest: Harvest,
    time: Duration,
}

impl<'a> Entrant<'a> {
    /// Settles how the tool in `dir` is run. Its views are made in `results`, which must exist.
    pub(crate) fn open(
        dir: &Utf8Path,
        results: &Utf8Path,
        settings: &'a Settings,
        jdk: &'a Jdk,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let mut entrant = Self {
            original: Original::survey(dir, results)?,
            settings,
            jdk,
            view: settings.view,
            hidden: Vec::new(),
            _lock: (settings.view == Viewing::InPlace)
                .then(|| lock(dir))
                .transpose()?,
        };
        if entrant.view == Viewing::Overlay
            && let Err(obstacle) = entrant.try_overlay()
        {
            entrant.view = Viewing::Copy;
            super::warnings::about_copying(&entrant.original, &obstacle, progress);
        }
        Ok(entrant)
    }

    /// Shows it these folders as empty, where there is a sandbox.
    pub(crate) fn hiding(self, hidden: &[Utf8PathBuf]) -> Self {
        Self {
            hidden: hidden.to_vec(),
            ..self
        }
    }

    /// Makes and publishes runs of one subject. One process gets them all, until it fails on one.
    pub(crate) fn run(
        &self,
        mut tasks: &[Task<'_>],
        turn: Turn<'_>,
    ) -> Result<Vec<Generation>, Error> {
        let (mut records, mut repeats) = (Vec::new(), 0);
        while let Some(first) = tasks.first() {
            let made = self.process(tasks, turn, repeats < REPEATS)?;
            if made.is_empty() {
                repeats += 1;
                (turn.progress)(Event::Warning(&format!(
                    "{} is made again: the harness was suspended or starved, so its times would be wrong",
                    first.run.name()
                )));
            }
            tasks = &tasks[made.len()..];
            records.extend(made);
        }
        Ok(records)
    }

    /// Asks, with no class to follow, what the tool's tests need, and keeps that in `kept`.
    pub(crate) fn ask_classpath(
        &self,
        benchmark: &Benchmark,
        kept: &Utf8Path,
    ) -> Result<Vec<Utf8PathBuf>, Error> {
        let mut view = self.view()?;
        let (mut conversation, _) = self.start(&mut view, benchmark, 0, 0, &[], &|_, _, _| ())?;
        conversation.prepare()?;
        let account = conversation.end()?;
        let refuse = |problem| {
            let runtool = self.original.dir.join("runtool");
            Error::input(
                runtool,
                format!("asked for its tests' class path, {problem}"),
            )
        };
        if account.ending != Ending::Ok {
            let said = account
                .errors
                .lines()
                .last()
                .map(|line| format!(" (it said: {line:.300})"));
            return Err(refuse(
                account.detail.unwrap_or_default() + &said.unwrap_or_default(),
            ));
        }
        // Measuring without one would blame the tool for tests that no longer compile.
        let resolved = classpath::resolve(&view, &account.classpath);
        if let Some(gone) = resolved.missing.first() {
            return Err(refuse(format!(
                "it names {gone}, which does not exist; put it back"
            )));
        }
        let mut harvest = Harvest::new(kept.to_owned(), &self.settings.limits);
        harvest.allow(self.original.bytes, self.original.files);
        let entries = classpath::keep(&view, &resolved, &mut harvest, None)?;
        Ok(entries.into_iter().map(|entry| kept.join(entry)).collect())
    }

    /// The runs that one process made; none if they are `repeatable` and their times are unsound.
    fn process(
        &self,
        tasks: &[Task<'_>],
        turn: Turn<'_>,
        repeatable: bool,
    ) -> Result<Vec<Generation>, Error> {
        let Turn {
            cores, listener, ..
        } = turn;
        let Task {
            benchmark, seed, ..
        } = tasks[0];
        let staging = Staging::new(&self.original.results)?;
        let mut view = cores.confine(|| self.view())?;
        let (mut conversation, containment) = self.start(
            &mut view,
            benchmark,
            tasks.len(),
            seed,
            cores.numbers(),
            listener,
        )?;
        let preparation = conversation.prepare()?;
        let mut answers = Vec::new();
        for task in tasks {
            let time = conversation.challenge(&task.benchmark.class, turn.budget)?;
            let mut harvest = Harvest::new(staging.dir(&task.run.name())?, &self.settings.limits);
            // At once, or a tool could say READY early and go on writing.
            let answered = conversation.if_answered(|| {
                cores.confine(|| harvest.folder(&view.root, TESTS))?;
                if answers.len() + 1 < tasks.len() {
                    view.empty_tests()
                } else {
                    Ok(())
                }
            })?;
            answers.push(Answer { harvest, time });
            if !answered {
                break;
            }
        }
        let account = conversation.end()?;
        if repeatable && account.longest_absence > LONGEST_ABSENCE {
            return Ok(Vec::new());
        }

        let terms = Terms {
            view: self.view,
            late: self.settings.late,
            limits: self.settings.limits,
            cores: cores.numbers().to_vec(),
            cores_shared: cores.are_shared(),
            classes_in_process: answers.len(),
            containment,
        };
        cores.confine(move || {
            let resolved = classpath::resolve(&view, &account.classpath);
            let mut records = Vec::new();
            for (task, Answer { mut harvest, time }) in tasks.iter().zip(answers) {
                let is_last = records.len() + 1 == terms.classes_in_process;
                let ending = if is_last { account.ending } else { Ending::Ok };
                if account.ending == Ending::Disk {
                    harvest.salvage();
                }
                let extra_classpath = self.keep(&view, &resolved, ending, &mut harvest)?;
                let record = Generation {
                    format: record::FORMAT,
                    class: task.benchmark.class.clone(),
                    ending,
                    detail: account.detail.clone().filter(|_| is_last),
                    preparation_ms: preparation.as_millis() as i64,
                    generation_ms: time.as_millis() as i64,
                    cpu_ms: account.cpu.map(|cpu| cpu.as_millis() as u64),
                    peak_memory_bytes: account.peak_memory,
                    harness_absent_ms: (account.longest_absence > LONGEST_ABSENCE)
                        .then_some(account.longest_absence.as_millis() as u64),
                    seed,
                    extra_classpath,
                    missing_classpath: resolved.missing.clone(),
                    left_out: harvest.left_out,
                    java_home: self.jdk.home().to_owned(),
                    node: results::node(),
                    network: self.settings.network,
                    terms: Some(terms.clone()),
                };
                let made = &harvest.dir;
                files::write(&made.join("log.txt"), &account.log)?;
                files::write(&made.join(record::ERRORS), &account.errors)?;
                record.finish(made)?;
                staging.publish(made, &task.run.dir, GENERATED)?;
                records.push(record);
            }
            Ok(records)
        })
    }

    /// Keeps what an ended process left, most needed first, and returns its extra class path.
    fn keep(
        &self,
        view: &View<'_>,
        resolved: &Resolved,
        ending: Ending,
        harvest: &mut Harvest,
    ) -> Result<Vec<Utf8PathBuf>, Error> {
        if ending != Ending::Ok {
            harvest.folder(&view.root, TESTS)?;
        }
        // The tool's own jars are no part of what it wrote.
        let mut extra = Harvest::new(harvest.dir.clone(), &self.settings.limits);
        extra.allow(self.original.bytes, self.original.files);
        let entries = classpath::keep(view, resolved, &mut extra, Some(&self.original.results))?;
        extra.flush()?;
        harvest.left_out.append(&mut extra.left_out);
        view.keep_written(harvest)?;
        harvest.folder(&view.root, DATA)?;
        harvest.flush()?;
        Ok(entries)
    }

    fn view(&self) -> Result<View<'_>, Error> {
        View::of(
            &self.original,
            self.view,
            self.settings.layers.has(Layer::Bubblewrap),
        )
    }

    fn start<'c>(
        &'c self,
        view: &mut View<'_>,
        benchmark: &Benchmark,
        classes: usize,
        seed: u32,
        cores: &[usize],
        listener: Listener<'c>,
    ) -> Result<(Conversation<'c>, Enforcement), Error> {
        let Self { settings, jdk, .. } = *self;
        let subject = Subject::new(
            benchmark.src.clone(),
            benchmark.bin.clone(),
            benchmark.full_classpath(),
        );
        let inherited = std::env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".into());
        let path = format!("{}/bin:{inherited}", jdk.home());
        let programs = path.split(':').map(Utf8Path::new);
        let programs =
            programs.filter(|dir| dir.is_absolute() && !dir.starts_with(&self.original.dir));
        let containment = Containment::new(settings.layers, settings.limits)
            .cores(cores)
            .network(settings.network);
        let tool = &self.original.dir;
        let secret = (self.hidden.iter().chain(&benchmark.faulty))
            .filter(|dir| !subject.classpath.contains(dir))
            .filter_map(|dir| dir.canonicalize_utf8().ok())
            .filter(|dir| dir.is_dir() && !dir.starts_with(tool) && !tool.starts_with(dir));
        let containment = secret.fold(containment, Containment::hidden);
        let containment = programs
            .chain(
                subject
                    .classpath
                    .iter()
                    .chain([&subject.src])
                    .map(Utf8PathBuf::as_path),
            )
            .fold(view.furnish(containment)?, Containment::read_only);
        let enforcement = containment.enforcement();
        let command = Command::new(view.at.join("runtool"))
            .dir(&view.at)
            .env("HOME", &view.at)
            .env("TMPDIR", &view.tmp_at)
            .env("JAVA_HOME", jdk.home())
            .env("PATH", &path)
            .env("LANG", "C.UTF-8")
            .env("TILTYARD_SEED", seed.to_string())
            .output_limit(settings.output_bytes)
            .contained(containment);
        let mut conversation =
            Conversation::start(&command, &subject, classes, settings, listener)?;
        if let Some(overlay) = conversation.take_overlay() {
            view.look_through(overlay);
        }
        Ok((conversation, enforcement))
    }

    /// Whether an overlay works depends on bubblewrap, the kernel and both file systems.
    fn try_overlay(&self) -> Result<(), String> {
        let Settings { layers, .. } = *self.settings;
        if !layers.has(Layer::Bubblewrap) {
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

pub(crate) fn check_runtool(dir: &Utf8Path) -> Result<(), Error> {
    let runtool = dir.join("runtool");
    match runtool.metadata() {
        Ok(about) if about.is_file() && about.permissions().mode() & 0o111 != 0 => Ok(()),
        Ok(about) if about.is_file() => Err(Error::input(
            runtool,
            "it is not executable; run `chmod +x` on it",
        )),
        _ => Err(Error::input(
            dir,
            "there is no `runtool` here; use a tool's folder, or make one with `tiltyard init tool`",
        )),
    }
}
