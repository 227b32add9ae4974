//! What a release has offered stays, and what it has stored opens.

pub(crate) mod stored;

use std::collections::BTreeSet;
use std::fs;

use crate::test_dir::fixture;

/// Compares lines with a snapshot. `TILTYARD_ACCEPT=1` writes the snapshot instead.
fn compare(name: &str, now: &BTreeSet<String>) {
    let file = fixture("promises").join(name);
    if std::env::var_os("TILTYARD_ACCEPT").is_some() {
        let text = String::from_iter(now.iter().map(|line| format!("{line}\n")));
        fs::write(&file, text).unwrap();
    }
    let text = fs::read_to_string(&file).unwrap();
    let promised = BTreeSet::from_iter(text.lines().map(String::from));
    let gone = Vec::from_iter(promised.difference(now));
    assert!(gone.is_empty(), "this breaks what {name} offers: {gone:#?}");
    let new = Vec::from_iter(now.difference(&promised));
    assert!(
        new.is_empty(),
        "if these are to be offered for good, run with TILTYARD_ACCEPT=1: {new:#?}"
    );
}

#[test]
fn the_commands_and_flags_are_those_on_record() {
    let mut lines = BTreeSet::new();
    for (name, command) in crate::terminal::commands() {
        for argument in command.get_arguments() {
            let mut spellings = Vec::from_iter(argument.get_long().map(|it| format!("--{it}")));
            spellings.extend(argument.get_short().map(|it| format!("-{it}")));
            spellings.extend(argument.get_index().map(|it| format!("argument {it}")));
            spellings.extend(argument.get_env().map(|it| format!("${}", it.display())));
            let mut facts = vec![String::new()];
            if argument.get_action().takes_values() {
                let defaults = argument.get_default_values().iter();
                let choices = argument.get_possible_values();
                facts = vec![format!(" {}", argument.get_value_names().unwrap()[0])];
                facts.extend(defaults.map(|it| format!(" is {} by default", it.display())));
                facts.extend(
                    choices
                        .iter()
                        .map(|it| format!(" may be {}", it.get_name())),
                );
            }
            facts.extend(argument.is_required_set().then(|| " is required".into()));
            for spelling in spellings {
                lines.extend(facts.iter().map(|fact| format!("{name}: {spelling}{fact}")));
            }
        }
    }
    compare("flags.txt", &lines);
}
