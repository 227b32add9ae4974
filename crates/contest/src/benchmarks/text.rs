//! A list's file as text, and the line numbers in it.

use camino::Utf8Path;
use tiltyard_files::text::{self, Fault};

use super::{Error, Problem};

pub(super) const MAX_FILE_MIB: u64 = 8;

/// Reads UTF-8, or the encoding that a byte order mark names.
pub(crate) fn read(file: &Utf8Path) -> Result<String, Error> {
    text::read(file, MAX_FILE_MIB).map_err(|fault| {
        let file = file.to_owned();
        match fault {
            Fault::Unreadable(source) => Error::Read { file, source },
            Fault::TooLarge(_) => Error::TooLarge { file },
            Fault::Malformed { line, encoding } => Error::Invalid {
                file,
                line,
                problem: Problem::Encoding(encoding),
            },
            _ => Error::NotText { file },
        }
    })
}

/// The line on which `rest`, a suffix of `text`, starts. LF, CRLF and CR each end a line.
pub(super) fn line_of(text: &str, rest: &str) -> usize {
    // The end of the file is shown on the last line that has something on it.
    let before = match rest {
        "" => text.trim_end(),
        _ => text.strip_suffix(rest).unwrap_or(text),
    };
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}
