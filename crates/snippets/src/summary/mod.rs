//! Each tool's verdicts, over its repetitions.

mod map;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};
use tiltyard_files::{At, Position};
use unicode_normalization::UnicodeNormalization;

use crate::table::{self, Row};
use crate::{Error, Verdict};

/// The results in some of SETTE's tables. It displays as a table for a terminal.
#[derive(Debug)]
pub struct Summary {
    files: Vec<Utf8PathBuf>,
    /// Each id with its category, in the order of the longest table.
    snippets: Vec<(String, String)>,
    /// The rows by tool and snippet.
    tools: BTreeMap<String, BTreeMap<String, Vec<Row>>>,
}

/// One tool's figures.
struct ToolTotals {
    /// How many snippets have each verdict as their most frequent.
    counts: [usize; 5],
    /// Snippets that only other tools have a row for.
    missing: usize,
    /// Snippets whose verdict differs between repetitions.
    varied: usize,
    runs: usize,
    /// `None` if a row with C or NC lacks its coverage.
    mean_coverage: Option<f64>,
}

impl Summary {
    /// Reads tables, and folders that have them at their top or one level down.
    pub fn read(paths: &[Utf8PathBuf]) -> Result<Self, Error> {
        let mut files = Vec::new();
        for path in paths {
            files.extend(tables(path)?);
        }
        // A table may be named twice, as by itself and by its folder.
        let mut seen = BTreeSet::new();
        files.retain(|file| seen.insert(file.canonicalize_utf8().unwrap_or_else(|_| file.clone())));
        let mut rows = Vec::<Row>::new();
        let mut known = HashMap::new();
        let mut spellings = HashMap::new();
        let projects = BTreeSet::from_iter(files.iter().filter_map(|file| table::project(file)));
        let are_apart = projects.len() > 1;
        for (file, path) in files.iter().enumerate() {
            for (line, mut row) in table::read(path)? {
                if let Some(project) = table::project(path).filter(|_| are_apart) {
                    row.tool = format!("{} on {project}", row.tool);
                }
                // As in SETTE's folders, letter case does not tell tools apart.
                let folded = String::from_iter(row.tool.nfkc()).to_lowercase();
                row.tool = spellings.entry(folded).or_insert(row.tool).clone();
                let key = (row.tool.clone(), row.snippet.clone(), row.run.clone());
                // Without a tag, nothing says that two rows are one run.
                let Some(&(index, its_line)) = known.get(&key).filter(|_| !row.run.is_empty())
                else {
                    known.insert(key, (rows.len(), line));
                    rows.push(Row { table: file, ..row });
                    continue;
                };
                let earlier = &rows[index];
                if earlier.verdict != row.verdict || earlier.coverage != row.coverage {
                    let (tool, snippet, run) = key;
                    let other = Position {
                        file: &files[earlier.table],
                        line: Some(its_line),
                    };
                    let problem = format!(
                        "{run} of {tool} on {snippet} has another result in {other}; give one of them another Run or Tool"
                    );
                    return Err(tiltyard_files::Error::on_line(path, line, problem).into());
                }
            }
        }
        if rows.is_empty() {
            return Err(Error::Refused(format!(
                "there are no results in {}",
                Vec::from_iter(paths.iter().map(|path| path.as_str())).join(", ")
            )));
        }
        Ok(Self::of(files, rows))
    }

    /// Runs with different budgets are no repetitions of each other, and count as different tools.
    fn of(files: Vec<Utf8PathBuf>, mut rows: Vec<Row>) -> Self {
        let mut lengths = vec![0; files.len()];
        rows.iter().for_each(|row| lengths[row.table] += 1);
        rows.sort_by_key(|row| Reverse(lengths[row.table]));
        let budget = |row: &Row| {
            let seconds = row.run.strip_suffix("sec")?.rsplit('-').next()?;
            seconds.parse::<u32>().ok()
        };
        let mut budgets: HashMap<String, BTreeSet<u32>> = HashMap::new();
        for row in &rows {
            let own = budgets.entry(row.tool.clone()).or_default();
            own.extend(budget(row));
        }
        let mut snippets = Vec::new();
        let mut tools = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        let mut seen = BTreeSet::new();
        for row in rows {
            if seen.insert(row.snippet.clone()) {
                snippets.push((row.snippet.clone(), row.category.clone()));
            }
            let name = match budget(&row).filter(|_| budgets[&row.tool].len() > 1) {
                Some(seconds) => format!("{} ({seconds} s)", row.tool),
                None => row.tool.clone(),
            };
            let own = tools.entry(name).or_default();
            own.entry(row.snippet.clone()).or_default().push(row);
        }
        Self {
            files,
            snippets,
            tools,
        }
    }

    fn counts(&self) -> impl Iterator<Item = (&str, [usize; 5])> {
        self.totals().map(|(tool, totals)| (tool, totals.counts))
    }

    /// How many snippets have each verdict, as `{"tools": {NAME: {"N/A": n, "EX": n, "T/M": n, "NC": n, "C": n}}}`.
    pub fn json(&self) -> Value {
        let named = |counts: [usize; 5]| {
            Value::from_iter(Verdict::ALL.map(Verdict::name).into_iter().zip(counts))
        };
        json!({ "tools": Value::from_iter(self.counts().map(|(tool, counts)| (tool, named(counts)))) })
    }

    /// How many snippets the project of these rows has results for, from any tool.
    fn snippets_in_project(&self, own: &BTreeMap<String, Vec<Row>>) -> usize {
        let project = |row: &Row| table::project(&self.files[row.table]);
        let own_project = own.values().flatten().find_map(project);
        let is_same = |row: &&Row| project(row).zip(own_project).is_none_or(|(a, b)| a == b);
        let rows = self.tools.values().flat_map(BTreeMap::values).flatten();
        BTreeSet::from_iter(rows.filter(is_same).map(|row| &row.snippet)).len()
    }

    fn totals(&self) -> impl Iterator<Item = (&str, ToolTotals)> {
        self.tools.iter().map(|(tool, snippets)| {
            let each = || snippets.values();
            let verdict = |rows: &Vec<_>| Verdict::most_frequent(verdicts(rows));
            let varies = |rows: &&Vec<_>| verdicts(rows).min() != verdicts(rows).max();
            let totals = ToolTotals {
                counts: Verdict::counts(each().filter_map(verdict)),
                missing: self.snippets_in_project(snippets) - snippets.len(),
                varied: each().filter(varies).count(),
                runs: each().map(Vec::len).max().unwrap_or_default(),
                mean_coverage: mean(each().map(|rows| mean(rows.iter().map(|row| row.coverage)))),
            };
            (&tool[..], totals)
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdicts = Verdict::ALL.map(Verdict::name);
        let header = [
            &["tool"],
            &verdicts[..],
            &["no row", "runs", "varied", "mean coverage"],
        ];
        let rows = self.totals().map(|(tool, totals)| {
            let counts =
                totals
                    .counts
                    .into_iter()
                    .chain([totals.missing, totals.runs, totals.varied]);
            let mut row = vec![tool.to_owned()];
            row.extend(counts.map(|count| count.to_string()));
            row.push(
                totals
                    .mean_coverage
                    .map_or("?".into(), |mean| format!("{mean:.1}%")),
            );
            row
        });
        f.write_str(&tiltyard_report::terminal_table(
            &header.concat(),
            rows,
            &["tool"],
        ))
    }
}

fn verdicts(rows: &[Row]) -> impl Iterator<Item = Verdict> {
    rows.iter().map(|row| row.verdict)
}

fn mean(values: impl ExactSizeIterator<Item = Option<f64>>) -> Option<f64> {
    let count = values.len() as f64;
    Some(values.sum::<Option<f64>>()? / count)
}

/// The table at `path`, or those in the folder `path` and in its subfolders.
fn tables(path: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let below = path.read_dir_utf8().at(path)?.flatten();
    let below = below.map(camino::Utf8DirEntry::into_path);
    let all = below
        .chain([path.to_owned()])
        .map(|dir| dir.join(table::FILE));
    let found = Vec::from_iter(BTreeSet::from_iter(all.filter(|file| file.is_file())));
    if found.is_empty() {
        return Err(Error::Refused(format!(
            "{path} has no {}; name such files, or the --out of `snippets run`",
            table::FILE
        )));
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::Summary;

    fn read(rows: &str) -> Result<Summary, String> {
        let file = camino_tempfile::NamedUtf8TempFile::new().unwrap();
        let rows = rows.replace(' ', "\n");
        let text = format!("Snippet,Tool,Status,Coverage,Run\n{rows}");
        std::fs::write(file.path(), text).unwrap();
        Summary::read(&[file.path().into()]).map_err(|error| error.to_string())
    }

    #[test]
    fn a_snippet_counts_once_with_its_most_frequent_verdict() {
        let rows = "A_a,t,C,100,1 A_a,t,C,100,2 A_a,t,EX,,3 A_a,t,EX,,3 A_b,t,C,100,1 A_b,T,NC,50,2 A_a,u,N/A,,1";
        let summary = read(rows).unwrap();
        assert_eq!(
            Vec::from_iter(summary.counts()),
            [("t", [0, 0, 0, 1, 1]), ("u", [1, 0, 0, 0, 0])]
        );
        let text = summary.to_string();
        let words = |line| {
            Vec::from_iter(text.lines().nth(line).unwrap().split_whitespace().skip(6)).join(" ")
        };
        assert_eq!([words(1), words(2)], ["0 3 2 70.8%", "1 1 0 0.0%"]);
    }

    #[test]
    fn projects_are_kept_apart_and_a_table_that_is_named_twice_counts_once() {
        let dir = camino_tempfile::tempdir().unwrap();
        let mut named = vec![dir.path().to_owned()];
        for (project, status) in [("one", "C"), ("two", "EX")] {
            let table = dir
                .path()
                .join(format!("{project}___t___run/{}", crate::table::FILE));
            std::fs::create_dir(table.with_file_name("")).unwrap();
            std::fs::write(
                &table,
                format!("Snippet,Tool,Status\n'={project},t,{status}"),
            )
            .unwrap();
            named.push(table);
        }
        let summary = Summary::read(&named).unwrap();
        assert_eq!(
            Vec::from_iter(summary.counts()),
            [("t on one", [0, 0, 0, 0, 1]), ("t on two", [0, 1, 0, 0, 0])]
        );
        assert_eq!(summary.tools["t on one"]["=one"].len(), 1);
        assert!(summary.totals().all(|(_, totals)| totals.missing == 0));
    }

    #[test]
    fn budgets_are_kept_apart_and_one_run_has_one_result() {
        let summary = read("A_a,t,NC,0,run-01-15sec A_a,t,C,100,run-01-60sec").unwrap();
        assert_eq!(
            Vec::from_iter(summary.counts().map(|(tool, _)| tool)),
            ["t (15 s)", "t (60 s)"]
        );
        let said = read("A_a,t,NC,0,r A_a,t,C,100,r").unwrap_err();
        assert!(
            said.contains("line 3: r of t on A_a has another result") && said.contains("line 2;"),
            "{said}"
        );
    }
}
