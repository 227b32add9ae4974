//! The values of a tool's `env` are in no file that is passed on.

use serde_json::json;

use crate::campaigns::{RUN, append, campaign, edit, refused};
use crate::yard::Yard;

const KEY: &str = "sk-FAKE0123456789abcdef";

/// The files below a folder that hold the key.
fn holders(yard: &Yard, dir: &str) -> Vec<String> {
    let mut files = tiltyard_files::plain_files(&yard.path(dir)).unwrap();
    files.retain(|file| {
        let bytes = std::fs::read(yard.path(dir).join(file)).unwrap();
        String::from_utf8_lossy(&bytes).contains(KEY)
    });
    files.sort();
    files.into_iter().map(String::from).collect()
}

#[test]
fn a_campaign_keeps_only_hashes_and_an_earlier_one_loses_its_plain_values() {
    let yard = campaign(&["sound"]);
    append(&yard, &format!("env = {{ API_KEY = '{KEY}' }} # {KEY}\n"));
    yard.run(".", RUN);
    assert_eq!(holders(&yard, "out"), [""; 0]);
    assert!(yard.read("out/report.html").contains("API_KEY"));
    let scripts = yard
        .run(".", "tiltyard run --out dry --slurm --dry-run")
        .stdout;
    assert!(scripts.contains("#SBATCH") && !scripts.contains(KEY));

    let mut manifest = yard.json("out/manifest.json");
    manifest["tools"]["sound"]["env"] = json!({ "API_KEY": KEY });
    yard.write("out/manifest.json", format!("{manifest:#}"));
    let invocation =
        json!({ "format": 1, "command": ["mine", KEY], "campaign": yard.read("tiltyard.toml") });
    yard.write("out/invocation.json", format!("{invocation:#}"));
    yard.run(".", "tiltyard report out --latex out/paper");
    assert_eq!(holders(&yard, "out"), ["invocation.json", "manifest.json"]);
    let run = "out/results_sound_30/G-1_1";
    let mut record = yard.json(&format!("{run}/generation.json"));
    record["detail"] = format!("it said: {KEY}").into();
    yard.write(&format!("{run}/generation.json"), record.to_string());
    yard.write(&format!("{run}/log_detailed.txt"), KEY);

    let plan = json!({
        "format": 1, "tiltyard": "0.1.0", "token": "t", "out": yard.path("out"), "user": 0,
        "node": "n", "process": 1, "command": [], "file": yard.path("tiltyard.toml"),
        "text": format!("[[tool]]\nenv.API_KEY = '{KEY}'"), "oversubscribe": false,
        "shared": [], "tools": [], "benchmarks": [], "jobs": [],
    });
    yard.write("out/.slurm/1/plan.json", plan.to_string());
    yard.write("out/.slurm/1/ended", "");

    edit(&yard, "tiltyard.toml", "'sk-", "'other-");
    refused(&yard, RUN, &["(API_KEY in `env` differs)"]);
    edit(&yard, "tiltyard.toml", "'other-", "'sk-");
    assert!(
        yard.run(".", RUN)
            .stderr
            .contains("0 run(s) made, 1 finished before")
    );
    assert_eq!(holders(&yard, "out"), [""; 0]);
}

#[test]
fn a_value_that_a_failing_tool_prints_is_masked_whatever_its_name() {
    let yard = campaign(&[]);
    let tool = "[[tool]]\nname = 't'\ngenerate = ['sh', '-c', 'echo at $PLACE; exit 1']";
    append(&yard, &format!("{tool}\nenv.PLACE = '{KEY}'"));
    yard.run(".", RUN);
    assert_eq!(holders(&yard, "out"), [""; 0]);
    let log = yard.read("out/results_t_30/G-1_1/log_detailed.txt");
    assert_eq!(log, format!("at {}\n", "*".repeat(KEY.len())));
}

#[test]
fn snippets_keep_only_hashes_and_refuse_another_value() {
    let yard = Yard::new();
    let tool = format!("[[tool]]\nname = 't'\ngenerate = 'false'\nenv.API_KEY = '{KEY}'");
    yard.write("tiltyard.toml", tool);
    let run = "tiltyard snippets run --tool t --filter B2a_nested --out out --oversubscribe";
    yard.run(".", run);
    assert_eq!(holders(&yard, "out"), [""; 0]);
    edit(&yard, "tiltyard.toml", "'sk-", "'other-");
    refused(&yard, run, &["API_KEY in `env` differs"]);
}
