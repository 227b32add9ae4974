//! Reading a test description into a [`Plan`]: each entry's workloads, builds and tasks.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;

use super::invocation::Variables;
use super::model::WorkloadId;
use super::task::{self, EntryWorkloads};
use super::test::{Test, TestFile};
use super::workload::{self, Phase, Workload};
use super::{Build, Options, Plan, PlannedEntry, STORE, WORK, hashes, history};
use crate::formats::description::{Mode, TestEntry, WorkloadName};
use crate::manifest::Manifest;
use crate::store::record::program;
use crate::{Error, Mutations, git};

const MOST_TRIALS: f64 = 1e6;
const MOST_SECONDS: f64 = 1e9;

impl Plan {
    /// Reads `test` and all that it needs. It is a name in the experiment's `tests/`, a path, or
    /// a workload whose `etna.toml` lists its bugs.
    pub fn read(experiment: &Utf8Path, test: &str, options: Options) -> Result<Self, Error> {
        let Test { file, entries } = Test::read(experiment, test, &options)?;
        let dir = experiment.canonicalize_utf8().at(experiment)?;
        let folder_name = dir.file_name().unwrap_or_default();
        let plan = Self {
            name: Manifest::read(experiment)?
                .name
                .unwrap_or(folder_name.into()),
            commit: git::commit(&dir),
            store: (options.store.clone()).unwrap_or(dir.join(STORE)),
            copy: dir.join(WORK).join("copy"),
            experiment: dir,
            options,
            entries: Vec::new(),
            sources: BTreeMap::new(),
        };
        let mut reader = PlanReader {
            plan,
            file,
            workloads: HashMap::new(),
            source_hashes: HashMap::new(),
            task_params: HashMap::new(),
        };
        for entry in &entries {
            let entry = reader.entry(entry)?;
            reader.plan.entries.push(entry);
        }
        Ok(reader.plan)
    }
}

struct PlanReader {
    /// With the entries read so far.
    plan: Plan,
    file: TestFile,
    /// By language and name, as they were asked for.
    workloads: HashMap<(Option<String>, String), Rc<Workload>>,
    source_hashes: HashMap<Utf8PathBuf, String>,
    /// The hash of the `params` of each task so far.
    task_params: HashMap<String, String>,
}

impl PlanReader {
    /// An error on the line of a value of the entry being read. `key` is a JSON pointer within it.
    fn error_at(&self, key: &str, problem: impl Into<String>) -> Error {
        self.file
            .error_at(self.plan.entries.len(), key, problem.into())
    }

    /// Adds the line of `key` to an error that has no line yet.
    fn locate(&self, key: &str, error: Error) -> Error {
        match error {
            Error::Request(problem) => self.error_at(key, problem),
            located => located,
        }
    }

    fn entry(&mut self, given: &TestEntry) -> Result<PlannedEntry, Error> {
        if !(given.timeout > 0.0 && given.timeout <= MOST_SECONDS) {
            let problem = format!("`timeout` must be seconds, above 0 and at most {MOST_SECONDS}");
            return Err(self.error_at("timeout", problem));
        } else if given.trials.fract() != 0.0 || !(0.0..=MOST_TRIALS).contains(&given.trials) {
            let problem = format!("`trials` must be a whole number from 0 to {MOST_TRIALS}");
            return Err(self.error_at("trials", problem));
        }
        let workloads = self.entry_workloads(given)?;
        let mut params = given.params();
        params.extend(self.plan.options.params.clone());
        let params_hash = hashes::of_params(&params, &self.plan.options.env);
        if workloads.producer.is_some() {
            let path = workloads.runner.copy.to_string();
            params.insert("producer_workload_path".into(), path);
        }
        let under_test = workloads.checker.as_ref().unwrap_or(&workloads.runner);
        let mut builds = vec![self.build(under_test, &given.mutations, &params)?];
        if under_test.relative != workloads.runner.relative {
            // As in ETNA, a producer is the correct program, and an entry's own workload is not.
            let sources = self.sources(&workloads.runner)?;
            let mut own = given.mutations.clone();
            own.retain(|name| workloads.producer.is_none() && sources.has(name));
            builds.insert(0, self.build(&workloads.runner, &own, &params)?);
        }
        let cross = workloads.checker.is_some();
        let producer = workloads.producer.clone().unwrap_or_default();
        let languages = [&*workloads.owner.language, &producer.language];
        let mut entry = PlannedEntry {
            workload: workloads.owner.clone(),
            mutations: given.mutations.clone(),
            producer: workloads.producer.clone(),
            cross,
            program: program(languages, [&workloads.owner.name, &producer.name], cross),
            trials: given.trials as u32,
            timeout: given.timeout,
            source_hash: self.source_hash(&builds),
            params_hash,
            builds,
            tasks: Vec::new(),
        };
        for (at, fields) in given.tasks.iter().enumerate() {
            let task = task::read(&self.plan, &entry, &workloads, &params, fields);
            let key = format!("tasks/{at}");
            let task = task.map_err(|error| self.locate(&key, error))?;
            let identity = history::identity(&entry, &task);
            let earlier = self.task_params.insert(identity, entry.params_hash.clone());
            if earlier.is_some_and(|earlier| earlier != entry.params_hash) {
                return Err(self.error_at(&key, "an earlier entry has this task with other `params`, and their trials would count as the same; give it another `strategy`, or a field of its own"));
            }
            entry.tasks.push(task);
        }
        Ok(entry)
    }

    fn source_hash(&mut self, builds: &[Build]) -> String {
        let mut all = String::new();
        for Build { workload, .. } in builds {
            let known = self.source_hashes.entry(workload.clone());
            all += known.or_insert_with(|| hashes::of_source(&self.plan, workload));
        }
        hashes::digest(all)
    }

    /// Finds the workload that the entry names at `key`.
    fn named(
        &mut self,
        key: &str,
        language: Option<&str>,
        name: &str,
    ) -> Result<(Rc<Workload>, WorkloadId), Error> {
        let workload = self.workload(language, name);
        let workload = workload.map_err(|error| self.locate(key, error))?;
        let language = language.unwrap_or(&workload.language).to_owned();
        let name = name.to_owned();
        Ok((workload, WorkloadId { language, name }))
    }

    fn entry_workloads(&mut self, given: &TestEntry) -> Result<EntryWorkloads, Error> {
        match (given.mode(), &given.workload) {
            (Err(problem), _) => Err(self.error_at("mode", problem)),
            (Ok(Mode::Solve), None) => {
                Err(self.error_at("workload", "this entry needs a `workload`"))
            }
            (Ok(Mode::Solve), Some(name)) => {
                let (runner, owner) = self.named("workload", given.language.as_deref(), name)?;
                let explain = |error| match error {
                    Error::Request(why) => Error::Request(format!(
                        "cross mode checks with the workload's Rust version, but {why}"
                    )),
                    error => error,
                };
                let checker = given.cross.then(|| self.workload(Some("Rust"), name));
                let checker = checker.transpose().map_err(explain);
                Ok(EntryWorkloads {
                    runner,
                    checker: checker.map_err(|error| self.locate("cross", error))?,
                    owner,
                    producer: None,
                })
            }
            (Ok(Mode::Cross { producer, consumer }), _) => {
                let mut named = |key, workload| match workload {
                    WorkloadName::Name(name) => self.named(key, None, &name),
                    WorkloadName::WithLanguage { language, workload } => {
                        self.named(key, language.as_deref(), &workload)
                    }
                };
                let (runner, producer) = named("mode/Cross/producer", producer)?;
                let (checker, owner) = named("mode/Cross/consumer", consumer)?;
                Ok(EntryWorkloads {
                    runner,
                    checker: Some(checker),
                    owner,
                    producer: Some(producer),
                })
            }
        }
    }

    fn workload(&mut self, language: Option<&str>, name: &str) -> Result<Rc<Workload>, Error> {
        let key = (language.map(Into::into), name.into());
        if !self.workloads.contains_key(&key) {
            let experiment = &self.plan.experiment;
            let relative = workload::locate(experiment, language, name)?;
            let mut workload = Workload::read(experiment, &relative, &self.plan.copy)?;
            if let (Some(language), "") = (language, &*workload.language) {
                workload.language = language.into();
            }
            self.workloads.insert(key.clone(), Rc::new(workload));
        }
        Ok(Rc::clone(&self.workloads[&key]))
    }

    fn sources(&mut self, workload: &Workload) -> Result<&Mutations, Error> {
        if !self.plan.sources.contains_key(&workload.relative) {
            let dir = self.plan.experiment.join(&workload.relative);
            let language = Some(&*workload.language).filter(|name| !name.is_empty());
            let mut sources = Mutations::find(&dir, language).or_else(|error| match error {
                // A language whose comments we do not know can still run as it is.
                Error::Request(why) => Mutations::without_blocks(&dir, why),
                error => Err(error),
            })?;
            sources.reset()?;
            self.plan.sources.insert(workload.relative.clone(), sources);
        }
        Ok(&self.plan.sources[&workload.relative])
    }

    fn build(
        &mut self,
        workload: &Workload,
        mutations: &[String],
        params: &Variables,
    ) -> Result<Build, Error> {
        let mut sources = self.sources(workload)?.clone();
        for last in 0..mutations.len() {
            let switched = sources.set(&mutations[..=last]);
            switched.map_err(|error| self.locate(&format!("mutations/{last}"), error))?;
        }
        let mut build = Build {
            workload: workload.relative.clone(),
            mutations: mutations.into(),
            commands: Vec::new(),
        };
        build.mutations.sort();
        build.mutations.dedup();
        for phase in [Phase::Setup, Phase::Clean, Phase::Build] {
            build.commands.extend(workload.commands(phase, params)?);
        }
        Ok(build)
    }
}
