//! What tests find around them: assertions, resources, libraries, and the subject's jar.

use std::fs;

use crate::case::{Case, IMPORTS, TWICE, fetch};

const KILLS: &str = "assertEquals(6, p.Subject.twice(3));";

fn assert_all_killed(case: &Case) {
    let measured = case.measure();
    assert_eq!(measured.counts(), [1, 1, 0], "{:?}", measured.dropped());
    assert_eq!(measured.broken(), [""; 0], "{:?}", measured.found.stability);
    assert_eq!(measured.alive(), [""; 0]);
}

/// With one test, outside the subject's package.
fn outside(case: Case, body: &str) -> Case {
    let class = format!(
        "{IMPORTS} public class T {{ @Test public void a() throws Exception {{ {body} }} }}"
    );
    case.file("T.java", class)
}

fn pack(case: &mut Case, manifest: &str) {
    fs::write(case.dir.path().join("manifest"), manifest).unwrap();
    case.run(
        "jar",
        &["cfm", "subject.jar", "manifest", "-C", "classes", "."],
    );
    case.subject.classpath = vec![case.dir.path().join("subject.jar")];
}

#[test]
fn assertions_are_on_and_the_tests_resources_come_before_the_subjects() {
    let body = "assert p.Subject.twice(3) == 6;
        assertEquals('t', T.class.getResourceAsStream(\"/beside\").read());
        assertEquals('r', T.class.getResourceAsStream(\"/apart\").read());";
    let mut case = outside(Case::new(TWICE), body)
        .file("beside", "t")
        .file("T.class/in-the-way", "")
        .file("p/Subject.class", "no class of the suite's is taken");
    let resources = case.dir.path().join("resources");
    fs::create_dir(&resources).unwrap();
    fs::write(resources.join("apart"), "r").unwrap();
    for name in ["beside", "apart"] {
        fs::write(case.subject.classpath[0].join(name), "s").unwrap();
    }
    case.suite.classpath.push(resources);
    assert_all_killed(&case);
    let measurer = case.measurer(tiltyard_jvm::Engine::Fast);
    let before = measurer.digest(&case.suite).unwrap();
    assert_ne!(
        measurer.digest(&case.file("beside", "u").suite).unwrap(),
        before
    );
}

#[test]
fn a_newer_hamcrest_replaces_ours() {
    let body = "org.hamcrest.MatcherAssert.assertThat(\"x\" + p.Subject.twice(3), org.hamcrest.Matchers.startsWithIgnoringCase(\"X6\"));";
    let mut case = outside(Case::new(TWICE), body);
    case.suite.classpath = fetch(&["org.hamcrest:hamcrest:2.2"]);
    assert_all_killed(&case);
}

#[test]
fn a_sealed_and_signed_jar_keeps_its_manifest_and_takes_tests_in_its_package() {
    let body = format!(
        "{KILLS} Class<?> type = p.Subject.class; assertEquals(\"4.5\", type.getPackage().getImplementationVersion());
        assertTrue(type.getPackage().isSealed()); assertEquals(1, type.getSigners().length);
        assertTrue(type.getProtectionDomain().getCodeSource().getLocation().getPath().endsWith(\"subject.jar\"));"
    );
    let mut case = outside(Case::new(TWICE), &body);
    pack(&mut case, "Implementation-Version: 4.5\nSealed: true\n");
    let store = ["-keystore", "keys", "-storepass", "password"];
    let key = [
        "-genkeypair",
        "-keyalg",
        "EC",
        "-alias",
        "a",
        "-dname",
        "CN=a",
        "-keypass",
        "password",
    ];
    case.run("keytool", &[&key[..], &store].concat());
    case.run("jarsigner", &[&store[..], &["subject.jar", "a"]].concat());
    assert_all_killed(&case);

    fs::remove_dir_all(&case.suite.dir).unwrap();
    assert_all_killed(&case.class("T", &format!("@Test public void a() {{ {KILLS} }}")));
}

#[test]
fn a_loader_of_the_suites_own_meets_the_mutants() {
    let call = "assertEquals(6, loader.loadClass(\"p.Subject\").getMethod(\"twice\", int.class).invoke(null, 3));";
    let by_location = "ClassLoader loader = new java.net.URLClassLoader(
        new java.net.URL[] {p.Subject.class.getProtectionDomain().getCodeSource().getLocation()}, null);";
    let by_resource = "ClassLoader loader = new ClassLoader() { public Class<?> loadClass(String name) throws ClassNotFoundException {
        if (name.startsWith(\"java.\")) return super.loadClass(name);
        try (java.io.InputStream in = getSystemResourceAsStream(name.replace('.', '/') + \".class\")) {
            byte[] bytes = new byte[in.available()]; new java.io.DataInputStream(in).readFully(bytes);
            return defineClass(name, bytes, 0, bytes.length);
        } catch (java.io.IOException e) { throw new ClassNotFoundException(name); } } };";
    for loader in [by_location, by_resource] {
        assert_all_killed(&outside(Case::new(TWICE), &format!("{loader} {call}")));
    }
}
