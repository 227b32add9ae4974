//! One trial, and its record.

use std::time::{Duration, SystemTime};

use serde_json::{Map, Value, json};

use super::confines::Confines;
use super::output::{Output, ending};
use super::process::{self, Ran};
use crate::formats::result::{Status, TrialResult};
use crate::plan::invocation::Invocation;
use crate::plan::{Entry, Task};
use crate::store::record::OURS;
use crate::{Error, Plan};

/// Runs commands that print a result.
pub(super) fn solve(
    commands: &[Invocation],
    limit: Duration,
    confines: &Confines,
) -> Result<TrialResult, Error> {
    Ok(
        match process::run(commands, limit, confines, Output::push)? {
            Ran::OutOfTime => TrialResult::new(Status::TimedOut),
            Ran::Broke(problem) => TrialResult::aborted(problem),
            Ran::Ended {
                ending: how,
                stdout,
                stderr,
                took,
            } => {
                let wall = took.as_secs_f64();
                let said = [ending(&stderr), stdout.ending()];
                match (
                    stdout.result(&stderr),
                    said.iter().find(|said| !said.is_empty()),
                ) {
                    (Some(fields), _) => TrialResult::printed(fields, wall),
                    (None, None) => TrialResult::aborted(format!("it {how} and printed no result")),
                    (None, Some(said)) => {
                        TrialResult::aborted(format!("it {how} and printed no result: {said}"))
                    }
                }
            }
        },
    )
}

/// The `data` of a record. Later fields win: the result's, then the task's, then the harness's.
pub(super) fn record(
    plan: &Plan,
    entry: &Entry,
    task: &Task,
    trial: u32,
    result: &TrialResult,
) -> Map<String, Value> {
    let now = chrono::DateTime::<chrono::Utc>::from(SystemTime::now());
    let mut ours = json!({"format": 1, "trials": entry.trials, "source": entry.source, "params": entry.params});
    if task.extra_fields().next().is_some() {
        ours["task_fields"] = task.extra_fields().collect();
    }
    let producer = entry.producer.as_ref().map(|(language, workload)| {
        json!({"producer_language": language, "producer_workload": workload})
    });
    let harness = json!({
        "experiment": plan.name,
        "language": entry.language,
        "workload": entry.workload,
        "mutations": entry.mutations,
        "trial": trial,
        "timestamp": now.to_rfc3339_opts(chrono::SecondsFormat::Micros, false),
        "cross": entry.cross,
        "mode": if entry.cross { "cross" } else { "solve" },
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
