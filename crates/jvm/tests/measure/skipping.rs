//! A test that does not reach a mutant may be skipped only if the mutant has left it nothing to see.

use crate::case::Case;

#[test]
fn a_later_test_sees_what_a_mutant_has_put_anywhere() {
    let places = [
        ("static int kept;", "kept = Subject.one()", "kept"),
        (
            "static final long[][] KEPT = {{0}};",
            "KEPT[0][0] = Subject.one()",
            "KEPT[0][0]",
        ),
        (
            "static final java.util.List<Integer> KEPT = new java.util.ArrayList<>();",
            "KEPT.add(Subject.one())",
            "(int) KEPT.get(0)",
        ),
        (
            "static final StringBuilder KEPT = new StringBuilder();",
            "KEPT.setLength(Subject.one())",
            "KEPT.length()",
        ),
        (
            "static java.util.function.IntSupplier kept;",
            "int one = Subject.one(); kept = () -> one",
            "kept.getAsInt()",
        ),
        (
            "static final ThreadLocal<Integer> KEPT = new ThreadLocal<>();",
            "KEPT.set(Subject.one())",
            "(int) KEPT.get()",
        ),
        (
            "static class Lazy { static int copy = source; } static int source;",
            "source = Subject.one(); int read = Lazy.copy; source = 0",
            "Lazy.copy",
        ),
        (
            "",
            "Thread.currentThread().setPriority(2 - Subject.one())",
            "Thread.currentThread().getPriority()",
        ),
    ];
    for (fields, put, get) in places {
        let tests = format!(
            "{fields} @Test public void a() {{ {put}; }} @Test public void b() {{}}
            @Test public void c() {{ assertEquals(1, {get}); }}"
        );
        let case = Case::new("public static int one() { return 1; }").class("T", &tests);
        assert_eq!(
            case.measure().verdicts(),
            ["one PrimitiveReturns killed"],
            "{put}"
        );
    }
}

#[test]
fn a_test_between_two_that_reach_a_mutant_still_prepares_the_second() {
    let tests = "static boolean ready; @Test public void a() { Subject.one(); }
        @Test public void b() { ready = true; } @Test public void c() { Subject.one(); assertTrue(ready); }";
    let case = Case::new("public static int one() { return 1; }").class("T", tests);
    assert_eq!(case.measure().verdicts(), ["one PrimitiveReturns survived"]);
}
