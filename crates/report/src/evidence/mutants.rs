//! The `mutants.csv` of the runs on one class, which all list the same mutants.

use camino::Utf8Path;
use csv::ByteRecord;
use serde::Serialize;

use super::{Damage, read};

const COLUMNS: [&str; 5] = ["id", "method", "line", "description", "verdict"];

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Mutant {
    id: String,
    method: String,
    line: u32,
    description: String,
}

/// What one suite did to one mutant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Killed,
    Survived,
    Uncovered,
}

/// A class's mutants, as the first run with verdicts lists them.
#[derive(Default)]
pub(crate) struct Mutants {
    pub(crate) list: Option<Vec<Mutant>>,
    /// Some run lists others, so that the runs' kills cannot be compared.
    pub(crate) differ: bool,
}

impl Mutants {
    /// The fate of each mutant in a run, unless they were not measured or are other mutants.
    /// The run's transcript says how many were `killed`.
    pub(crate) fn fates(
        &mut self,
        run: &Utf8Path,
        killed: i64,
        damage: &mut Damage,
    ) -> Option<Vec<Fate>> {
        let path = run.join("metrics/mutants.csv");
        let parse = |bytes: Option<Vec<u8>>| bytes.map_or(Ok(None), |bytes| self.parse(&bytes));
        let fates = damage.note(&path, read(&path).and_then(parse))?;
        let listed = fates.iter().filter(|&&fate| fate == Fate::Killed).count();
        let agreeing = match listed as i64 == killed {
            true => Ok(Some(fates)),
            false => Err(format!(
                "it has {listed} kills, and the transcript {killed}"
            )),
        };
        damage.note(&path, agreeing)
    }

    fn parse(&mut self, bytes: &[u8]) -> Result<Option<Vec<Fate>>, String> {
        let mut table = csv::Reader::from_reader(bytes);
        let header = table.byte_headers().map_err(|cause| cause.to_string())?;
        let mut places = [0; COLUMNS.len()];
        for (place, name) in places.iter_mut().zip(COLUMNS) {
            let found = header.iter().position(|cell| cell == name.as_bytes());
            *place = found.ok_or_else(|| format!("line 1: there is no column `{name}`"))?;
        }
        let (mut fates, mut own, mut record) = (Vec::new(), Vec::new(), ByteRecord::new());
        let mut same = true;
        while table
            .read_byte_record(&mut record)
            .map_err(|cause| cause.to_string())?
        {
            let [id, method, line, description, verdict] = places.map(|place| &record[place]);
            let text = |cell| String::from_utf8_lossy(cell).into_owned();
            let wrong = |cell, what| {
                let line = record.position().map_or(0, csv::Position::line);
                format!("line {line}: {:?} is not {what}", text(cell))
            };
            match &self.list {
                Some(list) => {
                    same &= list.get(fates.len()).is_some_and(|known| {
                        known.id.as_bytes() == id && known.description.as_bytes() == description
                    });
                }
                None => own.push(Mutant {
                    id: text(id),
                    method: text(method),
                    line: text(line).parse().map_err(|_| wrong(line, "a line"))?,
                    description: text(description),
                }),
            }
            fates.push(match verdict {
                b"killed" | b"timeout" | b"memory" | b"exit" => Fate::Killed,
                b"survived" => Fate::Survived,
                b"uncovered" => Fate::Uncovered,
                b"?" => return Ok(None),
                other => return Err(wrong(other, "a verdict")),
            });
        }
        same &= self.list.get_or_insert(own).len() == fates.len();
        self.differ |= !same;
        Ok(same.then_some(fates))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(mutants: &mut Mutants, rows: &str) -> Result<Option<Vec<Fate>>, String> {
        mutants.parse(format!("id,method,line,operator,description,verdict\r\n{rows}").as_bytes())
    }

    #[test]
    fn only_runs_on_the_same_mutants_are_compared() {
        let mutants = &mut Mutants::default();
        assert_eq!(parse(mutants, "1,f,3,x,other,?\n"), Ok(None));
        let two = parse(mutants, "1,f,3,x,\"a, b\",exit\n2,f,4,x,c,survived\n");
        assert_eq!(two, Ok(Some(vec![Fate::Killed, Fate::Survived])));
        assert!(!mutants.differ);
        assert_eq!(parse(mutants, "1,f,3,x,\"a, b\",exit\n"), Ok(None));
        assert!(mutants.differ);
    }

    #[test]
    fn a_bad_verdict_is_named_with_its_line() {
        let refusal = parse(&mut Mutants::default(), "1,f,3,x,a,exit\n2,f,3,x,a,dead\n");
        assert_eq!(refusal, Err("line 3: \"dead\" is not a verdict".into()));
    }
}
