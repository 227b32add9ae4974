//! Setting up the layers for one tree, before its program starts.

use std::fmt::Display;

use crate::active::Active;
use crate::bubblewrap::Sandbox;
use crate::cgroup::{self, Cgroup};
use crate::confine::Confines;
use crate::namespaces::Namespaces;
use crate::seccomp::{self, Guard};
use crate::{Containment, Error, Layer, landlock, mounts};

#[derive(Default)]
pub(crate) struct Enclosure {
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) cgroup: Cgroup,
    pub(crate) confines: Option<Confines>,
    /// To be started once the program is.
    pub(crate) guard: Option<Guard>,
}

impl Enclosure {
    pub(crate) fn build(containment: &Containment, active: Active<'_>) -> Result<Self, Error> {
        if containment.has_overlay() && active.bubblewrap.is_none() {
            let problem = "an overlay cannot be had without it";
            return Err(failed(Layer::Bubblewrap, problem));
        }
        let access = containment.access();
        let drops_privileges =
            active.has_mounts() || active.landlock.is_some() || active.seccomp.is_some();
        // The program would fail, and it would look like its own fault.
        if drops_privileges
            && rustix::process::geteuid().is_root()
            && let Some(folder) = access.needs_privileges()
        {
            return Err(Error::NeedsPrivileges(folder.into()));
        }
        let mounts = mounts::plan(containment, &access, active.landlock.is_some());
        let sandbox = active.bubblewrap.map(|it| it.open(containment, &mounts));
        let sandbox = sandbox.transpose()?;
        let cgroup = Cgroup::create(&cgroup::needed(containment), containment)?;
        let mut confines = Confines::of(containment, &cgroup);
        confines.drops_privileges = drops_privileges;
        if active.namespaces {
            confines.namespaces = Some(Namespaces::of(&mounts, containment.network)?);
        }
        if active.landlock.is_some() {
            let rules = landlock::rules(containment, &access, active, sandbox.as_ref());
            confines.landlock = Some(rules.map_err(|cause| failed(Layer::Landlock, cause))?);
        }
        let mut guard = None;
        if let Some(gaps) = active.seccomp {
            let private = mounts.into_iter().filter(|_| active.has_mounts());
            let (filter, its_guard) = seccomp::prepare(gaps, access, private.collect())?;
            confines.seccomp = Some(filter);
            guard = Some(its_guard);
        }
        Ok(Self {
            sandbox,
            cgroup,
            confines: Some(confines),
            guard,
        })
    }
}

fn failed(layer: Layer, problem: impl Display) -> Error {
    let problem = problem.to_string();
    Error::Layer { layer, problem }
}
