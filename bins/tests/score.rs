//! `contest_score` on the small transcripts that show where JUGE's scoring goes wrong.
#![cfg(test)]

use std::fs;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::{Utf8TempDir, tempdir};
use serde_json::{Value, json};
use tiltyard_scoring::Status;
use tiltyard_transcript::{Transcript, read_rows};

fn case(name: &str) -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/score-cases/{name}.csv"))
}

fn command(transcript: &Utf8Path, out: &Utf8Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_contest_score"));
    command.args([transcript, out]);
    command
}

struct Scored {
    out: Utf8TempDir,
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Scored {
    fn new(transcript: &Utf8Path, flags: &str) -> Self {
        let out = tempdir().unwrap();
        let mut command = command(transcript, out.path());
        let output = command.args(flags.split_whitespace()).output().unwrap();
        Self {
            out,
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.out.path().join("output").join(name)).unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.file("scores.json")).unwrap()
    }

    /// Each tool with its score and mean rank, best first.
    fn standings(&self) -> String {
        let json = self.json();
        let tools = json["tools"].as_array().unwrap().iter().map(|tool| {
            let rounded = |key: &str| (tool[key].as_f64().unwrap() * 1e3).round() / 1e3;
            let name = tool["tool"].as_str().unwrap();
            format!("{name} {} {}", rounded("score"), rounded("mean_rank"))
        });
        tools.collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn each_case_gives_the_right_totals_and_ranks() {
    let cases = [
        ("alltie", "", "a 1 1.5, b 1 1.5"),
        ("bonus", "", "a 5.8 1, b 0.2 2"),
        ("bonus", "--formula juge", "a 1.8 1, b 0.2 2"),
        (
            "bonus",
            "--weight-lines 2 --weight-faults 1",
            "a 4.6 1, b 0.4 2",
        ),
        ("clamp", "", "b 0.2 1.5, a -1.1 1.5"),
        ("clamp", "--formula juge", "a 0.9 1.5, b 0.2 1.5"),
        ("flaky", "", "a 1.3 1, b 0.2 2"),
        ("flaky", "--formula juge", "a 1.55 1, b 0.2 2"),
        ("missing", "", "a 0.9 1.667, b 0.3 1.333"),
        ("missing", "--only-benchmarks X,Y", "a 0.9 1.5, b 0.2 1.5"),
        ("missing", "--only-tools b --only-budgets 10", "b 0.3 1"),
        ("notests", "", "a 0.9 1.5, b 0.2 1.5"),
        ("oneblock", "", "a 0.9 1, b 0.1 2"),
        ("onerun", "", "a 1.8 1, b 0.2 2"),
        ("onetool", "", "a 1.8 1"),
        ("order", "", "a 1.8 1, b 0.2 2"),
        ("paired", "", "a 7.8 1, b 7.6 2"),
        ("qclass", "", "a 1.35 1, b 0.2 2"),
        ("qclass", "--missing drop", "a 1.8 1, b 0.2 2"),
        ("qnoclass", "", "a 1.35 1, b 0.2 2"),
        ("rehdr", "", "a 1.8 1, b 0.2 2"),
        ("sd", "", "a 0.6 1.5, b 0.6 1.5"),
        ("ws", "", "a 1.8 1, b 0.2 2"),
    ];
    for (name, flags, expected) in cases {
        let scored = Scored::new(&case(name), flags);
        assert_eq!(scored.code, Some(0), "{name} {flags}: {}", scored.stderr);
        assert_eq!(scored.standings(), expected, "{name} {flags}");
    }
}

#[test]
fn the_files_have_the_shapes_of_the_r_script() {
    let scored = Scored::new(&case("qnoclass"), "");
    assert_eq!(
        scored.file("final_score.csv"),
        r#""","tool","score.sum"
"1","a",1.35
"2","b",0.2
"#
    );
    assert_eq!(
        scored.file("detailed_score.csv"),
        r#""","benchmark","class","run","timeBudget","tool","score"
"1","X","p.X",1,10,"a",0.9
"2","X","p.X",1,10,"b",0.1
"3","Y","p.Y",1,10,"a",0.9
"4","Y","p.Y",1,10,"b",0.1
"5","X","p.X",2,10,"a",0
"#
    );
    let json = scored.json();
    assert_eq!(json["format"], 1);
    assert_eq!(json["formula"], "documented");
    assert_eq!(json["weights"]["mutants"], 4.0);
    assert_eq!(json["tools"][1]["by_budget"], json!({"10": 0.2}));
    assert_eq!(json.get("friedman"), Some(&Value::Null));
    let warning = "1 run with missing values counted as 0, such as run 2 of a on X at 10 s \
                   (no linesCoverageRatio)";
    assert!(scored.stderr.contains(warning), "{}", scored.stderr);
}

#[test]
fn the_leaderboard_names_its_formula_and_a_warning_the_other() {
    let scored = Scored::new(&case("bonus"), "");
    assert_eq!(
        scored.stdout,
        "#  tool     score  mean rank\n\
         1  a     5.800000   1.000000\n\
         2  b     0.200000   2.000000\n\
         \n\
         formula documented; weights: lines 1, conditions 2, mutants 4, faults 4\n"
    );
    assert_eq!(
        scored.stderr,
        "warning: the juge formula would give other totals; see --formula juge\n"
    );
    assert_eq!(Scored::new(&case("order"), "").stderr, "");
}

#[test]
fn unmeasured_runs_make_every_output_provisional() {
    let mut rows = read_rows(&case("qclass")).unwrap();
    rows[4].status = Some(Status::Unmeasured);
    let folder = tempdir().unwrap();
    let path = folder.path().join("transcript.parquet");
    Transcript::from_rows(&rows).write(&path).unwrap();

    let scored = Scored::new(&path, "");
    assert_eq!(scored.code, Some(1));
    assert_eq!(scored.standings(), "a 1.8 1, b 0.2 2");
    assert!(scored.stdout.contains("PROVISIONAL"));
    assert!(scored.stdout.contains("run 2 of a on X at 10 s"));
    assert!(scored.file("final_score.csv").contains("\"provisional\""));
    assert!(scored.file("detailed_score.csv").ends_with(",NA,TRUE\n"));
    assert_eq!(scored.json()["provisional"], true);
    assert_eq!(scored.json()["missing"][0]["run"], 2);

    let decided = Scored::new(&path, "--missing zero");
    assert_eq!(decided.code, Some(0));
    assert_eq!(decided.standings(), "a 1.35 1, b 0.2 2");
    assert_eq!(decided.json()["provisional"], false);
}

#[test]
fn bad_input_gives_one_message_and_no_files() {
    let cases = [
        ("dup", "", 1, "line 2 and line 6"),
        ("absent", "", 1, "absent.csv"),
        ("order", "--only-budgets 60", 1, "choose from 10"),
        ("order", "--only-budgets 1m", 2, "whole seconds"),
        ("order", "--formula best", 2, "documented, juge"),
        ("order", "--weight-lines nan", 2, "a number from 0"),
    ];
    for (name, flags, code, message) in cases {
        let scored = Scored::new(&case(name), flags);
        assert_eq!(scored.code, Some(code), "{name} {flags}");
        assert!(scored.stderr.contains(message), "{}", scored.stderr);
        assert_eq!(scored.stdout, "");
        assert!(!scored.out.path().join("output").exists());
    }
}

#[test]
fn a_closed_standard_output_costs_no_file() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let out = tempdir().unwrap();
    let mut command = command(&case("order"), out.path());
    let output = command.stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert!(out.path().join("output/scores.json").exists());
}
