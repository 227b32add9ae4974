//! A slice of the experiment that `init` writes, with proptest, quickcheck and jqwik.

use serde_json::{Value, json};
use tiltyard_pbt::{Mutations, Options, Plan};

use crate::fixture::{Fixture, fields};

fn experiment() -> (Fixture, Vec<Value>) {
    let fixture = Fixture::empty();
    tiltyard_pbt::init(fixture.dir()).unwrap();
    let entries = serde_json::from_str(&fixture.read("tests/bst.json")).unwrap();
    (fixture, entries)
}

#[test]
fn every_bug_has_tasks_in_both_languages() {
    let (fixture, entries) = experiment();
    for language in ["Rust", "Java"] {
        let variants = Mutations::find(fixture.dir(), Some(language))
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
    Plan::read(fixture.dir(), "correct", Options::default()).unwrap();
    let before = fixture.snapshot();
    assert!(tiltyard_pbt::init(fixture.dir()).is_err());
    assert_eq!(fixture.snapshot(), before);
}

#[test]
fn the_real_frameworks_find_the_bugs_and_pass_the_correct_program() {
    let (fixture, mut entries) = experiment();
    // Optimising proptest costs more than these trials do.
    let manifest = "workloads/Rust/bst/Cargo.toml";
    let unoptimised = fixture
        .read(manifest)
        .replace("opt-level = 1", "opt-level = 0");
    fixture.write(manifest, unoptimised);
    // Every bug in Rust, where a trial is cheap, and one in Java and across.
    entries.retain(|entry| {
        entry["language"] == "Rust" || entry["mutations"][0] == "insert_loses_right"
    });
    for entry in &mut entries {
        let is_first = entry["mutations"][0] == "insert_loses_right";
        entry["trials"] = 1.into();
        entry["timeout"] = 120.into();
        let tasks = entry["tasks"].as_array_mut().unwrap();
        tasks.retain(|task| is_first || task["strategy"].as_str().unwrap().ends_with("Tuned"));
    }
    let summary = fixture.run(&entries);
    assert_eq!(
        (summary.made, summary.found),
        (33, 33),
        "{:#?}",
        fixture.records()
    );

    let mut correct: Vec<Value> =
        serde_json::from_str(&fixture.read("tests/correct.json")).unwrap();
    correct[0]["params"]["tests"] = 200.into();
    correct[1]["tasks"].as_array_mut().unwrap().retain(|task| {
        task["strategy"] == "JqwikTuned" && task["property"].as_str().unwrap().ends_with("Model")
    });
    fixture.run(&correct);
    assert_eq!(fields(&fixture.records()[33..], "status"), ["passed"; 27]);
}
