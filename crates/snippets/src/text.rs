//! A table or a tool's input values as text, within limits that keep a wrong file cheap.

use std::fs::File;
use std::io::Read;

use camino::Utf8Path;

use crate::Error;
use crate::error::at;

/// A file that is no text shows it within so many bytes, as a rule.
const HEAD: u64 = 4096;

/// The first line that is not text.
#[derive(Debug)]
pub(crate) struct NotText(pub(crate) u64);

/// Fails beyond `most_mib`.
pub(crate) fn read(path: &Utf8Path, most_mib: u64) -> Result<Result<String, NotText>, Error> {
    let (file, mut bytes) = (File::open(path).map_err(at(path))?, Vec::new());
    let mut file = file.take((most_mib << 20) + 1);
    let head = file.by_ref().take(HEAD).read_to_end(&mut bytes);
    head.map_err(at(path))?;
    if !encoding_rs::UTF_8.decode(&bytes).0.contains('\0') {
        file.read_to_end(&mut bytes).map_err(at(path))?;
    }
    if file.limit() == 0 {
        return Err(Error::Refused(format!(
            "{path} has more than the {most_mib} MiB that can be read"
        )));
    }
    Ok(decode(&bytes))
}

/// UTF-8, or what a byte order mark names. Its lines come to end in LF.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let unify = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
    let lost = malformed.then(|| text.find(char::REPLACEMENT_CHARACTER));
    match lost.flatten().into_iter().chain(text.find('\0')).min() {
        Some(at) => Err(NotText(1 + unify(&text[..at]).matches('\n').count() as u64)),
        None => Ok(unify(&text)),
    }
}
