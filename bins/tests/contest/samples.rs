//! One sample is never counted twice, nor two programs as one.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::campaigns::{RUN, append, campaign, edit, refused, table};
use crate::yard::Yard;

const TEST: &str = "public class T { @org.junit.Test public void t() { p.Gauge.twice(1); } }";

fn status(yard: &Yard) -> Value {
    serde_json::from_str(&yard.run(".", "tiltyard status out --json").stdout).unwrap()
}

fn write_program(yard: &Yard, path: &str, text: &str) {
    fs::create_dir_all(yard.path(path).parent().unwrap()).unwrap();
    tiltyard_files::write_program(&yard.path(path), text).unwrap();
}

#[test]
fn each_tool_has_its_own_runs_and_a_stored_suite_has_one() {
    let yard = campaign(&["sound"]);
    yard.write("suite/T.java", TEST);
    edit(&yard, "tiltyard.toml", "runs = 1", "runs = 2");
    append(
        &yard,
        "runs = 1\n[[tool]]\nname = 'stored'\nsuites = 'suite'\n",
    );
    append(
        &yard,
        "[[tool]]\nname = 'copier'\ngiven = 'stored'\nruns = 3\ngenerate = 'cp {given}/T.java {out}'\n",
    );
    let planned = yard
        .run(".", "tiltyard run --out dry --slurm --dry-run")
        .stderr;
    let measuring = planned
        .lines()
        .find(|line| line.contains("-measure"))
        .unwrap();
    assert_eq!(measuring.split_whitespace().nth(3), Some("5"), "{planned}");
    yard.run(".", RUN);
    let rows = [
        "sound 1 1",
        "stored 1 1",
        "copier 1 1",
        "copier 2 1",
        "copier 3 1",
    ];
    assert_eq!(table(&yard, "tool run testcaseNumber"), rows);
    assert_eq!(
        ["total", "done"].map(|count| status(&yard)[count].clone()),
        [5, 5]
    );
    let said = yard.run(".", &format!("{RUN} --redo stored")).stderr;
    assert!(said.contains("4 run(s) made, 1 finished before"), "{said}");
    let said = yard.run("out", "contest_combine 30 stored copier").stdout;
    assert!(said.contains("3 combined"), "{said}");

    edit(&yard, "tiltyard.toml", "runs = 3", "runs = 2");
    refused(&yard, RUN, &["`runs` is 2, and run 3 is made already"]);
    edit(&yard, "tiltyard.toml", "'suite'", "'suite'\nruns = 2");
    refused(&yard, RUN, &["these tests are the same in every run"]);
}

#[test]
fn the_repeats_of_a_stored_suite_that_an_earlier_campaign_made_stay_and_count_once() {
    let yard = campaign(&[]);
    yard.write("suite/T.java", TEST);
    edit(&yard, "tiltyard.toml", "runs = 1", "runs = 2");
    append(&yard, "[[tool]]\nname = 'stored'\nsuites = 'suite'\n");
    yard.run(".", RUN);
    let [first, second] = ["G-1_1", "G-1_2"].map(|run| format!("out/results_stored_30/{run}"));
    tiltyard_files::copy(&yard.path(&first), &yard.path(&second)).unwrap();
    let repeat = format!("{second}/metrics/transcript.csv");
    edit(&yard, &repeat, "p.Gauge,1,", "p.Gauge,2,");
    let mut manifest = yard.json("out/manifest.json");
    manifest
        .as_object_mut()
        .unwrap()
        .remove("tool_runs")
        .unwrap();
    yard.write("out/manifest.json", manifest.to_string());

    assert_eq!(status(&yard)["total"], 1);
    yard.run(".", "contest_transcript_single out");
    assert_eq!(yard.rows("results.tmp").len(), 1);
    assert!(
        yard.run(".", RUN)
            .stderr
            .contains("0 run(s) made, 1 finished before")
    );
    assert_eq!(table(&yard, "run"), ["1"]);
    assert!(yard.path(&repeat).exists());
}

#[test]
fn a_new_run_never_gets_the_seed_of_a_renumbered_one() {
    let yard = Yard::new();
    yard.enter("sound");
    let seed =
        |run| yard.json(&format!("sound/results_t_30/G_{run}/generation.json"))["seed"].to_string();
    yard.run("sound", "contest_generate_tests t 2 1 30");
    yard.run("sound", "contest_combine 30 t");
    let moved = seed(1);
    yard.run("sound", "contest_switch_run results_t_30 1 3");
    yard.run("sound", "contest_combine 30 t");
    assert!(!yard.path("sound/results_combined_30/G_1").exists());
    yard.run("sound", "contest_switch_run results_t_30 2 1");
    yard.run("sound", "contest_generate_tests t 4 1 30");
    assert_eq!(seed(3), moved);
    assert_eq!(
        std::collections::BTreeSet::from([1, 2, 3, 4].map(seed)).len(),
        4
    );
}

#[test]
fn a_renumbered_twin_of_a_run_is_not_merged_with_it() {
    let yard = Yard::new();
    yard.enter("sound");
    yard.contest("sound", 30);
    tiltyard_files::copy(&yard.path("sound"), &yard.path("twin")).unwrap();
    yard.run("twin", "contest_switch_run results_sound_30 1 2");
    refused(
        &yard,
        "contest_transcript_single .",
        &["so they are one sample"],
    );
}

#[test]
fn the_steps_refuse_a_changed_tool_but_not_the_users_files_beside_it() {
    let yard = Yard::new();
    yard.enter("sound");
    yard.write("sound/lib/prompt.txt", "one");
    yard.write("sound/state_log.txt", "one");
    yard.write("sound/notes.txt", "old");
    yard.contest("sound", 30);
    yard.run("sound", "contest_transcript_single .");
    yard.run("sound", "contest_score results.tmp .");
    let pass_on = || {
        yard.run("sound", "contest_archive_results -o mine.tgz");
        yard.run("sound", "tiltyard report . -o mine.html --latex paper");
    };
    pass_on();
    yard.run("sound", "contest_generate_tests sound 1 2 30");
    pass_on();
    yard.write("sound/state_log.txt", "two");
    yard.write("sound/notes.txt", "new");
    yard.run("sound", "contest_transcript_single .");
    yard.attempt("sound", "contest_score results.tmp .");
    yard.run("sound", "contest_generate_tests sound 1 3 30");

    yard.write("sound/lib/prompt.txt", "two");
    for line in [
        "contest_generate_tests sound 1 4 30",
        "contest_generate_tests sound 1 1 60",
        "contest_run_benchmark_tool sound G results_sound_30/G_4 4 30",
    ] {
        let said = yard.attempt("sound", line);
        assert!(
            said.stderr.contains("(the files of `./lib` differ)"),
            "{said:?}"
        );
    }
    assert!(!yard.path("sound/results_sound_30/G_4").exists());
    yard.run("sound", "contest_generate_tests renamed 1 4 30");
}

#[test]
fn a_program_outside_its_tools_folder_must_not_change_either() {
    let yard = campaign(&[]);
    for program in ["bin/mygen", "real/mygen"] {
        write_program(&yard, program, "#!/bin/sh\n");
    }
    fs::create_dir(yard.path("linked")).unwrap();
    symlink("../real", yard.path("linked/lib")).unwrap();
    append(
        &yard,
        "[[tool]]\nname = 'found'\nbin_dir = 'bin'\ngenerate = 'mygen'\n",
    );
    append(
        &yard,
        "[[tool]]\nname = 'linked'\ndir = 'linked'\ngenerate = 'sh -c lib/mygen'\n",
    );
    yard.run(".", RUN);
    // A finished tool needs its program no more, and is still held to it.
    fs::remove_file(yard.path("bin/mygen")).unwrap();
    yard.write("real/__pycache__/a.pyc", "");
    yard.run(".", RUN);
    for program in ["bin/mygen", "real/mygen"] {
        write_program(&yard, program, "#!/bin/sh\necho other\n");
    }
    refused(&yard, RUN, &["`found` has changed", "`linked` has changed"]);
}
