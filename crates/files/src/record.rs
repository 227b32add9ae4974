//! JSON files with a `format` number.

use std::io::{self, BufRead, BufReader, ErrorKind};

use camino::Utf8Path;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{At, Bounded, Error};

/// The largest records are the traces of a full matrix, with tens of MiB.
const MOST_MIB: u64 = 256;

/// A record of a format up to `newest`, or `None` if there is no such file. `fix` says what to do
/// about a damaged one. A wrong file is refused at its first wrong byte, however large it is.
pub fn read_record<T: DeserializeOwned>(
    path: &Utf8Path,
    newest: u32,
    fix: &str,
) -> Result<Option<T>, Error> {
    #[derive(Deserialize)]
    struct Head {
        format: u32,
    }
    let damaged = |cause| Error::input(path, format!("{cause}; {fix}"));
    let Head { format } = match open(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        opened => serde_json::from_reader(opened.at(path)?).map_err(damaged)?,
    };
    if format > newest {
        let problem = format!("its format is {format}; use a newer Tiltyard");
        return Err(Error::input(path, problem));
    }
    serde_json::from_reader(open(path).at(path)?).map_err(damaged)
}

/// After the byte order mark that an editor may have added.
fn open(path: &Utf8Path) -> io::Result<BufReader<Bounded>> {
    const MARK: &[u8] = "\u{feff}".as_bytes();
    let mut file = BufReader::new(Bounded::open(path, MOST_MIB)?);
    if file.fill_buf()?.starts_with(MARK) {
        file.consume(MARK.len());
    }
    Ok(file)
}

#[test]
fn a_newer_format_is_named_before_its_fields_are_read() {
    #[derive(Debug, Deserialize)]
    struct Count {
        count: u8,
    }
    let dir = camino_tempfile::tempdir().unwrap();
    let path = dir.path().join("a.json");
    let read = |text| {
        std::fs::write(&path, text).unwrap();
        let count = read_record::<Count>(&path, 2, "mend it").map(|it| it.unwrap().count);
        count.map_err(|error| error.cause.to_string())
    };
    assert!(read_record::<Count>(&path, 2, "").unwrap().is_none());
    assert_eq!(read("\u{feff}{\"count\": 3, \"format\": 1}"), Ok(3));
    assert!(
        read(r#"{"count": [], "format": 3}"#)
            .unwrap_err()
            .contains("a newer Tiltyard")
    );
    assert!(
        read(r#"{"count": [], "format": 2}"#)
            .unwrap_err()
            .ends_with("; mend it")
    );
}
