//! Which files name which.

use std::collections::{BTreeSet, HashMap};

use super::layout::SOURCES;
use crate::source::{Mentions, Source};

/// Files are given by their places among the project's sources.
pub(super) struct Links {
    /// The files that declare a top-level type of each simple name.
    declarers: HashMap<String, Vec<usize>>,
    named: Vec<BTreeSet<usize>>,
}

impl Links {
    pub(super) fn of(sources: &[Source]) -> Self {
        let mut links = Self {
            declarers: HashMap::new(),
            named: Vec::new(),
        };
        for (file, source) in sources
            .iter()
            .enumerate()
            .filter(|(_, source)| source.path.starts_with(SOURCES))
        {
            for part in source.types.iter().filter(|part| part.owner.is_none()) {
                links
                    .declarers
                    .entry(part.name.clone())
                    .or_default()
                    .push(file);
            }
        }
        links.named = Vec::from_iter(sources.iter().map(|source| {
            let mut mentions = Mentions::default();
            source.mention(&[], &mut mentions);
            links.files(&mentions).collect()
        }));
        links
    }

    /// The files of the snippets' folder whose types are among the mentions.
    pub(super) fn files(&self, mentions: &Mentions<'_>) -> impl Iterator<Item = usize> {
        mentions
            .words
            .iter()
            .filter_map(|word| self.declarers.get(*word))
            .flatten()
            .copied()
    }

    /// A file, and all that it names at any remove.
    pub(super) fn reach(&self, file: usize) -> BTreeSet<usize> {
        let (mut reached, mut open) = (BTreeSet::from([file]), vec![file]);
        while let Some(next) = open.pop() {
            open.extend(
                self.named[next]
                    .iter()
                    .filter(|&&other| reached.insert(other)),
            );
        }
        reached
    }
}
