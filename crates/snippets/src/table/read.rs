//! Reading the table as SETTE wrote it, or as a spreadsheet saved it.

use camino::Utf8Path;
use csv::{ReaderBuilder, StringRecord, Trim};
use tiltyard_files::cell::unguard;

use super::Row;
use crate::text::{self, NotText};
use crate::{Error, Verdict};

const MOST_MIB: u64 = 32;
const LONGEST_LINE: usize = 64 << 10;
/// How many lines may stand above the header.
const MOST_TITLES: usize = 50;
/// The first three must be there.
const USED: [&str; 6] = ["snippet", "tool", "status", "category", "run", "coverage"];

/// Where the cells of [`USED`] lie.
struct Header {
    places: [Option<usize>; 6],
    width: usize,
}

/// The rows, each with its line.
pub(crate) fn read(path: &Utf8Path) -> Result<Vec<(u64, Row)>, Error> {
    parse(text::read(path, MOST_MIB)?)
        .map_err(|(line, problem)| Error::Refused(format!("{path}, line {line}: {problem}")))
}

pub(super) fn parse(text: Result<String, NotText>) -> Result<Vec<(u64, Row)>, (u64, String)> {
    let mend = "it is not text in UTF-8; save the table as \"CSV UTF-8\"";
    let text = text.map_err(|NotText(line)| (line, mend.into()))?;
    let lines = || (1..).zip(text.split_inclusive('\n'));
    if let Some((line, _)) = lines().find(|(_, line)| line.len() > LONGEST_LINE) {
        let (most, name) = (LONGEST_LINE >> 10, super::FILE);
        return Err((
            line,
            format!("it is longer than {most} KiB; name SETTE's {name}"),
        ));
    }
    let finds = |line| {
        b",;\t|"
            .iter()
            .find(|&&separator| Header::of(&cells(line, separator).unwrap_or_default()).is_some())
    };
    let Some((first, &separator)) = lines()
        .take(MOST_TITLES)
        .find_map(|(number, line)| Some((number, finds(line)?)))
    else {
        return Err((
            1,
            "there is no header with Snippet, Tool and Status; name SETTE's sette-evaluation.csv"
                .into(),
        ));
    };
    let titles = || lines().take(first as usize - 1);
    let is_result = |line| {
        cells(line, separator).is_some_and(|cells| cells.iter().any(|cell| verdict(cell).is_ok()))
    };
    if let Some((line, _)) = titles().find(|(_, line)| is_result(line)) {
        return Err((
            line,
            "a result stands above the header; move it below".into(),
        ));
    }
    let base = titles().map(|(_, line)| line.len()).sum::<usize>();
    let (mut rows, mut header, mut record) = (Vec::new(), None, StringRecord::new());
    let (mut table, mut counted) = (reader(&text[base..], separator), (0, 1));
    loop {
        // The reader passes over blank lines before a record.
        let rest = text[base + table.position().byte() as usize..].trim_start_matches('\n');
        let start = text.len() - rest.len();
        counted = (
            start,
            counted.1 + text[counted.0..start].matches('\n').count() as u64,
        );
        let line = counted.1;
        if !table
            .read_record(&mut record)
            .map_err(|cause| (line, cause.to_string()))?
        {
            return Ok(rows);
        }
        // Files that were joined have their headers among the rows.
        match (Header::of(&record), &header) {
            (Some(next), _) => header = Some(next.map_err(|problem| (line, problem))?),
            (None, Some(header)) if record.iter().any(|cell| !cell.is_empty()) => rows.push((
                line,
                header.row(&record).map_err(|problem| (line, problem))?,
            )),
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

/// The reader takes quotes for text after a blank or a byte order mark.
fn bare(cell: &str) -> &str {
    let cell = cell.trim_start_matches('\u{feff}').trim();
    cell.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(cell)
}

impl Header {
    /// `None` if the record is no header.
    fn of(record: &StringRecord) -> Option<Result<Self, String>> {
        let named = |name: &'static str| {
            record
                .iter()
                .enumerate()
                .filter(move |(_, cell)| bare(cell).eq_ignore_ascii_case(name))
        };
        USED[..3]
            .iter()
            .all(|name| named(name).next().is_some())
            .then(
                || match USED.into_iter().find_map(|name| named(name).nth(1)) {
                    Some((_, name)) => Err(format!("the column {name} is there twice; remove one")),
                    None => Ok(Self {
                        places: USED.map(|name| Some(named(name).next()?.0)),
                        width: record.len(),
                    }),
                },
            )
    }

    fn row(&self, record: &StringRecord) -> Result<Row, String> {
        let needed = self
            .places
            .iter()
            .flatten()
            .max()
            .map_or(0, |last| last + 1);
        if record.len() < needed || record.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "it has {} cell(s), and the header has {}; mend or remove the row, and quote a decimal comma",
                record.len(),
                self.width
            ));
        }
        let [snippet, tool, status, category, run, coverage] = self
            .places
            .map(|place| place.map_or("", |place| unguard(bare(&record[place]))));
        if let Some((name, _)) = [("Snippet", snippet), ("Tool", tool)]
            .into_iter()
            .find(|(_, cell)| cell.is_empty() || cell.contains('\n'))
        {
            return Err(format!(
                "its {name} is empty, or has a quote that is not closed; mend or remove the row"
            ));
        }
        let verdict = verdict(status)?;
        let number = coverage
            .trim_end_matches('%')
            .trim_end()
            .replace(',', ".")
            .parse()
            .ok();
        let coverage = match number.filter(|percent| (0.0..=100.0).contains(percent)) {
            _ if verdict < Verdict::NotCovered => Some(0.0),
            None if !coverage.is_empty() => {
                return Err(format!(
                    "its Coverage is `{coverage:.40}`; write a percentage, such as 66.67"
                ));
            }
            percent => percent,
        };
        let category = if category.is_empty() {
            snippet.split('_').next().unwrap_or_default()
        } else {
            category
        };
        let [category, snippet, tool, run] = [category, snippet, tool, run].map(String::from);
        Ok(Row {
            category,
            snippet,
            tool,
            run,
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
