//! A class data archive of the compiler, JaCoCo and PIT, which shortens a service's start.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_supervisor::{Command, Ending};

use crate::digest::{self, Digests};
use crate::shelf::Shelf;
use crate::{Jdk, Toolkit, cache};

/// An archive takes about 15 MB.
const CACHE_BYTES: u64 = 128 << 20;
/// The first that can write one as it exits.
const OLDEST_JDK: u32 = 13;
const TRAINING_LIMIT: Duration = Duration::from_secs(120);
/// On record for a JDK that makes none, so that it is not asked again.
const NONE: &str = "none";

/// The archive for the JVM that `java` starts, which is made unless it is there and whole.
pub(crate) fn obtain(toolkit: &Toolkit, jdk: &Jdk, java: &Command) -> Option<Utf8PathBuf> {
    if jdk.feature() < OLDEST_JDK {
        return None;
    }
    // The JVM ignores an archive that is older than its jars.
    let built = toolkit.services.first()?.metadata().ok()?.modified().ok()?;
    let key = digest::of_bytes(format!("{:?} {jdk:?} {built:?}", toolkit.services));
    let shelf = Shelf {
        dir: cache::root().ok()?.join("archives"),
        most_bytes: CACHE_BYTES,
    };
    let archive = shelf.dir.join(format!("{key}.jsa"));
    let hash = || Digests::default().of(&archive, false).ok();
    match shelf.get(&key) {
        Some(recorded) if recorded == NONE => return None,
        Some(recorded) if Some(&recorded) == hash().as_ref() => return Some(archive),
        _ => {}
    }
    let made = train(toolkit, java, &shelf.dir, &archive)?;
    let record = if made { hash()? } else { NONE.into() };
    shelf.put(&key, &record).ok()?;
    made.then_some(archive)
}

/// Whether this JDK makes an archive; `None` if that did not come out.
fn train(toolkit: &Toolkit, java: &Command, dir: &Utf8Path, archive: &Utf8Path) -> Option<bool> {
    fs::create_dir_all(dir).ok()?;
    let work = camino_tempfile::tempdir_in(dir).ok()?;
    let made = work.path().join("archive");
    let outcome = (java.clone())
        .arg(format!("-XX:ArchiveClassesAtExit={made}"))
        .args(["tiltyard.services.Training", work.path().as_str()])
        .args(&toolkit.junit)
        .run(TRAINING_LIMIT);
    match outcome.ok()?.ending {
        Ending::Exited(code) => Some(code == 0 && fs::rename(made, archive).is_ok()),
        _ => None,
    }
}
