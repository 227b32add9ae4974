//! Help, completions, man pages, and output that goes to a pipe or nowhere.

use std::process::{Command, Stdio};

use crate::test_dir::{TestDir, output_of, succeed};

/// Every binary and subcommand, with the words that call it.
pub(crate) fn commands() -> Vec<(String, clap::Command)> {
    let mut all = Vec::new();
    for mut binary in tiltyard::binaries::tiltyard::all_commands() {
        binary.build();
        all.push((binary.get_name().to_owned(), binary));
    }
    let mut next = 0;
    while let Some((name, command)) = all.get(next).cloned() {
        let inner = command
            .get_subcommands()
            .filter(|it| !it.is_hide_set() && it.get_name() != "help");
        all.extend(inner.map(|it| (format!("{name} {}", it.get_name()), it.clone())));
        next += 1;
    }
    all
}

/// Fails unless a line that calls one of our binaries is right usage.
pub(crate) fn assert_parses(line: &str) {
    let words = shlex::split(line).unwrap();
    let mut binaries = tiltyard::binaries::tiltyard::all_commands().into_iter();
    let binary = binaries.find(|it| it.get_name() == words[0]);
    let parsed = binary
        .unwrap_or_else(|| panic!("{line}"))
        .try_get_matches_from(words);
    parsed.unwrap_or_else(|error| panic!("{line}\n{error}"));
}

#[test]
fn every_help_has_an_example_that_is_right_usage() {
    for (name, mut command) in commands() {
        let help = command.render_long_help().to_string();
        assert!(help.contains("\nExample"), "{name} has no example");
        let examples = command.get_after_help().unwrap().to_string();
        let calls = examples.lines().filter_map(|line| {
            line.find(&format!("{name} "))
                .or(line.rfind(&name))
                .map(|at| &line[at..])
        });
        let calls = Vec::from_iter(calls.map(|call| call.split(" > ").next().unwrap()));
        assert!(!calls.is_empty(), "the example of {name} does not call it");
        calls.into_iter().for_each(assert_parses);
    }
}

#[test]
fn bash_completes_subcommands_and_the_steps_flags() {
    let dir = TestDir::new();
    dir.write("complete", dir.run("", "tiltyard completions bash").stdout);
    for (binary, begun, whole) in [
        ("tiltyard", "doc", "doctor"),
        ("contest_score", "--form", "--formula"),
    ] {
        let script = format!(
            r#". ./complete; COMP_WORDS=({binary} {begun}) COMP_CWORD=1
            $(complete -p {binary} | sed 's/.*-F \([^ ]*\).*/\1/') {binary} {begun} {binary}; echo "${{COMPREPLY[*]}}""#
        );
        let output = output_of(
            Command::new("bash")
                .args(["-c", &script])
                .current_dir(dir.path("")),
        );
        assert_eq!(output.stdout.trim(), whole, "{output:?}");
    }
}

#[test]
fn every_command_has_a_man_page() {
    let dir = TestDir::new();
    dir.run("", "tiltyard man pages");
    for (name, _) in commands() {
        let page = dir.read(&format!("pages/man1/{}.1", name.replace(' ', "-")));
        assert!(
            page.contains(".SH SYNOPSIS") && page.contains("Example"),
            "{name}"
        );
    }
}

#[test]
fn a_reader_that_has_gone_is_no_failure_and_a_full_disk_is_one() {
    let dir = TestDir::new();
    dir.copy_fixture("score-cases/paired.csv", "t.csv");
    for line in ["contest_score t.csv .", "tiltyard completions zsh"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        succeed(dir.command("", line).stdout(writer));

        let full = std::fs::File::create("/dev/full").unwrap();
        let output = output_of(dir.command("", line).stdout(Stdio::from(full)));
        output.assert_refused(&["cannot write to standard output"]);
    }
}

#[test]
fn a_pipe_gets_no_escape_codes() {
    let dir = TestDir::new();
    dir.add_tool("good");
    for line in [
        "contest_generate_tests good 1 1 5",
        "tiltyard --help",
        "tiltyard nonsense",
    ] {
        let output = output_of(dir.command("good", line).env_remove("CLICOLOR_FORCE"));
        let all = output.stdout + &output.stderr;
        assert!(
            !all.is_empty() && !all.contains(['\x1b', '\r']),
            "{line}: {all:?}"
        );
    }
}
