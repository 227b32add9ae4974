//! The campaign file as a whole, and the keys at its top.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::Settings;
use tiltyard_files::{self as files, At};
use tiltyard_results::Manifest;
use tiltyard_results::layout::is_safe_id;
use toml::de::DeTable;

use super::problems::{OnLine, Problems};
use super::slurm::{self, SlurmConfig};
use super::subject::SubjectConfig;
use super::table::{Document, Table};
use super::tool::{DriverKind, ToolConfig};
use super::values::{JdkChoice, MOST_RUNS, MOST_SECONDS, java, number, text};
use super::{limits, stages};
use crate::Error;

const MOST_MIB: u64 = 8;

/// A campaign as its file describes it. Entries with mistakes are left out.
#[derive(Debug)]
pub struct Config {
    /// The file, by an absolute path.
    pub file: Utf8PathBuf,
    /// Its text.
    pub text: String,
    /// The mistakes found so far. Later steps add theirs, so that all are told at once.
    pub problems: Problems,
    /// The runs of each tool that has no number of its own.
    pub(crate) runs: u32,
    /// In seconds.
    pub budgets: Vec<u32>,
    pub(crate) seed: u64,
    pub(crate) java: Option<OnLine<JdkChoice>>,
    /// `[limits]`.
    pub limits: Settings,
    /// `[measure]`.
    pub measure: tiltyard_jvm::Settings,
    names_mutant_limit: bool,
    /// `[slurm]`.
    pub slurm: SlurmConfig,
    /// A `benchmarks.list`, and where its paths under `/var/benchmarks` are.
    pub(crate) list: Option<OnLine<Utf8PathBuf>>,
    pub(crate) list_root: Option<Utf8PathBuf>,
    pub(crate) subjects: Vec<SubjectConfig>,
    /// Each valid `[[tool]]`.
    pub tools: Vec<ToolConfig>,
    /// Whether it has any `[[tool]]`, valid or not.
    pub(crate) names_tools: bool,
}

/// What a file is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Campaign,
    /// Only its tools are wanted, so it needs neither subjects nor budgets.
    Tools,
}

impl Config {
    /// Fails only if the file is not TOML. Other mistakes are in [`Config::problems`].
    pub fn read(file: &Utf8Path) -> Result<Self, Error> {
        Self::parse(load(file)?, file, Purpose::Campaign)
    }

    /// Like [`Config::read`], for a file that need have neither subjects nor budgets.
    pub(crate) fn read_tools(file: &Utf8Path) -> Result<Self, Error> {
        Self::parse(load(file)?, file, Purpose::Tools)
    }

    /// Like [`Config::read`], from the text that `file` once had.
    pub fn of_text(text: &str, file: &Utf8Path) -> Result<Self, Error> {
        let text = files::text::decode(text.as_bytes(), file)?;
        Self::parse(text, file, Purpose::Campaign)
    }

    /// Unless the file names a limit for mutants, goes on with the one that the campaign began with.
    pub fn keep_mutant_limit(&mut self, recorded: &Manifest) {
        if let Some(limit) = recorded.mutant_limit().filter(|_| !self.names_mutant_limit) {
            self.measure.mutant_limit = limit;
        }
    }

    fn parse(text: String, named: &Utf8Path, purpose: Purpose) -> Result<Self, Error> {
        let problems = Problems::new(Some(named));
        let file = camino::absolute_utf8(named).at(named)?;
        let document = Document::new(&text, file.parent().unwrap_or(&file), &problems);
        let entries = DeTable::parse(&text).map_err(|error| {
            // Nothing after a mistake in the syntax can be trusted, so it is the only one told.
            let line = document.line(&error.span().unwrap_or_default());
            let quoted = document.quote(line);
            let problem = format!("`{quoted}` is not TOML: {}", error.message());
            problems.add(line, problem);
            problems.to_error()
        })?;
        let mut top = document.root(entries.get_ref());
        let subject_tables = top.tables("subject", "[[subject]]");
        let tool_tables = top.tables("tool", "[[tool]]");
        let tool_count = tool_tables.len();
        let names_subjects = !subject_tables.is_empty() || top.line_of("benchmarks").is_some();
        let limits = limits::read_limits(top.table("limits", "[limits]"))?;
        let runs = top.get("runs", number(1..=MOST_RUNS)).unwrap_or(1);
        let mut tools = read_named(tool_tables, "name", "tool", |table, name| {
            ToolConfig::read(table, name, &limits, runs)
        });
        let are_all_valid = tools.len() == tool_count;
        stages::order(&mut tools, are_all_valid, &problems);
        let measure = top.table("measure", "[measure]");
        let names_mutant_limit = measure.line_of("mutant_limit").is_some();
        let measure = limits::read_measure(measure);
        for feedback in tools
            .iter_mut()
            .flat_map(|tool| &mut tool.settings.feedback)
        {
            feedback.clone_from(&measure);
        }
        let config = Self {
            file: file.clone(),
            text: text.clone(),
            problems: Problems::new(None),
            budgets: read_budgets(&mut top),
            seed: top.get("seed", number(0..=i64::MAX as u64)).unwrap_or(1),
            java: top.located("java", java(&top)),
            names_mutant_limit,
            measure,
            slurm: slurm::read(&mut top),
            list: top.located("benchmarks", top.path()),
            list_root: top.get("benchmarks_root", top.path()),
            names_tools: tool_count > 0,
            subjects: read_named(subject_tables, "id", "subject", SubjectConfig::read),
            runs,
            limits,
            tools,
        };
        for line in config.tools.iter().filter_map(|tool| tool.sees_mutants) {
            if config.measure.skip_mutation {
                let problem = "`sees_mutants` cannot go with `skip_mutation`; keep one of them";
                problems.add(line, problem);
            }
        }
        refuse_leaks(&config, &problems);
        if config.names_tools && purpose == Purpose::Campaign {
            top.require("budgets", "[30, 120]");
        }
        // An unknown key may be a misspelt `subject`, which has its message already.
        if top.finish() && !names_subjects && purpose == Purpose::Campaign {
            let problem =
                "it has no subject; add a [[subject]], or `benchmarks = \"benchmarks.list\"`";
            problems.add(None, problem);
        }
        Ok(Self { problems, ..config })
    }
}

/// Reports the tools whose inputs would give a real fault away.
fn refuse_leaks(config: &Config, problems: &Problems) {
    let subjects = || config.subjects.iter();
    let reproduced = subjects().find(|it| it.fault.reproduces.is_some());
    let with_triggers = subjects().find(|it| it.needs_proof());
    let is_developers = |name: &str| {
        let is_stored = |it: &ToolConfig| matches!(it.driver.value, DriverKind::Suites);
        config
            .tools
            .iter()
            .any(|it| it.name == name && is_stored(it) && it.suites.template.is_none())
    };
    for tool in &config.tools {
        if let Some((line, subject)) = tool.sees_mutants.zip(reproduced) {
            let id = &subject.id;
            problems.add(line, format_args!("the mutants of {id} are made of its fixed version, which a tool that reproduces must not see; remove `sees_mutants`"));
        }
        if let Some((given, subject)) = tool
            .given
            .as_ref()
            .filter(|it| is_developers(&it.value))
            .zip(with_triggers)
        {
            let id = &subject.id;
            problems.add(given.line, format_args!("that tool has the tests that reveal the fault of {id}; write `given = \"developers\"` with no tool of that name, to start from the tests before the fix"));
        }
    }
}

fn load(file: &Utf8Path) -> Result<String, Error> {
    if !file.exists() {
        let problem = "there is no such campaign file; write one with `tiltyard init campaign`";
        return Err(Error::input(file, problem));
    }
    Ok(files::text::read(file, MOST_MIB)?)
}

fn read_budgets(top: &mut Table<'_>) -> Vec<u32> {
    let mut budgets = Vec::new();
    for OnLine { value, line } in top.list("budgets", number(1..=MOST_SECONDS)) {
        match budgets.contains(&value) {
            true => top.report(line, format!("the budget {value} is there twice; keep one")),
            false => budgets.push(value),
        }
    }
    budgets
}

/// Reads tables that each have a name of their own under `key`, and returns the valid ones.
fn read_named<'a, T>(
    tables: Vec<Table<'a>>,
    key: &'static str,
    what: &str,
    read: impl Fn(&mut Table<'a>, String) -> Option<T>,
) -> Vec<T> {
    let expected =
        "a name in quotes, of letters, digits and - _ . +, that starts with a letter or digit";
    let mut taken = HashMap::new();
    let mut entries = Vec::new();
    for mut table in tables {
        let name = table.located(key, text(expected, is_safe_id));
        let own_name = name.clone().map(|name| name.value).unwrap_or_default();
        let entry = read(&mut table, own_name);
        table.require(key, "\"NAME\"");
        table.finish();
        let Some(OnLine { value, line }) = name else {
            continue;
        };
        // Some disks take `a` and `A` for one folder.
        match taken.insert(value.to_lowercase(), line) {
            Some(first) => table.report(
                line,
                format_args!("the {what} `{value}` is already on line {first}; rename one of them"),
            ),
            None => entries.extend(entry),
        }
    }
    entries
}
