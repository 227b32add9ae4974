//! `tiltyard measure`, and `tiltyard export`.

mod classes;
mod export;
mod projects;

use serde_json::Value;

use crate::test_dir::Output;

/// Each class in the output of `--json`, with its tests, its covered lines and its killed mutants.
fn counts(output: &Output) -> Vec<String> {
    let json: Value = serde_json::from_str(&output.stdout).unwrap();
    let line = |it: &Value| {
        format!(
            "{} tests {} {} {} {} lines {}/{} mutants {}/{}/{}",
            it["class"].as_str().unwrap(),
            it["tests"],
            it["compiled"],
            it["passed"],
            it["flaky"],
            it["lines"]["covered"],
            it["lines"]["total"],
            it["mutants"]["killed"],
            it["mutants"]["covered"],
            it["mutants"]["total"]
        )
    };
    json["classes"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}
