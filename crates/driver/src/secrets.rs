//! Values that a tool gets from the environment, and that no file of ours may hold.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use camino::Utf8Path;
use serde_json::Value;
use tiltyard_files as files;
use tiltyard_results::layout::{ERRORS, GENERATION, LOG};
use tiltyard_supervisor::{Command, Mask};

use crate::{Error, Settings};

/// A variable of `env` with one of these in its name may hold a key.
const KEY_WORDS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL"];
/// A shorter value may be a word that tests have too, and masking it would damage them.
const SHORTEST_KEY: usize = 16;

#[derive(Default)]
pub(crate) struct Secrets {
    values: Vec<(String, String)>,
    pub(crate) mask: Mask,
    /// For logs, which the report quotes. It has every value of `env` too, except paths.
    pub(crate) log_mask: Mask,
}

impl Secrets {
    /// The error names every variable that is not fit.
    pub(crate) fn read(settings: &Settings) -> Result<Self, Error> {
        let mut values = Vec::new();
        let mut problems = Vec::new();
        for name in &settings.secrets {
            let value = std::env::var(name).unwrap_or_default();
            if value.is_empty() {
                problems.push(format!("the secret {name} is not set; export it first"));
            } else if value.lines().all(|line| line.trim().len() < Mask::SHORTEST) {
                problems.push(format!(
                    "the secret {name} has under {} characters, too few to mask; pass it with `env`",
                    Mask::SHORTEST
                ));
            }
            values.push((name.clone(), value));
        }
        if !problems.is_empty() {
            return Err(Error::Settings(problems.join("\n")));
        }
        Ok(Self::with(values, settings))
    }

    /// Only the keys that stand in its `env`.
    pub(crate) fn in_env(settings: &Settings) -> Self {
        Self::with(Vec::new(), settings)
    }

    fn with(values: Vec<(String, String)>, settings: &Settings) -> Self {
        let declared = values.iter().map(|(_, value)| value.as_str());
        let in_env = settings
            .env
            .iter()
            .filter_map(|(name, value)| key_in(name, value));
        let forms = BTreeSet::from_iter(declared.chain(in_env).flat_map(forms));
        let plain = settings.env.values().filter(|value| !is_path(value));
        let in_logs = forms.iter().chain(plain).cloned();
        Self {
            log_mask: Mask::new(in_logs),
            mask: Mask::new(forms),
            values,
        }
    }

    /// Passes them on to a command, and masks them in its output.
    pub(crate) fn give(&self, mut command: Command) -> Command {
        for (name, value) in &self.values {
            command = command.env(name, value);
        }
        command.masking(self.mask.clone())
    }
}

/// Masks the logs and the record of a run that an earlier Tiltyard made with this `env`.
pub fn mask_logs(run: &Utf8Path, settings: &Settings) -> Result<(), Error> {
    let mask = Secrets::in_env(settings).log_mask;
    for log in [LOG, ERRORS].map(|name| run.join(name)) {
        let is_plain_file = log.symlink_metadata().is_ok_and(|about| about.is_file());
        if !is_plain_file || mask.is_empty() {
            continue;
        }
        let mut text = String::new();
        let most = 2 * settings.output_bytes as u64;
        let read = File::open(&log).and_then(|file| file.take(most).read_to_string(&mut text));
        let masked = mask.text(&text);
        // Any other file is no log of ours.
        if read.is_ok_and(|length| (length as u64) < most) && masked != text {
            files::write(&log, masked)?;
        }
    }
    let path = run.join(GENERATION);
    let record = files::read_record::<Value>(&path, u32::MAX, "").unwrap_or_default();
    let mut record = record.unwrap_or_default();
    if let Some(detail) = record["detail"].as_str().filter(|it| mask.text(it) != *it) {
        record["detail"] = mask.text(detail).into();
        files::write_json(&path, &record)?;
    }
    Ok(())
}

fn is_path(value: &str) -> bool {
    value.starts_with(['/', '.'])
}

/// The part of a variable's value that looks like a key, as a whole or within a URL.
fn key_in<'v>(name: &str, value: &'v str) -> Option<&'v str> {
    if let Some((_, address)) = value.split_once("://") {
        let mut parameters = address
            .split(['?', '&'])
            .filter_map(|it| it.split_once('='));
        let in_query = parameters.find_map(|(name, value)| key_in(name, value));
        let login = address.split('/').next()?.rsplit_once('@').map(|it| it.0);
        let password = login.and_then(|login| login.rsplit(':').next());
        let long = password.filter(|password| password.len() >= SHORTEST_KEY);
        return in_query
            .or(long)
            .or(login.filter(|login| login.contains(':')));
    }
    let is_named_so = KEY_WORDS
        .iter()
        .any(|word| name.to_uppercase().contains(word));
    (is_named_so && value.len() >= SHORTEST_KEY && !is_path(value)).then_some(value)
}

/// The characters of a Base64 text that depend on the secret alone, wherever in the text it begins.
/// In a Basic header it follows a user's name.
fn in_base64(secret: &str) -> Vec<String> {
    let mut forms = Vec::new();
    for before in 0..3_usize {
        let bytes = [&vec![0; before], secret.as_bytes()].concat();
        let own = (before * 8).div_ceil(6)..bytes.len() * 8 / 6;
        for alphabet in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
            forms.extend(alphabet.encode(&bytes).get(own.clone()).map(String::from));
        }
    }
    forms
}

/// Each line as it is, in a JSON or Java string, in a properties file, in a URL and in Base64, as
/// the usual libraries write them.
///
/// A form with a line feed would make the mask hold back a tool's `READY`.
fn forms(value: &str) -> impl Iterator<Item = String> {
    value.lines().map(str::trim).flat_map(|line| {
        let quoted = line.replace('\\', r"\\").replace('"', "\\\"");
        let in_url = String::from_iter(line.bytes().map(|byte| match byte {
            b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        }));
        let escaped = [
            line.to_owned(),
            quoted.replace('/', r"\/"),
            escape(&quoted, "<>&='", |c| format!("\\u{:04x}", u32::from(c))),
            escape(&quoted, "<>&", |c| format!("\\u{:04x}", u32::from(c))),
            escape(line, "\\=:#!", |c| format!("\\{c}")),
            in_url.replace("%2F", "/"),
            in_url.replace("%20", "+"),
            quoted,
            in_url,
        ];
        let is_long = line.len() >= Mask::SHORTEST;
        escaped
            .into_iter()
            .chain(in_base64(line).into_iter().filter(move |_| is_long))
    })
}

fn escape(text: &str, special: &str, spell: fn(char) -> String) -> String {
    let spell = |c| match special.contains(c) {
        true => spell(c),
        false => c.into(),
    };
    text.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use tiltyard_supervisor::Mask;

    #[test]
    fn a_secret_is_known_in_a_basic_header_after_any_name() {
        let secret = "sk-0123456789abcdef?>";
        let mask = Mask::new(super::forms(secret));
        for user in ["", "a", "ab", "user"] {
            let header = STANDARD.encode(format!("{user}:{secret}"));
            let stars = mask.text(&header).matches('*').count();
            assert!(stars >= secret.len() * 4 / 3 - 1, "{header}");
        }
    }

    #[test]
    fn only_what_looks_like_a_key_in_env_is_taken_for_one() {
        for (name, value, key) in [
            (
                "OPENAI_API_KEY",
                "sk-0123456789abcdef",
                Some("sk-0123456789abcdef"),
            ),
            (
                "BASE_URL",
                "https://me:opensesame@host/v1",
                Some("me:opensesame"),
            ),
            (
                "URL",
                "https://host/v1?v=2&key=0123456789abcdef",
                Some("0123456789abcdef"),
            ),
            ("AUTH_URL", "https://host/a@b", None),
            ("MODEL", "a-model-with-a-long-name-2025", None),
            ("SORT_KEY", "coverage", None),
            ("KEY_FILE", "/keys/of/the/project.pem", None),
        ] {
            assert_eq!(super::key_in(name, value), key, "{name}");
        }
    }

    #[test]
    fn a_secret_is_known_line_by_line_and_when_it_is_escaped() {
        let mask = Mask::new(super::forms("ab/c\"d+e=\r\nsecond line\n"));
        for form in [
            "ab/c\"d+e=",
            r#"ab/c\"d+e="#,
            r#"ab\/c\"d+e="#,
            "ab%2Fc%22d%2Be%3D",
            "ab/c%22d%2Be%3D",
            r#"ab/c\"d+e\u003d"#,
            r#"ab/c"d+e\="#,
            "second line",
            "second+line",
        ] {
            let expected = format!("<{}>", "*".repeat(form.len()));
            assert_eq!(mask.text(&format!("<{form}>")), expected);
        }
    }
}
