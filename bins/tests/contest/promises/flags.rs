//! The commands and flags are those in `flags.txt`. `TILTYARD_ACCEPT=1` writes that file instead.

use std::collections::BTreeSet;
use std::fs;

use crate::test_dir::fixture;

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
    let file = fixture("promises/flags.txt");
    if std::env::var_os("TILTYARD_ACCEPT").is_some() {
        let text = String::from_iter(lines.iter().map(|line| format!("{line}\n")));
        fs::write(&file, text).unwrap();
    }
    let text = fs::read_to_string(&file).unwrap();
    let promised = BTreeSet::from_iter(text.lines().map(String::from));
    let gone = Vec::from_iter(promised.difference(&lines));
    assert!(gone.is_empty(), "these were promised: {gone:#?}");
    let new = Vec::from_iter(lines.difference(&promised));
    assert!(
        new.is_empty(),
        "to promise these, set TILTYARD_ACCEPT=1: {new:#?}"
    );
}
