//! The tables and figures for a paper.

use std::fs;
use std::process::Command;

use tiltyard_scoring::Row;

use super::browser::on_path;
use super::support::{TEN_TOOLS, TestDir, skip};

fn has_latex() -> bool {
    let finds = |package| {
        Command::new("kpsewhich")
            .arg(package)
            .output()
            .is_ok_and(|found| found.status.success())
    };
    on_path(&["pdflatex"]).is_some()
        && ["booktabs.sty", "geometry.sty", "tikz.sty"]
            .into_iter()
            .all(finds)
}

/// Compiles `paper/report.tex`, in which nothing may be lost or stick out.
fn compile(dir: &TestDir) {
    let mut pdflatex = Command::new("pdflatex");
    pdflatex.args([
        "-interaction=batchmode",
        "-halt-on-error",
        "-no-shell-escape",
        "report.tex",
    ]);
    let status = pdflatex
        .current_dir(dir.path("paper"))
        .output()
        .unwrap()
        .status;
    let log =
        String::from_utf8_lossy(&fs::read(dir.path("paper/report.log")).unwrap()).into_owned();
    assert!(status.success(), "{log}");
    let is_fault = |line: &&str| line.contains("Overfull") || line.contains("Missing character");
    let faults = Vec::from_iter(log.lines().filter(is_fault));
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_classes_of_one_benchmark_are_told_apart() {
    let rows = [("X", "p.A"), ("X", "p.B"), ("Y", "p.C")].map(|(benchmark, class)| {
        let mut row = Row::new("a", benchmark, 1, 60);
        row.class = Some(class.into());
        row
    });
    let dir = TestDir::new();
    dir.write_transcript("transcript.csv", &rows);
    dir.run("tiltyard report transcript.csv --latex paper");
    let table = dir.read("paper/benchmarks.tex");
    let names = table.lines().filter_map(|line| line.split_once(" & 60"));
    assert_eq!(
        Vec::from_iter(names.map(|(name, _)| name)),
        ["X p.A", "X p.B", "Y"]
    );
}

#[test]
fn awkward_names_compile_and_nothing_of_an_earlier_contest_is_left() {
    if !has_latex() {
        return skip("pdflatex with booktabs, geometry and TikZ");
    }
    let dir = TestDir::with(&TEN_TOOLS);
    dir.run("tiltyard report out --latex paper");
    compile(&dir);
    assert_eq!(
        dir.read("paper/report.tex").matches("\n\\Exhibit").count(),
        15
    );
    assert!(!dir.read("paper/ranks.tex").contains("nothing to show"));
    dir.run("contest_transcript_single out -o transcript.csv");
    let best = &dir.scores("")["tools"][0];
    let line = format!(
        " & 1 & {:.2} & {:.2} to",
        best["score"].as_f64().unwrap(),
        best["interval"][0].as_f64().unwrap()
    );
    assert!(dir.read("paper/leaderboard.tex").contains(&line));

    fs::copy(crate::case("onetool"), dir.path("transcript.csv")).unwrap();
    dir.run("tiltyard report transcript.csv --latex paper");
    compile(&dir);
    for file in ["ranks.tex", "ranks.svg", "usage.tex"] {
        let text = dir.read(&format!("paper/{file}"));
        assert!(text.contains("nothing to show"), "{file}");
    }
}
