//! A slice of the experiment that `init` writes, with proptest, quickcheck and jqwik.

use serde_json::{Value, json};
use tiltyard_pbt::{Mutations, Options, Plan};

use crate::lab::{Lab, fields};

fn experiment() -> (Lab, Vec<Value>) {
    let lab = Lab::empty();
    tiltyard_pbt::init(lab.dir()).unwrap();
    let entries = serde_json::from_str(&lab.read("tests/bst.json")).unwrap();
    (lab, entries)
}

#[test]
fn every_bug_has_tasks_in_both_languages() {
    let (lab, entries) = experiment();
    for language in ["Rust", "Java"] {
        let variants = Mutations::find(lab.dir(), Some(language))
            .unwrap()
            .variants();
        let bugs: Vec<_> = variants.iter().map(|one| json!([one.name])).collect();
        let own = entries
            .iter()
            .filter(|entry| entry["language"] == language && entry["cross"] == false);
        assert_eq!(
            own.map(|entry| entry["mutations"].clone())
                .collect::<Vec<_>>(),
            bugs
        );
    }
    Plan::read(lab.dir(), "correct", Options::default()).unwrap();
    let before = lab.snapshot();
    assert!(tiltyard_pbt::init(lab.dir()).is_err());
    assert_eq!(lab.snapshot(), before);
}

#[test]
fn the_real_frameworks_find_the_bugs_and_pass_the_correct_program() {
    let (lab, mut entries) = experiment();
    // Optimising proptest costs more than these trials do.
    let manifest = "workloads/Rust/bst/Cargo.toml";
    let unoptimised = lab.read(manifest).replace("opt-level = 1", "opt-level = 0");
    lab.write(manifest, unoptimised);
    // Every bug in Rust, where a trial is cheap, and one in Java and across.
    entries.retain(|entry| {
        entry["language"] == "Rust" || entry["mutations"][0] == "insert_loses_right"
    });
    for entry in &mut entries {
        let is_first = entry["mutations"][0] == "insert_loses_right";
        (entry["trials"], entry["timeout"]) = (1.into(), 120.into());
        let tasks = entry["tasks"].as_array_mut().unwrap();
        tasks.retain(|task| is_first || task["strategy"].as_str().unwrap().ends_with("Tuned"));
    }
    let summary = lab.run(&entries);
    assert_eq!(
        (summary.made, summary.found),
        (33, 33),
        "{:#?}",
        lab.records()
    );

    let mut correct: Vec<Value> = serde_json::from_str(&lab.read("tests/correct.json")).unwrap();
    correct[0]["params"]["tests"] = 200.into();
    correct[1]["tasks"].as_array_mut().unwrap().retain(|task| {
        task["strategy"] == "JqwikTuned" && task["property"].as_str().unwrap().ends_with("Model")
    });
    lab.run(&correct);
    assert_eq!(fields(&lab.records()[33..], "status"), ["passed"; 27]);
}
