//! A measurer's folder inside the system's temporary folder. A process that is killed cannot remove
//! it, so the next one does.

use std::os::unix::fs::MetadataExt;

use camino::Utf8PathBuf;
use tiltyard_files::{At, LockedTempDir};

use crate::Error;

const PREFIX: &str = "tiltyard-lab-";

pub(crate) fn new() -> Result<LockedTempDir, Error> {
    let tmp = Utf8PathBuf::from(&*std::env::temp_dir().to_string_lossy());
    if tmp.as_str().contains(':') {
        return Err(Error::OddPath {
            path: tmp,
            sign: ':',
            variable: "TMPDIR",
        });
    }
    let scratch = LockedTempDir::new(&tmp, PREFIX)?;
    let user = scratch.path().metadata().at(scratch.path())?.uid();
    // What cannot be removed is not in our way.
    let _ = LockedTempDir::sweep(&tmp, PREFIX, Some(user));
    Ok(scratch)
}
