//! Names in CSV files, which a spreadsheet must not run as formulas.

use std::borrow::Cow;

/// The name, with an apostrophe before it if a spreadsheet would otherwise run it.
pub fn guard(name: &str) -> Cow<'_, str> {
    match is_formula(name) {
        true => format!("'{name}").into(),
        false => name.into(),
    }
}

/// The name that [`guard`] was given.
pub fn unguard(cell: &str) -> &str {
    let guarded = cell.strip_prefix('\'').filter(|rest| is_formula(rest));
    guarded.unwrap_or(cell)
}

/// Apostrophes that the name itself starts with are looked past, which makes the guard reversible.
fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    bare.starts_with(['=', '+', '-', '@'])
}

#[test]
fn only_formulas_are_guarded_and_every_name_comes_back() {
    for name in ["=1+1", "+a", "-a", "@a", "\t=a", "'=a"] {
        assert_eq!(guard(name), format!("'{name}"));
        assert_eq!(unguard(&guard(name)), name);
    }
    for name in ["", "a=1", "'a"] {
        assert_eq!(guard(name), name);
        assert_eq!(unguard(name), name);
    }
}
