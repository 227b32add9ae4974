//! Suggestions for a name that a user mistyped.

/// Longer words are cut before they are compared or shown.
const MOST_CHARACTERS: usize = 80;

/// The start of a word from a user's file, with invisible characters spelled out, for use in a message.
pub fn excerpt(word: &str) -> String {
    let mut characters = word.chars();
    let mut shown = String::new();
    for character in characters.by_ref().take(MOST_CHARACTERS) {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    if characters.next().is_some() {
        shown.push_str("...");
    }
    shown
}

/// The candidates, with those most like `word` first. Letter case is ignored, and equally near
/// ones keep their order.
pub fn by_likeness<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let word = excerpt(word).to_lowercase();
    let mut candidates = Vec::from_iter(candidates);
    candidates.sort_by_cached_key(|it| strsim::osa_distance(&word, &it.to_lowercase()));
    candidates
}

/// The candidate that is most like `word`, or the empty text if there is none.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> &'a str {
    let sorted = by_likeness(word, candidates);
    sorted.first().copied().unwrap_or_default()
}

#[test]
fn the_nearest_name_is_found_whatever_its_case() {
    assert_eq!(nearest("BUGDET", ["runs", "budget", "seed"]), "budget");
    assert_eq!(by_likeness("b", ["xyz", "c", "a"]), ["c", "a", "xyz"]);
    assert_eq!(nearest("a", []), "");
}
