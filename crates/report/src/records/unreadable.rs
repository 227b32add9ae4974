//! Reading that notes a failure and goes on.

use std::io::ErrorKind;

use camino::Utf8Path;
use tiltyard_files::Error;

/// The files that could not be used, each with the reason.
#[derive(Debug, Default)]
pub(crate) struct Unreadable(pub(crate) Vec<Error>);

impl Unreadable {
    /// What `read` makes of the file at `path`, if that exists. A link is refused, since it could
    /// put any file of this machine into a page that is then passed around.
    pub(super) fn read<T>(
        &mut self,
        path: &Utf8Path,
        read: impl FnOnce() -> Result<Option<T>, Error>,
    ) -> Option<T> {
        let result = match path.symlink_metadata() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return None,
            Ok(found) if !found.is_file() => Err(Error::input(path, "it is not a regular file")),
            _ => read(),
        };
        result.map_err(|error| self.0.push(error)).ok()?
    }
}
