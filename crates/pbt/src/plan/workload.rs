//! Finding a workload's folder, and reading its steps in any of ETNA's spellings.

use std::collections::HashMap;
use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};

use super::invocation::{Invocation, StepScope, Variables};
use crate::Error;
use crate::error::choices;
use crate::formats::steps::{Step, StepsFile, Tags};
use crate::json::JsonFile;
use crate::manifest::{self, Manifest};

const STEPS_FILES: [&str; 2] = ["steps.json", "config.json"];

#[derive(Debug)]
pub(crate) struct Workload {
    pub(crate) language: String,
    /// From the experiment's folder.
    pub(crate) relative: Utf8PathBuf,
    /// Where it is built and run.
    pub(crate) copy: Utf8PathBuf,
    steps: HashMap<Phase, Vec<LocatedStep>>,
    tags: Tags,
}

/// What a list of steps is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    Setup,
    Clean,
    Build,
    Solve,
    Sample,
    Test,
}

/// A step, with its file and its JSON pointer there for the sake of errors.
#[derive(Debug)]
struct LocatedStep {
    step: Step,
    file: Rc<JsonFile>,
    pointer: String,
}

impl Workload {
    pub(crate) fn read(
        experiment: &Utf8Path,
        relative: &Utf8Path,
        copies: &Utf8Path,
    ) -> Result<Self, Error> {
        let dir = experiment.join(relative);
        let parent = dir.parent().unwrap_or(&dir);
        let mut workload = Self {
            language: language_of(&dir)?,
            relative: relative.into(),
            copy: copies.join(relative),
            steps: HashMap::new(),
            tags: Tags::new(),
        };
        let paths: Vec<_> = [parent, &dir].into_iter().filter_map(steps_file).collect();
        if paths.is_empty() {
            return Err(Error::Request(format!(
                "{dir} has no steps.json; `tiltyard pbt template steps` prints one to start from"
            )));
        }
        for path in paths {
            workload.overlay(Rc::new(JsonFile::read(&path)?))?;
        }
        Ok(workload)
    }

    /// Replaces the steps of each phase that `file` has steps for.
    fn overlay(&mut self, file: Rc<JsonFile>) -> Result<(), Error> {
        let given: StepsFile = file.parse("steps")?;
        let capabilities = given.capabilities.unwrap_or_default();
        // Of two spellings of one phase, the later in this list wins.
        for (phase, key, steps) in [
            (Phase::Setup, "check_steps", given.check_steps),
            (Phase::Setup, "setup_steps", given.setup_steps),
            (Phase::Clean, "clean_steps", given.clean_steps),
            (Phase::Build, "build_steps", given.build_steps),
            (Phase::Solve, "run_step", given.run_step.map(|it| vec![it])),
            (Phase::Solve, "test_steps", given.test_steps),
            (Phase::Solve, "capabilities/solve", capabilities.solve),
            (Phase::Sample, "capabilities/sample", capabilities.sample),
            (Phase::Test, "capabilities/test", capabilities.test),
        ] {
            let Some(steps) = steps else { continue };
            let located = steps.into_iter().enumerate().map(|(at, step)| LocatedStep {
                step,
                file: Rc::clone(&file),
                pointer: match key {
                    "run_step" => format!("/{key}"),
                    _ => format!("/{key}/{at}"),
                },
            });
            self.steps.insert(phase, located.collect());
        }
        if let Some(tags) = given.tags {
            self.tags = tags;
        }
        Ok(())
    }

    pub(crate) fn has(&self, phase: Phase) -> bool {
        self.steps.contains_key(&phase)
    }

    pub(crate) fn commands(
        &self,
        phase: Phase,
        variables: &Variables,
    ) -> Result<Vec<Invocation>, Error> {
        let mut variables = variables.clone();
        variables.insert("workload_path".into(), self.copy.to_string());
        let mut commands = Vec::new();
        for located in self.steps.get(&phase).into_iter().flatten() {
            let scope = StepScope {
                file: &located.file,
                tags: &self.tags,
                variables: &variables,
                dir: &self.copy,
            };
            commands.extend(scope.resolve(&located.step, &located.pointer)?);
        }
        Ok(commands)
    }
}

pub(super) fn steps_file(dir: &Utf8Path) -> Option<Utf8PathBuf> {
    let mut paths = STEPS_FILES.iter().map(|name| dir.join(name));
    paths.find(|path| path.is_file())
}

fn language_of(dir: &Utf8Path) -> Result<String, Error> {
    let folder = Some(parent_name(dir)).filter(|&name| name != "workloads");
    let stated = Manifest::read(dir)?.language;
    Ok(stated.unwrap_or(folder.unwrap_or_default().into()))
}

fn parent_name(dir: &Utf8Path) -> &str {
    let name = dir.parent().and_then(Utf8Path::file_name);
    name.unwrap_or_default()
}

/// A workload's folder, from the experiment's. Late ETNA keeps them at any depth.
pub(crate) fn locate(
    experiment: &Utf8Path,
    language: Option<&str>,
    name: &str,
) -> Result<Utf8PathBuf, Error> {
    let walk = walkdir::WalkDir::new(experiment.join("workloads")).follow_links(true);
    let walk = walk.min_depth(1).max_depth(4).sort_by_file_name();
    let mut walk = walk.into_iter();
    let mut matches = Vec::new();
    let mut names = Vec::new();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else {
            continue;
        };
        let dir = Utf8Path::from_path(entry.path()).unwrap_or("".into());
        let own = dir.file_name().unwrap_or(".");
        let has_steps = steps_file(dir).is_some();
        let in_language = entry.depth() == 2;
        if own.starts_with('.')
            || (has_steps && entry.depth() > 1)
            || dir.join(manifest::FILE).exists()
        {
            walk.skip_current_dir();
        }
        if own.starts_with('.') || !(has_steps || in_language) {
            continue;
        }
        let relative = dir.strip_prefix(experiment).unwrap_or(dir);
        let full_name = relative.strip_prefix("workloads").unwrap_or(relative);
        names.push(full_name.to_string());
        // A clone's folder is often not named as the workload is. A broken manifest is reported
        // only if its folder is the one asked for.
        let stated_name = Manifest::read(dir).ok().and_then(|manifest| manifest.name);
        if !own.eq_ignore_ascii_case(name) && stated_name.as_deref() != Some(name) {
            continue;
        }
        let folder = parent_name(dir);
        let stated = language_of(dir)?;
        let fits = |it: &str| it.eq_ignore_ascii_case(folder) || it.eq_ignore_ascii_case(&stated);
        if stated.is_empty() || language.is_none_or(fits) {
            let runnable = has_steps || dir.parent().and_then(steps_file).is_some();
            let in_other_folder = language.is_some_and(|language| language != folder);
            // The best match is the one with the least of these flaws, in this order.
            let flaws = (!runnable, own != name, in_other_folder);
            matches.push((flaws, relative.to_owned()));
        }
    }
    matches.sort();
    match &matches[..] {
        [] => {
            let wanted = language.map_or(name.into(), |language| format!("{language}/{name}"));
            let known = choices(&wanted, names.iter().map(String::as_str));
            Err(Error::Request(format!(
                "workloads/ has no workload {wanted}; {known}"
            )))
        }
        [(first, one), (second, other), ..] if first == second => Err(Error::Request(format!(
            "`{name}` is both {one} and {other}; say which with `language`"
        ))),
        [(_, best), ..] => Ok(best.clone()),
    }
}
