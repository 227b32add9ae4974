//! What to run, and how it is wired to the caller.

use std::collections::HashMap;
use std::ffi::{CString, OsStr, OsString};
use std::io;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::io::Errno;

use crate::active::Active;
use crate::bubblewrap::Sandbox;
use crate::enclosure::Enclosure;
use crate::keeper::{self, Wiring};
use crate::process::Parts;
use crate::watchdog::Orders;
use crate::{Capture, Containment, Ending, Error, Layers, Limits, Mask, Outcome, Process};

/// Between SIGTERM and SIGKILL, for a program that has reached the limit of its run.
const GRACE: Duration = Duration::from_millis(200);

/// A program with its arguments and surroundings. No shell is involved.
#[derive(Debug, Clone)]
pub struct Command {
    program: Utf8PathBuf,
    args: Vec<OsString>,
    dir: Option<Utf8PathBuf>,
    env: HashMap<OsString, OsString>,
    temporary_folder: Option<Utf8PathBuf>,
    output_limit: usize,
    mask: Mask,
    containment: Option<Containment>,
}

/// Where the program has its side of the conversation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Channel {
    None,
    Standard,
    Aside,
}

impl Command {
    /// A command with an empty environment. A name without a slash is looked up on its `PATH`.
    pub fn new(program: impl Into<Utf8PathBuf>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            dir: None,
            env: HashMap::new(),
            temporary_folder: None,
            output_limit: 1 << 20,
            mask: Mask::default(),
            containment: None,
        }
    }

    /// Adds an argument.
    #[must_use]
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args
            .extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Sets the working directory.
    #[must_use]
    pub fn dir(mut self, dir: impl Into<Utf8PathBuf>) -> Self {
        self.dir = Some(dir.into());
        self
    }

    /// Sets a variable.
    #[must_use]
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env
            .insert(name.as_ref().to_owned(), value.as_ref().to_owned());
        self
    }

    /// Names its folder for temporary files. Where the machine's `/tmp` is closed to it, that goes
    /// for its JVMs too, which ignore `TMPDIR`.
    #[must_use]
    pub fn temporary_folder(mut self, dir: &Utf8Path) -> Self {
        self.temporary_folder = Some(dir.to_owned());
        self.env("TMPDIR", dir)
    }

    /// Passes on the caller's variables, except those that are set here.
    #[must_use]
    pub fn inherit_env(mut self) -> Self {
        for (name, value) in std::env::vars_os() {
            self.env.entry(name).or_insert(value);
        }
        self
    }

    /// Sets how many bytes [`Outcome::output`] keeps; 1 MiB by default.
    #[must_use]
    pub fn output_limit(mut self, bytes: usize) -> Self {
        self.output_limit = bytes;
        self
    }

    /// Blots secrets out of [`Outcome::output`].
    #[must_use]
    pub fn masking(mut self, mask: Mask) -> Self {
        self.mask = mask;
        self
    }

    /// Confines the tree. Without this it has a keeper, and may do whatever the caller may.
    #[must_use]
    pub fn contained(mut self, containment: Containment) -> Self {
        self.containment = Some(containment);
        self
    }

    /// Runs the program without input for at most `limit`, capturing both of its streams.
    pub fn run(&self, limit: Duration) -> Result<Outcome, Error> {
        self.run_in(self.active()?, limit)
    }

    /// Like [`Command::run`], but no time counts in which any of the tree waits for a core.
    pub fn run_fairly(&self, limit: Duration) -> Result<Outcome, Error> {
        let mut process = self.launch()?;
        process.wait_fairly(limit)?;
        process.stop_over_budget(GRACE)
    }

    /// Starts the program without input, capturing both of its streams.
    pub fn launch(&self) -> Result<Process, Error> {
        self.spawn(self.active()?, Channel::None)
    }

    /// Starts a conversation on standard input and output. Standard error is captured.
    pub fn start(&self) -> Result<Process, Error> {
        self.spawn(self.active()?, Channel::Standard)
    }

    /// Starts a conversation that nothing printed can disturb. The program opens the paths in the
    /// variables `TILTYARD_REQUESTS` and `TILTYARD_REPLIES`. Both standard streams are captured.
    pub fn start_aside(&self) -> Result<Process, Error> {
        self.spawn(self.active()?, Channel::Aside)
    }

    fn run_in(&self, active: Active<'_>, limit: Duration) -> Result<Outcome, Error> {
        let mut process = self.spawn(active, Channel::None)?;
        process.wait(Instant::now().checked_add(limit))?;
        process.stop_over_budget(GRACE)
    }

    fn active(&self) -> Result<Active<'static>, Error> {
        let Some(containment) = &self.containment else {
            return Ok(Active::default());
        };
        containment.layers.require_protection()?;
        Ok(Active::of(containment))
    }

    fn spawn(&self, active: Active<'_>, channel: Channel) -> Result<Process, Error> {
        // A program that we have just written stays open for a moment in another thread's fork.
        for _ in 0..100 {
            match self.attempt(active, channel) {
                Err(Error::System(cause)) if cause.kind() == io::ErrorKind::ExecutableFileBusy => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                settled => return settled,
            }
        }
        self.attempt(active, channel)
    }

    fn attempt(&self, active: Active<'_>, channel: Channel) -> Result<Process, Error> {
        let containment = self.containment.as_ref();
        let enclosure = containment.map(|containment| Enclosure::build(containment, active));
        let Enclosure {
            sandbox,
            cgroup,
            confines,
            guard,
        } = enclosure.transpose()?.unwrap_or_default();
        let orders = containment.map(Orders::of).unwrap_or_default();

        let (its_lifeline, lifeline) = io::pipe()?;
        let (report, its_report) = io::pipe()?;
        let (output, its_output) = io::pipe()?;
        let (its_requests, requests) = io::pipe()?;
        let (replies, its_replies) = io::pipe()?;
        let aside = [its_requests.as_raw_fd(), its_replies.as_raw_fd()];
        // Joining a mount namespace would leave us in its root.
        let dir = self.dir.as_deref();
        let dir = dir.or(active.has_mounts().then_some(".".into()));
        let dir = dir.map(camino::absolute_utf8).transpose()?;
        let wiring = Wiring {
            lifeline: its_lifeline.as_raw_fd(),
            report: its_report.as_raw_fd(),
            inherited: (channel == Channel::Aside).then_some(aside),
            dir: dir
                .map(|dir| CString::new(dir.into_string()))
                .transpose()
                .map_err(io::Error::from)?,
            sandbox: sandbox.as_ref().and_then(Sandbox::entrance),
            cgroups: cgroup.folders(),
            confines: confines.map(Arc::new),
        };
        let mut env = self.env.clone();
        let is_tmp_closed = active.landlock.is_some() && !active.has_mounts();
        if let Some(dir) = self.temporary_folder.as_ref().filter(|_| is_tmp_closed) {
            let options = env.entry("JAVA_TOOL_OPTIONS".into()).or_default();
            *options = format!("-Djava.io.tmpdir=\"{dir}\" {}", options.display()).into();
        }
        let names = ["TILTYARD_REQUESTS", "TILTYARD_REPLIES"];
        for (name, fd) in names
            .into_iter()
            .zip(wiring.inherited.into_iter().flatten())
        {
            env.insert(name.into(), format!("/proc/self/fd/{fd}").into());
        }
        // A relative path means the same whatever the working directory is set to.
        let program = if self.program.as_str().contains('/') {
            camino::absolute_utf8(&self.program)?
        } else {
            self.program.clone()
        };
        let plain = duct::cmd(program.as_str(), &self.args);
        let wired = if channel == Channel::Standard {
            plain.stdin_file(its_requests).stdout_file(its_replies)
        } else {
            plain.stdin_null().stdout_file(its_output.try_clone()?)
        };
        let keeper = wired
            .stderr_file(its_output)
            .full_env(env)
            .unchecked()
            .before_spawn(move |command| {
                keeper::install(command, wiring.clone());
                Ok(())
            })
            .start()
            .map_err(|cause| self.blame(cause))?;
        drop((its_lifeline, its_report));
        let mut process = Process::new(Parts {
            keeper,
            lifeline,
            report,
            output,
            conversation: (channel != Channel::None).then_some((requests, replies)),
            captured: Capture::new(self.output_limit).masking(self.mask.clone()),
            cores: containment.map_or(Vec::new(), |containment| containment.cores.clone()),
            sandbox,
            cgroup,
            orders,
        })?;
        if let Some(guard) = guard {
            process.guard_with(guard)?;
        }
        Ok(process)
    }

    /// A machine that is out of processes or memory says nothing about the program.
    fn blame(&self, cause: io::Error) -> Error {
        if let Some(number @ keeper::OUR_FAULT..) = cause.raw_os_error() {
            return Error::System(io::Error::from_raw_os_error(number - keeper::OUR_FAULT));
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

/// Runs a shell in these layers, and says what went wrong.
pub(crate) fn try_out(active: Active<'_>) -> Result<(), String> {
    let containment = Containment::new(Layers::KEEPER, Limits::default());
    let command = Command::new("/bin/sh").args(["-c", "kill -0 $$"]);
    let command = command.dir("/").contained(containment);
    let outcome = command.run_in(active, Duration::from_secs(60));
    match outcome.map(|outcome| outcome.ending) {
        Ok(Ending::Exited(0) | Ending::Interrupted) => Ok(()),
        Ok(ending) => Err(format!("a shell in it {ending}")),
        Err(Error::Layer { problem, .. }) => Err(problem),
        Err(Error::System(cause)) => Err(cause.to_string()),
        Err(other) => Err(other.to_string()),
    }
}
