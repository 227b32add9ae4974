//! Folders that are damaged or mixed, and commands that must not do harm.

use std::fs;

use tiltyard_scoring::Row;

use super::made_up::MadeUpCampaign;
use super::reader::PageReader;
use super::support::{TEN_TOOLS, TestDir};

const TWO_TOOLS: MadeUpCampaign<'_> = MadeUpCampaign {
    tools: &["a", "b"],
    classes: 1,
    budgets: &[30],
    runs: 1,
    ..TEN_TOOLS
};

#[test]
fn a_damaged_file_costs_detail_and_is_named() {
    let dir = TestDir::with(&TWO_TOOLS);
    let run = "out/results_a_30/P1-1_1";
    let record = format!("{run}/generation.json");
    dir.write(&record, &dir.read(&record).replace("\"ok\"", "\"crash\""));
    dir.write("private.txt", "not for the page");
    let log = dir.path(&format!("{run}/log_detailed.txt"));
    fs::remove_file(&log).unwrap();
    std::os::unix::fs::symlink(dir.path("private.txt"), log).unwrap();
    dir.write(&format!("{run}/metrics/mutants.csv"), "id,verdict\n");
    let stderr = dir.run("tiltyard report out");
    assert!(
        stderr.contains("2 files could not be read")
            && stderr.contains("log_detailed.txt: it is not a regular file"),
        "{stderr}"
    );

    let Some(mut reader) = PageReader::new() else {
        return;
    };
    reader.open(&dir.path("out/report.html"), 1280);
    let warnings = reader.text("#warnings");
    assert!(warnings.contains("2 files could not be read"));
    let class = reader.text("#class");
    assert!(class.contains("This leaves out a, whose mutants were not measured"));
    assert!(!reader.text("#overlap th").contains("Mutants"));
}

#[test]
fn a_record_that_lacks_a_number_is_named_and_not_shown_with_a_zero() {
    let dir = TestDir::with(&TWO_TOOLS);
    let record = "out/results_a_30/P1-1_1/generation.json";
    dir.write(record, &dir.read(record).replace("\"seed\"", "\"other\""));
    let stderr = dir.run("tiltyard report out");
    assert!(stderr.contains("missing field `seed`"), "{stderr}");
}

#[test]
fn a_folder_is_scored_as_it_was_unless_a_flag_says_otherwise() {
    let dir = TestDir::with(&TWO_TOOLS);
    dir.run("contest_transcript_single out -o transcript.csv");
    dir.run("contest_score transcript.csv out --formula juge --weight-lines 2.5");
    let stderr = dir.run("tiltyard report out");
    assert!(stderr.contains("scoring as in out/output/scores.json"));
    let page = || dir.read("out/report.html");
    assert!(page().contains("report out --formula juge --weight-lines 2.5<"));
    dir.run("tiltyard report out --formula documented");
    assert!(page().contains("tiltyard report out --formula documented<"));
}

#[test]
fn runs_that_were_measured_differently_need_a_flag_and_get_a_warning() {
    let dir = TestDir::with(&TWO_TOOLS);
    let record = "out/results_a_30/P1-1_1/metrics/metrics.json";
    dir.write(record, &dir.read(record).replace("1.30.2", "1.1.11"));
    let (code, stderr) = dir.attempt("tiltyard report out");
    assert!(
        code == Some(1) && stderr.contains("--allow-mixed"),
        "{stderr}"
    );
    dir.run("tiltyard report out --allow-mixed");
    assert!(
        dir.read("out/report.html")
            .contains("were measured differently (pitest: 1.1.11 and 1.30.2)")
    );
}

#[test]
fn what_cannot_be_reported_is_refused_and_nothing_is_lost() {
    let dir = TestDir::new();
    let rows = Vec::from_iter((0..101).map(|tool| Row::new(format!("t{tool}"), "X", 1, 60)));
    dir.write_transcript("many.csv", &rows);
    let before = dir.read("many.csv");
    std::os::unix::fs::symlink("elsewhere", dir.path("link")).unwrap();
    let refusals = [
        ("many.csv --only-tools t1 -o link", "not a regular file"),
        ("many.csv", "--only-tools"),
        ("many.csv --only-tools t1 -o ./many.csv", "is the input"),
        ("absent.csv", "cannot read absent.csv"),
        (".", "there is no run below it"),
    ];
    for (arguments, reason) in refusals {
        let (code, stderr) = dir.attempt(&format!("tiltyard report {arguments}"));
        assert!(
            code == Some(1) && stderr.contains(reason),
            "{arguments}: {stderr}"
        );
    }
    assert!(dir.read("many.csv") == before && !dir.path("report.html").exists());
}

#[test]
fn a_papers_own_files_are_not_replaced() {
    let dir = TestDir::with(&TWO_TOOLS);
    for own in ["paper/benchmarks.tex", "paper/ranks.svg"] {
        dir.write(own, "a week's work");
        let (code, stderr) = dir.attempt("tiltyard report out --latex paper");
        let refusal = format!("{own} was not written by Tiltyard");
        assert!(code == Some(1) && stderr.contains(&refusal), "{stderr}");
        assert_eq!(dir.read(own), "a week's work");
        assert_eq!(dir.path("paper").read_dir().unwrap().count(), 1);
        fs::remove_file(dir.path(own)).unwrap();
    }
}

#[test]
fn a_run_without_verdicts_is_not_measured_if_mutants_are_weighed() {
    let dir = TestDir::with(&TWO_TOOLS);
    dir.run("contest_transcript_single out -o transcript.csv");
    let mut rows = tiltyard_transcript::read_rows(&dir.path("transcript.csv")).unwrap();
    rows[0].mutants_kill_ratio = None;
    dir.write_transcript("transcript.csv", &rows);
    for (weight, count) in [(4, 1), (0, 0)] {
        dir.run(&format!(
            "tiltyard report transcript.csv --latex paper --weight-mutants {weight}"
        ));
        let endings = dir.read("paper/endings.tex");
        let line = endings.lines().find(|line| line.starts_with("a & "));
        let end = format!(" & {count} \\\\");
        assert!(line.unwrap().ends_with(&end), "{endings}");
        let warned = dir.read("paper/report.tex").contains("1 block left out");
        assert_eq!(warned, count == 1);
    }
}

#[test]
fn listed_sources_stand_in_only_for_those_that_are_gone() {
    let Some(mut reader) = PageReader::new() else {
        return;
    };
    let dir = TestDir::with(&TWO_TOOLS);
    dir.write("other/p/Subject1.java", "// another version");
    let other = dir.path("other");
    let list = format!(
        "{{\nP1-1={{\nsrc={other}\nbin={other}\nclasses=(p.Subject1)\nclasspath=({other})\n}}\n}}\n"
    );
    dir.write("benchmarks.list", &list);
    for gone in [false, true] {
        dir.run("tiltyard report out --benchmarks benchmarks.list");
        reader.open(&dir.path("out/report.html"), 1280);
        assert_eq!(
            reader.texts("#source .text")[0] == "// another version",
            gone
        );
        let _ = fs::remove_dir_all(dir.path("out/src"));
    }
}

#[test]
fn mutants_that_disagree_with_the_transcript_or_with_other_runs_are_not_shown() {
    let dir = TestDir::with(&TWO_TOOLS);
    let file = "out/results_b_30/P1-1_1/metrics/mutants.csv";
    let whole = dir.read(file);
    let edits = [
        (",uncovered,", ",killed,", "kills, and the transcript"),
        (
            "negated",
            "removed",
            "1 class whose runs list different mutants",
        ),
    ];
    for (from, to, warning) in edits {
        dir.write(file, &whole.replacen(from, to, 1));
        assert!(
            dir.run("tiltyard report out").contains(warning),
            "{warning}"
        );
        assert!(!dir.read("out/report.html").contains("Killed by it alone"));
    }
}
