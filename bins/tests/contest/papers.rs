//! A study of stored suites: the table for its paper, and the folder for its reviewers.

use crate::drivers::campaign;
use crate::test_dir::{RUN, TestDir, junit_test};

const DEPENDENCY: &str = "commons-codec:commons-codec:1.17.0";

/// `llm` has two tests that pass, one that fails and one that does not compile. `silent` has none.
fn study(measure: &str) -> TestDir {
    let tools = format!(
        "src = 'subject/src'\n[measure]\n{measure}
        [[tool]]\nname = 'llm'\nsuites = 'llm'\ndependencies = '{DEPENDENCY}'
        [[tool]]\nname = 'silent'\nsuites = 'silent'"
    );
    let dir = campaign(1, &tools);
    dir.copy_fixture("subject/p/Gauge.java", "subject/src/p/Gauge.java");
    dir.write("silent/notes.txt", "");
    dir.write(
        "llm/A.java",
        junit_test(
            "A",
            "p.Gauge.twice(3) == org.apache.commons.codec.Charsets.UTF_8.name().length() + 1",
        ),
    );
    dir.write(
        "llm/B.java",
        "import org.junit.*; public class B { @Test public void reaches() { p.Gauge.clamp(5); }
        @Test public void fails() { Assert.fail(); } @Test public void unknown() { no(); } }",
    );
    dir
}

#[test]
fn the_summary_has_each_rate_and_the_moved_folder_is_audited_without_its_subject() {
    let dir = study("salvage = true");
    let output = dir.run(".", RUN);
    output.assert_stdout("llm          75.0    50.0     60.0        50.0        40.0        40.0");
    assert_eq!(
        dir.read("out/output/summary.csv"),
        "tool,budget,classes,runs,compile_rate,pass_rate,line_coverage,branch_coverage,mutation_score,test_strength,\
         tests,uncompilable_tests,failing_tests,flaky_tests\n\
         llm,1,1,1,75.0000,50.0000,60.0000,50.0000,40.0000,40.0000,4,1,1,0\n\
         silent,1,1,1,NA,NA,0.0000,0.0000,0.0000,NA,0,0,0,0\n"
    );
    dir.run(".", "tiltyard report out --latex paper");
    assert!(
        dir.read("paper/summary.tex")
            .contains("\nllm & 75.0 & 50.0 & 60.0")
    );
    assert!(
        dir.read("paper/summary-by-class.tex")
            .contains("1 Gauge & llm, 1 s & 75.0")
    );
    dir.edit("tiltyard.toml", "salvage = true", "");
    dir.refuses(RUN, &["`salvage` was true, and is false"]);

    // The library's path is made one that this machine does not have, as on a reviewer's.
    let record = "results_llm_1/G-1_1/generation.json";
    let library = dir.json(&format!("out/{record}"))["extra_classpath"][0]
        .as_str()
        .unwrap()
        .to_owned();
    let gone = library.replace("/resolved/", "/gone/");
    let moved = TestDir::empty();
    moved.copy(dir.path("out").as_str(), "package");
    moved.edit(&format!("package/{record}"), &library, &gone);
    let copy = |original: &str| {
        tiltyard_results::kept_inputs::place(&moved.path("package"), original.into())
    };
    std::fs::rename(
        copy(&library).with_file_name(""),
        copy(&gone).with_file_name(""),
    )
    .unwrap();
    dir.remove("subject/src");
    std::fs::rename(dir.path("subject"), moved.path("elsewhere")).unwrap();
    let audit = "tiltyard audit package --sample 2";
    moved
        .run(".", audit)
        .assert_stdout("4 verdicts of 2 runs judged again, 0 differ");
    moved.run(
        ".",
        "tiltyard export package --tool llm --format stryker -o report.json",
    );
    assert!(moved.read("report.json").contains("return x + x;"));

    // Without the copies it is a folder as release 0.1.0 left it.
    moved.remove("package/.inputs");
    moved.refuses(audit, &["subject/classes does not exist", "--campaign"]);
    moved.copy("elsewhere", "subject");
    moved.copy_fixture("subject/p/Gauge.java", "subject/src/p/Gauge.java");
    moved.edit(
        "package/results_llm_1/G-1_1/metrics/mutants.csv",
        "subtraction,killed",
        "subtraction,survived",
    );
    let output = moved.try_run(".", "tiltyard audit package --sample 5");
    assert_eq!(output.code, Some(1));
    output.assert_stdout("is recorded as survived, and the reference engine says killed");
    output.assert_stdout("10 verdicts of 2 runs judged again, 1 differ");
}

#[test]
fn without_mutants_and_salvage_the_tools_are_ranked_by_coverage_of_whole_files() {
    let dir = study("skip_mutation = true");
    let output = dir.run(".", RUN);
    output.assert_stderr("measured without mutants, so the scores count none");
    output.assert_stdout("weights: lines 1, conditions 2, mutants 0");
    let names = "tool compile_rate line_coverage mutation_score";
    let mut rows = dir.table("out/output/summary.csv", names);
    rows.sort();
    assert_eq!(rows, ["llm 25.0000 20.0000 NA", "silent NA 0.0000 NA"]);
}
