//! Text as people save it: UTF-8, or UTF-16 with a byte order mark, and any line ends.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;

use camino::Utf8Path;
use encoding_rs::{DecoderResult, Encoding, UTF_8};

use crate::{At, Error};

/// A file of at most `most_mib`, with its lines ending in LF. The error has a line only if the file
/// is not text.
pub fn read(path: &Utf8Path, most_mib: u64) -> Result<String, Error> {
    // The limit is on what is read, since a pipe or a device has no size to ask for.
    let mut file = File::open(path).at(path)?.take((most_mib << 20) + 1);
    let mut bytes = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut bytes).at(path)?;
    // An archive or a program is refused by its start, however large it is.
    if lossy(&bytes).contains('\0') {
        decode(&bytes, path)?;
    }
    file.read_to_end(&mut bytes).at(path)?;
    if file.limit() == 0 {
        let problem = format!("it is larger than {most_mib} MiB; name another file, or split it");
        return Err(Error::input(path, problem));
    }
    decode(&bytes, path)
}

/// For text that is only shown or searched, such as a log or a source file: never fails, and puts
/// U+FFFD in the place of what is not text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Like [`read`], for bytes in memory. `path` is only named in the error.
pub fn decode(bytes: &[u8], path: &Utf8Path) -> Result<String, Error> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    // It stops at the first wrong byte: replacing each of those in an archive takes seconds.
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let most = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(most.unwrap_or_default());
    let (result, _) = decoder.decode_to_string_without_replacement(&bytes[mark..], &mut text, true);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let problem = if text.contains('\0') || encoding == UTF_8 && bytes.contains(&0) {
        "it is not text; save the file as UTF-8".into()
    } else if result != DecoderResult::InputEmpty {
        format!("it is not {}; save the file as UTF-8", encoding.name())
    } else {
        return Ok(text);
    };
    let before_fault = text.split('\0').next().unwrap_or_default();
    let line = 1 + before_fault.matches('\n').count();
    Err(Error::on_line(path, line, problem))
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
        assert_eq!(decode(&bytes, "a".into()).unwrap(), "é\nb\n");
    }
    let refusal = |bytes: &[u8]| decode(bytes, "a".into()).unwrap_err().to_string();
    assert!(refusal(b"a\r\n\xe9\n").starts_with("a, line 2: it is not UTF-8;"));
    assert!(refusal(b"a\n\0\n\n").starts_with("a, line 2: it is not text;"));
    assert!(refusal(b"\xe9\0").starts_with("a, line 1: it is not text;"));

    let dir = camino_tempfile::tempdir().unwrap();
    let path = dir.path().join("a");
    std::fs::write(&path, "é".repeat(1 << 19)).unwrap();
    assert_eq!(read(&path, 1).unwrap().len(), 1 << 20);
    std::fs::write(&path, "a".repeat((1 << 20) + 1)).unwrap();
    let refusal = read(&path, 1).unwrap_err().to_string();
    assert!(refusal.contains("larger than 1 MiB"));
}
