//! What the keys of a campaign file mean.

mod commands;
mod needs;
mod slurm;
mod stages;
mod subject;
mod table;
#[cfg(test)]
mod tests;
mod tool;

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jvm::{Engine, MutantSample};
use toml::de::{DeTable, DeValue};

pub(super) use self::slurm::Slurm;
pub(super) use self::subject::{Origin, Subject};
use tiltyard_files::At;

use self::table::{Document, Kind, Table, number, one_of, size, switch, text};
pub(super) use self::tool::{BUILT_IN, DEVELOPERS, Driver, Suites, Tool};
use super::problem::{Placed, Problems};
use crate::generate::{Late, Settings};
use crate::{Error, benchmarks};

const MOST_RUNS: u64 = 100_000;
/// A year, which no clock overflows on.
const MOST_SECONDS: u64 = 365 * 24 * 3600;
/// They are easily put below a table's heading, and so into that table.
const TOP_KEYS: [&str; 6] = [
    "runs",
    "budgets",
    "seed",
    "java",
    "benchmarks",
    "benchmarks_root",
];

/// A campaign as its file describes it. Entries with mistakes are left out.
#[derive(Debug)]
pub(super) struct Campaign {
    /// Absolute.
    pub(super) file: Utf8PathBuf,
    pub(super) text: String,
    /// Of the tools that have no number of their own.
    pub(super) runs: u32,
    pub(super) budgets: Vec<u32>,
    pub(super) seed: u64,
    pub(super) java: Option<Placed<Java>>,
    pub(super) terms: Settings,
    pub(super) measure: tiltyard_jvm::Settings,
    names_mutant_limit: bool,
    pub(super) slurm: Slurm,
    pub(super) list: Option<Placed<Utf8PathBuf>>,
    pub(super) list_root: Option<Utf8PathBuf>,
    pub(super) subjects: Vec<Subject>,
    pub(super) tools: Vec<Tool>,
    /// Whether it has any `[[tool]]`, sound or not.
    pub(super) names_tools: bool,
}

/// A JDK, as the file asks for it.
#[derive(Debug, Clone)]
pub(super) enum Java {
    Release(u32),
    Home(Utf8PathBuf),
}

/// What a file is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Whole,
    Tools,
}

impl Campaign {
    /// Fails only if the file is not TOML. Other mistakes go to `problems`.
    pub(super) fn read(file: &Utf8Path, problems: &Problems) -> Result<Self, Error> {
        Self::load(file, Part::Whole, problems)
    }

    /// Likewise, for a file that need have neither subjects nor budgets.
    pub(super) fn read_tools(file: &Utf8Path, problems: &Problems) -> Result<Self, Error> {
        Self::load(file, Part::Tools, problems)
    }

    /// Like [`Campaign::read`], from the text that the file at an absolute path once had.
    pub(super) fn of_text(text: &str, file: &Utf8Path, problems: &Problems) -> Result<Self, Error> {
        Self::parse(text, file, Part::Whole, problems)
    }

    /// Unless the file names a limit, the campaign goes on with the one that it was begun with.
    pub(super) fn keep_mutant_limit(&mut self, recorded: Option<Duration>) {
        if let Some(recorded) = recorded.filter(|_| !self.names_mutant_limit) {
            self.measure.mutant_limit = recorded;
        }
    }

    fn load(file: &Utf8Path, part: Part, problems: &Problems) -> Result<Self, Error> {
        if !file.exists() {
            let mend = "there is no such campaign file; write one with `tiltyard init campaign`";
            return Err(Error::input(file, mend));
        }
        let text = benchmarks::read_text(file).map_err(|error| match error {
            benchmarks::Error::Read { file, source } => {
                tiltyard_files::Error::new(file, source).into()
            }
            benchmarks::Error::NotText { file } => {
                Error::input(file, "it is not text; save it as UTF-8")
            }
            other => other.into(),
        })?;
        Self::parse(
            &text,
            &camino::absolute_utf8(file).at(file)?,
            part,
            problems,
        )
    }

    fn parse(text: &str, file: &Utf8Path, part: Part, problems: &Problems) -> Result<Self, Error> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let document = Document::new(&text, file.parent().unwrap_or(file), problems);
        // What follows a slip in the syntax cannot be trusted.
        let entries = DeTable::parse(&text)
            .map(toml::Spanned::into_inner)
            .or_else(|error| {
                let line = document.line(&error.span().unwrap_or_default());
                let quoted = document.quote(line);
                let why = error.message();
                problems.add(line, format_args!("`{quoted}` is not TOML: {why}"));
                problems.settle().map(|()| DeTable::new())
            })?;
        let mut top = document.root(&entries);
        let mut budgets = Vec::new();
        for budget in top.list("budgets", number(1..=MOST_SECONDS)) {
            if budgets.contains(&budget.value) {
                top.complain(
                    budget.line,
                    format_args!("the budget {} is there twice; keep one", budget.value),
                );
            } else {
                budgets.push(budget.value);
            }
        }
        let subjects = top.tables("subject", "[[subject]]");
        let tools = top.tables("tool", "[[tool]]");
        let names_subjects = !subjects.is_empty() || top.has("benchmarks").is_some();
        let terms = terms(top.table("limits", "[limits]"))?;
        let entered = tools.len();
        let runs = top.get("runs", number(1..=MOST_RUNS)).unwrap_or(1);
        let mut tools = named(tools, "name", "tool", |table, name| {
            Tool::read(table, name, &terms, runs)
        });
        let is_whole = tools.len() == entered;
        stages::order(&mut tools, is_whole, problems);
        let measuring = top.table("measure", "[measure]");
        let campaign = Self {
            file: file.to_owned(),
            text: text.clone(),
            runs,
            budgets,
            seed: top.get("seed", number(0..=i64::MAX as u64)).unwrap_or(1),
            java: top.placed("java", java(&top)),
            names_mutant_limit: measuring.has("mutant_limit").is_some(),
            measure: measure(measuring),
            slurm: slurm::read(&mut top),
            list: top.placed("benchmarks", top.path()),
            list_root: top.get("benchmarks_root", top.path()),
            names_tools: entered > 0,
            subjects: named(subjects, "id", "subject", Subject::read),
            terms,
            tools,
        };
        for line in campaign.tools.iter().filter_map(|tool| tool.sees_mutants) {
            if campaign.measure.skip_mutation {
                problems.add(
                    line,
                    "`sees_mutants` cannot go with `skip_mutation`; keep one of them",
                );
            }
        }
        if campaign.names_tools && part == Part::Whole {
            top.require("budgets", "[30, 120]");
        }
        if top.finish(&[]) && !names_subjects && part == Part::Whole {
            problems.add(
                None,
                "it has no subject; add a [[subject]], or `benchmarks = \"benchmarks.list\"`",
            );
        }
        Ok(campaign)
    }
}

/// The sound entries, each under a name of its own.
fn named<'a, T>(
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
        let name = table.placed(key, text(expected, benchmarks::is_safe_id));
        let entry = read(
            &mut table,
            name.clone().map(|name| name.value).unwrap_or_default(),
        );
        table.require(key, "\"NAME\"");
        table.finish(&TOP_KEYS);
        let Some(Placed { value, line }) = name else {
            continue;
        };
        // Some disks take `a` and `A` for one folder.
        match taken.insert(value.to_lowercase(), line) {
            Some(first) => table.complain(
                line,
                format_args!("the {what} `{value}` is already on line {first}; rename one of them"),
            ),
            None => entries.extend(entry),
        }
    }
    entries
}

/// Which one of some keys that exclude each other is there.
fn choice(table: &Table<'_>, keys: &[&'static str]) -> Option<&'static str> {
    let given = Vec::from_iter(keys.iter().filter_map(|key| Some((*key, table.has(key)?))));
    match given[..] {
        [(key, _)] => return Some(key),
        [] if keys.iter().any(|key| table.misspells(key)) => {}
        [] => table.complain(
            table.line,
            format_args!("this entry needs one of `{}`", keys.join("`, `")),
        ),
        [(first, _), (second, line), ..] => {
            table.complain(
                line,
                format_args!("`{second}` cannot go with `{first}`; keep one of them"),
            );
        }
    }
    None
}

fn java<'a>(table: &Table<'a>) -> impl Kind<Java> + use<'a> {
    let path = table.path();
    move |value: &DeValue<'_>| {
        let either = number(8..=999)(value)
            .map(Java::Release)
            .or_else(|_| path(value).map(Java::Home));
        either.map_err(|_| "a release from 8 on, or the path of a JDK in quotes".into())
    }
}

fn coordinate() -> impl Kind<String> {
    text(
        "\"GROUP:ARTIFACT:VERSION\"",
        tiltyard_jvm::maven::is_coordinate,
    )
}

fn seconds(table: &mut Table<'_>, key: &'static str) -> Option<Duration> {
    table
        .get(key, number(1..=MOST_SECONDS))
        .map(Duration::from_secs)
}

fn terms(mut table: Table<'_>) -> Result<Settings, Error> {
    let mut terms = Settings::from_env()?;
    let limits = &mut terms.limits;
    limits.memory_bytes = table.get("memory", size(16 << 20)).or(limits.memory_bytes);
    limits.disk_bytes = table.get("disk", size(64 << 10)).or(limits.disk_bytes);
    limits.processes = table
        .get("processes", number(4..=1 << 22))
        .or(limits.processes);
    limits.files = table.get("files", number(1..=1 << 32)).or(limits.files);
    terms.cores = table
        .get("cores", number(1..=1024))
        .and_then(NonZeroUsize::new)
        .unwrap_or(terms.cores);
    let output = table
        .get("output", size(1000))
        .and_then(|bytes| bytes.try_into().ok());
    terms.output_bytes = output.unwrap_or(terms.output_bytes);
    terms.preparation_limit =
        seconds(&mut table, "preparation_limit").unwrap_or(terms.preparation_limit);
    let late = [("scale", Late::Scale), ("ignore", Late::Ignore)];
    terms.late = table.get("late", one_of(&late)).unwrap_or_default();
    table.finish(&TOP_KEYS);
    Ok(terms)
}

fn measure(mut table: Table<'_>) -> tiltyard_jvm::Settings {
    let mut settings = tiltyard_jvm::Settings::default();
    let engines = [("fast", Engine::Fast), ("reference", Engine::Reference)];
    settings.engine = table.get("engine", one_of(&engines)).unwrap_or_default();
    settings.full_matrix = table.get("full_matrix", switch).unwrap_or_default();
    settings.skip_mutation = table.get("skip_mutation", switch).unwrap_or_default();
    settings.nested = table.get("nested", switch).unwrap_or_default();
    let operators = table.list(
        "operators",
        text("PIT's names in quotes", |name| !name.trim().is_empty()),
    );
    let operators = operators
        .iter()
        .map(|name| name.value.trim().to_uppercase());
    settings.operators = Vec::from_iter(BTreeSet::from_iter(operators));
    let seed = table
        .get("sample_seed", number(0..=u32::MAX.into()))
        .unwrap_or(1);
    let sample = table.get("mutant_sample", number(1..=i32::MAX as u64));
    settings.mutant_sample = sample.map(|size| MutantSample::new(size, seed));
    let heap = table
        .get("heap", size(32 << 20))
        .map(|bytes| (bytes >> 20).try_into().unwrap_or(u32::MAX));
    settings.heap_mib = heap.unwrap_or(settings.heap_mib);
    settings.test_limit = seconds(&mut table, "test_limit").unwrap_or(settings.test_limit);
    settings.mutant_limit = seconds(&mut table, "mutant_limit").unwrap_or(settings.mutant_limit);
    for key in ["full_matrix", "operators", "mutant_sample"] {
        if let Some(line) = table.has(key).filter(|_| settings.skip_mutation) {
            table.complain(
                line,
                format_args!("`{key}` cannot go with `skip_mutation`; keep one of them"),
            );
        }
    }
    table.finish(&TOP_KEYS);
    settings
}
