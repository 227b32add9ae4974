//! Turning a tool's input values into JUnit tests.

mod json;
mod literal;

use camino::Utf8Path;
use tiltyard_files::{Position, text};

use self::literal::{arguments, example};
use crate::Error;
use crate::project::{Snippet, write};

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
    let at = |line| Position {
        file: FILE.into(),
        line: Some(line),
    };
    let text = match text::read(file, MOST_MIB) {
        Err(tiltyard_files::Error {
            line: Some(line), ..
        }) => {
            let problem = "it is not text in UTF-8, so no input is taken";
            return Ok(vec![format!("{}: {problem}", at(line))]);
        }
        read => read?,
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

    let mut together = vec![String::new()];
    let mut alone = Vec::new();
    let mut refused = Vec::new();
    for (number, line) in lines {
        match arguments(line, &snippet.parameters) {
            Err(problem) => refused.push(format!("{}: {problem}", at(number))),
            Ok((arguments, is_sure)) => {
                let call = format!("{}.{}({arguments});", snippet.class, snippet.method().name);
                let test = test(&format!("line{number}"), &call);
                match together.last_mut() {
                    // A test that may not compile gets a class of its own, so that it is dropped alone.
                    _ if !is_sure || test.len() > METHOD_BYTES => alone.push((number, test)),
                    Some(last) if last.len() < CLASS_BYTES => *last += &test,
                    _ => together.push(test),
                }
            }
        }
    }
    let together = (1..).zip(together).filter(|(_, tests)| !tests.is_empty());
    let named = together.map(|(number, tests)| (format!("Inputs{number}Test"), tests));
    let alone = alone.into_iter();
    for (name, tests) in
        named.chain(alone.map(|(line, test)| (format!("InputLine{line}Test"), test)))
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
