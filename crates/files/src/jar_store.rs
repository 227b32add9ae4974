//! One copy of each jar, which runs link to. EvoSuite's runtime is 21 MB, and a contest has
//! thousands of runs.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::Path;

use camino::Utf8Path;
use sha2::{Digest, Sha256};

/// Whether a path has the ending of a jar, in any letter case.
pub fn is_jar(path: impl AsRef<Path>) -> bool {
    let ending = path.as_ref().extension();
    ending.is_some_and(|ending| ending.eq_ignore_ascii_case("jar"))
}

/// Makes `to` a hard link to the copy of `jar` in the folder `store`. If the store has none, `copy`
/// is called to write `to`, and the store gets a link to that.
pub fn link_from_store(
    store: &Utf8Path,
    mut jar: File,
    to: &Path,
    copy: impl FnOnce(File) -> io::Result<()>,
) -> io::Result<()> {
    let mut hash = Sha256::new();
    io::copy(&mut jar, &mut hash)?;
    let stored = store.join(format!("{:x}", hash.finalize()));
    if fs::hard_link(&stored, to).is_ok() {
        return Ok(());
    }
    jar.rewind()?;
    copy(jar)?;
    // On a disk without hard links, every run simply has its own copy.
    let _ = fs::create_dir_all(store).and_then(|()| fs::hard_link(to, stored));
    Ok(())
}
