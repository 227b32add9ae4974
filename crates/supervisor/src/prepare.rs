//! Setting up the layers for one tree, before its program starts.

use std::fmt::Display;

use crate::active::ActiveLayers;
use crate::bubblewrap::Sandbox;
use crate::cgroup::{self, Cgroup};
use crate::namespaces::Namespaces;
use crate::restrictions::Restrictions;
use crate::seccomp::{self, Monitor};
use crate::{Containment, Error, Layer, landlock, mounts};

#[derive(Default)]
pub(crate) struct PreparedLayers {
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) cgroup: Cgroup,
    pub(crate) restrictions: Option<Restrictions>,
    /// To be started once the program is.
    pub(crate) monitor: Option<Monitor>,
}

impl PreparedLayers {
    pub(crate) fn build(
        containment: &Containment,
        active: ActiveLayers<'_>,
    ) -> Result<Self, Error> {
        if containment.has_overlay() && active.bubblewrap.is_none() {
            let problem = "an overlay cannot be had without it";
            return Err(failed(Layer::Bubblewrap, problem));
        }
        let access = containment.access();
        let drops_privileges =
            active.has_mounts() || active.landlock.is_some() || active.seccomp.is_some();
        // Refuse now: the program would fail on that folder, and seem to be at fault.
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
        let mut restrictions = Restrictions::of(containment, &cgroup);
        restrictions.drops_privileges = drops_privileges;
        if active.namespaces {
            restrictions.namespaces = Some(Namespaces::of(&mounts, containment.network)?);
        }
        if active.landlock.is_some() {
            let rules = landlock::rules(
                containment,
                &access,
                active.has_mounts(),
                active.seccomp,
                sandbox.as_ref(),
            );
            restrictions.landlock = Some(rules.map_err(|cause| failed(Layer::Landlock, cause))?);
        }
        let mut monitor = None;
        if let Some(checks) = active.seccomp {
            let private = mounts.into_iter().filter(|_| active.has_mounts());
            let (filter, new_monitor) = seccomp::prepare(checks, access, private.collect())?;
            restrictions.seccomp = Some(filter);
            monitor = Some(new_monitor);
        }
        Ok(Self {
            sandbox,
            cgroup,
            restrictions: Some(restrictions),
            monitor,
        })
    }
}

fn failed(layer: Layer, problem: impl Display) -> Error {
    let problem = problem.to_string();
    Error::Layer { layer, problem }
}
