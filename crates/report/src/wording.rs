//! How numbers, counts and lists are written for a reader.

use serde_json::Value;

/// Rounds to `decimals`. A negative number gets a real minus sign, unless it rounds to zero.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let negative = value < 0.0 && digits.bytes().any(|digit| digit > b'0');
    format!("{}{digits}", if negative { "−" } else { "" })
}

/// Resampling never shows that something is certain, so nothing is rounded to 0% or 100%.
pub(crate) fn chance(share: f64) -> String {
    match share {
        ..0.01 => "<1%".to_owned(),
        0.01..=0.99 => format!("{:.0}%", 100.0 * share),
        _ => ">99%".to_owned(),
    }
}

/// A JSON value without JSON's punctuation.
pub(crate) fn json_as_text(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::Null => Vec::new(),
        Value::Bool(yes) => return if *yes { "yes" } else { "no" }.to_owned(),
        Value::Number(number) => return number.to_string(),
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(json_as_text).collect(),
        Value::Object(fields) => {
            let each = fields
                .iter()
                .map(|(name, value)| format!("{name} {}", json_as_text(value)));
            each.collect()
        }
    };
    if parts.is_empty() {
        "none".to_owned()
    } else {
        parts.join(", ")
    }
}

/// Such as `1 run` or `2 classes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count as f64))
}

/// `a`, `a and b`, `a, b and c`; of more than four, the first two and a count.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match &names[..] {
        [] => String::new(),
        [one] => (*one).to_owned(),
        [first @ .., last] if first.len() < 4 => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} others", names[..2].join(", "), names.len() - 2),
    }
}

/// A share as a percentage, which is 0 or 100 only if it is exactly that.
pub(crate) fn percent(part: f64, whole: f64) -> Option<String> {
    (whole > 0.0).then(|| match 100.0 * part / whole {
        tiny if tiny > 0.0 && tiny < 0.05 => "<0.1%".to_owned(),
        nearly if (99.95..100.0).contains(&nearly) => ">99.9%".to_owned(),
        share => format!("{}%", fixed(share, 1)),
    })
}

/// Whole, with separators, if it is large or whole; otherwise to three significant digits.
pub(crate) fn grouped(value: f64) -> String {
    if value.abs() < 100.0 && value.fract() != 0.0 {
        let decimals = (2.0 - value.abs().log10().floor()).min(12.0) as usize;
        let text = fixed(value, decimals);
        return text.trim_end_matches('0').trim_end_matches('.').to_owned();
    }
    let mut text = fixed(value, 0);
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let end = text.len();
    for group in 1..digits.div_ceil(3) {
        text.insert(end - 3 * group, ',');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_never_rounded_to_nothing() {
        let values = [0.0, 0.000_123_4, 2.5, 99.99, 999.0, -123_456.7];
        let expected = ["0", "0.000123", "2.5", "100", "999", "−123,457"];
        assert_eq!(values.map(grouped), expected);
        let shares = [0.0, 1.0, 9999.0, 1e4].map(|part| percent(part, 1e4).unwrap());
        assert_eq!(shares, ["0.0%", "<0.1%", ">99.9%", "100.0%"]);
    }

    #[test]
    fn zero_has_no_sign() {
        assert_eq!([-0.001, -0.01].map(|v| fixed(v, 2)), ["0.00", "−0.01"]);
    }
}
