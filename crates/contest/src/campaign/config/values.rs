//! The kinds of value that keys take. Each reader gives the value, or says what it expected.

use std::ops::RangeInclusive;

use bytesize::ByteSize;
use camino::Utf8PathBuf;
use tiltyard_files::nearest;
use tiltyard_jdk::maven::is_coordinate;
use toml::de::DeValue;

use super::table::{Table, ValueReader};

pub(super) const MOST_RUNS: u64 = 100_000;
/// A year, which no clock overflows on.
pub(super) const MOST_SECONDS: u64 = 365 * 24 * 3600;

/// A JDK, as the file asks for it.
#[derive(Debug, Clone)]
pub(crate) enum JdkChoice {
    Release(u32),
    Home(Utf8PathBuf),
}

pub(super) fn java<'a>(table: &Table<'a>) -> impl ValueReader<JdkChoice> + use<'a> {
    let path = table.path();
    move |value: &DeValue<'_>| {
        let either = number(8..=999)(value)
            .map(JdkChoice::Release)
            .or_else(|_| path(value).map(JdkChoice::Home));
        either.map_err(|_| "a release from 8 on, or the path of a JDK in quotes".into())
    }
}

pub(super) fn coordinate() -> impl ValueReader<String> {
    text("\"GROUP:ARTIFACT:VERSION\"", is_coordinate)
}

pub(super) fn switch(value: &DeValue<'_>) -> Result<bool, String> {
    value
        .as_bool()
        .ok_or_else(|| "true or false, without quotes".into())
}

/// Text, or a number or switch in its place.
pub(super) fn scalar(value: &DeValue<'_>) -> Result<String, String> {
    let text = match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(whole) if whole.radix() == 10 => Some(whole.as_str().into()),
        DeValue::Float(number) => Some(number.as_str().into()),
        DeValue::Boolean(switch) => Some(switch.to_string()),
        _ => None,
    };
    text.filter(|text| !text.contains('\0'))
        .ok_or_else(|| "text in quotes".into())
}

pub(super) fn number<T: TryFrom<u64>>(range: RangeInclusive<u64>) -> impl ValueReader<T> {
    move |value: &DeValue<'_>| {
        let whole = value.as_integer();
        let parsed =
            whole.and_then(|whole| u64::from_str_radix(whole.as_str(), whole.radix()).ok());
        let fitting = parsed.filter(|number| range.contains(number));
        let (least, most) = range.clone().into_inner();
        let expected = || format!("a whole number from {least} to {most}, without quotes");
        fitting
            .and_then(|it| it.try_into().ok())
            .ok_or_else(expected)
    }
}

/// Text for which `is_valid` holds.
pub(super) fn text(expected: &'static str, is_valid: fn(&str) -> bool) -> impl ValueReader<String> {
    move |value: &DeValue<'_>| {
        let valid = value.as_str().filter(|text| is_valid(text));
        valid.map(String::from).ok_or_else(|| expected.into())
    }
}

/// A size with a unit. A bare number would mean bytes, which nobody intends.
pub(super) fn size(least: u64) -> impl ValueReader<u64> {
    move |value: &DeValue<'_>| {
        let least = ByteSize(least);
        match value.as_str().map(|text| text.trim().parse::<ByteSize>()) {
            Some(Ok(size)) if size >= least => Ok(size.as_u64()),
            _ => Err(format!(
                "a size of at least {least} in quotes, such as \"4GiB\""
            )),
        }
    }
}

pub(super) fn one_of<T: Clone>(choices: &[(&'static str, T)]) -> impl ValueReader<T> {
    move |value: &DeValue<'_>| {
        let given = value.as_str().unwrap_or_default();
        let found = choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(given));
        found.map(|(_, choice)| choice.clone()).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|(name, _)| *name));
            let nearest = nearest(given, names.clone());
            format!("one of {}; the nearest is \"{nearest}\"", names.join(", "))
        })
    }
}
