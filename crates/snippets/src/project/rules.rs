//! SETTE's rules for containers, applied to their class files.

use std::collections::BTreeSet;

use tiltyard_jvm::{Annotations, MethodDeclaration};

use super::class::{CONSTRUCTOR, Classes, CompiledClass, SYNTHETIC, values};
use super::include::included;
use super::snippet::Snippet;
use crate::Violation;
use crate::source::{ANNOTATIONS, CONTAINER, DEPENDENCY, INCLUDE, NOT_SNIPPET, REQUIRED};

const PUBLIC: u32 = 0x1;
const PRIVATE: u32 = 0x2;
const STATIC: u32 = 0x8;
const FINAL: u32 = 0x10;
const NATIVE: u32 = 0x100;
const INPUTS: &str = "hu.bme.mit.sette.common.snippets.SnippetInputContainer";

/// Checks one class.
struct Checker<'a> {
    class: CompiledClass<'a>,
    classes: &'a Classes<'a>,
    violations: &'a mut Vec<Violation>,
}

/// Adds the rules that a class breaks to `violations`, and returns its snippets.
pub(super) fn apply(
    class: CompiledClass<'_>,
    classes: &Classes<'_>,
    violations: &mut Vec<Violation>,
) -> Vec<Snippet> {
    let mut checker = Checker {
        class,
        classes,
        violations,
    };
    let own = sette_annotations(&class.declaration.annotations);
    if own.contains(&DEPENDENCY) && own.len() > 1 {
        checker.broken(None, "a dependency may have no other SETTE annotation");
    }
    let methods = class.methods().filter(|method| method.name != CONSTRUCTOR);
    if !own.contains(&CONTAINER) {
        let rule = format!("only a method of a @{CONTAINER} may have a SETTE annotation");
        for method in methods.filter(|it| !sette_annotations(&it.annotations).is_empty()) {
            checker.broken(Some(method), &rule);
        }
        return Vec::new();
    }
    checker.container();
    let mut names = BTreeSet::new();
    let mut snippets = Vec::new();
    for method in methods {
        let own = sette_annotations(&method.annotations);
        checker.method(method, &own);
        if method.access & PUBLIC != 0 && !own.contains(&NOT_SNIPPET) {
            let snippet = checker.snippet(method);
            match names.insert(&method.name) {
                true => snippets.extend(snippet),
                false => checker.broken(Some(method), "a snippet's name may not be overloaded"),
            }
        }
    }
    snippets
}

fn sette_annotations(all: &Annotations) -> Vec<&'static str> {
    let is_there = |name: &&str| values(all, name, "").is_some();
    ANNOTATIONS.into_iter().filter(is_there).collect()
}

impl Checker<'_> {
    fn container(&mut self) {
        let class = self.class;
        let declared = class.declaration;
        let constructors = Vec::from_iter(class.methods().filter(|it| it.name == CONSTRUCTOR));
        let only_throws = |only: &MethodDeclaration| {
            only.access & PRIVATE != 0
                && only.parameters.is_empty()
                && !only.returns
                && only.creates == ["java.lang.UnsupportedOperationException"]
                && only.strings == ["Static class"]
        };
        let rest = class.simple_name().strip_prefix(class.element("category"));
        let mut require = |holds: bool, rule: &str| {
            if !holds {
                self.broken(None, rule);
            }
        };
        require(
            declared.access & (PUBLIC | FINAL) == PUBLIC | FINAL,
            "a container must be public and final",
        );
        require(
            class
                .in_source()
                .is_some_and(|declaration| declaration.owner.is_none()),
            "a container must be a top-level class",
        );
        require(
            declared.parent == "java.lang.Object" && declared.interfaces.is_empty(),
            "a container must extend and implement nothing",
        );
        for element in ["category", "goal"] {
            let rule = format!("a container's {element} must not be blank");
            require(!class.element(element).trim().is_empty(), &rule);
        }
        require(
            rest.is_some_and(|rest| rest.contains('_')),
            "a container's name must start with its category, and have a `_` after that",
        );
        require(
            matches!(constructors[..], [only] if only_throws(only)),
            "a container's only constructor must be private, have no parameters, and throw new UnsupportedOperationException(\"Static class\")",
        );
        for (name, access) in &declared.fields {
            let rule = format!("a container's fields must be static, and `{name}` is not");
            require(*access & (STATIC | SYNTHETIC) != 0, &rule);
        }
    }

    /// `own` has the method's SETTE annotations.
    fn method(&mut self, method: &MethodDeclaration, own: &[&str]) {
        let has = |flags| method.access & flags != 0;
        let mut require = |holds: bool, rule: &str| {
            if !holds {
                self.broken(Some(method), rule);
            }
        };
        require(has(STATIC), "a container's methods must be static");
        require(
            has(PUBLIC | PRIVATE),
            "a container's methods must be public or private",
        );
        require(
            !has(FINAL | NATIVE),
            "a container's methods must be neither final nor native",
        );
        require(
            !has(PRIVATE) || own.is_empty(),
            "a private method may have no SETTE annotation",
        );
        require(
            !own.contains(&NOT_SNIPPET) || own.len() == 1,
            "a method with @SetteNotSnippet may have no other SETTE annotation",
        );
    }

    fn snippet(&mut self, method: &MethodDeclaration) -> Option<Snippet> {
        let class = self.class;
        let classes = self.classes;
        let mut broken = |rule: String| self.broken(Some(method), &rule);
        let required = values(&method.annotations, REQUIRED, "value")
            .and_then(|all| all.first()?.parse::<f64>().ok());
        match required {
            None => broken(format!(
                "a snippet must have @{REQUIRED}; a helper needs @{NOT_SNIPPET}, or must be private"
            )),
            Some(value) if !(0.0..=100.0).contains(&value) => broken(format!(
                "the required coverage must be from 0 to 100, and is {value}"
            )),
            Some(value) if value > 0.0 && method.name.contains("infinite") => broken(
                "a snippet with `infinite` in its name is never run, so it must require 0".into(),
            ),
            Some(_) => {}
        }
        let factory = Some(class.element("inputFactoryContainer"));
        let factory = factory.filter(|name| !["", "java.lang.Void"].contains(name));
        if let Some(factory) = factory {
            let name = &method.name;
            let makes_inputs = |maker: &MethodDeclaration| {
                maker.name == *name
                    && maker.access & STATIC != 0
                    && maker.parameters.is_empty()
                    && maker.result == INPUTS
            };
            let found = classes.get(factory);
            if !found.is_some_and(|found| found.methods().any(makes_inputs)) {
                broken(format!(
                    "its inputs must come from a `static SnippetInputContainer {name}()` in {factory}"
                ));
            }
        }
        let included = included(method, classes, |rule| broken(format!("@{INCLUDE} {rule}")));
        let declaration = class.method_in_source(method)?;
        let category = class.element("category");
        let goal = class.element("goal");
        let mut snippet =
            Snippet::from_source(class.file, class.source, declaration, category, goal);
        snippet.counted.extend(included);
        snippet.parameters.clone_from(&method.parameters);
        snippet.required = required?;
        snippet.fork = class.element("forkDuringEvaluation") == "true";
        snippet.factory = factory.map(String::from);
        Some(snippet)
    }

    /// Adds a violation at the line of `method`, or else of the class.
    fn broken(&mut self, method: Option<&MethodDeclaration>, rule: &str) {
        let class = self.class;
        let declaration = method.and_then(|method| class.method_in_source(method));
        let line = declaration
            .or(class.in_source())
            .map(|declaration| *declaration.lines.start());
        let name = method.map_or(class.simple_name(), |method| &method.name);
        let violation = Violation::new(&class.source.path, line, format!("{name}: {rule}"));
        self.violations.push(violation);
    }
}
