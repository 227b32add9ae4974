//! One definition of a timeout, under both engines.

use std::time::Duration;

use tiltyard_jvm::{Engine, Isolation};

use crate::case::Case;

const ONE: &str = "public static int one() { return 1; }";

#[test]
fn a_loop_that_a_mutant_makes_long_but_finite_is_no_timeout() {
    let subject = "public static int parity(long scale) { long left = scale / 10_000L;
        while (left > 1) { left -= 2; } return (int) left; }";
    let test = "@Test public void a() { assertEquals(0, Subject.parity(20_000)); }";
    let measured = Case::new(subject).class("T", test).measure();
    // The first of them multiplies, and so goes round 100 million times.
    let mut verdicts = measured.verdicts().into_iter();
    assert_eq!(
        verdicts.find(|it| it.contains("Math")).unwrap(),
        "parity Math survived"
    );
}

/// A test that, on the mutant alone, uses so much processor time and then passes.
fn working_for(millis: u32) -> Vec<String> {
    let test = format!(
        "@Test public void a() {{ if (Subject.one() == 1) return;
        java.lang.management.ThreadMXBean clock = java.lang.management.ManagementFactory.getThreadMXBean();
        long end = clock.getCurrentThreadCpuTime() + {millis}_000_000L;
        while (clock.getCurrentThreadCpuTime() < end) {{}} }}"
    );
    Case::new(ONE).class("T", &test).measure().verdicts()
}

#[test]
fn a_mutant_has_two_seconds_of_processor_time() {
    assert_eq!(working_for(1_500), ["one PrimitiveReturns survived"]);
    assert_eq!(working_for(6_000), ["one PrimitiveReturns timeout"]);
}

#[test]
fn a_mutant_that_sleeps_has_as_long_as_any_test() {
    let test =
        "@Test public void a() throws Exception { if (Subject.one() != 1) Thread.sleep(3000); }";
    let mut case = Case::new(ONE).class("T", test);
    case.settings.test_limit = Duration::from_secs(20);
    assert_eq!(case.measure().verdicts(), ["one PrimitiveReturns survived"]);
}

#[test]
fn a_loop_that_repeats_its_state_is_a_timeout_without_the_wait() {
    let subject = "public static void await(boolean is) { while (is) {} }";
    let test = "@Test public void a() { Subject.await(false); }";
    let measured = Case::new(subject).class("T", test).measure();
    assert_eq!(measured.verdicts(), ["await NegateConditionals timeout"]);
    // A mutant that is only slow is timed in a fork of its own.
    assert_eq!(measured.isolations(), [Isolation::LateFork]);
}

#[test]
fn a_loop_that_waits_for_another_thread_is_not_called_endless() {
    let subject = "public static volatile boolean done;
        public static void await(boolean must) { if (must) { while (!done) {} } }";
    let test = "@Test public void a() { new Thread(() -> { try { Thread.sleep(400); } catch (Exception e) {} Subject.done = true; }).start();
        Subject.await(false); }";
    let measured = Case::new(subject)
        .class("T", test)
        .measure_with(Engine::Fast);
    assert_eq!(measured.verdicts()[0], "await NegateConditionals survived");
}

#[test]
fn an_endless_loop_outside_the_class_is_a_timeout() {
    let test = "@Test public void a() { while (!Subject.done()) {} }";
    let case = Case::new("public static boolean done() { return true; }").class("T", test);
    assert_eq!(
        case.measure().verdicts(),
        ["done BooleanFalseReturnVals timeout"]
    );
}
