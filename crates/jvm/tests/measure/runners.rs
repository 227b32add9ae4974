//! JUnit 4's runners, which call their tests and file their failures as they please.

use tiltyard_jdk::{Jdk, maven};

use crate::case::{Case, IMPORTS, TWICE, jdk};

fn with_class(case: Case, class: &str) -> Case {
    let imports = format!("{IMPORTS} import org.junit.runner.*; import org.junit.runners.*;");
    case.file("p/T.java", format!("package p; {imports} {class}"))
}

fn resolve(coordinates: &[&str]) -> Vec<camino::Utf8PathBuf> {
    let jdk = Jdk::choose(None).unwrap();
    let jars = |coordinate: &&str| maven::resolve(coordinate, &jdk, || ()).unwrap();
    coordinates.iter().flat_map(jars).collect()
}

#[test]
fn a_stub_that_a_mutant_leaves_unused_kills_it() {
    let subject = "public static void ask(java.util.function.Supplier<?> source, boolean wanted) { if (wanted) source.get(); }";
    let class = "@RunWith(org.mockito.junit.MockitoJUnitRunner.class) public class T {
        @org.mockito.Mock java.util.function.Supplier<String> source; @Ignore @Test public void ignored() {}
        @Test public void a() { org.mockito.Mockito.when(source.get()).thenReturn(\"\"); Subject.ask(source, true); } }";
    let mut case = with_class(Case::new(subject), class);
    case.suite.classpath = resolve(&["org.mockito:mockito-core:4.11.0"]);
    assert_eq!(case.measure().verdicts(), ["ask NegateConditionals killed"]);
}

#[test]
fn cases_with_names_of_their_own_belong_to_their_methods() {
    let tests = "@Test @junitparams.Parameters({\"3, 6\", \"4, 8\"}) @junitparams.naming.TestCaseName(\"{0} makes {1}\")
        public void right(int x, int y) { assertEquals(y, Subject.twice(x)); }
        @Test @junitparams.Parameters({\"1, 2\", \"2, 5\"}) @junitparams.naming.TestCaseName(\"{0} gives {1}\")
        public void wrong(int x, int y) { assertEquals(y, Subject.twice(x)); }";
    let mut by_library = with_class(
        Case::new(TWICE),
        &format!("@RunWith(junitparams.JUnitParamsRunner.class) public class T {{ {tests} }}"),
    );
    by_library.suite.classpath = resolve(&["pl.pragmatists:JUnitParams:1.1.1"]);
    let own = "@RunWith(T.Prose.class) public class T { public static class Prose extends BlockJUnit4ClassRunner {
            public Prose(Class<?> type) throws Exception { super(type); }
            protected String testName(org.junit.runners.model.FrameworkMethod method) { return \"it is \" + method.getName(); } }
        @Test public void right() { assertEquals(6, Subject.twice(3)); } @Test public void wrong() { fail(); } }";
    for case in [by_library, with_class(Case::new(TWICE), own)] {
        let measured = case.measure();
        assert_eq!(measured.broken(), ["T#wrong"]);
        assert_eq!(measured.alive(), [""; 0]);
    }
}

#[test]
fn enclosed_classes_get_the_set_up_around_them_and_a_runner_that_throws_breaks_its_class() {
    let class = "@RunWith(org.junit.experimental.runners.Enclosed.class) public class T {
        static int three; @BeforeClass public static void up() { three += 3; }
        public static class A { @Test public void a() { assertEquals(6, Subject.twice(three)); } }
        public static class B { @BeforeClass public static void up() { fail(); } @Test public void a() {} } }
        @RunWith(U.Thrower.class) class U { @Test public void a() {} public static class Thrower extends Runner {
            public Thrower(Class<?> type) {} public Description getDescription() { throw new IllegalStateException(); }
            public void run(org.junit.runner.notification.RunNotifier notifier) {} } }";
    let measured = with_class(Case::new(TWICE), class).measure();
    assert_eq!(measured.broken(), ["T$B#a", "U#a"]);
    assert_eq!(measured.alive(), [""; 0]);
}

#[test]
fn a_class_that_powermock_defines_is_covered_and_mutated() {
    let Some(jdk8) = jdk(8) else { return };
    let subject = "public static long later() { return System.nanoTime() + 5; }";
    let class = "@RunWith(org.powermock.modules.junit4.PowerMockRunner.class)
        @org.powermock.core.classloader.annotations.PrepareForTest(Subject.class) public class T {
        @Test public void a() { org.powermock.api.mockito.PowerMockito.mockStatic(System.class);
        org.powermock.api.mockito.PowerMockito.when(System.nanoTime()).thenReturn(2L); assertEquals(7, Subject.later()); } }";
    let mut case = with_class(Case::on(jdk8, subject), class);
    case.settings.test_limit *= 10;
    case.suite.classpath = resolve(&[
        "org.powermock:powermock-module-junit4:2.0.9",
        "org.powermock:powermock-api-mockito2:2.0.9",
    ]);
    let measured = case.measure();
    assert_eq!((measured.broken(), measured.alive()), (vec![], vec![]));
    assert_eq!(measured.found.coverage.unwrap().covered_lines, [2]);
}
