//! The source text of a class under test.

use std::fs;

use camino::Utf8Path;
use serde::Serialize;
use tiltyard_results::layout::GENERATION;
use tiltyard_results::measured::MeasuredClass;

const LARGEST_SOURCE: u64 = 2 << 20;

#[derive(Debug, Serialize)]
pub(crate) struct SourceText {
    pub(crate) lines: Vec<String>,
    /// The file is newer than a run, so its lines may have moved.
    pub(crate) newer: bool,
}

impl SourceText {
    /// The file that declares a measured class, or why it is not shown.
    pub(crate) fn of_class(class: &MeasuredClass) -> Result<Self, String> {
        let root = class.src.as_ref().ok_or("its file was not found")?;
        Self::read_file(root, &class.source_file(), None)
    }

    /// Finds a class in a folder of sources, or says why it is not shown.
    pub(crate) fn read(
        root: &Utf8Path,
        class: &str,
        run: Option<&Utf8Path>,
    ) -> Result<Self, String> {
        // Names come from files, and must not lead out of the folder.
        let outer = class.split('$').next().unwrap_or(class);
        let plain = |part: &str| !part.is_empty() && !part.contains('/');
        if !outer.split('.').all(plain) {
            return Err("its name is not that of a Java class".into());
        }
        Self::read_file(root, &format!("{}.java", outer.replace('.', "/")), run)
    }

    fn read_file(root: &Utf8Path, name: &str, run: Option<&Utf8Path>) -> Result<Self, String> {
        let absent = |_| format!("{name} is not in the subject's sources on this machine");
        let path = root.join(name).canonicalize_utf8().map_err(absent)?;
        if !path.starts_with(root.canonicalize_utf8().map_err(absent)?) {
            return Err(format!(
                "{name} is a link that leaves the subject's sources"
            ));
        }
        let found = fs::metadata(&path).map_err(absent)?;
        if !found.is_file() || found.len() > LARGEST_SOURCE {
            let most = LARGEST_SOURCE >> 20;
            return Err(format!("{name} is not a file of at most {most} MiB"));
        }
        let bytes = fs::read(&path).map_err(|cause| format!("{name} cannot be read: {cause}"))?;
        let record = run.and_then(|run| fs::metadata(run.join(GENERATION)).ok());
        let generated = record.and_then(|record| record.modified().ok());
        Ok(Self {
            lines: lines(&bytes),
            newer: matches!((found.modified(), generated), (Ok(source), Some(run)) if source > run),
        })
    }
}

/// The lines as javac numbers them: each ends in LF, CR or both.
fn lines(bytes: &[u8]) -> Vec<String> {
    let text = tiltyard_files::text::lossy(bytes).replace("\r\n", "\n");
    let lines = text.split_terminator(['\n', '\r']);
    lines.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_numbered_alike_whatever_their_ends_and_bytes() {
        assert_eq!(lines(b"\xef\xbb\xbfa\r\n\r\n\xc3\xa9\r\n"), ["a", "", "é"]);
        assert_eq!(lines(b"a\r\r\xe9"), ["a", "", "\u{fffd}"]);
    }

    #[test]
    fn nothing_outside_the_sources_is_read() {
        let dir = camino_tempfile::tempdir().unwrap();
        let root = dir.path().join("src");
        fs::create_dir_all(root.join("p")).unwrap();
        fs::write(root.join("p/A.java"), "class A {}").unwrap();
        fs::write(dir.path().join("B.java"), "private").unwrap();
        std::os::unix::fs::symlink("../../B.java", root.join("p/B.java")).unwrap();
        let read = |class: &str| SourceText::read(&root, class, None).map(|source| source.lines);
        assert_eq!(read("p.A$Inner").unwrap(), ["class A {}"]);
        assert!(read("p.B").unwrap_err().contains("leaves"));
        assert!(read("../B").unwrap_err().contains("not that of a Java"));
    }
}
