//! From a task's fields to its variables and commands.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::invocation::{Invocation, Variables};
use super::workload::Workload;
use super::{Entry, INPUTS, Plan, Task};
use crate::Error;

/// Fields of a record that are the harness's, whatever a task says.
const RESERVED: &str = "experiment language workload mutations trial timestamp cross mode timeout \
    status counterexample tiltyard";

/// The workloads of an entry.
pub(super) struct Cast {
    /// Runs the trial, or in cross mode generates.
    pub(super) runner: Rc<Workload>,
    pub(super) checker: Option<Rc<Workload>>,
    /// The language and name that its records have.
    pub(super) owner: (String, String),
    /// In the mode `Cross`, where the records are the checker's, the language and name of the runner.
    pub(super) producer: Option<(String, String)>,
}

pub(super) fn read(
    plan: &Plan,
    entry: &Entry,
    cast: &Cast,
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
        ("language", &*entry.language),
        ("workload", &entry.workload),
        ("cross", &entry.cross.to_string()),
        ("timeout", &entry.timeout.to_string()),
        ("mutations", &entry.mutations.join(",")),
        ("experiment", &plan.name),
        ("hash", &plan.hash),
    ];
    variables.extend(built_in.map(|(name, value)| (name.into(), value.into())));
    // Late ETNA's; an earlier experiment may have a `mode` of its own.
    let mode = if entry.cross { "cross" } else { "solve" };
    variables.entry("mode".into()).or_insert(mode.into());
    if let Some((language, workload)) = entry.producer.clone() {
        variables.insert("producer_language".into(), language);
        variables.insert("producer_workload".into(), workload);
    }
    let Cast {
        runner, checker, ..
    } = cast;
    let steps = runner.sample.as_ref().filter(|_| entry.cross);
    let commands = runner.resolve(steps.or(runner.solve.as_ref()), &variables)?;
    if commands.is_empty() {
        let (workload, key) = (
            &runner.relative,
            if entry.cross { "sample" } else { "solve" },
        );
        return Err(Error::Request(format!(
            "{workload} has no command for this task; add one under `capabilities.{key}` in its steps.json"
        )));
    }
    variables.insert("inputs".into(), INPUTS.into());
    let checker = checker
        .as_ref()
        .map(|checker| check(checker, entry, &variables));
    Ok(Task {
        fields,
        commands,
        checker: checker.transpose()?.unwrap_or_default(),
    })
}

fn check(
    checker: &Workload,
    entry: &Entry,
    variables: &Variables,
) -> Result<Vec<Invocation>, Error> {
    let commands = checker.resolve(checker.test.as_ref(), variables)?;
    match variables.get("property") {
        _ if !commands.is_empty() => Ok(commands),
        // Early ETNA knows its checker by name.
        Some(property) if entry.producer.is_none() => Ok(vec![Invocation {
            program: format!(
                "target/release/{}-serialized",
                entry.workload.to_lowercase()
            ),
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
