//! Leaving out the trials that were made before the source or the `params` changed.

use std::hash::Hash;

use foldhash::HashMap;

use crate::store::record::Record;

/// Keeps the records that follow the last change, and returns how many it has dropped.
pub(super) fn remove(records: &mut Vec<&Record<'_>>) -> usize {
    let before = records.len();
    keep_since_change(records, Record::program, Record::source_hash);
    keep_since_change(records, task_key, Record::params_hash);
    before - records.len()
}

fn task_key(record: &Record<'_>) -> String {
    let mut names = vec![record.text("strategy"), record.property()];
    names.extend(record.mutations());
    for field in record.extra_fields().into_iter().flatten() {
        names.extend([field, record.text(field)]);
    }
    record.program() + &names.join("\0")
}

/// In each group, finds the last record whose version is not the newest, and drops it and all
/// records before it.
fn keep_since_change<'r, 'a, K: Hash + Eq>(
    records: &mut Vec<&'r Record<'a>>,
    group: impl Fn(&'r Record<'a>) -> K,
    version: impl Fn(&'r Record<'a>) -> Option<&'r str>,
) {
    // Most stores have seen no change, and need no groups.
    let mut versions = records.iter().filter_map(|record| version(record));
    let first = versions.next();
    if versions.all(|other| Some(other) == first) {
        return;
    }
    // For each group its newest version, and whether the walk back has met another.
    let mut groups: HashMap<K, (Option<&str>, bool)> = HashMap::default();
    records.reverse();
    records.retain(|record| {
        let (newest, is_past) = groups.entry(group(record)).or_default();
        if let Some(own) = version(record) {
            *is_past |= *newest.get_or_insert(own) != own;
        }
        !*is_past
    });
    records.reverse();
}
