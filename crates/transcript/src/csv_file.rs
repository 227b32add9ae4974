//! Transcripts as CSV. The csv crate splits the text, since the reader of polars cannot name the line
//! of an error. Each cell then goes straight into its column of the frame.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use camino::Utf8Path;
use csv::{ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;
use polars::prelude::{AnyValue, DataFrame};
use tiltyard_files::cell::{guard, unguard};
use tiltyard_scoring::COLUMNS;

use crate::column::REQUIRED;
use crate::frame::{FrameBuilder, without_conflict};
use crate::header::{Header, parsing_order};
use crate::lines::{LineCounter, line_in};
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
            .map_err(Error::read(path))?;
        if tiltyard_files::text::lossy(&text).trim().is_empty() {
            return Ok(None);
        }
        // Line by line, so that a stray quote in a title cannot swallow the header.
        // An archive may hold a transcript as it is, so the search ends where binary data starts.
        let top = lines(&text).take(200);
        let found = top
            .take_while(|(_, line)| !line.contains(&0))
            .find_map(|(start, line)| {
                let is_header = |&separator: &u8| Header::is_header(&cells(line, separator));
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
        let place = Place::Line(line_in(titles, offset));
        Err(Error::invalid(path, place, Problem::AboveHeader))
    }
}

/// Streams a whole file, whose first bytes gave `dialect`, and stops at the first bad line.
pub(crate) fn read(path: &Utf8Path, file: impl Read, dialect: Dialect) -> Result<DataFrame, Error> {
    let invalid = |line, problem| Error::invalid(path, Place::Line(line), problem);
    let failed = Error::read(path);
    let mut text = LineCounter::new(decoded(file));
    let mut titles = vec![0; dialect.start];
    text.read_exact(&mut titles).map_err(&failed)?;

    let mut reader = reader(text.take(0), dialect.separator);
    let mut record = StringRecord::new();
    let mut header = None;
    let mut builder = FrameBuilder::new();
    let mut lines = Vec::new();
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
        let outcome = header
            .as_ref()
            .map(|header| push_row(&mut builder, header, &record));
        match outcome {
            Some(Ok(())) => lines.push(line),
            _ if filled(&record) == 0 => {}
            Some(Err(problem)) if !Header::is_header(&record) => {
                return Err(invalid(line, problem));
            }
            // Files that were joined each bring their header, and may differ in their columns.
            _ => header = Some(Header::new(&record).map_err(|problem| invalid(line, problem))?),
        }
    }
    without_conflict(builder.finish(), path, |index| Place::Line(lines[index]))
}

/// Adds a record to the frame, whole or not at all.
fn push_row(
    builder: &mut FrameBuilder,
    header: &Header,
    record: &StringRecord,
) -> Result<(), Problem> {
    let expected = header.width;
    let found = record.len();
    if found < expected {
        return Err(Problem::TooShort { expected, found });
    }
    if filled(record.iter().skip(expected)) > 0 {
        return Err(Problem::TooLong { expected, found });
    }
    let texts = (header.positions).map(|position| unguarded(position.map_or("", |at| &record[at])));
    let mut values = [const { AnyValue::Null }; COLUMNS.len()];
    for column in parsing_order() {
        values[column] = cell::parse(column, &texts[column])?;
    }
    for (column, value) in values.iter().enumerate() {
        builder.push(column, value);
    }
    Ok(())
}

/// UTF-8 without a byte order mark. Bytes that are not UTF-8 pass, to be refused with their line.
fn decoded(file: impl Read) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).build(file)
}

pub(crate) fn write(frame: &DataFrame, out: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(COLUMNS)?;
    for index in 0..frame.height() {
        for value in frame.get(index).into_iter().flatten() {
            match value {
                AnyValue::Int64(number) => writer.write_field(number.to_string()),
                // Whole percentages keep their `.0`, as in JUGE.
                AnyValue::Float64(ratio) => writer.write_field(format!("{ratio:?}")),
                _ => writer.write_field(&*guard(value.get_str().unwrap_or("?"))),
            }?;
        }
        writer.write_record(None::<&str>)?;
    }
    writer.flush()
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
