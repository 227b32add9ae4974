//! Subjects that are refused, and subjects that are among our own libraries.

use tiltyard_jvm::{ClassUnderTest, Engine, MutantSample};

use crate::case::{Case, SURVIVE, TWICE, fetch};

#[test]
fn a_subject_that_cannot_be_measured_is_refused_by_name() {
    let case = Case::new(TWICE);
    let measurer = case.measurer(Engine::Fast);
    let refusal = |subject: &ClassUnderTest| measurer.prepare(subject).unwrap_err().to_string();
    let classes = case.dir.path().join("classes");

    // PIT itself has this class on its class path.
    let absent = refusal(&ClassUnderTest::new(
        "org.apache.commons.text.WordUtils",
        vec![classes.clone()],
    ));
    assert!(
        absent.contains("WordUtils: it is not on the subject's class path"),
        "{absent}"
    );

    let jar = case.dir.path().join("cut.jar");
    let with_jar = ClassUnderTest::new("p.Subject", vec![classes.clone(), jar.clone()]);
    assert!(refusal(&with_jar).contains("cut.jar does not exist"));
    std::fs::write(jar, "PK").unwrap();
    assert!(refusal(&with_jar).contains("cut.jar is not a readable jar"));

    case.build(
        "classes",
        "Plain",
        "package p; public interface Plain { int size(); }",
    );
    assert!(
        refusal(&ClassUnderTest::new("p.Plain", vec![classes.clone()]))
            .contains("p.Plain: it has no code")
    );

    let mut unfixed = case.subject.clone();
    unfixed.faulty = vec![case.build("old", "Other", "package p; class Other {}")];
    assert!(refusal(&unfixed).contains("not on the `faulty` class path"));

    let mut bytes = std::fs::read(classes.join("p/Subject.class")).unwrap();
    bytes[7] = 44 + 99;
    std::fs::write(classes.join("p/Subject.class"), bytes).unwrap();
    assert!(refusal(&case.subject).contains("compiled for Java 99"));
}

#[test]
fn tests_see_none_of_our_libraries() {
    let names = "\"com.google.gson.Gson\", \"org.objectweb.asm.Type\", \"org.apache.commons.text.WordUtils\"";
    let test = format!("@Test public void a() {{ for (String name : new String[] {{{names}}}) {{
        try {{ Class.forName(name); fail(name); }} catch (ClassNotFoundException expected) {{}} }} }}");
    assert_eq!(
        Case::new(TWICE).class("T", &test).measure().broken(),
        [""; 0]
    );
}

#[test]
fn a_newer_junit_4_among_the_tools_entries_replaces_ours() {
    let test = "@Test public void a() { assertThrows(Error.class, () -> assertEquals(0, Subject.twice(3))); }";
    let mut case = Case::new(TWICE).class("T", test);
    case.suite.classpath = fetch(&["junit:junit:4.13.2"]);
    let measured = case.measure();
    assert_eq!(measured.counts(), [1, 1, 0]);
    assert_eq!(measured.alive(), [""; 0]);
}

#[test]
fn a_missing_dependency_is_refused_if_the_class_names_it_and_reported_if_a_helper_does() {
    let case = Case::new(TWICE);
    let classes = case.build(
        "classes",
        "Gone",
        "package lib; public class Gone { public static void go() {} }",
    );
    let sources = [
        (
            "Helper",
            "static void help() { lib.Gone.go(); } static void idle() {}",
        ),
        ("Near", "void run() { lib.Gone.go(); }"),
        ("Far", "void run() { Helper.help(); }"),
        (
            "Clear",
            "void run() { Helper.idle(); try { lib.Gone.go(); } catch (LinkageError e) {} }",
        ),
    ];
    for (name, members) in sources {
        case.build(
            "classes",
            name,
            &format!("package p; class {name} {{ {members} }}"),
        );
    }
    std::fs::remove_dir_all(classes.join("lib")).unwrap();
    let prepare = |class| {
        case.measurer(Engine::Fast)
            .prepare(&ClassUnderTest::new(class, vec![classes.clone()]))
    };
    let refusal = prepare("p.Near").unwrap_err().to_string();
    assert!(
        refusal.contains("p.Near needs lib.Gone, which is missing"),
        "{refusal}"
    );
    assert_eq!(
        prepare("p.Far").unwrap().missing(),
        ["p.Helper needs lib.Gone, which is missing"]
    );
    assert_eq!(prepare("p.Clear").unwrap().missing(), [""; 0]);
}

#[test]
fn a_subject_that_pit_depends_on_is_the_one_mutated() {
    // PIT's own, newer WordUtils has this method; with its bytes every mutant would be killed.
    let test = "@Test public void a() { org.apache.commons.text.WordUtils.swapCase(\"a b\");
        for (java.lang.reflect.Method method : org.apache.commons.text.WordUtils.class.getDeclaredMethods())
            assertNotEquals(\"generateIsDelimiterFunction\", method.getName()); }";
    let mut case = Case::new(TWICE).class("T", test);
    let jars = fetch(&[
        "org.apache.commons:commons-text:1.1",
        "org.apache.commons:commons-lang3:3.12.0",
    ]);
    case.subject = ClassUnderTest::new("org.apache.commons.text.WordUtils", jars);
    case.settings.mutant_sample = Some(MutantSample::new(12, 1));
    let measured = case.measure();
    assert_eq!(measured.broken(), [""; 0]);
    assert!(measured.alive().len() >= 10, "{:?}", measured.verdicts());
}

#[test]
fn the_subjects_libraries_come_before_the_tools_among_thousands_of_entries() {
    let test = "@Test public void a() { assertEquals(6, Subject.twice(lib.Version.get() + last.Entry.get())); }";
    let mut case = Case::new(TWICE).class("T", test);
    let library = |package, name, value| {
        format!(
            "package {package}; public class {name} {{ public static int get() {{ return {value}; }} }}"
        )
    };
    case.subject
        .classpath
        .push(case.build("ours", "Version", &library("lib", "Version", 1)));
    case.suite
        .classpath
        .push(case.build("theirs", "Version", &library("lib", "Version", 9)));
    // Below /tmp, each entry would need a mount of its own in every sandbox.
    let entries = camino_tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for number in 0..2000 {
        let entry = entries
            .path()
            .join(format!("a rather long name for entry {number}"));
        std::fs::create_dir(&entry).unwrap();
        case.suite.classpath.push(entry);
    }
    case.suite
        .classpath
        .push(case.build("c:d", "Entry", &library("last", "Entry", 2)));
    let measured = case.measure();
    assert_eq!(
        (
            measured.counts(),
            measured.broken().len(),
            measured.alive().len()
        ),
        ([1, 1, 0], 0, 0)
    );
}

#[test]
fn methods_near_64_kb_change_nothing() {
    // The class's own is too large for all its mutants at once, and the other for any probe.
    let own = format!(
        "{TWICE} public static int large(int x) {{ long y = 0; {} return x + 1; }}",
        "y = 123456789L;".repeat(9_000)
    );
    let case = Case::new(&own);
    let other = format!(
        "package p; class Other {{ static void run(int x) {{ {} }} }}",
        "if (x > 0) x++;".repeat(9_350)
    );
    case.build("classes", "Other", &other);
    let test = "@Test public void a() { Other.run(1); Subject.twice(3); assertEquals(2, Subject.large(1)); }";
    let measured = case.class("T", test).measure();
    assert_eq!(measured.alive(), SURVIVE);
    assert_eq!(
        measured.found.fallbacks["the mutant cannot be put behind a switch"],
        2
    );
}
