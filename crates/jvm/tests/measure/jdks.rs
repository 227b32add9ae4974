//! Subjects and suites in the language and the packaging of newer JDKs.

use tiltyard_jvm::Isolation;

use crate::case::{Case, jdk};

#[test]
fn records_sealed_types_and_lambdas_in_a_modular_jar() {
    let subject = "public sealed interface Shape permits Square, Dot {}
        public record Square(int side) implements Shape {
            public int area() { return side * side; } }
        public enum Dot implements Shape { ONE }
        public static int area(Shape shape) { return shape instanceof Square square ? square.area() : 0; }
        public static java.util.function.IntUnaryOperator adder(int n) { return x -> x + n; }";
    let tests = "record Pair(int in, int out) {}
        @Test public void a() { var pair = new Pair(3, 9); assertEquals(pair.out(), Subject.area(new Subject.Square(pair.in()))); }
        @Test public void b() { Subject.adder(2).applyAsInt(\"\"\"\n  x\"\"\".length()); }";
    for jdk in [jdk(17), jdk(25)].into_iter().flatten() {
        let mut case = Case::on(jdk, subject).class("T", tests);
        case.build("classes", "module-info", "module subject { exports p; }");
        case.run("jar", &["cf", "subject.jar", "-C", "classes", "."]);
        case.subject.classpath = vec![case.dir.path().join("subject.jar")];
        case.settings.nested = true;
        let measured = case.measure();
        let expected = [
            "area NegateConditionals killed",
            "adder NullReturnVals killed",
            "lambda$adder$0 Math survived",
            "lambda$adder$0 PrimitiveReturns survived",
            "$Square.area Math killed",
            "$Square.area PrimitiveReturns killed",
        ];
        assert_eq!(measured.verdicts(), expected);
        assert_eq!(measured.isolations(), [Isolation::LateFork]);
    }
}

#[test]
fn of_a_multi_release_jar_the_class_that_the_jdk_loads_is_measured() {
    let Some(jdk17) = jdk(17) else { return };
    let mut case = Case::on(jdk17, "public static int release() { return 8; }").class(
        "T",
        "@Test public void a() { assertEquals(17, Subject.release()); }",
    );
    let newer = "package p; public class Subject { public static int release() { int x = 16; return x + 1; } }";
    case.build("newer", "Subject", newer);
    case.run(
        "jar",
        &[
            "cf",
            "subject.jar",
            "-C",
            "classes",
            ".",
            "--release",
            "17",
            "-C",
            "newer",
            ".",
        ],
    );
    case.subject.classpath = vec![case.dir.path().join("subject.jar")];
    assert_eq!(
        case.measure().verdicts(),
        ["release Math killed", "release PrimitiveReturns killed"]
    );
}

#[test]
fn a_switch_on_strings_has_one_branch_for_each_case_on_any_jdk() {
    let subject = "public static int of(String s) { switch (s) { case \"a\": return 1; case \"b\": return 2; default: return 3; } }";
    for jdk in [jdk(8), jdk(25)].into_iter().flatten() {
        let case =
            Case::on(jdk, subject).class("T", "@Test public void a() { Subject.of(\"a\"); }");
        let coverage = case
            .measure_with(tiltyard_jvm::Engine::Fast)
            .found
            .coverage
            .unwrap();
        assert_eq!((coverage.branches_covered, coverage.branches_total), (1, 3));
    }
}
