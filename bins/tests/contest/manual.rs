//! The manual's commands work, its flags exist, and its links lead somewhere.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::terminal::{assert_parses, commands};
use crate::test_dir::{TestDir, fixture, output_of, skip};

/// What makes the manual's contests small enough for a test, and keeps them in its folder.
const SHRINKINGS: [(&str, &str); 9] = [
    (
        "--maven commons-codec:commons-codec:1.15",
        "--classes 1 --runs 1 --budgets 6",
    ),
    ("baseline 3 1 10", "baseline 1 1 1 --oversubscribe"),
    ("results_baseline_10", "results_baseline_1"),
    ("tiltyard check", "tiltyard check --oversubscribe"),
    ("tiltyard run", "tiltyard run --oversubscribe"),
    (
        "--budget 2 --filter 'B2.*'",
        "--budget 1 --filter 'B2a_nested' --oversubscribe",
    ),
    ("tiltyard pbt run", "tiltyard pbt run --dry-run"),
    (
        "tiltyard pbt analyse",
        "tiltyard pbt analyse ../store.jsonl",
    ),
    ("~/", "./"),
];
/// Lines with this are only parsed, like the page on Slurm: other tests run their like.
const COSTLY: &str = "--tool evosuite";

fn pages() -> Vec<(Utf8PathBuf, String)> {
    let top = fixture("..");
    let docs = top.join("docs").read_dir_utf8().unwrap();
    let files = docs
        .map(|entry| entry.unwrap().into_path())
        .chain([top.join("README.md")]);
    let pages = files.filter(|file| file.extension() == Some("md"));
    Vec::from_iter(pages.map(|file| (file.clone(), fs::read_to_string(file).unwrap())))
}

/// Of a block that shows output too, the commands are the lines behind `$`.
fn shown(page: &str) -> Vec<&str> {
    let blocks = page.split("```console\n").skip(1);
    let blocks = blocks.map(|rest| rest.split_once("```").unwrap().0);
    let lines = blocks.flat_map(|block| {
        let prompt = if block.starts_with("$ ") { "$ " } else { "" };
        block
            .lines()
            .filter_map(move |line| line.strip_prefix(prompt))
    });
    lines.filter(|line| !line.starts_with("cargo ")).collect()
}

/// With the files that the page takes for granted.
fn desk(page: &str) -> TestDir {
    let dir = TestDir::new();
    let stored = "promises/format-1";
    let given: &[(&str, &str)] = match page {
        "report" => &[
            ("campaign/out", "out"),
            ("campaign/out/transcript.csv", "transcript.csv"),
        ],
        "pbt" => &[("pbt/store.jsonl", "store.jsonl")],
        "scoring" => &[("../../score-cases", "fixtures/score-cases")],
        _ => &[],
    };
    for (from, to) in given {
        tiltyard_files::copy(&fixture(stored).join(from), &dir.path(to)).unwrap();
    }
    let columns = "Category,Snippet,Tool,Coverage,Status,Size,Run,Duration";
    dir.write(
        "published.csv",
        format!("{columns}\nB2,B2a_nested,other,100%,C,3,run-01-30sec,10\n"),
    );
    dir
}

#[test]
fn the_commands_of_each_page_run_in_their_order() {
    let binaries = Utf8Path::new(env!("CARGO_BIN_EXE_tiltyard")).with_file_name("");
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    for (file, page) in pages() {
        let mut lines = shown(&page);
        for line in &lines {
            if line.starts_with("tiltyard") || line.starts_with("contest_") {
                assert_parses(line.split(['>', '&']).next().unwrap());
            }
        }
        if lines.iter().any(|line| line.contains("--slurm")) {
            continue;
        }
        lines.retain(|line| !line.contains(COSTLY));
        let shrink = |script: String, (from, to): &(&str, &str)| script.replace(from, to);
        let script = SHRINKINGS.iter().fold(lines.join("\n"), shrink);
        if script.contains("python") && Command::new("python3").arg("-V").output().is_err() {
            skip("python3, for one page");
            continue;
        }
        let dir = desk(file.file_stem().unwrap());
        let mut bash = Command::new("bash");
        bash.args(["-exc", &script]).current_dir(dir.path(""));
        let said = output_of(bash.env("PATH", &path).env("TILTYARD_JDKS", "/nowhere"));
        assert_eq!(said.code, Some(0), "{file}: {}", said.stderr);
    }
}

#[test]
fn every_flag_that_the_manual_names_exists() {
    let flags = commands().into_iter().flat_map(|(_, command)| {
        Vec::from_iter(
            command
                .get_arguments()
                .filter_map(|it| Some(format!("--{}", it.get_long()?))),
        )
    });
    let ours = BTreeSet::from_iter(flags);
    let mut unknown = BTreeSet::new();
    for (file, page) in pages() {
        let prose = String::from_iter(page.split("```").step_by(2));
        // In spans that begin with another program, the flags are that program's.
        let spans = prose.split('`').skip(1).step_by(2);
        let spans = spans.filter(|span| {
            ["--", "tiltyard ", "contest_"]
                .iter()
                .any(|it| span.starts_with(it))
        });
        for word in spans.flat_map(|span| span.split([' ', '=', '[', ']', '\n'])) {
            if word.starts_with("--")
                && !ours
                    .iter()
                    .any(|flag| flag == word || word.ends_with('-') && flag.starts_with(word))
            {
                unknown.insert(format!("{}: {word}", file.file_name().unwrap()));
            }
        }
    }
    // These are arguments of the entrants, of xtask and of sbatch.
    unknown.retain(|it| {
        !["entrants.md", "engines.md", "slurm.md"]
            .iter()
            .any(|page| it.starts_with(page))
    });
    assert!(unknown.is_empty(), "{unknown:#?}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        String::from_iter(kept).to_lowercase().replace(' ', "-")
    };
    for (file, page) in pages() {
        let links = page
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (path, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() {
                file.clone()
            } else {
                file.with_file_name(path)
            };
            assert!(target.exists(), "{file}: {link}");
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{file}: {link}");
        }
    }
}
