//! The layers that one start uses, and what they enforce together.

use crate::bubblewrap::Bubblewrap;
use crate::cgroup::{self, Controller};
use crate::seccomp::SeccompChecks;
use crate::{Containment, Enforcement, Layer, Limit, Mechanism, landlock};

/// The default is the keeper alone. Whether a cgroup is used depends on the limits instead.
#[derive(Clone, Copy, Default)]
pub(crate) struct ActiveLayers<'a> {
    pub(crate) bubblewrap: Option<&'a Bubblewrap>,
    pub(crate) namespaces: bool,
    pub(crate) landlock: Option<landlock::Version>,
    /// What seccomp is to cover, if it is used.
    pub(crate) seccomp: Option<SeccompChecks>,
}

impl ActiveLayers<'_> {
    pub(crate) fn has_mounts(self) -> bool {
        self.bubblewrap.is_some() || self.namespaces
    }

    /// What the layers other than seccomp leave open.
    pub(crate) fn left_to_seccomp(self, containment: &Containment) -> SeccompChecks {
        let by_landlock = |covers: fn(landlock::Version) -> bool| self.landlock.is_some_and(covers);
        let has_mounts = self.has_mounts();
        SeccompChecks {
            attributes: !has_mounts,
            signals: self.bubblewrap.is_none() && !by_landlock(landlock::Version::covers_signals),
            network: !has_mounts && !containment.network,
            local_sockets: !has_mounts || !by_landlock(landlock::Version::covers_local_sockets),
        }
    }

    /// Which limits of `containment` these layers enforce, and how.
    pub(crate) fn enforcement(self, containment: &Containment) -> Enforcement {
        let Containment {
            limits, network, ..
        } = containment;
        let hierarchies = cgroup::needed(containment);
        let by_cgroup = |controller, otherwise| {
            let offered = hierarchies.iter().any(|one| one.offers(controller));
            Some(if offered {
                Mechanism::Kernel
            } else {
                otherwise
            })
        };
        let by_meter = (!containment.metered.is_empty()).then_some(Mechanism::Polling);
        let memory = by_cgroup(Controller::Memory, Mechanism::Polling);
        let cores = by_cgroup(Controller::Cpuset, Mechanism::Affinity);
        let processes = by_cgroup(Controller::Pids, Mechanism::Polling);

        let open = match self.seccomp {
            Some(_) => SeccompChecks::default(),
            None => self.left_to_seccomp(containment),
        };
        let by_kernel = |holds: bool| holds.then_some(Mechanism::Kernel);
        let has_landlock = self.landlock.is_some();
        let writes = by_kernel(self.has_mounts() || has_landlock && !open.attributes);

        let mut record = Enforcement::default();
        for (layer, is_used) in [
            (Layer::Keeper, true),
            (Layer::Cgroup, !hierarchies.is_empty()),
            (Layer::Bubblewrap, self.bubblewrap.is_some()),
            (Layer::Namespaces, self.namespaces),
            (Layer::Landlock, has_landlock),
            (Layer::Seccomp, self.seccomp.is_some()),
        ] {
            record.layers.extend(is_used.then_some(layer));
        }
        for (limit, asked, mechanism) in [
            (Limit::Memory, limits.memory_bytes.is_some(), memory),
            (Limit::Cores, !containment.cores.is_empty(), cores),
            (Limit::Processes, limits.processes.is_some(), processes),
            (Limit::Disk, limits.disk_bytes.is_some(), by_meter),
            (Limit::Files, limits.files.is_some(), by_meter),
            (Limit::Network, !network, by_kernel(!open.network)),
            (Limit::Writes, true, writes),
            (Limit::Reads, true, by_kernel(has_landlock)),
            (Limit::Signals, true, by_kernel(!open.signals)),
        ] {
            match (asked, mechanism) {
                (false, _) => {}
                (true, Some(mechanism)) => drop(record.enforced.insert(limit, mechanism)),
                (true, None) => record.not_enforced.push(limit),
            }
        }
        record
    }
}
