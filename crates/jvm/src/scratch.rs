//! A lab's folder in the system's temporary one. A harness that is killed cannot remove it, so the
//! next one does.

use std::os::unix::fs::MetadataExt;

use camino::Utf8PathBuf;
use tiltyard_files::{At, Held};

use crate::Error;

const PREFIX: &str = "tiltyard-lab-";

pub(crate) fn new() -> Result<Held, Error> {
    let tmp = Utf8PathBuf::from(&*std::env::temp_dir().to_string_lossy());
    if tmp.as_str().contains(':') {
        return Err(Error::OddPath {
            path: tmp,
            sign: ':',
            variable: "TMPDIR",
        });
    }
    let scratch = Held::new(&tmp, PREFIX)?;
    let user = scratch.path().metadata().at(scratch.path())?.uid();
    // What cannot be removed is not in our way.
    let _ = Held::sweep(&tmp, PREFIX, Some(user));
    Ok(scratch)
}
