//! Turning a tool's input values into JUnit tests.

mod json;
mod literal;

use camino::Utf8Path;

use self::literal::{arguments, example};
use crate::Error;
use crate::project::{Snippet, write};
use crate::text::{self, NotText};

/// Among a tool's tests. Each line is a JSON array with the arguments of one call.
pub(crate) const FILE: &str = "inputs.jsonl";
const MOST_MIB: u64 = 16;
const MOST_INPUTS: usize = 10_000;
/// Keeps a class far below the limit on its constants.
const CLASS_BYTES: usize = 40_000;
/// A shorter test is sure to stay below the limit on a method's code.
const METHOD_BYTES: usize = 8_000;

/// Writes the tests for a file's inputs into `dir`, and returns what is wrong with the others.
pub(crate) fn write_tests(
    snippet: &Snippet,
    file: &Utf8Path,
    dir: &Utf8Path,
) -> Result<Vec<String>, Error> {
    let text = match text::read(file, MOST_MIB)? {
        Ok(text) => text,
        Err(NotText(line)) => {
            return Ok(vec![format!(
                "{FILE}, line {line}: it is not text in UTF-8, so no input is taken"
            )]);
        }
    };
    let numbered = (1..).zip(text.lines().map(str::trim));
    let filled = numbered.filter(|(_, line)| !line.is_empty());
    let mut lines = Vec::from_iter(filled.take(MOST_INPUTS + 1));
    if lines.len() > MOST_INPUTS {
        return Err(Error::Refused(format!(
            "{file} has more than {MOST_INPUTS} inputs; have the tool write fewer"
        )));
    }
    let fallback = example(&snippet.parameters);
    lines.extend(lines.is_empty().then_some((0, &fallback[..])));

    let (mut plain, mut apart, mut refused) = (vec![String::new()], Vec::new(), Vec::new());
    for (number, line) in lines {
        match arguments(line, &snippet.parameters) {
            Err(problem) => refused.push(format!("{FILE}, line {number}: {problem}")),
            Ok((arguments, is_sure)) => {
                let call = format!("{}.{}({arguments});", snippet.class, snippet.method().name);
                let test = test(&format!("line{number}"), &call);
                match plain.last_mut() {
                    // What may not compile must not take other inputs with it.
                    _ if !is_sure || test.len() > METHOD_BYTES => apart.push((number, test)),
                    Some(last) if last.len() < CLASS_BYTES => *last += &test,
                    _ => plain.push(test),
                }
            }
        }
    }
    let plain = (1..).zip(plain).filter(|(_, tests)| !tests.is_empty());
    let named = plain.map(|(number, tests)| (format!("Inputs{number}Test"), tests));
    let apart = apart.into_iter();
    for (name, tests) in
        named.chain(apart.map(|(line, test)| (format!("InputLine{line}Test"), test)))
    {
        write_class(dir, &snippet.package, &name, &tests)?;
    }
    Ok(refused)
}

/// A JUnit method with one statement.
pub(crate) fn test(name: &str, statement: &str) -> String {
    format!(
        "\n  @org.junit.Test\n  public void {name}() throws Throwable {{\n    {statement}\n  }}\n"
    )
}

pub(crate) fn write_class(
    dir: &Utf8Path,
    package: &str,
    name: &str,
    tests: &str,
) -> Result<(), Error> {
    let head = if package.is_empty() {
        String::new()
    } else {
        format!("package {package};\n\n")
    };
    let file = dir
        .join(package.replace('.', "/"))
        .join(format!("{name}.java"));
    write(&file, format!("{head}public class {name} {{{tests}}}\n"))
}
