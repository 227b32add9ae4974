//! A tool's own folder: what is in it, what views leave out, and copying it.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_results::ResultsDir;
use walkdir::WalkDir;

use crate::Error;

/// Beyond this many, the neighbours of a tool's folder are not worth a link each for every run.
const MOST_NEIGHBOURS: usize = 1000;

#[derive(Clone)]
pub(crate) struct ToolFolder {
    /// The tool's folder, without links.
    pub(crate) dir: Utf8PathBuf,
    /// Where views are made and results kept, without links. It may lie in the folder.
    pub(crate) results: Utf8PathBuf,
    /// Where runs are copied to from `results`, without links. It may lie in the folder too.
    home: Utf8PathBuf,
    pub(crate) bytes: u64,
    pub(crate) files: u64,
    /// Something in it of another user or group, which an unprivileged overlay could not change.
    pub(crate) foreign: Option<PathBuf>,
}

impl ToolFolder {
    /// Looks through the folder, once for all its runs.
    pub(crate) fn survey(
        dir: &Utf8Path,
        results: &Utf8Path,
        home: &Utf8Path,
    ) -> Result<Self, Error> {
        let mut folder = Self {
            dir: dir.canonicalize_utf8().at(dir)?,
            results: results.canonicalize_utf8().at(results)?,
            home: home.canonicalize_utf8().at(home)?,
            bytes: 0,
            files: 0,
            foreign: None,
        };
        let user = rustix::process::geteuid().as_raw();
        let group = rustix::process::getegid().as_raw();
        // What cannot be read fails later, in the tool or when the folder is copied.
        for entry in folder.clone().entries().flatten() {
            let Ok(about) = entry.metadata() else {
                continue;
            };
            folder.bytes += about.len();
            folder.files += 1;
            if about.uid() != user || about.gid() != group {
                folder.foreign.get_or_insert(entry.into_path());
            }
        }
        Ok(folder)
    }

    /// Whether a name at the top of the folder holds results, which no run may see.
    pub(crate) fn holds_results(&self, name: &OsStr) -> bool {
        name.to_str().is_some_and(|name| {
            let path = self.dir.join(name);
            self.results.starts_with(&path)
                || self.home.starts_with(&path)
                || ResultsDir::is_name(name)
        })
    }

    /// The paths at the top of the folder that hold results.
    pub(crate) fn result_folders(&self) -> Result<Vec<Utf8PathBuf>, Error> {
        let entries = self.dir.read_dir_utf8().at(&self.dir)?.flatten();
        let results = entries.filter(|entry| self.holds_results(entry.file_name().as_ref()));
        Ok(results.map(camino::Utf8DirEntry::into_path).collect())
    }

    /// Copies it to `copy`, which the tool will see at `at`. On a file system with reflinks the
    /// kernel shares the blocks. Hard links would let a write in place reach the original.
    pub(crate) fn copy(&self, copy: &Utf8Path, at: &Utf8Path) -> Result<(), Error> {
        for entry in self.entries() {
            let entry = entry.at(&self.dir)?;
            let from = entry.path();
            let kind = entry.file_type();
            let within = from.strip_prefix(&self.dir).unwrap_or(from);
            let to = copy.as_std_path().join(within);
            let make = || {
                if kind.is_dir() {
                    fs::create_dir(&to)?;
                } else if kind.is_symlink() {
                    symlink(self.relink(from, at.as_ref())?, &to)?;
                } else if kind.is_file() {
                    let mut source = fs::File::open(from)?;
                    let mut made = fs::File::create_new(&to)?;
                    let about = source.metadata()?;
                    std::io::copy(&mut source, &mut made)?;
                    made.set_permissions(fs::Permissions::from_mode(about.mode() & 0o777))?;
                    // Builds go by the times of files.
                    made.set_modified(about.modified()?)?;
                }
                std::io::Result::Ok(())
            };
            make().map_err(|cause| {
                let from = from.to_string_lossy();
                Error::input(&*from, format!("cannot copy it for a run: {cause}"))
            })?;
        }
        Ok(())
    }

    /// Puts links to the folder's neighbours in `parent`, since adapters reach for `../lib`.
    pub(crate) fn link_neighbours(&self, parent: &Utf8Path) -> Result<(), Error> {
        let listing = self.dir.parent().and_then(|it| fs::read_dir(it).ok());
        let all = listing.into_iter().flatten().flatten();
        for neighbour in all.take(MOST_NEIGHBOURS).filter(|it| it.path() != self.dir) {
            let link = parent.as_std_path().join(neighbour.file_name());
            symlink(neighbour.path(), link).at(parent)?;
        }
        Ok(())
    }

    fn entries(&self) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> {
        WalkDir::new(&self.dir).into_iter().filter_entry(|entry| {
            let name = entry.file_name();
            entry.depth() != 1 || name != "temp" && !self.holds_results(name)
        })
    }

    /// Where a link's copy must point: into the view if it pointed into the tool, else where it did.
    fn relink(&self, link: &Path, view: &Path) -> std::io::Result<PathBuf> {
        let target = fs::read_link(link)?;
        let real = link.canonicalize().unwrap_or(target);
        Ok(real
            .strip_prefix(&self.dir)
            .map_or(real.clone(), |within| view.join(within)))
    }
}
