//! A `[[subject]]` of the campaign file.

use std::collections::HashMap;

use camino::Utf8PathBuf;

use super::table::{Table, text};
use super::{choice, coordinate};
use crate::benchmarks::is_class;
use crate::campaign::problem::Placed;

type Path = Placed<Utf8PathBuf>;

#[derive(Debug)]
pub(crate) struct Subject {
    pub(crate) id: String,
    pub(crate) origin: Origin,
    /// Each of these takes the place of the origin's own.
    pub(crate) src: Option<Path>,
    pub(crate) tests: Option<Path>,
    pub(crate) classpath: Vec<Path>,
    pub(crate) dependencies: Vec<Placed<String>>,
    pub(crate) faulty: Vec<Path>,
    pub(crate) classes: Vec<Placed<String>>,
}

/// Where a subject's classes come from.
#[derive(Debug)]
pub(crate) enum Origin {
    Maven(Placed<String>),
    /// With its folder of classes, if that is not Maven's usual one.
    Project(Path, Option<Path>),
    /// A folder or a jar.
    Built(Path),
}

impl Subject {
    pub(super) fn read(table: &mut Table<'_>, id: String) -> Option<Self> {
        let maven = table.placed("maven", coordinate());
        let [project, bin, src, tests] =
            ["project", "bin", "src", "tests"].map(|key| table.placed(key, table.path()));
        let [classpath, faulty] = ["classpath", "faulty"].map(|key| table.list(key, table.path()));
        let dependencies = table.list("dependencies", coordinate());
        let expected = "names such as \"com.example.Name\", without .java or .class";
        let classes = table.list("classes", text(expected, is_class));
        table.require("classes", "[\"com.example.Name\"]");
        let mut seen = HashMap::new();
        for Placed { value, line } in &classes {
            if let Some(first) = seen.insert(value, line) {
                table.complain(
                    *line,
                    format_args!("{value} is already on line {first}; keep one"),
                );
            }
        }
        let keys: &[_] = match table.has("project") {
            Some(_) => &["maven", "project"],
            None => &["maven", "project", "bin"],
        };
        let origin = match choice(table, keys)? {
            "maven" => Origin::Maven(maven?),
            "project" => Origin::Project(project?, bin),
            _ => Origin::Built(bin?),
        };
        Some(Self {
            id,
            origin,
            src,
            tests,
            classpath,
            dependencies,
            faulty,
            classes,
        })
    }
}
