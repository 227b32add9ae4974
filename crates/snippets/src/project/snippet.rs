//! One snippet, as its project declares it.

use std::ops::RangeInclusive;

use crate::source::{Declaration, JavaFile};

pub(crate) struct Snippet {
    pub(crate) id: String,
    /// The start of its id.
    pub(crate) category: String,
    pub(crate) goal: String,
    /// Its documentation comment.
    pub(crate) note: String,
    pub(crate) class: String,
    pub(crate) package: String,
    /// The erased types of its parameters.
    pub(crate) parameters: Vec<String>,
    /// The coverage that it requires, in percent.
    pub(crate) required: f64,
    /// The oldest Java that its container is written for.
    pub(crate) java: u32,
    /// Whether each of its tests needs a JVM of its own.
    pub(crate) fork: bool,
    /// The class of its reference inputs.
    pub(crate) factory: Option<String>,
    /// Its own method, then the included ones.
    pub(crate) counted: Vec<CountedMethod>,
    /// Why it cannot be examined on this machine.
    pub(crate) skip_reason: Option<String>,
}

/// A method whose lines count.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct CountedMethod {
    /// Its index among the project's sources.
    pub(crate) file: usize,
    pub(crate) name: String,
    pub(crate) lines: RangeInclusive<u32>,
}

impl CountedMethod {
    pub(super) fn of(file: usize, method: &Declaration) -> Self {
        Self {
            file,
            name: method.name.clone(),
            lines: method.lines.clone(),
        }
    }
}

impl Snippet {
    /// A snippet with only what its source tells. No more is known if the JDK cannot compile it.
    pub(super) fn from_source(
        file: usize,
        source: &JavaFile,
        method: &Declaration,
        category: &str,
        goal: &str,
    ) -> Self {
        let container = &source.types[method.owner.unwrap_or_default()];
        let after = container
            .name
            .strip_prefix(category)
            .unwrap_or(&container.name);
        let surplus = after.find('_').map_or(0, |at| after.len() - at);
        let category = container.name[..container.name.len() - surplus].to_owned();
        Self {
            id: format!("{category}_{}", method.name),
            category,
            goal: goal.into(),
            note: source.comment(method),
            class: source.class(container),
            package: source.package.clone(),
            parameters: Vec::new(),
            required: f64::NAN,
            java: source.java().unwrap_or_default(),
            fork: false,
            factory: None,
            counted: vec![CountedMethod::of(file, method)],
            skip_reason: None,
        }
    }

    pub(crate) fn method(&self) -> &CountedMethod {
        &self.counted[0]
    }
}
