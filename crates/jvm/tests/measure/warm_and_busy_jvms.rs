//! Ways in which a warm or a busy JVM differs from a fresh and quiet one.

use tiltyard_jvm::{Engine, Isolation};

use crate::case::{Case, SURVIVE, TWICE, skip};

#[test]
fn load_does_not_make_a_tests_own_time_limit_kill() {
    if !std::path::Path::new("/usr/bin/taskset").exists() {
        return skip("taskset");
    }
    // On one mutant, the test shares a core with five busy loops and works for a third of its limit.
    let busy_loops = "core=$(cut -d' ' -f39 /proc/self/stat); taskset -a -p -c $core $PPID; \
        for i in 1 2 3 4 5; do taskset -c $core timeout 20 sh -c 'while :; do :; done' & done";
    let test = format!(
        "@Test(timeout = 1200) public void a() throws Exception {{ if (Subject.one() == 1) return;
        new ProcessBuilder(\"sh\", \"-c\", {busy_loops:?}).start().waitFor();
        while (java.lang.management.ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < 400e6) {{}} }}"
    );
    let case = Case::new("public static int one() { return 1; }").class("T", &test);
    assert_eq!(case.measure().verdicts(), ["one PrimitiveReturns survived"]);
}

#[test]
fn a_tests_own_time_limit_kills_a_mutant_that_waits() {
    let test = "@Test(timeout = 300) public void a() throws Exception { if (Subject.one() != 1) Thread.sleep(60000); }";
    let case = Case::new("public static int one() { return 1; }").class("T", test);
    assert_eq!(case.measure().alive(), [""; 0]);
}

#[test]
fn a_hot_exception_keeps_its_stack_trace() {
    let test = "static int length(String text) { return text.length(); }
        @Test public void a() { Subject.twice(3); for (int i = 0; i < 100000; i++) {
        try { length(null); } catch (NullPointerException e) { if (i % 1000 == 0) assertTrue(e.getStackTrace().length > 0); } } }";
    let measured = Case::new(TWICE).class("T", test).measure();
    assert_eq!(
        (measured.verdicts(), measured.isolations()),
        (SURVIVE.map(String::from).into(), vec![Isolation::LateFork])
    );
}

#[test]
fn a_fork_numbers_its_threads_as_a_fresh_jvm_does_or_is_not_used() {
    let test = "@Test public void a() { Subject.twice(3); assertEquals(\"Thread-0\", new Thread().getName()); }";
    assert_eq!(
        Case::new(TWICE).class("T", test).measure().verdicts(),
        SURVIVE
    );
}

#[test]
fn a_thread_local_variable_lasts_on_the_main_thread_only() {
    let subject = format!(
        "{TWICE} public static final ThreadLocal<int[]> CALLS = ThreadLocal.withInitial(() -> new int[1]);"
    );
    for (test, calls) in [("@Test", 2), ("@Test(timeout = 60000)", 1)] {
        let tests = format!(
            "{test} public void a() {{ Subject.CALLS.get()[0]++; }}
            {test} public void b() {{ Subject.twice(3); assertEquals({calls}, ++Subject.CALLS.get()[0]); }}"
        );
        let measured = Case::new(&subject).class("T", &tests).measure();
        assert_eq!(measured.alive(), SURVIVE);
        assert_eq!(measured.isolations(), [Isolation::LateFork]);
    }
}

#[test]
fn a_boundary_that_no_test_touches_survives_without_a_run() {
    let subject = "public static boolean near(int x) { return x < 5; }\npublic static boolean far(int x) { return x < 50; }";
    let test =
        "@Test public void a() { assertFalse(Subject.near(5)); assertTrue(Subject.far(5)); }";
    let measured = Case::new(subject).class("T", test).measure();
    let judged = measured
        .verdicts()
        .into_iter()
        .zip(measured.found.mutant_results.unwrap());
    let boundaries: Vec<_> = judged
        .filter(|(name, _)| name.contains("Boundary"))
        .map(|(name, result)| (name, result.isolation))
        .collect();
    assert_eq!(
        boundaries,
        [
            (
                "near ConditionalsBoundary killed".into(),
                Some(Isolation::LateFork)
            ),
            ("far ConditionalsBoundary survived".into(), None)
        ]
    );
}

#[test]
fn an_order_that_each_jvm_draws_anew_is_tried_in_fresh_jvms() {
    // Whichever order a JVM has, its first element passes there five times.
    let names: Vec<_> = (0..40).map(|n| format!("\"{n}\"")).collect();
    let tests = names.iter().enumerate().map(|(n, name)| {
        format!("@Test public void t{n}() {{ assertEquals({name}, Subject.first()); }}")
    });
    let subject = format!(
        "public static String first() {{ return java.util.Set.of({}).iterator().next(); }}",
        names.join(", ")
    );
    let jdk = tiltyard_jdk::Jdk::find(|feature| feature > 8).unwrap();
    let case = Case::on(jdk, &subject).class("T", &String::from_iter(tests));
    assert_eq!(case.measure_with(Engine::Fast).broken().len(), 40);
}
