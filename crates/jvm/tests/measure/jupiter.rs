//! A JUnit 5 test's result is the one that JUnit's own launcher gives it.

use crate::case::{Case, JUPITER, TWICE};

fn with_class(case: Case, name: &str, class: &str) -> Case {
    case.file(&format!("p/{name}.java"), format!("{JUPITER} {class}"))
}

#[test]
fn a_class_runs_once_with_its_nested_and_inherited_groups() {
    let subject =
        "int size; public int grow() { return ++size; } public static int unused() { return 1; }";
    let contract = "@TestInstance(TestInstance.Lifecycle.PER_CLASS) abstract class Contract {
        static int starts; final Subject shared = new Subject();
        @BeforeAll void start() { assertEquals(1, ++starts); }
        @Test void first() { assertEquals(1, shared.grow()); }
        @Nested class Later { @Test void second() { assertEquals(2, shared.grow()); }
            @Nested class Last { @Test void third() { shared.grow(); } } } }";
    let class = "class T extends Contract {
        @Nested class Spoilt { @BeforeAll static void up() { System.exit(1); } @Test void a() {} @Test void b() {} } }";
    let case = with_class(
        with_class(Case::new(subject), "Contract", contract),
        "T",
        class,
    );
    let measured = case.measure();
    assert_eq!(measured.counts(), [5, 2, 0]);
    assert_eq!(measured.broken(), ["T$Spoilt#a", "T$Spoilt#b"]);
    assert_eq!(measured.alive(), ["unused PrimitiveReturns uncovered"]);
    let names = measured.found.tests.unwrap().into_iter().map(|it| it.name);
    assert_eq!(
        Vec::from_iter(names.take(3)),
        ["p.T#first", "p.T$Later#second", "p.T$Later$Last#third"]
    );
}

#[test]
fn overloads_are_apart_and_a_class_that_junit_refuses_takes_no_other_with_it() {
    let overloads = "class A { @Test void x() { fail(); }
        @ParameterizedTest @ValueSource(ints = 3) void x(int n) { assertEquals(6, Subject.twice(n)); }
        static int[][] rows() { return new int[][] {{1}}; }
        @ParameterizedTest @MethodSource(\"rows\") void x(int[] row, TestInfo info) {} }";
    let refused = "class B { @AfterAll void notStatic() {} @Test void a() {} }";
    let cases = "@ParameterizedClass @ValueSource(ints = {1, 2}) class C { @Parameter int n;
        @Test void always() { assertEquals(2 * n, Subject.twice(n)); } @Test void once() { assertEquals(1, n); }
        @Nested class In { @Test void a() { assertTrue(n > 0); } } }";
    let case = with_class(
        with_class(with_class(Case::new(TWICE), "A", overloads), "B", refused),
        "C",
        cases,
    );
    let measured = case.measure();
    assert_eq!(measured.counts(), [7, 3, 0]);
    assert_eq!(measured.broken(), ["A#x()", "B#a", "C#once"]);
    let killer = measured
        .found
        .mutant_results
        .unwrap()
        .swap_remove(0)
        .killed_by;
    assert_eq!(killer.as_deref(), Some("p.A#x(int)"));
}

#[test]
fn settings_listeners_and_the_root_store_hold_for_all_classes_but_nothing_runs_in_parallel() {
    let hooks = "import org.junit.jupiter.api.extension.*; public class Hooks implements BeforeAllCallback,
        org.junit.platform.launcher.LauncherSessionListener { static int sessions; static int servers;
        public void launcherSessionOpened(org.junit.platform.launcher.LauncherSession session) { sessions++; }
        public void beforeAll(ExtensionContext context) {
            context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).getOrComputeIfAbsent(\"server\", key -> ++servers); } }";
    let body = "{ int n; @BeforeAll void up() { n = 3; } @Test void a() { assertEquals(6, Subject.twice(n));
        assertEquals(\"1 1 main\", Hooks.sessions + \" \" + Hooks.servers + \" \" + Thread.currentThread().getName()); } }";
    let settings = "junit.jupiter.testinstance.lifecycle.default=per_class\n\
        junit.jupiter.extensions.autodetection.enabled=true\n\
        junit.jupiter.execution.parallel.enabled=true\njunit.jupiter.execution.parallel.mode.default=concurrent";
    let services = "META-INF/services/org.junit";
    let mut case = with_class(Case::new(TWICE), "Hooks", hooks)
        .file("junit-platform.properties", settings)
        .file(
            &format!("{services}.jupiter.api.extension.Extension"),
            "p.Hooks",
        )
        .file(
            &format!("{services}.platform.launcher.LauncherSessionListener"),
            "p.Hooks",
        );
    for name in ["A", "B"] {
        case = with_class(case, name, &format!("class {name} {body}"));
    }
    let measured = case.measure();
    assert_eq!((measured.broken(), measured.alive()), (vec![], vec![]));
    assert_eq!(measured.isolations(), [tiltyard_jvm::Isolation::LateFork]);
}
