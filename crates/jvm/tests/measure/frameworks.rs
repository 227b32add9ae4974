//! JUnit 3, old and new JUnit 4, JUnit 5, and Mockito.

use tiltyard_jdk::Jdk;
use tiltyard_jvm::Isolation;

use crate::case::{Case, IMPORTS, JUPITER, TWICE, fetch, jdk};

#[test]
fn junit_5_is_measured_like_junit_4_and_beside_it() {
    let subject = "public static int a() { return 1; } public static int b(int x) { return x; }
        public static int c() { return 3; } public static int d() { return 4; } public static int e() { return 5; }";
    let class = "class T {
        @Test void plain() { assertEquals(1, Subject.a()); }
        @ParameterizedTest @ValueSource(ints = {0, 2}) void cases(int x) { assertEquals(x, Subject.b(x)); }
        @ParameterizedTest @ValueSource(ints = {5, 6}) void oneCaseFails(int x) { assertEquals(x, Subject.e()); }
        @TestFactory java.util.List<DynamicTest> made() {
            return java.util.Arrays.asList(DynamicTest.dynamicTest(\"x\", () -> assertEquals(3, Subject.c()))); }
        @Nested class Inner { @RepeatedTest(2) void again() { Subject.d(); } }
        @Test void assumes() { Assumptions.assumeTrue(false); }
        @Test void exits() { System.exit(1); }
        @Test private void hidden() {}
        @Disabled @Test void disabled() { fail(); }
        @org.junit.Test public void ignoredByJupiter() {} }";
    let set_up = "class SetUp { @BeforeAll static void up() { fail(); } @Test void a() {} }";
    for jdk in [jdk(8), Jdk::find(|feature| feature > 8)]
        .into_iter()
        .flatten()
    {
        let measured = Case::on(jdk, subject)
            .file("p/T.java", format!("{JUPITER} public {class}"))
            .file("p/SetUp.java", format!("{JUPITER} {set_up}"))
            .measure();
        assert_eq!(measured.counts(), [10, 2, 0]);
        assert_eq!(
            measured.broken(),
            ["SetUp#a", "T#exits", "T#hidden", "T#oneCaseFails"]
        );
        assert_eq!(
            measured.alive(),
            [
                "d PrimitiveReturns survived",
                "e PrimitiveReturns uncovered"
            ]
        );
        assert_eq!(
            measured.isolations(),
            [Isolation::LateFork],
            "{:?}",
            measured.found.fallbacks
        );
    }
}

fn mocking(mockito: &str, mocked: &str) -> Vec<Isolation> {
    let subject = format!(
        "{TWICE} public static final class Source {{ public int get() {{ return 0; }} }}
        public static int read(Object source) {{ return source.hashCode(); }}"
    );
    let test = "() { org.mockito.Mockito.when(source.get()).thenReturn(3); assertEquals(6, Subject.twice((Integer) source.get())); }";
    let class = format!(
        "package p; {IMPORTS} @org.junit.runner.RunWith(org.mockito.junit.MockitoJUnitRunner.class) public class T {{
        @org.mockito.Mock {mocked} source; @Test public void a{test} @Test public void b{test} }}"
    );
    let mut case =
        Case::on(Jdk::find(|feature| feature > 8).unwrap(), &subject).file("p/T.java", class);
    case.settings.test_limit *= 10;
    case.settings.mutant_limit *= 10;
    case.suite.classpath = fetch(&[
        mockito,
        "net.bytebuddy:byte-buddy:1.17.7",
        "net.bytebuddy:byte-buddy-agent:1.17.7",
        "org.objenesis:objenesis:3.3",
    ]);
    let measured = case.measure();
    assert_eq!(measured.broken(), [""; 0], "{:?}", measured.found.stability);
    assert_eq!(measured.alive(), ["read PrimitiveReturns uncovered"]);
    measured.isolations()
}

#[test]
fn mocks_by_subclass_and_by_an_agent_are_forked() {
    for (mockito, mocked) in [
        (
            "org.mockito:mockito-core:4.11.0",
            "java.util.function.Supplier",
        ),
        ("org.mockito:mockito-core:5.19.0", "Subject.Source"),
    ] {
        assert_eq!(mocking(mockito, mocked), [Isolation::LateFork], "{mockito}");
    }
}

#[test]
fn tests_that_share_an_instance_or_a_parameter_are_not_run_without_each_other() {
    let subject =
        "public int size; public void push() { size = size + 1; } public int top() { return 7; }";
    let second = "subject.top(); assertEquals(1, subject.size);";
    let jupiter = format!(
        "{JUPITER} @TestInstance(TestInstance.Lifecycle.PER_CLASS) @TestMethodOrder(MethodOrderer.MethodName.class)
        class T {{ Subject subject = new Subject(); @Test void a() {{ subject.push(); }} @Test void b() {{ {second} }} }}"
    );
    let parameterised = format!(
        "package p; {IMPORTS} import org.junit.runners.*; @org.junit.runner.RunWith(Parameterized.class)
        @FixMethodOrder(MethodSorters.NAME_ASCENDING) public class T {{ @Parameterized.Parameter public Subject subject;
        @Parameterized.Parameters public static Object[] all() {{ return new Object[] {{new Subject()}}; }}
        @Test public void a() {{ subject.push(); }} @Test public void b() {{ {second} }} }}"
    );
    for class in [jupiter, parameterised] {
        let measured = Case::new(subject)
            .file("p/T.java", class)
            .measure_with(tiltyard_jvm::Engine::Fast);
        assert_eq!(
            measured.verdicts(),
            ["push Math killed", "top PrimitiveReturns survived"]
        );
    }
}

#[test]
fn a_decorated_junit_3_suite_loses_only_its_broken_test() {
    let class = "package p; import junit.framework.*; public class T extends TestCase {
        public static Test suite() { TestSuite all = new TestSuite(); all.addTestSuite(T.class); return new junit.extensions.TestSetup(all); }
        public void testA() { assertEquals(1, Subject.a()); } public void testB() { assertEquals(0, Subject.b()); } }";
    let subject = "public static int a() { return 1; } public static int b() { return 2; }";
    let measured = Case::new(subject).file("p/T.java", class).measure();
    assert_eq!(measured.broken(), ["T#testB"]);
    assert_eq!(
        measured.verdicts(),
        ["a PrimitiveReturns killed", "b PrimitiveReturns uncovered"]
    );
}

#[test]
fn a_subject_may_bring_an_older_junit() {
    let mut case = Case::new(TWICE).class("T", "@Test public void a() { assertEquals(6, Subject.twice(3)); } @Test public void b() { fail(); }");
    case.subject.classpath.extend(fetch(&["junit:junit:4.11"]));
    let measured = case.measure();
    assert_eq!(measured.broken(), ["T#b"]);
    assert_eq!(measured.alive(), [""; 0]);
}
