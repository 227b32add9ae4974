//! Numbers and text as R's `write.csv` spells them, which scripts around JUGE expect.

/// Up to 15 significant digits, with an exponent when that is shorter.
pub(crate) fn number(value: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let rounded = format!("{value:.14e}");
    let parts = rounded.split_once('e');
    let Some((mantissa, Ok(exponent))) = parts.map(|(m, e)| (m, e.parse::<i32>())) else {
        return "NA".to_owned();
    };
    let mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
    let sign = if value < 0.0 { "-" } else { "" };
    let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();

    // Rounding is most of the time that a large table takes, so these digits serve both forms.
    let fixed = match usize::try_from(exponent + 1) {
        Ok(whole) if whole >= digits.len() => format!("{sign}{digits:0<whole$}"),
        Ok(whole @ 1..) => [sign, &digits[..whole], ".", &digits[whole..]].concat(),
        _ => [sign, "0.", &"0".repeat((-exponent - 1) as usize), &digits].concat(),
    };
    let exponent_width = if exponent.abs() < 100 { 4 } else { 5 };
    if fixed.len() <= mantissa.len() + exponent_width {
        fixed
    } else {
        format!("{mantissa}e{exponent:+03}")
    }
}

/// A number, or `NA`.
pub(crate) fn optional(value: Option<f64>) -> String {
    value.map_or_else(|| "NA".to_owned(), number)
}

/// Quoted text. Quotes do not stop a spreadsheet from running a formula, but an apostrophe does;
/// transcripts guard the same names in the same way.
pub(crate) fn text(value: &str) -> String {
    let bare = value.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    let is_formula = bare.starts_with(['=', '+', '-', '@']);
    let guard = if is_formula { "'" } else { "" };
    ["\"", guard, &value.replace('"', "\"\""), "\""].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_as_in_r() {
        for (value, expected) in [
            (-0.0, "0"),
            (7.0, "7"),
            (-1.9, "-1.9"),
            (0.1 + 0.2, "0.3"),
            (2.0 / 3.0, "0.666666666666667"),
            (0.999_999_999_999_999_9, "1"),
            (0.001, "0.001"),
            (0.0001, "1e-04"),
            (0.000_12, "0.00012"),
            (1e-4 / 3.0, "3.33333333333333e-05"),
            (10_000.0, "10000"),
            (100_000.0, "1e+05"),
            (-0.05, "-0.05"),
            (1250.0, "1250"),
            (1.5e-120, "1.5e-120"),
            (f64::NAN, "NA"),
        ] {
            assert_eq!(number(value), expected);
        }
    }

    #[test]
    fn text_stays_text() {
        assert_eq!(text("a \"b\", c"), r#""a ""b"", c""#);
        assert_eq!(text("=1+1"), "\"'=1+1\"");
    }
}
