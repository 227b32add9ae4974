//! Files that earlier versions stored. The fixtures are never written again; a new format gets a
//! folder beside them.

use serde_json::json;
use tiltyard_jdk::Jdk;

use crate::test_dir::TestDir;

/// A copy of the folder `format-1`.
pub(crate) fn stored() -> TestDir {
    let dir = TestDir::new();
    dir.copy_fixture("promises/format-1", "");
    // A campaign goes on only with the JDK that it began with.
    let ours = format!("\"java\": {}", Jdk::choose(None).unwrap().feature());
    dir.edit("campaign/out/manifest.json", "\"java\": 17", &ours);
    dir
}

#[test]
fn a_campaign_of_format_1_is_resumed_scored_and_reported_whole() {
    let dir = stored();
    let scores = || dir.read("campaign/out/output/detailed_score.csv");
    let before = scores();
    dir.remove("campaign/out/output");

    let output = dir.run("campaign", "tiltyard run --out out --oversubscribe");
    output.assert_stderr("0 run(s) made, 2 finished before");
    assert!(!output.stderr.contains("could not be read"), "{output:?}");
    assert_eq!(scores(), before);
    let names = "tool linesCovered mutantsKilled ending node";
    assert_eq!(
        dir.table("campaign/out/transcript.csv", names),
        ["first 1 2 ok vm", "second 3 4 ok vm"]
    );

    dir.run("campaign", "tiltyard matrix out");
    let kills = dir.read("campaign/out/matrices/G-1/STRONG_MUTATION.csv");
    assert!(
        kills.contains("second:Clamp#five") && !kills.contains("-1"),
        "{kills}"
    );
    let output = dir.run("campaign", "contest_compute_metrics out/results_second_30 --benchmarks tiltyard.toml --full-matrix --audit 1");
    output.assert_stdout("1 verdicts of 1 runs judged again, 0 differ");
}

#[test]
fn a_campaign_that_goes_on_keeps_its_limit_for_mutants_and_measures_its_earlier_runs_again() {
    let dir = stored();
    dir.edit("campaign/tiltyard.toml", "runs = 1", "runs = 2");
    let metrics = "campaign/out/results_first_30/G-1_2/metrics";
    let limit =
        || dir.json(&format!("{metrics}/metrics.json"))["settings"]["mutant_limit_seconds"].clone();

    let earlier = "results_second_30/G-1_1/metrics/metrics.json";
    let before = dir.read(&format!("campaign/out/{earlier}"));
    let output = dir.run("campaign", "tiltyard run --out out --oversubscribe");
    output.assert_stderr("2 run(s) were measured by the rules of an earlier");
    assert_eq!(
        dir.read(&format!("campaign/out/.redone/1/{earlier}")),
        before
    );
    assert_eq!(
        dir.json(&format!("campaign/out/{earlier}"))["versions"]["rules"],
        "2"
    );
    assert_eq!(limit(), 10.0);

    dir.remove(metrics);
    let compute =
        "contest_compute_metrics out/results_first_30 --benchmarks tiltyard.toml --full-matrix";
    let refusal = dir
        .try_run("campaign", &format!("{compute} --mutant-limit 2"))
        .stderr;
    assert!(
        refusal.contains("mutant_limit_seconds: 10.0 and 2.0"),
        "{refusal}"
    );
    dir.run("campaign", compute);
    assert_eq!(limit(), 10.0);
}

#[test]
fn runs_of_earlier_rules_are_measured_again_and_never_merged_with_new_ones() {
    let dir = stored();
    let first = "campaign/out/results_first_30/G-1_1";
    dir.copy(first, "campaign/out/results_first_30/G-1_2");
    dir.remove("campaign/out/results_first_30/G-1_2/metrics");
    let before = dir.read(&format!("{first}/metrics/transcript.csv"));
    let compute =
        "contest_compute_metrics out/results_first_30 --benchmarks tiltyard.toml --full-matrix";
    let output = dir.run("campaign", compute);
    output.assert_stderr("1 run(s) were measured by the rules of an earlier");
    let kept = "campaign/out/results_first_30/.redone/1/G-1_1/metrics/transcript.csv";
    assert_eq!(dir.read(kept), before);

    let refusal = dir
        .try_run("campaign", "contest_transcript_single out")
        .stderr;
    assert!(refusal.contains("revisions 2 and 1"), "{refusal}");
}

#[test]
fn a_store_of_format_1_is_resumed_and_analysed_whole() {
    let dir = stored();
    let before = dir.read("pbt/store.jsonl");
    dir.run("pbt", "tiltyard pbt run echo");
    assert_eq!(dir.read("pbt/store.jsonl"), before);
    dir.write(
        "found",
        dir.run("pbt", "tiltyard pbt analyse --json").stdout,
    );
    let expected = json!({
        "Failed": {"solved": 1, "partial": 0, "buckets": [0, 0, 1, 0, 0]},
        "Finished": {"solved": 0, "partial": 0, "buckets": [0, 0, 0, 0, 1]},
    });
    assert_eq!(dir.json("found")["workloads"]["echo"], expected);
}
