//! A class data sharing archive of javac, JaCoCo and PIT, which makes a service JVM start sooner.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::DiskCache;
use tiltyard_jdk::{Jdk, cache};
use tiltyard_supervisor::{Command, Ending};

use crate::Toolkit;
use crate::digest::{self, Digests};

/// An archive takes about 15 MB.
const CACHE_BYTES: u64 = 128 << 20;
/// The first JDK that has `-XX:ArchiveClassesAtExit`.
const OLDEST_JDK: u32 = 13;
const TRAINING_LIMIT: Duration = Duration::from_secs(120);
/// Cached for a JDK that makes no archive, so that it is not asked again.
const NONE: &str = "none";

/// The archive for the JVM that the command `java` starts. A missing or damaged one is made again.
pub(crate) fn obtain(toolkit: &Toolkit, jdk: &Jdk, java: &Command) -> Option<Utf8PathBuf> {
    if jdk.feature() < OLDEST_JDK {
        return None;
    }
    // The JVM ignores an archive that is older than its jars.
    let built = toolkit.services.first()?.metadata().ok()?.modified().ok()?;
    let key = digest::of_bytes(format!("{:?} {jdk:?} {built:?}", toolkit.services));
    let disk_cache = DiskCache {
        dir: cache::root().ok()?.join("archives"),
        most_bytes: CACHE_BYTES,
    };
    let archive = disk_cache.dir.join(format!("{key}.jsa"));
    let hash = || Digests::default().of(&archive, false).ok();
    match disk_cache.get(&key) {
        Some(recorded) if recorded == NONE => return None,
        Some(recorded) if Some(&recorded) == hash().as_ref() => return Some(archive),
        _ => {}
    }
    let made = train(toolkit, java, &disk_cache.dir, &archive)?;
    let record = if made { hash()? } else { NONE.into() };
    disk_cache.put(&key, &record).ok()?;
    made.then_some(archive)
}

/// Tries to write the archive, and says whether the JDK can. `None` if the attempt did not finish.
fn train(toolkit: &Toolkit, java: &Command, dir: &Utf8Path, archive: &Utf8Path) -> Option<bool> {
    fs::create_dir_all(dir).ok()?;
    let work = camino_tempfile::tempdir_in(dir).ok()?;
    let made = work.path().join("archive");
    let outcome = (java.clone())
        .arg(format!("-XX:ArchiveClassesAtExit={made}"))
        .args(["tiltyard.services.ArchiveTraining", work.path().as_str()])
        .args(&toolkit.junit)
        .run(TRAINING_LIMIT);
    match outcome.ok()?.ending {
        Ending::Exited(code) => Some(code == 0 && fs::rename(made, archive).is_ok()),
        _ => None,
    }
}
