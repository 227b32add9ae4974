//! JUGE's workflow, under the names of its scripts.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::yard::{Said, Yard, fields, hear};

/// Runs a shell script in a folder of the yard, with JUGE's names on the PATH.
fn shell(yard: &Yard, dir: &str, script: &str) -> Said {
    yard.run(".", "tiltyard link-scripts scripts");
    let path = format!(
        "{}:{}",
        yard.path("scripts"),
        std::env::var("PATH").unwrap()
    );
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", script])
        .current_dir(yard.path(dir))
        .env("PATH", path);
    let said = hear(shell.env("TILTYARD_BENCHMARKS", yard.path("benchmarks.list")));
    assert_eq!(said.code, Some(0), "{said:?}");
    said
}

fn table(yard: &Yard, file: &str, names: &str) -> Vec<String> {
    yard.rows(file)
        .iter()
        .map(|row| fields(row, names))
        .collect()
}

#[test]
fn juges_documented_workflow_runs_under_its_names() {
    let yard = Yard::new();
    yard.enter("sound");
    let script = "contest_generate_tests.sh sound 2 1 30 --oversubscribe
        contest_compute_metrics.sh results_sound_30
        contest_generate_tests.sh sound 1 3 30 --oversubscribe
        clean4metrics.sh
        contest_compute_metrics.sh results_sound_30
        contest_switch_run.sh results_sound_30 3 7
        cd ..
        taresults.sh
        contest_transcript_single.sh .
        score.sh results.tmp scores
        mkdir .unpacked && cd .unpacked && tar xzf ../transcripts.tar.gz
        contest_transcript_single.sh .";
    let said = shell(&yard, "sound", script).stdout;
    for line in [
        "2 measured, 0 finished",
        "metrics of 2 run(s)",
        "3 measured, 0 finished",
        "3 transcript(s)",
    ] {
        assert!(said.contains(line), "{line}: {said}");
    }
    assert_eq!(
        table(&yard, "results.tmp", "run status mutantsKilled"),
        ["1 ok 2", "2 ok 2", "7 ok 2"]
    );
    assert_eq!(yard.read(".unpacked/results.tmp"), yard.read("results.tmp"));
    assert_eq!(
        yard.json("scores/output/scores.json")["tools"][0]["tool"],
        "sound"
    );

    let said = yard.attempt("sound", "contest_switch_run results_sound_30 1 2");
    assert!(
        said.code == Some(1) && said.stderr.contains("G_2: it exists already"),
        "{said:?}"
    );
    fs::remove_file(yard.path("scripts/score.sh")).unwrap();
    yard.write("scripts/score.sh", "mine");
    assert_eq!(
        yard.attempt(".", "tiltyard link-scripts scripts").code,
        Some(1)
    );
    assert_eq!(yard.read("scripts/score.sh"), "mine");
}

#[test]
fn cleaning_removes_nothing_but_the_metrics_of_runs() {
    let yard = Yard::new();
    let spared = [
        "all/metrics/a",
        "all/project/v_1/metrics/a",
        "all/results_t_1/metrics/a",
        "all/results_t_1/notes/metrics/a",
        "all/results_t_1/G_1/temp/testcases/metrics/a",
        "all/results_t_1/G_1/written/results_t_1/G_1/metrics/a",
        "all/results_t_1/G_2/log.txt",
        "outside/metrics/a",
    ];
    for file in spared.into_iter().chain(["all/results_t_1/G_1/metrics/a"]) {
        yard.write(file, "");
    }
    for (target, link) in [
        ("outside", "G_1/metrics/link"),
        ("outside/metrics", "G_2/metrics"),
        ("outside", "G_3"),
    ] {
        symlink(yard.path(target), yard.path("all/results_t_1").join(link)).unwrap();
    }
    assert!(
        yard.run(".", "contest_clean_metrics all")
            .stdout
            .contains("of 1 run(s)")
    );
    assert!(!yard.path("all/results_t_1/G_1/metrics").exists());
    for file in spared {
        assert!(yard.path(file).exists(), "{file}");
    }
}

#[test]
fn single_runs_whose_tests_have_one_name_are_combined() {
    let yard = Yard::new();
    yard.enter("sound");
    let test = "public class GaugeTest { @org.junit.Test public void t() { org.junit.Assert.assertEquals(4, p.Gauge.clamp(4)); } }";
    yard.write("theirs/GaugeTest.java", test);
    let script = "contest_run_benchmark_tool.sh
        contest_run_benchmark_tool.sh sound G results_sound_30/G_1 1 30 --only-generate-tests --oversubscribe
        cd ..
        contest_run_benchmark_tool.sh other G results_other_30/G_1 1 30 --only-compute-metrics theirs
        combined_analysis.sh 30 sound other
        contest_compute_metrics.sh results_combined_30
        contest_transcript_single.sh .";
    assert!(
        shell(&yard, "sound", script)
            .stdout
            .starts_with("G\tp.Gauge\n")
    );
    assert_eq!(
        table(
            &yard,
            "results.tmp",
            "tool testcaseNumber uncompilableNumber mutantsKilled"
        ),
        ["combined 2 0 4", "other 1 0 2", "sound ? ? ?"]
    );
    let said = yard.attempt("sound", "contest_run_benchmark_tool sound G ../theirs 1 30");
    assert!(said.stderr.contains("it holds other files"), "{said:?}");
    assert_eq!(yard.read("theirs/GaugeTest.java"), test);
    let said = yard.attempt(".", "contest_combine 30 sond other");
    assert!(
        said.stderr.contains("the nearest is results_sound_30"),
        "{said:?}"
    );
}
