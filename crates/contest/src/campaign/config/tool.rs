//! A `[[tool]]` of the campaign file.

use camino::Utf8PathBuf;
use serde::Serialize;
use strum::VariantArray;
use tiltyard_driver::{Builtin, Commands, Operation, Settings};
use tiltyard_files::{excerpt, nearest};
use tiltyard_results::layout::is_safe_id;
use toml::de::DeValue;

use super::problems::OnLine;
use super::table::{Table, ValueReader};
use super::values::{JdkChoice, MOST_RUNS, coordinate, java, number, switch, text};
use super::{commands, needs};

const PLACEHOLDERS: [&str; 6] = ["subject", "benchmark", "class", "name", "budget", "run"];
/// As a `driver` or as `given`, each subject's own tests.
pub(crate) const DEVELOPERS: &str = "developers";
pub(crate) const BUILT_IN: [&str; 4] = ["baseline", "evosuite", "randoop", DEVELOPERS];
/// The kind of a tool whose driver is registered by the program that runs the campaign.
const REGISTERED: &str = "registered";

/// A `[[tool]]`.
#[derive(Debug, Clone)]
pub struct ToolConfig {
    /// Its name in the results.
    pub name: String,
    pub(crate) driver: OnLine<DriverKind>,
    pub(crate) dir: Option<OnLine<Utf8PathBuf>>,
    pub(crate) java: Option<OnLine<JdkChoice>>,
    /// Its runs on each class at each budget.
    pub runs: u32,
    /// The campaign's `[limits]`, with its own settings.
    pub settings: Settings,
    pub(crate) args: Vec<String>,
    pub(crate) bin_dir: Option<Utf8PathBuf>,
    /// Whose tests it starts from.
    pub given: Option<OnLine<String>>,
    /// It runs after the tools of lower stages. Static tools have 0.
    pub stage: usize,
    /// The line of `sees_mutants = true`.
    pub sees_mutants: Option<usize>,
    /// The existing tests that it enters or is given, and what its tests need.
    pub(crate) suites: SuitesConfig,
    pub(crate) symptoms: Symptoms,
}

/// How a tool's output shows that it cannot handle a snippet. The patterns are regular expressions.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Symptoms {
    /// The newest Java that it supports.
    pub max_java: Option<u32>,
    /// Matches a line of its output that says that it does not support something.
    pub unsupported: Vec<String>,
    /// Matches a line that says that it ran out of time or memory.
    pub exhausted: Vec<String>,
    /// Matches a line that says that it stopped on an exception.
    pub crashed: Vec<String>,
}

/// How a tool's suites come about.
#[derive(Debug, Clone)]
pub(crate) enum DriverKind {
    Runtool,
    Builtin(Builtin),
    Commands(Commands),
    Registered(String),
    Suites,
}

/// Suites that exist already.
#[derive(Debug, Clone)]
pub(crate) struct SuitesConfig {
    /// Their folders, with placeholders and as written; without it, each subject's own tests.
    pub(crate) template: Option<String>,
    /// Patterns for the names of the test classes to take; without any, all are.
    pub(crate) only: Vec<String>,
    pub(crate) classpath: Vec<OnLine<Utf8PathBuf>>,
    pub(crate) dependencies: Vec<OnLine<String>>,
}

impl SuitesConfig {
    pub(crate) fn differ_by_run(&self) -> bool {
        matches!(&self.template, Some(template) if template.contains("{run}"))
    }
}

impl ToolConfig {
    /// The line to blame for what is wrong with the tool as a whole.
    pub fn line(&self) -> usize {
        self.driver.line
    }

    /// Which of its runs a dynamic tool's run of this number starts from. Where that tool has more
    /// runs, they are taken in turn.
    pub(crate) fn run_given_to(&self, number: u32) -> u32 {
        number.saturating_sub(1) % self.runs + 1
    }

    pub(super) fn read(
        table: &mut Table<'_>,
        name: String,
        settings: &Settings,
        campaign_runs: u32,
    ) -> Option<Self> {
        let own_runs = table.located("runs", number::<u32>(1..=MOST_RUNS));
        let dir = table.located("dir", table.path());
        let named = table.get("driver", text("a driver's name in quotes", is_safe_id));
        let assertions = table.get("assertions", switch);
        let jar = table.get("jar", table.path());
        let suites = SuitesConfig {
            template: table.get("suites", template(&PLACEHOLDERS)),
            only: table.values("only", pattern),
            classpath: table.list("classpath", table.path()),
            dependencies: table.list("dependencies", coordinate()),
        };
        let java = table.located("java", java(table));
        let source = text("a tool's name, or \"developers\", in quotes", is_safe_id);
        let given = table.located("given", source);
        let sees_mutants = table
            .located("sees_mutants", switch)
            .and_then(|sees| sees.value.then_some(sees.line));
        let commands = commands::read(table, sees_mutants.is_some());
        let args = commands::args(table);
        let bin_dir = table.get("bin_dir", table.path());
        let settings = needs::read(table, settings.clone());
        let mut symptoms = Symptoms {
            max_java: table.get("max_java", number(6..=999)),
            unsupported: table.values("unsupported", regex),
            exhausted: table.values("exhausted", regex),
            crashed: table.values("crashed", regex),
        };

        let lower = named.as_deref().map(str::to_lowercase);
        let built_in = BUILT_IN
            .into_iter()
            .find(|name| Some(*name) == lower.as_deref());
        // Commands, and a registered driver, may have a folder to work in.
        let has_folder =
            table.line_of("generate").is_some() || named.is_some() && built_in.is_none();
        let keys = ["dir", "driver", "generate", "suites"];
        let key = table.choice(&keys[usize::from(has_folder)..])?;
        let kind = match key {
            "driver" => named.as_ref().map(|_| built_in.unwrap_or(REGISTERED))?,
            other => other,
        };
        let given_developers = matches!(&given, Some(given) if given.value == DEVELOPERS);
        refuse_unused_keys(table, kind, given_developers);
        if let Some(line) = table.line_of("multi_class")
            && settings.multi_class
            && (given.is_some() || sees_mutants.is_some() || settings.feedback.is_some())
        {
            table.report(line, "`multi_class` cannot go with `given`, `feedback` or `sees_mutants`, which differ by class; remove it");
        }
        let value = match kind {
            "dir" => dir.as_ref().map(|_| DriverKind::Runtool)?,
            "generate" => DriverKind::Commands(commands?),
            REGISTERED => DriverKind::Registered(named?),
            "baseline" if assertions == Some(false) => {
                DriverKind::Builtin(Builtin::BaselineWithoutAssertions)
            }
            "baseline" => DriverKind::Builtin(Builtin::Baseline),
            "evosuite" => DriverKind::Builtin(jar.map_or(Builtin::EvoSuite, Builtin::EvoSuiteJar)),
            "randoop" => {
                table.require("jar", "\"randoop-all-4.3.3.jar\"");
                DriverKind::Builtin(Builtin::Randoop(jar?))
            }
            "suites" if suites.template.is_none() => return None,
            _ => DriverKind::Suites,
        };
        if let DriverKind::Builtin(builtin) = &value {
            symptoms.max_java = symptoms.max_java.or(builtin.newest_jdk());
        }
        let is_one_suite = matches!(value, DriverKind::Suites) && !suites.differ_by_run();
        if let Some(runs) = own_runs.as_ref().filter(|it| is_one_suite && it.value > 1) {
            table.report(runs.line, "these tests are the same in every run, and count once; remove `runs`, or give `suites` a path with {run}");
        }
        let runs = match own_runs {
            _ if is_one_suite => 1,
            Some(runs) => runs.value,
            None => campaign_runs,
        };
        let line = table.line_of(key)?;
        Some(Self {
            driver: OnLine { value, line },
            stage: 0,
            runs,
            name,
            dir,
            java,
            settings,
            args,
            bin_dir,
            given,
            sees_mutants,
            suites,
            symptoms,
        })
    }
}

/// Reports each key that this kind of tool would ignore.
fn refuse_unused_keys(table: &Table<'_>, kind: &str, given_developers: bool) {
    let is_stored = ["suites", DEVELOPERS].contains(&kind);
    let has_commands = kind == "generate";
    let has_suites = is_stored || given_developers;
    let operations = Vec::from_iter(Operation::VARIANTS.iter().map(|it| it.name()));
    let running_keys = ["args", "bin_dir", "given", "sees_mutants", "multi_class"];
    let only_for = |whose: &str, fits: bool, keys: &[&str]| {
        for key in keys {
            if let Some(line) = table.line_of(key).filter(|_| !fits) {
                table.report(line, format_args!("`{key}` is only for {whose}; remove it"));
            }
        }
    };
    let has_jar = ["evosuite", "randoop"].contains(&kind);
    only_for("the driver baseline", kind == "baseline", &["assertions"]);
    only_for("the driver evosuite or randoop", has_jar, &["jar"]);
    only_for("suites that exist already", has_suites, &["only"]);
    only_for(
        "commands, and suites that exist already",
        has_suites || has_commands,
        &["classpath", "dependencies"],
    );
    only_for("a tool with `generate`", has_commands, &operations);
    only_for("tools that run", !is_stored, &running_keys);
    only_for("tools that run", !is_stored, &needs::KEYS);
    only_for(
        "tools that speak the runtool protocol",
        !has_commands,
        &["multi_class"],
    );
}

fn template(known: &[&'static str]) -> impl ValueReader<String> {
    move |value: &DeValue<'_>| {
        let text = text("text in quotes", |text| !text.is_empty())(value)?;
        for rest in text.split('{').skip(1) {
            let (name, _) = rest.split_once('}').ok_or("a `}` after each `{`")?;
            if !known.contains(&name) {
                let nearest = nearest(name, known.iter().copied());
                let name = excerpt(name);
                return Err(format!(
                    "no placeholder {{{name}}}; the nearest is {{{nearest}}}"
                ));
            }
        }
        Ok(text)
    }
}

fn regex(value: &DeValue<'_>) -> Result<String, String> {
    let expected = "a regular expression in single quotes";
    let text = text(expected, |text| !text.is_empty())(value)?;
    regex_lite::Regex::new(&text).map_err(|error| format!("{expected} ({error})"))?;
    Ok(text)
}

fn pattern(value: &DeValue<'_>) -> Result<String, String> {
    let text = template(&["name"])(value)?;
    glob::Pattern::new(&text)
        .map_err(|error| format!("a pattern such as \"{{name}}*Test\" ({})", error.msg))?;
    Ok(text)
}
