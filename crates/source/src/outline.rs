//! What a Java file declares, as far as that can be told when it does not compile.

use std::iter::{Filter, Peekable};

use crate::JavaTokens;

/// The types and tests of a file.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The qualified names of its top-level types.
    pub types: Vec<String>,
    /// Its tests, but for ignored ones.
    pub tests: usize,
}

pub(crate) const TEST_ANNOTATIONS: [&str; 4] =
    ["Test", "Theory", "ParameterizedTest", "RepeatedTest"];

/// Reads Java source, which need not compile.
pub fn outline(source: &str) -> Outline {
    let mut found = Outline::default();
    let is_code: fn(&&str) -> bool = |token| !token.starts_with(['"', '\'']);
    let mut tokens = JavaTokens::of(source).filter(is_code).peekable();
    let mut package = String::new();
    let mut depth = 0_usize;
    let mut junit3 = false;
    // The annotations of the declaration that is being read.
    let mut test = false;
    let mut ignored = false;
    // The depth of the ignored class that is being read, if any.
    let mut ignored_below = None;
    // The last two tokens.
    let mut before = ["", ""];
    while let Some(token) = tokens.next() {
        match token {
            "package" if depth == 0 => package = name(&mut tokens) + ".",
            "@" if tokens.peek() != Some(&"interface") => {
                let name = name(&mut tokens);
                let simple = name.rsplit('.').next().unwrap_or_default();
                // A second one means that the first declaration was cut short.
                found.tests += usize::from(test && TEST_ANNOTATIONS.contains(&simple) && !ignored);
                test |= TEST_ANNOTATIONS.contains(&simple);
                ignored |= simple == "Ignore" || simple == "Disabled";
                skip_arguments(&mut tokens);
            }
            "class" | "interface" | "enum" | "record" if depth == 0 && before[1] != "." => {
                let name = tokens.peek().map(|name| format!("{package}{name}"));
                found.types.extend(name);
            }
            "TestCase" => junit3 |= before[1] == "extends" || before[1] == ".",
            "{" | ";" | "}" => {
                found.tests += usize::from(test && !ignored && ignored_below.is_none());
                if token == "{" {
                    ignored_below = ignored_below.or(ignored.then_some(depth));
                    depth += 1;
                } else if token == "}" {
                    depth = depth.saturating_sub(1);
                    ignored_below = ignored_below.filter(|&outer| depth > outer);
                }
                test = false;
                ignored = false;
            }
            _ => test |= junit3 && before == ["public", "void"] && token.starts_with("test"),
        }
        before = [before[1], token];
    }
    found.tests += usize::from(test && !ignored && ignored_below.is_none());
    found
}

type CodeTokens<'a> = Peekable<Filter<JavaTokens<'a>, fn(&&str) -> bool>>;

fn name(tokens: &mut CodeTokens<'_>) -> String {
    let mut name = String::from(tokens.next().unwrap_or_default());
    while let Some(dot) = tokens.next_if_eq(&".") {
        name += dot;
        name += tokens.next().unwrap_or_default();
    }
    name
}

fn skip_arguments(tokens: &mut CodeTokens<'_>) {
    let mut open = usize::from(tokens.next_if_eq(&"(").is_some());
    // A missing bracket must not swallow the rest of the file.
    while let Some(token) = tokens.next_if(|&token| open > 0 && token != ";" && token != "void") {
        open = open + usize::from(token == "(") - usize::from(token == ")");
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::outline;

    /// Members of a test class, with the tests that each declares.
    const MEMBERS: [(&str, usize); 13] = [
        ("@Test public void a() { int x = 1 }", 1),
        (
            "@org.junit.Test(timeout = 4000, expected = A.class) public void b() {}",
            1,
        ),
        ("@Ignore @Test public void c() {}", 0),
        ("@Test @org.junit.Ignore(\"why\") public void d() {}", 0),
        (
            "@Test @SuppressWarnings({\"a\", \"b\"}) @Ignore public void e() {}",
            0,
        ),
        ("// @Test public void f() {}", 0),
        ("/* @Test\n public void g() {} */", 0),
        ("String s = \"@Test \\\" @Test {\"; char c = '\"';", 0),
        ("String t = \"\"\"\n @Test \" }\n\"\"\";", 0),
        ("@Test public void h() { String u = \"not closed;\n }", 1),
        ("@Test(timeout = 1 public void i() {}", 1),
        ("@Ignore static class Inner { @Test public void j() {} }", 0),
        ("@Before public void testLike() {}", 0),
    ];

    #[test]
    fn top_level_types_are_qualified() {
        let source =
            "\u{feff}package a . b; @RunWith(X.class) class A { class B {} } @interface C {}";
        assert_eq!(outline(source).types, ["a.b.A", "a.b.C"]);
    }

    #[test]
    fn junit_3_and_ignored_classes_are_known() {
        let junit3 = "class A extends TestCase { public void testA() {} public void helper() {} }";
        assert_eq!(outline(junit3).tests, 1);
        assert_eq!(
            outline("@Ignore class A { @Test public void a() {} }").tests,
            0
        );
        assert_eq!(outline("class A { @Test public void cut(").tests, 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn members_count_alike_in_any_order(members in prop::collection::vec(prop::sample::select(&MEMBERS[..]), 0..12)) {
            let body: Vec<_> = members.iter().map(|member| member.0).collect();
            let found = outline(&format!("class A {{\n{}\n}}", body.join("\r\n")));
            prop_assert_eq!(found.tests, members.iter().map(|member| member.1).sum::<usize>());
            prop_assert_eq!(found.types, ["A"]);
        }

        #[test]
        fn any_text_has_no_more_tests_than_annotations(text in "(@Test|[@(){};\"'\\\\/*. \né😀]|class|package){0,60}") {
            prop_assert!(outline(&text).tests <= text.matches("Test").count());
        }
    }
}
