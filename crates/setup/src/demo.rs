//! A small real campaign that needs no set-up.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::steps::measure::toolkit;
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_files::{self as files, At};
use tiltyard_jdk::Jdk;
use tiltyard_results::layout::CAMPAIGN_FILE;

const CAMPAIGN: &str = include_str!("../templates/demo.toml");
const EVOSUITE: &str = "\n[[tool]]\nname = \"evosuite\"\ndriver = \"evosuite\"\n";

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
    let has_jdk_8 =
        jdk.is_some_and(|jdk| jdk.feature() == 8) || Jdk::find(|feature| feature == 8).is_some();
    if !has_jdk_8 {
        progress(Event::Warning(
            "EvoSuite is left out, since it needs a JDK 8 and none was found; to have it take part, \
             put one (Temurin 8, or conda-forge's openjdk=8) in ~/.jdks, and name a new folder",
        ));
    }
    fs::create_dir_all(out).at(out)?;
    let evosuite = if has_jdk_8 { EVOSUITE } else { "" };
    files::write(&file, [CAMPAIGN, evosuite].concat())?;
    Ok(file)
}
