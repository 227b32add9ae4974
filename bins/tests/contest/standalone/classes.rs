//! A folder of tests against a folder of classes.

use super::counts;
use crate::test_dir::{TestDir, junit_test};

const MEASURE: &str = "tiltyard measure --bin subject/classes --tests tests";

#[test]
fn tests_are_counted_by_their_fate_and_a_second_call_does_only_what_changed() {
    let dir = TestDir::new();
    dir.write(
        "tests/A.java",
        "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;
        @TestMethodOrder(MethodOrderer.MethodName.class) class A { static boolean hasRun;
          @Test void a() { hasRun = true; assertEquals(6, p.Gauge.twice(3)); }
          @Test void passesAlone() { assertFalse(hasRun); }
          @Test void wrong() { fail(\"<b>no</b>\"); }
          @Test void unknown() { p.Gauge.thrice(3); } }",
    );
    dir.write("tests/B.java", junit_test("B", "p.Gauge.clamp(5) >= 0"));
    let first = dir.run(".", &format!("{MEASURE} --json --audit 1"));
    assert_eq!(
        counts(&first),
        ["p.Gauge tests 5 4 2 1 lines 3/5 mutants 2/5/5"]
    );
    first.assert_stderr("1 verdicts of 1 runs judged again, 0 differ");

    let second = dir.run(".", MEASURE);
    second.assert_stderr("1 suite(s) had not changed");
    for text in [
        "A.java:6: dropped unknown: cannot find symbol",
        "Tests that always fail (1):\n  A#wrong: ",
        "Flaky tests (1):\n  A#passesAlone: ",
        "Gauge.java:13: clamp: replaced int return with 0",
        "5 tests: 2 pass, 1 do not compile, 1 always fail, 1 flaky; 1 repair",
    ] {
        second.assert_stdout(text);
    }
    let page = dir.read("tiltyard-measure/report.html");
    assert!(page.contains("The tests kill 2 of 5 mutants") && page.contains("&lt;b&gt;no"));

    dir.write("tests/B.java", junit_test("B", "p.Gauge.clamp(5) == 5"));
    let third = dir.run(".", &format!("{MEASURE} --json"));
    third.assert_stderr("of which 2 were killed by tests that have not changed");
    assert_eq!(
        counts(&third),
        ["p.Gauge tests 5 4 2 1 lines 3/5 mutants 4/5/5"]
    );

    dir.write("tests/B.java", junit_test("B", "p.Gauge.clamp(5) >= 0"));
    let strict = dir.run(
        ".",
        &format!("{MEASURE} --json --no-salvage --skip-mutation"),
    );
    assert_eq!(
        counts(&strict),
        ["p.Gauge tests 5 1 1 0 lines 2/5 mutants null/null/null"]
    );
}

#[test]
fn bad_input_gets_a_message_and_no_row_of_zeros() {
    let dir = TestDir::new();
    dir.refuses(
        "tiltyard measure",
        &["it has no pom.xml and no build.gradle"],
    );
    dir.write("tests/notes.txt", "");
    dir.refuses(MEASURE, &["there is no test in", "--tests"]);
    dir.write("tests/Helper.java", "class Helper {}");
    dir.refuses(
        &format!("{MEASURE} --skip-mutation"),
        &["there is no test in"],
    );
    dir.refuses(
        &format!("{MEASURE} --class q.Guage"),
        &["no class with code matches `q.Guage`; the nearest is p.Gauge"],
    );
    dir.refuses(
        "tiltyard measure --bin subject/classes --tests test",
        &["test does not exist; the nearest is"],
    );
    dir.write("mine/report.html", "mine");
    dir.refuses(&format!("{MEASURE} --out mine"), &["name another --out"]);
    assert!(!dir.path("tiltyard-measure").exists());
}
