//! The further methods whose lines count for a snippet.

use std::collections::BTreeSet;

use tiltyard_jvm::{ClassDeclaration, MethodDeclaration};

use super::Span;
use super::layout::SOURCES;
use super::rules::{CONSTRUCTOR, Rules, SYNTHETIC, simple_name, values};
use crate::source::INCLUDE;

impl<'a> Rules<'a> {
    pub(super) fn included(
        &mut self,
        file: usize,
        container: &ClassDeclaration,
        snippet: &MethodDeclaration,
    ) -> Vec<Span> {
        let [classes, entries] = ["classes", "methods"]
            .map(|element| values(&snippet.annotations, INCLUDE, element).unwrap_or_default());
        let (mut spans, mut seen, mut rules) = (Vec::new(), BTreeSet::new(), Vec::new());
        if classes.is_empty() || classes.len() != entries.len() {
            rules.push(format!(
                "must pair each of its classes with a method, and has {} and {}",
                classes.len(),
                entries.len()
            ));
        }
        for (name, entry) in classes.iter().zip(entries) {
            let own = self
                .classes
                .get(name.as_str())
                .filter(|(file, _)| self.sources[*file].path.starts_with(SOURCES));
            let Some(&(file, class)) = own else {
                rules.push(format!(
                    "may name only classes in {SOURCES}, and {name} is not"
                ));
                continue;
            };
            let declared = || {
                class
                    .methods
                    .iter()
                    .filter(|method| method.access & SYNTHETIC == 0 && method.name != "<clinit>")
            };
            let wanted = plain(entry);
            let members = Vec::from_iter(
                declared()
                    .filter(|method| wanted == "*" || plain(&signature(class, method)) == wanted),
            );
            if members.is_empty() && wanted != "*" {
                let known =
                    Vec::from_iter(declared().map(|method| signature(class, method))).join(", ");
                rules.push(format!(
                    "may name only what {name} itself declares, and `{entry}` is none of: {known}"
                ));
            }
            for member in members {
                if !seen.insert((name, signature(class, member))) {
                    rules.push(format!(
                        "may name a member only once, and has {} twice",
                        signature(class, member)
                    ));
                }
                spans.extend(self.span(file, class, member));
            }
        }
        for rule in rules {
            self.broken(
                file,
                container,
                Some(snippet),
                &format!("@{INCLUDE} {rule}"),
            );
        }
        spans
    }
}

fn signature(class: &ClassDeclaration, method: &MethodDeclaration) -> String {
    let name = if method.name == CONSTRUCTOR {
        simple_name(&class.name)
    } else {
        &method.name
    };
    format!("{name}({})", method.parameters.join(", "))
}

/// One spelling for nested classes and variable arguments, and no blanks.
fn plain(signature: &str) -> String {
    signature
        .replace("...", "[]")
        .replace('$', ".")
        .replace(char::is_whitespace, "")
}
