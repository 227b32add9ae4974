//! One run is never counted twice, and runs of two different programs never count as one tool's.

use std::fs;
use std::os::unix::fs::symlink;

use crate::campaigns::campaign_of;
use crate::test_dir::RUN;
use crate::test_dir::TestDir;

const TEST: &str = "public class T { @org.junit.Test public void t() { p.Gauge.twice(1); } }";

#[test]
fn each_tool_has_its_own_runs_and_a_stored_suite_has_one() {
    let dir = campaign_of(&["good"]);
    dir.write("suite/T.java", TEST);
    dir.edit("tiltyard.toml", "runs = 1", "runs = 2");
    dir.append("runs = 1\n[[tool]]\nname = 'stored'\nsuites = 'suite'\n");
    dir.append("[[tool]]\nname = 'copier'\ngiven = 'stored'\nruns = 3\ngenerate = 'cp {given}/T.java {out}'\n");
    let planned = dir
        .run(".", "tiltyard run --out dry --slurm --dry-run")
        .stderr;
    let measuring = planned
        .lines()
        .find(|line| line.contains("-measure"))
        .unwrap();
    assert_eq!(measuring.split_whitespace().nth(3), Some("5"), "{planned}");
    dir.run(".", RUN);
    let rows = [
        "good 1 1",
        "stored 1 1",
        "copier 1 1",
        "copier 2 1",
        "copier 3 1",
    ];
    assert_eq!(
        dir.table("out/transcript.csv", "tool run testcaseNumber"),
        rows
    );
    assert_eq!(
        ["total", "done"].map(|count| dir.status()[count].clone()),
        [5, 5]
    );
    let output = dir.run(".", &format!("{RUN} --redo stored")).stderr;
    assert!(
        output.contains("4 run(s) made, 1 finished before"),
        "{output}"
    );
    let output = dir.run("out", "contest_combine 30 stored copier").stdout;
    assert!(output.contains("3 combined"), "{output}");

    dir.edit("tiltyard.toml", "runs = 3", "runs = 2");
    dir.refuses(RUN, &["`runs` is 2, and run 3 is made already"]);
    dir.edit("tiltyard.toml", "'suite'", "'suite'\nruns = 2");
    dir.refuses(RUN, &["these tests are the same in every run"]);
}

#[test]
fn the_repeats_of_a_stored_suite_that_an_earlier_campaign_made_stay_and_count_once() {
    let dir = campaign_of(&[]);
    dir.write("suite/T.java", TEST);
    dir.edit("tiltyard.toml", "runs = 1", "runs = 2");
    dir.append("[[tool]]\nname = 'stored'\nsuites = 'suite'\n");
    dir.run(".", RUN);
    let second = "out/results_stored_30/G-1_2";
    dir.copy("out/results_stored_30/G-1_1", second);
    let repeat = format!("{second}/metrics/transcript.csv");
    dir.edit(&repeat, "p.Gauge,1,", "p.Gauge,2,");
    let mut manifest = dir.json("out/manifest.json");
    manifest
        .as_object_mut()
        .unwrap()
        .remove("tool_runs")
        .unwrap();
    dir.write("out/manifest.json", manifest.to_string());

    assert_eq!(dir.status()["total"], 1);
    dir.run(".", "contest_transcript_single out");
    assert_eq!(dir.rows("results.tmp").len(), 1);
    dir.run(".", RUN)
        .assert_stderr("0 run(s) made, 1 finished before");
    assert_eq!(dir.table("out/transcript.csv", "run"), ["1"]);
    assert!(dir.path(&repeat).exists());
}

#[test]
fn a_new_run_never_gets_the_seed_of_a_renumbered_one() {
    let dir = TestDir::new();
    dir.add_tool("good");
    let seed =
        |run| dir.json(&format!("good/results_t_30/G_{run}/generation.json"))["seed"].to_string();
    dir.run("good", "contest_generate_tests t 2 1 30");
    dir.run("good", "contest_combine 30 t");
    let moved = seed(1);
    dir.run("good", "contest_switch_run results_t_30 1 3");
    dir.run("good", "contest_combine 30 t");
    assert!(!dir.path("good/results_combined_30/G_1").exists());
    dir.run("good", "contest_switch_run results_t_30 2 1");
    dir.run("good", "contest_generate_tests t 4 1 30");
    assert_eq!(seed(3), moved);
    assert_eq!(
        std::collections::BTreeSet::from([1, 2, 3, 4].map(seed)).len(),
        4
    );
}

#[test]
fn a_renumbered_twin_of_a_run_is_not_merged_with_it() {
    let dir = TestDir::new();
    dir.add_tool("good");
    dir.generate_and_measure("good", 30);
    dir.copy("good", "twin");
    dir.run("twin", "contest_switch_run results_good_30 1 2");
    dir.refuses("contest_transcript_single .", &["so they are one sample"]);
}

#[test]
fn the_steps_refuse_a_changed_tool_but_not_the_users_files_beside_it() {
    let dir = TestDir::new();
    dir.add_tool("good");
    dir.write("good/lib/prompt.txt", "one");
    dir.write("good/state_log.txt", "one");
    dir.write("good/notes.txt", "old");
    dir.generate_and_measure("good", 30);
    dir.run("good", "contest_transcript_single .");
    dir.run("good", "contest_score results.tmp .");
    let pass_on = || {
        dir.run("good", "contest_archive_results -o mine.tgz");
        dir.run("good", "tiltyard report . -o mine.html --latex paper");
    };
    pass_on();
    dir.run("good", "contest_generate_tests good 1 2 30");
    pass_on();
    dir.write("good/state_log.txt", "two");
    dir.write("good/notes.txt", "new");
    dir.run("good", "contest_transcript_single .");
    dir.try_run("good", "contest_score results.tmp .");
    dir.run("good", "contest_generate_tests good 1 3 30");

    dir.write("good/lib/prompt.txt", "two");
    for line in [
        "contest_generate_tests good 1 4 30",
        "contest_generate_tests good 1 1 60",
        "contest_run_benchmark_tool good G results_good_30/G_4 4 30",
    ] {
        let output = dir.try_run("good", line);
        output.assert_stderr("(the files of `./lib` differ)");
    }
    assert!(!dir.path("good/results_good_30/G_4").exists());
    dir.run("good", "contest_generate_tests renamed 1 4 30");
}

#[test]
fn a_program_outside_its_tools_folder_must_not_change_either() {
    let dir = campaign_of(&[]);
    for program in ["bin/mygen", "real/mygen"] {
        dir.script(program, ":");
    }
    fs::create_dir(dir.path("linked")).unwrap();
    symlink("../real", dir.path("linked/lib")).unwrap();
    dir.append("[[tool]]\nname = 'found'\nbin_dir = 'bin'\ngenerate = 'mygen'\n");
    dir.append("[[tool]]\nname = 'linked'\ndir = 'linked'\ngenerate = 'sh -c lib/mygen'\n");
    dir.run(".", RUN);
    // A finished tool needs its program no more, and is still held to it.
    dir.remove("bin/mygen");
    dir.write("real/__pycache__/a.pyc", "");
    dir.run(".", RUN);
    for program in ["bin/mygen", "real/mygen"] {
        dir.script(program, "echo other");
    }
    dir.refuses(RUN, &["`found` has changed", "`linked` has changed"]);
}
