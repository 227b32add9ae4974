//! The settings that change what is measured, and real faults.

use std::collections::BTreeSet;

use tiltyard_jvm::{ClassUnderTest, CoverageRequest, Engine, Isolation, MutantSample, TestRecord};

use crate::case::{Case, TWICE, fetch};

#[test]
fn a_full_matrix_has_every_killer_even_after_a_loop_or_an_exit() {
    let subject = format!(
        "{TWICE}\npublic static void spin(boolean go) {{ if (go) {{ for (;;) {{}} }} }}
        public static void quit(boolean go) {{ if (go) {{ Runtime.getRuntime().halt(0); }} }}"
    );
    let tests = "@Test public void a() { assertEquals(6, Subject.twice(3)); Subject.spin(false); }
        @Test public void b() { Subject.twice(3); Subject.quit(false); }
        @Test public void c() { assertEquals(4, Subject.twice(2)); Subject.quit(false); Subject.spin(false); }";
    let mut case = Case::new(&subject).class("T", tests);
    case.settings.full_matrix = true;
    let measured = case.measure();
    assert_eq!(measured.killers(), ["a c", "a c", "a c", "b c", ""]);
    let reached = |test: TestRecord| Vec::from_iter(test.trace.unwrap().mutants);
    assert_eq!(
        Vec::from_iter(measured.found.tests.unwrap().into_iter().map(reached)),
        [vec![1, 2, 3], vec![1, 2, 4], vec![1, 2, 3, 4]]
    );
}

#[test]
fn a_full_matrix_says_what_each_test_covers_with_its_classs_set_up() {
    let subject = "public static void early() {}\npublic static void pick(boolean left) {\nif (left)\nearly(); }\npublic static void never() {}";
    let first = "@BeforeClass public static void up() { Subject.early(); }
        @Test public void a() {} @Test public void b() { Subject.pick(false); }
        @Test public void broken() { Subject.never(); fail(); }";
    let second = "@Test public void a() {} @Test public void b() { Subject.pick(true); }";
    let mut case = Case::new(subject).class("T", first).class("U", second);
    case.settings.full_matrix = true;
    let found = case.measure_with(Engine::Fast).found;
    let describe = |test: TestRecord| match test.trace {
        Some(trace) => format!("{} {:?} {:?}", test.name, trace.lines, trace.methods),
        None => format!("{} {:?}", test.name, test.standing),
    };
    assert_eq!(
        Vec::from_iter(found.tests.unwrap().into_iter().map(describe)),
        [
            r#"p.T#a {2} {"early()V"}"#,
            r#"p.T#b {2, 4, 5} {"early()V", "pick(Z)V"}"#,
            "p.T#broken Fails",
            "p.U#a {} {}",
            r#"p.U#b {2, 4, 5} {"early()V", "pick(Z)V"}"#,
        ]
    );
    let coverage = found.coverage.unwrap();
    assert_eq!(coverage.missed_lines, [1, 6]);
    assert_eq!(coverage.missed_methods, ["<init>()V", "never()V"]);
}

#[test]
fn the_branches_of_two_suites_unite_to_those_of_both() {
    let subject = "public static int n; public static void go(String s, int x) {
        switch (s) { case \"a\": n = 1; break; case \"b\": n = 2; break; case \"c\": n = 3; break; default: n = 4; }
        switch (x) { case 1: case 2: case 3: n++; case 5: n--; break; case 4: n = 0; default: }
        try { n = 10 / x; } finally { if (s.equals(\"a\")) n = 7; } }";
    let mut case = Case::new(subject);
    case.settings.skip_mutation = true;
    let left = "Subject.go(\"a\", 1); Subject.go(\"x\", 5);";
    let right =
        "Subject.go(\"b\", 4); try { Subject.go(\"a\", 0); } catch (ArithmeticException e) {}";
    let mut branches = Vec::new();
    for calls in [left, right, &format!("{left} {right}")] {
        case = case.class("T", &format!("@Test public void a() {{ {calls} }}"));
        let coverage = case.measure_with(Engine::Fast).found.coverage.unwrap();
        branches.push(BTreeSet::from_iter(coverage.covered_branches.unwrap()));
    }
    assert_eq!(&branches[0] | &branches[1], branches[2]);
    assert!(!branches[0].is_disjoint(&branches[1]) && branches[0] != branches[2]);
}

#[test]
fn a_sample_depends_on_its_seed_alone_and_keeps_the_mutants_numbers() {
    let subject: String = (0..10)
        .map(|n| format!("public static int m{n}(int x) {{ return x + x; }}\n"))
        .collect();
    let mut case = Case::new(&subject).class(
        "T",
        "@Test public void a() { assertEquals(6, Subject.m3(3)); Subject.m4(1); }",
    );
    let all = case.measure_with(Engine::Fast);
    let mut ids = |seed| {
        case.settings.mutant_sample = Some(MutantSample::new(6, seed));
        let some = case.measure_with(Engine::Fast);
        let ids: Vec<_> = some.mutants.iter().map(|mutant| mutant.id).collect();
        assert_eq!(
            some.verdicts(),
            Vec::from_iter(ids.iter().map(|id| all.verdicts()[id - 1].clone()))
        );
        ids
    };
    let first = ids(1);
    let second = ids(2);
    assert_eq!((first.len(), &first), (6, &ids(1)));
    assert_ne!(first, second);
}

#[test]
fn nested_classes_count_only_when_asked_for() {
    let subject = "public static class Inner {\npublic static int one() { return 1; } }
        public static Runnable task() { return new Runnable() { public void run() {} }; }";
    let mut case = Case::new(subject).class(
        "T",
        "@Test public void a() { assertEquals(1, Subject.Inner.one()); }",
    );
    let outer = case.measure();
    assert_eq!(outer.verdicts(), ["task NullReturnVals uncovered"]);
    assert_eq!(
        outer
            .found
            .coverage
            .map(|found| (found.lines_total, found.covered_lines)),
        Some((2, vec![]))
    );
    case.settings.nested = true;
    let all = case.measure();
    assert_eq!(
        all.verdicts(),
        [
            "task NullReturnVals uncovered",
            "$Inner.one PrimitiveReturns killed"
        ]
    );
    // The anonymous class shares its line with its method.
    assert_eq!(
        all.found
            .coverage
            .map(|found| (found.lines_total, found.covered_lines)),
        Some((4, vec![3]))
    );
}

#[test]
fn every_operator_of_pit_gives_the_reference_engines_verdicts() {
    let subject =
        "int field = 2; public int pick(int x) { switch (x) { case 1: return field; default: } 
        return x > 2 ? Math.abs(x) + new StringBuilder(\"a\").length() : -x; }";
    let test = "@Test public void a() { assertEquals(2, new Subject().pick(1)); assertEquals(4, new Subject().pick(3)); }";
    let mut case = Case::new(subject).class("T", test);
    case.settings.operators = vec!["ALL".into()];
    let measured = case.measure();
    assert!(measured.mutants.len() > 15 && measured.alive().len() > 1);
    assert_eq!(
        measured.isolations(),
        [Isolation::LateFork, Isolation::Fork]
    );

    case.settings.operators = vec!["MATHS".into()];
    let refusal = case
        .measurer(Engine::Fast)
        .prepare(&case.subject)
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("no operator MATHS") && refusal.contains("MATH,"),
        "{refusal}"
    );
}

#[test]
fn a_test_finds_a_bug_that_commons_lang_fixed_between_two_releases() {
    // Before 3.1, `createNumber` knew hexadecimal numbers only by a lower-case x.
    let tests = "@Test public void lower() { assertEquals(31, org.apache.commons.lang3.math.NumberUtils.createNumber(\"0x1F\")); }
        @Test public void upper() { assertEquals(31, org.apache.commons.lang3.math.NumberUtils.createNumber(\"0X1F\")); }
        @Test public void broken() { fail(); }";
    let mut case = Case::new(TWICE).class("T", tests);
    let fixed = fetch(&["org.apache.commons:commons-lang3:3.1"]);
    case.subject = ClassUnderTest::new("org.apache.commons.lang3.math.NumberUtils", fixed);
    case.subject.faulty = fetch(&["org.apache.commons:commons-lang3:3.0.1"]);
    case.settings.skip_mutation = true;
    let measured = case.measure();
    assert_eq!(measured.broken(), ["T#broken"]);
    assert_eq!(measured.faults(), ["T#upper"]);
    assert!(measured.found.mutant_results.is_none());
}

#[test]
fn a_fault_that_hangs_or_exits_hides_no_other_test() {
    let tests = "@Test public void a() { Subject.twice(1); } @Test public void b() { Subject.twice(2); }
        @Test public void c() { assertEquals(6, Subject.twice(3)); } @Test public void d() { Subject.twice(4); }";
    let mut case = Case::new(TWICE).class("T", tests);
    let faulty = "package p; public class Subject { public static int twice(int x) {
        if (x == 1) System.exit(0); while (x == 2) {} return x; } }";
    case.subject.faulty = vec![case.build("faulty", "Subject", faulty)];
    assert_eq!(case.measure().faults(), ["T#a", "T#b", "T#c"]);
}

#[test]
fn coverage_alone_is_counted_by_file_and_includes_tests_that_exit() {
    let tests = "@Test public void a() { Subject.twice(1); System.exit(0); } @Test public void b() { Other.b(); }";
    let case = Case::new(TWICE).class("T", tests);
    let other = "package p; class Other {\nstatic void a() {}\nstatic void b() {} }";
    case.build("classes", "Other", other);
    let files = vec![vec!["p.Subject".into()], vec!["p.Other".into()]];
    let request = CoverageRequest::new(case.subject.clone(), files);
    let measurer = case.measurer(Engine::Fast);
    let covered = measurer.cover(&request, &case.suite).unwrap();
    assert_eq!(covered.failures.len(), 1);
    assert_eq!(covered.files[0].covered, [2]);
    assert_eq!(covered.files[1].covered, [3]);
}
