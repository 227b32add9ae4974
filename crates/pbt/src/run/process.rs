//! Commands under the supervisor.

use std::time::{Duration, Instant};

use tiltyard_supervisor::{self as supervisor, Command, Containment, Ending, Event};

use super::output::{LONGEST_RESULT, ending};
use crate::Error;
use crate::plan::invocation::Invocation;

/// How the last of some commands ended.
pub(super) enum Ran<T> {
    /// By itself.
    Ended {
        ending: Ending,
        stdout: T,
        stderr: String,
    },
    OutOfTime,
    /// It could not start, or went beyond its limit on memory.
    Broke(String),
}

fn command(invocation: &Invocation) -> Result<Command, String> {
    let Invocation {
        program,
        args,
        dir,
        env,
        ..
    } = invocation;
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
    let command = Command::new(program).args(args).dir(dir).env("PWD", dir);
    let command = env
        .iter()
        .fold(command, |command, (name, value)| command.env(name, value));
    Ok(command.inherit_env())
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
    let problem = match command(invocation).map(|command| command.run(Duration::MAX)) {
        Err(problem) => problem,
        Ok(Err(error)) => unstartable(error)?,
        Ok(Ok(outcome)) => match outcome.ending {
            Ending::Exited(0) => return Ok(None),
            Ending::Interrupted => return Err(Error::Interrupted),
            how => format!("`{invocation}` {how}\n{}", ending(&outcome.output.text())),
        },
    };
    let advice = invocation.advice.as_deref().unwrap_or_default();
    Ok(Some(format!("{}\n{advice}", problem.trim()).trim().into()))
}

/// Runs commands one after another within one `limit`. `keep` is handed their standard output.
pub(super) fn run<T: Default>(
    invocations: &[Invocation],
    limit: Duration,
    containment: Option<&Containment>,
    keep: impl Fn(&mut T, &[u8]),
) -> Result<Ran<T>, Error> {
    let deadline = Instant::now() + limit;
    let mut last = Ran::Broke("there is no command".into());
    for invocation in invocations {
        let mut command = match command(invocation) {
            Ok(command) => command.output_limit(2 * LONGEST_RESULT),
            Err(problem) => return Ok(Ran::Broke(problem)),
        };
        if let Some(containment) = containment {
            command = command.contained(containment.clone());
        }
        let mut process = match command.start() {
            Ok(process) => process,
            Err(error) => return unstartable(error).map(Ran::Broke),
        };
        process.close_input();
        let mut stdout = T::default();
        let closed = loop {
            match process.receive(deadline)? {
                Event::Received(bytes) => keep(&mut stdout, &bytes),
                other => break other == Event::Closed,
            }
        };
        let outcome = process.finish(deadline.saturating_duration_since(Instant::now()))?;
        last = match outcome.ending {
            // Ctrl-C says nothing about the strategy.
            _ if supervisor::interrupted() => return Err(Error::Interrupted),
            how @ Ending::OverLimit(_) => return Ok(Ran::Broke(format!("it {how}"))),
            ending @ (Ending::Exited(_) | Ending::Signaled(_)) if closed => Ran::Ended {
                ending,
                stdout,
                stderr: outcome.output.text(),
            },
            _ => return Ok(Ran::OutOfTime),
        };
    }
    Ok(last)
}
