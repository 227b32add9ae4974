//! How a workload is built and run: `steps.json`, or `config.json` in early ETNA.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) type Tags = BTreeMap<String, Vec<String>>;

/// How a workload is built and run. A file in the language's folder gives defaults, key by key.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(expecting = "an object of steps")]
pub(crate) struct StepsFile {
    /// Runs first. Each command must exit with 0.
    pub(crate) setup_steps: Option<Vec<Step>>,
    /// The early spelling of `setup_steps`.
    pub(crate) check_steps: Option<Vec<Step>>,
    /// Runs between set-up and build.
    pub(crate) clean_steps: Option<Vec<Step>>,
    /// Each command must exit with 0. There is no time limit.
    pub(crate) build_steps: Option<Vec<Step>>,
    /// The earliest spelling of `capabilities.solve`.
    pub(crate) run_step: Option<Step>,
    /// An earlier spelling of `capabilities.solve`.
    pub(crate) test_steps: Option<Vec<Step>>,
    /// What the workload can do.
    pub(crate) capabilities: Option<Capabilities>,
    /// Named lists. A command that mentions `!{TAG}` is repeated for each member.
    pub(crate) tags: Option<Tags>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct Capabilities {
    /// One trial. The last command prints the result.
    pub(crate) solve: Option<Vec<Step>>,
    /// For cross mode: prints an array of `{"value": INPUT, "time": TIME}`.
    pub(crate) sample: Option<Vec<Step>>,
    /// For cross mode: checks the inputs in the file `${inputs}`, and prints a result.
    pub(crate) test: Option<Vec<Step>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "StepKeys")]
pub(crate) enum Step {
    Command(Command),
    Match(Match),
}

/// An object with either `Command` or `Match`.
#[derive(Deserialize, JsonSchema)]
#[serde(
    rename_all = "PascalCase",
    expecting = "a step: an object with `Command` or `Match`"
)]
#[schemars(extend("oneOf" = [{"required": ["Command"]}, {"required": ["Match"]}]))]
struct StepKeys {
    command: Option<Command>,
    r#match: Option<Match>,
}

impl TryFrom<StepKeys> for Step {
    type Error = &'static str;

    fn try_from(keys: StepKeys) -> Result<Self, Self::Error> {
        match (keys.command, keys.r#match) {
            (Some(command), None) => Ok(Self::Command(command)),
            (None, Some(choice)) => Ok(Self::Match(choice)),
            _ => Err("a step must have either `Command` or `Match`"),
        }
    }
}

/// A program to run. No shell is involved. `${NAME}` and `$NAME` stand for variables.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Command {
    pub(crate) command: String,
    pub(crate) args: Option<Vec<String>>,
    /// The working directory; by default the workload's.
    pub(crate) run_at: Option<String>,
    /// Added to the environment.
    pub(crate) env: Option<BTreeMap<String, String>>,
    /// Advice, shown if a set-up or build command fails.
    pub(crate) mitigation: Option<String>,
}

/// A choice between steps.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Match {
    /// A variable's name, without `$`.
    pub(crate) value: String,
    /// By the variable's value, or else by the first tag that contains it.
    #[schemars(with = "BTreeMap<String, Step>")]
    pub(crate) options: IndexMap<String, Step>,
}
