//! Finding this process's own cgroups, and what can be limited beneath them.

use std::fs;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::Access;
use strum::{IntoStaticStr, VariantArray};

pub(super) const PREFIX: &str = "tiltyard-";

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(crate) enum Controller {
    Memory,
    Pids,
    Cpuset,
    /// Part of every cgroup in version 2.
    Cpuacct,
}

impl Controller {
    fn among(names: &str) -> Vec<Self> {
        let named = |one: &Self| {
            names
                .split([',', ' ', '\n'])
                .any(|name| name == one.into_str())
        };
        Self::VARIANTS.iter().copied().filter(named).collect()
    }
}

/// Our own cgroup in one hierarchy.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Hierarchy {
    pub(super) own: Utf8PathBuf,
    /// Version 2.
    pub(super) unified: bool,
    controllers: Vec<Controller>,
}

impl Hierarchy {
    pub(crate) fn offers(&self, controller: Controller) -> bool {
        self.controllers.contains(&controller)
    }

    /// Whether we can make a cgroup here. Version 2 also needs write access to the cgroup that a
    /// process is moved out of.
    fn is_writable(&self) -> bool {
        let writable =
            |path: &Utf8Path| rustix::fs::access(path.as_str(), Access::WRITE_OK).is_ok();
        let trial = self
            .own
            .join(format!("{PREFIX}{}-trial", std::process::id()));
        (!self.unified || writable(&self.own.join("cgroup.procs")))
            && fs::create_dir(&trial).is_ok()
            && fs::remove_dir(&trial).is_ok()
    }

    /// Version 2 gives controllers only to the children of a cgroup without processes. If we are
    /// alone in ours, as in a delegated scope, we step down into a child. Nobody else is moved.
    fn enable_controllers(&mut self) {
        let read = |file| fs::read_to_string(self.own.join(file)).unwrap_or_default();
        let us = std::process::id().to_string();
        let offered = Controller::among(&read("cgroup.controllers"));
        if !offered.is_empty() && read("cgroup.procs").trim() == us {
            let leaf = self.own.join(format!("{PREFIX}{us}-harness"));
            if fs::create_dir(&leaf).is_ok() && fs::write(leaf.join("cgroup.procs"), us).is_ok() {
                for controller in offered {
                    let request = format!("+{}", controller.into_str());
                    // What was granted is read back below.
                    let _ = fs::write(self.own.join("cgroup.subtree_control"), request);
                }
            }
        }
        let enabled = Controller::among(&read("cgroup.subtree_control"));
        self.controllers.extend(enabled);
    }

    /// Removes the empty cgroups of harnesses that were killed together with their keepers.
    fn remove_abandoned(&self) {
        for entry in self.own.read_dir_utf8().into_iter().flatten().flatten() {
            let name = entry.file_name().strip_prefix(PREFIX);
            if let Some((owner, _)) = name.and_then(|name| name.split_once('-'))
                && owner.parse::<u32>().is_ok()
                && !Utf8Path::new("/proc").join(owner).exists()
            {
                let _ = fs::remove_dir(entry.path());
            }
        }
    }
}

/// The hierarchies in which we can make cgroups, or why there is none.
pub(crate) fn hierarchies() -> Result<&'static [Hierarchy], &'static str> {
    static FOUND: LazyLock<Vec<Hierarchy>> = LazyLock::new(|| {
        let mut found = writable();
        // Beside version 1, version 2 has no controllers, and joining it takes milliseconds.
        if found.iter().any(|hierarchy| !hierarchy.unified) {
            found.retain(|hierarchy| !hierarchy.unified);
        }
        for hierarchy in &mut found {
            hierarchy.remove_abandoned();
            if hierarchy.unified {
                hierarchy.enable_controllers();
            }
        }
        found
    });
    usable(&FOUND)
}

fn usable(found: &[Hierarchy]) -> Result<&[Hierarchy], &'static str> {
    let limiting = [Controller::Memory, Controller::Pids, Controller::Cpuset];
    let can_limit = |one: &Hierarchy| limiting.iter().any(|&controller| one.offers(controller));
    match found {
        [] => Err("this user cannot make a cgroup beneath its own; \
             with systemd, put `systemd-run --user --scope -p Delegate=yes` before the command"),
        // As in a desktop's terminal, whose cgroup holds the shell too.
        _ if !found.iter().any(can_limit) => Err("no limit can be enabled beneath this cgroup; \
             with systemd, put `systemd-run --user --scope -p Delegate=yes` before the command"),
        _ => Ok(found),
    }
}

pub(super) fn writable() -> Vec<Hierarchy> {
    let read = |file| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
    let mut found = locate(&read("/proc/self/cgroup"), &read("/proc/self/mountinfo"));
    found.retain(Hierarchy::is_writable);
    found
}

fn locate(memberships: &str, mounts: &str) -> Vec<Hierarchy> {
    let locate_one = |membership: &str| {
        let (names, path) = membership.split_once(':')?.1.split_once(':')?;
        let unified = names.is_empty();
        let controllers = Controller::among(if unified { "cpuacct" } else { names });
        // In a cgroup namespace, a cgroup outside it is shown through `..`.
        if controllers.is_empty() || path.split('/').any(|part| part == "..") {
            return None;
        }
        let own = mounts.lines().find_map(|mount| {
            let (place, kind) = mount.split_once(" - ")?;
            let fits = match kind.split(' ').collect::<Vec<_>>()[..] {
                ["cgroup2", ..] => unified,
                ["cgroup", _, options] => !unified && Controller::among(options) == controllers,
                _ => false,
            };
            let mut fields = place.split(' ').skip(3);
            let root = fields.next()?;
            let at = fields.next()?;
            let within = Utf8Path::new(path).strip_prefix(root).ok()?;
            fits.then(|| Utf8Path::new(at).join(within))
        })?;
        Some(Hierarchy {
            own,
            unified,
            controllers,
        })
    };
    memberships.lines().filter_map(locate_one).collect()
}

#[cfg(test)]
mod tests {
    fn own(memberships: &str, mounts: &str) -> Vec<String> {
        let found = super::locate(memberships, mounts).into_iter();
        found.map(|hierarchy| hierarchy.own.into()).collect()
    }

    #[test]
    fn a_cgroup_without_a_controller_that_limits_is_no_use() {
        let mut found = super::locate("0::/a", "1 1 0:1 / /cg rw - cgroup2 cgroup2 rw");
        assert!(super::usable(&found).unwrap_err().starts_with("no limit"));
        found[0].controllers.push(super::Controller::Memory);
        assert!(super::usable(&found).is_ok());
    }

    #[test]
    fn our_own_cgroup_is_found_and_never_one_above_it() {
        let unified = "30 1 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";
        assert_eq!(own("0::/user/a.scope", unified), ["/cg/user/a.scope"]);
        assert!(own("0::/../other", unified).is_empty());

        let container = "31 1 0:27 /box /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n\
                         32 1 0:28 /box /cg/memory rw - cgroup cgroup rw,memory";
        let memberships = "3:memory:/box/job\n2:cpu,cpuacct:/elsewhere\n1:name=systemd:/box";
        assert_eq!(own(memberships, container), ["/cg/memory/job"]);
    }
}
