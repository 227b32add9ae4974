//! The command lines of a `[[tool]]`.

use std::collections::BTreeMap;

use tiltyard_driver::{Commands, Operation, Template};

use super::table::{Table, scalar};

/// Its command driver, if it has one and that is sound.
pub(super) fn read(table: &mut Table<'_>, sees_mutants: bool) -> Option<Commands> {
    let mut templates = BTreeMap::new();
    for operation in Operation::ALL {
        let read = template(table, operation.name(), &operation.placeholders());
        templates.extend(read.map(|template| (operation, template)));
    }
    let line = table.has("generate")?;
    let generate = templates.get(&Operation::Generate)?;
    let is_dynamic = table.has("given").is_some() || table.misspells("given");
    for (placeholder, is_there, key) in [
        ("given", is_dynamic, "given = \"TOOL\""),
        ("given_classpath", is_dynamic, "given = \"TOOL\""),
        ("mutants", sees_mutants, "sees_mutants = true"),
    ] {
        if generate.uses(placeholder) && !is_there {
            table.complain(
                line,
                format_args!("`generate` has {{{placeholder}}}; add `{key}` to the tool"),
            );
        }
    }
    let executes = table.has("execute").is_some() || table.misspells("execute");
    for (operation, template) in &templates {
        let key = operation.name();
        let line = table.has(operation.name())?;
        if *operation == Operation::Execute && !template.uses("test") {
            table.complain(
                line,
                "`execute` runs one test; put {test} where its name goes",
            );
        } else if *operation > Operation::Generate && !executes {
            table.complain(
                line,
                format_args!(
                    "`{key}` is only for tests that `execute` runs; add that, or remove it"
                ),
            );
        }
        // Its folder is then an empty one, and a script that is not found would only crash it.
        let is_beside = |word: &String| !word.starts_with('/') && table.base().join(word).is_file();
        let words = template.words().into_iter().enumerate();
        let mut paths = words
            .filter(|(place, word)| *place > 0 || word.contains('/'))
            .map(|(_, word)| word);
        if let Some(word) = paths.find(is_beside).filter(|_| table.has("dir").is_none()) {
            let word = word.trim_start_matches("./");
            table.complain(line, format_args!("`{key}` does not run beside this file; write {{here}}/{word}, or give the tool a `dir`"));
        }
    }
    let mut commands = Commands::new(generate.clone(), table.base());
    commands.templates = templates;
    Some(commands)
}

/// `args`, in which a placeholder would reach the tool unfilled.
pub(super) fn args(table: &mut Table<'_>) -> Vec<String> {
    let args = words(table, "args");
    let is_used = |name: &&str| {
        args.iter()
            .any(|word| word.contains(&format!("{{{name}}}")))
    };
    let used = Operation::Generate.placeholders().into_iter().find(is_used);
    if let Some((name, line)) = used.zip(table.has("args")) {
        table.complain(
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
    let Some(line) = table.placed(key, scalar) else {
        return Vec::new();
    };
    let split = Template::words_of(&line.value);
    let complain = |why| table.complain(line.line, format_args!("`{key}`: {why}"));
    split.map_err(complain).unwrap_or_default()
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
    let complain = |why| {
        // A list may go over many lines.
        let slip = items
            .iter()
            .find(|item| Template::new(&["program", &item.value], known).is_err());
        let line = slip.map(|item| item.line).or(table.has(key));
        table.complain(line.unwrap_or(table.line), format_args!("`{key}`: {why}"));
    };
    read.map_err(complain).ok()
}
