//! Checks the structure of the workspace. `docs/architecture.md` gives the rules.

mod cycles;
mod layers;
mod lets;
mod modules;

use std::fs;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use self::modules::Crate;
use crate::files::{with_extension, workspace};

/// For one crate, outside its tests.
const MOST_LINES: usize = 8000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The workspace's folder [default: the one that this program was built from]
    workspace: Option<Utf8PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let root = arguments.workspace.clone().unwrap_or_else(workspace);
    let mut crates = vec![Utf8PathBuf::from("bins"), "xtask".into()];
    let mut problems = Vec::new();
    for library in root.join("crates").read_dir_utf8()? {
        let library = library?;
        problems.extend(layers::check(library.path())?);
        crates.push(Utf8Path::new("crates").join(library.file_name()));
    }
    crates.sort();
    for name in crates {
        let found = check_crate(&root.join(&name)).with_context(|| name.to_string())?;
        problems.extend(found.iter().map(|problem| format!("{name}{problem}")));
    }
    let problems = problems.join("\n");
    ensure!(
        problems.is_empty(),
        "\n{problems}\nSee docs/architecture.md."
    );
    Ok(())
}

/// Each problem is worded to follow the crate's path.
fn check_crate(dir: &Utf8Path) -> Result<Vec<String>> {
    let parsed = Crate::read(dir)?;
    let mut problems = cycles::find(&parsed.imports());
    let mut lines = parsed.lines;
    for file in with_extension(dir, "rs")? {
        let text = fs::read_to_string(dir.join(&file))?;
        for line in lets::with_tuples(&text).with_context(|| file.to_string())? {
            problems.push(format!(
                "/{file}:{line}: give each thing a `let` of its own"
            ));
        }
        let is_module = file.starts_with("src") && !file.starts_with("src/bin");
        if !is_module && !file.starts_with("tests") {
            lines += text.lines().count();
        }
    }
    if lines > MOST_LINES {
        problems.push(format!(
            ": {lines} lines outside its tests, more than {MOST_LINES}"
        ));
    }
    Ok(problems)
}

#[cfg(test)]
mod tests;
