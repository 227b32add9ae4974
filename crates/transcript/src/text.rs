//! Transcripts as CSV. The csv crate does the reading, not polars, since errors must name lines.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use camino::Utf8Path;
use csv::{ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;
use tiltyard_files::cell::{guard, unguard};
use tiltyard_scoring::{COLUMNS, Row, find_conflict};

use crate::column::{KINDS, Kind, Names, REQUIRED, blank_row};
use crate::header::Header;
use crate::lines::{Numbered, line_in};
use crate::{Error, Place, Problem, cell};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// In bytes. Without a limit, one open quote would pull the rest of a large file into memory.
const LONGEST_RECORD: u64 = 1 << 20;

/// Where a file's table starts, and what separates its cells.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// In bytes of the decoded text.
    start: usize,
    separator: u8,
}

impl Dialect {
    /// Finds the header in the first bytes of a file. `None` if they are blank.
    pub(crate) fn sniff(path: &Utf8Path, head: &[u8]) -> Result<Option<Self>, Error> {
        let mut text = Vec::new();
        decoded(head)
            .read_to_end(&mut text)
            .map_err(|source| Error::Read {
                path: path.to_owned(),
                source,
            })?;
        if String::from_utf8_lossy(&text).trim().is_empty() {
            return Ok(None);
        }
        // Line by line, so that a stray quote in a title cannot swallow the header.
        // An archive may hold a transcript as it is, so the search ends where binary data starts.
        let top = lines(&text).take(200);
        let found = top
            .take_while(|(_, line)| !line.contains(&0))
            .find_map(|(start, line)| {
                let is_header = |&separator: &u8| Header::is_meant(&cells(line, separator));
                let separator = SEPARATORS.into_iter().find(is_header)?;
                Some(Self { start, separator })
            });
        if let Some(dialect) = found {
            return dialect.check_titles(path, &text).map(|()| found);
        }
        let path = path.to_owned();
        let kind = match head {
            [b'P', b'K', 3, 4, ..] => "a zip archive, such as a jar or a spreadsheet's workbook",
            [0x1f, 0x8b, ..] => "a file compressed with gzip",
            _ if text.contains(&0) => "binary data, or UTF-16 without a byte order mark",
            _ => return Err(Error::NoHeader { path }),
        };
        Err(Error::Binary { path, kind })
    }

    /// Refuses a run above the header, which would otherwise be skipped as a title.
    fn check_titles(self, path: &Utf8Path, text: &[u8]) -> Result<(), Error> {
        let titles = &text[..self.start];
        let is_run = |line| filled(&cells(line, self.separator)) >= REQUIRED;
        let Some((offset, _)) = lines(titles).find(|(_, line)| is_run(line)) else {
            return Ok(());
        };
        Err(Error::Invalid {
            path: path.to_owned(),
            place: Place::Line(line_in(titles, offset)),
            problem: Problem::AboveHeader,
        })
    }
}

/// Streams a whole file, whose first bytes gave `dialect`, and stops at the first bad line.
pub(crate) fn read(path: &Utf8Path, file: impl Read, dialect: Dialect) -> Result<Vec<Row>, Error> {
    let invalid = |line, problem| Error::Invalid {
        path: path.to_owned(),
        place: Place::Line(line),
        problem,
    };
    let failed = |source| Error::Read {
        path: path.to_owned(),
        source,
    };
    let mut text = Numbered::new(decoded(file));
    let mut titles = vec![0; dialect.start];
    text.read_exact(&mut titles).map_err(failed)?;

    let mut reader = reader(text.take(0), dialect.separator);
    let mut record = StringRecord::new();
    let mut parser = Parser::default();
    let (mut rows, mut lines) = (Vec::new(), Vec::new());
    loop {
        let offset = dialect.start as u64 + reader.position().byte();
        reader.get_mut().set_limit(LONGEST_RECORD);
        let outcome = reader.read_record(&mut record);
        let line = reader.get_mut().get_mut().line_at(offset);
        match outcome {
            _ if reader.get_ref().limit() == 0 => return Err(invalid(line, Problem::Endless)),
            Err(error) if error.is_io_error() => return Err(failed(error.into())),
            Err(_) => return Err(invalid(line, Problem::Encoding)),
            Ok(false) => break,
            Ok(true) => {}
        }
        if let Some(row) = parser.take(&record).map_err(|e| invalid(line, e))? {
            rows.push(row);
            lines.push(line);
        }
    }
    match find_conflict(&rows) {
        Some(conflict) => Err(Error::conflict(path, conflict, |i| Place::Line(lines[i]))),
        None => Ok(rows),
    }
}

/// UTF-8 without a byte order mark. Bytes that are not UTF-8 pass, to be refused with their line.
fn decoded(file: impl Read) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).build(file)
}

pub(crate) fn write(rows: &[Row], out: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(COLUMNS)?;
    for row in rows {
        let mut fields = row.fields();
        for (field, kind) in fields.iter_mut().zip(&KINDS) {
            if matches!(kind, Kind::Name(_) | Kind::Text(_)) {
                *field = guard(field).into_owned();
            }
        }
        writer.write_record(&fields)?;
    }
    writer.flush()
}

/// Turns records into rows, under the latest header.
struct Parser {
    header: Option<Header>,
    names: Names,
    blank: Row,
}

impl Default for Parser {
    fn default() -> Self {
        Self {
            header: None,
            names: Names::default(),
            blank: blank_row(),
        }
    }
}

impl Parser {
    /// `None` for a blank line or a header. Joined files may differ in their columns.
    fn take(&mut self, record: &StringRecord) -> Result<Option<Row>, Problem> {
        match self.row(record) {
            Err(_) if filled(record) == 0 => Ok(None),
            Ok(Some(row)) => Ok(Some(row)),
            Err(problem) if !Header::is_meant(record) => Err(problem),
            Ok(None) | Err(_) => {
                self.header = Some(Header::new(record)?);
                Ok(None)
            }
        }
    }

    /// `None` before the first header.
    fn row(&mut self, record: &StringRecord) -> Result<Option<Row>, Problem> {
        let Some(header) = &self.header else {
            return Ok(None);
        };
        let (expected, found) = (header.width, record.len());
        if found < expected {
            return Err(Problem::TooShort { expected, found });
        }
        if filled(record.iter().skip(expected)) > 0 {
            return Err(Problem::TooLong { expected, found });
        }
        let mut row = self.blank.clone();
        for &(column, position) in &header.columns {
            let text = unguarded(&record[position]);
            cell::read(&mut row, column, &text, &mut self.names)?;
        }
        Ok(Some(row))
    }
}

/// A cell without the apostrophe that [`write()`] guards it with.
fn unguarded(cell: &str) -> Cow<'_, str> {
    let bare = cell.trim_start();
    // The csv crate takes quotes for text when a space comes before them, as in `a, "b"`.
    if bare.len() < cell.len()
        && let Some(quoted) = bare.strip_prefix('"')
        && let Some(inner) = quoted.trim_end().strip_suffix('"')
    {
        return inner.replace("\"\"", "\"").into();
    }
    unguard(bare).into()
}

fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text)
}

fn cells(line: &[u8], separator: u8) -> StringRecord {
    let first = reader(line, separator).into_byte_records().next();
    StringRecord::from_byte_record_lossy(first.and_then(Result::ok).unwrap_or_default())
}

fn filled<'a>(cells: impl IntoIterator<Item = &'a str>) -> usize {
    let cells = cells.into_iter();
    cells.filter(|cell| !cell.trim().is_empty()).count()
}

/// The lines that are not blank, each with its offset.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut end = 0;
    text.split_inclusive(|byte| b"\r\n".contains(byte))
        .filter_map(move |line| {
            end += line.len();
            (!line.trim_ascii().is_empty()).then_some((end - line.len(), line))
        })
}
