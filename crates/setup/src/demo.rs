//! A small real campaign that needs no set-up.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::steps::measure::toolkit;
use tiltyard_contest::{Error, Progress};
use tiltyard_files::{self as files, At};
use tiltyard_jdk::Jdk;
use tiltyard_results::layout::CAMPAIGN_FILE;

const CAMPAIGN: &str = include_str!("../templates/demo.toml");

/// Writes its campaign file into `out`, unless an earlier call did, and returns the file's path.
/// `jdk` is the one that the campaign will be run with, if one is named.
pub fn write(
    out: &Utf8Path,
    jdk: Option<&Jdk>,
    progress: Progress<'_>,
) -> Result<Utf8PathBuf, Error> {
    let file = out.join(CAMPAIGN_FILE);
    let heading = CAMPAIGN.lines().next().unwrap_or_default();
    if files::head(&file).is_ok_and(|text| text.starts_with(heading)) {
        return Ok(file);
    }
    if out
        .read_dir_utf8()
        .is_ok_and(|mut entries| entries.next().is_some())
    {
        let problem = "it holds other files; name a new folder with --out";
        return Err(Error::input(out, problem));
    }
    // A machine without a JDK or Maven is refused before anything is written.
    toolkit(&Jdk::or_default(jdk)?, progress)?;
    fs::create_dir_all(out).at(out)?;
    files::write(&file, CAMPAIGN)?;
    Ok(file)
}
