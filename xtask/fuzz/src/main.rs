//! libFuzzer's entry, for the target that `FUZZ_TARGET` names.
#![no_main]

use std::sync::LazyLock;

use camino::Utf8PathBuf;

static CHOSEN: LazyLock<(fuzz::Target, Utf8PathBuf)> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let Some((_, target)) = fuzz::TARGETS.into_iter().find(|(known, _)| *known == name) else {
        panic!("FUZZ_TARGET names no target");
    };
    match camino_tempfile::tempdir() {
        Ok(dir) => (target, dir.keep()),
        Err(cause) => panic!("there is no temporary folder: {cause}"),
    }
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHOSEN.0(input, &CHOSEN.1));
