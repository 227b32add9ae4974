//! Checks what each library may depend on, and what its sources must not use.

use std::fs;

use anyhow::Context;
use camino::Utf8Path;

use crate::files::with_extension;

/// Each library, and those of ours that it may be built on.
const LAYERS: &[(&str, &[&str])] = &[
    ("files", &[]),
    ("protocol", &[]),
    ("supervisor", &[]),
    ("scoring", &[]),
    ("transcript", &["files", "scoring"]),
    ("results", &["files", "scoring", "supervisor"]),
    ("source", &["results"]),
    (
        "report",
        &["files", "scoring", "results", "source", "supervisor"],
    ),
    ("analysis", &["results", "transcript", "scoring", "report"]),
    ("jdk", &["files", "supervisor"]),
    ("fork", &[]),
    (
        "jvm",
        &["files", "results", "source", "supervisor", "jdk", "fork"],
    ),
    (
        "subjects",
        &["files", "results", "source", "supervisor", "jdk", "jvm"],
    ),
    (
        "driver",
        &[
            "files",
            "protocol",
            "supervisor",
            "results",
            "jdk",
            "jvm",
            "subjects",
        ],
    ),
    (
        "contest",
        &[
            "files",
            "protocol",
            "supervisor",
            "scoring",
            "results",
            "source",
            "jdk",
            "jvm",
            "subjects",
            "driver",
        ],
    ),
    (
        "measure",
        &[
            "files", "results", "source", "report", "jdk", "jvm", "subjects", "driver", "contest",
        ],
    ),
    (
        "setup",
        &[
            "files",
            "supervisor",
            "results",
            "jdk",
            "jvm",
            "subjects",
            "driver",
            "contest",
        ],
    ),
    (
        "slurm",
        &[
            "files",
            "supervisor",
            "scoring",
            "results",
            "jdk",
            "jvm",
            "driver",
            "contest",
        ],
    ),
    (
        "snippets",
        &[
            "files",
            "supervisor",
            "results",
            "source",
            "jdk",
            "jvm",
            "driver",
            "contest",
            "report",
        ],
    ),
    ("pbt", &["files", "results", "supervisor", "scoring"]),
];

/// Dependencies, and the only libraries that may have them.
const CONFINED: [(&str, &[&str]); 5] = [
    ("polars", &["transcript"]),
    ("duct", &["supervisor"]),
    ("anyhow", &[]),
    ("clap", &[]),
    ("indicatif", &[]),
];

/// The libraries that touch no file.
const WITHOUT_FILES: [&str; 2] = ["protocol", "scoring"];

/// The problems of the library in `dir`.
pub(super) fn check(dir: &Utf8Path) -> anyhow::Result<Vec<String>> {
    let name = dir.file_name().unwrap_or_default();
    let Some((_, below)) = LAYERS.iter().find(|(known, _)| *known == name) else {
        return Ok(vec![format!("{name} has no place among the layers")]);
    };
    let mut problems = Vec::new();
    let manifest = fs::read_to_string(dir.join("Cargo.toml")).with_context(|| dir.to_string())?;
    let manifest = toml::de::DeTable::parse(&manifest)?;
    let dependencies = manifest.get_ref().get("dependencies");
    let dependencies = dependencies.and_then(|table| table.get_ref().as_table());
    for (dependency, _) in dependencies.into_iter().flatten() {
        let dependency: &str = dependency.get_ref();
        let is_allowed = match dependency.strip_prefix("tiltyard-") {
            Some(ours) => below.contains(&ours),
            None => (CONFINED.iter()).all(|(it, users)| *it != dependency || users.contains(&name)),
        };
        if !is_allowed {
            problems.push(format!("{name} must not depend on {dependency}"));
        }
    }
    let mut forbidden = Vec::from_iter(WITHOUT_FILES.contains(&name).then_some("std::fs"));
    forbidden.extend((name != "supervisor").then_some("process::Command"));
    for file in with_extension(&dir.join("src"), "rs")? {
        let text = fs::read_to_string(dir.join("src").join(&file))?;
        if !text.starts_with("//!") {
            problems.push(format!("{name}/src/{file} does not open with its purpose"));
        }
        for word in forbidden.iter().filter(|word| text.contains(**word)) {
            problems.push(format!("{name}/src/{file} must not use {word}"));
        }
    }
    Ok(problems)
}
