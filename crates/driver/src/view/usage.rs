//! What a tool reports of itself in `temp/data`: its figures, and departures from its usual settings.

use std::collections::BTreeMap;
use std::io::Read;

use serde_json::{Number, Value};
use tiltyard_results::layout::DATA;
use tiltyard_supervisor::Mask;

use super::open_folder::OpenFolder;

const FILE: &str = "usage.json";
const DEPARTURES: &str = "departures.txt";
const LONGEST_DEPARTURES: usize = 1000;
const MOST_BYTES: usize = 64 << 10;
const MOST_FIGURES: usize = 64;
const LONGEST_NAME: usize = 64;
/// Sums over a campaign stay finite.
const LARGEST: f64 = 1e18;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Usage {
    pub(crate) figures: BTreeMap<String, Number>,
    /// Why some or all were left out.
    pub(crate) problem: Option<String>,
    pub(crate) departures: Option<String>,
}

impl Usage {
    pub(crate) fn read(root: &OpenFolder, mask: &Mask) -> Self {
        Self {
            departures: read_departures(root, mask),
            ..Self::read_figures(root, mask)
        }
    }

    fn read_figures(root: &OpenFolder, mask: &Mask) -> Self {
        let Some(file) = root.child(DATA).and_then(|data| data.file(FILE)) else {
            return Self::default();
        };
        let mut bytes = Vec::new();
        let read = file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
        match read {
            Ok(_) => Self::parse(&bytes, mask),
            Err(cause) => Self::refused(cause.to_string()),
        }
    }

    /// Removes the files, so that they do not count for a process's next class too.
    pub(crate) fn clear(root: &OpenFolder) {
        if let Some(data) = root.child(DATA) {
            // What cannot be removed is no plain file, and so is not read either.
            for file in [FILE, DEPARTURES] {
                let _ = std::fs::remove_file(data.path().join(file));
            }
        }
    }

    fn parse(bytes: &[u8], mask: &Mask) -> Self {
        if bytes.len() > MOST_BYTES {
            return Self::refused(format!("it has more than {MOST_BYTES} bytes"));
        }
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let entries = match serde_json::from_slice(text) {
            Ok(Value::Object(entries)) if entries.len() <= MOST_FIGURES => entries,
            Ok(Value::Object(_)) => {
                return Self::refused(format!("it has more than {MOST_FIGURES} figures"));
            }
            Ok(_) => return Self::refused("it is no object".into()),
            Err(cause) => return Self::refused(format!("it is not JSON in UTF-8: {cause}")),
        };
        let mut usage = Self::default();
        for (name, value) in entries {
            let name = mask.text(&name);
            let is_fit =
                (1..=LONGEST_NAME).contains(&name.len()) && !name.contains(char::is_control);
            let why = match value {
                _ if !is_fit => format!("a name is not 1 to {LONGEST_NAME} bytes of plain text"),
                Value::Number(number) if mask.text(&number.to_string()) != number.to_string() => {
                    format!("`{name}` holds a secret")
                }
                Value::Number(number)
                    if number.as_f64().is_some_and(|size| size.abs() <= LARGEST) =>
                {
                    usage.figures.insert(name, number);
                    continue;
                }
                _ => format!("`{name}` is not a number of at most {LARGEST:e}"),
            };
            usage.problem = usage.problem.or(Self::refused(why).problem);
        }
        usage
    }

    fn refused(why: String) -> Self {
        Self {
            problem: Some(format!(
                "{DATA}/{FILE}: {why}; write it as {{\"tokens\": 1200, \"cost\": 0.03}}"
            )),
            ..Self::default()
        }
    }
}

/// The file's lines as one.
fn read_departures(root: &OpenFolder, mask: &Mask) -> Option<String> {
    let file = root.child(DATA)?.file(DEPARTURES)?;
    let mut bytes = Vec::new();
    file.take(MOST_BYTES as u64).read_to_end(&mut bytes).ok()?;
    let text = mask.text(&tiltyard_files::text::lossy(&bytes));
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let joined = Vec::from_iter(lines).join("; ");
    (!joined.is_empty()).then(|| format!("{joined:.LONGEST_DEPARTURES$}"))
}

#[cfg(test)]
mod tests {
    use super::{Mask, Usage};

    fn parse(text: &str) -> (String, String) {
        let usage = Usage::parse(text.as_bytes(), &Mask::new(["12345678"]));
        (
            serde_json::to_string(&usage.figures).unwrap(),
            usage.problem.unwrap_or_default(),
        )
    }

    #[test]
    fn numbers_are_kept_and_the_rest_is_named() {
        let clean = parse("\u{feff}{\"tokens\": 7,\r\n\"cost\": 0.5}");
        assert_eq!(clean, (r#"{"cost":0.5,"tokens":7}"#.into(), String::new()));
        let many = Vec::from_iter((0..65).map(|number| format!("\"{number}\": 1")));
        for (text, kept, why) in [
            (
                r#"{"a": 1, "cost": "0,5"}"#,
                r#"{"a":1}"#,
                "`cost` is not a number",
            ),
            (r#"{"a": 1e300}"#, "{}", "`a` is not a number"),
            (r#"{"a\n": 1}"#, "{}", "a name is not"),
            (
                r#"{"a": 12345678, "k12345678": 2}"#,
                r#"{"k********":2}"#,
                "`a` holds a secret",
            ),
            ("[1]", "{}", "no object"),
            (r#"{"a": NaN}"#, "{}", "line 1 column 7"),
            (&"[".repeat(60_000), "{}", "not JSON"),
            (&" ".repeat(70_000), "{}", "more than 65536 bytes"),
            (
                &format!("{{{}}}", many.join(",")),
                "{}",
                "more than 64 figures",
            ),
        ] {
            let (figures, problem) = parse(text);
            assert!(
                figures == kept && problem.contains(why),
                "{figures} {problem}"
            );
        }
    }
}
