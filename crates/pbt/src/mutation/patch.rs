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
    /// Its content, or why it cannot be used.
    diff: Result<Diff, String>,
    /// Whether the user has applied it to their own files.
    pub(super) is_applied: bool,
}

#[derive(Debug)]
struct Diff {
    text: Vec<u8>,
    files: Vec<Utf8PathBuf>,
    /// Whether the files have it already, so that the bug is put in by taking it back.
    is_fix: bool,
}

/// What a patch does to one file.
struct Change<'a> {
    file: Utf8PathBuf,
    exists_before: bool,
    exists_after: bool,
    hunks: diffy::Patch<'a, [u8]>,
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
        let diff = Diff::read(dir, &path);
        let is_applied = diff.as_ref().is_ok_and(|diff| diff.is_applied(dir));
        Self {
            path,
            diff,
            is_applied,
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Utf8Path> {
        self.diff
            .iter()
            .flat_map(|diff| &diff.files)
            .map(|file| &**file)
    }

    /// Puts the bug into `contents`, which has all of [`Self::files`].
    pub(super) fn switch_on(&self, contents: &mut Contents) -> Result<(), Error> {
        let diff = self.diff.as_ref().map_err(Clone::clone);
        let applied = diff.and_then(|diff| diff.apply(diff.is_fix, contents));
        applied.map_err(|why| Error::Request(format!("cannot use the patch {}: {why}", self.path)))
    }
}

impl Diff {
    fn read(dir: &Utf8Path, path: &Utf8Path) -> Result<Self, String> {
        let text = Bounded::bytes(path, files::MOST_MIB).map_err(|error| error.to_string())?;
        let files = Vec::from_iter(parse(&text)?.into_iter().map(|change| change.file));
        let is_plain = |part| matches!(part, Utf8Component::Normal(_));
        let is_link = |above: &Utf8Path| above != "" && dir.join(above).is_symlink();
        for file in &files {
            if !file.components().all(is_plain) || file.ancestors().any(is_link) {
                return Err(format!(
                    "{file} is outside the workload or behind a link; a patch may change only the workload's own files"
                ));
            }
        }
        let present = read_all(dir, files.iter().map(|file| &**file));
        let mut diff = Self {
            text,
            files,
            is_fix: false,
        };
        diff.is_fix = diff.applies_only_in_reverse(&present.map_err(|error| error.to_string())?)?;
        Ok(diff)
    }

    /// Fails if it applies in neither direction.
    fn applies_only_in_reverse(&self, contents: &Contents) -> Result<bool, String> {
        match self.apply(false, &mut contents.clone()) {
            Ok(()) => Ok(false),
            Err(_) if self.apply(true, &mut contents.clone()).is_ok() => Ok(true),
            Err(why) => Err(why),
        }
    }

    /// Whether it goes the other way on the last commit than on the files.
    fn is_applied(&self, dir: &Utf8Path) -> bool {
        let committed = self
            .files
            .iter()
            .map(|file| (file.clone(), git::committed(dir, file)));
        let committed = Contents::from_iter(committed);
        committed.values().any(Option::is_some)
            && self.applies_only_in_reverse(&committed) == Ok(!self.is_fix)
    }

    fn apply(&self, in_reverse: bool, contents: &mut Contents) -> Result<(), String> {
        for mut change in parse(&self.text)? {
            if in_reverse {
                std::mem::swap(&mut change.exists_before, &mut change.exists_after);
            }
            let reversed = in_reverse.then(|| change.hunks.reverse());
            let hunks = reversed.as_ref().unwrap_or(&change.hunks);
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
            let after = diffy::apply_bytes(before, hunks).map_err(|error| {
                match before.contains(&b'\r') == self.text.contains(&b'\r') {
                    true => format!("{error} to {file}; write the patch again for this version of the file"),
                    false => format!("its lines and those of {file} end differently (CRLF and LF); save both alike"),
                }
            })?;
            *content = change.exists_after.then_some(after);
        }
        Ok(())
    }
}

fn parse(text: &[u8]) -> Result<Vec<Change<'_>>, String> {
    const MEND: &str = "write it again with `git diff`";
    let mut changes = Vec::new();
    for part in PatchSet::parse_bytes(text, ParseOptions::unidiff()) {
        let part = part.map_err(|error| format!("{error}; {MEND}"))?;
        let operation = part.operation().strip_prefix(1);
        let name = match &operation {
            FileOperation::Create(name) | FileOperation::Delete(name) => name,
            FileOperation::Modify { modified, .. } => modified,
            _ => return Err(format!("it renames a file; {MEND} and --no-renames")),
        };
        let file = Utf8PathBuf::from(String::from_utf8_lossy(name).trim_end());
        let hunks = part.patch().as_text();
        changes.push(Change {
            file,
            exists_before: !operation.is_create(),
            exists_after: !operation.is_delete(),
            hunks: hunks.ok_or("it changes a binary file")?.clone(),
        });
    }
    match changes.is_empty() {
        true => Err(format!("it changes no file; {MEND}")),
        false => Ok(changes),
    }
}
