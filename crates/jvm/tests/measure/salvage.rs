//! Salvage keeps what compiles of a file, and records the rest.

use std::fs;

use tiltyard_jvm::Engine;
use tiltyard_results::metrics::RepairKind;

use crate::case::{Case, IMPORTS, TWICE};

const GOOD: &str = "@Test public void good() { assertEquals(6, Subject.twice(3)); }";

#[test]
fn each_kind_of_damage_costs_only_what_it_touches() {
    let head = format!("package p; {IMPORTS}");
    let methods = format!(
        "{head}\nimport no.such.Thing;\npublic class Methods {{\n{GOOD}
        @Test public void unknown() {{ Subject.thrice(1); }}
        @Test public void syntax() {{ int x = ; }}
        @Test public void uncaught() {{ Thread.sleep(1); }}
        int helper() {{ return \"one\"; }}
        @Test public void helped() {{ helper(); }}
        @Test public void shared() {{ Shared.sound(); }} }}"
    );
    let mut case = Case::new(TWICE)
        .file("Methods.java", &methods)
        .file("Shared.java", "package p; class Shared { static void sound() {} static void bad() { no(); } }")
        .file("Attempt1.java", format!("{head} public class Named {{ {GOOD} }}"))
        .file("Attempt2.java", format!("The class Subject's test:\r\n```java\r\n{head} public class Named {{ {GOOD} }}\r\n```\r\n"))
        .file("Cut.java", format!("\u{feff}{head} public class Cut {{ {GOOD}\n@Test public void cut() {{ assertEquals(\"a"))
        .file("Two.java", "package p; import java.util.List;\nimport java.awt.List; public class Two { @org.junit.Test public void a() { List<String> none = null; } }")
        .file("Lost.java", format!("```\n{head} public class Lost {{ @Test public void a() {{ no(); }} }}"));
    case.settings.salvage = true;
    let measured = case.measure_with(Engine::Fast);

    let compilation = measured.found.compilation.as_ref().unwrap();
    let repairs = compilation
        .repairs
        .iter()
        .map(|it| (&*it.file, it.line, it.kind, &*it.name));
    assert_eq!(
        Vec::from_iter(repairs),
        [
            ("Attempt1.java", None, RepairKind::FileName, ""),
            ("Attempt2.java", None, RepairKind::Markdown, ""),
            ("Attempt2.java", None, RepairKind::FileName, ""),
            ("Attempt2.java", None, RepairKind::ClassName, ""),
            ("Cut.java", None, RepairKind::Encoding, ""),
            ("Cut.java", Some(2), RepairKind::CutOff, "cut"),
            ("Methods.java", Some(2), RepairKind::Import, "no.such.Thing"),
            ("Methods.java", Some(5), RepairKind::Member, "unknown"),
            ("Methods.java", Some(6), RepairKind::Member, "syntax"),
            ("Methods.java", Some(7), RepairKind::Member, "uncaught"),
            ("Methods.java", Some(8), RepairKind::Member, "helper"),
            ("Methods.java", Some(9), RepairKind::Member, "helped"),
            ("Shared.java", Some(1), RepairKind::Member, "bad"),
            ("Two.java", Some(2), RepairKind::Import, "java.awt.List"),
        ]
    );
    assert_eq!(compilation.tests, 12);
    assert_eq!(compilation.compiled_tests(), Some(6));
    let dropped = measured.dropped();
    assert_eq!(dropped.len(), 1);
    assert!(
        dropped[0].1.starts_with("line 2: cannot find symbol"),
        "{dropped:?}"
    );
    assert!(measured.broken().is_empty() && measured.alive().is_empty());
    assert_eq!(
        fs::read_to_string(case.suite.dir.join("Methods.java")).unwrap(),
        methods
    );
}
