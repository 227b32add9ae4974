//! No mutant sees what another, or an unmutated run, has left behind.

use tiltyard_jvm::{Engine, Isolation};

use crate::case::{Case, SURVIVE, TWICE};

#[test]
fn state_that_a_mutant_changes_reaches_its_later_tests_and_no_other_mutant() {
    let places = [
        ("Helper.ERRORS[0] = 1", "Subject.Helper.ERRORS[0] == 0"),
        (
            r#"System.setProperty("bad", "")"#,
            r#"System.getProperty("bad") == null"#,
        ),
        (
            r#"java.security.Security.setProperty("bad", "")"#,
            r#"java.security.Security.getProperty("bad") == null"#,
        ),
        (
            r#"new java.io.File("bad").mkdir()"#,
            r#"!new java.io.File("bad").exists()"#,
        ),
    ];
    for (spoil, is_clean) in places {
        let subject = format!(
            "static class Helper {{ static final int[] ERRORS = {{0}}; }}
            public static void check(boolean fine) throws Exception {{ if (!fine) {{ {spoil}; }} }}
            public static int idle() {{ return 5; }}"
        );
        let tests = format!(
            "@Test public void a() throws Exception {{ Subject.check(true); }}
            @Test public void b() {{ Subject.idle(); }}
            @Test public void c() {{ assertTrue({is_clean}); }}"
        );
        let measured = Case::new(&subject).class("T", &tests).measure();
        let mut verdicts = measured.verdicts();
        verdicts.retain(|verdict| !verdict.ends_with("uncovered"));
        let expected = [
            "check NegateConditionals killed",
            "idle PrimitiveReturns survived",
        ];
        assert_eq!(verdicts, expected, "{spoil}");
        assert_eq!(measured.isolations(), [Isolation::LateFork], "{spoil}");
    }
}

#[test]
fn a_mutant_that_fails_to_set_up_a_logger_does_not_find_it_set_up_by_an_earlier_run() {
    let subject = r#"static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("shop");
        public static void silence() { off(); }
        static void off() { LOG.setLevel(java.util.logging.Level.OFF); }"#;
    let test =
        "@Test public void a() { Subject.silence(); assertNotNull(Subject.LOG.getLevel()); }";
    let measured = Case::new(subject).class("T", test).measure();
    assert_eq!(measured.verdicts(), ["silence VoidMethodCall killed"]);
}

#[test]
fn a_test_that_never_reaches_the_class_kills_by_a_jdk_setting_that_it_then_repairs() {
    let subject = "public static void briefly() { java.net.URLConnection.setDefaultAllowUserInteraction(true);
        java.net.URLConnection.setDefaultAllowUserInteraction(false); }";
    let tests = "@Test public void a() { Subject.briefly(); }
        @Test public void b() { boolean was = java.net.URLConnection.getDefaultAllowUserInteraction();
            java.net.URLConnection.setDefaultAllowUserInteraction(false); assertFalse(was); }";
    let measured = Case::new(subject).class("T", tests).measure();
    let expected = [
        "briefly VoidMethodCall survived",
        "briefly VoidMethodCall killed",
    ];
    assert_eq!(measured.verdicts(), expected);
}

#[test]
fn each_mutant_finds_the_files_as_the_tests_before_it_left_them() {
    let tests = r#"static final java.nio.file.Path NOTE = java.nio.file.Paths.get("note");
        @Test public void a() throws Exception { java.nio.file.Files.write(NOTE, new byte[] {1}); }
        @Test public void b() throws Exception { Subject.twice(3);
            assertArrayEquals(new byte[] {1}, java.nio.file.Files.readAllBytes(NOTE));
            java.nio.file.Files.write(NOTE, new byte[] {2}); }"#;
    let measured = Case::new(TWICE).class("T", tests).measure();
    assert_eq!(measured.verdicts(), SURVIVE);
    assert_eq!(measured.isolations(), [Isolation::LateFork]);
}

#[test]
fn forks_do_not_share_a_place_in_a_file_that_is_being_read() {
    let tests = r#"static java.io.InputStream in;
        @Test public void a() throws Exception { java.nio.file.Files.write(java.nio.file.Paths.get("data"), new byte[] {1, 2, 3, 4});
            in = new java.io.FileInputStream("data"); in.read(); }
        @Test public void b() throws Exception { Subject.twice(3); assertEquals(2, in.read()); }"#;
    assert_eq!(
        Case::new(TWICE).class("T", tests).measure().verdicts(),
        SURVIVE
    );
}

#[test]
fn a_run_that_holds_what_forks_would_share_is_not_forked_there() {
    let held = [
        ("java.nio.channels.Pipe.open()",
         "((java.nio.channels.Pipe) held).sink().write(java.nio.ByteBuffer.allocate(1));
          assertEquals(1, ((java.nio.channels.Pipe) held).source().read(java.nio.ByteBuffer.allocate(9)))"),
        (r#"new java.io.FileOutputStream("log")"#,
         r#"((java.io.OutputStream) held).write(1); assertEquals(1, new java.io.File("log").length())"#),
        (r#"new ProcessBuilder("cat").start()"#,
         "((Process) held).getOutputStream().close(); assertEquals(0, ((Process) held).waitFor())"),
    ];
    for (open, usage) in held {
        let tests = format!(
            "static Object held; @Test public void a() throws Exception {{ held = {open}; }}
            @Test public void b() throws Exception {{ Subject.twice(3); {usage}; }}"
        );
        let measured = Case::new(TWICE).class("T", &tests).measure();
        assert_eq!(measured.verdicts(), SURVIVE, "{open}");
        assert_eq!(measured.isolations(), [Isolation::Fork], "{open}");
    }
}

#[test]
fn a_thread_that_an_earlier_test_started_still_works_in_a_fork() {
    let tests = "static java.util.concurrent.ExecutorService pool = java.util.concurrent.Executors.newSingleThreadExecutor();
        @Test public void a() throws Exception { pool.submit(() -> 1).get(); }
        @Test public void b() throws Exception { pool.submit(() -> Subject.twice(3)).get(); }";
    let measured = Case::new(TWICE).class("T", tests).measure();
    assert_eq!(measured.verdicts(), SURVIVE);
    assert_eq!(measured.isolations(), [Isolation::LateFork]);
}

#[test]
fn subjects_with_classes_of_one_name_share_a_warm_jvm_and_each_meets_its_own() {
    for value in 1..=3 {
        let case = Case::new(TWICE);
        let helper =
            format!("package p; class Helper {{ static int value() {{ return {value}; }} }}");
        case.build("classes", "Helper", &helper);
        let test = format!(
            "@Test public void a() {{ assertEquals(2 * {value}, Subject.twice(Helper.value())); }}"
        );
        let measured = case.class("T", &test).measure_with(Engine::Fast);
        assert_eq!((measured.broken(), measured.alive()), (vec![], vec![]));
        assert_eq!(measured.isolations(), [Isolation::LateFork]);
    }
}

#[test]
fn a_subject_that_replaces_a_class_of_the_framework_gets_its_own() {
    let case = Case::new(TWICE);
    let own = "package org.junit; public class Assert { public static void fail() {} }";
    case.build("classes", "Assert", own);
    let test = "@Test public void a() { Subject.twice(3); fail(); }";
    let case = case.class("T", test);
    let fast = case.measure_with(Engine::Fast);
    let reference = case.measure_with(Engine::Reference);
    assert_eq!(fast.broken(), reference.broken());
    assert_eq!(fast.verdicts(), reference.verdicts());
}
