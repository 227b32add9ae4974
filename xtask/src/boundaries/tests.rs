//! The checks on this workspace, and on small crates with planted faults.

use super::{Arguments, check_crate, layers, run};
use crate::files::write;

/// The problems of a crate with these files in `src`.
fn problems(files: &[(&str, &str)]) -> Vec<String> {
    let dir = camino_tempfile::tempdir().unwrap();
    for (name, text) in files {
        write(&dir.path().join("src").join(name), text).unwrap();
    }
    check_crate(dir.path()).unwrap()
}

/// The problems of a crate in which `a` uses `b`, and `b` has this code.
fn with_b(code: &str) -> Vec<String> {
    problems(&[
        ("lib.rs", "mod a; mod b; pub use a::{A, a}; pub use b::*;"),
        ("a.rs", "use crate::B; pub struct A; pub fn a() {}"),
        ("b.rs", &format!("use anyhow::anyhow; pub struct B; {code}")),
    ])
}

#[test]
fn the_workspace_keeps_its_boundaries() {
    run(&Arguments { workspace: None }).unwrap();
}

#[test]
fn a_library_that_leaves_its_layer_is_named() {
    let scratch = camino_tempfile::tempdir().unwrap();
    let dir = scratch.path().join("scoring");
    let manifest = "[dependencies]\npolars = '1'\nstatrs = '1'\ntiltyard-jvm = '1'";
    write(&dir.join("Cargo.toml"), manifest).unwrap();
    write(&dir.join("src/a.rs"), "use std::fs;").unwrap();
    let expected = [
        "scoring must not depend on polars",
        "scoring must not depend on tiltyard-jvm",
        "scoring/src/a.rs does not open with its purpose",
        "scoring/src/a.rs must not use std::fs",
    ];
    assert_eq!(layers::check(&dir).unwrap(), expected);
    assert_eq!(layers::check(&dir.with_file_name("new")).unwrap().len(), 1);
}

#[test]
fn a_cycle_is_found_however_its_path_is_written() {
    for code in [
        "use crate::a::A;",
        "use super::{a::{A as Other}};",
        "use crate::A;",
        "use crate::a::{self}; fn f(_: a::A) {}",
        "use super::*; fn f() { A::new(); }",
        "fn f() -> Vec<crate::A> {}",
        "fn f() { assert!(g(&self::super::a::A)); }",
        "mod inner { use crate::A; }",
        "pub use crate::A; impl A {}",
    ] {
        let expected = ": an import cycle between 2 modules\n    a -> b: B\n    b -> a: A";
        assert_eq!(with_b(code), [expected], "{code}");
    }
    assert!(with_b("fn f() { crate::a() }")[0].ends_with("b -> a: a"));
}

#[test]
fn tests_doc_links_and_reexports_are_no_imports() {
    for code in [
        "#[cfg(test)] mod tests { use crate::A; }",
        "#[cfg(test)] use crate::A;",
        "impl B { #[cfg(test)] fn f(_: crate::A) {} }",
        "/// See [`crate::A`].\nfn f() {}",
        "pub use crate::A;",
        "use super::*; fn f() { anyhow!(\"{}\", x.a()); }",
    ] {
        assert_eq!(with_b(code), [""; 0], "{code}");
    }
}

#[test]
fn a_parent_that_uses_a_child_which_uses_it_is_a_cycle() {
    let found = problems(&[
        ("lib.rs", "mod a; struct Error; fn f() { a::g() }"),
        ("a.rs", "pub fn g() -> crate::Error {}"),
    ]);
    assert!(
        found[0].ends_with("crate -> a: g\n    a -> crate: Error"),
        "{found:?}"
    );
}

#[test]
fn folders_can_form_a_cycle_where_no_files_do() {
    let found = problems(&[
        ("lib.rs", "mod steps; mod campaign;"),
        ("steps/mod.rs", "mod a; pub struct Step;"),
        ("steps/a.rs", "use crate::campaign::Plan;"),
        ("campaign.rs", "mod b; pub struct Plan;"),
        ("campaign/b.rs", "use crate::steps::Step;"),
    ]);
    let expected = ": an import cycle between 2 folders\n    campaign -> steps: Step\n    steps -> campaign: Plan";
    assert_eq!(found, [expected]);
}

#[test]
fn only_lines_outside_tests_count_towards_a_crates_size() {
    let blank = "\n".repeat(7999);
    let root = format!("mod a;\n#[cfg(test)]\nmod tests;\n#[cfg(test)]\nmod more {{{blank}}}\n");
    let with_a = |a| problems(&[("lib.rs", &root), ("tests.rs", &blank), ("a.rs", a)]);
    assert_eq!(with_a(&blank), [""; 0]);
    let longer = format!("{blank}\n");
    assert_eq!(
        with_a(&longer),
        [": 8001 lines outside its tests, more than 8000"]
    );
}

#[test]
fn a_let_of_a_tuple_is_found_but_not_one_of_what_a_function_returns() {
    let source = "fn f() {
        let (a, b) = (1, 2);
        let (mut a, [b, c]): (u8, _) = (g(), h());
        proptest! { let (Some(a), Some(b)) = (x, y) else { return }; }
        let (a, b) = g(1, 2);
        let (a, b) = (x, y).into();
        let pair = (1, 2); // let (a, b) = (1, 2);
    }";
    let expected =
        [2, 3, 4].map(|line| format!("/src/lib.rs:{line}: give each thing a `let` of its own"));
    assert_eq!(problems(&[("lib.rs", source)]), expected);
}
