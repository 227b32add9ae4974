//! Files that earlier versions stored. The fixtures are never written again; a new format gets a
//! folder beside them.

use serde_json::json;
use tiltyard_jvm::Jdk;

use crate::yard::{Yard, fields, fixture};

/// A yard with a copy of the folder `format-1`.
pub(crate) fn stored() -> Yard {
    let yard = Yard::new();
    tiltyard_files::copy(&fixture("promises/format-1"), &yard.path("")).unwrap();
    yard
}

#[test]
fn a_campaign_of_format_1_is_resumed_scored_and_reported_whole() {
    let yard = stored();
    // A campaign is held to its JDK.
    let ours = format!("\"java\": {}", Jdk::choose(None).unwrap().feature());
    let manifest = "campaign/out/manifest.json";
    yard.write(manifest, yard.read(manifest).replace("\"java\": 17", &ours));
    let scores = || yard.read("campaign/out/output/detailed_score.csv");
    let before = scores();
    std::fs::remove_dir_all(yard.path("campaign/out/output")).unwrap();

    let said = yard.run("campaign", "tiltyard run --out out --oversubscribe");
    assert!(
        said.stderr.contains("0 run(s) made, 2 finished before"),
        "{said:?}"
    );
    assert!(!said.stderr.contains("could not be read"), "{said:?}");
    assert_eq!(scores(), before);
    let names = "tool linesCovered mutantsKilled ending node";
    let rows = yard.rows("campaign/out/transcript.csv");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| fields(row, names))),
        ["first 1 2 ok vm", "second 3 4 ok vm"]
    );

    yard.run("campaign", "tiltyard matrix out");
    let kills = yard.read("campaign/out/matrices/G-1/STRONG_MUTATION.csv");
    assert!(
        kills.contains("second:Clamp#five") && !kills.contains("-1"),
        "{kills}"
    );
    let said = yard.run("campaign", "contest_compute_metrics out/results_second_30 --benchmarks tiltyard.toml --full-matrix --audit 1");
    assert!(
        said.stdout
            .contains("1 verdicts of 1 runs judged again, 0 differ"),
        "{said:?}"
    );
}

#[test]
fn a_campaign_that_goes_on_keeps_its_limit_for_mutants_and_measures_its_earlier_runs_again() {
    let yard = stored();
    let ours = format!("\"java\": {}", Jdk::choose(None).unwrap().feature());
    let manifest = "campaign/out/manifest.json";
    yard.write(manifest, yard.read(manifest).replace("\"java\": 17", &ours));
    let file = yard.read("campaign/tiltyard.toml");
    yard.write(
        "campaign/tiltyard.toml",
        file.replace("runs = 1", "runs = 2"),
    );
    let metrics = "campaign/out/results_first_30/G-1_2/metrics";
    let limit = || {
        yard.json(&format!("{metrics}/metrics.json"))["settings"]["mutant_limit_seconds"].clone()
    };

    let earlier = "results_second_30/G-1_1/metrics/metrics.json";
    let before = yard.read(&format!("campaign/out/{earlier}"));
    let said = yard.run("campaign", "tiltyard run --out out --oversubscribe");
    assert!(
        said.stderr
            .contains("2 run(s) were measured by the rules of an earlier"),
        "{said:?}"
    );
    assert_eq!(
        yard.read(&format!("campaign/out/.redone/1/{earlier}")),
        before
    );
    assert_eq!(
        yard.json(&format!("campaign/out/{earlier}"))["versions"]["rules"],
        "2"
    );
    assert_eq!(limit(), 10.0);

    std::fs::remove_dir_all(yard.path(metrics)).unwrap();
    let compute =
        "contest_compute_metrics out/results_first_30 --benchmarks tiltyard.toml --full-matrix";
    let refusal = yard
        .attempt("campaign", &format!("{compute} --mutant-limit 2"))
        .stderr;
    assert!(
        refusal.contains("mutant_limit_seconds: 10.0 and 2.0"),
        "{refusal}"
    );
    yard.run("campaign", compute);
    assert_eq!(limit(), 10.0);
}

#[test]
fn runs_of_earlier_rules_are_not_merged_with_new_ones_and_a_folder_that_goes_on_measures_them_again()
 {
    let yard = stored();
    let [first, second] =
        ["G-1_1", "G-1_2"].map(|run| format!("campaign/out/results_first_30/{run}"));
    tiltyard_files::copy(&yard.path(&first), &yard.path(&second)).unwrap();
    std::fs::remove_dir_all(yard.path(&format!("{second}/metrics"))).unwrap();
    let before = yard.read(&format!("{first}/metrics/transcript.csv"));
    let compute =
        "contest_compute_metrics out/results_first_30 --benchmarks tiltyard.toml --full-matrix";
    let said = yard.run("campaign", compute);
    assert!(
        said.stderr
            .contains("1 run(s) were measured by the rules of an earlier"),
        "{said:?}"
    );
    let kept = "campaign/out/results_first_30/.redone/1/G-1_1/metrics/transcript.csv";
    assert_eq!(yard.read(kept), before);

    let refusal = yard
        .attempt("campaign", "contest_transcript_single out")
        .stderr;
    assert!(refusal.contains("revisions 2 and 1"), "{refusal}");
}

#[test]
fn a_store_of_format_1_is_resumed_and_analysed_whole() {
    let yard = stored();
    let before = yard.read("pbt/store.jsonl");
    yard.run("pbt", "tiltyard pbt run echo");
    assert_eq!(yard.read("pbt/store.jsonl"), before);
    yard.write(
        "found",
        yard.run("pbt", "tiltyard pbt analyse --json").stdout,
    );
    let expected = json!({
        "Failed": {"solved": 1, "partial": 0, "buckets": [0, 0, 1, 0, 0]},
        "Finished": {"solved": 0, "partial": 0, "buckets": [0, 0, 0, 0, 1]},
    });
    assert_eq!(yard.json("found")["workloads"]["echo"], expected);
}
