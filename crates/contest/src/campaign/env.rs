//! Keeping the values of a tool's `env`, which may be keys, out of the files that are passed on.

use std::collections::BTreeMap;

use serde_json::Value;
use sha2::{Digest, Sha256};
use tiltyard_supervisor::Mask;
use toml::de::{DeTable, DeValue};

use super::Facts;
use super::file::Campaign;

/// The fact, and the key of a `[[tool]]`.
pub(super) const ENV: &str = "env";
/// Before a hash that stands for a value. A real value may well begin with `sha256:`.
const HASHED: &str = "hidden-sha256:";
const BLOT: &str = "***";

/// Each variable with the hash of its value.
pub(crate) fn hashed(env: &BTreeMap<String, String>) -> Value {
    let hashes = env.iter().map(|(name, value)| (name, hash(name, value)));
    Value::from_iter(hashes)
}

/// Hashes the plain values that an earlier Tiltyard recorded, and says whether there were any.
pub fn hash_plain_env(facts: &mut Facts) -> bool {
    let Some(Value::Object(env)) = facts.get_mut(ENV) else {
        return false;
    };
    let mut found = false;
    for (name, value) in env {
        if let Some(plain) = value.as_str().filter(|text| !text.starts_with(HASHED)) {
            *value = hash(name, plain).into();
            found = true;
        }
    }
    found
}

fn hash(name: &str, value: &str) -> String {
    format!("{HASHED}{:x}", Sha256::digest(format!("{name}={value}")))
}

/// How two recorded `env` differ, in words that give no value away.
pub(super) fn change(was: &Value, is: &Value) -> String {
    let both = [was, is].into_iter().filter_map(Value::as_object);
    let mut names = both.flat_map(|env| env.keys());
    match names.find(|name| was.get(name) != is.get(name)) {
        Some(name) => format!("{name} in `env` differs"),
        None => "`env` differs".into(),
    }
}

/// A campaign file's text with `"***"` for each value of an `env`. Empty if it is not TOML.
pub(super) fn without_values(text: &str) -> String {
    let Ok(document) = DeTable::parse(text) else {
        return String::new();
    };
    let tools = match document.get_ref().get("tool").map(|tools| tools.get_ref()) {
        Some(DeValue::Array(tools)) => Vec::from_iter(tools.iter().map(|tool| tool.get_ref())),
        other => Vec::from_iter(other),
    };
    let tables = tools
        .into_iter()
        .filter_map(|tool| tool.get(ENV)?.get_ref().as_table());
    let mut spans = Vec::from_iter(tables.flat_map(|env| env.values().map(|value| value.span())));
    // From the end, so that the other spans stay valid.
    spans.sort_by_key(|span| std::cmp::Reverse(span.start));
    let mut text = text.to_owned();
    for span in spans {
        text.replace_range(span, &format!("\"{BLOT}\""));
    }
    text
}

impl Campaign {
    /// Its text, as others may see it.
    pub(super) fn public_text(&self) -> String {
        self.blot(&without_values(&self.text))
    }

    /// Any text without the longer values, which a comment or a command may repeat. Those in a
    /// tool's name, as a model's often is, are public anyway.
    pub(super) fn blot(&self, text: &str) -> String {
        let is_named = |value: &str| self.tools.iter().any(|tool| tool.name.contains(value));
        let values = self.tools.iter().flat_map(|tool| tool.terms.env.values());
        let hidden = values.filter(|value| value.len() >= Mask::SHORTEST && !is_named(value));
        let mut hidden = Vec::from_iter(hidden);
        hidden.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let blot = |text: String, value: &String| text.replace(value, BLOT);
        hidden.into_iter().fold(text.to_owned(), blot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_go_however_they_are_written() {
        for form in [
            "[[tool]]\nname = 'a'\nenv = { A = @, B = @ }\n[[tool]]\nenv.C = @ # why\n",
            "[[tool]]\n[tool.env]\nA = @\n\"B\" = @\n",
            "tool = [{ 'env' = { A = @ } }]",
            "[tool]\nenv = { A = @ }",
        ] {
            for value in ["'key'", "\"k\\u0065y\"", "\"\"\"k\\\n  éy\"\"\"", "1234"] {
                let public = without_values(&form.replace('@', value));
                assert_eq!(public, form.replace('@', "\"***\""));
            }
        }
    }

    #[test]
    fn plain_values_of_an_earlier_record_compare_equal_to_their_hashes() {
        let env = BTreeMap::from([("IMAGE".to_owned(), "sha256:00".to_owned())]);
        let mut facts = Facts::from([(ENV.into(), serde_json::json!(env))]);
        assert!(hash_plain_env(&mut facts));
        assert!(!hash_plain_env(&mut facts));
        assert_eq!(facts[ENV], hashed(&env));
    }
}
