//! Who belongs to a tree, cheaply enough to ask many times a second.

use std::collections::{HashMap, HashSet};

use crate::proc::{self, Entry};

#[derive(Debug, Default)]
pub(crate) struct Census {
    /// The processes that adopt the tree's orphans, and are no part of it.
    roots: Vec<i32>,
    /// By id and start time. They stay members if their keeper is killed.
    members: HashSet<(i32, u64)>,
    /// By id and inode. Nobody joins a tree later, so these are never read again.
    outsiders: HashSet<(i32, u64)>,
}

impl Census {
    pub(crate) fn below(roots: Vec<i32>) -> Self {
        Self {
            roots,
            ..Self::default()
        }
    }

    pub(crate) fn take(&mut self) -> Vec<Entry> {
        let mut children: HashMap<i32, Vec<(Entry, u64)>> = HashMap::new();
        let (mut members, mut outsiders) = (Vec::new(), HashSet::new());
        proc::each(|listed| {
            if self.roots.contains(&listed.pid) {
            } else if self.outsiders.contains(&(listed.pid, listed.inode)) {
                outsiders.insert((listed.pid, listed.inode));
            } else if let Some(entry) = listed.read() {
                if self.members.contains(&(entry.pid, entry.started)) {
                    members.push(entry);
                } else {
                    children
                        .entry(entry.parent)
                        .or_default()
                        .push((entry, listed.inode));
                }
            }
        });
        let mut descend = |mut parents: Vec<i32>| {
            let mut found = Vec::new();
            while let Some(parent) = parents.pop() {
                for child in children.remove(&parent).unwrap_or_default() {
                    parents.push(child.0.pid);
                    found.push(child);
                }
            }
            found
        };
        let inside = members
            .iter()
            .map(|entry| entry.pid)
            .chain(self.roots.clone());
        members.extend(
            descend(inside.collect())
                .into_iter()
                .map(|(entry, _)| entry),
        );
        // One whose parent ended while we were reading stays undecided until the next time.
        let outside = outsiders.iter().map(|&(pid, _)| pid).chain([0]);
        let strangers = descend(outside.collect()).into_iter();
        outsiders.extend(strangers.map(|(entry, inode)| (entry.pid, inode)));

        self.outsiders = outsiders;
        self.members = members
            .iter()
            .map(|entry| (entry.pid, entry.started))
            .collect();
        members
    }
}
