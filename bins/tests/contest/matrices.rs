//! Muteria's matrices.

use std::process::Command;

use crate::test_dir::{TestDir, fields, output_of, skip};

const TESTS: &str = "public class Extra {
    @org.junit.Test public void low() { org.junit.Assert.assertEquals(0, p.Gauge.clamp(-1)); }
    @org.junit.Test public void lower() { org.junit.Assert.assertEquals(0, p.Gauge.clamp(-2)); }
    @org.junit.Test public void wrong() { org.junit.Assert.assertEquals(0, p.Gauge.clamp(1)); } }";
const OTHER_TESTS: &str = "public class Extra {
    @org.junit.Test public void high() { org.junit.Assert.assertEquals(1, p.Gauge.clamp(1)); } }";

/// As Muteria reads a matrix, and counts its coverage.
const PANDAS: &str = "import sys, pandas
for file in sys.argv[1:]:
    frame = pandas.read_csv(file, sep=' ', index_col=False).set_index('MUTERIA_MATRIX_KEY_COL')
    assert all(kind == 'int64' for kind in frame.dtypes), frame.dtypes
    print(frame.shape, int((frame > 0).any(axis=1).sum()))";

/// The tools `a` and `b`, each with one suite; only `a` has a full matrix.
fn measured() -> TestDir {
    let dir = TestDir::new();
    dir.add_tool("good");
    for (tool, tests, flag) in [("a", TESTS, " --full-matrix"), ("b", OTHER_TESTS, "")] {
        dir.run("good", &format!("contest_generate_tests {tool} 1 1 1"));
        let results = format!("results_{tool}_1");
        dir.write(
            &format!("good/{results}/G_1/temp/testcases/Extra.java"),
            tests,
        );
        dir.run("good", &format!("contest_compute_metrics {results}{flag}"));
    }
    dir
}

#[test]
fn the_matrices_say_what_is_known_of_each_test_and_agree_with_the_transcript() {
    let dir = measured();
    let output = dir.run(".", "tiltyard matrix good");
    assert!(output.stderr.contains("1 run(s)") && output.stderr.contains("--full-matrix"));
    let matrix = |name: &str| dir.read(&format!("good/matrices/G/{name}.csv"));
    let header = "MUTERIA_MATRIX_KEY_COL a:Extra#low a:Extra#lower a:Extra#wrong a:GaugeTest#test b:Extra#high b:GaugeTest#test\n";
    assert_eq!(
        matrix("PASSFAIL"),
        format!("{header}fault_revealed 0 0 1 0 0 0\n")
    );
    let lines = "jacoco:p.Gauge:4 0 0 -1 0 0 0\njacoco:p.Gauge:6 0 0 -1 1 -1 -1\njacoco:p.Gauge:10 1 1 -1 0 -1 -1\n\
        jacoco:p.Gauge:11 1 1 -1 0 0 0\njacoco:p.Gauge:13 0 0 -1 0 -1 -1\n";
    assert_eq!(matrix("STATEMENT_COVERAGE"), format!("{header}{lines}"));
    let kills = "pit:1 0 0 -1 1 -1 1\npit:2 0 0 -1 1 -1 1\npit:3 0 0 -1 0 0 0\npit:4 1 1 -1 0 1 -1\npit:5 0 0 -1 0 1 -1\n";
    assert_eq!(matrix("STRONG_MUTATION"), format!("{header}{kills}"));
    // Each suite takes one of the two branches.
    let statistics = dir.json("good/matrices/G/main_stats.json");
    let coverage = |name: &str| statistics["CRITERIA"][name]["coverage"].to_string();
    assert_eq!(
        ["BRANCH_COVERAGE", "STATEMENT_COVERAGE", "STRONG_MUTATION"].map(coverage),
        ["\"100.00\"", "\"80.00\"", "\"80.00\""]
    );
    assert_eq!(statistics["NUMBER OF TESTCASES"], 6);

    // A second run's tests have the same names.
    dir.run("good", "contest_generate_tests b 1 2 1");
    let output = dir.run(".", "tiltyard matrix good");
    output.assert_stderr("G_2, are left out");
    dir.run("good", "contest_compute_metrics results_b_1");
    dir.run(".", "tiltyard matrix good");
    assert!(matrix("PASSFAIL").contains(" b:1s/1/GaugeTest#test b:1s/2/GaugeTest#test\n"));
    assert_eq!(
        dir.try_run(".", "tiltyard matrix good --run 3").code,
        Some(1)
    );

    let alone = "good/results_a_1";
    assert_eq!(dir.run(".", &format!("tiltyard matrix {alone}")).stderr, "");
    let row = dir
        .rows(&format!("{alone}/G_1/metrics/transcript.csv"))
        .remove(0);
    let python = |script| {
        let mut python = Command::new("python3");
        python
            .args(["-c", script])
            .current_dir(dir.path(alone).join("matrices/G"));
        python
    };
    if !python("import pandas")
        .output()
        .is_ok_and(|it| it.status.success())
    {
        return skip("pandas");
    }
    let expected = [
        ("STATEMENT_COVERAGE.csv", "linesTotal", "linesCovered"),
        ("MUTANT_COVERAGE.csv", "mutantsTotal", "mutantsCovered"),
        ("STRONG_MUTATION.csv", "mutantsTotal", "mutantsKilled"),
    ];
    let output = output_of(python(PANDAS).args(expected.map(|(file, ..)| file)));
    let tests = fields(&row, "testcaseNumber");
    let lines = expected.map(|(_, total, met)| format!("({}, {tests}) {}\n", row[total], row[met]));
    assert_eq!(output.stdout, lines.concat(), "{output:?}");
}
