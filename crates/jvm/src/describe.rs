//! What classes declare, read from their files.

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::Deserialize;
use serde_json::json;

use crate::{Error, Measurer};

/// Those with run-time retention, by their types. An element's values are given as text: a class
/// by its binary name, an enum constant by its own. Defaults are left out.
pub type Annotations = BTreeMap<String, BTreeMap<String, Vec<String>>>;

/// A class or an interface.
#[derive(Debug, Clone, Deserialize)]
#[non_exhaustive]
pub struct ClassDeclaration {
    /// Its binary name.
    pub name: String,
    /// Its access flags, as in a class file.
    pub access: u32,
    /// The class that it extends.
    pub parent: String,
    /// Those that it implements.
    pub interfaces: Vec<String>,
    /// Its annotations.
    pub annotations: Annotations,
    /// The access flags of its fields, by their names.
    pub fields: BTreeMap<String, u32>,
    /// With constructors, which are named `<init>`, and synthetic methods.
    pub methods: Vec<MethodDeclaration>,
}

/// A method or a constructor.
#[derive(Debug, Clone, Deserialize)]
#[non_exhaustive]
pub struct MethodDeclaration {
    /// Its name.
    pub name: String,
    /// Its access flags, as in a class file.
    pub access: u32,
    /// Their erased types, as in `int[]` or `java.util.Map$Entry`.
    pub parameters: Vec<String>,
    /// Likewise, the type that it returns.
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
        self.analyse(
            "describe",
            &json!({ "classes": classes, "classpath": [dir] }),
        )
    }
}
