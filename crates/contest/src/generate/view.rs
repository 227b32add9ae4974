//! A run's private copy of the tool's folder, so that its writes reach no other run.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use crate::error::{At, Error};
use crate::results::{Results, TESTS};
use crate::staging::Staging;

/// Beyond this many, the neighbours of a tool's folder are not worth a link each for every run.
const MOST_NEIGHBOURS: usize = 1000;

pub(super) struct View {
    pub(super) dir: Utf8PathBuf,
    pub(super) tmp: Utf8PathBuf,
    copied: HashSet<Stamp>,
}

/// A file's path, size and time of change.
type Stamp = (PathBuf, u64, i64, i64);

fn stamp(path: &Path, about: &Metadata) -> Stamp {
    (
        path.to_owned(),
        about.len(),
        about.mtime(),
        about.mtime_nsec(),
    )
}

impl View {
    pub(super) fn of(tool: &Utf8Path, staging: &Staging) -> Result<Self, Error> {
        let parent = staging.dir("view")?.canonicalize_utf8().at(tool)?;
        let dir = parent.join(tool.file_name().unwrap_or("tool"));
        let mut copied = HashSet::new();
        let left_out =
            |path: &Utf8Path| path.file_name() == Some("temp") || Results::at(path).is_some();
        let tree = WalkDir::new(tool).into_iter().filter_entry(|entry| {
            entry.depth() == 0
                || !Utf8Path::from_path(entry.path()).is_some_and(|path| {
                    // Results may be kept anywhere below the tool, and the view is among them.
                    entry.depth() == 1 && left_out(path)
                        || entry.file_type().is_dir() && dir.starts_with(path)
                })
        });
        for entry in tree {
            let entry = entry.at(tool)?;
            let copy = dir
                .as_std_path()
                .join(entry.path().strip_prefix(tool).unwrap_or(entry.path()));
            let mut make = || {
                let kind = entry.file_type();
                if kind.is_dir() {
                    fs::create_dir(&copy)?;
                } else if kind.is_symlink() {
                    symlink(relink(entry.path(), tool.as_ref(), dir.as_ref())?, &copy)?;
                } else if kind.is_file() {
                    fs::copy(entry.path(), &copy)?;
                    // Builds go by the times of files, and so does telling what a run wrote.
                    fs::File::open(&copy)?.set_modified(entry.metadata()?.modified()?)?;
                    copied.insert(stamp(&copy, &copy.metadata()?));
                }
                std::io::Result::Ok(())
            };
            make().at(&*entry.path().to_string_lossy())?;
        }
        for folder in ["temp/data", TESTS] {
            fs::create_dir_all(dir.join(folder)).at(&dir)?;
        }
        // Adapters reach for `../lib` and the like.
        let neighbours = tool
            .parent()
            .and_then(|parent| fs::read_dir(parent).ok())
            .into_iter()
            .flatten();
        for neighbour in neighbours
            .flatten()
            .take(MOST_NEIGHBOURS)
            .filter(|entry| entry.path() != tool)
        {
            symlink(
                neighbour.path(),
                parent.as_std_path().join(neighbour.file_name()),
            )
            .at(&parent)?;
        }
        Ok(Self {
            dir,
            tmp: staging.dir("tmp")?,
            copied,
        })
    }

    /// A folder of the view's `temp/`, unless the tool has removed it or put a link in its way.
    pub(super) fn temp(&self, folder: &str) -> Option<Utf8PathBuf> {
        let path = self.dir.join(folder);
        path.canonicalize_utf8()
            .is_ok_and(|real| real == path && real.is_dir())
            .then_some(path)
    }

    /// Moves the tests out of the tool's reach.
    pub(super) fn take_tests(&self, staging: &Staging) -> Result<Option<Utf8PathBuf>, Error> {
        let taken = staging.dir("taken")?.join("testcases");
        Ok(self.temp(TESTS).and_then(|tests| {
            fs::rename(&tests, &taken).ok()?;
            // The protocol leaves the tool an empty folder.
            let _ = fs::create_dir(tests);
            Some(taken)
        }))
    }

    /// The plain files outside `temp/` that the tool made or changed, relative to the view.
    pub(super) fn written(&self) -> Vec<Utf8PathBuf> {
        let tree = WalkDir::new(&self.dir).follow_root_links(false).into_iter();
        let entries = tree
            .filter_entry(|entry| entry.depth() != 1 || entry.file_name() != "temp")
            .flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .filter(|entry| {
                entry
                    .metadata()
                    .is_ok_and(|about| !self.copied.contains(&stamp(entry.path(), &about)))
            })
            .filter_map(|entry| {
                Some(
                    Utf8Path::from_path(entry.path())?
                        .strip_prefix(&self.dir)
                        .ok()?
                        .to_owned(),
                )
            })
            .collect()
    }
}

/// Where a link's copy must point: into the view if it pointed into the tool, else where it did.
fn relink(link: &Path, tool: &Path, view: &Path) -> std::io::Result<PathBuf> {
    match link.canonicalize() {
        Ok(real) => Ok(real
            .strip_prefix(tool)
            .map_or(real.clone(), |within| view.join(within))),
        Err(_) => fs::read_link(link),
    }
}
