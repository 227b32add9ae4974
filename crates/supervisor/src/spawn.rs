//! Spawning a command under its keeper, with layers that have already been chosen.

use std::ffi::CString;
use std::io;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::io::Errno;

use crate::active::ActiveLayers;
use crate::bubblewrap::Sandbox;
use crate::keeper::{self, KeeperSetup};
use crate::prepare::PreparedLayers;
use crate::process::SpawnedTree;
use crate::watchdog::WatchedLimits;
use crate::{Capture, Command, Error, Outcome, Process};

/// Between SIGTERM and SIGKILL, for a program that has reached the limit of its run.
pub(crate) const GRACE: Duration = Duration::from_millis(200);

/// Where the program reads requests and writes replies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channel {
    None,
    StandardStreams,
    ExtraPipes,
}

impl Command {
    pub(crate) fn run_in(
        &self,
        active: ActiveLayers<'_>,
        limit: Duration,
    ) -> Result<Outcome, Error> {
        let mut process = self.spawn(active, Channel::None)?;
        process.wait(Instant::now().checked_add(limit))?;
        process.stop_over_budget(GRACE)
    }

    pub(crate) fn spawn(
        &self,
        active: ActiveLayers<'_>,
        channel: Channel,
    ) -> Result<Process, Error> {
        // `exec` fails with ETXTBSY while another thread's forked child still has the program's
        // file open for writing, which happens just after we have written it.
        for _ in 0..100 {
            match self.spawn_once(active, channel) {
                Err(Error::System(cause)) if cause.kind() == io::ErrorKind::ExecutableFileBusy => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                result => return result,
            }
        }
        self.spawn_once(active, channel)
    }

    fn spawn_once(&self, active: ActiveLayers<'_>, channel: Channel) -> Result<Process, Error> {
        let containment = self.containment.as_ref();
        let prepared = containment.map(|containment| PreparedLayers::build(containment, active));
        let PreparedLayers {
            sandbox,
            cgroup,
            restrictions,
            monitor,
        } = prepared.transpose()?.unwrap_or_default();
        let watched = containment.map(|containment| WatchedLimits::of(containment, active));

        let (child_control, control) = io::pipe()?;
        let (report, child_report) = io::pipe()?;
        let (output, child_output) = io::pipe()?;
        let (child_requests, requests) = io::pipe()?;
        let (replies, child_replies) = io::pipe()?;
        let extra_pipes = [child_requests.as_raw_fd(), child_replies.as_raw_fd()];
        // Joining a mount namespace would leave us in its root.
        let dir = self.dir.as_deref();
        let dir = dir.or(active.has_mounts().then_some(".".into()));
        let dir = dir.map(camino::absolute_utf8).transpose()?;
        let setup = KeeperSetup {
            control: child_control.as_raw_fd(),
            report: child_report.as_raw_fd(),
            inherited: (channel == Channel::ExtraPipes).then_some(extra_pipes),
            dir: dir
                .map(|dir| CString::new(dir.into_string()))
                .transpose()
                .map_err(io::Error::from)?,
            sandbox: sandbox.as_ref().and_then(Sandbox::setns_arguments),
            cgroups: cgroup.folders(),
            restrictions: restrictions.map(Arc::new),
        };
        let mut env = self.env.clone();
        let is_tmp_closed = active.landlock.is_some() && !active.has_mounts();
        if let Some(dir) = self.temporary_folder.as_ref().filter(|_| is_tmp_closed) {
            let options = env.entry("JAVA_TOOL_OPTIONS".into()).or_default();
            *options = format!("-Djava.io.tmpdir=\"{dir}\" {}", options.display()).into();
        }
        let names = ["TILTYARD_REQUESTS", "TILTYARD_REPLIES"];
        for (name, fd) in names.into_iter().zip(setup.inherited.into_iter().flatten()) {
            env.insert(name.into(), format!("/proc/self/fd/{fd}").into());
        }
        // A relative path means the same whatever the working directory is set to.
        let program = if self.program.as_str().contains('/') {
            camino::absolute_utf8(&self.program)?
        } else {
            self.program.clone()
        };
        let plain = duct::cmd(program.as_str(), &self.args);
        let wired = if channel == Channel::StandardStreams {
            plain.stdin_file(child_requests).stdout_file(child_replies)
        } else {
            plain.stdin_null().stdout_file(child_output.try_clone()?)
        };
        let keeper = wired
            .stderr_file(child_output)
            .full_env(env)
            .unchecked()
            .before_spawn(move |command| {
                keeper::install(command, setup.clone());
                Ok(())
            })
            .start()
            .map_err(|cause| self.start_error(cause))?;
        drop((child_control, child_report));
        let mut process = Process::new(SpawnedTree {
            keeper,
            control,
            report,
            output,
            requests: (channel != Channel::None).then_some(requests),
            replies: (channel != Channel::None).then_some(replies),
            captured: Capture::new(self.output_limit).masking(self.mask.clone()),
            cores: containment.map_or(Vec::new(), |containment| containment.cores.clone()),
            sandbox,
            cgroup,
            watched: watched.unwrap_or_default(),
        })?;
        if let Some(monitor) = monitor {
            process.start_monitor(monitor)?;
        }
        Ok(process)
    }

    /// Tells a program that is missing or not executable from a failure of ours or of the machine.
    fn start_error(&self, cause: io::Error) -> Error {
        if let Some(number @ keeper::SETUP_ERRNO_OFFSET..) = cause.raw_os_error() {
            return Error::System(io::Error::from_raw_os_error(
                number - keeper::SETUP_ERRNO_OFFSET,
            ));
        }
        match Errno::from_io_error(&cause) {
            Some(
                Errno::NOENT
                | Errno::ACCESS
                | Errno::NOEXEC
                | Errno::ISDIR
                | Errno::NOTDIR
                | Errno::LOOP,
            ) => Error::Unavailable {
                program: self.program.to_string(),
                cause,
            },
            _ => Error::System(cause),
        }
    }
}
