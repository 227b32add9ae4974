//! Which files and tests count.

use crate::case::{Case, IMPORTS, TWICE};

const KILLS: &str = "@Test public void kills() { assertEquals(6, Subject.twice(3)); }";

#[test]
fn an_empty_suite_has_totals_and_nothing_covered() {
    let measured = Case::new(TWICE).measure();
    assert_eq!(measured.counts(), [0, 0, 0]);
    let coverage = measured.found.coverage.as_ref().unwrap();
    assert_eq!((coverage.lines_total, coverage.covered_lines.len()), (2, 0));
    assert_eq!(
        measured.verdicts(),
        ["twice Math uncovered", "twice PrimitiveReturns uncovered"]
    );
}

#[test]
fn files_that_do_not_compile_are_dropped_with_what_needs_them() {
    let long = format!(
        "@Test public void a() {{ System.out.print(\"{}\"); }}",
        "x".repeat(70_000)
    );
    let deep = format!(
        "@Test public void a() {{ int x = {}1{}; }}",
        "(".repeat(200_000),
        ")".repeat(200_000)
    );
    let measured = Case::new(TWICE)
        .class("Good", KILLS)
        .class(
            "Syntax",
            "@Test public void a() { int x = } @Test public void b() {}",
        )
        .class("Helper", "static Missing make() { return null; }")
        .class("Needy", "@Test public void a() { Helper.make(); }")
        .class("Long70", &long)
        .class("Deep", &deep)
        .file(
            "p/Latin.java",
            b"package p; public class Latin { @org.junit.Test public void caf\xe9() {} }",
        )
        .file(
            "p/Marked.java",
            "\u{feff}package p; public class Marked { @org.junit.Test public void a() {} }",
        )
        .measure();
    assert_eq!(measured.counts(), [8, 7, 6]);
    let dropped = measured.dropped();
    let names: Vec<_> = dropped
        .iter()
        .map(|(file, _)| &file[2..file.len() - 5])
        .collect();
    assert_eq!(
        names,
        [
            "Deep", "Helper", "Latin", "Long70", "Marked", "Needy", "Syntax"
        ]
    );
    assert!(
        dropped[1].1.contains("line 2: cannot find symbol"),
        "{dropped:?}"
    );
    assert_eq!(measured.alive(), [""; 0]);
}

#[test]
fn each_declared_test_counts_and_runs_once() {
    let wrapper = "@org.junit.runner.RunWith(org.junit.runners.Suite.class) \
        @org.junit.runners.Suite.SuiteClasses(Once.class) public class All {}";
    let cases = "@org.junit.runner.RunWith(org.junit.runners.Parameterized.class) public class Cases {
        @org.junit.runners.Parameterized.Parameters(name = \"x({0})\") public static Object[] all() { return new Object[] {1, 2}; }
        @org.junit.runners.Parameterized.Parameter public int x;
        @Test public void always() { assertEquals(2 * x, Subject.twice(x)); }
        @Test public void once() { assertEquals(1, x); } }";
    let measured = Case::new(TWICE)
        .class(
            "Once",
            "static int runs; @Test public void a() { assertEquals(1, ++runs); }
            @Ignore @Test public void ignored() { fail(\"@Test\"); } // @Test
            @Test public void assumes() { Assume.assumeTrue(false); }",
        )
        .file("p/All.java", format!("package p; {wrapper}"))
        .file("elsewhere/Cases.java", format!("package p; {IMPORTS} {cases}"))
        .file("Base.java", format!("{IMPORTS} public abstract class Base {{ @Test public void a() {{ fail(); }} }}"))
        .file("First.java", "public class First extends Base {}")
        .file("Second.java", "public class Second extends Base {}")
        .file("Old.java", "public class Old extends junit.framework.TestCase { public void testA() {} public void testB() { fail(); } }")
        .measure();
    assert_eq!(measured.counts(), [7, 4, 0]);
    assert_eq!(measured.broken(), ["Base#a", "Cases#once", "Old#testB"]);
    assert_eq!(measured.alive(), [""; 0]);
}

#[test]
fn a_suite_cannot_bring_its_own_subject_or_junit() {
    let mut case = Case::new(TWICE)
        .class("Good", KILLS)
        .file("Copy.java", "package p; class Subject {}")
        .file("Assert.java", "package org.junit; public class Assert {}");
    let bundled =
        "package p; public class Subject { public static int twice(int x) { return 0; } }";
    case.suite
        .classpath
        .push(case.build("bundle", "Subject", bundled));
    let measured = case.measure();
    assert_eq!(
        (
            measured.counts(),
            measured.broken().len(),
            measured.alive().len()
        ),
        ([1, 1, 0], 0, 0)
    );
    let dropped = measured.dropped();
    assert!(
        dropped[0].1.contains("test framework") && dropped[1].1.contains("class under test"),
        "{dropped:?}"
    );
}

#[test]
fn links_out_of_the_suite_are_not_followed() {
    let case = Case::new(TWICE).class("Good", KILLS);
    let outside = case.dir.path().join("outside");
    std::fs::rename(&case.suite.dir, &outside).unwrap();
    std::fs::create_dir(&case.suite.dir).unwrap();
    std::os::unix::fs::symlink(&outside, case.suite.dir.join("folder")).unwrap();
    std::os::unix::fs::symlink(
        outside.join("p/Good.java"),
        case.suite.dir.join("Good.java"),
    )
    .unwrap();
    assert_eq!(case.measure().counts(), [0, 0, 0]);
}

#[test]
fn tests_that_we_cannot_run_are_counted_and_dropped_with_the_reason() {
    let mut case = Case::new(TWICE)
        .class("Mixed", &format!("{KILLS} @org.testng.annotations.Test public void other() {{}}"))
        .file("Ng.java", "@org.testng.annotations.Test public class Ng { public void a() {} public void b() {} }")
        .file("Kt.kt", "class Kt { @Test fun a() {} }")
        .file("script.groovy", "println 1")
        .file("Bean.java", "import lombok.Getter; class Bean { @Getter int size; @org.junit.Test public void a() { getSize(); } }");
    case.suite.classpath = crate::case::fetch(&["org.testng:testng:7.5.1"]);
    let measured = case.measure();
    assert_eq!(measured.counts(), [6, 4, 3]);
    assert_eq!(measured.broken(), ["Mixed#other"]);
    assert_eq!(measured.alive(), [""; 0]);
    let reasons = [
        ("Bean.java", "annotation processor"),
        ("Kt.kt", "in Java"),
        ("Ng.java", "@org.testng.annotations.Test"),
    ];
    assert_eq!(measured.dropped().len(), reasons.len());
    for ((file, said), (name, reason)) in measured.dropped().into_iter().zip(reasons) {
        assert!(file == name && said.contains(reason), "{file}: {said}");
    }
}
