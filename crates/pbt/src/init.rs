//! An experiment to start from: a search tree with ten bugs, in Rust and in Java.

use camino::Utf8Path;

use crate::{Error, files};

macro_rules! workload {
    ($language:literal: $($file:literal),*) => {
        [$((
            concat!("workloads/", $language, "/bst/", $file),
            include_str!(concat!("../workload/", $language, "/", $file)),
        )),*]
    };
}

/// Each bug, and the properties that it breaks.
const BUGS: [(&str, &[&str]); 10] = [
    ("insert_loses_right", &["InsertModel"]),
    ("insert_keeps_old_value", &["InsertModel"]),
    ("insert_repeats_key", &["InsertValid", "InsertModel"]),
    ("delete_turns_left", &["DeleteModel"]),
    ("delete_keeps_successor", &["DeleteValid", "DeleteModel"]),
    ("delete_keeps_value", &["DeleteModel"]),
    ("delete_loses_subtree", &["DeleteModel"]),
    ("union_prefers_other", &["UnionModel"]),
    ("union_swaps_halves", &["UnionValid", "UnionModel"]),
    ("union_keeps_pivot", &["UnionValid", "UnionModel"]),
];
const PROPERTIES: [&str; 6] = [
    "InsertValid",
    "InsertModel",
    "DeleteValid",
    "DeleteModel",
    "UnionValid",
    "UnionModel",
];

/// The strategies that each bug has an entry for.
struct StrategyGroup {
    language: &'static str,
    cross: bool,
    strategies: &'static [&'static str],
}

/// Cross mode is in the middle, where it shares a build with either neighbour.
const GROUPS: [StrategyGroup; 3] = [
    StrategyGroup {
        language: "Rust",
        cross: false,
        strategies: &[
            "ProptestNaive",
            "ProptestTuned",
            "QuickcheckNaive",
            "QuickcheckTuned",
        ],
    },
    StrategyGroup {
        language: "Java",
        cross: true,
        strategies: &["JqwikTuned"],
    },
    StrategyGroup {
        language: "Java",
        cross: false,
        strategies: &["JqwikNaive", "JqwikTuned"],
    },
];

/// Writes the experiment into `dir`, unless that would replace a file.
pub fn init(dir: &Utf8Path) -> Result<(), Error> {
    let mut bugs = Vec::new();
    for (bug, properties) in BUGS {
        bugs.extend(
            GROUPS
                .iter()
                .map(|group| entry(group, Some(bug), properties)),
        );
    }
    let solving = GROUPS.iter().filter(|group| !group.cross);
    let correct = solving.map(|group| entry(group, None, &PROPERTIES));
    let array = |entries: Vec<String>| format!("[\n{}\n]\n", entries.join(",\n"));
    let bugs = array(bugs);
    let correct = array(correct.collect());
    // Cargo leaves out of a package any folder that has a Cargo.toml.
    let rust = workload!("Rust": "Cargo.toml.in", "steps.json", "src/input.rs", "src/main.rs",
        "src/properties.rs", "src/strategies.rs", "src/tally.rs", "src/tree.rs");
    let java = workload!("Java": "pom.xml", "build.sh", "steps.json", "src/Input.java",
        "src/Main.java", "src/Strategies.java", "src/Tree.java");
    let tests = [("tests/bst.json", &*bugs), ("tests/correct.json", &correct)];
    let all = rust.into_iter().chain(java).chain(tests);
    let all: Vec<_> = all
        .map(|(path, text)| (dir.join(path.trim_end_matches(".in")), text))
        .collect();
    if let Some((path, _)) = all.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Error::Request(format!(
            "{path} is there already; name another folder"
        )));
    }
    all.iter()
        .try_for_each(|(path, text)| files::write(path, text))
}

/// An entry for a bug or for the correct program, with a task on each line so as to be easy to edit.
fn entry(group: &StrategyGroup, bug: Option<&str>, properties: &[&str]) -> String {
    let language = group.language;
    let cross = group.cross;
    let mutations = bug.map_or(String::new(), |bug| format!("{bug:?}"));
    let trials = if bug.is_some() { 5 } else { 1 };
    let timeout = if bug.is_some() { 5 } else { 60 };
    // Only the timeout ends the search for a bug. In cross mode `tests` is the size of a batch.
    let is_search = bug.is_some() && !cross;
    let tests = if is_search { 1_000_000_000 } else { 1000 };
    let mut tasks = Vec::new();
    for property in properties {
        let task =
            |strategy| format!(r#"      {{ "strategy": "{strategy}", "property": "{property}" }}"#);
        tasks.extend(group.strategies.iter().map(task));
    }
    format!(
        r#"  {{
    "language": "{language}", "workload": "bst", "mutations": [{mutations}], "cross": {cross},
    "trials": {trials}, "timeout": {timeout}, "params": {{ "tests": {tests} }},
    "tasks": [
{}
    ]
  }}"#,
        tasks.join(",\n")
    )
}
