//! One snippet, as its project declares it.

use std::ops::RangeInclusive;

use crate::source::{Part, Source};

pub(crate) struct Snippet {
    pub(crate) id: String,
    /// The start of its id.
    pub(crate) category: String,
    pub(crate) goal: String,
    /// Its documentation comment.
    pub(crate) note: String,
    pub(crate) class: String,
    pub(crate) package: String,
    /// Their erased types.
    pub(crate) parameters: Vec<String>,
    /// In percent.
    pub(crate) required: f64,
    /// The oldest Java that its container is written for.
    pub(crate) java: u32,
    pub(crate) fork: bool,
    /// The class of its reference inputs.
    pub(crate) factory: Option<String>,
    /// Its own method, then the included ones.
    pub(crate) spans: Vec<Span>,
    /// Why it cannot be examined on this machine.
    pub(crate) obstacle: Option<String>,
}

/// A method whose lines count.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Span {
    /// Its place among the project's sources.
    pub(crate) file: usize,
    pub(crate) name: String,
    pub(crate) lines: RangeInclusive<u32>,
}

impl Span {
    pub(super) fn of(file: usize, method: &Part) -> Self {
        Self {
            file,
            name: method.name.clone(),
            lines: method.lines.clone(),
        }
    }
}

impl Snippet {
    /// With what the source alone tells, which is all for a container that no JDK here compiles.
    pub(super) fn outlined(
        file: usize,
        source: &Source,
        method: &Part,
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
            spans: vec![Span::of(file, method)],
            obstacle: None,
        }
    }

    pub(crate) fn method(&self) -> &Span {
        &self.spans[0]
    }
}
