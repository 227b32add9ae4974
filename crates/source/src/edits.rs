//! What a mutant changes, in the terms of the source.
//!
//! PIT changes bytecode, and knows only the line. So an edit is given only where that line leaves no
//! doubt: it is a whole statement, and has as many places of a kind as it has mutants of that kind.

use std::ops::Range;

use crate::conditions::{Condition, Token, conditions, tokens};

/// PIT's words for each arithmetic change, the operator that it finds, and the one that it puts there.
/// `Unsigned Shift` comes first, since it holds the words of the other.
const ARITHMETIC: [(&str, &str, &str); 11] = [
    ("addition with", "+", "-"),
    ("subtraction with", "-", "+"),
    ("multiplication with", "*", "/"),
    ("division with", "/", "*"),
    ("modulus with", "%", "*"),
    ("bitwise AND with", "&", "|"),
    ("bitwise OR with", "|", "&"),
    ("XOR with", "^", "&"),
    ("Unsigned Shift Right with", ">>>", "<<"),
    ("Shift Right with", ">>", "<<"),
    ("Shift Left with", "<<", ">>"),
];

/// A change to one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// The bytes that are replaced.
    pub span: Range<usize>,
    /// What takes their place.
    pub text: String,
}

/// An edit for each mutant of a line, given PIT's `descriptions` in the order of the bytecode.
pub fn edits(line: &str, descriptions: &[&str]) -> Vec<Option<Edit>> {
    let tokens = tokens(line);
    let edit = |(index, description): (usize, &&str)| {
        let mut places = places(line, &tokens, description)?;
        let same = |others: &[&str]| others.iter().filter(|it| *it == description).count();
        (places.len() == same(descriptions))
            .then(|| places.swap_remove(same(&descriptions[..index])))
    };
    descriptions.iter().enumerate().map(edit).collect()
}

/// Every edit of the line that fits a description.
fn places(line: &str, tokens: &[Token<'_>], description: &str) -> Option<Vec<Edit>> {
    let begins_statement = |token: &Token<'_>| {
        token
            .text
            .starts_with(|c: char| c.is_alphabetic() || "_$}(".contains(c))
            || matches!(token.text, "++" | "--")
    };
    let count = |sign| tokens.iter().filter(|token| token.text == sign).count();
    let is_whole = begins_statement(tokens.first()?)
        && matches!(tokens.last()?.text, ";" | "{" | "}" | ")")
        && count("(") == count(")");
    // A lambda is a method of its own, so the order of the bytecode is not that of the line.
    if !is_whole || count("->") > 0 {
        return None;
    }
    if description.starts_with("negated conditional") {
        Some(
            conditions(tokens)?
                .iter()
                .map(|it| negated(line, it))
                .collect(),
        )
    } else if description.starts_with("changed conditional boundary") {
        let comparisons = conditions(tokens)?
            .into_iter()
            .filter_map(|it| it.comparison);
        Some(
            comparisons
                .filter_map(|sign| {
                    swapped(sign, &[("<", "<="), ("<=", "<"), (">", ">="), (">=", ">")])
                })
                .collect(),
        )
    } else if description.starts_with("Changed increment") {
        only(tokens.iter().filter_map(|sign| {
            swapped(
                sign,
                &[("++", "--"), ("--", "++"), ("+=", "-="), ("-=", "+=")],
            )
        }))
    } else if description.starts_with("removed call to") {
        let is_plain = !matches!(
            tokens[0].text,
            "if" | "else" | "for" | "while" | "do" | "case" | "default" | "}"
        );
        let name = description.rsplit("::").next()?;
        let is_only_call = is_plain && count(";") == 1 && count("{") == 0 && count(name) == 1;
        is_only_call.then(|| vec![replaced(tokens, String::new())])
    } else if description.starts_with("replaced")
        && description.contains(" return")
        && count("return") == 1
    {
        let value = tokens.split(|token| token.text == "return").nth(1)?;
        let value = &value[..value
            .iter()
            .position(|token| token.text == ";")
            .filter(|&end| end > 0)?];
        Some(vec![replaced(value, returned(description)?)])
    } else {
        arithmetic(tokens, description)
    }
}

fn negated(line: &str, condition: &Condition<'_, '_>) -> Edit {
    let tokens = condition.tokens;
    let whole = &line[replaced(tokens, String::new()).span];
    // With NaN, `!(a < b)` is not `a >= b`.
    let opposite = condition
        .comparison
        .and_then(|sign| swapped(sign, &[("==", "!="), ("!=", "==")]));
    let is_operand = tokens
        .iter()
        .all(|token| !matches!(token.text, "instanceof" | "&" | "|" | "^" | "#"))
        && condition.comparison.is_none();
    opposite.unwrap_or_else(|| match whole.strip_prefix('!') {
        Some(positive) if is_operand => replaced(tokens, positive.into()),
        None if is_operand => replaced(tokens, format!("!{whole}")),
        _ => replaced(tokens, format!("!({whole})")),
    })
}

fn arithmetic(tokens: &[Token<'_>], description: &str) -> Option<Vec<Edit>> {
    let (_, old, new) = ARITHMETIC
        .iter()
        .find(|(words, ..)| description.contains(words))?;
    let is_operand = |token: &Token<'_>| {
        let ends_value = token
            .text
            .ends_with(|c: char| c.is_alphanumeric() || "_$)]'\"".contains(c));
        ends_value && token.text != "return" || matches!(token.text, "++" | "--")
    };
    let edit = |(index, token): (usize, &Token<'_>)| {
        let text = match token.text.strip_prefix(old)? {
            // A sign before a number is no subtraction.
            "" if index > 0 && is_operand(&tokens[index - 1]) => new.to_string(),
            "=" => format!("{new}="),
            rest @ ("+" | "-") if rest == *old => new.repeat(2),
            _ => return None,
        };
        Some(replaced(std::slice::from_ref(token), text))
    };
    only(tokens.iter().enumerate().filter_map(edit))
}

/// The value in a description such as `replaced int return with 0 for p/A::f`.
fn returned(description: &str) -> Option<String> {
    let (_, rest) = description.split_once(" with ")?;
    let value = rest.split_once(" for ")?.0.replace("&quot;", "\"");
    Some(match &*value {
        "True" | "False" => value.to_lowercase(),
        call if call.contains(".empty") && !call.ends_with(')') => format!("{call}()"),
        _ => value,
    })
}

/// The edits, if there is just one. Precedence may order several otherwise than the line does.
fn only(edits: impl Iterator<Item = Edit>) -> Option<Vec<Edit>> {
    Some(Vec::from_iter(edits)).filter(|all| all.len() == 1)
}

fn swapped(sign: &Token<'_>, pairs: &[(&str, &str)]) -> Option<Edit> {
    let (_, new) = pairs.iter().find(|(old, _)| *old == sign.text)?;
    Some(replaced(std::slice::from_ref(sign), new.to_string()))
}

/// There is at least one token.
fn replaced(tokens: &[Token<'_>], text: String) -> Edit {
    let span = tokens[0].span.start..tokens[tokens.len() - 1].span.end;
    Edit { span, text }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    const NEGATED: &str = "negated conditional";
    const BOUNDARY: &str = "changed conditional boundary";
    const ADDITION: &str = "Replaced integer addition with subtraction";
    const RETURN: &str = "replaced return value with Collections.emptyList for p/A::f";
    const CALL: &str = "removed call to java/util/List::clear";
    const INCREMENT: &str = "Changed increment from 1 to -1";

    /// The line as each mutant leaves it, or `?`.
    fn mutated(line: &str, descriptions: &[&str]) -> Vec<String> {
        let apply = |edit: Option<super::Edit>| {
            edit.map_or("?".into(), |it| {
                [&line[..it.span.start], &it.text, &line[it.span.end..]].concat()
            })
        };
        super::edits(line, descriptions)
            .into_iter()
            .map(apply)
            .collect()
    }

    #[test]
    fn each_condition_gets_the_mutant_of_its_place_in_the_bytecode() {
        assert_eq!(
            mutated(
                "if (a == null || !(f(b < 1) && !c)) { // é",
                &[NEGATED, BOUNDARY, NEGATED, NEGATED, NEGATED]
            ),
            [
                "if (a != null || !(f(b < 1) && !c)) { // é",
                "if (a == null || !(f(b <= 1) && !c)) { // é",
                "if (a == null || !(f(!(b < 1)) && !c)) { // é",
                "if (a == null || !(!f(b < 1) && !c)) { // é",
                "if (a == null || !(f(b < 1) && c)) { // é",
            ]
        );
    }

    #[test]
    fn an_edit_is_given_only_where_the_line_leaves_no_doubt() {
        for (line, description, expected) in [
            (
                "for (int i = 0; i < n; i++) {",
                BOUNDARY,
                "for (int i = 0; i <= n; i++) {",
            ),
            (
                "Map<?, List<A>> m = x >= 0 ? a : b;",
                BOUNDARY,
                "Map<?, List<A>> m = x > 0 ? a : b;",
            ),
            (
                "return f(\"+\", +1) + y;",
                ADDITION,
                "return f(\"+\", +1) - y;",
            ),
            ("this.size++;", ADDITION, "this.size--;"),
            ("i += 1;", INCREMENT, "i -= 1;"),
            (
                "if (a) return list; // why",
                RETURN,
                "if (a) return Collections.emptyList(); // why",
            ),
            ("  all.get(0).clear();", CALL, "  "),
            ("if (a) all.clear();", CALL, "?"),
            ("x = a + b + c;", ADDITION, "?"),
            ("if (a < b &&", NEGATED, "?"),
            ("&& a < b) {", NEGATED, "?"),
            ("if (a) x = b ? 1 : 2;", NEGATED, "?"),
            ("if (a ? b : c) {", NEGATED, "?"),
            ("each(x -> x < 3);", BOUNDARY, "?"),
            ("return;", RETURN, "?"),
        ] {
            assert_eq!(mutated(line, &[description]), [expected], "{line}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), cases: 3000, failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_line_gives_edits_that_can_be_applied(line in r#"(if|for|return|clear|é|a|[-+<>=!?:;&|(){}\[\]" ,]| < |&&){0,14}[;{)]"#) {
            let all = [NEGATED, BOUNDARY, ADDITION, RETURN, CALL, INCREMENT];
            prop_assert_eq!(mutated(&line, &all).len(), all.len());
        }
    }
}
