//! What the adapters of real tools assume, each as a fake entrant that fails if it does not hold.

use std::fs;
use std::os::unix::fs::symlink;

use tiltyard_jvm::{Jdk, maven};

use crate::conditions::{Bout, in_every_condition};
use crate::drivers::script;
use crate::yard::{fields, hear, skip};

/// Measures the runs of budget 60 somewhere else, with the tool and its neighbours gone.
fn measure_elsewhere(bout: &Bout) -> String {
    fs::create_dir(bout.path("far")).unwrap();
    fs::rename(
        bout.path("tool/results_t_60"),
        bout.path("far/results_t_60"),
    )
    .unwrap();
    fs::remove_dir_all(bout.path("tool")).unwrap();
    bout.run("far", "contest_compute_metrics results_t_60");
    let row = &bout.rows("far/results_t_60/G_1/metrics/transcript.csv")[0];
    fields(
        row,
        "ending testcaseNumber uncompilableNumber brokenTests linesCovered",
    )
}

#[test]
fn home_is_the_working_directory_with_empty_temp_folders_and_a_jdk() {
    in_every_condition("settles", |bout| {
        bout.write("beside/file", "");
        for view in ["60", "60 --copy", &format!("60 {}", bout.in_place())] {
            bout.write("tool/temp/data/stale", "");
            let own_tmp = u8::from(bout.has_mounts());
            bout.ends(
                &format!("{view} --mount ../beside --env OWN_TMP={own_tmp}"),
                "ok",
            );
        }
    });
}

#[test]
fn every_path_is_checked_and_the_classes_are_among_the_entries() {
    in_every_condition("checks", |bout| {
        bout.write("lib/a.jar", "");
        symlink(bout.path("subject"), bout.path("linked")).unwrap();
        let list = "{ G= { src=linked/src bin=tool/../subject/classes classes=( p.Gauge ) classpath=( lib/a.jar ) } }";
        bout.write("benchmarks.list", list);
        bout.ends("60", "ok");

        bout.write("lib/a.zip", "");
        bout.write("benchmarks.list", list.replace("a.jar", "a.zip"));
        let said = bout.generate("t 1 1 60");
        assert!(
            said.stderr.contains("a.zip is neither a folder nor a .jar"),
            "{said:?}"
        );
        bout.collect("60", "crash", "");
    });
}

#[test]
fn no_runs_writes_reach_the_original_or_another_run() {
    in_every_condition("overwrites", |bout| {
        for file in ["state", "doomed", "linked", "untouched"] {
            bout.write(&format!("tool/lib/{file}"), "original");
        }
        symlink(bout.path("tool/lib/linked"), bout.path("tool/link")).unwrap();
        for (name, flags) in [("first", ""), ("second", " --copy")] {
            bout.generate(&format!("{name} 3 1 60 --jobs 2{flags}"));
            for run in (1..=3).map(|run| format!("tool/results_{name}_60/G_{run}")) {
                let record = bout.json(&format!("{run}/generation.json"));
                assert_eq!(
                    record["ending"],
                    "ok",
                    "{}",
                    bout.read(&format!("{run}/log_detailed.txt"))
                );
                assert_eq!(bout.list(&format!("{run}/written/lib")), "linked state");
                assert_eq!(bout.read(&format!("{run}/written/lib/state")), "CHANGEDl");
                match (
                    record["view"] == "overlay",
                    bout.is_sandboxed() && flags.is_empty(),
                ) {
                    (false, true) => skip("bubblewrap 0.11 for its overlay"),
                    (is, should) => assert_eq!(is, should),
                }
            }
        }
        for file in ["state", "doomed", "linked"] {
            assert_eq!(bout.read(&format!("tool/lib/{file}")), "original");
        }
    });
}

#[test]
fn a_tool_that_hard_codes_its_path_works_in_place_or_in_a_sandbox() {
    in_every_condition("hardcodes", |bout| {
        bout.write("tool/home", bout.path("tool").as_str());
        bout.ends(&format!("60 {}", bout.in_place()), "ok");
        assert_eq!(bout.list("run/temp/testcases"), "GaugeTest.java");
        bout.ends("60", "ok");
        assert_eq!(
            bout.list("run/temp/testcases").is_empty(),
            !bout.has_mounts()
        );

        let said = hear(&mut bout.generator("t 2 1 60 --in-place --jobs 2"));
        assert!(
            said.code == Some(1) && said.stderr.contains("one at a time"),
            "{said:?}"
        );
    });
}

#[test]
fn extra_entries_of_every_form_resolve_on_another_machine() {
    let jdk = Jdk::choose(None).unwrap();
    let junit = maven::fetch(&["junit:junit:4.13.2"], &jdk, || ()).unwrap();
    for layers in ["keeper", "bubblewrap"] {
        let bout = Bout::new("equips");
        bout.write("tool/lib/readme", "no jar");
        fs::copy(&junit[0], bout.path("tool/lib/junit.jar")).unwrap();
        bout.write("tool/relative/a", "");
        bout.write("beside/d", "");
        let mut jar = std::process::Command::new(jdk.home().join("bin/jar"));
        assert!(
            jar.args(["cf", "d.jar", "d"])
                .current_dir(bout.path("beside"))
                .status()
                .unwrap()
                .success()
        );
        bout.generate(&format!("t 1 1 60 --layers {layers}"));
        fs::remove_dir_all(bout.path("beside")).unwrap();
        assert_eq!(measure_elsewhere(&bout), "ok 1 0 0 1", "{layers}");
    }
}

#[test]
fn tests_find_the_files_that_their_run_wrote() {
    let bout = Bout::new("replays");
    bout.generate("t 1 1 60");
    assert_eq!(measure_elsewhere(&bout), "ok 1 0 0 1");
}

#[test]
fn the_budget_may_be_read_once_for_all_classes() {
    let bout = Bout::new("economises");
    bout.ends("60", "ok");
    assert_eq!(bout.read("run/temp/data/heard"), "60 p.Gauge\n");
}

#[test]
fn a_tool_is_judged_by_its_files_and_the_rest_is_recorded() {
    for (entrant, ending, tests, detail) in [
        ("shrugs", "ok", "", None),
        (
            "sulks",
            "ok",
            "GaugeTest.java",
            Some("after READY it exited with status 255"),
        ),
        ("resigns", "crash", "", Some("and exited with status 0")),
    ] {
        let bout = Bout::new(entrant);
        let record = bout.ends("60", ending);
        assert_eq!(bout.list("run/temp/testcases"), tests);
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
    in_every_condition("persists", |bout| {
        let list =
            "{ G= { src=subject/src bin=subject/classes classes=( p.A, p.B, p.Fatal, p.D ) } }";
        bout.write("benchmarks.list", list);
        let runs = |name: &str, flags: &str| {
            bout.generate(&format!("{name} 1 1 60{flags}"));
            [1, 2, 3, 4].map(|number| {
                let run = format!("tool/results_{name}_60/G-{number}_1");
                let ending = bout.json(&format!("{run}/generation.json"))["ending"].clone();
                format!(
                    "{} {}",
                    ending.as_str().unwrap(),
                    bout.list(&format!("{run}/temp/testcases"))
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
    let bout = Bout::new("sleeps");
    bout.write("tool/seconds", "0 0");
    let seeds = |name: &str, budget: u32| {
        bout.generate(&format!("{name} 2 1 {budget}"));
        [1, 2].map(|run| {
            bout.read(&format!(
                "tool/results_{name}_{budget}/G_{run}/temp/data/seed"
            ))
        })
    };
    let (one, other) = (seeds("one", 60), seeds("other", 30));
    assert_eq!(one, other);
    assert_ne!(one[0], one[1]);
    assert_eq!(
        bout.json("tool/results_one_60/G_1/generation.json")["seed"].to_string(),
        one[0].trim()
    );
}

#[test]
fn jars_beside_the_tool_can_be_read_unless_they_are_a_rivals() {
    in_every_condition("sound", |bout| {
        for jar in ["lib/shared.jar", "other/one.jar", "rival/lib/own.jar"] {
            bout.write(jar, format!("{jar} "));
        }
        bout.write("rival/runtool", "");
        let body = r#". ./protocol.sh; opening; challenge; here=$(dirname "$0")
            cat ../lib/* "$here/../other/one.jar" ../rival/lib/own.jar > temp/data/read || :; echo READY"#;
        script(bout, "tool/runtool", body);
        bout.ends("60", "ok");
        assert_eq!(
            bout.read("run/temp/data/read"),
            "lib/shared.jar other/one.jar "
        );
    });
}
