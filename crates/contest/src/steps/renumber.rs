//! Giving a run another number.

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8Path;
use tiltyard_files::{self as files, At, Bounded};
use tiltyard_results::{ResultsDir, RunDir, merge};

use super::idle::{QueueCheck, lock_campaigns};
use crate::Error;

/// Turns run `from` of every benchmark in a results folder into run `to`, in its folder's name and
/// in its transcript. Returns how many it renamed. If any has a run `to`, nothing is changed.
pub fn renumber(
    dir: &Utf8Path,
    from: u32,
    to: u32,
    check_queue: QueueCheck,
) -> Result<usize, Error> {
    let results = ResultsDir::open(dir)?;
    // A campaign's results folder may be a link to another disk.
    let named = camino::absolute_utf8(dir).at(dir)?;
    let parents = [&named, &results.dir].map(|dir| dir.parent()?.canonicalize_utf8().ok());
    let campaigns = BTreeSet::from_iter(parents.into_iter().flatten());
    let _locks = lock_campaigns(campaigns, check_queue)?;
    let mut runs = results.runs()?;
    let numbers = BTreeSet::from_iter(runs.iter().map(|run| run.number));
    runs.retain(|run| run.number == from);
    if runs.is_empty() {
        let nearest = numbers.iter().min_by_key(|number| number.abs_diff(from));
        let hint = nearest.map_or(String::new(), |it| format!("; the nearest is {it}"));
        return Err(Error::input(dir, format!("it has no run {from}{hint}")));
    }
    let mut moves = Vec::new();
    for run in &runs {
        let new = results.run(&run.benchmark, to).dir;
        if new.symlink_metadata().is_ok() {
            let problem = "it exists already; choose a free number, or renumber that run first";
            return Err(Error::input(new, problem));
        }
        let rewritten = RunDir::find_transcript(&run.dir)
            .map(|file| Ok::<_, Error>((with_number(&file, to)?, file)));
        moves.push((&run.dir, new, rewritten.transpose()?));
    }
    // The folder is renamed last, so that the same call finishes what an interrupted one began.
    for (old, new, rewritten) in moves {
        if let Some((bytes, file)) = rewritten {
            files::write(&file, bytes)?;
        }
        fs::rename(old, new).at(old)?;
    }
    Ok(runs.len())
}

fn with_number(transcript: &Utf8Path, number: u32) -> Result<Vec<u8>, Error> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(Bounded::open(transcript, merge::MOST_MIB).at(transcript)?);
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .from_writer(Vec::new());
    let mut column = None;
    let number = number.to_string();
    for row in reader.into_byte_records() {
        let row = row.at(transcript)?;
        let is_run = |field: &[u8]| field.trim_ascii().eq_ignore_ascii_case(b"run");
        column = column.or_else(|| row.iter().position(is_run));
        let Some(column) = column else {
            let problem = "line 1 has no column `run`; measure the run again";
            return Err(Error::input(transcript, problem));
        };
        // JUGE repeats its header.
        let fields = row.iter().enumerate().map(|(place, field)| {
            if place == column && !is_run(field) {
                number.as_bytes()
            } else {
                field
            }
        });
        writer.write_record(fields).at(transcript)?;
    }
    let bytes = writer.into_inner().map_err(csv::IntoInnerError::into_error);
    Ok(bytes.at(transcript)?)
}
