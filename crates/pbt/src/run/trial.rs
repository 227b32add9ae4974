//! One trial, and its record.

use std::time::{Duration, SystemTime};

use serde_json::{Map, Value, json};

use super::output::{ResultFinder, last_lines};
use super::process::{self, CommandOutcome};
use super::sandbox::TrialSandbox;
use crate::formats::result::{Status, TrialResult};
use crate::plan::invocation::Invocation;
use crate::plan::{PlannedEntry, Task};
use crate::store::record::OURS;
use crate::{Error, Plan};

/// Runs commands that print a result.
pub(super) fn solve(
    commands: &[Invocation],
    limit: Duration,
    sandbox: &TrialSandbox,
) -> Result<TrialResult, Error> {
    let exit = match process::run(commands, limit, sandbox, ResultFinder::push)? {
        CommandOutcome::Ended(exit) => exit,
        CommandOutcome::OutOfTime => return Ok(TrialResult::new(Status::TimedOut)),
        CommandOutcome::Aborted(problem) => return Ok(TrialResult::aborted(problem)),
    };
    let said = [last_lines(&exit.stderr), exit.stdout.last_lines()];
    if let Some(fields) = exit.stdout.result(&exit.stderr) {
        return Ok(TrialResult::printed(fields, exit.took.as_secs_f64()));
    }
    let mut problem = format!("it {} and printed no result", exit.ending);
    if let Some(said) = said.iter().find(|said| !said.is_empty()) {
        problem += &format!(": {said}");
    }
    Ok(TrialResult::aborted(problem))
}

/// The `data` of a record. Later fields win: the result's, then the task's, then the harness's.
pub(super) fn record(
    plan: &Plan,
    entry: &PlannedEntry,
    task: &Task,
    trial: u32,
    result: &TrialResult,
) -> Map<String, Value> {
    let now = chrono::DateTime::<chrono::Utc>::from(SystemTime::now());
    let mut ours = json!({"format": 1, "trials": entry.trials, "source": entry.source_hash, "params": entry.params_hash});
    if task.extra_fields().next().is_some() {
        ours["task_fields"] = task.extra_fields().collect();
    }
    let producer = entry.producer.as_ref().map(|producer| { json!({"producer_language": producer.language, "producer_workload": producer.name}) });
    let harness = json!({
        "experiment": plan.name,
        "language": entry.workload.language,
        "workload": entry.workload.name,
        "mutations": entry.mutations,
        "trial": trial,
        "timestamp": now.to_rfc3339_opts(chrono::SecondsFormat::Micros, false),
        "cross": entry.cross,
        "mode": entry.mode(),
        "timeout": entry.timeout,
        OURS: ours,
    });
    let mut data = Map::new();
    for part in [
        json!(result),
        json!(task.fields),
        producer.unwrap_or_default(),
        harness,
    ] {
        if let Value::Object(fields) = part {
            data.extend(fields);
        }
    }
    data
}
