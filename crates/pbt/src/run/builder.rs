//! Switching bugs on in the copy, and building it.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, Lock};
use tiltyard_results::{Event, Progress};

use super::{copy, process};
use crate::plan::{Build, WORK};
use crate::{Error, Plan, files, git};

/// Builds in the copy of the workloads, which it keeps locked.
pub(super) struct Builder<'a> {
    plan: &'a Plan,
    /// A file that lists the workloads which may have a bug switched on, in case this run is killed.
    switched: Utf8PathBuf,
    /// The builds of the entry before, and whether each worked. An older one may have been
    /// overwritten, since workloads can share a folder to build in.
    latest: Vec<(&'a Build, bool)>,
    _lock: Lock,
}

impl<'a> Builder<'a> {
    pub(super) fn open(plan: &'a Plan) -> Result<Self, Error> {
        let work = plan.experiment.join(WORK);
        let lock = files::lock(&work.join("lock"))?;
        let switched = work.join("switched");
        let left = fs::read_to_string(&switched).unwrap_or_default();
        let can_reset = |workload| plan.sources.contains_key(Utf8Path::new(workload));
        copy::prepare(plan, left.lines().all(can_reset))?;
        for workload in plan.sources.keys() {
            let original = plan.experiment.join(workload);
            let copy = plan.copy.join(workload);
            if original.join(".git").exists() && !copy.join(".git").exists() {
                git::share_history(&original, &copy);
            }
        }
        let workloads: Vec<_> = plan.sources.keys().map(|path| path.as_str()).collect();
        files::write(&switched, workloads.join("\n"))?;
        Ok(Self {
            plan,
            switched,
            latest: Vec::new(),
            _lock: lock,
        })
    }

    /// Makes an entry's builds, and returns whether all of them worked.
    pub(super) fn build(
        &mut self,
        builds: &'a [Build],
        progress: Progress<'_>,
    ) -> Result<bool, Error> {
        self.switch(builds)?;
        let before = std::mem::take(&mut self.latest);
        for build in builds {
            let worked = match before.iter().find(|(earlier, _)| *earlier == build) {
                Some(&(_, worked)) => worked,
                None => run(build, progress)?,
            };
            self.latest.push((build, worked));
            if !worked {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn close(self) -> Result<(), Error> {
        self.switch(&[])?;
        Ok(fs::remove_file(&self.switched).at(&self.switched)?)
    }

    /// Switches on the mutations of `builds`, and resets all other workloads, since one may use
    /// another's source.
    fn switch(&self, builds: &[Build]) -> Result<(), Error> {
        for (workload, sources) in &self.plan.sources {
            let mut sources = sources.clone();
            if let Some(build) = builds.iter().find(|build| build.workload == *workload) {
                sources.set(&build.mutations)?;
            }
            sources.save_in(&self.plan.copy.join(workload))?;
        }
        Ok(())
    }
}

fn run(build: &Build, progress: Progress<'_>) -> Result<bool, Error> {
    let name = build.name();
    progress(Event::Waiting(&format!("building {name}")));
    for command in &build.commands {
        if let Some(problem) = process::build(command)? {
            progress(Event::Warning(&format!("cannot build {name}: {problem}")));
            return Ok(false);
        }
    }
    Ok(true)
}
