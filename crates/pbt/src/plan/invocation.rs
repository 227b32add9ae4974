//! From steps to commands: `Match` first, then tags, then variables.

use std::collections::BTreeMap;
use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Error;
use crate::error::choices;
use crate::formats::steps::{Command, Step, Tags};
use crate::json::JsonFile;

/// Tags multiply, so a few long ones could ask for more commands than memory holds.
const MOST_COMMANDS: usize = 100_000;

pub(crate) type Variables = BTreeMap<String, String>;

/// A command with nothing left to decide.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Invocation {
    pub(crate) program: String,
    pub(crate) args: Vec<String>,
    pub(crate) dir: Utf8PathBuf,
    pub(crate) env: Variables,
    pub(crate) advice: Option<String>,
}

/// What a step is resolved against.
pub(crate) struct StepScope<'a> {
    pub(crate) file: &'a JsonFile,
    pub(crate) tags: &'a Tags,
    pub(crate) variables: &'a Variables,
    pub(crate) dir: &'a Utf8Path,
}

impl StepScope<'_> {
    /// `pointer` is the step's JSON pointer in its file.
    pub(crate) fn resolve(&self, step: &Step, pointer: &str) -> Result<Vec<Invocation>, Error> {
        let choice = match step {
            Step::Command(command) => return self.expand(command, pointer),
            Step::Match(choice) => choice,
        };
        let value_pointer = format!("{pointer}/Match/value");
        let name = &choice.value;
        let Some(value) = self.variables.get(name) else {
            let known = choices(name, self.variables.keys().map(String::as_str));
            let problem = format!(
                "this Match is on `{name}`, which is not defined here; give it in `params` or with --param, or mend the name: {known}"
            );
            return Err(self.file.error_at(&value_pointer, problem));
        };
        let mut options = choice.options.iter();
        let has_it = |tag: &String| self.tags.get(tag).is_some_and(|list| list.contains(value));
        let exact = choice.options.get_key_value(value);
        let Some((key, step)) = exact.or_else(|| options.find(|(key, _)| has_it(key))) else {
            let tagged = choice.options.keys().flat_map(|key| {
                let members = self.tags.get(key);
                members.map_or(std::slice::from_ref(key), Vec::as_slice)
            });
            let known = choices(value, tagged.map(String::as_str));
            let problem = format!(
                "this Match has no option for {name} = `{value}`; add one, or list the value under an option's tag, or mend it: {known}"
            );
            return Err(self.file.error_at(&value_pointer, problem));
        };
        let key = key.replace('~', "~0").replace('/', "~1");
        self.resolve(step, &format!("{pointer}/Match/options/{key}"))
    }

    /// One invocation for each combination of the members of the tags that `command` mentions.
    fn expand(&self, command: &Command, pointer: &str) -> Result<Vec<Invocation>, Error> {
        let words = || std::iter::once(&command.command).chain(command.args.iter().flatten());
        let mut mentioned = Vec::new();
        for word in words() {
            self.substitute(word, &mut |tag| {
                if !mentioned.contains(&tag) {
                    mentioned.push(tag);
                }
                Some("")
            });
        }
        let lengths = mentioned.iter().map(|&tag| self.tags[tag].len());
        let count = lengths.fold(1, usize::saturating_mul);
        if count > MOST_COMMANDS {
            let problem =
                format!("this step's tags make over {MOST_COMMANDS} commands; shorten their lists");
            return Err(self.file.error_at(pointer, problem));
        }
        let invocation = |mut number: usize| {
            let mut members = BTreeMap::new();
            for &tag in mentioned.iter().rev() {
                let list = &self.tags[tag];
                members.insert(tag, &*list[number % list.len()]);
                number /= list.len();
            }
            let mut words =
                words().map(|word| self.substitute(word, &mut |tag| members.get(tag).copied()));
            let plain = |text: &String| self.substitute(text, &mut |_| None);
            let env = command.env.iter().flatten();
            Invocation {
                program: words.next().unwrap_or_default(),
                args: words.collect(),
                dir: self.working_dir(command.run_at.as_ref().map(plain)),
                env: env
                    .map(|(name, value)| (plain(name), plain(value)))
                    .collect(),
                advice: command.mitigation.clone(),
            }
        };
        Ok((0..count).map(invocation).collect())
    }

    /// ETNA is called in the experiment's folder, so a path that starts with `workloads` is from there.
    fn working_dir(&self, run_at: Option<String>) -> Utf8PathBuf {
        let run_at = Utf8PathBuf::from(run_at.unwrap_or_default());
        let run_at = run_at.strip_prefix(".").unwrap_or(&run_at);
        let top = self.dir.ancestors().find(|up| up.ends_with("workloads"));
        match (top, run_at.strip_prefix("workloads")) {
            (Some(top), Ok(below)) => top.join(below),
            _ if run_at == "" => self.dir.into(),
            _ => self.dir.join(run_at),
        }
    }

    /// Replaces tags and variables in one pass, so that nothing inserted is looked at again.
    fn substitute<'s>(
        &'s self,
        text: &str,
        member: &mut dyn FnMut(&'s str) -> Option<&'s str>,
    ) -> String {
        let mut done = String::new();
        let mut rest = text;
        while let Some(at) = rest.find(['$', '!']) {
            let (sign, after) = rest[at..].split_at(1);
            let replacement = if sign == "$" {
                mention(after, self.variables)
                    .map(|(name, length)| (&*self.variables[name], length))
            } else {
                mention(after, self.tags).and_then(|(tag, length)| Some((member(tag)?, length)))
            };
            let (value, length) = replacement.unwrap_or((sign, 0));
            done.extend([&rest[..at], value]);
            rest = &after[length..];
        }
        done + rest
    }
}

/// The defined name that `text` begins with, in braces or else the longest, and its length there.
fn mention<'a, T>(text: &str, defined: &'a BTreeMap<String, T>) -> Option<(&'a str, usize)> {
    let mut names = defined.keys().filter(|name| !name.is_empty());
    if let Some(braced) = text.strip_prefix('{') {
        let rest = |name: &str| braced.strip_prefix(name).unwrap_or_default();
        let name = names.find(|name| rest(name).starts_with('}'))?;
        return Some((name, name.len() + 2));
    }
    // Of the names that fit, each is a prefix of the next.
    let name = names.rfind(|name| text.starts_with(*name))?;
    Some((name, name.len()))
}

/// As a shell would need it.
impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in &self.env {
            write!(f, "{name}={} ", quoted(value))?;
        }
        f.write_str(&quoted(&self.program))?;
        self.args
            .iter()
            .try_for_each(|arg| write!(f, " {}", quoted(arg)))
    }
}

pub(crate) fn quoted(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./:=,+@%".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
