//! Listing the processes of a tree, cheaply enough to do it many times a second.

use std::collections::{HashMap, HashSet};

use crate::proc::{self, ProcessStat};

#[derive(Debug, Default)]
pub(crate) struct TreeMembers {
    /// The processes that adopt the tree's orphans, and are no part of it.
    roots: Vec<i32>,
    /// By id and start time. They stay members if their keeper is killed.
    members: HashSet<(i32, u64)>,
    /// By id and inode. No process joins a tree later, so these are never read again.
    outsiders: HashSet<(i32, u64)>,
}

impl TreeMembers {
    pub(crate) fn below(roots: Vec<i32>) -> Self {
        Self {
            roots,
            ..Self::default()
        }
    }

    pub(crate) fn list(&mut self) -> Vec<ProcessStat> {
        let mut children: HashMap<i32, Vec<(ProcessStat, u64)>> = HashMap::new();
        let mut members = Vec::new();
        let mut outsiders = HashSet::new();
        proc::each(|listed| {
            if self.roots.contains(&listed.pid) {
            } else if self.outsiders.contains(&(listed.pid, listed.inode)) {
                outsiders.insert((listed.pid, listed.inode));
            } else if let Some(entry) = listed.read() {
                if self.members.contains(&(entry.pid, entry.started)) {
                    members.push(entry);
                } else {
                    let siblings = children.entry(entry.parent).or_default();
                    siblings.push((entry, listed.inode));
                }
            }
        });
        let mut descendants = |mut parents: Vec<i32>| {
            let mut found = Vec::new();
            while let Some(parent) = parents.pop() {
                for child in children.remove(&parent).unwrap_or_default() {
                    parents.push(child.0.pid);
                    found.push(child);
                }
            }
            found
        };
        let inside = members.iter().map(|member| member.pid);
        let new_members = descendants(inside.chain(self.roots.clone()).collect());
        members.extend(new_members.into_iter().map(|(stat, _)| stat));
        // A process whose parent ended while we were reading stays undecided until the next time.
        let outside = outsiders.iter().map(|&(pid, _)| pid).chain([0]);
        let new_outsiders = descendants(outside.collect()).into_iter();
        outsiders.extend(new_outsiders.map(|(entry, inode)| (entry.pid, inode)));

        self.outsiders = outsiders;
        self.members = members.iter().map(|it| (it.pid, it.started)).collect();
        members
    }
}
