//! One line of JSON, with its numbers read exactly.
//!
//! serde_json may read a fraction as its neighbour, which would miss the branch that a solver
//! aimed at. It therefore sees only each number's place in a list.

use serde_json::{Number, Value};

const LONGEST_LINE: usize = 64 << 10;
/// Not JSON, but what Python and Gson write.
const NOT_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// The items of the array that the line is, or what is wrong with it.
pub(super) fn array(line: &str) -> Result<Vec<Value>, String> {
    if line.len() > LONGEST_LINE {
        return Err(format!("it is longer than {} KiB", LONGEST_LINE >> 10));
    }
    let mut json = String::new();
    let mut numbers = Vec::new();
    let mut rest = line;
    while !rest.is_empty() {
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        if NOT_FINITE.contains(&token) {
            json += &format!("\"{token}\"");
        } else if token.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
            json += &numbers.len().to_string();
            numbers.push(number(token).ok_or_else(|| format!("{token:.60} is no number"))?);
        } else {
            json += token;
        }
    }
    let mut items: Vec<Value> =
        serde_json::from_str(&json).map_err(|_| "it is not a JSON array")?;
    items.iter_mut().for_each(|item| restore(item, &numbers));
    Ok(items)
}

/// Of the string, the word or the mark that the text starts with.
fn token_length(text: &str) -> usize {
    let in_word = |c: char| c.is_alphanumeric() || "+-.".contains(c);
    let mut escaped = true;
    let closes = |c: char| {
        let closes = !escaped && c == '"';
        escaped = !escaped && c == '\\';
        closes
    };
    match text.chars().next() {
        Some('"') => text.find(closes).map_or(text.len(), |at| at + 1),
        Some(mark) if !in_word(mark) => mark.len_utf8(),
        _ => text.find(|c| !in_word(c)).unwrap_or(text.len()),
    }
}

fn number(token: &str) -> Option<Number> {
    let whole = token.parse::<i64>().ok().filter(|_| token != "-0");
    whole.map_or_else(|| Number::from_f64(token.parse().ok()?), |n| Some(n.into()))
}

fn restore(value: &mut Value, numbers: &[Number]) {
    match value {
        Value::Number(place) => {
            if let Some(number) = place.as_u64().and_then(|at| numbers.get(at as usize)) {
                *place = number.clone();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| restore(item, numbers)),
        Value::Object(fields) => fields.values_mut().for_each(|item| restore(item, numbers)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_was_written_is_read_back_to_the_last_bit(
            fraction in prop::num::f64::NORMAL, whole: i64, text in "[\"\\\\1-9eéN,\\]]{0,8}"
        ) {
            let items = vec![json!(text), json!([fraction, null]), json!({ "java": text }), json!(whole)];
            prop_assert_eq!(super::array(&json!(items).to_string()), Ok(items));
        }

        #[test]
        fn no_line_panics(line in "[\\[\\]{}\",:\\\\0-9eé.+ -]{0,20}") {
            prop_assert!(super::array(&line).is_err() || line.trim().starts_with('['));
        }
    }
}
