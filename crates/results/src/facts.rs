//! Facts: the settings and hashes by which Tiltyard notices that a tool or a subject has changed.

use std::collections::BTreeMap;

use serde_json::Value;
use tiltyard_files::digest;

/// Settings and hashes by their names. None may change once runs exist, but more may be added.
pub type Facts = BTreeMap<String, Value>;

/// Ends the name of each fact that is a hash of files.
pub const SHA256: &str = "sha256";
/// The fact with a tool's environment variables.
pub const ENV: &str = "env";
/// Begins the name of the hash of a program outside the tool's folder.
pub const PROGRAM: &str = "program ";
/// Begins a hash that stands for a value of `env`. A real value may well begin with `sha256:`.
const HIDDEN: &str = "hidden-sha256:";

/// The fields of a JSON object.
pub fn from_object(object: Value) -> Facts {
    match object {
        Value::Object(fields) => fields.into_iter().collect(),
        _ => Facts::new(),
    }
}

/// The first fact that differs, in words. A setting is preferred, since it says more than a hash.
pub fn first_change(was: &Facts, is: &Facts) -> Option<String> {
    let common = was
        .iter()
        .filter_map(|(name, was)| Some((name, was, is.get(name)?)));
    let changed = common.filter(|(_, was, is)| was != is);
    let (name, was, is) = changed.min_by_key(|(name, ..)| name.ends_with(SHA256))?;
    let hashed_part = name.strip_suffix(SHA256);
    let hashed_part = hashed_part.map(|part| part.trim_end_matches(['_', ' ']));
    Some(match hashed_part {
        Some("") => "its files differ".into(),
        Some(part) => format!("the files of `{part}` differ"),
        None if name == ENV => env_change(was, is),
        None => format!("`{name}` was {was}, and is {is}"),
    })
}

/// Each variable with the hash of its value. The value may be a key, and results are passed on.
pub fn hashed_env(env: &BTreeMap<String, String>) -> Value {
    Value::from_iter(env.iter().map(|(name, value)| (name, hide(name, value))))
}

/// Hashes the values of `env` that release 0.1.0 recorded as they were, and returns those values.
pub fn hash_plain_env(facts: &mut Facts) -> Vec<String> {
    let mut found = Vec::new();
    let env = facts.get_mut(ENV).and_then(Value::as_object_mut);
    for (name, value) in env.into_iter().flatten() {
        if let Some(plain) = value.as_str().filter(|text| !text.starts_with(HIDDEN)) {
            found.push(plain.to_owned());
            *value = hide(name, plain).into();
        }
    }
    found
}

fn hide(name: &str, value: &str) -> String {
    HIDDEN.to_owned() + &digest::of_bytes(format!("{name}={value}"))
}

/// How two recorded `env` differ, in words that give no value away.
fn env_change(was: &Value, is: &Value) -> String {
    let both = [was, is].into_iter().filter_map(Value::as_object);
    let mut names = both.flat_map(|env| env.keys());
    match names.find(|name| was.get(name) != is.get(name)) {
        Some(name) => format!("{name} in `env` differs"),
        None => "`env` differs".into(),
    }
}

#[test]
fn plain_values_of_an_earlier_record_compare_equal_to_their_hashes() {
    let env = BTreeMap::from([("IMAGE".to_owned(), "sha256:00".to_owned())]);
    let mut facts = Facts::from([(ENV.into(), serde_json::json!(env))]);
    assert_eq!(hash_plain_env(&mut facts), ["sha256:00"]);
    assert!(hash_plain_env(&mut facts).is_empty());
    assert_eq!(facts[ENV], hashed_env(&env));
}
