//! Cross mode: one workload generates inputs and another checks them. Only generating takes time.

use std::io::Write;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tiltyard_files::At;
use tiltyard_supervisor::Ending;

use super::output::last_lines;
use super::process::{self, CommandOutcome};
use super::sandbox::TrialSandbox;
use super::trial;
use crate::Error;
use crate::formats::field::Field;
use crate::formats::result::{Reported, Status, TrialResult};
use crate::json;
use crate::plan::{INPUTS, Task};

const LONGEST_BATCH: usize = 256 << 20;
/// A sampler whose inputs take no time would never reach the timeout.
const MOST_IDLE_BATCHES: u32 = 100;
/// Checking does not count against the timeout, but a checker that hangs must end.
const LEAST_TO_CHECK: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
struct TimedInput {
    value: String,
    time: Value,
}

pub(super) fn run(
    task: &Task,
    limit: Duration,
    sandbox: &TrialSandbox,
) -> Result<TrialResult, Error> {
    let mut clock = Duration::ZERO;
    let mut passed = 0;
    let mut discarded = 0;
    let mut idle = 0;
    let failed = |who, why| Ok(TrialResult::aborted(format!("the {who} failed: {why}")));
    loop {
        let Batch { inputs, times } = match sample(task, limit, sandbox)? {
            Ok(batch) => batch,
            Err(problem) => return failed("sampler", problem),
        };
        let verdict = check(task, &inputs, limit.max(LEAST_TO_CHECK), sandbox)?;
        let count = |name| verdict.others.field(name).count();
        // ETNA's own Rust checkers print both, and their `tests` includes the discarded inputs.
        let passing = count("passed").or(count("tests"));
        let rejected = verdict.discarded.unwrap_or(0);
        let found = verdict.status == Status::FoundBug;
        let passing = match (verdict.status, passing) {
            (Status::FoundBug | Status::Passed | Status::GaveUp, Some(passing)) => passing,
            (status, _) => {
                let problem = verdict.error.unwrap_or_else(|| match status {
                    Status::TimedOut => "it ran out of time".into(),
                    Status::Aborted | Status::Unknown => format!("its status is {status:?}"),
                    _ => "its result does not say in `tests` how many inputs passed".into(),
                });
                return failed("checker", problem);
            }
        };
        let used = passing
            .saturating_add(rejected)
            .saturating_add(found.into());
        let used_times = times.into_iter().take(used as usize);
        let spent = used_times.fold(Duration::ZERO, Duration::saturating_add);
        clock = clock.saturating_add(spent);
        passed = passing.saturating_add(passed);
        discarded = rejected.saturating_add(discarded);
        let tests = passed
            .saturating_add(discarded)
            .saturating_add(found.into());
        let mut result = TrialResult::new(Status::TimedOut);
        result.time = Some(clock.as_secs_f64());
        if clock >= limit {
            result.others.insert("samples".into(), tests.into());
            return Ok(result);
        } else if found {
            result.status = Status::FoundBug;
            result.tests = Some(tests);
            result.passed = Some(passed);
            result.discarded = Some(discarded);
            let counterexample = verdict.others.field("counterexample").text();
            result.counterexample = counterexample.map(Into::into);
            return Ok(result);
        }
        idle = if spent.is_zero() { idle + 1 } else { 0 };
        if idle == MOST_IDLE_BATCHES {
            return Ok(TrialResult::aborted(format!(
                "{idle} batches in a row took no time; the sampler must give finer times, and the checker count its inputs"
            )));
        }
    }
}

struct Batch {
    /// The text of the file that the checker reads.
    inputs: String,
    /// How long each input took to generate.
    times: Vec<Duration>,
}

fn sample(
    task: &Task,
    limit: Duration,
    sandbox: &TrialSandbox,
) -> Result<Result<Batch, String>, Error> {
    let keep = |kept: &mut Vec<u8>, bytes: &[u8]| {
        if kept.len() <= LONGEST_BATCH {
            kept.extend(bytes);
        }
    };
    Ok(match process::run(&task.commands, limit, sandbox, keep)? {
        CommandOutcome::OutOfTime => {
            Err("one batch outlasted the timeout; ask for fewer `tests`".into())
        }
        CommandOutcome::Aborted(problem) => Err(problem),
        CommandOutcome::Ended(exit) if exit.stdout.len() > LONGEST_BATCH => {
            Err("one batch is over 256 MiB; ask for fewer `tests`".into())
        }
        CommandOutcome::Ended(exit) if exit.ending == Ending::Exited(0) => {
            batch(&tiltyard_files::text::lossy(&exit.stdout))
        }
        CommandOutcome::Ended(exit) => {
            Err(format!("it {}: {}", exit.ending, last_lines(&exit.stderr)))
        }
    })
}

fn batch(text: &str) -> Result<Batch, String> {
    let samples: Vec<TimedInput> = json::parse(text).map_err(|error| {
        let why = json::shortened(error.kind());
        format!("it must print one array of `value` and `time`: {why}")
    })?;
    if samples.is_empty() {
        return Err("it returned no samples".into());
    }
    let time = |sample: &TimedInput| {
        let seconds = Field::of(Some(&sample.time)).seconds();
        let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let shown = || last_lines(&sample.time.to_string());
        time.ok_or_else(|| format!("{} is no time such as \"1.5ms\"", shown()))
    };
    let values: Vec<_> = samples.iter().map(|sample| &*sample.value).collect();
    Ok(Batch {
        inputs: format!("({})", values.join(" ")),
        times: samples.iter().map(time).collect::<Result<_, _>>()?,
    })
}

fn check(
    task: &Task,
    inputs: &str,
    limit: Duration,
    sandbox: &TrialSandbox,
) -> Result<TrialResult, Error> {
    let scratch = &sandbox.scratch;
    let mut file = camino_tempfile::NamedUtf8TempFile::new_in(scratch).at(scratch)?;
    file.write_all(inputs.as_bytes()).at(scratch)?;
    let mut commands = task.checker.clone();
    for command in &mut commands {
        for word in command.args.iter_mut().chain(command.env.values_mut()) {
            *word = word.replace(INPUTS, file.path().as_str());
        }
    }
    trial::solve(&commands, limit, sandbox)
}
