//! A `[[subject]]` of the campaign file.

use std::collections::HashMap;

use camino::Utf8PathBuf;
use tiltyard_subjects::faults::Fix;
use tiltyard_subjects::is_class;

use super::fault::{FaultConfig, read_fix};
use super::problems::OnLine;
use super::table::Table;
use super::values::{coordinate, text};

type PathOnLine = OnLine<Utf8PathBuf>;

#[derive(Debug)]
pub(crate) struct SubjectConfig {
    pub(crate) id: String,
    pub source: SubjectSource,
    /// `src` and `tests` take the place of those that the source has.
    pub(crate) src: Option<PathOnLine>,
    pub(crate) tests: Option<PathOnLine>,
    pub(crate) classpath: Vec<PathOnLine>,
    pub(crate) dependencies: Vec<OnLine<String>>,
    pub(crate) fault: FaultConfig,
    pub(crate) time_zone: Option<OnLine<String>>,
    /// Empty if they are those that a fix changes.
    pub(crate) classes: Vec<OnLine<String>>,
}

/// Where a subject's classes come from.
#[derive(Debug)]
pub(crate) enum SubjectSource {
    Maven(OnLine<String>),
    /// With its folder of classes, if that is not Maven's usual one.
    Project(PathOnLine, Option<PathOnLine>),
    /// A folder or a jar.
    Built(PathOnLine),
    History(OnLine<Fix>),
}

impl SubjectConfig {
    /// Whether it has a fault that must be proved before any run.
    pub(crate) fn needs_proof(&self) -> bool {
        matches!(self.source, SubjectSource::History(_)) || !self.fault.triggers.is_empty()
    }

    pub(super) fn read(table: &mut Table<'_>, id: String) -> Option<Self> {
        let maven = table.located("maven", coordinate());
        let project = table.located("project", table.path());
        let bin = table.located("bin", table.path());
        let src = table.located("src", table.path());
        let tests = table.located("tests", table.path());
        let classpath = table.list("classpath", table.path());
        let fix = read_fix(table);
        let is_zone = |zone: &str| {
            zone.split('/')
                .all(|part| part.starts_with(|c: char| c.is_ascii_uppercase()))
        };
        let time_zone = table.located(
            "time_zone",
            text("a time zone such as \"Europe/Paris\"", is_zone),
        );
        let dependencies = table.list("dependencies", coordinate());
        let expected = "names such as \"com.example.Name\", without .java or .class";
        let classes = table.list("classes", text(expected, is_class));
        let fault = FaultConfig::read(table);
        if table.line_of("git").is_none() && !table.is_misspelt("git") {
            table.require("classes", "[\"com.example.Name\"]");
        }
        let mut seen = HashMap::new();
        for OnLine { value, line } in &classes {
            if let Some(first) = seen.insert(value, line) {
                let problem = format!("{value} is already on line {first}; keep one");
                table.report(*line, problem);
            }
        }
        let keys: &[_] = match table.line_of("project") {
            Some(_) => &["maven", "project", "git"],
            None => &["maven", "project", "bin", "git"],
        };
        let source = match table.choice(keys)? {
            "maven" => SubjectSource::Maven(maven?),
            "project" => SubjectSource::Project(project?, bin),
            "git" => SubjectSource::History(fix?),
            _ => SubjectSource::Built(bin?),
        };
        Some(Self {
            id,
            source,
            src,
            tests,
            classpath,
            dependencies,
            fault,
            time_zone,
            classes,
        })
    }
}
