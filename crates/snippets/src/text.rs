//! A table or a tool's input values as text.

use camino::Utf8Path;
use tiltyard_files::text::{self, Fault};

use crate::Error;

/// The first line that is not text.
#[derive(Debug)]
pub(crate) struct NotText(pub(crate) u64);

/// Fails beyond `most_mib`.
pub(crate) fn read(path: &Utf8Path, most_mib: u64) -> Result<Result<String, NotText>, Error> {
    match text::read(path, most_mib) {
        Ok(text) => Ok(Ok(text)),
        Err(Fault::Binary { line } | Fault::Malformed { line, .. }) => {
            Ok(Err(NotText(line as u64)))
        }
        Err(Fault::Unreadable(cause)) => Err(tiltyard_files::Error::new(path, cause).into()),
        Err(_) => Err(Error::Refused(format!(
            "{path} has more than the {most_mib} MiB that can be read"
        ))),
    }
}
