//! `store.jsonl`: a record on each line, only ever appended to.

pub(crate) mod record;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use tiltyard_files::{At, Lock, Position, text};

use self::record::Record;
use crate::formats::result::Reported;
use crate::{Error, files, json};

/// A store's text, which its records borrow from.
pub(crate) struct StoreText {
    path: Utf8PathBuf,
    text: String,
}

impl StoreText {
    pub(crate) fn read(path: &Utf8Path) -> Result<Self, Error> {
        /// This much is checked first, so that a huge file which is no store is refused unread.
        const START: u64 = 1 << 18;
        // A crash can cut a character in two, so bytes that are not text must not be an error.
        let decoded = |bytes: &[u8]| Self {
            path: path.into(),
            text: text::lossy(bytes).into_owned(),
        };
        let mut file = File::open(path).at(path)?;
        let mut bytes = Vec::new();
        if (&mut file).take(START).read_to_end(&mut bytes).at(path)? as u64 == START {
            let mut start = decoded(&bytes);
            let whole_lines = start.text.rfind('\n').unwrap_or(start.text.len());
            start.text.truncate(whole_lines);
            start.each(drop)?;
            file.read_to_end(&mut bytes).at(path)?;
        }
        Ok(decoded(&bytes))
    }

    /// Hands over the records in order, and returns a warning if a crash has cut any off.
    pub(crate) fn each<'a>(
        &'a self,
        mut take: impl FnMut(Record<'a>),
    ) -> Result<Option<String>, Error> {
        let lines: Vec<_> = self.text.lines().collect();
        let parse_all =
            |some: &[&'a str]| some.par_iter().map(|line| parse(line)).collect::<Vec<_>>();
        let parsed = lines.chunks(1024).flat_map(parse_all);
        let mut cut = Vec::new();
        for ((number, line), parsed) in (1..).zip(&lines).zip(parsed) {
            let problem = match parsed {
                Ok(record) => {
                    take(record);
                    continue;
                }
                Err(problem) => problem,
            };
            let whole_is_cut_off = is_cut_off(line);
            for piece in split_records(line) {
                match parse(piece) {
                    Ok(record) => take(record),
                    // A result can have a `data` of its own, which splits its record in two.
                    Err(_) if whole_is_cut_off && cut.last() == Some(&number) => {}
                    Err(_) if is_cut_off(piece) => cut.push(number),
                    Err(_) => {
                        let problem = format!(
                            r#"this is no record: {problem}; mend it to {{"data": {{...}}, "hash": "..."}} on one line, or remove it"#
                        );
                        return Err(Error::line(&self.path, number, problem));
                    }
                }
            }
        }
        let warning = cut.first().map(|first| {
            let count = cut.len();
            let position = Position {
                file: &self.path,
                line: Some(*first),
            };
            format!("{position}: {count} record(s) were cut off, as by a crash, and do not count")
        });
        Ok(warning)
    }
}

fn parse(line: &str) -> Result<Record<'_>, String> {
    let record: Record<'_> = serde_json::from_str(line).map_err(|error| {
        // The parser saw one line, so the line number in its message would mislead.
        let position = format!(" at line {} column {}", error.line(), error.column());
        json::shortened(error.to_string().trim_end_matches(&position))
    })?;
    match record.field("workload").text() {
        Some(_) => Ok(record),
        None => Err("its `data` names no `workload`".into()),
    }
}

/// A line, split before each record. ETNA appends to a line that a crash has cut off.
fn split_records(line: &str) -> Vec<&str> {
    let starts = line.match_indices(r#"{"data":"#).map(|(at, _)| at);
    let edges: Vec<_> = [0].into_iter().chain(starts).chain([line.len()]).collect();
    let split_records = edges
        .windows(2)
        .map(|edge| line[edge[0]..edge[1]].trim_ascii());
    split_records.filter(|piece| !piece.is_empty()).collect()
}

/// Whether `line` is the start of a record. After a power cut, it may also end in zeros.
fn is_cut_off(line: &str) -> bool {
    let line = line.trim_end_matches('\0');
    let Some(inside) = line.strip_prefix('{').map(str::trim_ascii_start) else {
        return line.is_empty();
    };
    let begins = |key: &str| inside.starts_with(key) || key.starts_with(inside);
    (begins(r#""data""#) || begins(r#""hash""#))
        && serde_json::from_str::<Value>(line).is_err_and(|error| error.is_eof())
}

/// The one writer of a store.
pub(crate) struct StoreWriter {
    path: Utf8PathBuf,
    file: Mutex<File>,
    _lock: Lock,
}

impl StoreWriter {
    pub(crate) fn open(path: &Utf8Path) -> Result<Self, Error> {
        let lock = files::lock(path)?;
        let file = File::options().read(true).append(true).open(path);
        Ok(Self {
            path: path.into(),
            file: Mutex::new(file.at(path)?),
            _lock: lock,
        })
    }

    /// Makes the file end in a whole line. Half a record is removed, or ETNA could not read the
    /// store. Call this only once the file is known to be a store.
    pub(crate) fn mend_end(&mut self) -> Result<(), Error> {
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut mend = || {
            let mut start = [0; 2];
            // Appending UTF-8 to UTF-16 would ruin the store.
            if file.read_at(&mut start, 0)? == 2 && matches!(start, [0xff, 0xfe] | [0xfe, 0xff]) {
                return Err(std::io::Error::other("this is UTF-16; save it as UTF-8"));
            }
            let mut whole = 0;
            let mut last = Vec::new();
            let mut reader = BufReader::new(File::open(&self.path)?);
            while reader.read_until(b'\n', &mut last)? > 0 && last.ends_with(b"\n") {
                whole += last.len() as u64;
                last.clear();
            }
            match &*String::from_utf8_lossy(&last) {
                "" => Ok(()),
                last if is_cut_off(last) => file.set_len(whole),
                _ => file.write_all(b"\n"),
            }
        };
        Ok(mend().at(&self.path)?)
    }

    pub(crate) fn append(&self, data: Map<String, Value>, commit: &str) -> Result<(), Error> {
        let line = format!("{{\"data\":{},\"hash\":{}}}\n", json!(data), json!(commit));
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(file.write_all(line.as_bytes()).at(&self.path)?)
    }

    pub(crate) fn sync(&self) -> Result<(), Error> {
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(file.sync_data().at(&self.path)?)
    }
}
