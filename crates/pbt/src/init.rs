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

/// The language, whether it is in cross mode, and the strategies of each entry for a bug.
/// Cross mode is in the middle, where it shares a build with either neighbour.
const SIDES: [(&str, bool, &[&str]); 3] = [
    (
        "Rust",
        false,
        &[
            "ProptestNaive",
            "ProptestTuned",
            "QuickcheckNaive",
            "QuickcheckTuned",
        ],
    ),
    ("Java", true, &["JqwikTuned"]),
    ("Java", false, &["JqwikNaive", "JqwikTuned"]),
];

/// Writes the experiment into `dir`, unless that would replace a file.
pub fn init(dir: &Utf8Path) -> Result<(), Error> {
    let mut bugs = Vec::new();
    for (bug, properties) in BUGS {
        for side in SIDES {
            // In cross mode `tests` is the size of a batch. Otherwise only the timeout ends a search.
            let tests = if side.1 { 1000 } else { 1_000_000_000 };
            bugs.push(entry(side, &format!("{bug:?}"), properties, [5, 5, tests]));
        }
    }
    let solving = SIDES.into_iter().filter(|side| !side.1);
    let correct = solving.map(|side| entry(side, "", &PROPERTIES, [1, 60, 1000]));
    let [bugs, correct] =
        [bugs, correct.collect()].map(|entries| format!("[\n{}\n]\n", entries.join(",\n")));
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

/// Laid out to be edited: a task on each line.
fn entry(
    (language, cross, strategies): (&str, bool, &[&str]),
    mutations: &str,
    properties: &[&str],
    [trials, timeout, tests]: [u32; 3],
) -> String {
    let mut tasks = Vec::new();
    for property in properties {
        let task =
            |strategy| format!(r#"      {{ "strategy": "{strategy}", "property": "{property}" }}"#);
        tasks.extend(strategies.iter().map(task));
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
