//! JUGE's workflow, under the names of its scripts.

use std::os::unix::fs::symlink;

use crate::test_dir::{Output, TestDir, succeed};

/// Runs a shell script in a subfolder, with JUGE's names on the PATH.
fn shell(dir: &TestDir, folder: &str, script: &str) -> Output {
    dir.run(".", "tiltyard link-scripts scripts");
    let script = format!("PATH=\"{}:$PATH\"\n{script}", dir.path("scripts"));
    succeed(&mut dir.shell(folder, &script))
}

#[test]
fn juges_documented_workflow_runs_under_its_names() {
    let dir = TestDir::new();
    dir.add_tool("good");
    let script = "contest_generate_tests.sh good 2 1 30 --oversubscribe
        contest_compute_metrics.sh results_good_30
        contest_generate_tests.sh good 1 3 30 --oversubscribe
        clean4metrics.sh
        contest_compute_metrics.sh results_good_30
        contest_switch_run.sh results_good_30 3 7
        cd ..
        taresults.sh
        contest_transcript_single.sh .
        score.sh results.tmp scores
        mkdir .unpacked && cd .unpacked && tar xzf ../transcripts.tar.gz
        contest_transcript_single.sh .";
    let output = shell(&dir, "good", script).stdout;
    for line in [
        "2 measured, 0 finished",
        "metrics of 2 run(s)",
        "3 measured, 0 finished",
        "3 transcript(s)",
    ] {
        assert!(output.contains(line), "{line}: {output}");
    }
    assert_eq!(
        dir.table("results.tmp", "run status mutantsKilled"),
        ["1 ok 2", "2 ok 2", "7 ok 2"]
    );
    assert_eq!(dir.read(".unpacked/results.tmp"), dir.read("results.tmp"));
    assert_eq!(
        dir.json("scores/output/scores.json")["tools"][0]["tool"],
        "good"
    );

    let output = dir.try_run("good", "contest_switch_run results_good_30 1 2");
    output.assert_refused(&["G_2: it exists already"]);
    dir.remove("scripts/score.sh");
    dir.write("scripts/score.sh", "mine");
    assert_eq!(
        dir.try_run(".", "tiltyard link-scripts scripts").code,
        Some(1)
    );
    assert_eq!(dir.read("scripts/score.sh"), "mine");
}

#[test]
fn cleaning_removes_nothing_but_the_metrics_of_runs() {
    let dir = TestDir::new();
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
        dir.write(file, "");
    }
    for (target, link) in [
        ("outside", "G_1/metrics/link"),
        ("outside/metrics", "G_2/metrics"),
        ("outside", "G_3"),
    ] {
        symlink(dir.path(target), dir.path("all/results_t_1").join(link)).unwrap();
    }
    dir.run(".", "contest_clean_metrics all")
        .assert_stdout("of 1 run(s)");
    assert!(!dir.path("all/results_t_1/G_1/metrics").exists());
    for file in spared {
        assert!(dir.path(file).exists(), "{file}");
    }
}

#[test]
fn a_single_run_takes_the_tools_folder_as_juges_scripts_pass_it() {
    let dir = TestDir::new();
    dir.add_tool("good");
    let script = "mkdir -p results_good_30/G_2
        contest_run_benchmark_tool.sh good G . 2 30 --only-generate-tests --oversubscribe
        mv results_good_30 moved
        contest_run_benchmark_tool.sh good G . 2 30 --only-compute-metrics moved/G_2/temp/testcases
        mv moved results_good_30
        cd ..
        contest_run_benchmark_tool.sh good G good 3 30 --oversubscribe
        contest_transcript_single.sh .";
    shell(&dir, "good", script);
    let mut rows = dir.table("results.tmp", "run ending uncompilableNumber");
    rows.sort();
    assert_eq!(rows, ["2 ok 0", "3 ok 0"]);
}

#[test]
fn single_runs_whose_tests_have_one_name_are_combined() {
    let dir = TestDir::new();
    dir.add_tool("good");
    let test = "public class GaugeTest { @org.junit.Test public void t() { org.junit.Assert.assertEquals(4, p.Gauge.clamp(4)); } }";
    dir.write("theirs/GaugeTest.java", test);
    let script = "contest_run_benchmark_tool.sh
        contest_run_benchmark_tool.sh good G results_good_30/G_1 1 30 --only-generate-tests --oversubscribe
        cd ..
        contest_run_benchmark_tool.sh other G results_other_30/G_1 1 30 --only-compute-metrics theirs
        combined_analysis.sh 30 good other
        contest_compute_metrics.sh results_combined_30
        contest_transcript_single.sh .";
    assert!(
        shell(&dir, "good", script)
            .stdout
            .starts_with("G\tp.Gauge\n")
    );
    assert_eq!(
        dir.table(
            "results.tmp",
            "tool testcaseNumber uncompilableNumber mutantsKilled"
        ),
        ["good ? ? ?", "combined 2 0 4", "other 1 0 2"]
    );
    let output = dir.try_run("good", "contest_run_benchmark_tool good G ../theirs 1 30");
    output.assert_stderr("it holds other files");
    assert_eq!(dir.read("theirs/GaugeTest.java"), test);
    let output = dir.try_run(".", "contest_combine 30 goood other");
    output.assert_stderr("the nearest is results_good_30");
}
