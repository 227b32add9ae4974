//! From a task's fields to its variables and commands.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::invocation::{Invocation, Variables};
use super::model::WorkloadId;
use super::workload::{Phase, Workload};
use super::{INPUTS, Plan, PlannedEntry, Task};
use crate::Error;

/// Fields of a record that are the harness's, whatever a task says.
const RESERVED: &str = "experiment language workload mutations trial timestamp cross mode timeout \
    status counterexample tiltyard";

/// The workloads of an entry.
pub(super) struct EntryWorkloads {
    /// Runs the trial, or in cross mode generates.
    pub(super) runner: Rc<Workload>,
    pub(super) checker: Option<Rc<Workload>>,
    /// The workload that the entry's records name.
    pub(super) owner: WorkloadId,
    /// Only in the mode `Cross`, where the owner is the checker: the runner.
    pub(super) producer: Option<WorkloadId>,
}

pub(super) fn read(
    plan: &Plan,
    entry: &PlannedEntry,
    workloads: &EntryWorkloads,
    params: &Variables,
    given: &Map<String, Value>,
) -> Result<Task, Error> {
    let strings = given
        .iter()
        .filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())));
    let mut fields: Variables = strings.collect();
    let mut variables = params.clone();
    variables.extend(fields.clone());
    fields.retain(|name, _| !RESERVED.split(' ').any(|reserved| reserved == name));
    let built_in = [
        ("language", &*entry.workload.language),
        ("workload", &entry.workload.name),
        ("cross", &entry.cross.to_string()),
        ("timeout", &entry.timeout.to_string()),
        ("mutations", &entry.mutations.join(",")),
        ("experiment", &plan.name),
        ("hash", &plan.commit),
    ];
    variables.extend(built_in.map(|(name, value)| (name.into(), value.into())));
    // Late ETNA defines `mode`, but an earlier experiment may have a variable of that name.
    variables
        .entry("mode".into())
        .or_insert(entry.mode().into());
    if let Some(producer) = entry.producer.clone() {
        variables.insert("producer_language".into(), producer.language);
        variables.insert("producer_workload".into(), producer.name);
    }
    let runner = &workloads.runner;
    let phase = match entry.cross && runner.has(Phase::Sample) {
        true => Phase::Sample,
        false => Phase::Solve,
    };
    let commands = runner.commands(phase, &variables)?;
    if commands.is_empty() {
        let workload = &runner.relative;
        let key = if entry.cross { "sample" } else { "solve" };
        return Err(Error::Request(format!(
            "{workload} has no command for this task; add one under `capabilities.{key}` in its steps.json"
        )));
    }
    variables.insert("inputs".into(), INPUTS.into());
    let checker = match &workloads.checker {
        Some(checker) => checker_commands(checker, entry, &variables)?,
        None => Vec::new(),
    };
    Ok(Task {
        fields,
        commands,
        checker,
    })
}

fn checker_commands(
    checker: &Workload,
    entry: &PlannedEntry,
    variables: &Variables,
) -> Result<Vec<Invocation>, Error> {
    let commands = checker.commands(Phase::Test, variables)?;
    let name = entry.workload.name.to_lowercase();
    match variables.get("property") {
        _ if !commands.is_empty() => Ok(commands),
        // Early ETNA knows its checker by name.
        Some(property) if entry.producer.is_none() => Ok(vec![Invocation {
            program: format!("target/release/{name}-serialized"),
            args: vec![INPUTS.into(), property.clone()],
            dir: checker.copy.clone(),
            env: Variables::new(),
            advice: None,
        }]),
        _ => Err(Error::Request(format!(
            "{} cannot check inputs; add `capabilities.test` to its steps.json",
            checker.relative
        ))),
    }
}
