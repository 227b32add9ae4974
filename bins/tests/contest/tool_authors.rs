//! What a tool's author uses: `init tool --language` and `check --tool`.

use crate::test_dir::{TestDir, has_python, skip};
use crate::tool_dir::ToolDir;

fn passes(language: &str) {
    let dir = TestDir::new();
    dir.run(
        ".",
        &format!("tiltyard init tool mine --language {language}"),
    );
    let output = dir.run(".", "tiltyard check --tool mine").stdout;
    for words in [
        "> sample.Purse",
        "< READY",
        "1 in 1 file(s)",
        "0 broken",
        "mine is fit to enter",
    ] {
        assert!(output.contains(words), "{output}");
    }
    assert!(
        !output.contains("remark") && !output.contains("standard error"),
        "{output}"
    );
    assert!(!dir.path("mine/temp").exists());
}

/// The check of `tool` fails, and says all of `words`.
fn fails(dir: &ToolDir, flags: &str, words: &[&str]) {
    let output = dir.try_run(".", format!("tiltyard check --tool tool {flags}").trim());
    assert_eq!(output.code, Some(1), "{output:?}");
    assert!(
        words.iter().all(|words| output.stdout.contains(words)),
        "{}",
        output.stdout
    );
    assert!(!output.stdout.contains('\x1b'));
}

/// The fake tool `good`, with some text of its script replaced.
fn altered(from: &str, to: &str) -> ToolDir {
    let dir = ToolDir::new("good");
    dir.edit("tool/runtool", from, to);
    dir
}

#[test]
fn the_shell_template_passes() {
    passes("shell");
}

#[test]
fn the_java_template_passes() {
    passes("java");
}

#[test]
fn the_rust_template_passes() {
    passes("rust");
}

#[test]
fn the_python_template_passes() {
    if !has_python() {
        return skip("Python 3");
    }
    passes("python");
}

#[test]
fn init_replaces_no_file() {
    let dir = TestDir::new();
    dir.write("mine/Cargo.toml", "mine");
    let output = dir.try_run(".", "tiltyard init tool mine --language rust");
    output.assert_refused(&["has a Cargo.toml already"]);
    assert!(!dir.path("mine/runtool").exists());
    assert_eq!(dir.try_run(".", "tiltyard init tool mine").code, Some(2));
}

#[test]
fn a_departure_from_the_protocol_comes_with_advice() {
    fails(&altered("\n", "\r\n"), "", &["convert them to LF"]);
    fails(
        &ToolDir::new("breaks-protocol"),
        "",
        &["but got `-1`", "exactly as many paths"],
    );
    let lower_case = altered(
        "write_test\necho READY",
        r"printf '\033[2J' >&2; echo Ready.",
    );
    fails(&lower_case, "", &["(step 13)", "`Ready.` is not it"]);
    let unfinished = altered("challenge", "printf READY; sleep 60");
    fails(
        &unfinished,
        "--preparation-limit 2",
        &["(step 10)", "end `READY` with a line feed"],
    );
}

#[test]
fn tests_that_are_no_good_come_with_advice() {
    // Its test is of a class that the check does not have.
    fails(
        &ToolDir::new("good"),
        "",
        &["GaugeTest.java to compile", "package p does not exist"],
    );
    let wrong = altered("write_test", "write_test 'new sample.Purse().coins() == 1'");
    fails(&wrong, "", &["GaugeTest#test to pass", "AssertionError"]);
    let astray = altered(
        "challenge\nwrite_test",
        "printf 'CLASSPATH\\n1\\nno.jar\\n'; challenge; : >T.java",
    );
    fails(&astray, "", &["there is no no.jar", "but it wrote T.java"]);
}
