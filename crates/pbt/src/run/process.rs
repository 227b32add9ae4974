//! Running a plan's commands under the supervisor.

use std::time::{Duration, Instant};

use tiltyard_files::At;
use tiltyard_supervisor::{self as supervisor, Command, Ending, Event};

use super::output::{LONGEST_RESULT, last_lines};
use super::sandbox::TrialSandbox;
use crate::Error;
use crate::plan::invocation::Invocation;

/// How the last of some commands ended.
pub(super) enum CommandOutcome<T> {
    Ended(Exit<T>),
    OutOfTime,
    /// It could not start, or went beyond its limit on memory.
    Aborted(String),
}

/// A command that ended by itself.
pub(super) struct Exit<T> {
    pub(super) ending: Ending,
    pub(super) stdout: T,
    pub(super) stderr: String,
    /// The wall time of all the commands, without our setting up.
    pub(super) took: Duration,
}

/// `prepare` sets the default variables, which the invocation's own may replace.
fn command(
    invocation: &Invocation,
    prepare: impl Fn(Command) -> Command,
) -> Result<Command, String> {
    let Invocation { program, dir, .. } = invocation;
    if !dir.is_dir() {
        return Err(format!(
            "cannot start {program}: there is no folder {dir} to run it in"
        ));
    }
    let program = if program.contains('/') {
        dir.join(program)
    } else {
        program.into()
    };
    let command = prepare(Command::new(program)).args(&invocation.args);
    let command = command.dir(dir).env("PWD", dir);
    let env = invocation.env.iter();
    Ok(env.fold(command, |command, (name, value)| command.env(name, value)))
}

/// Tells a command that cannot start from a supervisor that cannot work.
fn unstartable(error: supervisor::Error) -> Result<String, Error> {
    use std::io::ErrorKind::{ArgumentListTooLong, InvalidInput};
    match &error {
        supervisor::Error::Unavailable { .. } => Ok(error.to_string()),
        supervisor::Error::System(cause)
            if matches!(cause.kind(), ArgumentListTooLong | InvalidInput) =>
        {
            Ok(format!("cannot start the command: {cause}"))
        }
        _ => Err(error.into()),
    }
}

/// Runs a set-up or build command, and says what went wrong, if anything did.
pub(super) fn build(invocation: &Invocation) -> Result<Option<String>, Error> {
    let problem =
        match command(invocation, Command::inherit_env).map(|command| command.run(Duration::MAX)) {
            Err(problem) => problem,
            Ok(Err(error)) => unstartable(error)?,
            Ok(Ok(outcome)) => match outcome.ending {
                Ending::Exited(0) => return Ok(None),
                Ending::Interrupted => return Err(Error::Interrupted),
                how => format!(
                    "`{invocation}` {how}\n{}",
                    last_lines(&outcome.output.text())
                ),
            },
        };
    let advice = invocation.advice.as_deref().unwrap_or_default();
    Ok(Some(format!("{}\n{advice}", problem.trim()).trim().into()))
}

/// Runs commands one after another within one `limit`. `keep` is handed their standard output.
pub(super) fn run<T: Default>(
    invocations: &[Invocation],
    limit: Duration,
    sandbox: &TrialSandbox,
    keep: impl Fn(&mut T, &[u8]),
) -> Result<CommandOutcome<T>, Error> {
    let deadline = Instant::now() + limit;
    let mut last = CommandOutcome::Aborted("there is no command".into());
    let tmp = camino_tempfile::tempdir_in(&sandbox.scratch).at(&sandbox.scratch)?;
    let mut took = Duration::ZERO;
    for invocation in invocations {
        let command = match command(invocation, |command| sandbox.apply(command, tmp.path())) {
            Ok(command) => command.output_limit(2 * LONGEST_RESULT),
            Err(problem) => return Ok(CommandOutcome::Aborted(problem)),
        };
        let mut process = match command.start() {
            Ok(process) => process,
            Err(error) => return unstartable(error).map(CommandOutcome::Aborted),
        };
        let start = Instant::now();
        process.close_input();
        let mut stdout = T::default();
        let closed = loop {
            match process.receive(deadline)? {
                Event::Received(bytes) => keep(&mut stdout, &bytes),
                other => break other == Event::Closed,
            }
        };
        took += start.elapsed();
        let outcome = process.finish(deadline.saturating_duration_since(Instant::now()))?;
        last = match outcome.ending {
            // Ctrl-C says nothing about the strategy.
            _ if supervisor::interrupted() => return Err(Error::Interrupted),
            how @ Ending::OverLimit(_) => return Ok(CommandOutcome::Aborted(format!("it {how}"))),
            ending @ (Ending::Exited(_) | Ending::Signaled(_)) if closed => {
                CommandOutcome::Ended(Exit {
                    ending,
                    stdout,
                    stderr: outcome.output.text(),
                    took,
                })
            }
            _ => return Ok(CommandOutcome::OutOfTime),
        };
    }
    Ok(last)
}
