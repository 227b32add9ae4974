//! Verdicts that an engine which shares JVMs or skips tests could get wrong.

use tiltyard_jvm::{Engine, Isolation};

use crate::case::{Case, SURVIVE, TWICE, jdk};

#[test]
fn a_plain_suite_takes_the_fast_path_on_old_and_new_jdks() {
    let subject = "static final int[] TABLE = {1, 2}; static final java.util.Map<String, Integer> MAP = new java.util.HashMap<>();
        public static int pick(int x) { if (x > 0) { return TABLE[0] + x; } return MAP.keySet().size() - x; }
        public static void fails(int x) { new java.util.ArrayList<>(x * -2).size(); }";
    let tests = "@Test public void a() { assertEquals(3, Subject.pick(2)); }
        @Test public void b() { try { Subject.fails(4); } catch (IllegalArgumentException e) { assertTrue(e.getMessage().endsWith(\"-8\")); } }";
    for jdk in [jdk(8), tiltyard_jdk::Jdk::find(|feature| feature > 8)]
        .into_iter()
        .flatten()
    {
        let measured = Case::on(jdk, subject).class("T", tests).measure();
        let expected = [
            "pick ConditionalsBoundary survived",
            "pick Math killed",
            "pick Math uncovered",
            "pick NegateConditionals killed",
            "pick PrimitiveReturns killed",
            "pick PrimitiveReturns uncovered",
            // JaCoCo calls this line uncovered, since an exception leaves it.
            "fails Math killed",
        ];
        assert_eq!(measured.verdicts(), expected);
        assert_eq!(measured.isolations(), [Isolation::LateFork]);
        assert_eq!(measured.found.coverage.unwrap().missed_lines, [1, 4]);
        let results = measured.found.mutant_results.unwrap();
        assert_eq!(results[6].killed_by.as_deref(), Some("p.T#b"));
    }
}

#[test]
fn a_test_that_needs_an_earlier_one_kills_nothing_by_running_alone() {
    let measured = Case::new(TWICE)
        .class(
            "T",
            "static final java.util.List<String> LOG = new java.util.ArrayList<>();
            @Test public void a() { LOG.add(\"a\"); }
            @Test public void b() { Subject.twice(3); assertEquals(1, LOG.size()); }
            @Test public void c() { LOG.clear(); }",
        )
        .measure();
    assert_eq!(measured.verdicts(), SURVIVE);
}

#[test]
fn a_result_cached_by_one_test_is_checked_by_another() {
    let subject =
        format!("{TWICE} static Integer cache; public static void warm() {{ cache = twice(3); }}");
    let tests = "@Test public void a() { Subject.warm(); } @Test public void b() { assertEquals(6, (int) Subject.cache); }";
    assert_eq!(
        Case::new(&subject).class("T", tests).measure().alive(),
        [""; 0]
    );
}

#[test]
fn code_that_an_initialiser_calls_is_mutated_from_the_start() {
    let subject = format!(
        "{TWICE} public static final int SIX = twice(3); public static int one() {{ return 1; }}"
    );
    let tests = "@Test public void a() { Subject.one(); } @Test public void b() { assertEquals(6, Subject.SIX); }";
    let measured = Case::new(&subject).class("T", tests).measure();
    assert_eq!(measured.alive(), ["one PrimitiveReturns survived"]);
}

#[test]
fn runaway_mutants_each_get_their_own_verdict() {
    let subject = "public static void spin(boolean go) { if (go) { for (;;) { Thread.holdsLock(\"\"); } } }
        public static void block(boolean go) throws Exception { if (go) { Thread.currentThread().isAlive(); new java.util.concurrent.SynchronousQueue<>().take(); } }
        public static Object recurse(boolean go) { Object o = go ? recurse(false) : \"\"; throw new IllegalStateException(); }
        public static void hog(boolean go) { java.util.List<long[]> all = new java.util.ArrayList<>(); if (go) { for (;;) { all.add(new long[100000]); } } }
        public static void quit(boolean go) { if (go) { System.exit(0); } }
        public static int idle() { return 5; }";
    let tests =
        "@Test public void a() { try { Subject.spin(false); } catch (Throwable swallowed) {} }
        @Test public void b() throws Exception { Subject.block(false); }
        @Test(expected = IllegalStateException.class) public void c() { Subject.recurse(false); }
        @Test public void d() { Subject.hog(false); }
        @Test public void e() { Subject.quit(false); }
        @Test public void f() { Subject.idle(); }";
    let case = Case::new(subject).class("T", tests);
    let expected = [
        "spin NegateConditionals timeout",
        "block NegateConditionals timeout",
        "recurse NegateConditionals killed",
        "hog NegateConditionals memory",
        "quit NegateConditionals exit",
        "quit VoidMethodCall uncovered",
        "idle PrimitiveReturns survived",
    ];
    for engine in [Engine::Fast, Engine::Reference] {
        assert_eq!(case.measure_with(engine).verdicts(), expected, "{engine:?}");
    }
}

#[test]
fn a_suite_that_asks_the_system_loader_meets_the_mutants() {
    let tests = "@Test public void a() throws Exception { assertEquals(6,
        ClassLoader.getSystemClassLoader().loadClass(\"p.Subject\").getMethod(\"twice\", int.class).invoke(null, 3)); }";
    let measured = Case::new(TWICE).class("T", tests).measure();
    assert_eq!(
        (measured.alive().len(), measured.isolations()),
        (0, vec![Isolation::LateFork])
    );
}
