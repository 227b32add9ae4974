//! Packing all that merging reads of the runs into one file.

use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};
use flate2::read::GzDecoder;
use flate2::{Compression, GzBuilder};
use serde_json::{Map, Value};
use tar::EntryType;
use tiltyard_files::{self as files, At, Bounded};
use tiltyard_results::layout::{GENERATION, METRICS, METRICS_RECORD};
use tiltyard_results::merge::{self, FoundRun};
use tiltyard_results::outputs::{self, ARCHIVE_SIGNATURE};
use tiltyard_results::{ResultsDir, metrics};

use crate::{Error, Progress};

/// The fields of `metrics.json` that are packed. The others quote what tests said.
const PACKED_FIELDS: [&str; 5] = ["format", "status", "settings", "versions", "stage_ms"];

/// Writes the runs below `dir` to the `.tar.gz` `file`, so that they merge as they do here, and
/// returns how many have a transcript. It holds neither tests nor logs.
pub fn archive(dir: &Utf8Path, file: &Utf8Path) -> Result<usize, Error> {
    let runs = merge::find_runs(dir)?;
    let transcripts = runs.iter().filter(|run| run.transcript.is_some()).count();
    if transcripts == 0 {
        let problem = "no run below it has a transcript; run contest_compute_metrics first";
        return Err(Error::input(dir, problem));
    }
    // A run without a transcript is known only by the name of its results folder.
    let root = dir.canonicalize_utf8().at(dir)?;
    let results = root
        .ancestors()
        .take(2)
        .find(|dir| ResultsDir::at(dir).is_some());
    let top = results.and_then(Utf8Path::parent).unwrap_or(&root);
    files::write_with(file, |out| {
        let packed = GzBuilder::new()
            .comment(ARCHIVE_SIGNATURE)
            .write(out, Compression::default());
        let mut tar = tar::Builder::new(packed);
        for run in &runs {
            if run.dir != top {
                append(&mut tar, top, &run.dir, None)?;
            }
            for (path, bytes) in contents(run).map_err(io::Error::other)? {
                append(&mut tar, top, &path, Some(&bytes))?;
            }
        }
        tar.into_inner()?.finish().map(drop)
    })?;
    Ok(transcripts)
}

/// Makes ready to write an archive under its default name. An archive of transcripts that JUGE or
/// an earlier Tiltyard wrote is backed up, and any other file is refused.
pub fn prepare_archive(file: &Utf8Path, progress: Progress<'_>) -> Result<(), Error> {
    let open = || Bounded::open(file, 1).ok().map(GzDecoder::new);
    let is_signed = open().is_some_and(|packed| {
        packed.header().and_then(|header| header.comment()) == Some(ARCHIVE_SIGNATURE.as_bytes())
    });
    let begins_with_transcript = || {
        let mut tar = tar::Archive::new(io::Read::take(open()?, 1 << 20));
        let first = tar.entries().ok()?.next()?.ok()?;
        let path = first.path().ok()?;
        Some(path.file_name()?.to_str()?.starts_with("transcript"))
    };
    let is_replaceable = |_: &str| is_signed || begins_with_transcript() == Some(true);
    files::refuse_foreign(file, is_replaceable, "name a file with -o")?;
    if file.exists() && !is_signed {
        outputs::back_up(&[file.to_owned()], progress)?;
    }
    Ok(())
}

/// The files of a run that merging reads, each with what is packed of it.
fn contents(run: &FoundRun) -> Result<Vec<(Utf8PathBuf, Vec<u8>)>, Error> {
    let read = |path: &Utf8Path| {
        let fix = "restore it, or make the run again";
        files::read_record::<Map<String, Value>>(path, metrics::FORMAT, fix)
    };
    let text = |fields| format!("{:#}\n", Value::Object(fields)).into_bytes();
    let Some(transcript) = run.bounded_transcript()? else {
        // This record gives the class and the ending to the row of `?`. Merging skips a damaged one.
        let path = run.dir.join(GENERATION);
        let generation = read(&path).ok().flatten().map(|mut fields| {
            fields.insert("detail".into(), Value::Null);
            fields.remove("usage_problem");
            (path, text(fields))
        });
        return Ok(Vec::from_iter(generation));
    };
    // A link could put any file of this machine into an archive that is then passed on.
    let mut within = transcript.ancestors().take_while(|path| *path != run.dir);
    if within.any(Utf8Path::is_symlink)
        && !outputs::is_transcript(&files::head(transcript).at(transcript)?)
    {
        let problem = "it leads by a link to what is no transcript; remove the link";
        return Err(Error::input(transcript, problem));
    }
    let bytes = Bounded::bytes(transcript, merge::MOST_MIB).at(transcript)?;
    let mut contents = vec![(transcript.to_owned(), bytes)];
    let path = run.dir.join(METRICS).join(METRICS_RECORD);
    if let Some(mut fields) = read(&path)? {
        fields.retain(|name, _| PACKED_FIELDS.contains(&name.as_str()));
        contents.push((path, text(fields)));
    }
    Ok(contents)
}

/// Adds a file with these bytes, or without any a folder, under its path from `top`.
fn append(
    tar: &mut tar::Builder<impl Write>,
    top: &Utf8Path,
    path: &Utf8Path,
    bytes: Option<&[u8]>,
) -> io::Result<()> {
    let mut header = tar::Header::new_gnu();
    header.set_metadata(&path.metadata()?);
    header.set_entry_type(bytes.map_or(EntryType::Directory, |_| EntryType::Regular));
    let bytes = bytes.unwrap_or_default();
    header.set_size(bytes.len() as u64);
    tar.append_data(&mut header, path.strip_prefix(top).unwrap_or(path), bytes)
}
