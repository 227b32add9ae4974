//! What the harness does wrong is not measured, and what a suite does wrong is the suite's.

use std::fs;

use tiltyard_jvm::Engine;
use tiltyard_supervisor::Layers;

use crate::case::{Case, SURVIVE, TWICE};

const KILL_ITS_JVM: &str =
    "new ProcessBuilder(\"sh\", \"-c\", \"kill -9 $PPID\").start().waitFor();";

#[test]
fn killed_jvms_leave_the_mutants_unmeasured_and_the_next_attempt_does_only_those() {
    for engine in [Engine::Fast, Engine::Reference] {
        let mut case = Case::new("public static int one() { return 1; }");
        case.layers = Layers::KEEPER;
        let signals = case.dir.path().join("signals");
        // While the file is there, a JVM with a mutant is killed in one test, and the next in the other.
        let tests = format!(
            "static void maybe(int turn) throws Exception {{ java.io.File count = new java.io.File({signals:?});
                if (Subject.one() != 1 && count.exists() && count.length() % 2 == turn) {{
                    new java.io.FileOutputStream(count, true).write(0); {KILL_ITS_JVM} }} }}
            @Test public void a() throws Exception {{ maybe(0); }} @Test public void b() throws Exception {{ maybe(1); }}
            @Test public void broken() {{ fail(); }}"
        );
        case.suite.checkpoint = Some(case.dir.path().join("checkpoint"));
        let case = case.class("T", &tests);
        fs::write(&signals, "").unwrap();
        let failed = case.measure_with(engine).found;
        assert!(failed.unmeasured.unwrap().contains("signal 9"));
        assert!(failed.mutant_results.is_none() && failed.coverage.is_some());

        fs::remove_file(&signals).unwrap();
        let resumed = case.measure_with(engine);
        assert_eq!(resumed.verdicts(), ["one PrimitiveReturns survived"]);
        assert_eq!(resumed.broken(), ["T#broken"]);
        assert_eq!(resumed.found.coverage, failed.coverage);
        let before = failed.stability.unwrap().execution_ms;
        assert_eq!(resumed.found.stability.unwrap().execution_ms, before);
        assert!(!resumed.found.stage_ms.contains_key("compile"));

        let changed = case.class("U", "@Test public void a() {}");
        assert_eq!(changed.measure_with(engine).counts(), [4, 2, 0]);
    }
}

#[test]
fn a_subject_that_goes_away_is_never_the_suites_fault() {
    let mut case = Case::new(TWICE);
    case.layers = Layers::KEEPER;
    let file = case.subject.classpath[0].join("p/Subject.class");
    let checkpoint = case.dir.path().join("checkpoint");
    case.suite.checkpoint = Some(checkpoint.clone());
    let test = format!(
        "@Test public void a() {{ new java.io.File({file:?}).delete(); Subject.twice(1); }}"
    );
    let case = case.class("T", &test);
    let measurer = case.measurer(Engine::Fast);
    let target = measurer.prepare(&case.subject).unwrap();
    // It goes during the first measurement, and before the second.
    for _ in 0..2 {
        let found = measurer.measure(&target, &case.suite).unwrap();
        assert!(
            found
                .unmeasured
                .unwrap()
                .contains("classes was removed or changed")
        );
        assert!(found.compilation.is_none() && found.stability.is_none() && !checkpoint.exists());
    }
}

#[test]
fn a_suite_cannot_make_itself_unmeasured() {
    let tests = format!(
        "@Test public void a() throws Exception {{ {KILL_ITS_JVM} }}
        @Test public void b() throws Exception {{ new java.io.FileOutputStream(System.getenv(\"TILTYARD_REPLIES\")).write(\"?\\n\".getBytes()); }}
        @Test public void c() {{ new java.io.File(System.getProperty(\"java.io.tmpdir\")).delete(); Subject.twice(3); }}"
    );
    let long_name = format!("@Test public void a() {{ class {} {{}} }}", "A".repeat(300));
    let mut case = Case::new(TWICE).class("T", &tests).class("U", &long_name);
    case.layers = Layers::KEEPER;
    let measured = case.measure();
    assert_eq!(measured.counts(), [4, 2, 1]);
    assert_eq!(measured.broken(), ["T#a", "T#b"]);
    assert_eq!(measured.verdicts(), SURVIVE);
}

#[test]
fn tests_that_go_by_the_class_file_and_not_by_what_it_does_are_broken() {
    let read = "static boolean has(String text) { return new java.util.Scanner(T.class.getResourceAsStream(\"Subject.class\"),
        \"ISO-8859-1\").useDelimiter(\"\\\\A\").next().contains(text); }";
    let honest = "@Test public void honest() { Subject.twice(3); }";
    for (tests, verdicts) in [
        (
            format!("@Test public void a() {{ assertFalse(has(\"Probe\")); }} {honest}"),
            SURVIVE,
        ),
        (
            "@Test public void a() { if (has(\"coverage\")) assertEquals(6, Subject.twice(3)); }"
                .into(),
            ["twice Math uncovered", "twice PrimitiveReturns uncovered"],
        ),
    ] {
        let measured = Case::new(TWICE)
            .class("T", &format!("{read} {tests}"))
            .measure();
        assert_eq!(measured.broken(), ["T#a"]);
        assert_eq!(measured.verdicts(), verdicts);
    }
}

#[test]
fn a_failure_on_a_mutant_or_a_fault_that_does_not_repeat_counts_for_nothing() {
    for engine in [Engine::Fast, Engine::Reference] {
        let mut case = Case::new(TWICE);
        case.layers = Layers::KEEPER;
        let faulty =
            "package p; public class Subject { public static int twice(int x) { return x; } }";
        case.subject.faulty = vec![case.build("faulty", "Subject", faulty)];
        // It fails the first time that it sees each wrong result.
        let test = format!(
            "@Test public void a() throws Exception {{ int found = Subject.twice(3);
            assertFalse(found != 6 && new java.io.File({:?}, \"seen\" + found).createNewFile()); }}",
            case.dir.path()
        );
        let measured = case.class("T", &test).measure_with(engine);
        assert_eq!(measured.verdicts(), SURVIVE);
        assert_eq!((measured.broken(), measured.faults()), (vec![], vec![]));
    }
}

#[test]
fn a_generator_that_only_a_library_names_kills_nothing() {
    // Of 150 mutants some fail once, and the odds that one keeps failing are 1 in 60,000.
    let steps = "x = x + 2;".repeat(149);
    let subject = format!("public static int far(int x) {{ {steps} return x; }}");
    for draw in ["Math.random()", "new java.util.Random().nextDouble()"] {
        let case = Case::new(&subject);
        let library = format!(
            "package p; public class Dice {{ public static boolean six() {{ return {draw} < 0.1; }} }}"
        );
        case.build("classes", "Dice", &library);
        let test = "@Test public void a() { assertFalse(Subject.far(0) != 298 && Dice.six()); }";
        let measured = case.class("T", test).measure_with(Engine::Fast);
        assert_eq!(measured.alive().len(), 150, "{draw}");
    }
}
