//! Folders that are damaged or mixed, and commands that must not do harm.

use std::fs;

use tiltyard_scoring::Row;
use tiltyard_transcript::Transcript;

use super::desk::{Desk, Reader, TEN};
use super::made_up::Plan;

const TWO: Plan<'_> = Plan {
    tools: &["a", "b"],
    classes: 1,
    budgets: &[30],
    runs: 1,
    ..TEN
};

#[test]
fn a_damaged_file_costs_detail_and_is_named() {
    let desk = Desk::with(&TWO);
    let run = "out/results_a_30/P1-1_1";
    desk.write(
        &format!("{run}/generation.json"),
        r#"{"format": 1, "ending": "crash"}"#,
    );
    desk.write("private.txt", "not for the page");
    fs::remove_file(desk.path(&format!("{run}/log_detailed.txt"))).unwrap();
    std::os::unix::fs::symlink(
        desk.path("private.txt"),
        desk.path(&format!("{run}/log_detailed.txt")),
    )
    .unwrap();
    desk.write(&format!("{run}/metrics/mutants.csv"), "id,verdict\n");
    let stderr = desk.run("tiltyard report out");
    assert!(
        stderr.contains("2 files could not be read")
            && stderr.contains("log_detailed.txt: it is not a regular file"),
        "{stderr}"
    );

    let Some(mut reader) = Reader::new() else {
        return;
    };
    reader.open(&desk.path("out/report.html"), 1280);
    assert!(
        reader
            .text("#warnings")
            .contains("2 files could not be read")
    );
    assert!(
        reader
            .text("#class")
            .contains("This leaves out a, whose mutants were not measured")
    );
    assert!(!reader.text("#overlap th").contains("Mutants"));
}

#[test]
fn a_folder_is_scored_as_it_was_unless_a_flag_says_otherwise() {
    let desk = Desk::with(&TWO);
    desk.run("contest_transcript_single out -o transcript.csv");
    desk.run("contest_score transcript.csv out --formula juge --weight-lines 2.5");
    assert!(
        desk.run("tiltyard report out")
            .contains("scoring as in out/output/scores.json")
    );
    assert!(
        desk.read("out/report.html")
            .contains("report out --formula juge --weight-lines 2.5<")
    );
    desk.run("tiltyard report out --formula documented");
    assert!(
        desk.read("out/report.html")
            .contains("tiltyard report out<")
    );
}

#[test]
fn runs_that_were_measured_differently_need_a_flag_and_get_a_warning() {
    let desk = Desk::with(&TWO);
    let record = "out/results_a_30/P1-1_1/metrics/metrics.json";
    desk.write(record, &desk.read(record).replace("1.30.2", "1.1.11"));
    let (code, stderr) = desk.attempt("tiltyard report out");
    assert!(
        code == Some(1) && stderr.contains("--allow-mixed"),
        "{stderr}"
    );
    desk.run("tiltyard report out --allow-mixed");
    assert!(
        desk.read("out/report.html")
            .contains("were measured differently (pitest: 1.1.11 and 1.30.2)")
    );
}

#[test]
fn what_cannot_be_reported_is_refused_and_nothing_is_lost() {
    let desk = Desk::new();
    let rows = Vec::from_iter((0..101).map(|tool| Row::new(format!("t{tool}"), "X", 1, 60)));
    Transcript::from_rows(&rows)
        .write(&desk.path("many.csv"))
        .unwrap();
    let before = desk.read("many.csv");
    std::os::unix::fs::symlink("elsewhere", desk.path("link")).unwrap();
    let refusals = [
        ("many.csv --only-tools t1 -o link", "not a regular file"),
        ("many.csv", "--only-tools"),
        ("many.csv --only-tools t1 -o ./many.csv", "is the input"),
        ("absent.csv", "cannot read absent.csv"),
        (".", "there is no run below it"),
    ];
    for (arguments, reason) in refusals {
        let (code, stderr) = desk.attempt(&format!("tiltyard report {arguments}"));
        assert!(
            code == Some(1) && stderr.contains(reason),
            "{arguments}: {stderr}"
        );
    }
    assert!(desk.read("many.csv") == before && !desk.path("report.html").exists());
}

#[test]
fn a_papers_own_files_are_not_replaced() {
    let desk = Desk::with(&TWO);
    for own in ["paper/benchmarks.tex", "paper/ranks.svg"] {
        desk.write(own, "a week's work");
        let (code, stderr) = desk.attempt("tiltyard report out --latex paper");
        let refusal = format!("{own} was not written by Tiltyard");
        assert!(code == Some(1) && stderr.contains(&refusal), "{stderr}");
        assert_eq!(desk.read(own), "a week's work");
        assert_eq!(desk.path("paper").read_dir().unwrap().count(), 1);
        fs::remove_file(desk.path(own)).unwrap();
    }
}

#[test]
fn a_run_without_verdicts_is_not_measured_if_mutants_are_weighed() {
    let desk = Desk::with(&TWO);
    desk.run("contest_transcript_single out -o transcript.csv");
    let mut rows = tiltyard_transcript::read_rows(&desk.path("transcript.csv")).unwrap();
    rows[0].mutants_kill_ratio = None;
    Transcript::from_rows(&rows)
        .write(&desk.path("transcript.csv"))
        .unwrap();
    for (weight, count) in [(4, 1), (0, 0)] {
        desk.run(&format!(
            "tiltyard report transcript.csv --latex paper --weight-mutants {weight}"
        ));
        let endings = desk.read("paper/endings.tex");
        let line = endings.lines().find(|line| line.starts_with("a & "));
        let end = format!(" & {count} \\\\");
        assert!(line.unwrap().ends_with(&end), "{endings}");
        let warned = desk.read("paper/report.tex").contains("1 block left out");
        assert_eq!(warned, count == 1);
    }
}

#[test]
fn listed_sources_stand_in_only_for_those_that_are_gone() {
    let Some(mut reader) = Reader::new() else {
        return;
    };
    let desk = Desk::with(&TWO);
    desk.write("other/p/Subject1.java", "// another version");
    let other = desk.path("other");
    let list = format!(
        "{{\nP1-1={{\nsrc={other}\nbin={other}\nclasses=(p.Subject1)\nclasspath=({other})\n}}\n}}\n"
    );
    desk.write("benchmarks.list", &list);
    for gone in [false, true] {
        desk.run("tiltyard report out --benchmarks benchmarks.list");
        reader.open(&desk.path("out/report.html"), 1280);
        assert_eq!(
            reader.texts("#source .text")[0] == "// another version",
            gone
        );
        let _ = fs::remove_dir_all(desk.path("out/src"));
    }
}

#[test]
fn mutants_that_disagree_with_the_transcript_or_with_other_runs_are_not_shown() {
    let desk = Desk::with(&TWO);
    let file = "out/results_b_30/P1-1_1/metrics/mutants.csv";
    let whole = desk.read(file);
    let edits = [
        (",uncovered,", ",killed,", "kills, and the transcript"),
        (
            "negated",
            "removed",
            "1 class whose runs list different mutants",
        ),
    ];
    for (from, to, warning) in edits {
        desk.write(file, &whole.replacen(from, to, 1));
        assert!(
            desk.run("tiltyard report out").contains(warning),
            "{warning}"
        );
        assert!(!desk.read("out/report.html").contains("Killed by it alone"));
    }
}
