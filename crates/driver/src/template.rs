//! A command line with placeholders.

use std::fmt;

const HAS_NUL: &str = "it has a NUL character; remove it";
/// What a shell would act on, and a program would take for an argument.
const OPERATORS: [&str; 10] = ["|", "||", "&&", "&", ";", "<", ">", ">>", "2>", "2>&1"];

/// The words of a command. A value is put in as it is: it is never split, nor searched for more
/// placeholders, and no shell sees it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Template(Vec<Vec<Segment>>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Segment {
    Text(String),
    Placeholder(&'static str),
}

impl Template {
    /// Reads words with any of the `known` placeholders. `{{` and `}}` stand for braces.
    pub fn new(words: &[impl AsRef<str>], known: &[&'static str]) -> Result<Self, String> {
        if words
            .first()
            .is_none_or(|program| program.as_ref().is_empty())
        {
            return Err("it names no program; begin with one".into());
        }
        let words = words.iter().map(|word| parts(word.as_ref(), known));
        words.collect::<Result<_, _>>().map(Self)
    }

    /// Like [`Template::new`], for one line that is split at blanks outside quotes.
    pub fn split(line: &str, known: &[&'static str]) -> Result<Self, String> {
        let words = Self::words_of(line)?;
        match words.iter().find(|word| OPERATORS.contains(&word.as_str())) {
            Some(operator) => Err(format!(
                "no shell is there to act on `{operator}`; ask for one, as in [\"sh\", \"-c\", \"...\"]"
            )),
            None => Self::new(&words, known),
        }
    }

    /// A line's words, split as by [`Template::split`].
    pub fn words_of(line: &str) -> Result<Vec<String>, String> {
        if line.contains('\0') {
            return Err(HAS_NUL.into());
        }
        // A shell would drop a word that begins with `#`, and all after it.
        let words = shlex::split(&line.replace('#', "\0"))
            .ok_or("a quote is not closed; close it, or write a list of words")?;
        Ok(words.iter().map(|word| word.replace('\0', "#")).collect())
    }

    /// Whether it has this placeholder.
    pub fn uses(&self, name: &str) -> bool {
        let mut all = self.0.iter().flatten();
        all.any(|part| matches!(part, Segment::Placeholder(used) if *used == name))
    }

    /// Its words, with the `value` of each placeholder.
    pub fn fill(&self, value: impl Fn(&str) -> String) -> Vec<String> {
        let text = |part: &Segment| match part {
            Segment::Text(text) => text.clone(),
            Segment::Placeholder(name) => value(name),
        };
        Vec::from_iter(self.0.iter().map(|word| word.iter().map(text).collect()))
    }

    /// Its words as they were written.
    pub fn words(&self) -> Vec<String> {
        self.fill(|name| format!("{{{name}}}"))
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&line(&self.words()))
    }
}

/// Class path entries as one argument for `java -cp`.
pub(crate) fn join_classpath(entries: &[camino::Utf8PathBuf]) -> String {
    Vec::from_iter(entries.iter().map(|entry| entry.as_str())).join(":")
}

/// Words as one line for people, with those that hold blanks or quotes in quotes.
pub(crate) fn line(words: &[String]) -> String {
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || "\"'".contains(c);
    let shown = words
        .iter()
        .map(|word| match word.is_empty() || word.contains(is_odd) {
            true => format!("{word:?}"),
            false => word.clone(),
        });
    Vec::from_iter(shown).join(" ")
}

fn parts(word: &str, known: &[&'static str]) -> Result<Vec<Segment>, String> {
    if word.contains('\0') {
        return Err(HAS_NUL.into());
    }
    let mut parts = Vec::new();
    let mut rest = word;
    while let Some((text, after)) = rest.split_once('{') {
        parts.push(Segment::Text(text.replace("}}", "}")));
        if let Some(after) = after.strip_prefix('{') {
            parts.push(Segment::Text("{".into()));
            rest = after;
            continue;
        }
        let (name, after) = after
            .split_once('}')
            .ok_or("a `{` has no `}`; for a brace itself write {{")?;
        let placeholder = known.iter().find(|known| **known == name);
        parts.push(Segment::Placeholder(
            placeholder.ok_or_else(|| unknown(name, known))?,
        ));
        rest = after;
    }
    parts.push(Segment::Text(rest.replace("}}", "}")));
    Ok(parts)
}

fn unknown(name: &str, known: &[&str]) -> String {
    let nearest = tiltyard_files::nearest(name, known.iter().copied());
    let name = tiltyard_files::excerpt(name);
    format!(
        "there is no placeholder {{{name}}} here; the nearest is {{{nearest}}}, and {{{{ is a brace"
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::Template;

    #[test]
    fn a_line_is_split_before_it_is_filled() {
        let template =
            Template::split("gen --in={a} 'x {b}' ${{HOME}} {{{a}}}", &["a", "b"]).unwrap();
        let words = template.fill(|name| format!("{name} $(id) {{b}}"));
        let expected = [
            "gen",
            "--in=a $(id) {b}",
            "x b $(id) {b}",
            "${HOME}",
            "{a $(id) {b}}",
        ];
        assert_eq!(words, expected);
    }

    #[test]
    fn a_line_has_no_comments() {
        assert_eq!(
            Template::words_of("gen #1 'a #b'").unwrap(),
            ["gen", "#1", "a #b"]
        );
    }

    #[test]
    fn a_slip_is_refused_with_its_mend() {
        for (line, message) in [
            (
                "gen {clas}",
                "no placeholder {clas} here; the nearest is {class}",
            ),
            ("gen {class", "a `{` has no `}`"),
            ("gen > out", "no shell is there to act on `>`"),
            ("gen 'a", "a quote is not closed"),
            (" ", "it names no program"),
        ] {
            let said = Template::split(line, &["class", "out"]).unwrap_err();
            assert!(said.contains(message), "{said}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_with_its_braces_doubled_comes_out_as_it_was(text in "[{}a é$'\"]{0,12}") {
            let word = format!("{0}{{a}}{0}", text.replace('{', "{{").replace('}', "}}"));
            let filled = Template::new(&[word], &["a"]).unwrap().fill(|_| "{a}".into());
            prop_assert_eq!(filled, [format!("{text}{{a}}{text}")]);
        }
    }
}
