//! One tree's cgroup, in version 1 or 2.

mod hierarchy;

use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use camino::Utf8PathBuf;
use rustix::process::Signal;

pub(crate) use self::hierarchy::{Controller, Hierarchy, hierarchies};
use crate::{Containment, Error, Layer, Limit, proc};

/// How often removing a cgroup that still has processes is tried, a millisecond apart.
const REMOVAL_ATTEMPTS: u32 = 2000;

/// The hierarchies whose controllers enforce a limit of `containment`, or count its CPU time.
pub(crate) fn needed(containment: &Containment) -> Vec<&'static Hierarchy> {
    let Containment { limits, cores, .. } = containment;
    let mut wanted = Vec::new();
    wanted.extend(limits.memory_bytes.map(|_| Controller::Memory));
    wanted.extend(limits.processes.map(|_| Controller::Pids));
    wanted.extend(cores.first().map(|_| Controller::Cpuset));
    if wanted.is_empty() || !containment.layers.allows(Layer::Cgroup) {
        return Vec::new();
    }
    wanted.push(Controller::Cpuacct);
    let all = hierarchies().unwrap_or_default().iter();
    all.filter(|hierarchy| wanted.iter().any(|&one| hierarchy.offers(one)))
        .collect()
}

/// A folder in each hierarchy. Dropping it kills what is in them and removes them.
#[derive(Debug, Default)]
pub(crate) struct Cgroup(Vec<CgroupDir>);

#[derive(Debug)]
struct CgroupDir {
    dir: Utf8PathBuf,
    name: CString,
    parent: File,
    /// A process joins by writing 0 to it.
    join_file: Option<File>,
}

impl Cgroup {
    pub(crate) fn create(within: &[&Hierarchy], containment: &Containment) -> Result<Self, Error> {
        let create = |hierarchy: &&Hierarchy| {
            let make = || {
                let mut folder = CgroupDir::create(hierarchy)?;
                folder.limit(hierarchy, containment)?;
                // Moving one thread takes no global lock, which would cost an RCU grace period.
                let join_file = if hierarchy.unified {
                    "cgroup.procs"
                } else {
                    "tasks"
                };
                folder.join_file = Some(folder.open(join_file)?);
                io::Result::Ok(folder)
            };
            make().map_err(|cause| Error::Layer {
                layer: Layer::Cgroup,
                problem: format!("beneath {}: {cause}", hierarchy.own),
            })
        };
        within
            .iter()
            .map(create)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub(crate) fn join_files(&self) -> Vec<RawFd> {
        let join_files = self.0.iter().filter_map(|folder| folder.join_file.as_ref());
        join_files.map(AsRawFd::as_raw_fd).collect()
    }

    /// Each folder by its parent and name, for a keeper to remove from any mount namespace.
    pub(crate) fn folders(&self) -> Vec<(RawFd, CString)> {
        let place = |folder: &CgroupDir| (folder.parent.as_raw_fd(), folder.name.clone());
        self.0.iter().map(place).collect()
    }

    /// The limit at which the kernel has killed or refused something.
    pub(crate) fn exceeded(&self) -> Option<Limit> {
        let happened = |file, key| self.number(file, key).is_some_and(|count| count > 0);
        // A kill without a failure at our limit is the whole machine running out.
        if happened("memory.events", "oom ") && happened("memory.events", "oom_kill ")
            || happened("memory.oom_control", "oom_kill ")
                && (happened("memory.failcnt", "") || self.is_at_its_limit())
        {
            return Some(Limit::Memory);
        }
        happened("pids.events", "max ").then_some(Limit::Processes)
    }

    pub(crate) fn cpu(&self) -> Option<Duration> {
        let unified = || self.number("cpu.stat", "usage_usec ");
        let legacy = self.number("cpuacct.usage", "").map(Duration::from_nanos);
        legacy.or_else(|| unified().map(Duration::from_micros))
    }

    /// Version 1 counts no failure where the limit on memory and swap together is met first.
    fn is_at_its_limit(&self) -> bool {
        let peak = self.number("memory.memsw.max_usage_in_bytes", "");
        let limit = self.number("memory.memsw.limit_in_bytes", "");
        peak.zip(limit)
            .is_some_and(|(peak, limit)| peak >= limit - limit / 64)
    }

    /// The number after `key` in the first of the cgroup's folders that has `file`.
    fn number(&self, file: &str, key: &str) -> Option<u64> {
        self.0.iter().find_map(|folder| {
            let text = fs::read_to_string(folder.dir.join(file)).ok()?;
            text.lines()
                .find_map(|line| line.strip_prefix(key)?.parse().ok())
        })
    }
}

impl CgroupDir {
    fn create(hierarchy: &Hierarchy) -> io::Result<Self> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let parent = File::open(&hierarchy.own)?;
        loop {
            let number = MADE.fetch_add(1, Ordering::Relaxed);
            let name = format!("{}{}-{number}", hierarchy::PREFIX, std::process::id());
            let dir = hierarchy.own.join(&name);
            let name = CString::new(name)?;
            match fs::create_dir(&dir) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
                made => {
                    return made.map(|()| Self {
                        dir,
                        name,
                        parent,
                        join_file: None,
                    });
                }
            }
        }
    }

    fn limit(&self, hierarchy: &Hierarchy, containment: &Containment) -> io::Result<()> {
        let Containment { limits, cores, .. } = containment;
        if let (Some(bytes), true) = (limits.memory_bytes, hierarchy.offers(Controller::Memory)) {
            // Version 2 limits swap by itself, and version 1 memory and swap together.
            if hierarchy.unified {
                self.set("memory.max", bytes)?;
                self.set_if_present("memory.swap.max", 0)?;
            } else {
                self.set("memory.limit_in_bytes", bytes)?;
                self.set_if_present("memory.memsw.limit_in_bytes", bytes)?;
            }
        }
        if let (Some(count), true) = (limits.processes, hierarchy.offers(Controller::Pids)) {
            const MOST_PIDS: u64 = 1 << 22;
            self.set("pids.max", count.min(MOST_PIDS))?;
        }
        if hierarchy.offers(Controller::Cpuset) {
            let inherited = |file| fs::read_to_string(hierarchy.own.join(file));
            // In version 1 a cpuset starts with nothing, and admits nobody.
            if !hierarchy.unified {
                self.set("cpuset.mems", inherited("cpuset.mems")?)?;
            }
            if !cores.is_empty() {
                let cores: Vec<_> = cores.iter().map(usize::to_string).collect();
                self.set("cpuset.cpus", cores.join(","))?;
            } else if !hierarchy.unified {
                self.set("cpuset.cpus", inherited("cpuset.cpus")?)?;
            }
        }
        Ok(())
    }

    fn open(&self, file: &str) -> io::Result<File> {
        File::options().write(true).open(self.dir.join(file))
    }

    /// Kernels that keep no account of swap lack its files.
    fn set_if_present(&self, file: &str, value: u64) -> io::Result<()> {
        match self.dir.join(file).exists() {
            true => self.set(file, value),
            false => Ok(()),
        }
    }

    fn set(&self, file: &str, value: impl ToString) -> io::Result<()> {
        self.open(file)
            .and_then(|mut opened| opened.write_all(value.to_string().as_bytes()))
            .map_err(|cause| io::Error::new(cause.kind(), format!("{file}: {cause}")))
    }
}

impl Drop for CgroupDir {
    fn drop(&mut self) {
        for _ in 0..REMOVAL_ATTEMPTS {
            match fs::remove_dir(&self.dir) {
                Err(cause) if cause.kind() == io::ErrorKind::ResourceBusy => {}
                _ => return,
            }
            // Only a tree whose keeper was killed gets here.
            if self.set("cgroup.kill", 1).is_err() {
                let members = fs::read_to_string(self.dir.join("cgroup.procs")).unwrap_or_default();
                for pid in members.lines().filter_map(|pid| pid.parse().ok()) {
                    proc::signal(pid, Signal::KILL);
                }
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;
    use std::time::{Duration, Instant};

    use super::{Cgroup, hierarchy};
    use crate::{Containment, Layers, Limits};

    /// Where a machine has both versions, only version 1 is used, so only this test tries version 2.
    #[test]
    fn every_hierarchy_kills_what_is_left_in_it_and_is_removed() {
        let hierarchies = hierarchy::writable();
        if hierarchies.is_empty() {
            let note = "skipped every_hierarchy_kills_what_is_left_in_it: it needs a cgroup";
            return writeln!(std::io::stderr(), "{note}").unwrap();
        }
        for hierarchy in &hierarchies {
            let unlimited = Containment::new(Layers::ALL, Limits::default());
            let cgroup = Cgroup::create(&[hierarchy], &unlimited).unwrap();
            let spin = ["-c", "ulimit -t 60; while :; do :; done"];
            let mut spinner = Command::new("sh").args(spin).spawn().unwrap();
            let mut join_file = cgroup.0[0].join_file.as_ref().unwrap();
            join_file
                .write_all(spinner.id().to_string().as_bytes())
                .unwrap();
            let start = Instant::now();
            while hierarchy.offers(super::Controller::Cpuacct)
                && cgroup.cpu().unwrap() < Duration::from_millis(20)
            {
                assert!(start.elapsed() < Duration::from_secs(50), "{hierarchy:?}");
                std::thread::sleep(Duration::from_millis(10));
            }
            let dir = cgroup.0[0].dir.clone();
            drop(cgroup);
            assert!(!dir.exists(), "{dir}");
            assert_eq!(spinner.wait().unwrap().signal(), Some(libc::SIGKILL));
        }
    }
}
