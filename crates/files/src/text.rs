//! Text as people save it: UTF-8, or UTF-16 with a byte order mark, and any line ends.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};

use camino::Utf8Path;
use encoding_rs::{DecoderResult, Encoding, UTF_8};

use crate::Error;

/// Why a file gives no text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The system refused.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// It has more than so many MiB.
    #[error("it is larger than {0} MiB")]
    TooLarge(u64),
    /// It has a NUL, as archives and programs do.
    #[error("it is not text")]
    Binary {
        /// Of the first byte that is not text.
        line: usize,
    },
    /// It is text in another encoding.
    #[error("it is not {encoding}")]
    Malformed {
        /// Of the first wrong byte.
        line: usize,
        /// What it was taken for.
        encoding: &'static str,
    },
}

impl Fault {
    /// The error for the file at `path`, with the usual advice.
    pub fn at(self, path: &Utf8Path) -> Error {
        match self {
            Self::Unreadable(cause) => Error::new(path, cause),
            Self::TooLarge(_) => {
                Error::input(path, format!("{self}; name another file, or split it"))
            }
            Self::Binary { line } | Self::Malformed { line, .. } => {
                Error::on_line(path, line, format!("{self}; save the file as UTF-8"))
            }
        }
    }
}

/// A file of at most `most_mib`, with its lines ending in LF.
pub fn read(path: &Utf8Path, most_mib: u64) -> Result<String, Fault> {
    // The limit is on what is read, since a pipe or a device has no size to ask for.
    let mut file = File::open(path)?.take((most_mib << 20) + 1);
    let mut bytes = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut bytes)?;
    if let Err(binary @ Fault::Binary { .. }) = decode(&bytes) {
        return Err(binary);
    }
    file.read_to_end(&mut bytes)?;
    match file.limit() {
        0 => Err(Fault::TooLarge(most_mib)),
        _ => decode(&bytes),
    }
}

/// For text that is only shown or searched, such as a log or a source file: never fails, and puts
/// U+FFFD in the place of what is not text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Like [`read`], for bytes in memory.
pub fn decode(bytes: &[u8]) -> Result<String, Fault> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    // It stops at the first wrong byte: replacing each of those in an archive takes seconds.
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let most = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(most.unwrap_or_default());
    let (result, _) = decoder.decode_to_string_without_replacement(&bytes[mark..], &mut text, true);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let line = || {
        1 + text
            .split('\0')
            .take(1)
            .flat_map(|sound| sound.matches('\n'))
            .count()
    };
    if text.contains('\0') || encoding == UTF_8 && bytes.contains(&0) {
        Err(Fault::Binary { line: line() })
    } else if result == DecoderResult::InputEmpty {
        Ok(text)
    } else {
        Err(Fault::Malformed {
            line: line(),
            encoding: encoding.name(),
        })
    }
}

#[test]
fn each_way_of_saving_gives_the_text_or_the_line_of_the_fault() {
    let wide = |order: fn(u16) -> [u8; 2]| {
        Vec::from_iter("\u{feff}é\r\nb\r".encode_utf16().flat_map(order))
    };
    for bytes in [
        "é\nb\n".into(),
        "\u{feff}é\rb\r\n".into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ] {
        assert_eq!(decode(&bytes).unwrap(), "é\nb\n");
    }
    assert!(matches!(
        decode(b"a\r\n\xe9\n"),
        Err(Fault::Malformed {
            line: 2,
            encoding: "UTF-8"
        })
    ));
    assert!(matches!(
        decode(b"a\n\0\n\n"),
        Err(Fault::Binary { line: 2 })
    ));
    assert!(matches!(decode(b"\xe9\0"), Err(Fault::Binary { line: 1 })));

    let dir = camino_tempfile::tempdir().unwrap();
    let path = dir.path().join("a");
    std::fs::write(&path, "é".repeat(1 << 19)).unwrap();
    assert_eq!(read(&path, 1).unwrap().len(), 1 << 20);
    std::fs::write(&path, "a".repeat((1 << 20) + 1)).unwrap();
    assert!(matches!(read(&path, 1), Err(Fault::TooLarge(1))));
}
