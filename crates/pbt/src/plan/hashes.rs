//! Hashes of what decides a trial beside its task: the workload's source, and the `params`.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use camino::Utf8Path;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::Plan;
use super::invocation::Variables;
use super::workload::steps_file;
use crate::mutation::is_cache;

/// Of a larger file, only the start and the length are hashed.
const MOST_BYTES: u64 = 8 << 20;
const MOST_FILES: usize = 50_000;

/// Short, since every record has it.
pub(super) fn digest(text: impl AsRef<[u8]>) -> String {
    format!("{:.16x}", Sha256::digest(text))
}

/// The hash of `params`, and of the values of the environment `variables` that trials get.
pub(super) fn of_params(params: &Variables, variables: &[String]) -> String {
    let mut all = params.clone();
    for name in variables {
        all.insert(format!("${name}"), std::env::var(name).unwrap_or_default());
    }
    digest(serde_json::json!(all).to_string())
}

/// The hash of a workload's files with every bug switched off, of its language's steps, and of the
/// libraries and scripts that any of these name by `../`. Other workloads may change freely.
pub(super) fn of_source(plan: &Plan, workload: &Utf8Path) -> String {
    let dir = plan.experiment.join(workload);
    // With no patch on, nothing can fail.
    let correct = plan.sources[workload].contents().unwrap_or_default();
    let shared_steps = dir.parent().and_then(steps_file);
    let roots = shared_steps.into_iter().chain([dir.clone()]);
    let mut unvisited = Vec::from_iter(roots.map(PathBuf::from));
    let mut seen = BTreeSet::from_iter(unvisited.clone());
    let store = plan.store.canonicalize().ok();
    let mut hash = Sha256::new();
    while let Some(root) = unvisited.pop() {
        for file in files(&root) {
            if store.is_some() && file.canonicalize().ok() == store {
                continue;
            }
            let relative = file.strip_prefix(&dir).ok().and_then(Utf8Path::from_path);
            let (length, bytes) = match relative.and_then(|it| correct.get(it)?.as_ref()) {
                Some(bytes) => (bytes.len() as u64, bytes.clone()),
                None => read(&file),
            };
            let name = file.strip_prefix(&plan.experiment).unwrap_or(&file);
            hash.update(format!("{}\0{length}\0", name.display()));
            hash.update(&bytes);
            for path in parent_relative_paths(&String::from_utf8_lossy(&bytes)) {
                // A source file names others from its own folder, and a command from the workload's.
                for base in [&file.with_file_name(""), dir.as_std_path()] {
                    let named = resolved(base, path);
                    if is_shared_source(&named, plan, &dir) && seen.insert(named.clone()) {
                        unvisited.push(named);
                    }
                }
            }
        }
    }
    digest(hash.finalize())
}

/// The files below `root`, without hidden files, notes, and what builds make.
fn files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let counts = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_built = entry.file_type().is_dir() && (name == "target" || is_cache(entry.path()));
        entry.depth() == 0 || !(is_built || name.starts_with('.') || name.ends_with(".md"))
    };
    let tree = WalkDir::new(root).follow_links(true).sort_by_file_name();
    let entries = tree.into_iter().filter_entry(counts).take(MOST_FILES);
    let files = entries.flatten().filter(|it| it.file_type().is_file());
    files.map(DirEntry::into_path)
}

/// A file's length and first bytes. An unreadable file is reported later, when the workload is copied.
fn read(path: &Path) -> (u64, Vec<u8>) {
    let mut bytes = Vec::new();
    let length = File::open(path).and_then(|file| {
        (&file).take(MOST_BYTES).read_to_end(&mut bytes)?;
        Ok(file.metadata()?.len())
    });
    (length.unwrap_or_default(), bytes)
}

/// The paths in a text, from their first `../` on.
fn parent_relative_paths(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"./_-+".contains(c));
    words.filter_map(|word| Some(&word[word.find("../")?..]))
}

/// `path` from `base`, without following links, as it will be in the copy that trials run in.
fn resolved(base: &Path, path: &str) -> PathBuf {
    let mut whole = base.to_owned();
    for name in path.split('/').filter(|name| !["", "."].contains(name)) {
        if name == ".." {
            whole.pop();
        } else {
            whole.push(name);
        }
    }
    whole
}

/// Outside `workloads/` only scripts count, since a build may write other files there.
fn is_shared_source(path: &Path, plan: &Plan, workload: &Utf8Path) -> bool {
    let is_script = || {
        let has_ending = path
            .extension()
            .is_some_and(|ending| ending == "sh" || ending == "py");
        path.metadata().is_ok_and(|about| {
            about.is_file() && (has_ending || about.permissions().mode() & 0o111 != 0)
        })
    };
    let is_apart = !path.starts_with(workload) && !workload.starts_with(path);
    is_apart
        && (path.starts_with(plan.experiment.join("workloads"))
            || path.starts_with(&plan.experiment) && is_script())
}
