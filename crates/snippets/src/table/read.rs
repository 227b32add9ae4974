//! Reading the table as SETTE wrote it, or as a spreadsheet saved it.

use camino::Utf8Path;
use csv::{ReaderBuilder, StringRecord, Trim};
use tiltyard_files::cell::unguard;
use tiltyard_files::{Error, text};

use super::{FILE, Row};
use crate::Verdict;

const MOST_MIB: u64 = 32;
const LONGEST_LINE: usize = 64 << 10;
/// How many lines may stand above the header.
const MOST_TITLES: usize = 50;
/// The columns that are read. The first three must be there.
const USED: [&str; 6] = ["Snippet", "Tool", "Status", "Category", "Run", "Coverage"];

/// Where the cells of [`USED`] lie.
struct Header {
    indices: [Option<usize>; 6],
    width: usize,
}

/// The rows, each with its line.
pub(crate) fn read(path: &Utf8Path) -> Result<Vec<(usize, Row)>, Error> {
    let text = text::read(path, MOST_MIB)?;
    let refuse = |line, problem: String| Error::on_line(path, line, problem);
    let lines = || (1..).zip(text.split_inclusive('\n'));
    if let Some((line, _)) = lines().find(|(_, line)| line.len() > LONGEST_LINE) {
        let most = LONGEST_LINE >> 10;
        let problem = format!("it is longer than {most} KiB; name SETTE's {FILE}");
        return Err(refuse(line, problem));
    }
    let separator_of_header = |line| {
        let is_header = |&it: &u8| Header::of(&cells(line, it).unwrap_or_default()).is_some();
        b",;\t|".iter().copied().find(is_header)
    };
    let mut top = lines().take(MOST_TITLES);
    let found = top.find_map(|(number, line)| Some((number, separator_of_header(line)?)));
    let Some((first, separator)) = found else {
        let problem =
            format!("there is no header with Snippet, Tool and Status; name SETTE's {FILE}");
        return Err(refuse(1, problem));
    };
    let titles = || lines().take(first - 1);
    let is_result = |line| {
        cells(line, separator).is_some_and(|cells| cells.iter().any(|cell| verdict(cell).is_ok()))
    };
    if let Some((line, _)) = titles().find(|(_, line)| is_result(line)) {
        let problem = "a result stands above the header; move it below";
        return Err(refuse(line, problem.into()));
    }
    let base = titles().map(|(_, line)| line.len()).sum::<usize>();
    let mut table = reader(&text[base..], separator);
    let mut record = StringRecord::new();
    let mut header = None;
    let mut rows = Vec::new();
    let mut line = 1;
    let mut counted_bytes = 0;
    loop {
        // The reader passes over blank lines before a record, so its own line number may be too low.
        let rest = text[base + table.position().byte() as usize..].trim_start_matches('\n');
        let start = text.len() - rest.len();
        line += text[counted_bytes..start].matches('\n').count();
        counted_bytes = start;
        let refuse = |problem| refuse(line, problem);
        let found = table.read_record(&mut record);
        if !found.map_err(|cause| refuse(cause.to_string()))? {
            return Ok(rows);
        }
        // Files that were joined have their headers among the rows.
        match (Header::of(&record), &header) {
            (Some(next), _) => header = Some(next.map_err(refuse)?),
            (None, Some(header)) if record.iter().any(|cell| !cell.is_empty()) => {
                rows.push((line, header.row(&record).map_err(refuse)?));
            }
            (None, _) => {}
        }
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .delimiter(separator)
        .from_reader(text.as_bytes())
}

fn cells(line: &str, separator: u8) -> Option<StringRecord> {
    reader(line, separator).into_records().next()?.ok()
}

/// Strips the quotes that the CSV reader leaves on a cell after a blank or a byte order mark.
fn unquoted(cell: &str) -> &str {
    let cell = cell.trim_start_matches('\u{feff}').trim();
    cell.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(cell)
}

impl Header {
    /// `None` if the record is no header.
    fn of(record: &StringRecord) -> Option<Result<Self, String>> {
        let named = |name: &'static str| {
            let cells = record.iter().enumerate();
            cells.filter(move |(_, cell)| unquoted(cell).eq_ignore_ascii_case(name))
        };
        if USED[..3].iter().any(|name| named(name).next().is_none()) {
            return None;
        }
        Some(match USED.into_iter().find_map(|name| named(name).nth(1)) {
            Some((_, name)) => Err(format!("the column {name} is there twice; remove one")),
            None => Ok(Self {
                indices: USED.map(|name| Some(named(name).next()?.0)),
                width: record.len(),
            }),
        })
    }

    fn row(&self, record: &StringRecord) -> Result<Row, String> {
        let last = self.indices.iter().flatten().max();
        let needed = last.map_or(0, |last| last + 1);
        if record.len() < needed || record.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "it has {} cell(s), and the header has {}; mend or remove the row, and quote a decimal comma",
                record.len(),
                self.width
            ));
        }
        let cell = |name| {
            let mut columns = USED.into_iter().zip(self.indices);
            let index = columns.find_map(|(column, index)| index.filter(|_| column == name));
            index.map_or("", |index| unguard(unquoted(&record[index])))
        };
        for name in ["Snippet", "Tool"] {
            if cell(name).is_empty() || cell(name).contains('\n') {
                return Err(format!(
                    "its {name} is empty, or has a quote that is not closed; mend or remove the row"
                ));
            }
        }
        let verdict = verdict(cell("Status"))?;
        let coverage = cell("Coverage");
        let number = coverage.trim_end_matches('%').trim_end();
        let number = number.replace(',', ".").parse().ok();
        let coverage = match number.filter(|percent| (0.0..=100.0).contains(percent)) {
            _ if verdict < Verdict::NotCovered => Some(0.0),
            None if !coverage.is_empty() => {
                return Err(format!(
                    "its Coverage is `{coverage:.40}`; write a percentage, such as 66.67"
                ));
            }
            percent => percent,
        };
        let category = match cell("Category") {
            "" => cell("Snippet").split('_').next().unwrap_or_default(),
            named => named,
        };
        Ok(Row {
            table: 0,
            category: category.into(),
            snippet: cell("Snippet").into(),
            tool: cell("Tool").into(),
            run: cell("Run").into(),
            verdict,
            coverage,
        })
    }
}

fn verdict(cell: &str) -> Result<Verdict, String> {
    Verdict::ALL.into_iter().find(|verdict| cell.eq_ignore_ascii_case(verdict.name())).ok_or_else(|| match cell {
        "" | "NA" | "NaN" | "#N/A" => format!("its Status is `{cell}`; if a program took N/A for a missing value, write N/A again"),
        "S" => "its Status is S, so its coverage is not measured yet; export the results after measuring".into(),
        other => format!("its Status is `{other:.40}`; write N/A, EX, T/M, NC or C"),
    })
}
