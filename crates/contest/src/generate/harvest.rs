//! Keeping what a run left in its view, so that it can be measured later and elsewhere.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};

use super::view::View;
use crate::error::{At, Error};
use crate::files;
use crate::results::{TESTS, WRITTEN};

/// In a results folder: one copy of each jar, which the runs' `extra/` folders link to.
const STORE: &str = ".extra";

pub(super) fn keep_files(
    view: &View,
    taken_tests: Option<&Utf8Path>,
    run: &Utf8Path,
) -> Result<(), Error> {
    let tests = taken_tests
        .map(Utf8Path::to_owned)
        .or_else(|| view.temp(TESTS));
    for (folder, source) in [(TESTS, tests), ("temp/data", view.temp("temp/data"))] {
        fs::create_dir_all(run.join(folder)).at(run)?;
        if let Some(source) = source {
            files::copy_plain(&source, &run.join(folder))?;
        }
    }
    for file in view.written() {
        let copy = run.join(WRITTEN).join(&file);
        fs::create_dir_all(copy.with_file_name("")).at(&copy)?;
        files::copy_plain(&view.dir.join(file), &copy)?;
    }
    Ok(())
}

/// What exists of one announced entry, read as `java -cp` would: `a:b` is two, and `lib/*` its jars.
pub(super) fn resolve(view: &View, entry: &Utf8Path) -> Vec<Utf8PathBuf> {
    // The view's own path may hold a colon.
    let whole = view.dir.join(entry);
    let parts = if whole.exists() {
        vec![entry.as_str()]
    } else {
        entry.as_str().split(':').collect()
    };
    let mut found = Vec::new();
    for path in parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .map(|part| view.dir.join(part))
    {
        if path.file_name() == Some("*") {
            let beside = path
                .with_file_name("")
                .read_dir_utf8()
                .into_iter()
                .flatten()
                .flatten();
            let mut jars: Vec<_> = beside.map(camino::Utf8DirEntry::into_path).collect();
            jars.retain(|jar| {
                jar.extension()
                    .is_some_and(|kind| kind.eq_ignore_ascii_case("jar"))
            });
            jars.sort();
            found.extend(jars);
        } else {
            found.push(path);
        }
    }
    let real = found
        .into_iter()
        .filter_map(|path| path.canonicalize_utf8().ok());
    real.filter(|path| path.is_file() || path.is_dir())
        .collect()
}

/// Copies the entries that lie in the view to `run/extra/`, and returns them all, those relative.
pub(super) fn keep_classpath(
    view: &View,
    announced: &[Utf8PathBuf],
    run: &Utf8Path,
    results: Option<&Utf8Path>,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let mut kept = Vec::new();
    for entry in announced.iter().flat_map(|entry| resolve(view, entry)) {
        let Ok(within) = entry.strip_prefix(&view.dir) else {
            kept.push(entry);
            continue;
        };
        let relative = Utf8Path::new("extra").join(within);
        let copy = run.join(&relative);
        fs::create_dir_all(copy.with_file_name("")).at(&copy)?;
        match results {
            Some(results) if entry.is_file() => share(&entry, &copy, results)?,
            _ => files::copy_plain(&entry, &copy)?,
        }
        kept.push(relative);
    }
    Ok(kept)
}

/// EvoSuite's runtime is 21 MB, and a contest has thousands of runs.
fn share(file: &Utf8Path, copy: &Utf8Path, results: &Utf8Path) -> Result<(), Error> {
    let Ok(mut source) = fs::File::open(file) else {
        return Ok(());
    };
    let mut hash = Sha256::new();
    io::copy(&mut source, &mut hash).at(file)?;
    let stored = results.join(STORE).join(format!("{:x}", hash.finalize()));
    if fs::hard_link(&stored, copy).is_err() {
        files::copy_plain(file, copy)?;
        // Without links on this disk, every run simply has its own.
        let _ = fs::create_dir_all(results.join(STORE)).and_then(|()| fs::hard_link(copy, stored));
    }
    Ok(())
}
