//! Cross mode: one workload generates inputs and another checks them. Only generating takes time.

use std::io::Write;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tiltyard_files::At;
use tiltyard_supervisor::Ending;

use super::confines::Confines;
use super::output::ending;
use super::process::{self, Ran};
use super::trial;
use crate::Error;
use crate::formats::field::Field;
use crate::formats::result::{Reported, Status, TrialResult};
use crate::json;
use crate::plan::{INPUTS, Task};

const LONGEST_BATCH: usize = 256 << 20;
/// A clock that stands still would never reach the timeout.
const MOST_IDLE_BATCHES: u32 = 100;
/// Checking is free, but a checker that hangs must end.
const LEAST_TO_CHECK: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
struct Sample {
    value: String,
    time: Value,
}

pub(super) fn run(task: &Task, limit: Duration, confines: &Confines) -> Result<TrialResult, Error> {
    let (mut clock, mut passed, mut discarded, mut idle) = (Duration::ZERO, 0, 0, 0);
    loop {
        let (inputs, times) = match sample(task, limit, confines)? {
            Ok(batch) => batch,
            Err(problem) => {
                return Ok(TrialResult::aborted(format!(
                    "the sampler failed: {problem}"
                )));
            }
        };
        let verdict = check(task, &inputs, limit.max(LEAST_TO_CHECK), confines)?;
        let count = |name| verdict.others.field(name).count();
        // ETNA's own Rust checkers print both, and their `tests` includes the discarded inputs.
        let (passing, rejected) = (
            count("passed").or(count("tests")),
            verdict.discarded.unwrap_or(0),
        );
        let found = verdict.status == Status::FoundBug;
        let passing = match (verdict.status, passing) {
            (Status::FoundBug | Status::Passed | Status::GaveUp, Some(passing)) => passing,
            (status, _) => {
                let problem = verdict.error.unwrap_or_else(|| match status {
                    Status::TimedOut => "it ran out of time".into(),
                    Status::Aborted | Status::Unknown => format!("its status is {status:?}"),
                    _ => "its result does not say in `tests` how many inputs passed".into(),
                });
                return Ok(TrialResult::aborted(format!(
                    "the checker failed: {problem}"
                )));
            }
        };
        let used = passing
            .saturating_add(rejected)
            .saturating_add(found.into());
        let spent = times
            .iter()
            .take(used as usize)
            .fold(Duration::ZERO, |sum, &time| sum.saturating_add(time));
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
            (result.tests, result.passed, result.discarded) =
                (Some(tests), Some(passed), Some(discarded));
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

/// The text of the file of inputs, and the time that each took.
type Batch = (String, Vec<Duration>);

fn sample(
    task: &Task,
    limit: Duration,
    confines: &Confines,
) -> Result<Result<Batch, String>, Error> {
    let keep = |kept: &mut Vec<u8>, bytes: &[u8]| {
        if kept.len() <= LONGEST_BATCH {
            kept.extend(bytes);
        }
    };
    Ok(match process::run(&task.commands, limit, confines, keep)? {
        Ran::OutOfTime => Err("one batch outlasted the timeout; ask for fewer `tests`".into()),
        Ran::Broke(problem) => Err(problem),
        Ran::Ended { stdout, .. } if stdout.len() > LONGEST_BATCH => {
            Err("one batch is over 256 MiB; ask for fewer `tests`".into())
        }
        Ran::Ended {
            ending: Ending::Exited(0),
            stdout,
            ..
        } => batch(&String::from_utf8_lossy(&stdout)),
        Ran::Ended {
            ending: how,
            stderr,
            ..
        } => Err(format!("it {how}: {}", ending(&stderr))),
    })
}

fn batch(text: &str) -> Result<Batch, String> {
    let samples: Vec<Sample> =
        serde_json::from_str(&json::without_trailing_commas(text)).map_err(|error| {
            format!(
                "it must print one array of `value` and `time`: {}",
                json::reason(&error)
            )
        })?;
    if samples.is_empty() {
        return Err("it returned no samples".into());
    }
    let time = |sample: &Sample| {
        let seconds = Field::of(Some(&sample.time)).seconds();
        let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        time.ok_or_else(|| {
            format!(
                "{} is no time such as \"1.5ms\"",
                ending(&sample.time.to_string())
            )
        })
    };
    let values: Vec<_> = samples.iter().map(|sample| &*sample.value).collect();
    Ok((
        format!("({})", values.join(" ")),
        samples.iter().map(time).collect::<Result<_, _>>()?,
    ))
}

fn check(
    task: &Task,
    inputs: &str,
    limit: Duration,
    confines: &Confines,
) -> Result<TrialResult, Error> {
    let scratch = &confines.scratch;
    let mut file = camino_tempfile::NamedUtf8TempFile::new_in(scratch).at(scratch)?;
    file.write_all(inputs.as_bytes()).at(scratch)?;
    let mut commands = task.checker.clone();
    for command in &mut commands {
        for word in command.args.iter_mut().chain(command.env.values_mut()) {
            *word = word.replace(INPUTS, file.path().as_str());
        }
    }
    trial::solve(&commands, limit, confines)
}
