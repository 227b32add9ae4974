//! The keys of a `[[subject]]` that give it a real fault.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use tiltyard_jdk::maven::is_coordinate;
use tiltyard_results::metrics::Direction;
use tiltyard_subjects::faults::{Fix, Revision, is_trigger};
use toml::de::DeValue;

use super::problems::OnLine;
use super::table::Table;
use super::values::{one_of, text};

/// The keys that only a subject with `git` has.
const OF_HISTORY: [&str; 5] = ["fix", "base", "patch", "source_folder", "test_folder"];
/// Those that any subject with a fault may have.
const OF_FAULT: [&str; 4] = ["direction", "description", "description_file", "triggers"];

#[derive(Debug)]
pub(crate) struct FaultConfig {
    pub(crate) faulty: Vec<OnLine<FaultyEntry>>,
    /// The line of `direction`, if that is `reproduce`.
    pub(crate) reproduces: Option<usize>,
    pub(crate) description: Option<String>,
    pub(crate) description_file: Option<OnLine<Utf8PathBuf>>,
    pub(crate) triggers: Vec<OnLine<String>>,
}

/// An item of `faulty`.
#[derive(Debug)]
pub(crate) struct FaultyEntry {
    pub(crate) path: Utf8PathBuf,
    /// Its text, if that may also be a Maven coordinate.
    pub(crate) coordinate: Option<String>,
}

impl FaultConfig {
    pub(super) fn read(table: &mut Table<'_>) -> Self {
        let path = table.path();
        let entry = |value: &DeValue<'_>| {
            let coordinate = value
                .as_str()
                .filter(|it| is_coordinate(it))
                .map(String::from);
            path(value).map(|path| FaultyEntry { path, coordinate })
        };
        let directions = [Direction::Detect, Direction::Reproduce].map(|it| (it.name(), it));
        let direction = table.located("direction", one_of(&directions));
        let config = Self {
            faulty: table.list("faulty", entry),
            reproduces: direction
                .filter(|it| it.value == Direction::Reproduce)
                .map(|it| it.line),
            description: table.get("description", text("text in quotes", |_| true)),
            description_file: table.located("description_file", table.path()),
            triggers: table.list(
                "triggers",
                text("tests such as \"com.example.NameTest#method\"", is_trigger),
            ),
        };
        if config.description.is_some() {
            refuse(
                table,
                &["description_file"],
                "cannot go with `description`; keep one of them",
            );
        }
        let has = |key| table.line_of(key).is_some() || table.is_misspelt(key);
        if !has("git") && !has("faulty") {
            refuse(
                table,
                &OF_FAULT,
                "needs a real fault; add `git` and `fix`, or `faulty`",
            );
        }
        config
    }
}

/// The fix of a subject with `git`. The subject's own `classpath` and `dependencies` are not in it yet.
pub(super) fn read_fix(table: &mut Table<'_>) -> Option<OnLine<Fix>> {
    let is_revision = |name: &str| !name.is_empty() && !name.contains(char::is_control);
    let revision = || text("a commit's hash or a tag, in quotes", is_revision);
    let folder = || {
        text(
            "a folder from the top of the repository, in quotes",
            is_within,
        )
    };
    let repository = table.located("git", table.path());
    let fix = table.get("fix", revision());
    let base = table.get("base", revision());
    let patches = table.values("patch", table.path());
    let plain = |folder: String| {
        Utf8Path::new(&folder)
            .iter()
            .filter(|part| *part != ".")
            .collect()
    };
    let source_folder = table.get("source_folder", folder()).map(plain);
    let test_folder = table.get("test_folder", folder()).map(plain);
    if table.line_of("git").is_none() {
        if !table.is_misspelt("git") {
            refuse(
                table,
                &OF_HISTORY,
                "needs `git`, the folder of the repository",
            );
        }
        return None;
    }
    refuse(
        table,
        &["faulty", "src", "tests"],
        "cannot go with `git`, which gives both versions whole; remove it",
    );
    if table.line_of("fix").is_some() {
        refuse(table, &["base"], "cannot go with `fix`; keep one of them");
    } else if table.line_of("patch").is_none() && !table.is_misspelt("patch") {
        table.require("fix", "\"COMMIT\"");
    }
    let revision = match fix {
        Some(fix) => Revision::Fixed(fix),
        None if patches.is_empty() || table.line_of("fix").is_some() => return None,
        None => Revision::Base(base.unwrap_or("HEAD".into())),
    };
    let OnLine { value, line } = repository?;
    let value = Fix {
        repository: value,
        revision,
        patches,
        source_folder,
        test_folder,
        libraries: Vec::new(),
    };
    Some(OnLine { value, line })
}

fn is_within(folder: &str) -> bool {
    let mut parts = Utf8Path::new(folder).components();
    parts.all(|part| matches!(part, Utf8Component::Normal(_) | Utf8Component::CurDir))
}

/// Reports each of these keys that is there.
fn refuse(table: &Table<'_>, keys: &[&str], why: &str) {
    for key in keys {
        if let Some(line) = table.line_of(key) {
            table.report(line, format_args!("`{key}` {why}"));
        }
    }
}
