//! Transcripts as CSV. The csv crate does the reading, not polars, since errors must name lines.

use std::borrow::Cow;
use std::io::{self, Write};

use camino::Utf8Path;
use csv::{ReaderBuilder, StringRecord};
use encoding_rs::UTF_8;
use tiltyard_scoring::{COLUMNS, Row, find_conflict};

use crate::column::{KINDS, Kind, Names, REQUIRED, blank_row};
use crate::header::Header;
use crate::{Error, Place, Problem, cell};

const SEPARATORS: [u8; 4] = *b",;\t|";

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
        let (text, ..) = UTF_8.decode(head);
        if text.trim().is_empty() {
            return Ok(None);
        }
        // Line by line, so that a stray quote in a title cannot swallow the header.
        let found = lines(&text).take(200).find_map(|(start, line)| {
            let is_header = |&separator: &u8| Header::is_meant(&cells(line, separator));
            let separator = SEPARATORS.into_iter().find(is_header)?;
            Some(Self { start, separator })
        });
        if found.is_some() {
            return Ok(found);
        }
        let path = path.to_owned();
        let kind = match head {
            [b'P', b'K', 3, 4, ..] => "a zip archive, such as a jar or a spreadsheet's workbook",
            [0x1f, 0x8b, ..] => "a file compressed with gzip",
            _ if text.contains('\0') => "binary data, or UTF-16 without a byte order mark",
            _ => return Err(Error::NoHeader { path }),
        };
        Err(Error::Binary { path, kind })
    }
}

/// Reads a whole file, whose first bytes gave `dialect`.
pub(crate) fn read(path: &Utf8Path, bytes: &[u8], dialect: Dialect) -> Result<Vec<Row>, Error> {
    let (text, _, malformed) = UTF_8.decode(bytes);
    let invalid = |offset, problem| Error::Invalid {
        path: path.to_owned(),
        place: line_at(&text, offset),
        problem,
    };
    let (titles, table) = text.split_at(dialect.start);
    if malformed && let Some(offset) = table.find(char::REPLACEMENT_CHARACTER) {
        return Err(invalid(dialect.start + offset, Problem::Encoding));
    }
    let is_run = |line| filled(&cells(line, dialect.separator)) >= REQUIRED;
    if let Some((offset, _)) = lines(titles).find(|(_, line)| is_run(line)) {
        return Err(invalid(offset, Problem::AboveHeader));
    }

    let mut reader = reader(table, dialect.separator);
    let mut record = StringRecord::new();
    let mut parser = Parser::default();
    let (mut rows, mut offsets) = (Vec::new(), Vec::new());
    let failed = |error: csv::Error| Error::Read {
        path: path.to_owned(),
        source: error.into(),
    };
    while reader.read_record(&mut record).map_err(failed)? {
        let offset = dialect.start + record.position().map_or(0, |at| at.byte() as usize);
        if let Some(row) = parser.take(&record).map_err(|e| invalid(offset, e))? {
            rows.push(row);
            offsets.push(offset);
        }
    }
    let place_of = |index: usize| line_at(&text, offsets[index]);
    match find_conflict(&rows) {
        Some(conflict) => Err(Error::conflict(path, conflict, place_of)),
        None => Ok(rows),
    }
}

pub(crate) fn write(rows: &[Row], out: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(COLUMNS)?;
    for row in rows {
        let mut fields = row.fields();
        for (field, kind) in fields.iter_mut().zip(&KINDS) {
            if matches!(kind, Kind::Name(_) | Kind::Text(_)) && is_formula(field) {
                field.insert(0, '\'');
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

/// Whether a spreadsheet would run this text unless it had an apostrophe before it. Apostrophes
/// that the name itself starts with are looked past, which makes the guard reversible.
fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    bare.starts_with(['=', '+', '-', '@'])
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
    let guarded = bare.strip_prefix('\'').filter(|rest| is_formula(rest));
    guarded.unwrap_or(bare).into()
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
}

fn cells(line: &str, separator: u8) -> StringRecord {
    let first = reader(line, separator).into_records().next();
    first.and_then(Result::ok).unwrap_or_default()
}

fn filled<'a>(cells: impl IntoIterator<Item = &'a str>) -> usize {
    let cells = cells.into_iter();
    cells.filter(|cell| !cell.trim().is_empty()).count()
}

/// The lines that are not blank, each with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    text.split_inclusive(['\r', '\n']).filter_map(move |line| {
        end += line.len();
        (!line.trim().is_empty()).then_some((end - line.len(), line))
    })
}

/// The line that an editor shows for the first text at or after `offset`. The csv crate's own
/// count misses lone carriage returns, and puts a record on the blank lines before it.
fn line_at(text: &str, offset: usize) -> Place {
    let bytes = text.as_bytes();
    let is_break = |byte: &&u8| matches!(byte, b'\r' | b'\n');
    let before = &bytes[..offset + bytes[offset..].iter().take_while(is_break).count()];
    let pairs = before.windows(2).filter(|pair| pair == b"\r\n").count();
    Place::Line(1 + before.iter().filter(is_break).count() - pairs)
}
