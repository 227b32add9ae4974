//! `contest_score` on the small transcripts that show where JUGE's scoring goes wrong, and the report.
#![cfg(test)]

mod report;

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
    assert_eq!(json["tools"][1]["parts"]["lines"], 0.2);
    let low = json["tools"][1]["interval"][0].as_f64().unwrap();
    let high = json["tools"][1]["interval"][1].as_f64().unwrap();
    assert!((0.0..0.2).contains(&low) && 0.2 < high, "{low} to {high}");
    assert_eq!(json["friedman"]["df"], 1);
    assert_eq!(json["robustness"]["projects"]["order_survives"], true);
    let warning = "1 run with missing values counted as 0, such as run 2 of a on X at 10 s \
                   (no linesCoverageRatio)";
    assert!(scored.stderr.contains(warning), "{}", scored.stderr);
}

#[test]
fn the_leaderboard_names_its_formula_and_a_warning_the_other() {
    let scored = Scored::new(&case("bonus"), "");
    let (leaderboard, _summary) = scored.stdout.split_once("\ntool ").unwrap();
    assert_eq!(
        leaderboard,
        "\
#  tool     score  mean rank   95% interval  chance first
1  a     5.800000   1.000000  0.00 to 10.00           88%
2  b     0.200000   2.000000   0.04 to 7.81           12%

formula documented; weights: lines 1, conditions 2, mutants 4, faults 4
intervals: over 2 benchmarks; chance first: 2000 resamples (seed 1)
sign-flip test at 5%, over 2 benchmarks: no pair is told apart, which takes 6 benchmarks or more
a against b: 5.60 points ahead, p = 0.5000
standard deviation: undefined in 4 of 4 cells, which have one run
other weights (each halved, doubled, zero): the order holds in all 12 cases
leaving out a project: the order holds in all 2 cases
"
    );
    assert_eq!(
        scored.stderr,
        "warning: the juge formula would give other totals; see --formula juge\n"
    );
    assert_eq!(Scored::new(&case("order"), "").stderr, "");
}

#[test]
fn cells_come_in_the_order_of_the_r_script() {
    let scored = Scored::new(&case("missing"), "");
    assert_eq!(
        scored.file("score_per_subject.csv"),
        r#""","benchmark","class","tool","budget","config","score.mean","score.sd"
"1","X","p.X","a",10,"X_p.X_10",0.9,NA
"2","X","p.X","b",10,"X_p.X_10",0.1,NA
"3","Y","p.Y","b",10,"Y_p.Y_10",0.1,NA
"4","Z","p.Z","b",10,"Z_p.Z_10",0.1,NA
"5","Y","p.Y","a",10,"Y_p.Y_10",0,0
"6","Z","p.Z","a",10,"Z_p.Z_10",0,0
"#
    );
    assert_eq!(
        scored.file("final_ranking.txt"),
        "\"\",\"Rank\"\n\"a\",1.66666666666667\n\"b\",1.33333333333333\n"
    );
}

#[test]
fn deviations_count_every_run() {
    let scored = Scored::new(&case("sd"), "");
    assert_eq!(
        scored.file("average_score.csv"),
        r#""","tool","budget","score.sum","score.sd"
"1","a",10,0.6,0.565685424949238
"2","b",10,0.6,0.565685424949238
"#
    );
    let lone = Scored::new(&case("onerun"), "");
    assert!(lone.file("average_score.csv").ends_with(",0.2,NA\n"));
    assert!(
        lone.stdout
            .contains("standard deviation: undefined in 4 of 4 cells")
    );
}

#[test]
fn a_tool_that_wins_every_block_is_told_apart() {
    let scored = Scored::new(&case("paired"), "");
    let json = scored.json();
    let pair = &json["nemenyi"]["pairs"][0];
    assert_eq!((&pair["a"], &pair["b"]), (&json!("a"), &json!("b")));
    for p in [&pair["p"], &json["friedman"]["p"]] {
        assert_eq!(format!("{:.4e}", p.as_f64().unwrap()), "7.7442e-6");
    }
    assert_eq!(json["winner"], "a");
    assert_eq!(json["leads"]["pairs"][0]["p"], 2.0 / 2_f64.powi(20));
    assert!(scored.stdout.contains("every pair differs"));
    let friedman = "\"Friedman chi-squared\"\n\"statistic\" \"20\"\n\"parameter\" \"1\"\n";
    assert!(scored.file("friedman_test.txt").starts_with(friedman));
    assert!(scored.file("kruskal.txt").starts_with("\"a\"\n\"b\" 0.79"));
    let row = r#""1","B00","p.B00",10,"a","b",1,1,NA,NA,NA,NA,NA,"documented","lines 1, "#;
    assert!(scored.file("pairwise.csv").contains(row));
}

/// A transcript of tools, each with its number of runs, that keep their order on four benchmarks at
/// four budgets.
fn steady_lead(folder: &Utf8TempDir, runs: &[(&str, u32)]) -> Utf8PathBuf {
    let template = read_rows(&case("order")).unwrap().remove(0);
    let mut rows = Vec::new();
    for block in 0..16 {
        for (&(tool, runs), place) in runs.iter().zip(0..) {
            for run in 1..=runs {
                let mut row = template.clone();
                row.tool = tool.into();
                row.benchmark = format!("X-{}", block / 4).into();
                row.time_budget = 10 + block % 4;
                row.run = run;
                row.status = Some(Status::Ok);
                row.lines_coverage_ratio = Some((60 + block + run - 20 * place).into());
                rows.push(row);
            }
        }
    }
    let path = folder.path().join("transcript.csv");
    Transcript::from_rows(&rows).write(&path).unwrap();
    path
}

#[test]
fn only_the_files_of_the_juge_formula_count_each_budget() {
    let folder = tempdir().unwrap();
    let path = steady_lead(&folder, &[("a", 2), ("b", 2)]);
    let ours = Scored::new(&path, "");
    assert!(
        ours.file("friedman_test.txt")
            .contains("\"p.value\" \"0.125\"")
    );
    let juge = Scored::new(&path, "--formula juge");
    assert!(
        juge.file("friedman_test.txt")
            .contains("\"statistic\" \"16\"")
    );
    assert!(juge.stdout.contains("their p-values are too small"));
    for scored in [ours, juge] {
        assert_eq!(scored.json()["friedman"]["p"], 0.125);
        assert_eq!(scored.json()["winner"], Value::Null);
        assert!(scored.stdout.contains("no pair is told apart"));
        assert!(!scored.stdout.contains(">99%"));
    }
}

#[test]
fn a_single_run_lacks_nothing_and_gets_no_effect_size() {
    let folder = tempdir().unwrap();
    let path = steady_lead(&folder, &[("a", 10), ("b", 1), ("c", 10)]);
    let scored = Scored::new(&path, "");
    assert_eq!(scored.code, Some(0));
    assert_eq!(scored.json()["missing"], json!([]));
    // b covers 41% to 56% of the lines in its 16 runs.
    assert!(
        scored.standings().contains("b 7.76 2"),
        "{}",
        scored.standings()
    );
    let table = scored.file("pairwise.csv");
    let expected = [
        r#""a","b",10,1,NA,NA,NA,NA,NA,"#,
        r#""a","c",10,10,1,"large",1.08"#,
        r#""b","c",1,10,NA,NA,NA,NA,NA,"#,
    ];
    assert_eq!(table.lines().count(), 1 + 16 * 3);
    for (line, pair) in table.lines().skip(1).zip(expected.iter().cycle()) {
        assert!(line.contains(pair), "{line}");
    }
}

#[test]
fn tests_that_cannot_be_made_say_why() {
    for (name, why) in [
        ("onetool", "there are fewer than two tools"),
        ("oneblock", "there is only one benchmark"),
        ("alltie", "the tools tie everywhere"),
    ] {
        let scored = Scored::new(&case(name), "");
        assert!(
            scored
                .stdout
                .contains(&format!("tests: undefined, as {why}"))
        );
        let json = scored.json();
        for test in ["leads", "friedman", "nemenyi", "conover"] {
            assert_eq!(
                (json.get(test), &json["undefined"][test]),
                (Some(&Value::Null), &json!(why))
            );
        }
        assert!(
            scored
                .file("friedman_test.txt")
                .contains("\"p.value\" \"undefined\"")
        );
    }
}

#[test]
fn the_triangle_of_p_values_goes_by_name() {
    // `c` is far above the others, which take turns; so name order is not score order.
    let template = read_rows(&case("order")).unwrap().remove(0);
    let mut rows = Vec::new();
    for block in 0..6 {
        for (tool, percent) in [("c", 90 + block), ("=a", 10 + block), ("B", 15 - block)] {
            let mut row = template.clone();
            row.tool = tool.into();
            row.time_budget = 10 + block;
            row.lines_coverage_ratio = Some(percent.into());
            rows.push(row);
        }
    }
    let folder = tempdir().unwrap();
    let path = folder.path().join("transcript.csv");
    Transcript::from_rows(&rows).write(&path).unwrap();
    let triangle = Scored::new(&path, "--formula juge").file("kruskal.txt");
    let cells: Vec<_> = triangle.split_whitespace().collect();
    assert_eq!(
        [cells[0], cells[1], cells[2], cells[4], cells[5]],
        ["\"'=a\"", "\"B\"", "\"B\"", "NA", "\"c\""]
    );
    let p = |at: usize| cells[at].parse::<f64>().unwrap();
    assert!(p(3) == 1.0 && p(6) < 0.01 && p(6) == p(7), "{triangle}");
}

#[test]
fn damaged_parquet_gives_one_line_and_no_panic() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("transcript.parquet");
    Transcript::read(&case("sd")).unwrap().write(&path).unwrap();
    let whole = fs::read(&path).unwrap();
    let panics_polars = |(at, byte): (usize, u8)| {
        let mut damaged = whole.clone();
        damaged[at] = byte;
        fs::write(&path, damaged).unwrap();
        read_rows(&path).is_err_and(|error| format!("{error:?}").contains("gave up"))
    };
    let mut damages = (4..whole.len()).flat_map(|at| [(at, 0), (at, 0x7f)]);
    assert!(damages.any(panics_polars));

    let scored = Scored::new(&path, "");
    assert_eq!((scored.code, scored.stderr.lines().count()), (Some(1), 1));
    assert!(scored.stderr.contains("damaged or unsupported Parquet"));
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
    let files = scored.out.path().join("output").read_dir_utf8().unwrap();
    let files: Vec<_> = files
        .map(|file| scored.file(file.unwrap().file_name()))
        .collect();
    assert_eq!(files.len(), 13);
    assert!(files.iter().all(|file| file.contains("provisional")));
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
        ("order", "--resamples 7", 2, "100 to 100000"),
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
