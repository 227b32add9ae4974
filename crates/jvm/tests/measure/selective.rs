//! The selective engine leaves tests out, and must still give the reference engine's verdicts.

use tiltyard_jvm::{Engine, KnownKill, Verdict};

use crate::case::{Case, JUPITER};

/// Long enough that a fork stops before it.
const GAP: &str = "Thread.sleep(40);";
const ORDERED: &str = "@TestMethodOrder(MethodOrderer.MethodName.class)";

/// Each place gets a method of the subject, and a class whose third test alone notices its mutant.
#[test]
fn a_later_test_sees_what_a_mutant_has_left_in_a_field_a_file_or_a_setting() {
    let places = [
        ("", "static int kept;", "kept = ONE", "kept"),
        (
            "",
            "static final java.util.Map<Class<?>, int[]> KEPT = new java.util.HashMap<>();",
            "KEPT.put(String.class, new int[] {ONE})",
            "KEPT.get(String.class)[0]",
        ),
        (
            "",
            "static java.time.Duration kept;",
            "kept = java.time.Duration.ofDays(ONE)",
            "kept.toDays()",
        ),
        (
            "",
            "static final ThreadLocal<Integer> KEPT = new ThreadLocal<>();",
            "KEPT.set(ONE)",
            "(int) KEPT.get()",
        ),
        (
            "",
            "",
            "System.setProperty(\"kept\", \"\" + ONE)",
            "(int) Integer.getInteger(\"kept\")",
        ),
        (
            "",
            "",
            "java.nio.file.Files.write(java.nio.file.Paths.get(\"kept\"), new byte[ONE])",
            "new java.io.File(\"kept\").length()",
        ),
        (
            "",
            "static java.util.function.IntSupplier kept;",
            "kept = ONE == 1 ? () -> 1 : () -> 0",
            "kept.getAsInt()",
        ),
        (
            "@TestInstance(TestInstance.Lifecycle.PER_CLASS)",
            "int kept;",
            "kept = ONE",
            "kept",
        ),
    ];
    let methods =
        (0..=places.len()).map(|number| format!("public static int one{number}() {{ return 1; }}"));
    let mut case = Case::new(&String::from_iter(methods));
    // The last keeps nothing, so its mutant survives.
    let last = ("", "", "ONE", "1");
    for (number, (annotation, fields, put, get)) in places.into_iter().chain([last]).enumerate() {
        let put = put.replace("ONE", &format!("Subject.one{number}()"));
        let source = format!(
            "{JUPITER} {ORDERED} {annotation} class T{number} {{ {fields}
            @Test void a() throws Exception {{ {put}; }} @Test void b() throws Exception {{ {GAP} }}
            @Test void c() {{ assertEquals(1, {get}); }} }}"
        );
        case = case.file(&format!("T{number}.java"), source);
    }
    let measured = case.measure_with(Engine::Selective);
    assert_eq!(measured.alive(), ["one8 PrimitiveReturns survived"]);
    let reruns = Vec::from_iter(measured.found.fallbacks.values());
    assert_eq!(reruns, [&7], "{:?}", measured.found.fallbacks);
}

#[test]
fn a_slow_test_is_left_for_last_unless_it_leaves_objects_for_others() {
    let subject = "public static int slowly() { return 1; } public static int key() { return 7; }";
    let tests = format!(
        "{JUPITER} {ORDERED} class T {{ static int kept;
        @Test void a() throws Exception {{ assertEquals(1, Subject.slowly()); Thread.sleep(850); }}
        @Test void b() throws Exception {{ kept = Subject.key(); Thread.sleep(850); }}
        @Test void c() {{ Subject.slowly(); assertEquals(kept, Subject.key()); }} }}"
    );
    let measured = Case::new(subject)
        .file("T.java", tests)
        .measure_with(Engine::Selective);
    assert_eq!(
        measured.verdicts(),
        [
            "key PrimitiveReturns survived",
            "slowly PrimitiveReturns killed"
        ]
    );
}

#[test]
fn a_known_kill_is_taken_over_only_while_its_test_reaches_the_mutant() {
    let subject = "public static int one() { return 1; }\npublic static int two() { return 2; }";
    let tests = "@Test public void a() { Subject.one(); } @Test public void b() { Subject.two(); }";
    let mut case = Case::new(subject).class("T", tests);
    let kill = KnownKill {
        test: "p.T#a".into(),
        verdict: Verdict::Killed,
    };
    case.suite.known_kills = [(0, kill.clone()), (1, kill)].into();
    assert_eq!(
        case.measure_with(Engine::Selective).alive(),
        ["two PrimitiveReturns survived"]
    );
}
