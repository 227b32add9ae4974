//! A `[[subject]]` of the campaign file.

use std::collections::HashMap;

use camino::Utf8PathBuf;
use tiltyard_subjects::is_class;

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
    pub(crate) faulty: Vec<PathOnLine>,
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
}

impl SubjectConfig {
    pub(super) fn read(table: &mut Table<'_>, id: String) -> Option<Self> {
        let maven = table.located("maven", coordinate());
        let project = table.located("project", table.path());
        let bin = table.located("bin", table.path());
        let src = table.located("src", table.path());
        let tests = table.located("tests", table.path());
        let classpath = table.list("classpath", table.path());
        let faulty = table.list("faulty", table.path());
        let dependencies = table.list("dependencies", coordinate());
        let expected = "names such as \"com.example.Name\", without .java or .class";
        let classes = table.list("classes", text(expected, is_class));
        table.require("classes", "[\"com.example.Name\"]");
        let mut seen = HashMap::new();
        for OnLine { value, line } in &classes {
            if let Some(first) = seen.insert(value, line) {
                let problem = format!("{value} is already on line {first}; keep one");
                table.report(*line, problem);
            }
        }
        let keys: &[_] = match table.line_of("project") {
            Some(_) => &["maven", "project"],
            None => &["maven", "project", "bin"],
        };
        let source = match table.choice(keys)? {
            "maven" => SubjectSource::Maven(maven?),
            "project" => SubjectSource::Project(project?, bin),
            _ => SubjectSource::Built(bin?),
        };
        Some(Self {
            id,
            source,
            src,
            tests,
            classpath,
            dependencies,
            faulty,
            classes,
        })
    }
}
