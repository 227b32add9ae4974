//! Namespaces that bubblewrap makes and a keeper then joins.
//!
//! The program is not bubblewrap's child, because bubblewrap turns signals into exit statuses and a
//! failed `exec` into text. As the keeper's child it has a known id and a true ending.

#![expect(unsafe_code, reason = "passing a descriptor on has no safe interface")]

mod absent;
mod arguments;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use camino::Utf8PathBuf;
use rustix::process::{Pid, PidfdFlags, Signal};

use crate::containment::Mount;
use crate::{Containment, Error, Layer};

/// Process 1 of the sandbox. It says that the mounts are made, and reaps orphans until its input
/// ends with the harness. The kernel then kills everything in the namespace.
const INIT: &str = "echo; until (read -r line; exit 0); do :; done";

#[derive(Debug)]
pub(crate) struct Bubblewrap {
    pub(crate) program: PathBuf,
    /// Needs bubblewrap 0.8. A tree that made its own user namespace could mount its cgroup, and
    /// lift its limits.
    pub(crate) disables_userns: bool,
}

impl Bubblewrap {
    pub(crate) fn open(
        &self,
        containment: &Containment,
        mounts: &BTreeMap<Utf8PathBuf, Mount>,
    ) -> Result<Sandbox, Error> {
        self.start(containment, mounts)
            .map_err(|cause| Error::Layer {
                layer: Layer::Bubblewrap,
                problem: cause.to_string(),
            })
    }

    fn start(
        &self,
        containment: &Containment,
        mounts: &BTreeMap<Utf8PathBuf, Mount>,
    ) -> io::Result<Sandbox> {
        let (mut info, info_writer) = io::pipe()?;
        let info_fd = info_writer.as_raw_fd();
        // Bubblewrap inherits the reading end too. Otherwise our death would kill it with SIGPIPE
        // before it has released its child, which would then wait for ever.
        let reading_fd = info.as_raw_fd();
        let mut command = std::process::Command::new(&self.program);
        command
            .args(["--unshare-user", "--unshare-pid", "--unshare-ipc"])
            .args((!containment.network).then_some("--unshare-net"))
            .args(self.disables_userns.then_some("--disable-userns"))
            .args(["--as-pid-1", "--new-session", "--cap-drop", "ALL"])
            .args(["--info-fd", &info_fd.to_string(), "--chdir", "/"])
            .args(arguments::of(mounts, &containment.devices))
            .args(["/bin/sh", "-c", INIT])
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // SAFETY: async-signal-safe calls.
        unsafe {
            command.pre_exec(move || {
                libc::fcntl(info_fd, libc::F_SETFD, 0);
                libc::fcntl(reading_fd, libc::F_SETFD, 0);
                Ok(())
            });
        }
        let mut sandbox = Sandbox {
            bubblewrap: command.spawn()?,
            network: containment.network,
            init: None,
            overlay: None,
        };
        drop(info_writer);
        let output = sandbox.bubblewrap.stdout.take();
        let errors = sandbox.bubblewrap.stderr.take();
        if output.is_none_or(|mut output| output.read_exact(&mut [0]).is_err()) {
            let mut said = String::new();
            errors.map(|mut errors| errors.read_to_string(&mut said));
            return Err(io::Error::other(said.trim().to_owned()));
        }
        let mut text = String::new();
        info.read_to_string(&mut text)?;
        let pid = child_pid(&text).ok_or_else(|| io::Error::other("it named no process"))?;
        sandbox.init = Some((pid, rustix::process::pidfd_open(pid, PidfdFlags::empty())?));
        for (at, mount) in mounts {
            if let Mount::Overlay { .. } = mount {
                let pid = pid.as_raw_pid();
                sandbox.overlay = Some(File::open(format!("/proc/{pid}/root{at}"))?.into());
            }
        }
        Ok(sandbox)
    }
}

fn child_pid(info: &str) -> Option<Pid> {
    let rest = info.split_once("\"child-pid\":")?.1.trim_start();
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Pid::from_raw(digits.parse().ok()?)
}

/// Live namespaces. Dropping them kills everything inside.
#[derive(Debug)]
pub(crate) struct Sandbox {
    bubblewrap: Child,
    network: bool,
    init: Option<(Pid, OwnedFd)>,
    pub(crate) overlay: Option<OwnedFd>,
}

impl Sandbox {
    /// Process 1, which adopts the orphans inside.
    pub(crate) fn init(&self) -> Option<i32> {
        self.init.as_ref().map(|(pid, _)| pid.as_raw_pid())
    }

    /// The arguments of `setns`.
    pub(crate) fn setns_arguments(&self) -> Option<(RawFd, i32)> {
        let always =
            libc::CLONE_NEWUSER | libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWIPC;
        let network = if self.network { 0 } else { libc::CLONE_NEWNET };
        let (_, pidfd) = self.init.as_ref()?;
        Some((pidfd.as_raw_fd(), always | network))
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if let Some((_, pidfd)) = &self.init {
            let _ = rustix::process::pidfd_send_signal(pidfd, Signal::KILL);
        }
        // `wait` closes bubblewrap's standard input first, which ends `INIT`.
        let _ = self.bubblewrap.wait();
    }
}
