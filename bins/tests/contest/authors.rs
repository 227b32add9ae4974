//! What a tool's author uses: `init tool --language` and `check --tool`.

use std::process::Command;

use crate::conditions::Bout;
use crate::yard::{Yard, skip};

fn passes(language: &str) {
    let yard = Yard::new();
    yard.run(
        ".",
        &format!("tiltyard init tool mine --language {language}"),
    );
    let said = yard.run(".", "tiltyard check --tool mine").stdout;
    for words in [
        "> sample.Purse",
        "< READY",
        "1 in 1 file(s)",
        "0 broken",
        "mine is fit to enter",
    ] {
        assert!(said.contains(words), "{said}");
    }
    assert!(
        !said.contains("remark") && !said.contains("standard error"),
        "{said}"
    );
    assert!(!yard.path("mine/temp").exists());
}

/// The check of `tool` fails, and says all of `words`.
fn fails(bout: &Bout, flags: &str, words: &[&str]) {
    let said = bout.attempt(".", format!("tiltyard check --tool tool {flags}").trim());
    assert_eq!(said.code, Some(1), "{said:?}");
    assert!(
        words.iter().all(|words| said.stdout.contains(words)),
        "{}",
        said.stdout
    );
    assert!(!said.stdout.contains('\x1b'));
}

/// The sound entrant, with something replaced.
fn altered(from: &str, to: &str) -> Bout {
    let bout = Bout::new("sound");
    bout.write("tool/runtool", bout.read("tool/runtool").replace(from, to));
    bout
}

#[test]
fn the_shell_entrant_passes() {
    passes("shell");
}

#[test]
fn the_java_entrant_passes() {
    passes("java");
}

#[test]
fn the_rust_entrant_passes() {
    passes("rust");
}

#[test]
fn the_python_entrant_passes() {
    if Command::new("python3").arg("--version").output().is_err() {
        return skip("Python 3");
    }
    passes("python");
}

#[test]
fn init_replaces_no_file() {
    let yard = Yard::new();
    yard.write("mine/Cargo.toml", "mine");
    let said = yard.attempt(".", "tiltyard init tool mine --language rust");
    assert!(
        said.code == Some(1) && said.stderr.contains("has a Cargo.toml already"),
        "{said:?}"
    );
    assert!(!yard.path("mine/runtool").exists());
    assert_eq!(yard.attempt(".", "tiltyard init tool mine").code, Some(2));
}

#[test]
fn a_departure_from_the_protocol_comes_with_its_mend() {
    fails(&altered("\n", "\r\n"), "", &["convert them to LF"]);
    fails(
        &Bout::new("miscounts"),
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
fn tests_that_are_no_good_come_with_their_mend() {
    // Its test is of a class that the check does not have.
    fails(
        &Bout::new("sound"),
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
