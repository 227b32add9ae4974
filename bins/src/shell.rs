//! `tiltyard completions` and `tiltyard man`.

use std::fs;
use std::process::ExitCode;

use anyhow::Context;
use camino::Utf8Path;
use clap_complete::Shell;

use crate::binaries;
use crate::console::say;

/// Prints one script that completes every binary.
pub fn completions(shell: Shell) -> anyhow::Result<ExitCode> {
    // The generators panic if they cannot write.
    let mut script = Vec::new();
    for mut binary in binaries::all() {
        let name = binary.get_name().to_owned();
        clap_complete::generate(shell, &mut binary, name, &mut script);
    }
    say(String::from_utf8(script)?.trim_end());
    Ok(ExitCode::SUCCESS)
}

/// Writes a page for each binary and subcommand to `dir/man1`.
pub fn man(dir: &Utf8Path) -> anyhow::Result<ExitCode> {
    let section = dir.join("man1");
    fs::create_dir_all(&section).with_context(|| format!("cannot make {section}"))?;
    for binary in binaries::all() {
        clap_mangen::generate_to(binary, &section)
            .with_context(|| format!("cannot write in {section}"))?;
    }
    say(format_args!("{section} has the pages"));
    Ok(ExitCode::SUCCESS)
}
