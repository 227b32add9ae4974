//! The `mutants.csv` of the runs on one class, which should all list the same mutants.

use camino::Utf8Path;
use tiltyard_files::Error;
use tiltyard_results::layout::{METRICS, MUTANTS};
use tiltyard_results::metrics::{MutantRow, Verdict, read_mutants};

use super::unreadable::Unreadable;

/// A class's mutants, as the first run with verdicts lists them.
#[derive(Default)]
pub(crate) struct Mutants {
    pub(crate) list: Option<Vec<MutantRow>>,
    /// Some run lists others, so that the runs' kills cannot be compared.
    pub(crate) differ: bool,
}

impl Mutants {
    /// A run's verdict on each mutant and the test that killed it, unless they were not measured or are other mutants.
    /// The run's transcript says how many were `killed`.
    pub(crate) fn verdicts(
        &mut self,
        run: &Utf8Path,
        killed: i64,
        unreadable: &mut Unreadable,
    ) -> Option<Vec<(Verdict, String)>> {
        let path = run.join(METRICS).join(MUTANTS);
        unreadable.read(&path, || {
            let Some(verdicts) = self.compare(read_mutants(run)?) else {
                return Ok(None);
            };
            let listed = verdicts.iter().filter(|(one, _)| one.is_killed()).count();
            if listed as i64 != killed {
                let problem = format!("it has {listed} kills, and the transcript {killed}");
                return Err(Error::input(&path, problem));
            }
            Ok(Some(verdicts))
        })
    }

    fn compare(&mut self, rows: Vec<MutantRow>) -> Option<Vec<(Verdict, String)>> {
        let verdicts = rows
            .iter()
            .map(|row| Some((row.verdict?, row.killed_by.clone())))
            .collect::<Option<_>>()?;
        let Some(known) = &self.list else {
            self.list = Some(rows);
            return Some(verdicts);
        };
        let known = known.iter().map(|row| (row.id, &row.description));
        let same = known.eq(rows.iter().map(|row| (row.id, &row.description)));
        self.differ |= !same;
        same.then_some(verdicts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_runs_on_the_same_mutants_are_compared_and_a_bad_verdict_is_named() {
        let dir = camino_tempfile::tempdir().unwrap();
        let metrics = dir.path().join(METRICS);
        std::fs::create_dir(&metrics).unwrap();
        let mut mutants = Mutants::default();
        let mut unreadable = Unreadable::default();
        let mut read = |rows: &str| {
            let text = format!("id,method,line,operator,description,verdict,killedBy\r\n{rows}");
            std::fs::write(metrics.join(MUTANTS), text).unwrap();
            (
                mutants.verdicts(dir.path(), 1, &mut unreadable),
                mutants.differ,
            )
        };
        assert_eq!(read("1,f,3,x,other,?,\n"), (None, false));
        let two = read("1,f,3,x,\"a, b\",exit,t\n2,f,4,x,c,survived,\n");
        assert_eq!(
            two,
            (
                Some(vec![
                    (Verdict::Exit, "t".into()),
                    (Verdict::Survived, String::new())
                ]),
                false
            )
        );
        assert_eq!(read("1,f,3,x,a,exit,t\n2,f,3,x,a,dead,\n"), (None, false));
        assert_eq!(read("1,f,3,x,\"a, b\",exit,t\n"), (None, true));
        let said = unreadable.0[0].to_string();
        assert!(
            said.contains("line: 3") && said.contains("\"dead\" is not a verdict"),
            "{said}"
        );
    }
}
