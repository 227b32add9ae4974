//! Which of a project's files refer to which, judged by the names in them.

use std::collections::{BTreeSet, HashMap};

use super::layout::{SOURCES, in_folder};
use crate::source::{JavaFile, Mentions};

/// Files are given by their indices among the project's sources.
pub(super) struct References {
    /// The files that declare a top-level type of each simple name.
    declarers: HashMap<String, Vec<usize>>,
    /// For each file, the files that it refers to directly.
    named: Vec<BTreeSet<usize>>,
}

impl References {
    pub(super) fn of(sources: &[JavaFile]) -> Self {
        let mut references = Self {
            declarers: HashMap::new(),
            named: Vec::new(),
        };
        for (file, source) in in_folder(sources, SOURCES) {
            for declaration in source
                .types
                .iter()
                .filter(|declaration| declaration.owner.is_none())
            {
                let declarers = references.declarers.entry(declaration.name.clone());
                declarers.or_default().push(file);
            }
        }
        references.named = Vec::from_iter(sources.iter().map(|source| {
            let mut mentions = Mentions::default();
            source.mention(&[], &mut mentions);
            references.files(&mentions).collect()
        }));
        references
    }

    /// The files of the snippets' folder whose types are among the mentions.
    pub(super) fn files(&self, mentions: &Mentions<'_>) -> impl Iterator<Item = usize> {
        let words = mentions.words.iter();
        let declarers = words.filter_map(|word| self.declarers.get(*word));
        declarers.flatten().copied()
    }

    /// A file, and all that it refers to directly or indirectly.
    pub(super) fn reachable(&self, file: usize) -> BTreeSet<usize> {
        let mut reached = BTreeSet::from([file]);
        let mut open = vec![file];
        while let Some(next) = open.pop() {
            let named = self.named[next].iter();
            open.extend(named.filter(|&&other| reached.insert(other)));
        }
        reached
    }
}
