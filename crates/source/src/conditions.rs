//! One line of Java as operators and operands, and the conditions that its bytecode jumps on.

use std::ops::Range;

use crate::JavaTokens;

const OPERATORS: [&str; 23] = [
    ">>>=", ">>>", "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "->",
];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
const DEEPEST: usize = 20;

/// A word, a literal or a whole operator.
pub(crate) struct Token<'a> {
    pub(crate) span: Range<usize>,
    pub(crate) text: &'a str,
}

/// The smallest expression on which a jump depends.
pub(crate) struct Condition<'t, 'a> {
    pub(crate) tokens: &'t [Token<'a>],
    /// Its operator, if it compares.
    pub(crate) comparison: Option<&'t Token<'a>>,
}

/// The tokens of a line. The signs of generics get the text `#`, so that they are no operators.
pub(crate) fn tokens(line: &str) -> Vec<Token<'_>> {
    let mut all: Vec<Token<'_>> = Vec::new();
    for (span, token) in JavaTokens::with_spans(line) {
        if all.last().is_some_and(|last| span.start < last.span.end) {
            continue;
        }
        let rest = &line[span.start..];
        let mut text = OPERATORS
            .into_iter()
            .find(|it| rest.starts_with(it))
            .unwrap_or(token);
        let span = span.start..span.start + text.len();
        let is_spaced = line[..span.start].ends_with(' ') && line[span.end..].starts_with(' ');
        let is_wildcard = text == "?"
            && all
                .last()
                .is_some_and(|last| matches!(last.text, "#" | ","));
        if is_wildcard || matches!(text, "<" | ">" | ">>" | ">>>") && !is_spaced {
            text = "#";
        }
        all.push(Token { span, text });
    }
    all
}

/// In the order in which they are evaluated. `None` if that cannot be told from the line.
pub(crate) fn conditions<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Vec<Condition<'t, 'a>>> {
    let mut found = Vec::new();
    collect(tokens, Place::Value, 0, &mut found)?;
    Some(found)
}

/// What some tokens stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Value,
    Condition,
    /// The three parts of a `for`.
    LoopHead,
}

/// Cuts the tokens at the separators outside brackets, and looks at each piece.
fn collect<'t, 'a>(
    tokens: &'t [Token<'a>],
    place: Place,
    depth: usize,
    found: &mut Vec<Condition<'t, 'a>>,
) -> Option<()> {
    let mut start = 0;
    let mut before = "";
    let mut semicolons = 0;
    let mut next = 0;
    while next <= tokens.len() && depth < DEEPEST {
        let after = tokens.get(next).map_or("", |token| token.text);
        if matches!(after, "(" | "[") {
            let end = closing(tokens, next)?;
            let keyword = next.checked_sub(1).map_or("", |it| tokens[it].text);
            let inner = match keyword {
                "if" | "while" => Place::Condition,
                "for" => Place::LoopHead,
                _ => Place::Value,
            };
            if inner != Place::Value {
                collect(&tokens[next + 1..end], inner, depth + 1, found)?;
                start = end + 1;
            }
            next = end + 1;
            continue;
        }
        let is_assignment = after.ends_with('=') && !COMPARISONS.contains(&after);
        if is_assignment
            || matches!(
                after,
                "" | "&&" | "||" | "?" | ":" | "," | ";" | "->" | "{" | "}" | "return"
            )
        {
            // The branches of such a choice jump too.
            if place == Place::Condition && after == "?" {
                return None;
            }
            let is_logic = |sign| matches!(sign, "&&" | "||");
            let is_tested =
                place == Place::Condition || place == Place::LoopHead && semicolons == 1;
            let jumps = is_tested || is_logic(before) || is_logic(after) || after == "?";
            piece(&tokens[start..next], jumps, depth, found)?;
            semicolons += usize::from(after == ";");
            before = after;
            start = next + 1;
        }
        next += 1;
    }
    (depth < DEEPEST).then_some(())
}

/// Looks at an expression without separators. `jumps` says whether its place makes it a condition.
fn piece<'t, 'a>(
    tokens: &'t [Token<'a>],
    jumps: bool,
    depth: usize,
    found: &mut Vec<Condition<'t, 'a>>,
) -> Option<()> {
    let negations = tokens.iter().take_while(|token| token.text == "!").count();
    let jumps = jumps || negations > 0;
    let rest = &tokens[negations..];
    if rest.first().is_some_and(|it| it.text == "(") && closing(rest, 0)? == rest.len() - 1 {
        let place = if jumps {
            Place::Condition
        } else {
            Place::Value
        };
        return collect(&rest[1..rest.len() - 1], place, depth + 1, found);
    }
    let mut comparisons = Vec::new();
    let mut next = 0;
    while let Some(token) = tokens.get(next) {
        if matches!(token.text, "(" | "[") {
            let end = closing(tokens, next)?;
            collect(&tokens[next + 1..end], Place::Value, depth + 1, found)?;
            next = end;
        }
        comparisons.extend(COMPARISONS.contains(&token.text).then_some(token));
        next += 1;
    }
    // javac needs no jump for a constant.
    let is_constant = matches!(
        rest,
        [] | [Token {
            text: "true" | "false",
            ..
        }]
    );
    if (jumps || !comparisons.is_empty()) && !is_constant {
        found.push(Condition {
            tokens,
            comparison: comparisons.first().copied(),
        });
    }
    (comparisons.len() < 2).then_some(())
}

/// The index of the bracket that closes the one at `open`.
fn closing(tokens: &[Token<'_>], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&index| {
        depth += i32::from(matches!(tokens[index].text, "(" | "["));
        depth -= i32::from(matches!(tokens[index].text, ")" | "]"));
        depth == 0
    })
}
