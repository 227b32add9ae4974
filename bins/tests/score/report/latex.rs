//! The tables and figures for a paper.

use std::fs;
use std::process::Command;

use tiltyard_scoring::Row;
use tiltyard_transcript::Transcript;

use super::browser::on_path;
use super::desk::{Desk, TEN, skip};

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
fn compile(desk: &Desk) {
    let mut pdflatex = Command::new("pdflatex");
    pdflatex.args([
        "-interaction=batchmode",
        "-halt-on-error",
        "-no-shell-escape",
        "report.tex",
    ]);
    let status = pdflatex
        .current_dir(desk.path("paper"))
        .output()
        .unwrap()
        .status;
    let log =
        String::from_utf8_lossy(&fs::read(desk.path("paper/report.log")).unwrap()).into_owned();
    assert!(
        status.success() && !log.contains("Overfull") && !log.contains("Missing character"),
        "{log}"
    );
}

#[test]
fn the_classes_of_one_benchmark_are_told_apart() {
    let rows = [("X", "p.A"), ("X", "p.B"), ("Y", "p.C")].map(|(benchmark, class)| {
        let mut row = Row::new("a", benchmark, 1, 60);
        row.class = Some(class.into());
        row
    });
    let desk = Desk::new();
    Transcript::from_rows(&rows)
        .write(&desk.path("transcript.csv"))
        .unwrap();
    desk.run("tiltyard report transcript.csv --latex paper");
    let table = desk.read("paper/benchmarks.tex");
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
    let desk = Desk::with(&TEN);
    desk.run("tiltyard report out --latex paper");
    compile(&desk);
    assert_eq!(
        desk.read("paper/report.tex").matches("\n\\Exhibit").count(),
        13
    );
    assert!(!desk.read("paper/ranks.tex").contains("nothing to show"));
    desk.run("contest_transcript_single out -o transcript.csv");
    let best = &desk.scores("")["tools"][0];
    let line = format!(
        " & 1 & {:.2} & {:.2} to",
        best["score"].as_f64().unwrap(),
        best["interval"][0].as_f64().unwrap()
    );
    assert!(desk.read("paper/leaderboard.tex").contains(&line));

    fs::copy(crate::case("onetool"), desk.path("transcript.csv")).unwrap();
    desk.run("tiltyard report transcript.csv --latex paper");
    compile(&desk);
    for file in ["ranks.tex", "ranks.svg", "usage.tex"] {
        assert!(
            desk.read(&format!("paper/{file}"))
                .contains("nothing to show"),
            "{file}"
        );
    }
}
