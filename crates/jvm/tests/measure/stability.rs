//! Which tests are broken.

use crate::case::{Case, SURVIVE, TWICE};

#[test]
fn what_only_a_broken_test_covers_does_not_count() {
    let measured = Case::new("public static int a() { return 1; }\npublic static int b() { return 2; }")
        .class(
            "T",
            "@Test public void passes() { assertEquals(1, Subject.a()); }
            @Test public void fails() { assertEquals(3, Subject.b()); }",
        )
        .class("SetUp", "@BeforeClass public static void up() { fail(); } @Test public void a() {} @Test public void b() {}")
        .class("Hidden", "@Test void a() {}")
        .measure();
    assert_eq!(
        measured.broken(),
        ["Hidden#a", "SetUp#a", "SetUp#b", "T#fails"]
    );
    assert_eq!(measured.found.coverage.as_ref().unwrap().covered_lines, [2]);
    assert_eq!(
        measured.verdicts(),
        ["a PrimitiveReturns killed", "b PrimitiveReturns uncovered"]
    );
}

#[test]
fn tests_after_an_exit_or_a_hang_still_run() {
    let measured = Case::new(TWICE)
        .class(
            "T",
            "@Test public void a() { System.exit(0); }
            @Test public void b() { Runtime.getRuntime().halt(0); }
            @Test public void c() { while (true) {} }
            @Test(timeout = 100) public void d() throws Exception { Thread.sleep(60000); }
            @Test public void e() { assertEquals(6, Subject.twice(3)); }",
        )
        .measure();
    assert_eq!(measured.broken(), ["T#a", "T#b", "T#c", "T#d"]);
    assert_eq!(measured.alive(), [""; 0]);
}

#[test]
fn a_test_that_needed_a_broken_one_is_broken_too() {
    let measured = Case::new(TWICE)
        .class(
            "T",
            "static boolean ready; @Test public void a() { ready = true; fail(); }
            @Test public void b() { assertTrue(ready); } @Test public void c() {}",
        )
        .measure();
    assert_eq!(measured.broken(), ["T#a", "T#b"]);
}

#[test]
fn a_test_that_fails_only_on_its_fifth_run_is_broken() {
    use tiltyard_jvm::Engine;
    for engine in [Engine::Fast, Engine::Reference] {
        let mut case = Case::new(TWICE);
        case.layers = tiltyard_supervisor::Layers::KEEPER;
        let tally = format!(
            "java.io.File tally = new java.io.File({:?});",
            case.dir.path().join("tally")
        );
        let body = "new java.io.FileOutputStream(tally, true).write(0); assertTrue(tally.length() % 5 != 0);";
        let case = case.class(
            "T",
            &format!("@Test public void a() throws Exception {{ {tally} {body} }}"),
        );
        let measured = case.measure_with(engine);
        assert_eq!(measured.broken(), ["T#a"], "{engine:?}");
        assert!(
            measured.found.stability.unwrap().broken[0]
                .reason
                .contains("AssertionError")
        );
    }
}

#[test]
fn leftover_threads_interrupts_and_floods_of_output_change_nothing() {
    let measured = Case::new(TWICE)
        .class(
            "T",
            "@Test public void a() { new Thread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); }).start(); }
            @Test public void b() { Thread.currentThread().interrupt(); }
            @Test public void c() throws Exception { Thread.sleep(1); assertEquals(-1, System.in.read()); }
            @Test public void d() throws Exception {
                java.io.OutputStream out = new java.io.FileOutputStream(java.io.FileDescriptor.out);
                out.write(new byte[5000000]); out.write(\"\\ndone\\n\".getBytes()); out.close(); System.setOut(null); }
            @Test public void e() { assertEquals(6, Subject.twice(3)); }",
        )
        .measure();
    assert_eq!((measured.broken().len(), measured.alive().len()), (0, 0));
}

#[test]
fn every_execution_starts_in_fresh_folders_with_the_runs_files() {
    let mut case = Case::new(TWICE).class(
        "T",
        "@Test public void a() throws Exception {
            assertTrue(new java.io.File(\"new\").createNewFile());
            assertTrue(new java.io.File(System.getProperty(\"java.io.tmpdir\"), \"new\").mkdir());
            assertTrue(new java.io.File(\"replay/data\").delete());
            Subject.twice(3); }",
    );
    let files = case.dir.path().join("written");
    std::fs::create_dir_all(files.join("replay")).unwrap();
    std::fs::write(files.join("replay/data"), "").unwrap();
    case.suite.files = Some(files);
    let measured = case.measure();
    assert_eq!(measured.broken(), [""; 0]);
    assert_eq!(measured.verdicts(), SURVIVE);
    assert_eq!(measured.isolations(), [tiltyard_jvm::Isolation::LateFork]);
}

#[test]
fn a_security_manager_left_installed_changes_nothing() {
    let Some(jdk8) = crate::case::jdk(8) else {
        return;
    };
    let tests = "@Test public void a() { System.setSecurityManager(new SecurityManager() {
            public void checkPermission(java.security.Permission p) { if (p instanceof java.io.FilePermission) throw new SecurityException(); } }); }
        @Test public void b() throws Exception { assertTrue(new java.io.File(\"x\").createNewFile()); assertEquals(6, Subject.twice(3)); }";
    let measured = Case::on(jdk8, TWICE).class("T", tests).measure();
    assert_eq!((measured.broken().len(), measured.alive().len()), (0, 0));
}

#[test]
fn tests_cannot_write_to_the_subject_and_each_has_a_new_tmp() {
    if !tiltyard_supervisor::Layers::ALL.has_mounts() {
        return crate::case::skip("user namespaces");
    }
    let case = Case::new(TWICE);
    let tests = format!(
        "@Test public void a() throws Exception {{ new java.io.FileOutputStream({:?}).close(); }}
        @Test public void b() throws Exception {{ assertTrue(new java.io.File(\"/tmp/hard-coded\").createNewFile()); Subject.twice(3); }}",
        case.subject.classpath[0].join("p/Subject.class")
    );
    let measured = case.class("T", &tests).measure();
    assert_eq!(measured.broken(), ["T#a"]);
    assert_eq!(measured.verdicts(), SURVIVE);
}
