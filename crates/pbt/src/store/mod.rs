//! `store.jsonl`: a record on each line, only ever appended to.

pub(crate) mod record;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde_json::{Map, Value};
use tiltyard_files::At;

use self::record::Record;
use crate::Error;
use crate::files::{self, is_utf16};
use crate::formats::result::Reported;
use crate::json;

/// A store's text, which its records borrow from.
pub(crate) struct Contents {
    path: Utf8PathBuf,
    text: String,
}

impl Contents {
    pub(crate) fn read(path: &Utf8Path) -> Result<Self, Error> {
        /// A file that is no store is refused by this much, however large it is.
        const START: u64 = 1 << 18;
        let (mut file, mut bytes) = (File::open(path).at(path)?, Vec::new());
        if (&mut file).take(START).read_to_end(&mut bytes).at(path)? as u64 == START {
            let lines = bytes.iter().rposition(|&byte| byte == b'\n');
            let whole = lines.filter(|_| !is_utf16(&bytes)).unwrap_or(bytes.len());
            Self::new(path, bytes[..whole].into()).each(drop)?;
            file.read_to_end(&mut bytes).at(path)?;
        }
        Ok(Self::new(path, bytes))
    }

    fn new(path: &Utf8Path, bytes: Vec<u8>) -> Self {
        // A crash can cut a character in two.
        let mut text = String::from_utf8(bytes).unwrap_or_else(|error| {
            let bytes = error.as_bytes();
            files::decode(bytes)
                .unwrap_or_else(|_| String::from_utf8_lossy(bytes))
                .into()
        });
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Self {
            path: path.into(),
            text,
        }
    }

    /// Hands over the records in order, and returns a warning if a crash has cut any off.
    pub(crate) fn each<'a>(
        &'a self,
        mut take: impl FnMut(Record<'a>),
    ) -> Result<Option<String>, Error> {
        let lines: Vec<_> = self.text.lines().collect();
        let parse_all =
            |some: &[&'a str]| some.par_iter().map(|line| parse(line)).collect::<Vec<_>>();
        let (parsed, mut cut) = (lines.chunks(1024).flat_map(parse_all), Vec::new());
        for ((number, line), parsed) in (1..).zip(&lines).zip(parsed) {
            let problem = match parsed {
                Ok(record) => {
                    take(record);
                    continue;
                }
                Err(problem) => problem,
            };
            let whole_is_cut_off = is_cut_off(line);
            for piece in pieces(line) {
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
            let (path, count) = (&self.path, cut.len());
            format!(
                "{path}:{first}: {count} record(s) were cut off, as by a crash, and do not count"
            )
        });
        Ok(warning)
    }
}

fn parse(line: &str) -> Result<Record<'_>, String> {
    let record: Record<'_> = serde_json::from_str(line).map_err(|error| json::reason(&error))?;
    match record.field("workload").text() {
        Some(_) => Ok(record),
        None => Err("its `data` names no `workload`".into()),
    }
}

/// A line, split before each record. ETNA appends to a line that a crash has cut off.
fn pieces(line: &str) -> Vec<&str> {
    let starts = line.match_indices(r#"{"data":"#).map(|(at, _)| at);
    let edges: Vec<_> = [0].into_iter().chain(starts).chain([line.len()]).collect();
    let pieces = edges
        .windows(2)
        .map(|edge| line[edge[0]..edge[1]].trim_ascii());
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// After a power cut, a file can also end in zeros.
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
pub(crate) struct Store {
    path: Utf8PathBuf,
    file: Mutex<File>,
}

impl Store {
    pub(crate) fn open(path: &Utf8Path) -> Result<Self, Error> {
        Ok(Self {
            path: path.into(),
            file: Mutex::new(files::lock(path)?),
        })
    }

    /// Lets the next record start on a line of its own. Half a record goes, or ETNA could not read
    /// the store. Call it only once the file is known to be a store.
    pub(crate) fn mend_end(&mut self) -> Result<(), Error> {
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut mend = || {
            let mut start = [0; 2];
            if file.read_at(&mut start, 0)? == 2 && is_utf16(&start) {
                return Err(std::io::Error::other("this is UTF-16; save it as UTF-8"));
            }
            let (mut whole, mut last) = (0, Vec::new());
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

    pub(crate) fn append(&self, data: Map<String, Value>, hash: &str) -> Result<(), Error> {
        let line = format!(
            "{{\"data\":{},\"hash\":{}}}\n",
            Value::Object(data),
            Value::from(hash)
        );
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(file.write_all(line.as_bytes()).at(&self.path)?)
    }

    pub(crate) fn sync(&self) -> Result<(), Error> {
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(file.sync_data().at(&self.path)?)
    }
}
