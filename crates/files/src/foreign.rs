//! Keeping the files that Tiltyard did not write.

use std::fs;
use std::io::{self, ErrorKind};

use camino::{Utf8Path, Utf8PathBuf};

use crate::{At, Error, head};

/// Fails if anything is at `path` but a regular file whose [`head`] `is_ours`. `fix` says how to
/// write elsewhere.
pub fn refuse_foreign(
    path: &Utf8Path,
    is_ours: impl FnOnce(&str) -> bool,
    fix: &str,
) -> Result<(), Error> {
    let Ok(about) = path.symlink_metadata() else {
        return Ok(());
    };
    if about.is_file() && is_ours(&head(path).at(path)?) {
        return Ok(());
    }
    let problem =
        format!("Tiltyard did not write it, and will not replace it; move it away, or {fix}");
    Err(io::Error::new(ErrorKind::AlreadyExists, problem)).at(path)
}

/// Fails if `dir` has any of these names.
pub fn refuse_to_replace<'a>(
    dir: &Utf8Path,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<(), Error> {
    let is_taken = |name: &&str| dir.join(name).symlink_metadata().is_ok();
    names.into_iter().find(is_taken).map_or(Ok(()), |name| {
        let problem = format!("it has a {name} already; name a new folder");
        Err(io::Error::new(ErrorKind::AlreadyExists, problem)).at(dir)
    })
}

/// Copies a file to `NAME.~1~` or the next free number, as `cp --backup=numbered` does.
pub fn back_up(path: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    let mut original = fs::File::open(path).at(path)?;
    let mut number = 1_u64;
    loop {
        let name = Utf8PathBuf::from(format!("{path}.~{number}~"));
        let mut copy = match fs::File::create_new(&name) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                number += 1;
                continue;
            }
            made => made.at(&name)?,
        };
        let permissions = original.metadata().at(path)?.permissions();
        copy.set_permissions(permissions).at(&name)?;
        io::copy(&mut original, &mut copy).at(&name)?;
        copy.sync_all().at(&name)?;
        return Ok(name);
    }
}
