//! The further methods whose lines count for a snippet.

use std::collections::BTreeSet;

use tiltyard_jvm::MethodDeclaration;

use super::class::{CONSTRUCTOR, Classes, CompiledClass, values};
use super::layout::SOURCES;
use super::snippet::CountedMethod;
use crate::source::INCLUDE;

/// The methods that a snippet's `@SetteIncludeCoverage` names. `broken` is told each rule that the
/// annotation breaks.
pub(super) fn included(
    snippet: &MethodDeclaration,
    classes: &Classes<'_>,
    mut broken: impl FnMut(String),
) -> Vec<CountedMethod> {
    let Some(names) = values(&snippet.annotations, INCLUDE, "classes") else {
        return Vec::new();
    };
    let entries = values(&snippet.annotations, INCLUDE, "methods").unwrap_or_default();
    if names.is_empty() || names.len() != entries.len() {
        let counts = format!("{} and {}", names.len(), entries.len());
        broken(format!(
            "must pair each of its classes with a method, and has {counts}"
        ));
    }
    let mut counted = Vec::new();
    let mut seen = BTreeSet::new();
    for (name, entry) in names.iter().zip(entries) {
        let found = classes.get(name.as_str());
        let Some(&class) = found.filter(|class| class.source.path.starts_with(SOURCES)) else {
            broken(format!(
                "may name only classes in {SOURCES}, and {name} is not"
            ));
            continue;
        };
        let wanted = normalised(entry);
        let is_wanted =
            |method: &&_| wanted == "*" || normalised(&signature(class, method)) == wanted;
        let members = Vec::from_iter(class.methods().filter(is_wanted));
        if members.is_empty() && wanted != "*" {
            let known = Vec::from_iter(class.methods().map(|it| signature(class, it))).join(", ");
            broken(format!(
                "may name only what {name} itself declares, and `{entry}` is none of: {known}"
            ));
        }
        for member in members {
            let signature = signature(class, member);
            if !seen.insert((name, signature.clone())) {
                broken(format!(
                    "may name a member only once, and has {signature} twice"
                ));
            }
            // A method without a line has no code to cover.
            let declaration = member.line.and_then(|_| class.method_in_source(member));
            counted
                .extend(declaration.map(|declaration| CountedMethod::of(class.file, declaration)));
        }
    }
    counted
}

fn signature(class: CompiledClass<'_>, method: &MethodDeclaration) -> String {
    let name = match &*method.name {
        CONSTRUCTOR => class.simple_name(),
        name => name,
    };
    format!("{name}({})", method.parameters.join(", "))
}

/// One spelling for nested classes and variable arguments, and no blanks.
fn normalised(signature: &str) -> String {
    signature
        .replace("...", "[]")
        .replace('$', ".")
        .replace(char::is_whitespace, "")
}
