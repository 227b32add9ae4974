//! `tiltyard completions` and `tiltyard man`.

use std::fs;
use std::process::ExitCode;

use anyhow::Context;
use camino::Utf8Path;
use clap_complete::Shell;
use clap_mangen::Man;
use tiltyard_files as files;

use crate::console::say;

/// Prints one script that completes every binary.
pub(crate) fn completions(binaries: Vec<clap::Command>, shell: Shell) -> anyhow::Result<ExitCode> {
    // The generators panic if they cannot write.
    let mut script = Vec::new();
    for mut binary in binaries {
        let name = binary.get_name().to_owned();
        clap_complete::generate(shell, &mut binary, name, &mut script);
    }
    say(String::from_utf8(script)?.trim_end());
    Ok(ExitCode::SUCCESS)
}

/// Writes a page for each binary and subcommand to `dir/man1`.
pub(crate) fn man(binaries: Vec<clap::Command>, dir: &Utf8Path) -> anyhow::Result<ExitCode> {
    let section = dir.join("man1");
    let mut pages = Vec::new();
    for binary in binaries {
        let mut binary = binary.disable_help_subcommand(true);
        binary.build();
        add_pages(&binary, &mut pages);
    }
    for page in &pages {
        let name = page.get_filename();
        // clap_mangen begins every page by defining an apostrophe.
        let title = format!(".TH {} 1 ", name.trim_end_matches(".1"));
        let is_ours = |head: &str| head.starts_with(r".ie \n(.g .ds Aq") && head.contains(&title);
        files::refuse_foreign(&section.join(name), is_ours, "name another folder")?;
    }
    fs::create_dir_all(&section).with_context(|| format!("cannot make {section}"))?;
    for page in pages {
        let mut text = Vec::new();
        page.render(&mut text)?;
        files::write(&section.join(page.get_filename()), text)?;
    }
    say(format_args!("{section} has the pages"));
    Ok(ExitCode::SUCCESS)
}

fn add_pages(command: &clap::Command, pages: &mut Vec<Man>) {
    pages.push(Man::new(command.clone()));
    for subcommand in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        add_pages(subcommand, pages);
    }
}
