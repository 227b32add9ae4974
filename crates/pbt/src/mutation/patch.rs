//! Mutations that are patch files.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use tiltyard_files::{At, Bounded};

use crate::manifest::Manifest;
use crate::{Error, files, git};

/// What files hold, by their paths in a workload. `None` is a file that does not exist.
pub(super) type Contents = BTreeMap<Utf8PathBuf, Option<Vec<u8>>>;

#[derive(Debug)]
pub(super) struct PatchFile {
    pub(super) path: Utf8PathBuf,
    /// The changes that put the bug in, or why the patch cannot be used.
    changes: Result<Vec<Change>, String>,
    /// Whether the user has applied it to their own files.
    pub(super) is_applied: bool,
}

/// What a patch does to one file.
#[derive(Debug)]
struct Change {
    file: Utf8PathBuf,
    exists_before: bool,
    exists_after: bool,
    /// As a unified diff.
    hunks: Vec<u8>,
}

/// A workload's patches by the names of their mutations: `patches/NAME.patch`, and those that its
/// `etna.toml` names.
pub(super) fn find(dir: &Utf8Path) -> Result<BTreeMap<String, PatchFile>, Error> {
    let mut paths = BTreeMap::new();
    let entries = dir.join("patches").read_dir_utf8();
    for entry in entries.into_iter().flatten().flatten() {
        if let Some(name) = entry.file_name().strip_suffix(".patch") {
            paths.insert(name.to_owned(), entry.path().to_owned());
        }
    }
    for bug in Manifest::read(dir)?.bugs {
        let bug = bug.into_inner();
        if let ([name], Some(patch)) = (&bug.mutations[..], bug.injection.patch) {
            paths.insert(name.clone(), dir.join(patch));
        }
    }
    let read = |(name, path)| (name, PatchFile::read(dir, path));
    Ok(paths.into_iter().map(read).collect())
}

/// What these files of the workload in `dir` hold now.
pub(super) fn read_all<'a>(
    dir: &Utf8Path,
    relatives: impl Iterator<Item = &'a Utf8Path>,
) -> Result<Contents, Error> {
    let mut contents = Contents::new();
    for relative in relatives {
        let path = dir.join(relative);
        let bytes = match Bounded::bytes(&path, files::MOST_MIB) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.at(&path)?),
        };
        contents.insert(relative.into(), bytes);
    }
    Ok(contents)
}

impl PatchFile {
    /// A patch that cannot be used fails only when it is asked for: a workload may keep others.
    fn read(dir: &Utf8Path, path: Utf8PathBuf) -> Self {
        let mut is_applied = false;
        let changes = parse(dir, &path).and_then(|forward| {
            let touched = || forward.iter().map(|change| &*change.file);
            let present = read_all(dir, touched()).map_err(|error| error.to_string())?;
            let committed = touched().map(|file| (file.into(), git::committed(dir, file)));
            let committed: Contents = committed.collect();
            let backward = forward
                .iter()
                .map(Change::reversed)
                .collect::<Result<Vec<_>, _>>()?;
            let goes_forward = |contents: &Contents| match apply(&forward, &mut contents.clone()) {
                Ok(()) => Ok(true),
                // Such a patch is the fix, so the bug is put in by taking it back.
                Err(_) if apply(&backward, &mut contents.clone()).is_ok() => Ok(false),
                Err(why) => Err(why),
            };
            let is_forward = goes_forward(&present)?;
            let is_committed = committed.values().any(Option::is_some);
            is_applied = is_committed && goes_forward(&committed) == Ok(!is_forward);
            Ok(if is_forward { forward } else { backward })
        });
        Self {
            path,
            changes,
            is_applied,
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Utf8Path> {
        self.changes.iter().flatten().map(|change| &*change.file)
    }

    /// Puts the bug into `contents`, which has all of [`Self::files`].
    pub(super) fn switch_on(&self, contents: &mut Contents) -> Result<(), Error> {
        let changes = self.changes.as_ref().map_err(Clone::clone);
        let applied = changes.and_then(|changes| apply(changes, contents));
        applied.map_err(|why| Error::Request(format!("cannot use the patch {}: {why}", self.path)))
    }
}

fn parse(dir: &Utf8Path, path: &Utf8Path) -> Result<Vec<Change>, String> {
    const MEND: &str = "write it again with `git diff`";
    let bytes = Bounded::bytes(path, files::MOST_MIB).map_err(|error| error.to_string())?;
    let mut changes = Vec::new();
    for part in PatchSet::parse_bytes(&bytes, ParseOptions::unidiff()) {
        let part = part.map_err(|error| format!("{error}; {MEND}"))?;
        let operation = part.operation().strip_prefix(1);
        let name = match &operation {
            FileOperation::Create(name) | FileOperation::Delete(name) => name,
            FileOperation::Modify { modified, .. } => modified,
            _ => return Err(format!("it renames a file; {MEND} and --no-renames")),
        };
        let file = Utf8PathBuf::from(String::from_utf8_lossy(name).trim_end());
        let is_plain = |part| matches!(part, Utf8Component::Normal(_));
        let is_link = |above: &Utf8Path| above != "" && dir.join(above).is_symlink();
        if !file.components().all(is_plain) || file.ancestors().any(is_link) {
            return Err(format!(
                "{file} is outside the workload or behind a link; a patch may change only the workload's own files"
            ));
        }
        let text = part.patch().as_text();
        changes.push(Change {
            file,
            exists_before: !operation.is_create(),
            exists_after: !operation.is_delete(),
            hunks: text.ok_or("it changes a binary file")?.to_bytes(),
        });
    }
    match changes.is_empty() {
        true => Err(format!("it changes no file; {MEND}")),
        false => Ok(changes),
    }
}

fn apply(changes: &[Change], contents: &mut Contents) -> Result<(), String> {
    for change in changes {
        let file = &change.file;
        let content = contents.entry(file.clone()).or_default();
        if content.is_some() != change.exists_before {
            let state = if content.is_some() {
                "exists already"
            } else {
                "does not exist"
            };
            return Err(format!(
                "{file} {state}; write the patch again with `git diff --relative` in the workload's folder"
            ));
        }
        let before = content.as_deref().unwrap_or_default();
        let after = diffy::apply_bytes(before, &change.patch()?).map_err(|error| {
            match before.contains(&b'\r') == change.hunks.contains(&b'\r') {
                true => {
                    format!("{error} to {file}; write the patch again for this version of the file")
                }
                false => format!(
                    "its lines and those of {file} end differently (CRLF and LF); save both alike"
                ),
            }
        })?;
        *content = change.exists_after.then_some(after);
    }
    Ok(())
}

impl Change {
    fn patch(&self) -> Result<diffy::Patch<'_, [u8]>, String> {
        diffy::Patch::from_bytes(&self.hunks).map_err(|error| error.to_string())
    }

    fn reversed(&self) -> Result<Self, String> {
        Ok(Self {
            file: self.file.clone(),
            exists_before: self.exists_after,
            exists_after: self.exists_before,
            hunks: self.patch()?.reverse().to_bytes(),
        })
    }
}
