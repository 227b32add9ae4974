//! Holds each crate to what it may know.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, ensure};
use camino::Utf8Path;

use crate::tools::files;

/// Each library, and those of ours that it may be built on.
const LAYERS: [(&str, &[&str]); 12] = [
    ("files", &[]),
    ("protocol", &[]),
    ("supervisor", &[]),
    ("scoring", &[]),
    ("transcript", &["files", "scoring"]),
    ("results", &["files", "scoring", "supervisor"]),
    ("report", &["files", "scoring", "results", "supervisor"]),
    ("jvm", &["files", "results", "supervisor"]),
    ("driver", &["files", "protocol", "supervisor", "jvm"]),
    (
        "contest",
        &[
            "files",
            "protocol",
            "supervisor",
            "jvm",
            "driver",
            "scoring",
        ],
    ),
    (
        "snippets",
        &["files", "supervisor", "jvm", "driver", "contest", "report"],
    ),
    ("pbt", &["files", "supervisor", "scoring"]),
];

/// Dependencies, and the only libraries that may have them.
const CONFINED: [(&str, &[&str]); 5] = [
    ("polars", &["transcript"]),
    ("duct", &["supervisor"]),
    ("anyhow", &[]),
    ("clap", &[]),
    ("indicatif", &[]),
];

/// Words in a source file, and the libraries that must not have them.
const UNSPOKEN: [(&str, &[&str]); 2] = [
    ("std::fs", &["protocol", "scoring"]),
    (
        "process::Command",
        &[
            "protocol",
            "scoring",
            "transcript",
            "report",
            "jvm",
            "driver",
            "contest",
            "snippets",
            "pbt",
        ],
    ),
];

#[derive(Default)]
struct Library {
    dependencies: BTreeSet<String>,
    /// The text of each file, by its path.
    sources: BTreeMap<String, String>,
}

pub(crate) fn run() -> anyhow::Result<()> {
    let crates = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("crates");
    let mut breaches = Vec::new();
    for entry in crates.read_dir_utf8()? {
        let entry = entry?;
        let library = read(entry.path()).with_context(|| entry.path().to_string())?;
        breaches.extend(breaches_of(entry.file_name(), &library));
    }
    ensure!(
        breaches.is_empty(),
        "{}\nSee docs/architecture.md.",
        breaches.join("\n")
    );
    Ok(())
}

fn read(dir: &Utf8Path) -> anyhow::Result<Library> {
    let manifest = fs::read_to_string(dir.join("Cargo.toml"))?;
    let manifest = toml::de::DeTable::parse(&manifest)?;
    let mut library = Library::default();
    let table = manifest.get_ref().get("dependencies");
    for (name, _) in table
        .and_then(|it| it.get_ref().as_table())
        .into_iter()
        .flatten()
    {
        library.dependencies.insert(name.get_ref().to_string());
    }
    for file in files(&dir.join("src")) {
        if file.extension() == Some("rs") {
            let text = fs::read_to_string(dir.join("src").join(&file))?;
            library.sources.insert(file.into(), text);
        }
    }
    Ok(library)
}

fn breaches_of(name: &str, library: &Library) -> Vec<String> {
    let Some((_, below)) = LAYERS.iter().find(|(known, _)| *known == name) else {
        return vec![format!("{name} has no place among the layers")];
    };
    let mut breaches = Vec::new();
    for dependency in &library.dependencies {
        let allowed = match dependency.strip_prefix("tiltyard-") {
            Some(ours) => below.contains(&ours),
            None => (CONFINED.iter()).all(|(it, users)| it != dependency || users.contains(&name)),
        };
        if !allowed {
            breaches.push(format!("{name} must not depend on {dependency}"));
        }
    }
    for (file, text) in &library.sources {
        if !text.starts_with("//!") {
            breaches.push(format!("{name}/src/{file} does not open with its purpose"));
        }
        for (word, silent) in UNSPOKEN {
            if silent.contains(&name) && text.contains(word) {
                breaches.push(format!("{name}/src/{file} must not use {word}"));
            }
        }
    }
    breaches
}

#[cfg(test)]
mod tests {
    use super::{Library, breaches_of};

    #[test]
    fn the_workspace_keeps_its_boundaries() {
        super::run().unwrap();
    }

    #[test]
    fn each_kind_of_breach_is_named() {
        let library = Library {
            dependencies: ["tiltyard-jvm", "polars", "statrs"]
                .map(String::from)
                .into(),
            sources: [("a.rs".into(), "use std::fs;".into())].into(),
        };
        let expected = [
            "scoring must not depend on polars",
            "scoring must not depend on tiltyard-jvm",
            "scoring/src/a.rs does not open with its purpose",
            "scoring/src/a.rs must not use std::fs",
        ];
        assert_eq!(breaches_of("scoring", &library), expected);
        assert_eq!(breaches_of("new", &library).len(), 1);
    }
}
