//! What to run, and how it is wired to the caller.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use rustix::io::Errno;

use crate::keeper::{self, Wiring};
use crate::{Capture, Error, Outcome, Process};

/// A program with its arguments and surroundings. No shell is involved.
#[derive(Debug, Clone)]
pub struct Command {
    program: Utf8PathBuf,
    args: Vec<OsString>,
    dir: Option<Utf8PathBuf>,
    env: HashMap<OsString, OsString>,
    output_limit: usize,
}

/// The ends of the conversation that the program gets.
enum Channel {
    None,
    Standard(PipeReader, PipeWriter),
    Aside(PipeReader, PipeWriter),
}

impl Command {
    /// A command with an empty environment. A name without a slash is looked up on its `PATH`.
    pub fn new(program: impl Into<Utf8PathBuf>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            dir: None,
            env: HashMap::new(),
            output_limit: 1 << 20,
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

    /// Runs the program without input for at most `limit`, capturing both of its streams.
    pub fn run(&self, limit: Duration) -> Result<Outcome, Error> {
        let mut process = self.spawn(Channel::None, None)?;
        process.wait(Instant::now().checked_add(limit))?;
        process.stop_over_budget(Duration::from_millis(200))
    }

    /// Starts a conversation on standard input and output. Standard error is captured.
    pub fn start(&self) -> Result<Process, Error> {
        self.converse(Channel::Standard)
    }

    /// Starts a conversation that nothing printed can disturb. The program opens the paths in the
    /// variables `TILTYARD_REQUESTS` and `TILTYARD_REPLIES`. Both standard streams are captured.
    pub fn start_aside(&self) -> Result<Process, Error> {
        self.converse(Channel::Aside)
    }

    fn converse(&self, channel: fn(PipeReader, PipeWriter) -> Channel) -> Result<Process, Error> {
        let (its_input, requests) = io::pipe()?;
        let (replies, its_output) = io::pipe()?;
        self.spawn(channel(its_input, its_output), Some((requests, replies)))
    }

    fn spawn(
        &self,
        channel: Channel,
        ours: Option<(PipeWriter, PipeReader)>,
    ) -> Result<Process, Error> {
        let (its_lifeline, lifeline) = io::pipe()?;
        let (report, its_report) = io::pipe()?;
        let (output, its_output) = io::pipe()?;
        let mut wiring = Wiring {
            lifeline: its_lifeline.as_raw_fd(),
            report: its_report.as_raw_fd(),
            inherited: None,
        };
        let mut env = self.env.clone();
        let plain = duct::cmd(self.program.as_str(), &self.args);
        let mut expression = match &channel {
            Channel::Standard(input, replies) => plain
                .stdin_file(input.try_clone()?)
                .stdout_file(replies.try_clone()?),
            _ => plain.stdin_null().stdout_file(its_output.try_clone()?),
        };
        if let Channel::Aside(input, replies) = &channel {
            let fds = [input.as_raw_fd(), replies.as_raw_fd()];
            for (name, fd) in ["TILTYARD_REQUESTS", "TILTYARD_REPLIES"]
                .into_iter()
                .zip(fds)
            {
                env.insert(name.into(), format!("/proc/self/fd/{fd}").into());
            }
            wiring.inherited = Some(fds);
        }
        if let Some(dir) = &self.dir {
            expression = expression.dir(dir);
        }
        let expression = expression
            .stderr_file(its_output)
            .full_env(env)
            .unchecked()
            .before_spawn(move |command| {
                keeper::install(command, wiring);
                Ok(())
            });
        let mut keeper = expression.start();
        // A program that we have just written stays open for a moment in another thread's fork.
        for _ in 0..100 {
            if !keeper
                .as_ref()
                .is_err_and(|cause| cause.kind() == io::ErrorKind::ExecutableFileBusy)
            {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
            // The keeper of the failed attempt has spoken too.
            io::Read::read_exact(&mut &report, &mut [0; keeper::SPOKEN])?;
            keeper = expression.start();
        }
        let keeper = keeper.map_err(|cause| self.blame(cause))?;
        drop((expression, its_lifeline, its_report, channel));
        Process::new(
            keeper,
            lifeline,
            report,
            output,
            ours,
            Capture::new(self.output_limit),
        )
    }

    /// A machine that is out of processes or memory says nothing about the program.
    fn blame(&self, cause: io::Error) -> Error {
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
