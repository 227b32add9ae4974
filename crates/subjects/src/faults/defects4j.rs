//! Reads the bugs that Defects4J's metadata describes.

use std::fs;
use std::ops::RangeInclusive;
use std::str::FromStr;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{self as files, At, excerpt, nearest, text};

use super::proof::is_trigger;
use crate::{Error, is_class};

/// The time zone that its tests expect.
pub const TIME_ZONE: &str = "America/Los_Angeles";
const PROJECTS: &str = "framework/projects";
const BUGS: &str = "active-bugs.csv";
const MOST_MIB: u64 = 64;

/// Some bugs of one project, as in `Cli`, `Cli:3` or `Cli:1-5,8`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selection {
    project: String,
    /// Empty for all.
    numbers: Vec<RangeInclusive<u32>>,
}

/// One row of a project's list of bugs.
#[derive(Debug, Clone)]
pub struct Bug {
    /// Such as `Cli-5`.
    pub name: String,
    /// The commit of its fix.
    pub fix: String,
    /// The address of its report.
    pub report: Option<String>,
    number: u32,
    /// Its project's folder.
    dir: Utf8PathBuf,
}

/// What the other files say of a bug.
#[derive(Debug)]
pub struct BugDetails {
    /// Turns the fixed revision into the faulty one.
    pub patch: Utf8PathBuf,
    /// The classes that the patch changes.
    pub classes: Vec<String>,
    /// The tests that reveal it.
    pub triggers: Vec<String>,
    /// The folders of the sources and of the tests, if they are listed for its revision.
    pub folders: Option<[Utf8PathBuf; 2]>,
}

impl FromStr for Selection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?).filter(|it| !it.is_empty())
        };
        let (project, numbers) = match text.split_once(':') {
            Some((project, parts)) => (project, parts.split(',').map(range).collect()),
            None => (text, Some(Vec::new())),
        };
        let is_name = !project.is_empty() && project.chars().all(char::is_alphanumeric);
        let numbers = numbers
            .filter(|_| is_name)
            .ok_or("write a project and its bugs, as in Cli, Cli:3 or Cli:1-5,8")?;
        Ok(Self {
            project: project.into(),
            numbers,
        })
    }
}

impl Selection {
    /// The selected bugs in Defects4J's folder `dir`. A range passes over those that are deprecated.
    pub fn bugs(&self, dir: &Utf8Path) -> Result<Vec<Bug>, Error> {
        let projects = projects(dir)?;
        let Some(project) = projects
            .iter()
            .find(|it| it.eq_ignore_ascii_case(&self.project))
        else {
            let nearest = nearest(&self.project, projects.iter().map(String::as_str));
            let project = excerpt(&self.project);
            return Err(Error::Missing(format!(
                "{dir} has no project {project}; the nearest is {nearest}"
            )));
        };
        let mut bugs = read_bugs(&dir.join(PROJECTS).join(project), project)?;
        if let Some(range) = self
            .numbers
            .iter()
            .find(|range| !bugs.iter().any(|bug| range.contains(&bug.number)))
        {
            let list = dir.join(PROJECTS).join(project).join(BUGS);
            let problem = format!(
                "it has no bug {}; that is deprecated, or does not exist",
                range.start()
            );
            return Err(files::Error::input(list, problem).into());
        }
        bugs.retain(|bug| {
            self.numbers.is_empty() || self.numbers.iter().any(|it| it.contains(&bug.number))
        });
        Ok(bugs)
    }
}

impl Bug {
    /// Whether its fix is a commit of git's. Some projects have Subversion's numbers, which git
    /// would take for the start of a hash.
    pub fn is_in_git(&self) -> bool {
        self.fix.len() >= 40
    }

    /// Reads its patch's place, its classes, its tests and its folders.
    pub fn details(&self) -> Result<BugDetails, Error> {
        let Self { dir, number, .. } = self;
        let classes = text::read(
            &dir.join(format!("modified_classes/{number}.src")),
            MOST_MIB,
        )?;
        let file = dir.join(format!("trigger_tests/{number}"));
        // Between the names are stack traces, with whatever bytes the tests printed.
        let bytes = fs::read(&file).at(&file)?;
        let report = text::lossy(&bytes);
        let named = report
            .lines()
            .filter_map(|line| Some(line.strip_prefix("--- ")?.trim()));
        let triggers = Vec::from_iter(
            named
                .filter(|it| is_trigger(it))
                .map(|it| it.replace("::", "#")),
        );
        if triggers.is_empty() {
            return Err(files::Error::input(
                file,
                "it has no line `--- Class::method`; restore it",
            )
            .into());
        }
        let layouts = rows(&dir.join("dir-layout.csv"))?;
        let folders = layouts.iter().find(|row| row.get(0) == Some(&self.fix));
        Ok(BugDetails {
            patch: dir.join(format!("patches/{number}.src.patch")),
            classes: classes
                .lines()
                .map(str::trim)
                .filter(|it| is_class(it))
                .map(String::from)
                .collect(),
            triggers,
            folders: folders.and_then(|row| Some([row.get(1)?.into(), row.get(2)?.into()])),
        })
    }
}

/// The names of the projects in Defects4J's folder, sorted.
pub fn projects(dir: &Utf8Path) -> Result<Vec<String>, Error> {
    let folders = files::entries(&dir.join(PROJECTS)).filter(|it| it.join(BUGS).is_file());
    let mut names = Vec::from_iter(folders.filter_map(|it| it.file_name().map(String::from)));
    names.sort();
    match names.is_empty() {
        true => Err(files::Error::input(
            dir,
            format!("it has no {PROJECTS}/*/{BUGS}; name the folder of a clone of Defects4J"),
        )
        .into()),
        false => Ok(names),
    }
}

fn read_bugs(dir: &Utf8Path, project: &str) -> Result<Vec<Bug>, Error> {
    let file = dir.join(BUGS);
    let rows = rows(&file)?;
    let column_in = |row: &csv::StringRecord, name: &str| {
        row.iter().position(|cell| cell.eq_ignore_ascii_case(name))
    };
    let mut rows = rows
        .iter()
        .skip_while(|row| column_in(row, "bug.id").is_none());
    let header = rows.next().cloned().unwrap_or_default();
    let Some((id, fix)) = column_in(&header, "bug.id").zip(column_in(&header, "revision.id.fixed"))
    else {
        let problem = "it has no columns `bug.id` and `revision.id.fixed` with commas between them; restore it";
        return Err(files::Error::input(file, problem).into());
    };
    let report = column_in(&header, "report.url");
    let bug = |row: &csv::StringRecord| {
        let number = row.get(id).and_then(|cell| cell.parse().ok());
        let Some((number, fix)) = number.zip(row.get(fix).filter(|cell| !cell.is_empty())) else {
            let line = row.position().map_or(1, |at| at.line() as usize);
            return Err(files::Error::on_line(
                &file,
                line,
                "it lacks a bug's number or its fixed revision; restore it",
            )
            .into());
        };
        Ok(Bug {
            name: format!("{project}-{number}"),
            fix: fix.into(),
            report: report
                .and_then(|it| row.get(it))
                .filter(|it| it.starts_with("http"))
                .map(String::from),
            number,
            dir: dir.into(),
        })
    };
    rows.map(bug).collect()
}

/// The rows of a CSV file that are not blank.
fn rows(file: &Utf8Path) -> Result<Vec<csv::StringRecord>, Error> {
    let text = text::read(file, MOST_MIB)?;
    let mut reader = csv::ReaderBuilder::new();
    reader
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All);
    let mut rows = reader
        .from_reader(text.as_bytes())
        .into_records()
        .collect::<Result<Vec<_>, _>>()
        .at(file)?;
    rows.retain(|row| !row.as_slice().is_empty());
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::Selection;

    #[test]
    fn a_slip_in_a_selection_is_refused() {
        for text in [
            "",
            "Cli:",
            "Cli:5-1",
            "Cli:1,",
            "Cli-5",
            ":1",
            "../x:1",
            "Cli:1,Csv:2",
        ] {
            assert!(text.parse::<Selection>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn ranges_and_numbers_come_back_as_written(spans in prop::collection::vec((0_u32..500, 0_u32..3), 1..5)) {
            let written = spans.iter().map(|&(first, more)| match more {
                0 => first.to_string(),
                _ => format!("{first}-{}", first + more),
            });
            let selection: Selection = format!("Cli:{}", Vec::from_iter(written).join(",")).parse().unwrap();
            let expected = Vec::from_iter(spans.iter().map(|&(first, more)| first..=first + more));
            prop_assert_eq!(selection.numbers, expected);
        }
    }
}
