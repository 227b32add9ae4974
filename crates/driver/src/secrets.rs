//! Values that a tool gets from the environment, and that no file of ours may hold.

use std::collections::BTreeSet;

use tiltyard_supervisor::{Command, Mask};

use crate::Error;

#[derive(Default)]
pub(crate) struct Secrets {
    values: Vec<(String, String)>,
    pub(crate) mask: Mask,
}

impl Secrets {
    /// The error names every variable that is not fit.
    pub(crate) fn read(names: &[String]) -> Result<Self, Error> {
        let (mut values, mut faults) = (Vec::new(), Vec::new());
        for name in names {
            let value = std::env::var(name).unwrap_or_default();
            if value.is_empty() {
                faults.push(format!("the secret {name} is not set; export it first"));
            } else if value.lines().all(|line| line.trim().len() < Mask::SHORTEST) {
                faults.push(format!(
                    "the secret {name} has under {} characters, too few to mask; pass it with `env`",
                    Mask::SHORTEST
                ));
            }
            values.push((name.clone(), value));
        }
        if !faults.is_empty() {
            return Err(Error::Settings(faults.join("\n")));
        }
        let forms = BTreeSet::from_iter(values.iter().flat_map(|(_, value)| forms(value)));
        Ok(Self {
            mask: Mask::new(forms),
            values,
        })
    }

    /// Passes them on to a command, and masks them in its output.
    pub(crate) fn give(&self, command: Command) -> Command {
        let give = |command: Command, (name, value): &(String, String)| command.env(name, value);
        self.values
            .iter()
            .fold(command, give)
            .masking(self.mask.clone())
    }
}

/// Each line as it is, in a JSON or Java string, in a properties file, and in a URL, as the usual
/// libraries write them. A form with a line feed would make the mask hold back a tool's `READY`.
fn forms(value: &str) -> impl Iterator<Item = String> {
    value.lines().map(str::trim).flat_map(|line| {
        let quoted = line.replace('\\', r"\\").replace('"', "\\\"");
        let in_url = String::from_iter(line.bytes().map(|byte| match byte {
            b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        }));
        [
            line.to_owned(),
            quoted.replace('/', r"\/"),
            escape(&quoted, "<>&='", |c| format!("\\u{:04x}", u32::from(c))),
            escape(&quoted, "<>&", |c| format!("\\u{:04x}", u32::from(c))),
            escape(line, "\\=:#!", |c| format!("\\{c}")),
            in_url.replace("%2F", "/"),
            in_url.replace("%20", "+"),
            quoted,
            in_url,
        ]
    })
}

fn escape(text: &str, special: &str, spell: fn(char) -> String) -> String {
    let spell = |c| {
        if special.contains(c) {
            spell(c)
        } else {
            c.into()
        }
    };
    text.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use tiltyard_supervisor::Mask;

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
