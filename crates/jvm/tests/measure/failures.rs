//! When the harness fails, or a control does, nothing becomes a zero or a kill.

use std::fs;

use tiltyard_jvm::Engine;

use crate::case::{Case, TWICE};

#[test]
fn a_jvm_that_is_killed_leaves_the_mutants_unmeasured_and_the_next_attempt_does_only_those() {
    for engine in [Engine::Fast, Engine::Reference] {
        let mut case = Case::new(TWICE);
        let spell = case.subject.classpath[0].join("../spell");
        let tests = format!(
            "@Test public void a() throws Exception {{ if (Subject.twice(3) != 6 && new java.io.File({spell:?}).exists())
                new ProcessBuilder(\"sh\", \"-c\", \"kill -9 $PPID\").start().waitFor(); }}
            @Test public void broken() {{ fail(); }}"
        );
        case.suite.checkpoint = Some(case.dir.path().join("checkpoint"));
        let case = case.class("T", &tests);
        fs::write(&spell, "").unwrap();
        let failed = case.measure_with(engine).found;
        assert!(failed.unmeasured.unwrap().contains("signal 9"));
        assert!(failed.judgements.is_none() && failed.coverage.is_some());

        fs::remove_file(&spell).unwrap();
        let resumed = case.measure_with(engine);
        assert_eq!(
            resumed.verdicts(),
            ["twice Math survived", "twice PrimitiveReturns survived"]
        );
        assert_eq!(
            (resumed.broken(), &resumed.found.coverage),
            (vec!["T#broken"], &failed.coverage)
        );
        let [before, after] = [&failed.stability, &resumed.found.stability]
            .map(|found| found.as_ref().unwrap().execution_ms);
        assert_eq!(before, after);
        assert!(!resumed.found.stage_ms.contains_key("compile"));

        let changed = case
            .class("U", "@Test public void a() {}")
            .measure_with(engine);
        assert_eq!(changed.counts(), [3, 2, 0]);
    }
}

/// A test that reads the class file in the mutants' place, which has `marker` only in one version.
fn reading(marker: &str, body: &str) -> Case {
    let test = format!(
        "@Test public void a() throws Exception {{
        java.io.InputStream in = T.class.getResourceAsStream(\"Subject.class\");
        boolean marked = new java.util.Scanner(in, \"ISO-8859-1\").useDelimiter(\"\\\\A\").next().contains(\"{marker}\"); {body} }}"
    );
    Case::new(TWICE).class("T", &test)
}

#[test]
fn tests_that_never_meet_the_mutants_are_caught_by_the_positive_control() {
    let case = reading("coverage", "if (marked) Subject.twice(3);");
    for engine in [Engine::Fast, Engine::Reference] {
        let found = case.measure_with(engine).found;
        assert!(found.unmeasured.unwrap().contains("do not meet the class"));
        assert!(found.coverage.is_some() && found.judgements.is_none());
    }
}

#[test]
fn tests_that_fail_on_the_unmutated_class_in_a_mutants_place_kill_nothing() {
    let test = "@Test public void a() { Subject.twice(3);
        assertFalse(T.class.getResource(\"Subject.class\").getPath().contains(\"/slot/\") && !measuringCoverage()); }
        boolean measuringCoverage() { return new java.util.Scanner(T.class.getResourceAsStream(\"Subject.class\"), \"ISO-8859-1\")
            .useDelimiter(\"\\\\A\").next().contains(\"coverage\"); }";
    let case = Case::new(TWICE).class("T", test);
    for engine in [Engine::Fast, Engine::Reference] {
        let found = case.measure_with(engine).found;
        assert_eq!(found.engine, Engine::Reference);
        assert!(
            found
                .unmeasured
                .unwrap()
                .contains("with the unmutated class in a mutant's place")
        );
        assert!(found.coverage.is_some() && found.judgements.is_none());
    }
}
