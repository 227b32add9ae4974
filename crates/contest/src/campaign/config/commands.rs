//! The command lines of a `[[tool]]`.

use std::collections::BTreeMap;
use strum::VariantArray;
use tiltyard_driver::{Commands, Operation, Template};

use super::table::Table;
use super::values::scalar;

/// The tool's command driver, if it has a valid one.
pub(super) fn read(table: &mut Table<'_>, sees_mutants: bool) -> Option<Commands> {
    let mut templates = BTreeMap::new();
    for &operation in Operation::VARIANTS {
        let read = template(table, operation.name(), &operation.placeholders());
        templates.extend(read.map(|template| (operation, template)));
    }
    let line = table.line_of("generate")?;
    let generate = templates.get(&Operation::Generate)?;
    let is_dynamic = table.line_of("given").is_some() || table.is_misspelt("given");
    for (placeholder, is_there, key) in [
        ("given", is_dynamic, "given = \"TOOL\""),
        ("given_classpath", is_dynamic, "given = \"TOOL\""),
        ("mutants", sees_mutants, "sees_mutants = true"),
    ] {
        if generate.uses(placeholder) && !is_there {
            let problem = format!("`generate` has {{{placeholder}}}; add `{key}` to the tool");
            table.report(line, problem);
        }
    }
    let executes = table.line_of("execute").is_some() || table.is_misspelt("execute");
    for (operation, template) in &templates {
        let key = operation.name();
        let line = table.line_of(operation.name())?;
        if *operation == Operation::Execute && !template.uses("test") {
            let problem = "`execute` runs one test; put {test} where its name goes";
            table.report(line, problem);
        } else if *operation > Operation::Generate && !executes {
            table.report(
                line,
                format_args!(
                    "`{key}` is only for tests that `execute` runs; add that, or remove it"
                ),
            );
        }
        // Without a `dir` the command runs in an empty folder, where it would not find such a file.
        let is_beside = |word: &String| !word.starts_with('/') && table.base().join(word).is_file();
        let words = template.words().into_iter().enumerate();
        let paths = words.filter(|(index, word)| *index > 0 || word.contains('/'));
        let beside = paths.map(|(_, word)| word).find(is_beside);
        if let Some(word) = beside.filter(|_| table.line_of("dir").is_none()) {
            let word = word.trim_start_matches("./");
            table.report(line, format_args!("`{key}` does not run beside this file; write {{here}}/{word}, or give the tool a `dir`"));
        }
    }
    let mut commands = Commands::new(generate.clone(), table.base());
    commands.templates = templates;
    Some(commands)
}

/// Reads `args`. A placeholder is refused, since it would reach the tool unfilled.
pub(super) fn args(table: &mut Table<'_>) -> Vec<String> {
    let args = words(table, "args");
    let joined = args.join(" ");
    let is_used = |name: &&str| joined.contains(&format!("{{{name}}}"));
    let used = Operation::Generate.placeholders().into_iter().find(is_used);
    if let Some((name, line)) = used.zip(table.line_of("args")) {
        table.report(
            line,
            format_args!(
                "`args` takes no placeholders; put {{{name}}} in `generate`, or write its value"
            ),
        );
    }
    args
}

/// Words without placeholders.
pub(super) fn words(table: &mut Table<'_>, key: &'static str) -> Vec<String> {
    if table.is_list(key) {
        return table.values(key, scalar);
    }
    let Some(line) = table.located(key, scalar) else {
        return Vec::new();
    };
    let split = Template::words_of(&line.value);
    let report = |why| table.report(line.line, format_args!("`{key}`: {why}"));
    split.map_err(report).unwrap_or_default()
}

/// A list of words, or a line to be split into them.
pub(super) fn template(
    table: &mut Table<'_>,
    key: &'static str,
    known: &[&'static str],
) -> Option<Template> {
    let is_list = table.is_list(key);
    let items = table.list(key, scalar);
    let words = Vec::from_iter(items.iter().map(|item| &item.value));
    let read = if is_list {
        Template::new(&words, known)
    } else {
        Template::split(words.first()?, known)
    };
    let report = |why| {
        // A list may go over many lines.
        let is_wrong = |word: &str| Template::new(&["program", word], known).is_err();
        let wrong = items.iter().find(|item| is_wrong(&item.value));
        let line = wrong.map(|item| item.line).or(table.line_of(key));
        table.report(line.unwrap_or(table.line), format_args!("`{key}`: {why}"));
    };
    read.map_err(report).ok()
}
