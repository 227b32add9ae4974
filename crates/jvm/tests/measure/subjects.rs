//! Subjects that are refused, and subjects that are among our own libraries.

use tiltyard_jvm::{Engine, Subject, maven};

use crate::case::{Case, TWICE, lab};

#[test]
fn a_subject_that_cannot_be_measured_is_refused_by_name() {
    let case = Case::new(TWICE);
    let lab = lab(&case.jdk, Engine::Fast);
    let refusal = |subject: &Subject| lab.prepare(subject).unwrap_err().to_string();
    let classes = case.dir.path().join("classes");

    // PIT itself has this class on its class path.
    let absent = refusal(&Subject::new(
        "org.apache.commons.text.WordUtils",
        vec![classes.clone()],
    ));
    assert!(
        absent.contains("WordUtils: it is not on the subject's class path"),
        "{absent}"
    );

    let jar = case.dir.path().join("cut.jar");
    let with_jar = Subject::new("p.Subject", vec![classes.clone(), jar.clone()]);
    assert!(refusal(&with_jar).contains("cut.jar does not exist"));
    std::fs::write(jar, "PK").unwrap();
    assert!(refusal(&with_jar).contains("cut.jar is not a readable jar"));

    let mut bytes = std::fs::read(classes.join("p/Subject.class")).unwrap();
    bytes[7] = 44 + 99;
    std::fs::write(classes.join("p/Subject.class"), bytes).unwrap();
    assert!(refusal(&case.subject()).contains("compiled for Java 99"));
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
    case.suite.classpath = maven::fetch(&["junit:junit:4.13.2"], &case.jdk, || ()).unwrap();
    let measured = case.measure();
    assert_eq!((measured.counts(), measured.alive().len()), ([1, 1, 0], 0));
}
