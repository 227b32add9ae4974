//! Seeded classes full of static state, initialisers, loops and exits, with their suites.

use std::fs;

use camino::Utf8Path;
use fastrand::Rng;
use tiltyard_jdk::{Jdk, maven};
use tiltyard_jvm::{ClassUnderTest, Suite};

use super::case::Case;
use super::members::{STATEFUL, STATELESS};
use crate::files::write;
use crate::java::{java, javac};
use crate::process::succeed;

const MOCKITO: &str = "org.mockito:mockito-core:5.19.0";
const MOCKITO_FOR_JDK_8: &str = "org.mockito:mockito-core:4.11.0";
const MEMBERS: usize = 17;
const CLASSES: usize = 2;
const TESTS: usize = 12;
// Places among the tests of a class, for the styles that have such tests.
const OVERLOADED: usize = 4;
const FAILING: usize = 6;
const FIRST_NESTED: usize = 9;
const JUPITER_ORDER: &str = "@TestMethodOrder(MethodOrderer.MethodName.class)";

/// One statement of a test.
#[derive(Debug)]
struct Step {
    call: String,
    is_asserted: bool,
}

/// How a suite's tests are written.
#[derive(Debug, Clone, Copy)]
struct Style {
    is_jupiter: bool,
    /// Whether each test has a time limit, and so a thread of its own.
    has_limits: bool,
    /// Whether some results pass through a mock.
    mocks: bool,
    /// Whether one test of each class fails, and so takes its effects on later ones away.
    fails: bool,
    /// Whether JUnit 5's classes have an overloaded test and a nested class.
    nests: bool,
}

impl Style {
    /// The periods share no factor, so every combination comes up.
    fn of(seed: u64) -> Self {
        Self {
            is_jupiter: seed % 5 < 2,
            has_limits: seed % 3 == 1,
            mocks: seed % 23 == 12,
            fails: seed % 7 == 3,
            nests: seed % 5 < 2 && seed % 11 < 6,
        }
    }
}

pub(super) fn case(root: &Utf8Path, jdk: &Jdk, seed: u64) -> anyhow::Result<Case> {
    let style = Style::of(seed);
    let mut rng = Rng::with_seed(seed);
    // Most classes are stateless, since only those let the fast engine take all its shortcuts.
    let stateful = [0, 0, 1, 3][seed as usize % 4];
    let members = (0..MEMBERS).map(|number| {
        let choices = if number < stateful {
            &STATEFUL[..]
        } else {
            &STATELESS
        };
        fill(choices[rng.usize(..choices.len())], number, &mut rng)
    });
    let members: Vec<_> = members.collect();
    let tests: Vec<Vec<Step>> = (0..CLASSES * TESTS)
        .map(|_| {
            (0..rng.usize(1..5))
                .map(|_| step(&members, seed % 8 == 7, &mut rng))
                .collect()
        })
        .collect();
    let source = format!(
        "public class Subject {{\n{}\n}}\n",
        members.join("\n").replace("; ", ";\n")
    );
    let dir = root.join(format!("generated-{seed}"));
    let recorder = recorder(&tests);
    let stamp = dir.join("made");
    let made = format!("{source}{recorder}{tests:?}{style:?}");
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&made) {
        tiltyard_files::remove(&dir)?;
        write(&dir.join("src/Subject.java"), &source)?;
        write(&dir.join("src/Recorder.java"), &recorder)?;
        write(
            &dir.join("src/Notes.java"),
            "public class Notes { public static int count; }",
        )?;
        javac(jdk, &dir.join("src"), &[], &dir.join("classes"))?;
        let values = succeed(&java(jdk, &["classes".into()]).arg("Recorder").dir(&dir))?;
        let mut values = values.lines();
        for (number, tests) in tests.chunks(TESTS).enumerate() {
            write(
                &dir.join(format!("tests/Test{number}.java")),
                class(number, style, tests, &mut values),
            )?;
        }
        write(&stamp, made)?;
    }
    let mut suite = Suite::new(dir.join("tests"));
    if style.mocks {
        let mockito = if jdk.feature() > 8 {
            MOCKITO
        } else {
            MOCKITO_FOR_JDK_8
        };
        suite.classpath = maven::resolve(mockito, jdk, || ())?;
    }
    let kinds = [
        Some("generated classes"),
        style.is_jupiter.then_some("suites for JUnit 5"),
        style.has_limits.then_some("suites with time limits"),
        style.mocks.then_some("suites with Mockito"),
    ];
    Ok(Case {
        kinds: kinds.into_iter().flatten().collect(),
        subject: ClassUnderTest::new("Subject", vec![dir.join("classes")]),
        suite,
        dir,
    })
}

/// Replaces the capitals that stand alone, and an `N` that ends a name.
fn fill(template: &str, number: usize, rng: &mut Rng) -> String {
    let words = template.split_inclusive(|c: char| !c.is_alphanumeric());
    let fill_word = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let after = &piece[word.len()..];
        let word = match word {
            "A" | "B" => rng.u8(1..8).to_string(),
            "E" => expression(2, rng),
            "SEEN" => word.into(),
            _ => word
                .strip_suffix('N')
                .map_or(word.into(), |stem| format!("{stem}{number}")),
        };
        word + after
    };
    words.map(fill_word).collect()
}

fn expression(depth: u32, rng: &mut Rng) -> String {
    if depth == 0 || rng.u8(..3) == 0 {
        return "x".into();
    }
    let operator = ["+", "-", "*", "%", "&", "^"][rng.usize(..6)];
    format!(
        "({} {operator} {})",
        expression(depth - 1, rng),
        rng.u8(2..9)
    )
}

/// With `notes`, tests depend on their order through state of their own too.
fn step(members: &[String], notes: bool, rng: &mut Rng) -> Step {
    let number = rng.usize(..members.len());
    let call = if notes && rng.u8(..6) == 0 {
        "Notes.count++".into()
    } else if members[number].contains(&format!(" g{number}()")) && rng.bool() {
        format!("Subject.g{number}()")
    } else {
        format!("Subject.f{number}({})", rng.u8(..10))
    };
    let is_asserted = rng.u8(..10) < if call.starts_with("Subject.f") { 4 } else { 9 };
    Step { call, is_asserted }
}

/// A program that prints what each step returns.
fn recorder(tests: &[Vec<Step>]) -> String {
    let steps = tests
        .iter()
        .flatten()
        .map(|step| format!("System.out.println({});\n", step.call));
    format!(
        "class Recorder {{ public static void main(String[] args) {{\n{}}} }}",
        String::from_iter(steps)
    )
}

fn class<'v>(
    number: usize,
    style: Style,
    tests: &[Vec<Step>],
    values: &mut impl Iterator<Item = &'v str>,
) -> String {
    let (header, assertions) = match style.is_jupiter {
        true => (
            format!(
                "import org.junit.jupiter.api.*;\nimport org.junit.jupiter.params.*;\n{JUPITER_ORDER}"
            ),
            "Assertions",
        ),
        false => (
            "import org.junit.*;\n@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)"
                .into(),
            "Assert",
        ),
    };
    let annotation = match (style.has_limits, style.is_jupiter) {
        (false, _) => "@Test",
        (true, false) => "@Test(timeout = 60000)",
        (true, true) => {
            "@Test @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)"
        }
    };
    let mut source = format!("{header}\npublic class Test{number} {{\n");
    if style.mocks {
        source += "  public static class Box { public int get() { return -1; } }
  static int mocked(int value) { Box box = org.mockito.Mockito.mock(Box.class);
    org.mockito.Mockito.when(box.get()).thenReturn(value); return box.get(); }\n";
    }
    for (test, steps) in tests.iter().enumerate() {
        if style.nests && test == FIRST_NESTED {
            source += &format!("  @Nested {JUPITER_ORDER} class Group {{\n");
        }
        source += &match style.nests && test == OVERLOADED {
            true => format!(
                "  @ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = 1) void t{:02}(int unused) {{\n",
                test - 1
            ),
            false => format!("  {annotation} public void t{test:02}() {{\n"),
        };
        for (Step { call, is_asserted }, value) in steps.iter().zip(&mut *values) {
            let call = match style.mocks && test % 4 == 2 {
                true => format!("mocked({call})"),
                false => call.clone(),
            };
            source += &match is_asserted {
                true => format!("    {assertions}.assertEquals({value}, {call});\n"),
                false => format!("    {call};\n"),
            };
        }
        if style.fails && test == FAILING - 2 * number {
            source += &format!("    {assertions}.fail();\n");
        }
        source += "  }\n";
    }
    source + if style.nests { "}}\n" } else { "}\n" }
}
