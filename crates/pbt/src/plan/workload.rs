//! A workload: where it is, its steps in whatever spelling, and its mutations.

use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};

use super::invocation::{Invocation, Scope, Variables};
use crate::error::choices;
use crate::formats::steps::{Step, StepsFile, Tags};
use crate::json::Document;
use crate::{Error, files};

const STEPS_FILES: [&str; 2] = ["steps.json", "config.json"];

#[derive(Debug)]
pub(crate) struct Workload {
    pub(crate) language: String,
    /// From the experiment's folder.
    pub(crate) relative: Utf8PathBuf,
    /// Where it is built and run.
    pub(crate) copy: Utf8PathBuf,
    pub(crate) setup: Option<Steps>,
    pub(crate) clean: Option<Steps>,
    pub(crate) build: Option<Steps>,
    pub(crate) solve: Option<Steps>,
    pub(crate) sample: Option<Steps>,
    pub(crate) test: Option<Steps>,
    tags: Tags,
}

/// Some steps, each with its route in the file that they came from.
#[derive(Debug)]
pub(crate) struct Steps {
    document: Rc<Document>,
    steps: Vec<(Step, Vec<String>)>,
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
            setup: None,
            clean: None,
            build: None,
            solve: None,
            sample: None,
            test: None,
            tags: Tags::new(),
        };
        let paths: Vec<_> = [parent, &dir].into_iter().filter_map(steps_file).collect();
        if paths.is_empty() {
            return Err(Error::Request(format!(
                "{dir} has no steps.json; `tiltyard pbt template steps` prints one to start from"
            )));
        }
        for path in paths {
            workload.overlay(Rc::new(Document::read(&path)?))?;
        }
        Ok(workload)
    }

    fn overlay(&mut self, document: Rc<Document>) -> Result<(), Error> {
        let file: StepsFile = document.parse("steps")?;
        let list = |route: &str, steps: Option<Vec<Step>>| {
            let route = |at: usize| {
                route
                    .split('.')
                    .map(Into::into)
                    .chain([at.to_string()])
                    .collect()
            };
            let steps = steps?.into_iter().enumerate();
            Some(Steps {
                document: Rc::clone(&document),
                steps: steps.map(|(at, step)| (step, route(at))).collect(),
            })
        };
        let run_step = file.run_step.map(|step| Steps {
            document: Rc::clone(&document),
            steps: vec![(step, vec!["run_step".into()])],
        });
        let capabilities = file.capabilities.unwrap_or_default();
        let setup = list("setup_steps", file.setup_steps).or(list("check_steps", file.check_steps));
        let solve =
            list("capabilities.solve", capabilities.solve).or(list("test_steps", file.test_steps));
        for (kept, own) in [
            (&mut self.setup, setup),
            (&mut self.clean, list("clean_steps", file.clean_steps)),
            (&mut self.build, list("build_steps", file.build_steps)),
            (&mut self.solve, solve.or(run_step)),
            (
                &mut self.sample,
                list("capabilities.sample", capabilities.sample),
            ),
            (&mut self.test, list("capabilities.test", capabilities.test)),
        ] {
            *kept = own.or(kept.take());
        }
        if let Some(tags) = file.tags {
            self.tags = tags;
        }
        Ok(())
    }

    pub(crate) fn resolve(
        &self,
        steps: Option<&Steps>,
        variables: &Variables,
    ) -> Result<Vec<Invocation>, Error> {
        let Some(Steps { document, steps }) = steps else {
            return Ok(Vec::new());
        };
        let mut variables = variables.clone();
        variables.insert("workload_path".into(), self.copy.to_string());
        let scope = Scope {
            document,
            tags: &self.tags,
            variables: &variables,
            dir: &self.copy,
        };
        let mut commands = Vec::new();
        for (step, route) in steps {
            commands.extend(scope.resolve(step, route.clone())?);
        }
        Ok(commands)
    }
}

pub(super) fn steps_file(dir: &Utf8Path) -> Option<Utf8PathBuf> {
    STEPS_FILES
        .map(|name| dir.join(name))
        .into_iter()
        .find(|path| path.is_file())
}

fn language_of(dir: &Utf8Path) -> Result<String, Error> {
    let folder = dir
        .parent()
        .and_then(Utf8Path::file_name)
        .filter(|&name| name != "workloads");
    Ok(files::manifest(dir, "language")?
        .or(folder.map(Into::into))
        .unwrap_or_default())
}

/// A workload's folder, from the experiment's. Late ETNA keeps them at any depth.
pub(crate) fn locate(
    experiment: &Utf8Path,
    language: Option<&str>,
    name: &str,
) -> Result<Utf8PathBuf, Error> {
    let walk = walkdir::WalkDir::new(experiment.join("workloads")).follow_links(true);
    let mut walk = walk
        .min_depth(1)
        .max_depth(4)
        .sort_by_file_name()
        .into_iter();
    let (mut places, mut names) = (Vec::new(), Vec::new());
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else {
            continue;
        };
        let dir = Utf8Path::from_path(entry.path()).unwrap_or("".into());
        let own = dir.file_name().unwrap_or(".");
        let (has_steps, in_language) = (steps_file(dir).is_some(), entry.depth() == 2);
        if own.starts_with('.')
            || (has_steps && entry.depth() > 1)
            || dir.join("etna.toml").exists()
        {
            walk.skip_current_dir();
        }
        if own.starts_with('.') || !(has_steps || in_language) {
            continue;
        }
        let relative = dir.strip_prefix(experiment).unwrap_or(dir);
        names.push(
            relative
                .strip_prefix("workloads")
                .unwrap_or(relative)
                .to_string(),
        );
        if own.eq_ignore_ascii_case(name) {
            let folder = dir
                .parent()
                .and_then(Utf8Path::file_name)
                .unwrap_or_default();
            let said = language_of(dir)?;
            let fits = |language: &str| {
                said.is_empty()
                    || [folder, &said]
                        .iter()
                        .any(|l| l.eq_ignore_ascii_case(language))
            };
            if language.is_none_or(fits) {
                let inexact = (
                    own != name,
                    language.is_some_and(|language| language != folder),
                );
                let runnable = has_steps || dir.parent().and_then(steps_file).is_some();
                places.push(((!runnable, inexact), relative.to_owned()));
            }
        }
    }
    places.sort();
    match &places[..] {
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
