//! From an entry of a test description to its workloads and their builds.

use std::collections::HashMap;
use std::rc::Rc;

use camino::Utf8PathBuf;

use super::invocation::Variables;
use super::task::{self, Cast};
use super::workload::{self, Workload};
use super::{Build, Entry, Plan, resume, version};
use crate::formats::description::{self, Mode};
use crate::json::Document;
use crate::{Error, Mutations};

const MOST_TRIALS: f64 = 1e6;
const MOST_SECONDS: f64 = 1e9;

pub(super) fn read_all(plan: &mut Plan, document: &Document) -> Result<(), Error> {
    let entries: Vec<description::Entry> = document.parse("test")?;
    let mut reader = Reader {
        plan,
        document,
        index: 0,
        workloads: HashMap::new(),
        source_hashes: HashMap::new(),
        task_params: HashMap::new(),
    };
    for (index, entry) in entries.iter().enumerate() {
        reader.index = index;
        let entry = reader.entry(entry)?;
        reader.plan.entries.push(entry);
    }
    Ok(())
}

struct Reader<'a> {
    plan: &'a mut Plan,
    document: &'a Document,
    index: usize,
    /// By language and name, as they were asked for.
    workloads: HashMap<(Option<String>, String), Rc<Workload>>,
    source_hashes: HashMap<Utf8PathBuf, String>,
    /// The hash of the `params` of each task so far.
    task_params: HashMap<String, String>,
}

impl Reader<'_> {
    /// Puts the line of one of the entry's values on an error that has none.
    fn blame(&self, route: &str, error: Error) -> Error {
        let Error::Request(problem) = error else {
            return error;
        };
        let route = format!("{}.{route}", self.index);
        (self.document).complain(&route.split('.').collect::<Vec<_>>(), problem)
    }

    fn refuse<T>(&self, route: &str, problem: impl Into<String>) -> Result<T, Error> {
        Err(self.blame(route, Error::Request(problem.into())))
    }

    fn entry(&mut self, given: &description::Entry) -> Result<Entry, Error> {
        if !(given.timeout > 0.0 && given.timeout <= MOST_SECONDS) {
            return self.refuse(
                "timeout",
                format!("`timeout` must be seconds, above 0 and at most {MOST_SECONDS}"),
            );
        } else if given.trials.fract() != 0.0 || !(0.0..=MOST_TRIALS).contains(&given.trials) {
            return self.refuse(
                "trials",
                format!("`trials` must be a whole number from 0 to {MOST_TRIALS}"),
            );
        }
        let cast = self.cast(given)?;
        let mut params = given.params();
        params.extend(self.plan.options.params.clone());
        let params_hash = version::of_params(&params, &self.plan.options.env);
        if cast.producer.is_some() {
            params.insert(
                "producer_workload_path".into(),
                cast.runner.copy.to_string(),
            );
        }
        let subject = cast.checker.as_ref().unwrap_or(&cast.runner);
        let mut builds = vec![self.build(subject, &given.mutations, &params)?];
        if subject.relative != cast.runner.relative {
            // As in ETNA, a producer is the correct program, and an entry's own workload is not.
            let sources = self.sources(&cast.runner)?;
            let mut own = given.mutations.clone();
            own.retain(|name| cast.producer.is_none() && sources.has(name));
            builds.insert(0, self.build(&cast.runner, &own, &params)?);
        }
        let mut entry = Entry {
            language: cast.owner.0.clone(),
            workload: cast.owner.1.clone(),
            mutations: given.mutations.clone(),
            producer: cast.producer.clone(),
            cross: cast.checker.is_some(),
            trials: given.trials as u32,
            timeout: given.timeout,
            source: self.source_hash(&builds),
            params: params_hash,
            builds,
            tasks: Vec::new(),
        };
        for (at, fields) in given.tasks.iter().enumerate() {
            let task = task::read(self.plan, &entry, &cast, &params, fields);
            let route = format!("tasks.{at}");
            let task = task.map_err(|error| self.blame(&route, error))?;
            let earlier = self
                .task_params
                .insert(resume::identity(&entry, &task), entry.params.clone());
            if earlier.is_some_and(|earlier| earlier != entry.params) {
                return self.refuse(&route, "an earlier entry has this task with other `params`, and their trials would count as the same; give it another `strategy`, or a field of its own");
            }
            entry.tasks.push(task);
        }
        Ok(entry)
    }

    fn source_hash(&mut self, builds: &[Build]) -> String {
        let mut all = String::new();
        for Build { workload, .. } in builds {
            let known = self.source_hashes.entry(workload.clone());
            all += known.or_insert_with(|| version::of_source(self.plan, workload));
        }
        version::digest(all)
    }

    fn cast(&mut self, given: &description::Entry) -> Result<Cast, Error> {
        let mut named = |route: &str, (language, name): (Option<&str>, &str)| {
            let workload = self.workload(language, name);
            let workload = workload.map_err(|error| self.blame(route, error))?;
            let label = (
                language.unwrap_or(&workload.language).to_owned(),
                name.to_owned(),
            );
            Ok::<_, Error>((workload, label))
        };
        match (given.mode(), &given.workload) {
            (Err(problem), _) => self.refuse("mode", problem),
            (Ok(Mode::Solve), None) => self.refuse("workload", "this entry needs a `workload`"),
            (Ok(Mode::Solve), Some(name)) => {
                let (runner, owner) = named("workload", (given.language.as_deref(), name))?;
                let explain = |error| match error {
                    Error::Request(why) => Error::Request(format!(
                        "cross mode checks with the workload's Rust version, but {why}"
                    )),
                    error => error,
                };
                let checker = given.cross.then(|| self.workload(Some("Rust"), name));
                let checker = checker.transpose().map_err(explain);
                Ok(Cast {
                    runner,
                    checker: checker.map_err(|error| self.blame("cross", error))?,
                    owner,
                    producer: None,
                })
            }
            (Ok(Mode::Cross { producer, consumer }), _) => {
                let (runner, producer) = named("mode.Cross.producer", producer.parts())?;
                let (checker, owner) = named("mode.Cross.consumer", consumer.parts())?;
                Ok(Cast {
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
            let Plan {
                experiment, copy, ..
            } = &*self.plan;
            let mut workload = Workload::read(
                experiment,
                &workload::locate(experiment, language, name)?,
                copy,
            )?;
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
                Error::Request(why) => Ok(Mutations::unreadable(&dir, why)),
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
            switched.map_err(|error| self.blame(&format!("mutations.{last}"), error))?;
        }
        let mut build = Build {
            workload: workload.relative.clone(),
            mutations: mutations.into(),
            commands: Vec::new(),
        };
        build.mutations.sort();
        build.mutations.dedup();
        for steps in [&workload.setup, &workload.clean, &workload.build] {
            build
                .commands
                .extend(workload.resolve(steps.as_ref(), params)?);
        }
        Ok(build)
    }
}
