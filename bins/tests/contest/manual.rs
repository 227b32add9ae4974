//! The manual's commands work, its flags exist, and its links lead somewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use camino::Utf8Path;

use crate::terminal::{assert_parses, commands};
use crate::test_dir::{TestDir, fixture, output_of, skip};

const TUTORIAL: &str = "docs/tutorial.md";
/// A page with this link continues in the folder that the tutorial leaves.
const NEEDS_TUTORIAL: &str = "[tutorial's](tutorial.md";
/// These make the manual's experiments small enough for a test, and keep them in its folder.
const REPLACEMENTS: [(&str, &str); 9] = [
    // Turns all but the first of the tutorial's classes into a comment.
    ("\",\n    \"org.apache", "\", # "),
    ("runs = 2", "runs = 1"),
    ("baseline 2 1 3", "baseline 1 1 3 --oversubscribe"),
    ("tiltyard check", "tiltyard check --oversubscribe"),
    ("tiltyard run", "tiltyard run --oversubscribe"),
    (
        "5 --filter 'B2a.*'",
        "1 --filter B2a_nested --oversubscribe",
    ),
    ("pbt run", "pbt run --dry-run"),
    ("pbt analyse", "pbt analyse ../store.jsonl"),
    ("~/", "./"),
];
/// Commands with these words are not run here. Other tests cover Slurm and EvoSuite.
const NOT_RUN: [&str; 3] = [" cluster", "--tool evosuite", "cargo "];
/// These pages also name flags of the built-in tools, of xtask and of sbatch.
const HAVE_OTHER_FLAGS: [&str; 2] = ["docs/built-in-tools.md", "docs/slurm.md"];

/// The text of each page, by its path in the repository.
fn pages() -> BTreeMap<String, String> {
    let docs = fixture("../docs").read_dir_utf8().unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name()));
    let paths = docs.chain(["README.md", "CHANGELOG.md"].map(String::from));
    let read = |path: &str| fs::read_to_string(fixture("..").join(path)).unwrap();
    let paths = paths.filter(|path| Utf8Path::new(path).extension() == Some("md"));
    paths.map(|path| (path.clone(), read(&path))).collect()
}

/// What a reader of the page would do: save the files that it dictates, and run the commands of
/// its `console` blocks. In a block that also shows output, the commands follow `$ `.
fn script(page: &str) -> String {
    let mut script = String::new();
    for prose_and_block in Vec::from_iter(page.split("```")).chunks_exact(2) {
        let prose = prose_and_block[0].trim_end().replace('\n', " ");
        let (language, block) = prose_and_block[1].split_once('\n').unwrap();
        if let Some((_, name)) = prose.split_once("Save this as `") {
            let name = name.strip_suffix("`:").unwrap();
            script += &format!("cat > {name} <<'END'\n{block}END\n");
        } else if language == "console" {
            let prompt = if block.starts_with("$ ") { "$ " } else { "" };
            for line in block.lines().filter_map(|line| line.strip_prefix(prompt)) {
                if line.starts_with("tiltyard") || line.starts_with("contest_") {
                    assert_parses(line.split('>').next().unwrap());
                }
                if !NOT_RUN.iter().any(|words| line.contains(words)) {
                    script += &format!("{line}\n");
                }
            }
        }
    }
    let replace = |script: String, (from, to): &(&str, &str)| script.replace(from, to);
    REPLACEMENTS.iter().fold(script, replace)
}

fn follow(path: &str, page: &str, dir: &Utf8Path) {
    let script = script(page);
    if script.contains("python") && Command::new("python3").arg("-V").output().is_err() {
        return skip("python3, for one page");
    }
    let binaries = Utf8Path::new(env!("CARGO_BIN_EXE_tiltyard")).with_file_name("");
    let search_path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let mut bash = Command::new("bash");
    bash.args(["-exc", &script]).current_dir(dir);
    bash.env("PATH", search_path)
        .env("TILTYARD_JDKS", "/nowhere");
    let output = output_of(&mut bash);
    assert_eq!(output.code, Some(0), "{path}: {}", output.stderr);
}

#[test]
fn the_tutorial_ends_in_a_table_and_other_pages_continue_from_it() {
    let pages = pages();
    let dir = TestDir::new();
    follow(TUTORIAL, &pages[TUTORIAL], &dir.path(""));
    let table = dir.read("study/paper/leaderboard.tex");
    for tool in ["baseline", "no-assertions", "smoke"] {
        assert!(table.contains(&format!("\n{tool} & ")), "{table}");
    }
    let smoke = dir.rows("study/out/results_smoke_5/CODEC-1_1/metrics/transcript.csv");
    assert_ne!(smoke[0]["linesCovered"], "0");
    for (path, page) in pages.iter().filter(|it| it.1.contains(NEEDS_TUTORIAL)) {
        follow(path, page, &dir.path("study"));
    }
}

#[test]
fn the_commands_of_the_other_pages_run_in_their_order() {
    let store = fs::read(fixture("promises/format-1/pbt/store.jsonl")).unwrap();
    let published = "Category,Snippet,Tool,Coverage,Status,Size,Run,Duration\n\
        B2,B2a_nested,other,100%,C,3,run-01-30sec,10\n";
    for (path, page) in pages() {
        if path != TUTORIAL && !page.contains(NEEDS_TUTORIAL) {
            let dir = TestDir::new();
            dir.write("store.jsonl", &store);
            dir.write("published.csv", published);
            follow(&path, &page, &dir.path(""));
        }
    }
}

#[test]
fn every_flag_that_the_manual_names_exists() {
    let mut flags = BTreeSet::new();
    for (_, command) in commands() {
        let names = command.get_arguments().filter_map(clap::Arg::get_long);
        flags.extend(names.map(|name| format!("--{name}")));
    }
    // `--weight-` stands for all the flags that begin with it.
    let is_prefix = |word: &str| word.ends_with('-') && flags.iter().any(|it| it.starts_with(word));
    // In code that begins with the name of another program, the flags are that program's.
    let starts = ["--", "tiltyard ", "contest_"];
    let is_ours = |code: &&str| starts.iter().any(|start| code.starts_with(start));
    for (path, page) in pages() {
        if HAVE_OTHER_FLAGS.contains(&path.as_str()) {
            continue;
        }
        let prose = String::from_iter(page.split("```").step_by(2));
        let code = prose.split('`').skip(1).step_by(2).filter(is_ours);
        let words = code.flat_map(|code| code.split([' ', '=', '[', ']', '\n']));
        for word in words.filter(|word| word.starts_with("--")) {
            assert!(flags.contains(word) || is_prefix(word), "{path}: {word}");
        }
    }
}

/// As GitHub makes it of a heading.
fn anchor(heading: &str) -> String {
    let mut text = heading.trim_start_matches('#').trim().to_lowercase();
    text.retain(|c| c.is_alphanumeric() || " -_".contains(c));
    text.replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1);
        let links = links.map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let mut target = fixture("..").join(&path);
            if !file.is_empty() {
                target.set_file_name(file);
            }
            assert!(target.exists(), "{path}: {link}");
            if !wanted.is_empty() {
                let text = fs::read_to_string(&target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|it| anchor(it) == wanted), "{path}: {link}");
            }
        }
    }
}
