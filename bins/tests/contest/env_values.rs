//! The values of a tool's `env` are in no file that is passed on.

use serde_json::json;

use crate::campaigns::campaign_of;
use crate::test_dir::RUN;
use crate::test_dir::TestDir;

const KEY: &str = "sk-FAKE0123456789abcdef";

#[test]
fn a_campaign_keeps_only_hashes_and_an_earlier_one_loses_its_plain_values() {
    let dir = campaign_of(&["good"]);
    dir.append(&format!("env = {{ API_KEY = '{KEY}' }} # {KEY}\n"));
    dir.run(".", RUN);
    assert_eq!(dir.files_containing("out", KEY), [""; 0]);
    assert!(dir.read("out/report.html").contains("API_KEY"));
    let scripts = dir
        .run(".", "tiltyard run --out dry --slurm --dry-run")
        .stdout;
    assert!(scripts.contains("#SBATCH") && !scripts.contains(KEY));

    let mut manifest = dir.json("out/manifest.json");
    manifest["tools"]["good"]["env"] = json!({ "API_KEY": KEY });
    dir.write("out/manifest.json", format!("{manifest:#}"));
    let invocation =
        json!({ "format": 1, "command": ["mine", KEY], "campaign": dir.read("tiltyard.toml") });
    dir.write("out/invocation.json", format!("{invocation:#}"));
    dir.run(".", "tiltyard report out --latex out/paper");
    assert_eq!(
        dir.files_containing("out", KEY),
        ["invocation.json", "manifest.json"]
    );
    let run = "out/results_good_30/G-1_1";
    let mut record = dir.json(&format!("{run}/generation.json"));
    record["detail"] = format!("it said: {KEY}").into();
    dir.write(&format!("{run}/generation.json"), record.to_string());
    dir.write(&format!("{run}/log_detailed.txt"), KEY);

    let plan = json!({
        "format": 1, "tiltyard": "0.1.0", "token": "t", "out": dir.path("out"), "user": 0,
        "node": "n", "process": 1, "command": [], "file": dir.path("tiltyard.toml"),
        "text": format!("[[tool]]\nenv.API_KEY = '{KEY}'"), "oversubscribe": false,
        "shared": [], "tools": [], "benchmarks": [], "jobs": [],
    });
    dir.write("out/.slurm/1/plan.json", plan.to_string());
    dir.write("out/.slurm/1/ended", "");

    dir.edit("tiltyard.toml", "'sk-", "'other-");
    dir.refuses(RUN, &["(API_KEY in `env` differs)"]);
    dir.edit("tiltyard.toml", "'other-", "'sk-");
    dir.run(".", RUN)
        .assert_stderr("0 run(s) made, 1 finished before");
    assert_eq!(dir.files_containing("out", KEY), [""; 0]);
}

#[test]
fn a_value_that_a_failing_tool_prints_is_masked_whatever_its_name() {
    let dir = campaign_of(&[]);
    let tool = "[[tool]]\nname = 't'\ngenerate = ['sh', '-c', 'echo at $PLACE; exit 1']";
    dir.append(&format!("{tool}\nenv.PLACE = '{KEY}'"));
    dir.run(".", RUN);
    assert_eq!(dir.files_containing("out", KEY), [""; 0]);
    let log = dir.read("out/results_t_30/G-1_1/log_detailed.txt");
    assert_eq!(log, format!("at {}\n", "*".repeat(KEY.len())));
}

#[test]
fn snippets_keep_only_hashes_and_refuse_another_value() {
    let dir = TestDir::new();
    let tool = format!("[[tool]]\nname = 't'\ngenerate = 'false'\nenv.API_KEY = '{KEY}'");
    dir.write("tiltyard.toml", tool);
    let run = "tiltyard snippets run --tool t --filter B2a_nested --out out --oversubscribe";
    dir.run(".", run);
    assert_eq!(dir.files_containing("out", KEY), [""; 0]);
    dir.edit("tiltyard.toml", "'sk-", "'other-");
    dir.refuses(run, &["API_KEY in `env` differs"]);
}
