//! Which files the commands may replace: those that Tiltyard wrote, and those that the user names.
//!
//! Tiltyard's files are recognised by their content, so that those of an earlier release are too.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{self as files, Error, refuse_foreign};
use tiltyard_scoring::COLUMNS;

use crate::layout::{
    ERRORS, GENERATED, GENERATION, INVOCATION, JUGE_TRANSCRIPT, LOG, MANIFEST, STAGING_PREFIX,
    TOOL_IDENTITY, TRANSCRIPT,
};
use crate::measured::MEASUREMENT;
use crate::{Event, Progress, ResultsDir, RunDir};

/// The comment in an archive's gzip header.
pub const ARCHIVE_SIGNATURE: &str = "Written by Tiltyard";
const SCORES: &str = "scores.json";
/// The tables beside `scores.json`. JUGE writes all but the last too.
const SCORE_TABLES: [&str; 8] = [
    "detailed_score.csv",
    "score_per_subject.csv",
    "average_score.csv",
    "final_score.csv",
    "final_ranking.txt",
    "friedman_test.txt",
    "kruskal.txt",
    "pairwise.csv",
];

/// The summaries beside `scores.json`, each with the start of its header.
const SUMMARIES: [(&str, &str); 6] = [
    ("summary.csv", "tool,budget,classes,runs,"),
    ("summary_by_class.csv", "tool,budget,benchmark,class,runs,"),
    ("summary_tests.csv", "measure,budget,tool_a,"),
    ("summary_tests_by_class.csv", "measure,budget,benchmark,"),
    ("faults.csv", "fault,tool,budget,"),
    ("faults_by_tool.csv", "tool,budget,faults,"),
];

/// Refuses a folder in which the end of a campaign would replace a file that is not ours.
pub fn check_campaign(out: &Utf8Path) -> Result<(), Error> {
    let fix = "name another --out";
    refuse_foreign(&out.join(TRANSCRIPT), is_our_transcript, fix)?;
    check_page(&out.join("report.html"), fix)?;
    let juges = juges_scores(&out.join("output"), fix)?;
    // The tables in a campaign's folder are ours even if their `scores.json` has been removed.
    match juges.first().filter(|_| !out.join(MANIFEST).exists()) {
        Some(file) => refuse_foreign(file, |_| false, fix),
        None => Ok(()),
    }
}

/// Refuses to replace what is not one of our pages.
pub fn check_page(page: &Utf8Path, fix: &str) -> Result<(), Error> {
    refuse_foreign(page, is_our_page, fix)
}

/// Makes ready to write the scores of `transcript` into `folder`. Those that JUGE wrote there are
/// backed up, and any other file in the way is refused.
pub fn prepare_scores(
    folder: &Utf8Path,
    transcript: &Utf8Path,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let juges = juges_scores(folder, "name another folder for the scores")?;
    for name in SCORE_TABLES {
        refuse_input(&folder.join(name), &[transcript])?;
    }
    back_up(&juges, progress)
}

/// Makes ready to write a merged transcript under its default name. One that JUGE wrote is backed
/// up, and any other file is refused.
pub fn prepare_transcript(file: &Utf8Path, progress: Progress<'_>) -> Result<(), Error> {
    refuse_foreign(file, is_transcript, "name a file with -o")?;
    match files::head(file) {
        Ok(head) if !is_our_transcript(&head) => back_up(&[file.to_owned()], progress),
        _ => Ok(()),
    }
}

/// Refuses a file that the user named, if it is no regular file, is one of `inputs`, or belongs to
/// a run or a campaign.
pub fn check_named(file: &Utf8Path, inputs: &[&Utf8Path]) -> Result<(), Error> {
    // The new file is renamed into place, which would do away with a device or a link.
    if file.symlink_metadata().is_ok_and(|about| !about.is_file()) {
        return Err(Error::input(file, "it is not a regular file; name another"));
    }
    refuse_input(file, inputs)?;
    if file.canonicalize_utf8().is_ok_and(|real| is_record(&real)) {
        let problem = "it is part of the results; name another file";
        return Err(Error::input(file, problem));
    }
    Ok(())
}

fn refuse_input(file: &Utf8Path, inputs: &[&Utf8Path]) -> Result<(), Error> {
    let Ok(real) = file.canonicalize() else {
        return Ok(());
    };
    let mut real_inputs = inputs.iter().flat_map(|input| input.canonicalize());
    if real_inputs.any(|input| input == real) {
        let problem = "it is the input of this command; name another file";
        return Err(Error::input(file, problem));
    }
    Ok(())
}

/// Whether later steps read this file. Others may lie at the top of a run's or a campaign's folder.
fn is_record(file: &Utf8Path) -> bool {
    let is_run =
        |dir: &Utf8Path| dir.join(GENERATED).exists() || RunDir::find_transcript(dir).is_some();
    let name = file.file_name().unwrap_or_default();
    let folder = file.with_file_name("");
    let campaign_records = [MANIFEST, INVOCATION];
    let run_records = [
        GENERATED,
        GENERATION,
        LOG,
        ERRORS,
        JUGE_TRANSCRIPT,
        TOOL_IDENTITY,
    ];
    let is_campaign = campaign_records.iter().all(|it| folder.join(it).exists());
    campaign_records.contains(&name) && is_campaign
        || run_records.contains(&name) && is_run(&folder)
        || folder.ancestors().skip(1).any(is_run)
}

/// Whether a folder is one that Tiltyard fills with runs, scores, matrices or LaTeX.
pub fn holds_results(dir: &Utf8Path) -> bool {
    let name = dir.file_name().unwrap_or_default();
    let is_staging = name.starts_with(STAGING_PREFIX);
    let signs = [
        GENERATED,
        SCORE_TABLES[0],
        INVOCATION,
        "main_stats.json",
        "report.tex",
        MEASUREMENT,
    ];
    is_staging || ResultsDir::is_name(name) || signs.iter().any(|name| dir.join(name).exists())
}

/// The files in `folder` that have the shapes of JUGE's scores, and no `scores.json` of ours beside
/// them. One of those names in another shape is refused.
fn juges_scores(folder: &Utf8Path, fix: &str) -> Result<Vec<Utf8PathBuf>, Error> {
    let scores = folder.join(SCORES);
    let is_ours = |head: &str| head.contains("\"format\"") && head.contains("\"formula\"");
    refuse_foreign(&scores, is_ours, fix)?;
    for (name, header) in SUMMARIES {
        refuse_foreign(&folder.join(name), |head| head.starts_with(header), fix)?;
    }
    let mut tables = Vec::from(SCORE_TABLES.map(|name| folder.join(name)));
    for table in &tables {
        // R leaves the corner of a CSV file empty. With one tool, `kruskal.txt` has no cell.
        let is_from_r = |head: &str| match table.extension() {
            Some("csv") => head.starts_with("\"\","),
            _ => head.trim().is_empty() || head.trim_start().starts_with('"'),
        };
        refuse_foreign(table, is_from_r, fix)?;
    }
    tables.retain(|table| table.exists() && !scores.exists());
    Ok(tables)
}

/// Whether a text begins with the header of a transcript, JUGE's or ours.
pub fn is_transcript(head: &str) -> bool {
    let first_line = head.trim_start().lines().next().unwrap_or_default();
    let header = first_line.to_lowercase();
    let columns = ["tool", "benchmark", "mutantskilled"];
    columns.iter().all(|column| header.contains(column))
}

/// Whether a file is a merged transcript, an archive or a page, under whatever name.
pub fn is_result(file: &Utf8Path) -> bool {
    files::head(file).is_ok_and(|head| {
        let is_archive = head.starts_with('\x1f') && head.contains(ARCHIVE_SIGNATURE);
        let is_parquet = head.starts_with("PAR1");
        is_transcript(&head) || is_parquet || is_archive || is_our_page(&head)
    })
}

fn is_our_page(head: &str) -> bool {
    head.starts_with("<!doctype html>") && head.contains("· Tiltyard</title>")
}

/// JUGE's transcripts have no column `format`.
fn is_our_transcript(head: &str) -> bool {
    let mut header = head.lines().next().unwrap_or_default().split(',');
    header.clone().all(|column| COLUMNS.contains(&column))
        && header.any(|column| column == "format")
}

/// Copies files that may be JUGE's to `NAME.~1~` before they are replaced, and says so.
pub fn back_up(paths: &[Utf8PathBuf], progress: Progress<'_>) -> Result<(), Error> {
    let copies = paths.iter().map(|path| files::back_up(path));
    if let Some(first) = copies.collect::<Result<Vec<_>, _>>()?.first() {
        progress(Event::Warning(&format!(
            "{} earlier file(s) may not be Tiltyard's, and are kept under names such as {first}",
            paths.len()
        )));
    }
    Ok(())
}
