//! A class that compiled: what its class file declares, and where that is in its source.

use std::collections::BTreeMap;

use tiltyard_jvm::{Annotations, ClassDeclaration, MethodDeclaration};

use crate::source::{CONTAINER, Declaration, JavaFile};

pub(super) const SYNTHETIC: u32 = 0x1000;
pub(super) const CONSTRUCTOR: &str = "<init>";

/// A project's classes by their binary names.
pub(super) type Classes<'a> = BTreeMap<&'a str, CompiledClass<'a>>;

#[derive(Clone, Copy)]
pub(super) struct CompiledClass<'a> {
    /// The index of `source` among the project's sources.
    pub(super) file: usize,
    pub(super) source: &'a JavaFile,
    pub(super) declaration: &'a ClassDeclaration,
}

impl<'a> CompiledClass<'a> {
    pub(super) fn name(self) -> &'a str {
        &self.declaration.name
    }

    pub(super) fn simple_name(self) -> &'a str {
        self.name().rsplit(['.', '$']).next().unwrap_or_default()
    }

    /// Its methods and constructors, without those that the compiler added for its own use.
    pub(super) fn methods(self) -> impl Iterator<Item = &'a MethodDeclaration> {
        let all = self.declaration.methods.iter();
        all.filter(|method| method.access & SYNTHETIC == 0 && method.name != "<clinit>")
    }

    /// An element of its container annotation, or else an empty text.
    pub(super) fn element(self, name: &str) -> &'a str {
        let all = values(&self.declaration.annotations, CONTAINER, name);
        all.and_then(<[_]>::first).map_or("", String::as_str)
    }

    pub(super) fn in_source(self) -> Option<&'a Declaration> {
        let mut types = self.source.types.iter();
        types.find(|declaration| self.source.class(declaration) == self.name())
    }

    /// `None` for a method that the compiler made up, such as a default constructor.
    pub(super) fn method_in_source(self, method: &MethodDeclaration) -> Option<&'a Declaration> {
        let owner = self.in_source()?;
        let name = match &*method.name {
            CONSTRUCTOR => &owner.name,
            _ => &method.name,
        };
        let is_owner = |index: usize| self.source.types[index].tokens == owner.tokens;
        self.source.methods.iter().find(|declaration| {
            declaration.name == *name
                && declaration.owner.is_some_and(is_owner)
                && method
                    .line
                    .is_none_or(|line| declaration.lines.contains(&line))
        })
    }
}

/// The values of an element of one of SETTE's annotations, if `all` has that annotation.
pub(super) fn values<'a>(
    all: &'a Annotations,
    annotation: &str,
    element: &str,
) -> Option<&'a [String]> {
    let elements = all.get(&format!("hu.bme.mit.sette.common.annotations.{annotation}"))?;
    Some(elements.get(element).map_or(&[], Vec::as_slice))
}
