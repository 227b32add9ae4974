//! Packing the runs' transcripts into one file.

use std::fs::File;

use camino::Utf8Path;
use flate2::Compression;
use flate2::write::GzEncoder;
use tiltyard_files::At;

use crate::Error;

/// Writes every transcript below `dir` to the `.tar.gz` `file`, under its path from there, and
/// returns how many. A transcript that is a link, or lies behind one in its run, is left out.
pub fn archive(dir: &Utf8Path, file: &Utf8Path) -> Result<usize, Error> {
    let root = dir.canonicalize_utf8().at(dir)?;
    let is_own = |run: &Utf8Path, file: &Utf8Path| {
        file.ancestors()
            .take_while(|part| *part != run)
            .all(|part| !part.is_symlink())
    };
    let parts = crate::merge::parts(dir)?.into_iter();
    let transcripts =
        Vec::from_iter(parts.filter_map(|part| part.file.filter(|file| is_own(&part.dir, file))));
    if transcripts.is_empty() {
        return Err(Error::input(
            dir,
            "no run below it has a transcript; run contest_compute_metrics first",
        ));
    }
    tiltyard_files::write_with(file, |out| {
        let mut tar = tar::Builder::new(GzEncoder::new(out, Compression::default()));
        for transcript in &transcripts {
            let name = transcript.strip_prefix(&root).unwrap_or(transcript);
            let opened = File::open(transcript).at(transcript);
            tar.append_file(name, &mut opened.map_err(std::io::Error::other)?)?;
        }
        tar.into_inner()?.finish().map(drop)
    })?;
    Ok(transcripts.len())
}
