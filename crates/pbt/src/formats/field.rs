//! One value of a result or a record.

use serde_json::Value;

/// Frameworks disagree on a field's type, so a value of an unexpected type counts as absent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Field<'a> {
    Absent,
    Text(&'a str),
    Number(f64),
    Flag(bool),
}

impl<'a> Field<'a> {
    pub(crate) fn of(value: Option<&'a Value>) -> Self {
        match value {
            Some(Value::String(text)) => Self::Text(text),
            Some(Value::Number(number)) => number.as_f64().map_or(Self::Absent, Self::Number),
            Some(Value::Bool(flag)) => Self::Flag(*flag),
            _ => Self::Absent,
        }
    }

    pub(crate) fn text(self) -> Option<&'a str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
        .filter(|number| number.is_finite() && *number >= 0.0)
    }

    pub(crate) fn count(self) -> Option<u64> {
        Some(self.number().filter(|number| number.fract() == 0.0)? as u64)
    }

    /// A time, in seconds.
    pub(crate) fn seconds(self) -> Option<f64> {
        let Self::Text(text) = self else {
            return self.number();
        };
        let text = text.trim();
        let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let number = Field::Text(number).number()?;
        // Dividing keeps "100ms" exactly on the bound 0.1.
        match unit {
            "ns" => Some(number / 1e9),
            "us" | "µs" | "μs" => Some(number / 1e6),
            "ms" => Some(number / 1e3),
            "s" => Some(number),
            "m" => Some(number * 60.0),
            "h" => Some(number * 3600.0),
            _ => None,
        }
        .filter(|seconds| seconds.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_times() {
        for text in "100000000ns,100000us,100000 µs,100ms,0.1s,1e-1s,1.0E2 ms".split(',') {
            assert_eq!(Field::Text(text).seconds(), Some(0.1), "{text}");
        }
        assert_eq!(Field::Text("1.5m").seconds(), Some(90.0));
        assert_eq!(Field::Text("2h").seconds(), Some(7200.0));
        assert_eq!(Field::Number(0.25).seconds(), Some(0.25));
        for text in "5,s,-1s,1e999s,1e308h,NaNs,1 day,".split(',') {
            assert_eq!(Field::Text(text).seconds(), None, "{text}");
        }
    }
}
