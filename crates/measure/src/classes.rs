//! Chooses the classes under test.

use std::collections::{BTreeSet, HashMap};

use glob::Pattern;
use tiltyard_contest::Error;
use tiltyard_files::{excerpt, nearest};
use tiltyard_jvm::{ClassSummary, Measurer};
use tiltyard_subjects::Module;

/// For each module, the names of its top-level classes that have code and match any of the
/// `patterns`. Without patterns all match.
pub(crate) fn choose(
    measurer: &Measurer,
    modules: &[Module],
    patterns: &[String],
) -> Result<Vec<Vec<String>>, Error> {
    let mut all = Vec::new();
    for module in modules {
        let mut classes = Vec::new();
        for entry in &module.outputs {
            classes.extend(measurer.survey(entry)?);
        }
        all.push(with_code(&classes));
    }
    if patterns.is_empty() {
        return Ok(all);
    }
    for pattern in patterns {
        if !all.iter().flatten().any(|class| matches(pattern, class)) {
            let wanted = pattern.replace(['*', '?'], "");
            let wanted = simple_name(wanted.trim_end_matches(".java").trim_end_matches('.'));
            let names = || all.iter().flatten();
            let simple = nearest(wanted, names().map(|it| simple_name(it)));
            let nearest = names()
                .find(|it| simple_name(it) == simple)
                .map_or("none", String::as_str);
            let pattern = excerpt(pattern);
            return Err(Error::Refused(format!(
                "no class with code matches `{pattern}`; the nearest is {nearest}"
            )));
        }
    }
    for classes in &mut all {
        classes.retain(|class| patterns.iter().any(|pattern| matches(pattern, class)));
    }
    Ok(all)
}

/// The top-level classes that have code, of their own or in a class that is nested in them.
fn with_code(classes: &[ClassSummary]) -> Vec<String> {
    let outer = classes
        .iter()
        .filter_map(|it| Some((&it.name, it.outer.as_ref()?)));
    let outer = HashMap::<_, _>::from_iter(outer);
    let top = |class| {
        let around = std::iter::successors(Some(class), |it| outer.get(it).copied());
        // The bound ends a cycle, which only a damaged class file can have.
        around.take(classes.len()).last().unwrap_or(class).clone()
    };
    let names = classes
        .iter()
        .filter(|it| it.has_code)
        .map(|it| top(&it.name));
    Vec::from_iter(BTreeSet::from_iter(names))
}

/// A pattern stands for a class's full or simple name, or for a package with those below it.
fn matches(pattern: &str, class: &str) -> bool {
    let is_in_package = class
        .strip_prefix(pattern)
        .is_some_and(|rest| rest.starts_with('.'));
    is_in_package
        || Pattern::new(pattern).is_ok_and(|it| it.matches(class) || it.matches(simple_name(class)))
}

fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_is_a_name_a_package_or_a_glob() {
        let matches = |pattern| super::matches(pattern, "a.bc.Stack");
        assert!(
            ["a.bc.Stack", "Stack", "a", "a.bc", "a.*", "*ack", "St*"]
                .into_iter()
                .all(matches)
        );
        assert!(!["a.b", "bc", "Stac", "b*", "["].into_iter().any(matches));
    }
}
