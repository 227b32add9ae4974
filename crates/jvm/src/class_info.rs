//! What classes declare, read from their class files.

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::Deserialize;
use serde_json::json;
use tiltyard_files::At;

use crate::{Error, Measurer};

/// The annotations with run-time retention: by type, then by element. Values are given as text, a
/// class by its binary name and an enum constant by its simple name. Defaults are left out.
pub type Annotations = BTreeMap<String, BTreeMap<String, Vec<String>>>;

/// A class of a subject.
#[derive(Debug, Clone, Deserialize)]
pub struct ClassSummary {
    /// Its binary name.
    pub name: String,
    /// Whether a test in any package could have an instance of it.
    pub is_public_and_concrete: bool,
    /// JaCoCo's count, without its nested classes.
    pub branches: usize,
    /// Whether it has any code that JaCoCo counts.
    pub has_code: bool,
    /// The class that it is nested in, if any.
    pub outer: Option<String>,
    /// The oldest Java that loads it.
    pub java: u32,
}

/// A class or an interface.
#[derive(Debug, Clone, Deserialize)]
pub struct ClassDeclaration {
    /// Its binary name.
    pub name: String,
    /// Its access flags, as in a class file.
    pub access: u32,
    /// The class that it extends.
    pub parent: String,
    /// The interfaces that it implements.
    pub interfaces: Vec<String>,
    /// Its annotations.
    pub annotations: Annotations,
    /// The access flags of its fields, by their names.
    pub fields: BTreeMap<String, u32>,
    /// Its methods, including constructors (named `<init>`) and synthetic ones.
    pub methods: Vec<MethodDeclaration>,
}

/// A method or a constructor.
#[derive(Debug, Clone, Deserialize)]
pub struct MethodDeclaration {
    /// Its name.
    pub name: String,
    /// Its access flags, as in a class file.
    pub access: u32,
    /// The erased types of its parameters, as in `int[]` or `java.util.Map$Entry`.
    pub parameters: Vec<String>,
    /// The erased type that it returns.
    pub result: String,
    /// Its annotations.
    pub annotations: Annotations,
    /// The source line of its first instruction.
    pub line: Option<u32>,
    /// Whether its code has any `return`.
    pub returns: bool,
    /// The classes after each `new`.
    pub creates: Vec<String>,
    /// Its string constants.
    pub strings: Vec<String>,
}

impl Measurer {
    /// Describes classes of the folder `dir`, none of whose code is run.
    pub fn describe(
        &self,
        dir: &Utf8Path,
        classes: &[&str],
    ) -> Result<Vec<ClassDeclaration>, Error> {
        let request = json!({ "classes": classes, "classpath": [dir] });
        self.context.analyse("describe", &request)
    }

    /// The classes of a folder or jar, in the order of their files.
    pub fn survey(&self, entry: &Utf8Path) -> Result<Vec<ClassSummary>, Error> {
        let entry = camino::absolute_utf8(entry).at(entry)?;
        self.context.analyse("survey", &json!({ "entry": entry }))
    }
}
