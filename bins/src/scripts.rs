//! `tiltyard link-scripts`.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use camino::Utf8Path;

use crate::console::say;

/// JUGE's names, and the binaries that take their places.
const SCRIPTS: [(&str, &str); 10] = [
    ("contest_generate_tests.sh", "contest_generate_tests"),
    ("contest_compute_metrics.sh", "contest_compute_metrics"),
    ("contest_transcript_single.sh", "contest_transcript_single"),
    (
        "contest_run_benchmark_tool.sh",
        "contest_run_benchmark_tool",
    ),
    ("contest_switch_run.sh", "contest_switch_run"),
    ("score.sh", "contest_score"),
    ("clean4metrics.sh", "contest_clean_metrics"),
    ("cleanmetrics.sh", "contest_clean_metrics"),
    ("taresults.sh", "contest_archive_results"),
    ("combined_analysis.sh", "contest_combine"),
];

/// Makes the links in `dir`. Only links to binaries of the same names are replaced.
pub(crate) fn link(dir: &Utf8Path) -> anyhow::Result<ExitCode> {
    let own = std::env::current_exe().context("cannot find Tiltyard's own folder")?;
    for (script, binary) in SCRIPTS {
        let link = dir.join(script);
        let target = own.with_file_name(binary);
        ensure!(
            target.is_file(),
            "{} is missing; install or build all of Tiltyard's binaries",
            target.display()
        );
        let is_free = link.symlink_metadata().is_err()
            || link.read_link().is_ok_and(|old| old.ends_with(binary));
        ensure!(
            is_free,
            "{link} exists already; name another folder, and put that first on the PATH"
        );
    }
    fs::create_dir_all(dir).with_context(|| format!("cannot make {dir}"))?;
    for (script, binary) in SCRIPTS {
        let link = dir.join(script);
        let new = dir.join(format!(".{script}.{}", std::process::id()));
        let made = symlink(own.with_file_name(binary), &new).and_then(|()| fs::rename(&new, &link));
        made.with_context(|| format!("cannot make {link}"))?;
    }
    say(format_args!(
        "{dir} has JUGE's {} scripts; put it on the PATH",
        SCRIPTS.len()
    ));
    Ok(ExitCode::SUCCESS)
}
