//! Bad input gets one clear message, and nothing is half-written.

use std::fs;

use tiltyard_jvm::Jdk;

use crate::yard::{Said, Yard, hear};

const GENERATE: &str = "contest_generate_tests sound 1 1 1";

fn refused(said: &Said, words: &str) {
    assert_eq!(said.code, Some(1), "{said:?}");
    let errors = said.stderr.lines().filter(|line| line.starts_with("error"));
    assert!(
        matches!(errors.collect::<Vec<_>>()[..], [only] if only.contains(words)),
        "{said:?}"
    );
}

fn yard() -> Yard {
    let yard = Yard::new();
    yard.enter("sound");
    yard
}

#[test]
fn a_list_that_does_not_parse_is_refused_with_its_line() {
    let yard = yard();
    yard.write("benchmarks.list", "{\n G= {\n  scr=a\n } }");
    refused(&yard.attempt("sound", GENERATE), "line 3");
    assert!(!yard.path("sound/results_sound_1").exists());
}

#[test]
fn a_folder_without_a_runtool_is_refused() {
    let yard = yard();
    refused(&yard.attempt(".", GENERATE), "no `runtool`");
    assert!(!yard.path("results_sound_1").exists());
}

#[test]
fn an_unknown_benchmark_stops_measuring_before_any_suite() {
    let yard = yard();
    yard.run("sound", "contest_generate_tests sound 2 1 1");
    let results = yard.path("sound/results_sound_1");
    fs::rename(results.join("G_2"), results.join("H_2")).unwrap();
    refused(
        &yard.attempt("sound", "contest_compute_metrics results_sound_1"),
        "`H`",
    );
    assert!(!results.join("G_1/metrics").exists());
}

#[test]
fn a_machine_without_a_jdk_is_told_so() {
    let yard = yard();
    let mut command = yard.command("sound", GENERATE);
    command.env_remove("JAVA_HOME");
    command.envs([("PATH", "/nowhere/bin"), ("TILTYARD_JDKS", "/nowhere")]);
    refused(&hear(&mut command), "no JDK found");
    assert!(!yard.path("sound/results_sound_1").exists());
}

#[test]
fn a_machine_without_maven_is_told_so() {
    let yard = yard();
    let mut command = yard.command(".", "tiltyard demo");
    command.env(
        "JAVA_HOME",
        Jdk::find(|feature| feature > 8).unwrap().home(),
    );
    command.env("XDG_CACHE_HOME", yard.path("cache"));
    refused(
        &hear(command.env("PATH", "/nowhere/bin")),
        "Maven is needed",
    );
    assert!(!yard.path("tiltyard-demo").exists());
}

#[test]
fn wrong_usage_exits_with_2() {
    let said = yard().attempt("sound", "contest_generate_tests sound many 1 1");
    assert_eq!(said.code, Some(2));
}
