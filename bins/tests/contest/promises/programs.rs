//! The Rust programs of the release's manual compile against today's crates, and do what they did.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::drivers::{campaign, measured};
use crate::test_dir::{TestDir, fields, fixture, junit_test, succeed};

/// A program of `fixtures/promises/programs`, which cargo has built as an example.
fn built(name: &str) -> Utf8PathBuf {
    let examples = Utf8Path::new(env!("CARGO_BIN_EXE_tiltyard")).with_file_name("examples");
    let program = examples.join(format!("released_{name}"));
    assert!(program.exists(), "run `cargo build --examples` first");
    program
}

fn run(dir: &TestDir, name: &str, arguments: &[&str]) -> String {
    succeed(
        Command::new(built(name))
            .args(arguments)
            .current_dir(dir.path("")),
    )
    .stdout
}

#[test]
fn the_driver_runs_a_campaign() {
    let dir = campaign(30, "[[tool]]\nname = 't'\ndriver = 'smoke'\nargs = '1 -1'");
    run(&dir, "own_driver", &["tiltyard.toml", "out"]);
    let columns = "ending testcaseNumber conditionsCovered";
    assert_eq!(measured(&dir, "results_t_30/G-1_1", columns), "ok 2 2");
}

#[test]
fn both_tools_write_a_test_that_passes() {
    let dir = TestDir::new();
    dir.copy(built("entrant").as_str(), "library/runtool");
    dir.write(
        "template/test.java.txt",
        junit_test("@NAME@Test", "@CLASS@.twice(1) == 2"),
    );
    let mut rustc = dir.shell("template", r#"rustc --edition 2021 -o runtool "$0""#);
    succeed(rustc.arg(fixture("promises/programs/template.rs")));
    for tool in ["library", "template"] {
        let row = dir.generate_and_measure(tool, 30);
        let columns = "ending testcaseNumber uncompilableNumber brokenTests";
        assert_eq!(fields(&row, columns), "ok 1 0 0", "{tool}");
    }
}

#[test]
fn a_transcript_is_scored_as_csv_and_as_parquet() {
    let dir = TestDir::empty();
    dir.copy_fixture("score-cases/paired.csv", "transcript.csv");
    let scores = run(&dir, "analysis", &[]);
    let lines = Vec::from_iter(scores.lines());
    let starts = ["a 7.8", "b 7.6"];
    assert_eq!(lines.len(), starts.len(), "{scores}");
    for (line, start) in lines.into_iter().zip(starts) {
        assert!(
            line.starts_with(start) && line.contains(" Some("),
            "{scores}"
        );
    }
    for file in ["transcript.csv", "transcript.parquet"] {
        let leaderboard = run(&dir, "leaderboard", &[file]);
        let expected =
            "a: 7.800, mean rank 1.000\nb: 7.600, mean rank 2.000\nFriedman's p: 7.74e-6\n";
        assert!(leaderboard.starts_with(expected), "{leaderboard}");
    }
}
