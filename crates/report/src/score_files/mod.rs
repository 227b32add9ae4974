//! The files of `output/`: those that JUGE's R script writes, and Tiltyard's own.

mod order;
mod r_syntax;
mod ranking;
mod tables;

use std::io::{self, Write};

use camino::Utf8Path;
use tiltyard_files::At;
use tiltyard_scoring::Scores;

use crate::{Error, faults, json, summary};

type Render = fn(&Scores, &mut dyn Write) -> io::Result<()>;

const FILES: [(&str, Render); 13] = [
    ("detailed_score.csv", tables::detailed_score),
    ("score_per_subject.csv", tables::score_per_subject),
    ("average_score.csv", tables::average_score),
    ("final_score.csv", tables::final_score),
    ("final_ranking.txt", ranking::final_ranking),
    ("friedman_test.txt", ranking::friedman_test),
    ("kruskal.txt", ranking::kruskal),
    ("pairwise.csv", tables::pairwise),
    ("summary.csv", summary::by_tool),
    ("summary_by_class.csv", summary::by_class),
    ("summary_tests.csv", summary::tests),
    ("summary_tests_by_class.csv", summary::tests_by_class),
    ("scores.json", json::write),
];

/// Only a contest with real faults has these.
const FAULT_FILES: [(&str, Render); 2] = [
    ("faults.csv", faults::by_fault),
    ("faults_by_tool.csv", faults::by_tool),
];

/// Writes JUGE's seven files, `pairwise.csv`, the summaries, the faults and `scores.json` into
/// `folder`, creating it.
///
/// # Errors
///
/// If the folder or a file cannot be written. No file is replaced until all are written, so a
/// full disk leaves the earlier scores as they were.
pub fn write_scores(scores: &Scores, folder: &Utf8Path) -> Result<(), Error> {
    std::fs::create_dir_all(folder).at(folder)?;
    let has_faults = !scores.faults.cells.is_empty();
    let of_faults = FAULT_FILES.into_iter().filter(|_| has_faults);
    let files = FILES.into_iter().chain(of_faults).map(|(name, render)| {
        (folder.join(name), move |out: &mut dyn Write| {
            render(scores, out)
        })
    });
    tiltyard_files::write_together(files)?;
    // Those of earlier scores would be taken for part of these.
    for (name, _) in FAULT_FILES.iter().filter(|_| !has_faults) {
        tiltyard_files::remove(&folder.join(name))?;
    }
    Ok(())
}
