//! The layers that one start uses, and what they enforce together.

use crate::bubblewrap::{self, Bubblewrap};
use crate::cgroup::{self, Controller};
use crate::seccomp::Gaps;
use crate::{Containment, Enforcement, Layer, Limit, Means, landlock};

/// The default is the keeper alone. The cgroup is settled apart, by the limits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Active<'a> {
    pub(crate) bubblewrap: Option<&'a Bubblewrap>,
    pub(crate) namespaces: bool,
    pub(crate) landlock: Option<landlock::Version>,
    /// What seccomp is to cover, if it is used.
    pub(crate) seccomp: Option<Gaps>,
}

impl Active<'_> {
    pub(crate) fn of(containment: &Containment) -> Self {
        let layers = containment.layers;
        let bubblewrap = layers.allows(Layer::Bubblewrap).then(bubblewrap::installed);
        let bubblewrap = bubblewrap.and_then(Result::ok);
        let landlock = layers.allows(Layer::Landlock).then(landlock::version);
        let others = Self {
            bubblewrap,
            namespaces: bubblewrap.is_none() && layers.has(Layer::Namespaces),
            landlock: landlock.and_then(Result::ok),
            seccomp: None,
        };
        let gaps = others.gaps(containment);
        let uses_seccomp = gaps != Gaps::default() && layers.has(Layer::Seccomp);
        Self {
            seccomp: uses_seccomp.then_some(gaps),
            ..others
        }
    }

    pub(crate) fn has_mounts(self) -> bool {
        self.bubblewrap.is_some() || self.namespaces
    }

    /// What the layers other than seccomp leave open.
    fn gaps(self, containment: &Containment) -> Gaps {
        let by_landlock = |covers: fn(landlock::Version) -> bool| self.landlock.is_some_and(covers);
        let has_mounts = self.has_mounts();
        Gaps {
            attributes: !has_mounts,
            signals: self.bubblewrap.is_none() && !by_landlock(landlock::Version::covers_signals),
            network: !has_mounts && !containment.network,
            local_sockets: !has_mounts || !by_landlock(landlock::Version::covers_local_sockets),
        }
    }
}

impl Containment {
    /// The layers that a start will use, and what they enforce. A start that cannot have them fails.
    pub fn enforcement(&self) -> Enforcement {
        let hierarchies = cgroup::needed(self);
        let by_cgroup = |controller, otherwise| {
            let offered = hierarchies.iter().any(|one| one.offers(controller));
            Some(if offered { Means::Kernel } else { otherwise })
        };
        let by_meter = (!self.metered.is_empty()).then_some(Means::Polling);
        let memory = by_cgroup(Controller::Memory, Means::Polling);
        let cores = by_cgroup(Controller::Cpuset, Means::Affinity);
        let processes = by_cgroup(Controller::Pids, Means::Polling);

        let active = Active::of(self);
        let open = match active.seccomp {
            Some(_) => Gaps::default(),
            None => active.gaps(self),
        };
        let by_kernel = |holds: bool| holds.then_some(Means::Kernel);
        let has_landlock = active.landlock.is_some();
        let writes = by_kernel(active.has_mounts() || has_landlock && !open.attributes);

        let mut record = Enforcement::default();
        for (layer, is_used) in [
            (Layer::Keeper, true),
            (Layer::Cgroup, !hierarchies.is_empty()),
            (Layer::Bubblewrap, active.bubblewrap.is_some()),
            (Layer::Namespaces, active.namespaces),
            (Layer::Landlock, has_landlock),
            (Layer::Seccomp, active.seccomp.is_some()),
        ] {
            record.layers.extend(is_used.then_some(layer));
        }
        for (limit, asked, means) in [
            (Limit::Memory, self.limits.memory_bytes.is_some(), memory),
            (Limit::Cores, !self.cores.is_empty(), cores),
            (Limit::Processes, self.limits.processes.is_some(), processes),
            (Limit::Disk, self.limits.disk_bytes.is_some(), by_meter),
            (Limit::Files, self.limits.files.is_some(), by_meter),
            (Limit::Network, !self.network, by_kernel(!open.network)),
            (Limit::Writes, true, writes),
            (Limit::Reads, true, by_kernel(has_landlock)),
            (Limit::Signals, true, by_kernel(!open.signals)),
        ] {
            match (asked, means) {
                (false, _) => {}
                (true, Some(means)) => drop(record.enforced.insert(limit, means)),
                (true, None) => record.not_enforced.push(limit),
            }
        }
        record
    }
}
