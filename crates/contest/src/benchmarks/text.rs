//! A list's file as text, and the line numbers in it.

use std::fs::File;
use std::io::Read;

use camino::Utf8Path;

use super::{Error, Problem};

pub(super) const MAX_FILE_MIB: u64 = 8;

/// Reads UTF-8, or the encoding that a byte order mark names.
pub(crate) fn read(file: &Utf8Path) -> Result<String, Error> {
    // The limit is on what is read, since a pipe or a device has no size to ask for.
    let limit = MAX_FILE_MIB << 20;
    let mut bytes = Vec::new();
    let size = File::open(file)
        .and_then(|opened| opened.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|source| Error::Read {
            file: file.to_owned(),
            source,
        })?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let file = file.to_owned();
    if text.contains('\0') {
        return Err(Error::NotText { file });
    }
    if size as u64 > limit {
        return Err(Error::TooLarge { file });
    }
    if malformed {
        let first = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(Error::Invalid {
            file,
            line: line_of(&text, &text[first..]),
            problem: Problem::Encoding(encoding.name()),
        });
    }
    Ok(text.into_owned())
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
