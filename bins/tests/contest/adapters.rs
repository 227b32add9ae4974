//! What the adapters of real tools assume, each as a fake tool that fails if it does not hold.

use std::fs;
use std::os::unix::fs::symlink;

use tiltyard_jdk::{Jdk, maven};

use crate::test_dir::{fields, output_of, skip};
use crate::tool_dir::{ToolDir, in_every_condition};

/// Measures the runs of budget 60 somewhere else, with the tool and its neighbours gone.
fn measure_elsewhere(dir: &ToolDir) -> String {
    fs::create_dir(dir.path("far")).unwrap();
    fs::rename(dir.path("tool/results_t_60"), dir.path("far/results_t_60")).unwrap();
    dir.remove("tool");
    dir.run("far", "contest_compute_metrics results_t_60");
    let row = &dir.rows("far/results_t_60/G_1/metrics/transcript.csv")[0];
    fields(
        row,
        "ending testcaseNumber uncompilableNumber brokenTests linesCovered",
    )
}

#[test]
fn home_is_the_working_directory_with_empty_temp_folders_and_a_jdk() {
    in_every_condition("checks-environment", |dir| {
        dir.write("beside/file", "");
        for view in ["60", "60 --copy", &format!("60 {}", dir.in_place())] {
            dir.write("tool/temp/data/stale", "");
            let own_tmp = u8::from(dir.has_mounts());
            dir.ends(
                &format!("{view} --mount ../beside --env OWN_TMP={own_tmp}"),
                "ok",
            );
        }
    });
}

#[test]
fn every_path_is_checked_and_the_classes_are_among_the_entries() {
    in_every_condition("checks-paths", |dir| {
        dir.write("lib/a.jar", "");
        symlink(dir.path("subject"), dir.path("linked")).unwrap();
        let list = "{ G= { src=linked/src bin=tool/../subject/classes classes=( p.Gauge ) classpath=( lib/a.jar ) } }";
        dir.write("benchmarks.list", list);
        dir.ends("60", "ok");

        dir.write("lib/a.zip", "");
        dir.write("benchmarks.list", list.replace("a.jar", "a.zip"));
        let output = dir.generate("t 1 1 60");
        output.assert_stderr("a.zip is neither a folder nor a .jar");
        dir.collect("60", "crash", "");
    });
}

#[test]
fn no_runs_writes_reach_the_original_or_another_run() {
    in_every_condition("overwrites-own-files", |dir| {
        for file in ["state", "doomed", "linked", "untouched"] {
            dir.write(&format!("tool/lib/{file}"), "original");
        }
        symlink(dir.path("tool/lib/linked"), dir.path("tool/link")).unwrap();
        for (name, flags) in [("first", ""), ("second", " --copy")] {
            dir.generate(&format!("{name} 3 1 60 --jobs 2{flags}"));
            for run in (1..=3).map(|run| format!("tool/results_{name}_60/G_{run}")) {
                let record = dir.json(&format!("{run}/generation.json"));
                assert_eq!(
                    record["ending"],
                    "ok",
                    "{}",
                    dir.read(&format!("{run}/log_detailed.txt"))
                );
                assert_eq!(dir.list(&format!("{run}/written/lib")), "linked state");
                assert_eq!(dir.read(&format!("{run}/written/lib/state")), "CHANGEDl");
                match (
                    record["view"] == "overlay",
                    dir.is_sandboxed() && flags.is_empty(),
                ) {
                    (false, true) => skip("bubblewrap 0.11 for its overlay"),
                    (is, should) => assert_eq!(is, should),
                }
            }
        }
        for file in ["state", "doomed", "linked"] {
            assert_eq!(dir.read(&format!("tool/lib/{file}")), "original");
        }
    });
}

#[test]
fn a_tool_that_hard_codes_its_path_works_in_place_or_in_a_sandbox() {
    in_every_condition("hardcodes-path", |dir| {
        dir.write("tool/home", dir.path("tool").as_str());
        dir.ends(&format!("60 {}", dir.in_place()), "ok");
        assert_eq!(dir.list("run/temp/testcases"), "GaugeTest.java");
        dir.ends("60", "ok");
        assert_eq!(dir.list("run/temp/testcases").is_empty(), !dir.has_mounts());

        let output = output_of(&mut dir.generator("t 2 1 60 --in-place --jobs 2"));
        output.assert_refused(&["one at a time"]);
    });
}

#[test]
fn extra_entries_of_every_form_resolve_on_another_machine() {
    let jdk = Jdk::choose(None).unwrap();
    let junit = maven::fetch(&["junit:junit:4.13.2"], &jdk, || ()).unwrap();
    for layers in ["keeper", "bubblewrap"] {
        let dir = ToolDir::new("adds-classpath");
        dir.write("tool/lib/readme", "no jar");
        fs::copy(&junit[0], dir.path("tool/lib/junit.jar")).unwrap();
        dir.write("tool/relative/a", "");
        dir.write("beside/d", "");
        dir.jdk("jar cf beside/d.jar -C beside d");
        dir.generate(&format!("t 1 1 60 --layers {layers}"));
        dir.remove("beside");
        assert_eq!(measure_elsewhere(&dir), "ok 1 0 0 1", "{layers}");
    }
}

#[test]
fn tests_find_the_files_that_their_run_wrote() {
    let dir = ToolDir::new("test-reads-file");
    dir.generate("t 1 1 60");
    assert_eq!(measure_elsewhere(&dir), "ok 1 0 0 1");
}

#[test]
fn the_budget_may_be_read_once_for_all_classes() {
    let dir = ToolDir::new("reads-budget-once");
    dir.ends("60", "ok");
    assert_eq!(dir.read("run/temp/data/heard"), "60 p.Gauge\n");
}

#[test]
fn a_tool_is_judged_by_its_files_and_the_rest_is_recorded() {
    for (tool, ending, tests, detail) in [
        ("hides-crash", "ok", "", None),
        (
            "fails-after-ready",
            "ok",
            "GaugeTest.java",
            Some("after READY it exited with status 255"),
        ),
        ("exits-early", "crash", "", Some("and exited with status 0")),
    ] {
        let dir = ToolDir::new(tool);
        let record = dir.ends("60", ending);
        assert_eq!(dir.list("run/temp/testcases"), tests);
        let recorded = record["detail"].as_str();
        assert_eq!(recorded.is_some(), detail.is_some(), "{record}");
        assert!(
            recorded
                .unwrap_or_default()
                .ends_with(detail.unwrap_or_default()),
            "{record}"
        );
    }
}

#[test]
fn a_tool_that_fails_on_one_of_several_classes_is_restarted_for_the_rest() {
    in_every_condition("multi-class", |dir| {
        let list =
            "{ G= { src=subject/src bin=subject/classes classes=( p.A, p.B, p.Fatal, p.D ) } }";
        dir.write("benchmarks.list", list);
        let runs = |name: &str, flags: &str| {
            dir.generate(&format!("{name} 1 1 60{flags}"));
            [1, 2, 3, 4].map(|number| {
                let run = format!("tool/results_{name}_60/G-{number}_1");
                let ending = dir.json(&format!("{run}/generation.json"))["ending"].clone();
                format!(
                    "{} {}",
                    ending.as_str().unwrap(),
                    dir.list(&format!("{run}/temp/testcases"))
                )
            })
        };
        assert_eq!(
            runs("multi", " --multi-class"),
            [
                "ok p.A-of-4",
                "ok p.B-of-4",
                "crash p.Fatal-of-4",
                "ok p.D-of-1"
            ]
        );
        assert_eq!(
            runs("single", ""),
            [
                "ok p.A-of-1",
                "ok p.B-of-1",
                "crash p.Fatal-of-1",
                "ok p.D-of-1"
            ]
        );
    });
}

#[test]
fn every_tool_gets_the_same_seed_for_a_benchmark_and_run() {
    let dir = ToolDir::new("sleeps");
    dir.write("tool/seconds", "0 0");
    let seeds = |name: &str, budget: u32| {
        dir.generate(&format!("{name} 2 1 {budget}"));
        [1, 2].map(|run| {
            dir.read(&format!(
                "tool/results_{name}_{budget}/G_{run}/temp/data/seed"
            ))
        })
    };
    let one = seeds("one", 60);
    let other = seeds("other", 30);
    assert_eq!(one, other);
    assert_ne!(one[0], one[1]);
    assert_eq!(
        dir.json("tool/results_one_60/G_1/generation.json")["seed"].to_string(),
        one[0].trim()
    );
}

#[test]
fn jars_beside_the_tool_can_be_read_unless_they_are_a_rivals() {
    in_every_condition("good", |dir| {
        for jar in ["lib/shared.jar", "other/one.jar", "rival/lib/own.jar"] {
            dir.write(jar, format!("{jar} "));
        }
        dir.write("rival/runtool", "");
        let body = r#". ./protocol.sh; opening; challenge; here=$(dirname "$0")
            cat ../lib/* "$here/../other/one.jar" ../rival/lib/own.jar > temp/data/read || :; echo READY"#;
        dir.script("tool/runtool", body);
        dir.ends("60", "ok");
        assert_eq!(
            dir.read("run/temp/data/read"),
            "lib/shared.jar other/one.jar "
        );
    });
}
