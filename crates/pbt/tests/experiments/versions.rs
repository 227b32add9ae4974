//! Trials of an earlier source, or of other `params`, never count with today's.

use serde_json::json;
use tiltyard_pbt::{Mutations, Options, analyse, analysis};

use crate::lab::{Lab, SOURCE, entry, shell};

fn lab() -> Lab {
    let lab =
        Lab::new(json!({"capabilities": {"solve": [shell("sh ../common/trial.sh ${status}")]}}));
    lab.write(
        "workloads/Rust/common/trial.sh",
        r#"echo "{\"status\": \"$1\", \"time\": \"1ms\"}""#,
    );
    lab
}

/// Each strategy with its solved and partly solved tasks.
fn tallies(lab: &Lab) -> Vec<String> {
    let analysis = analyse(&lab.path("store.jsonl"), &analysis::Options::default()).unwrap();
    let all = analysis.workloads["w"].iter();
    all.map(|(name, tally)| format!("{name} {} {}", tally.solved, tally.partial))
        .collect()
}

#[test]
fn trials_with_other_params_are_made_again_and_left_out() {
    let lab = lab();
    let with = |status: &str, trials: u32| {
        [entry(
            &["A"],
            json!({"params": {"status": status}, "trials": trials}),
        )]
    };
    assert_eq!(lab.run(&with("passed", 3)).made, 3);
    assert_eq!(lab.run(&with("found_bug", 2)).made, 2);
    assert_eq!(lab.run(&with("found_bug", 2)).made, 0);
    assert_eq!(tallies(&lab), ["A 1 0"]);
    assert_eq!(lab.run(&with("passed", 1)).made, 1);
    assert_eq!(tallies(&lab), ["A 0 0"]);

    let both = [with("passed", 1), with("found_bug", 1)].concat();
    let refusal = lab.plan(&both, Options::default()).unwrap_err().to_string();
    assert!(
        refusal.contains("this task with other `params`"),
        "{refusal}"
    );
}

#[test]
fn only_a_change_to_the_source_that_a_workload_uses_makes_its_trials_again() {
    let lab = lab();
    let made = |strategies| {
        lab.run(&[entry(
            strategies,
            json!({"params": {"status": "found_bug"}}),
        )])
        .made
    };
    assert_eq!(made(&["A", "B"]), 2);
    lab.write("workloads/Rust/other/lib.rs", "new");
    lab.write("workloads/Rust/w/README.md", "new");
    let mut mutations = Mutations::find(&lab.path("workloads/Rust/w"), None).unwrap();
    mutations.set(&["two"]).unwrap();
    mutations.save().unwrap();
    assert_eq!(made(&["A", "B"]), 0);

    lab.write("workloads/Rust/w/lib.rs", format!("{SOURCE}// mended"));
    assert_eq!(made(&["A"]), 1);
    assert_eq!(tallies(&lab), ["A 1 0"]);
    assert_eq!(made(&["A", "B"]), 1);
    assert_eq!(tallies(&lab), ["A 1 0", "B 1 0"]);

    let common = "workloads/Rust/common/trial.sh";
    lab.write(common, lab.read(common) + " # mended");
    assert_eq!(made(&["A", "B"]), 2);
}
