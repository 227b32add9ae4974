//! SETTE's rules for containers, applied to their class files.

use std::collections::{BTreeMap, BTreeSet};

use tiltyard_jvm::{Annotations, ClassDeclaration, MethodDeclaration};

use super::{Snippet, Span};
use crate::Violation;
use crate::source::{
    ANNOTATIONS, CONTAINER, DEPENDENCY, INCLUDE, NOT_SNIPPET, Part, REQUIRED, Source,
};

const PUBLIC: u32 = 0x1;
const PRIVATE: u32 = 0x2;
const STATIC: u32 = 0x8;
const FINAL: u32 = 0x10;
const NATIVE: u32 = 0x100;
pub(super) const SYNTHETIC: u32 = 0x1000;
pub(super) const CONSTRUCTOR: &str = "<init>";
const INPUTS: &str = "hu.bme.mit.sette.common.snippets.SnippetInputContainer";

pub(super) struct Rules<'a> {
    pub(super) sources: &'a [Source],
    /// Every class that compiled, with its file's place.
    pub(super) classes: BTreeMap<&'a str, (usize, &'a ClassDeclaration)>,
    pub(super) violations: &'a mut Vec<Violation>,
}

/// The values of an element of one of SETTE's annotations, if that is there.
pub(super) fn values<'a>(
    all: &'a Annotations,
    annotation: &str,
    element: &str,
) -> Option<&'a [String]> {
    let elements = all.get(&format!("hu.bme.mit.sette.common.annotations.{annotation}"))?;
    Some(elements.get(element).map_or(&[], Vec::as_slice))
}

fn borne(all: &Annotations) -> Vec<&'static str> {
    ANNOTATIONS
        .into_iter()
        .filter(|name| values(all, name, "").is_some())
        .collect()
}

pub(super) fn simple_name(class: &str) -> &str {
    class.rsplit(['.', '$']).next().unwrap_or(class)
}

impl<'a> Rules<'a> {
    /// The snippets of a class. Those of a class that breaks a rule are of no use.
    pub(super) fn apply(&mut self, file: usize, class: &ClassDeclaration) -> Vec<Snippet> {
        let own = borne(&class.annotations);
        if own.contains(&DEPENDENCY) && own.len() > 1 {
            self.broken(
                file,
                class,
                None,
                "a dependency may have no other SETTE annotation",
            );
        }
        let written = |method: &&MethodDeclaration| {
            method.access & SYNTHETIC == 0 && !method.name.starts_with('<')
        };
        let methods = Vec::from_iter(class.methods.iter().filter(written));
        if !own.contains(&CONTAINER) {
            for method in methods
                .iter()
                .filter(|method| !borne(&method.annotations).is_empty())
            {
                self.broken(
                    file,
                    class,
                    Some(method),
                    &format!("only a method of a @{CONTAINER} may have a SETTE annotation"),
                );
            }
            return Vec::new();
        }
        self.container(file, class);
        let is_snippet = |method: &&&MethodDeclaration| {
            method.access & PUBLIC != 0 && !borne(&method.annotations).contains(&NOT_SNIPPET)
        };
        methods
            .iter()
            .for_each(|method| self.method(file, class, method));
        let mut names = BTreeSet::new();
        let mut snippets = Vec::new();
        for method in methods.iter().filter(is_snippet) {
            let snippet = self.snippet(file, class, method);
            if names.insert(&method.name) {
                snippets.extend(snippet);
            } else {
                self.broken(
                    file,
                    class,
                    Some(method),
                    "a snippet's name may not be overloaded",
                );
            }
        }
        snippets
    }

    fn container(&mut self, file: usize, class: &ClassDeclaration) {
        let text = |element| element_of(class, element).unwrap_or_default();
        let constructors = Vec::from_iter(
            class
                .methods
                .iter()
                .filter(|method| method.name == CONSTRUCTOR && method.access & SYNTHETIC == 0),
        );
        let refuses = |only: &MethodDeclaration| {
            only.access & PRIVATE != 0
                && only.parameters.is_empty()
                && !only.returns
                && only.creates == ["java.lang.UnsupportedOperationException"]
                && only.strings == ["Static class"]
        };
        let rest = simple_name(&class.name).strip_prefix(text("category"));
        for (holds, rule) in [
            (
                class.access & (PUBLIC | FINAL) == PUBLIC | FINAL,
                "a container must be public and final",
            ),
            (
                self.type_part(file, class)
                    .is_some_and(|part| part.owner.is_none()),
                "a container must be a top-level class",
            ),
            (
                class.parent == "java.lang.Object" && class.interfaces.is_empty(),
                "a container must extend and implement nothing",
            ),
            (
                !text("category").trim().is_empty(),
                "a container's category must not be blank",
            ),
            (
                !text("goal").trim().is_empty(),
                "a container's goal must not be blank",
            ),
            (
                rest.is_some_and(|rest| rest.contains('_')),
                "a container's name must start with its category, and have a `_` after that",
            ),
            (
                matches!(constructors[..], [only] if refuses(only)),
                "a container's only constructor must be private, have no parameters, and throw new UnsupportedOperationException(\"Static class\")",
            ),
        ] {
            if !holds {
                self.broken(file, class, None, rule);
            }
        }
        for (name, _) in class
            .fields
            .iter()
            .filter(|(_, access)| *access & (STATIC | SYNTHETIC) == 0)
        {
            self.broken(
                file,
                class,
                None,
                &format!("a container's fields must be static, and `{name}` is not"),
            );
        }
    }

    fn method(&mut self, file: usize, class: &ClassDeclaration, method: &MethodDeclaration) {
        let (has, own) = (
            |flags| method.access & flags != 0,
            borne(&method.annotations),
        );
        for (holds, rule) in [
            (has(STATIC), "a container's methods must be static"),
            (
                has(PUBLIC | PRIVATE),
                "a container's methods must be public or private",
            ),
            (
                !has(FINAL | NATIVE),
                "a container's methods must be neither final nor native",
            ),
            (
                !has(PRIVATE) || own.is_empty(),
                "a private method may have no SETTE annotation",
            ),
            (
                !own.contains(&NOT_SNIPPET) || own.len() == 1,
                "a method with @SetteNotSnippet may have no other SETTE annotation",
            ),
        ] {
            if !holds {
                self.broken(file, class, Some(method), rule);
            }
        }
    }

    fn snippet(
        &mut self,
        file: usize,
        class: &ClassDeclaration,
        method: &MethodDeclaration,
    ) -> Option<Snippet> {
        let required = values(&method.annotations, REQUIRED, "value")
            .and_then(|all| all.first()?.parse::<f64>().ok());
        let rule = match required {
            None => Some(format!(
                "a snippet must have @{REQUIRED}; a helper needs @{NOT_SNIPPET}, or must be private"
            )),
            Some(value) if !(0.0..=100.0).contains(&value) => Some(format!(
                "the required coverage must be from 0 to 100, and is {value}"
            )),
            Some(value) if value > 0.0 && method.name.contains("infinite") => Some(
                "a snippet with `infinite` in its name is never run, so it must require 0".into(),
            ),
            Some(_) => None,
        };
        rule.inspect(|rule| self.broken(file, class, Some(method), rule));
        let factory =
            element_of(class, "inputFactoryContainer").filter(|name| *name != "java.lang.Void");
        if let Some(factory) = factory {
            let fits = |maker: &MethodDeclaration| {
                maker.name == method.name
                    && maker.access & STATIC != 0
                    && maker.parameters.is_empty()
                    && maker.result == INPUTS
            };
            if !self
                .classes
                .get(factory)
                .is_some_and(|(_, found)| found.methods.iter().any(fits))
            {
                let rule = format!(
                    "its inputs must come from a `static SnippetInputContainer {}()` in {factory}",
                    method.name
                );
                self.broken(file, class, Some(method), &rule);
            }
        }
        let included =
            values(&method.annotations, INCLUDE, "").map(|_| self.included(file, class, method));
        let (source, part) = (&self.sources[file], self.method_part(file, class, method)?);
        let text = |element| element_of(class, element).unwrap_or_default();
        let mut snippet = Snippet::outlined(file, source, part, text("category"), text("goal"));
        snippet.spans.extend(included.unwrap_or_default());
        snippet.parameters.clone_from(&method.parameters);
        snippet.required = required?;
        snippet.fork = text("forkDuringEvaluation") == "true";
        snippet.factory = factory.map(String::from);
        Some(snippet)
    }

    fn type_part(&self, file: usize, class: &ClassDeclaration) -> Option<&'a Part> {
        let source = &self.sources[file];
        source
            .types
            .iter()
            .find(|part| source.class(part) == class.name)
    }

    /// `None` for what the compiler made up, such as a default constructor.
    pub(super) fn method_part(
        &self,
        file: usize,
        class: &ClassDeclaration,
        method: &MethodDeclaration,
    ) -> Option<&'a Part> {
        let (source, owner) = (&self.sources[file], self.type_part(file, class)?);
        let name = if method.name == CONSTRUCTOR {
            &owner.name
        } else {
            &method.name
        };
        source.methods.iter().find(|part| {
            part.name == *name
                && part
                    .owner
                    .is_some_and(|place| source.types[place].tokens == owner.tokens)
                && method.line.is_none_or(|line| part.lines.contains(&line))
        })
    }

    pub(super) fn span(
        &self,
        file: usize,
        class: &ClassDeclaration,
        method: &MethodDeclaration,
    ) -> Option<Span> {
        let part = self
            .method_part(file, class, method)
            .filter(|_| method.line.is_some())?;
        Some(Span::of(file, part))
    }

    pub(super) fn broken(
        &mut self,
        file: usize,
        class: &ClassDeclaration,
        method: Option<&MethodDeclaration>,
        rule: &str,
    ) {
        let part = method.and_then(|method| self.method_part(file, class, method));
        let line = part
            .or(self.type_part(file, class))
            .map(|part| *part.lines.start());
        let name = method.map_or(simple_name(&class.name), |method| &method.name);
        self.violations.push(Violation::new(
            &self.sources[file].path,
            line,
            format!("{name}: {rule}"),
        ));
    }
}

fn element_of<'a>(container: &'a ClassDeclaration, element: &str) -> Option<&'a str> {
    Some(values(&container.annotations, CONTAINER, element)?.first()?)
}
