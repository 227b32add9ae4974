//! What tests can read and write, with mounts of their own and without.

use std::fs;

use tiltyard_jdk::{Jdk, maven};
use tiltyard_jvm::{Engine, Isolation};
use tiltyard_supervisor::{Layer, Layers};

use crate::case::{Case, TWICE, skip};

/// The default layers, and those of a machine that allows no namespaces.
fn layer_choices() -> Vec<Layers> {
    match [Layer::Landlock, Layer::Seccomp]
        .iter()
        .find_map(|it| it.obstacle())
    {
        Some(obstacle) => {
            skip(obstacle);
            Vec::new()
        }
        None => vec![Layers::ALL, "keeper".parse().unwrap()],
    }
}

#[test]
fn tests_read_their_mounts_and_harm_nothing() {
    for layers in layer_choices() {
        let mut case = Case::new(TWICE);
        let unmounted = case.dir.path().join("thesis");
        let mounted = case.dir.path().join("model");
        fs::write(&unmounted, "precious").unwrap();
        fs::write(&mounted, "weights").unwrap();
        case.layers = layers;
        case.suite.mounts = vec![mounted.clone()];
        let tests = format!(
            "@Test public void deletes() {{ assertTrue(new java.io.File({unmounted:?}).delete()); }}
            @Test public void locks() {{ assertTrue(new java.io.File({mounted:?}).setReadOnly()); }}
            @Test public void mounted() throws Exception {{ new java.io.FileInputStream({mounted:?}).close(); }}
            @Test public void reads() throws Exception {{ new java.io.FileInputStream({unmounted:?}).close(); }}
            @Test public void serves() throws Exception {{ try (java.net.ServerSocket s = new java.net.ServerSocket(0)) {{
                new java.net.Socket(\"localhost\", s.getLocalPort()).close(); }} }}"
        );
        let case = case.class("T", &tests);
        assert_eq!(case.measure().broken(), ["T#deletes", "T#locks", "T#reads"]);
        assert_eq!(fs::read_to_string(&unmounted).unwrap(), "precious");
    }
}

#[test]
fn an_agent_attaches_without_a_tmp_of_its_own() {
    let jdk = Jdk::choose(None).unwrap();
    for layers in layer_choices() {
        let mut case = Case::new(TWICE);
        case.layers = layers;
        case.suite.classpath =
            maven::resolve("org.mockito:mockito-core:5.12.0", &jdk, || ()).unwrap();
        let test = "static final class Six { int get() { return 0; } }
            @Test public void a() { Six six = org.mockito.Mockito.mock(Six.class);
            org.mockito.Mockito.when(six.get()).thenReturn(6); assertEquals(six.get(), Subject.twice(3)); }";
        let measured = case.class("T", test).measure_with(Engine::Fast);
        assert_eq!((measured.broken(), measured.alive()), (vec![], vec![]));
        assert_eq!(measured.isolations(), [Isolation::LateFork]);
    }
}

#[test]
fn classes_behind_a_link_or_a_manifest_are_found() {
    let mut case = Case::new(TWICE);
    let dir = case.dir.path().to_owned();
    let linked = case.build(
        "linked",
        "A",
        "package a; public class A { public static int two = 2; }",
    );
    std::os::unix::fs::symlink(linked.join("a"), dir.join("classes/a")).unwrap();
    case.build(
        "b",
        "B",
        "package b; public class B { public static int six = 6; }",
    );
    fs::write(dir.join("manifest"), "Class-Path: far%20away.jar\n").unwrap();
    case.run("jar", &["cf", "far away.jar", "-C", "b", "."]);
    case.run("jar", &["cfm", "near.jar", "manifest", "manifest"]);
    case.subject.classpath.push(dir.join("near.jar"));
    let test = "@Test public void t() { assertEquals(b.B.six, Subject.twice(a.A.two + 1)); }";
    let measured = case.class("T", test).measure();
    assert_eq!((measured.broken(), measured.alive()), (vec![], vec![]));
}

#[test]
fn looking_for_the_faulty_version_finds_no_fault() {
    let mut case = Case::new(TWICE);
    let faulty =
        "package p; public class Subject { public static int twice(int x) { return x * x; } }";
    let faulty = case.build("faulty", "Subject", faulty);
    let tests = format!(
        "@Test public void looks() {{ try {{ new java.io.FileInputStream({:?}).close(); }}
            catch (java.io.IOException closed) {{ return; }} fail(); }}
        @Test public void tests() {{ assertEquals(6, Subject.twice(3)); }}",
        faulty.join("p/Subject.class")
    );
    case.subject.faulty = vec![faulty];
    if !layer_choices().is_empty() {
        let measured = case.class("T", &tests).measure();
        assert_eq!(
            (measured.broken(), measured.faults()),
            (vec![], vec!["T#tests"])
        );
    }
}
