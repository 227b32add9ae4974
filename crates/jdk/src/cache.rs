//! The user's cache folder, which processes side by side share.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, Lock};

use crate::Error;

const OFFLINE: &str = "TILTYARD_OFFLINE";

/// The folder, which holds all that Tiltyard can fetch or make again.
pub fn root() -> Result<Utf8PathBuf, Error> {
    let var = |name| {
        std::env::var(name)
            .ok()
            .map(Utf8PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let base = var("XDG_CACHE_HOME").or_else(|| Some(var("HOME")?.join(".cache")));
    Ok(base.ok_or(Error::NoCache)?.join("tiltyard"))
}

/// Fails if this process must not fill the cache, or its folder `root`.
pub fn require_online(root: &Utf8Path) -> Result<(), Error> {
    // A cluster's jobs have this variable: hundreds of them must not start Maven, or trust a lock.
    if std::env::var_os(OFFLINE).is_some_and(|value| !value.is_empty()) {
        let problem = format!(
            "something must be fetched or built into it, and {OFFLINE} is set; run the same campaign where Maven works"
        );
        return Ok(Err(std::io::Error::other(problem)).at(root)?);
    }
    Ok(())
}

/// Waits for the right to fill the cache, and returns it with an empty folder on the same disk.
pub fn lock(root: &Utf8Path) -> Result<(Lock, Utf8PathBuf), Error> {
    require_online(root)?;
    fs::create_dir_all(root).at(root)?;
    let lock = Lock::wait(&root.join("lock"))?;
    let work = root.join("work");
    if work.exists() {
        fs::remove_dir_all(&work).at(&work)?;
    }
    fs::create_dir(&work).at(&work)?;
    Ok((lock, work))
}

/// What a folder holds, in order.
pub fn listing(dir: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
    let entries = dir
        .read_dir_utf8()
        .at(dir)?
        .map(|entry| Ok(entry.at(dir)?.into_path()));
    let mut jars = entries.collect::<Result<Vec<_>, Error>>()?;
    jars.sort();
    Ok(jars)
}
