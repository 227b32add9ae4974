//! Bad input gets one clear message, and nothing is half-written.

use std::fs;

use tiltyard_jdk::Jdk;

use crate::test_dir::{Output, TestDir, output_of};

const GENERATE: &str = "contest_generate_tests good 1 1 1";

fn assert_one_error(output: &Output, words: &str) {
    assert_eq!(output.code, Some(1), "{output:?}");
    let errors = output
        .stderr
        .lines()
        .filter(|line| line.starts_with("error"));
    assert!(
        matches!(errors.collect::<Vec<_>>()[..], [only] if only.contains(words)),
        "{output:?}"
    );
}

fn with_tool() -> TestDir {
    let dir = TestDir::new();
    dir.add_tool("good");
    dir
}

#[test]
fn a_list_that_does_not_parse_is_refused_with_its_line() {
    let dir = with_tool();
    dir.write("benchmarks.list", "{\n G= {\n  scr=a\n } }");
    assert_one_error(&dir.try_run("good", GENERATE), "line 3");
    assert!(!dir.path("good/results_good_1").exists());
}

#[test]
fn a_folder_without_a_runtool_is_refused() {
    let dir = with_tool();
    assert_one_error(&dir.try_run(".", GENERATE), "no `runtool`");
    assert!(!dir.path("results_good_1").exists());
}

#[test]
fn an_unknown_benchmark_stops_measuring_before_any_suite() {
    let dir = with_tool();
    dir.run("good", "contest_generate_tests good 2 1 1");
    let results = dir.path("good/results_good_1");
    fs::rename(results.join("G_2"), results.join("H_2")).unwrap();
    assert_one_error(
        &dir.try_run("good", "contest_compute_metrics results_good_1"),
        "`H`",
    );
    assert!(!results.join("G_1/metrics").exists());
}

#[test]
fn a_machine_without_a_jdk_is_told_so() {
    let dir = with_tool();
    let mut command = dir.command("good", GENERATE);
    command.env_remove("JAVA_HOME");
    command.envs([("PATH", "/nowhere/bin"), ("TILTYARD_JDKS", "/nowhere")]);
    assert_one_error(&output_of(&mut command), "no JDK found");
    assert!(!dir.path("good/results_good_1").exists());
}

#[test]
fn a_machine_without_maven_is_told_so() {
    let dir = with_tool();
    let mut command = dir.command(".", "tiltyard demo");
    command.env(
        "JAVA_HOME",
        Jdk::find(|feature| feature > 8).unwrap().home(),
    );
    command.env("XDG_CACHE_HOME", dir.path("cache"));
    assert_one_error(
        &output_of(command.env("PATH", "/nowhere/bin")),
        "Maven is needed",
    );
    assert!(!dir.path("tiltyard-demo").exists());
}

#[test]
fn wrong_usage_exits_with_2() {
    let output = with_tool().try_run("good", "contest_generate_tests good many 1 1");
    assert_eq!(output.code, Some(2));
}
