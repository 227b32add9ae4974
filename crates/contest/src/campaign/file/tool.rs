//! A `[[tool]]` of the campaign file.

use camino::Utf8PathBuf;
use toml::de::DeValue;

use super::table::{Kind, Table, one_of, switch};
use super::{Java, choice, coordinate, java};
use crate::benchmarks::{excerpt, nearest};
use crate::campaign::problem::Placed;
use crate::entrants::Builtin;

const PLACEHOLDERS: [&str; 6] = ["subject", "benchmark", "class", "name", "budget", "run"];

#[derive(Debug)]
pub(crate) struct Tool {
    pub(crate) name: String,
    pub(crate) driver: Placed<Driver>,
    pub(crate) java: Option<Placed<Java>>,
    pub(crate) network: bool,
    pub(crate) multi_class: bool,
}

/// How a tool's suites come about.
#[derive(Debug)]
pub(crate) enum Driver {
    Folder(Utf8PathBuf),
    Builtin(Builtin),
    Suites(Suites),
}

/// Suites that exist already.
#[derive(Debug)]
pub(crate) struct Suites {
    /// Their folders, with placeholders and as written; without it, each subject's own tests.
    pub(crate) template: Option<String>,
    /// Patterns for the names of the test classes to take; without any, all are.
    pub(crate) only: Vec<String>,
    pub(crate) classpath: Vec<Placed<Utf8PathBuf>>,
    pub(crate) dependencies: Vec<Placed<String>>,
}

impl Tool {
    pub(super) fn read(table: &mut Table<'_>, name: String) -> Option<Self> {
        let dir = table.get("dir", table.path());
        let drivers = ["baseline", "evosuite", "developers"].map(|name| (name, name));
        let named = table.get("driver", one_of(&drivers));
        let (assertions, jar) = (
            table.get("assertions", switch),
            table.get("jar", table.path()),
        );
        let suites = Suites {
            template: table.get("suites", template(&PLACEHOLDERS)),
            only: table
                .list("only", pattern)
                .into_iter()
                .map(|only| only.value)
                .collect(),
            classpath: table.list("classpath", table.path()),
            dependencies: table.list("dependencies", coordinate()),
        };
        let java = table.placed("java", java(table));
        let [network, multi_class] =
            ["network", "multi_class"].map(|key| table.get(key, switch).unwrap_or_default());

        let key = choice(table, &["dir", "driver", "suites"])?;
        let kind = if key == "driver" { named? } else { key };
        let existing = ["suites", "developers"];
        for (key, kinds, whose) in [
            ("assertions", &["baseline"][..], "the driver baseline"),
            ("jar", &["evosuite"], "the driver evosuite"),
            ("only", &existing, "suites that exist already"),
            ("classpath", &existing, "suites that exist already"),
            ("dependencies", &existing, "suites that exist already"),
            (
                "multi_class",
                &["dir", "baseline", "evosuite"],
                "tools that run",
            ),
        ] {
            if let Some(line) = table.has(key).filter(|_| !kinds.contains(&kind)) {
                table.complain(line, format_args!("`{key}` is only for {whose}; remove it"));
            }
        }
        let value = match kind {
            "dir" => Driver::Folder(dir?),
            "baseline" if assertions == Some(false) => {
                Driver::Builtin(Builtin::BaselineWithoutAssertions)
            }
            "baseline" => Driver::Builtin(Builtin::Baseline),
            "evosuite" => Driver::Builtin(jar.map_or(Builtin::EvoSuite, Builtin::EvoSuiteJar)),
            "suites" if suites.template.is_none() => return None,
            _ => Driver::Suites(suites),
        };
        let driver = Placed {
            value,
            line: table.has(key)?,
        };
        Some(Self {
            name,
            driver,
            java,
            network,
            multi_class,
        })
    }
}

fn template(known: &[&'static str]) -> impl Kind<String> {
    move |value: &DeValue<'_>| {
        let text = value
            .as_str()
            .filter(|text| !text.is_empty())
            .ok_or("text in quotes")?;
        for rest in text.split('{').skip(1) {
            let (name, _) = rest.split_once('}').ok_or("a `}` after each `{`")?;
            if !known.contains(&name) {
                let (name, nearest) = (excerpt(name), nearest(name, known.iter().copied()));
                return Err(format!(
                    "no placeholder {{{name}}}; the nearest is {{{nearest}}}"
                ));
            }
        }
        Ok(text.to_owned())
    }
}

fn pattern(value: &DeValue<'_>) -> Result<String, String> {
    let text = template(&["name"])(value)?;
    glob::Pattern::new(&text)
        .map_err(|error| format!("a pattern such as \"{{name}}*Test\" ({})", error.msg))?;
    Ok(text)
}
