//! A tool's extra class path entries, kept so that they resolve later and on another machine.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};

use tiltyard_files::{self as files, At, is_jar};
use tiltyard_results::layout::{EXTRA, JAR_STORE, spare_jar};

use super::collector::Collector;
use super::open_folder::OpenFolder;
use super::run_view::RunView;
use crate::Error;

/// As many as the kernel follows.
const MOST_LINKS: usize = 40;
/// How many names are looked at for a whole class path. Wildcards could make it billions.
const MOST_STEPS: usize = 250_000;

/// What the announced entries amount to.
pub(crate) struct ResolvedClasspath {
    found: Vec<FoundEntry>,
    /// Those of which nothing exists that the tool may have.
    pub(crate) missing: Vec<Utf8PathBuf>,
}

/// An entry that exists.
struct FoundEntry {
    /// As the tool sees it, without links.
    path: Utf8PathBuf,
    /// One of the tool's own links led there.
    linked: bool,
}

/// Reads the entries as `java -cp` would: `a:b` is two, and `lib/*` its jars.
pub(crate) fn resolve(view: &RunView, announced: &[Utf8PathBuf]) -> ResolvedClasspath {
    let mut all = Vec::new();
    let mut missing = Vec::new();
    let mut seen = HashSet::new();
    let mut steps = 0..MOST_STEPS;
    for entry in announced {
        // The view's own path may hold a colon.
        let mut found = Vec::from_iter(find(view, entry, &mut steps));
        if found.is_empty() {
            for part in entry.as_str().split(':').filter(|part| !part.is_empty()) {
                let paths = expand(view, part.into(), &mut steps);
                found.extend(paths.iter().filter_map(|path| find(view, path, &mut steps)));
            }
        }
        found.retain(|found| may_have(view, &found.path));
        if found.is_empty() {
            missing.push(entry.clone());
        }
        all.extend(found.into_iter().filter(|it| seen.insert(it.path.clone())));
    }
    all.truncate(tiltyard_protocol::MAX_CLASSPATH_ENTRIES);
    ResolvedClasspath {
        found: all,
        missing,
    }
}

/// Keeps the entries in `extra/`, and returns them: relative to the run if they lay in its view.
pub(crate) fn keep(
    view: &RunView,
    resolved: &ResolvedClasspath,
    collector: &mut Collector,
    results: Option<&Utf8Path>,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let mut kept = Vec::new();
    for FoundEntry { path, linked } in &resolved.found {
        let Some((root, label, within)) = view.place(path) else {
            if results.is_some() && !linked && is_jar(path) {
                let root = OpenFolder::open("/".into())?;
                if let Some(jar) = root.file_at(path.strip_prefix("/").unwrap_or(path)) {
                    share(jar, &spare_jar(path), collector, results).at(path)?;
                }
            }
            kept.push(path.clone());
            continue;
        };
        let copy =
            Utf8PathBuf::from_iter(Utf8Path::new(EXTRA).join(label).join(within).components());
        let copy = Utf8PathBuf::from(&*collector.masked_path(copy.as_ref()).to_string_lossy());
        if let Some(folder) = root.child(within) {
            fs::create_dir_all(collector.dir.join(&copy)).at(&collector.dir)?;
            collector.tree(&folder, &copy, &|entry| {
                (!view.leaves_out(within, entry)).then_some(true)
            })?;
            kept.push(copy);
        } else if let Some(file) = root.file_at(within)
            && share(file, &copy, collector, results).at(&collector.dir)?
        {
            kept.push(copy);
        }
    }
    Ok(kept)
}

/// Its tests may read their class path, so that must not open what is closed to the tool. A jar
/// holds nothing private.
fn may_have(view: &RunView, path: &Utf8Path) -> bool {
    let is_open_jar = is_jar(path) && path.is_file() && !view.access.hides(path);
    view.place(path).is_some() || view.access.can_read(path) || is_open_jar
}

fn expand(view: &RunView, part: &Utf8Path, steps: &mut Range<usize>) -> Vec<Utf8PathBuf> {
    if part.file_name() != Some("*") {
        return vec![part.to_owned()];
    }
    let folder = part.with_file_name(".");
    let listing =
        find(view, &folder, steps).and_then(|real| view.reach(&real.path).read_dir_utf8().ok());
    let counted = listing.into_iter().flatten().zip(steps);
    let names = counted.filter_map(|(name, _)| name.ok());
    let mut jars: Vec<_> = names.map(|name| folder.join(name.file_name())).collect();
    jars.retain(|jar| is_jar(jar));
    jars.sort();
    jars
}

/// Resolves a path as the kernel would have for the tool, whose mounts were not ours.
fn find(view: &RunView, entry: &Utf8Path, steps: &mut Range<usize>) -> Option<FoundEntry> {
    let reversed = |path: &Utf8Path| path.iter().rev().map(String::from).collect::<Vec<_>>();
    let mut path = view.at.clone();
    let mut left = reversed(entry);
    let mut links = 0;
    let mut linked = false;
    while let Some(name) = left.pop() {
        steps.next()?;
        match name.as_str() {
            "." => continue,
            ".." => {
                path.pop();
                continue;
            }
            name => path.push(name),
        }
        // With `mount_at`, the way to the view exists only in the sandbox.
        if view.at.starts_with(&path) {
            continue;
        }
        let reached = view.reach(&path);
        let kind = reached.symlink_metadata().ok()?.file_type();
        if kind.is_symlink() && links < MOST_LINKS {
            links += 1;
            linked = linked || view.place(&path).is_some();
            left.extend(reversed(&reached.read_link_utf8().ok()?));
            path.pop();
        } else if !kind.is_dir() && !kind.is_file() {
            return None;
        }
    }
    Some(FoundEntry { path, linked })
}

/// Keeps a file as `to`, as a link to the one copy that the folder `results` has of it. Says whether
/// it was kept.
fn share(
    file: File,
    to: &Utf8Path,
    collector: &mut Collector,
    results: Option<&Utf8Path>,
) -> io::Result<bool> {
    let has_room = collector.has_room(file.metadata()?.len(), to.as_ref());
    let Some(results) = results.filter(|_| has_room) else {
        return collector.file(file, to.as_ref());
    };
    let copy = collector.dir.join(to);
    fs::create_dir_all(copy.with_file_name(""))?;
    let write = |file| collector.file(file, to.as_ref()).map(drop);
    files::link_from_store(&results.join(JAR_STORE), file, copy.as_ref(), write)?;
    Ok(copy.exists())
}
