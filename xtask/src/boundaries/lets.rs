//! Finds `let (a, b) = (x, y)`. It reads tokens, so that it also sees into macro calls.

use anyhow::anyhow;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The lines on which a `let` statement binds a tuple pattern to a tuple expression.
pub(super) fn with_tuples(source: &str) -> anyhow::Result<Vec<usize>> {
    let tokens = source.parse().map_err(|error| anyhow!("{error}"))?;
    Ok(find(tokens))
}

fn find(tokens: TokenStream) -> Vec<usize> {
    let tokens = Vec::from_iter(tokens);
    let mut lines = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => lines.extend(find(group.stream())),
            TokenTree::Ident(word) if word == "let" && binds_tuple(&tokens[at + 1..]) => {
                lines.push(word.span().start().line);
            }
            _ => {}
        }
    }
    lines
}

/// `rest` is what follows a `let`.
fn binds_tuple(rest: &[TokenTree]) -> bool {
    let mut from_equals = rest.iter().skip_while(|token| !is_mark(token, '='));
    let is_end = |token: &TokenTree| is_mark(token, ';') || token.to_string() == "else";
    rest.first().is_some_and(is_tuple)
        && from_equals.nth(1).is_some_and(is_tuple)
        && from_equals.next().is_some_and(is_end)
}

fn is_tuple(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis
        && group.stream().into_iter().any(|token| is_mark(&token, ',')))
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}
