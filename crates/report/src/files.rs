//! Puts the score files on disk, so that none is ever seen half-written.

use std::fs;
use std::io::{self, BufWriter, Write};

use atomic_write_file::AtomicWriteFile;
use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_scoring::Scores;

use crate::contest::{MOST_RUNS, MOST_TOOLS};
use crate::{json, ranking, tables};

type Render = fn(&Scores, &mut dyn Write) -> io::Result<()>;

const FILES: [(&str, Render); 9] = [
    ("detailed_score.csv", tables::detailed_score),
    ("score_per_subject.csv", tables::score_per_subject),
    ("average_score.csv", tables::average_score),
    ("final_score.csv", tables::final_score),
    ("final_ranking.txt", ranking::final_ranking),
    ("friedman_test.txt", ranking::friedman_test),
    ("kruskal.txt", ranking::kruskal),
    ("pairwise.csv", tables::pairwise),
    ("scores.json", json::write),
];

/// Why scores or a page cannot be stored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or its folder cannot be written.
    #[error("cannot write {path}")]
    Write {
        /// The file or folder.
        path: Utf8PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file that would be replaced is not one of ours.
    #[error(
        "{path} was not written by Tiltyard; move it away, or give --latex a folder of its own"
    )]
    Foreign {
        /// The file.
        path: Utf8PathBuf,
    },
    /// An earlier `scores.json` cannot be read.
    #[error("cannot read {path}: {cause}; remove it, or give a scoring flag such as --formula")]
    Scores {
        /// The file.
        path: Utf8PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A contest is too large for one page.
    #[error(
        "a report holds {MOST_RUNS} runs and {MOST_TOOLS} tools, and there are {runs} and {tools}; \
         narrow it with --only-budgets, --only-benchmarks or --only-tools"
    )]
    TooLarge {
        /// How many runs it has.
        runs: usize,
        /// How many tools.
        tools: usize,
    },
    /// A report was given scores and rows that do not belong together.
    #[error("the scores were not made from these rows")]
    OtherRows,
    /// A page cannot be put together, which is a defect of Tiltyard.
    #[error("cannot put the page together")]
    Render(#[source] Box<dyn std::error::Error + Send + Sync>),
}

/// Writes JUGE's seven files, `pairwise.csv` and `scores.json` into `folder`, creating it.
///
/// # Errors
///
/// If the folder or a file cannot be written. No file is replaced until all are written, so a
/// full disk leaves the earlier scores as they were.
pub fn write_scores(scores: &Scores, folder: &Utf8Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(failed(folder))?;
    let mut staged = Vec::new();
    for (name, render) in FILES {
        let path = folder.join(name);
        let file = stage(&path, scores, render).map_err(failed(&path))?;
        staged.push((path, file));
    }
    for (path, file) in staged {
        file.commit().map_err(failed(&path))?;
    }
    Ok(())
}

/// Replaces a file at once, creating its folder.
pub(crate) fn write(path: &Utf8Path, text: &str) -> Result<(), Error> {
    let store = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    };
    store().map_err(failed(path))
}

fn stage(path: &Utf8Path, scores: &Scores, render: Render) -> io::Result<AtomicWriteFile> {
    let mut out = BufWriter::with_capacity(1 << 16, AtomicWriteFile::open(path)?);
    render(scores, &mut out)?;
    Ok(out.into_inner()?)
}

fn failed(path: &Utf8Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Write {
        path: path.to_owned(),
        source,
    }
}
