//! A campaign file without the values of `env`, which may be keys, for records that are passed on.

use tiltyard_results::facts::ENV;
use tiltyard_supervisor::Mask;
use toml::de::{DeTable, DeValue};

use super::campaign::Config;

const STARS: &str = "***";

/// A campaign file's text with `"***"` for each value of an `env`. Empty if it is not TOML.
pub(crate) fn without_env_values(text: &str) -> String {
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
        text.replace_range(span, &format!("\"{STARS}\""));
    }
    text
}

impl Config {
    /// Its text, as others may see it.
    pub fn public_text(&self) -> String {
        self.hide_env_values(&without_env_values(&self.text))
    }

    /// Hides the longer values of `env` in any text, since a comment or a command may repeat them. A
    /// value in a tool's name, as a model's name often is, is public anyway.
    pub(crate) fn hide_env_values(&self, text: &str) -> String {
        let is_named = |value: &str| self.tools.iter().any(|tool| tool.name.contains(value));
        let values = self.tools.iter().flat_map(|it| it.settings.env.values());
        let hidden = values.filter(|value| value.len() >= Mask::SHORTEST && !is_named(value));
        let mut hidden = Vec::from_iter(hidden);
        hidden.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let hide = |text: String, value: &String| text.replace(value, STARS);
        hidden.into_iter().fold(text.to_owned(), hide)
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
                let public = without_env_values(&form.replace('@', value));
                assert_eq!(public, form.replace('@', "\"***\""));
            }
        }
    }
}
