//! Trials of an earlier source, or of other `params`, never count with today's.

use serde_json::json;
use tiltyard_pbt::{Mutations, analyse, analysis};

use crate::fixture::{Fixture, SOURCE, entry, shell};

fn fixture() -> Fixture {
    let fixture = Fixture::new(
        json!({"capabilities": {"solve": [shell("sh ../common/trial.sh ${status}")]}}),
    );
    fixture.write(
        "workloads/Rust/common/trial.sh",
        r#"echo "{\"status\": \"$1\", \"time\": \"1ms\"}""#,
    );
    fixture
}

/// Each strategy with its solved and partly solved tasks.
fn tallies(fixture: &Fixture) -> Vec<String> {
    let analysis = analyse(&fixture.path("store.jsonl"), &analysis::Options::default()).unwrap();
    let all = analysis.workloads["w"].iter();
    all.map(|(name, tally)| format!("{name} {} {}", tally.solved, tally.partial))
        .collect()
}

/// The number has more digits than serde_json reads exactly. The hash is one that stores have.
#[test]
fn long_numbers_keep_their_hash_and_their_trials() {
    let fixture = fixture();
    let params = json!({"status": "passed", "p": 39.014_274_576_114_836});
    let entries = [entry(
        &["A"],
        json!({"params": params, "timeout": 39.014_274_576_114_836}),
    )];
    assert_eq!(
        (fixture.run(&entries).made, fixture.run(&entries).made),
        (1, 0)
    );
    assert_eq!(
        fixture.records()[0]["tiltyard"]["params"],
        "86c3c0afa63a7239"
    );
}

#[test]
fn trials_with_other_params_are_made_again_and_left_out() {
    let fixture = fixture();
    let with = |status: &str, trials: u32| {
        [entry(
            &["A"],
            json!({"params": {"status": status}, "trials": trials}),
        )]
    };
    assert_eq!(fixture.run(&with("passed", 3)).made, 3);
    assert_eq!(fixture.run(&with("found_bug", 2)).made, 2);
    assert_eq!(fixture.run(&with("found_bug", 2)).made, 0);
    assert_eq!(tallies(&fixture), ["A 1 0"]);
    assert_eq!(fixture.run(&with("passed", 1)).made, 1);
    assert_eq!(tallies(&fixture), ["A 0 0"]);

    let both = [with("passed", 1), with("found_bug", 1)].concat();
    let refusal = fixture.plan(&both).unwrap_err().to_string();
    assert!(
        refusal.contains("this task with other `params`"),
        "{refusal}"
    );
}

#[test]
fn only_a_change_to_the_source_that_a_workload_uses_makes_its_trials_again() {
    let fixture = fixture();
    let made = |strategies| {
        fixture
            .run(&[entry(
                strategies,
                json!({"params": {"status": "found_bug"}}),
            )])
            .made
    };
    assert_eq!(made(&["A", "B"]), 2);
    fixture.write("workloads/Rust/other/lib.rs", "new");
    fixture.write("workloads/Rust/w/README.md", "new");
    let mut mutations = Mutations::find(&fixture.path("workloads/Rust/w"), None).unwrap();
    mutations.set(&["two"]).unwrap();
    mutations.save().unwrap();
    assert_eq!(made(&["A", "B"]), 0);

    fixture.write("workloads/Rust/w/lib.rs", format!("{SOURCE}// mended"));
    assert_eq!(made(&["A"]), 1);
    assert_eq!(tallies(&fixture), ["A 1 0"]);
    assert_eq!(made(&["A", "B"]), 1);
    assert_eq!(tallies(&fixture), ["A 1 0", "B 1 0"]);

    let common = "workloads/Rust/common/trial.sh";
    fixture.write(common, fixture.read(common) + " # mended");
    assert_eq!(made(&["A", "B"]), 2);
}
