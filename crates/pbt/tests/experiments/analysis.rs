//! Buckets and significance, from stores in each of ETNA's spellings.

use serde_json::{Value, json};
use tiltyard_pbt::analysis::{Analysis, Options};

use crate::fixture::Fixture;

fn record(strategy: &str, property: &str, trial: usize, changes: Value) -> String {
    let mut data = json!({"language": "Rocq", "workload": "w", "mutations": ["m"], "cross": false, "timeout": 100.0,
        "strategy": strategy, "property": property, "trial": trial, "timestamp": "2026-01-01T12:00:00+00:00"});
    data.as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    format!("{}\n", json!({"data": data, "hash": ""}))
}

/// The record of trial 0 on the property `P`.
fn first_trial(strategy: &str, changes: Value) -> String {
    record(strategy, "P", 0, changes)
}

/// A time that is infinite stands for a timeout.
fn trials(strategy: &str, property: &str, times: &[f64]) -> String {
    let each = times.iter().enumerate().map(|(trial, time)| {
        let found = json!({"status": "found_bug", "time": format!("{time}s"), "passed": trial});
        let timed_out = json!({"status": "timed_out"});
        let result = if time.is_finite() { found } else { timed_out };
        record(strategy, property, trial, result)
    });
    each.collect()
}

fn analyse(lines: &[String], choose: impl Fn(&mut Options)) -> Analysis {
    let fixture = Fixture::empty();
    let mut options = Options::default();
    fixture.write("store.jsonl", lines.concat());
    choose(&mut options);
    tiltyard_pbt::analyse(&fixture.path("store.jsonl"), &options).unwrap()
}

fn tallies(analysis: &Analysis) -> Value {
    serde_json::from_str::<Value>(&analysis.json()).unwrap()["workloads"]["w"].take()
}

fn tally(solved: u8, partial: u8, buckets: [u8; 5]) -> Value {
    json!({"solved": solved, "partial": partial, "buckets": buckets})
}

#[test]
fn a_task_is_placed_by_its_slowest_trial_or_by_the_mean() {
    let never = f64::INFINITY;
    let tasks = [
        [0.0, 0.099],
        [0.01, 0.1],
        [0.5, 1.0],
        [10.0, 59.9],
        [70.0, 80.0],
        [0.01, never],
        [0.01, 100.0],
        [never, never],
    ];
    let store: Vec<_> = tasks
        .iter()
        .enumerate()
        .map(|(at, times)| trials("s", &format!("P{at}"), times))
        .collect();
    let of = |choose: fn(&mut Options)| tallies(&analyse(&store, choose))["s"].take();
    assert_eq!(of(|_| {}), tally(5, 2, [1, 1, 1, 1, 4]));
    assert_eq!(
        of(|options| options.by_mean = true),
        tally(5, 2, [2, 1, 0, 1, 4])
    );
    assert_eq!(
        of(|options| options.limit = Some(1.0)),
        tally(2, 3, [1, 1, 0, 0, 6])
    );
}

#[test]
fn reads_what_etna_really_stores() {
    let found = || json!({"status": "Failed", "time": "0.002s", "discards": 0, "error": null});
    let store = [
        first_trial(
            "no status",
            json!({"foundbug": true, "time": "0.000028133s"}),
        ),
        // The framework echoes the property with a prefix, which the harness's own records lack.
        record("prefix", "prop_P", 0, found()),
        record("prefix", "P", 1, json!({"status": "timed_out"})),
        // One trial that exits with 1 and also logs an object.
        first_trial("three", json!({"status": "aborted"})),
        first_trial("three", found()),
        first_trial("three", json!({"level": "info"})),
        first_trial("latest", found()),
        first_trial(
            "latest",
            json!({"status": "timed_out", "timestamp": "2026-01-01T13:00:00+02:00"}),
        ),
        first_trial("twin", found()),
        first_trial("twin", json!({"status": "Finished", "language": "OCaml"})),
        first_trial(
            "twin",
            json!({"status": "GaveUp", "cross": null, "mode": "cross", "language": "Rust", "producer_language": "Rocq"}),
        ),
        first_trial(
            "shrinker",
            json!({"status": "found_bug", "cross": null, "mode": "shrink"}),
        ),
        first_trial("twin", json!({"status": "passed", "mutations": []})),
        "\n{\"data\":{\"cut".into(),
        first_trial("glued", found()),
        "{\"data\":{\"cut".into(),
    ];
    let analysis = analyse(&store, |_| {});
    let solved = tally(1, 0, [1, 0, 0, 0, 0]);
    let unsolved = tally(0, 0, [0, 0, 0, 0, 1]);
    assert_eq!(
        tallies(&analysis),
        json!({"no status": solved, "prefix": tally(0, 1, [0, 0, 0, 0, 1]), "three": solved, "latest": solved, "glued": solved,
            "twin (rocq)": solved, "twin (ocaml)": unsolved, "twin (rocq, cross)": unsolved})
    );
    let warnings = analysis.warnings.join("\n");
    for warning in [
        "line 15: 2 record(s) were cut off",
        "1 record(s) are of the modes",
        "w: 1 task(s) without mutations had no",
        "w: 5 task(s) count as solved on fewer",
    ] {
        assert!(warnings.contains(warning), "{warnings}");
    }
}

#[test]
fn a_workload_without_mutations_keeps_its_unsolved_tasks() {
    let store = [("P", "failed"), ("Q", "timed_out")].map(|(property, status)| {
        let result = json!({"status": status, "time": 2, "mutations": []});
        record("s", property, 0, result)
    });
    assert_eq!(
        tallies(&analyse(&store, |_| {}))["s"],
        tally(1, 0, [0, 0, 1, 0, 1])
    );
}

#[test]
fn a_store_is_read_past_the_start_that_is_checked_first() {
    let found = |trial, size| {
        let long = json!({"status": "failed", "time": 2, "counterexample": "é".repeat(size)});
        record("s", "P", trial, long)
    };
    for size in [100_000, 200_000] {
        let last = record("s", "P", 2, json!({"status": "timed_out"}));
        let analysis = analyse(&[found(0, size), found(1, size), last], |_| {});
        assert_eq!(tallies(&analysis)["s"], tally(0, 1, [0, 0, 0, 0, 1]));
        assert_eq!(analysis.warnings, [""; 0]);
    }
}

#[test]
fn mutations_are_a_set() {
    let with = |trial, mutations: [&str; 2]| {
        let result = json!({"status": "failed", "time": 2, "mutations": mutations});
        record("s", "P", trial, result)
    };
    let analysis = analyse(&[with(0, ["a", "b"]), with(1, ["b", "a"])], |_| {});
    assert_eq!(tallies(&analysis)["s"], tally(1, 0, [0, 0, 1, 0, 0]));
}

#[test]
fn wins_are_counted_on_the_tasks_that_all_solved() {
    let fast = [1.0, 2.0, 3.0, 4.0];
    let slow = [5.0, 6.0, 7.0, 8.0];
    let store = [
        trials("a", "clear", &fast),
        trials("b", "clear", &slow),
        trials("a", "close", &[1.0, 2.0, 3.0, 5.5]),
        trials("b", "close", &slow),
        trials("a", "unsolved", &fast),
        trials("b", "unsolved", &[5.0, 6.0, 7.0, f64::INFINITY]),
        trials("a", "alone", &fast),
    ];
    let by_time = &analyse(&store, |_| {}).significance["w"];
    assert_eq!(
        (by_time.tasks, &by_time.wins),
        (2, &vec![vec![0, 1], vec![0, 0]])
    );
    assert_eq!(by_time.a12[0], [None, Some(31.0 / 32.0)]);
    let by_inputs = &analyse(&store, |options| options.by_inputs = true).significance["w"];
    assert_eq!(
        (by_inputs.comparisons[0].means[0], by_inputs.wins[0][1]),
        (2.5, 0)
    );
    assert_eq!(
        analyse(&store, |options| options.strategies = vec!["a".into()]).significance["w"].tasks,
        4
    );
}

/// The expected values are those of `mannwhitneyu` and `wilcoxon` in SciPy 1.17.1.
#[test]
fn p_values_are_scipys() {
    let rising = |count: u8, from: f64| {
        (0..count)
            .map(|at| from + f64::from(at))
            .collect::<Vec<_>>()
    };
    for (a, b, deterministic, expected) in [
        (rising(8, 1.0), rising(10, 4.5), 0, 0.006216006216),
        (rising(10, 1.0), rising(10, 4.5), 0, 0.031209012772),
        (rising(5, 1.0), rising(5, 4.0), 0, 0.035578833240),
        (vec![3.25], rising(10, 1.0), 1, 0.064453125000),
        (vec![3.0], rising(10, 1.0), 1, 0.042968750000),
        (vec![3.0], rising(20, 1.0), 1, 0.000291735902),
        (vec![1.0], vec![2.0], 2, 0.0),
        (vec![1.0; 3], vec![1.0; 3], 0, 1.0),
    ] {
        let names: Vec<_> = ["a", "b"]
            .into_iter()
            .take(deterministic)
            .map(String::from)
            .collect();
        let analysis = analyse(&[trials("a", "P", &a), trials("b", "P", &b)], |options| {
            options.deterministic.clone_from(&names)
        });
        let p = analysis.significance["w"].comparisons[0].pairs[0].p;
        assert!((p - expected).abs() < 1e-9, "{a:?} {b:?}: {p}");
    }
}

#[test]
fn inputs_are_those_that_passed_and_one_more() {
    let with = |strategy, key: &str| {
        first_trial(strategy, json!({"status": "failed", "tests": 10, key: 3}))
    };
    let store = [
        with("a", "passed"),
        with("b", "discarded"),
        with("c", "discards"),
    ];
    let analysis = analyse(&store, |options| options.by_inputs = true);
    assert_eq!(
        analysis.significance["w"].comparisons[0].means,
        [4.0, 7.0, 10.0]
    );
}

#[test]
fn a_strategy_that_fails_the_correct_program_with_no_input_finds_nothing_in_that_way() {
    let at_once = json!({"status": "failed", "tests": 0, "time": 0.01});
    let control = json!({"status": "failed", "tests": 0, "mutations": []});
    let lines = [
        first_trial("broken", at_once.clone()),
        record("broken", "Q", 0, control),
        first_trial("lucky", at_once),
    ];
    let analysis = analyse(&lines, |_| {});
    assert_eq!(
        tallies(&analysis),
        json!({"broken": tally(0, 0, [0, 0, 0, 0, 1]), "lucky": tally(1, 0, [1, 0, 0, 0, 0])})
    );
}
