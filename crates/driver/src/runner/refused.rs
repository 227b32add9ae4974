//! Finding the paths that a failed run was not allowed to read.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_supervisor::Access;
use tiltyard_supervisor::programs::{paths_in, script};

use crate::Tool;

const MOST_NAMED: usize = 5;
/// Each one is looked up on the disk.
const MOST_WORDS: usize = 2000;

/// The unreadable paths in the tool's last `messages`, or failing that in its scripts and links.
pub(crate) fn paths(tool: &Tool, access: &Access, messages: &str) -> Vec<Utf8PathBuf> {
    let named = |text: &str| {
        let words = text.lines().rev().flat_map(paths_in);
        let paths = words
            .filter(|word| word.as_str().contains('/'))
            .take(MOST_WORDS);
        Vec::from_iter(paths.map(|word| tool.dir.join(word.as_str().trim_end_matches('.'))))
    };
    let in_messages = unreadable(named(messages), tool, access);
    if !in_messages.is_empty() {
        return in_messages;
    }
    let programs = tool.named_programs().into_values();
    let scripts = programs
        .filter(|it| it.starts_with(&tool.dir))
        .filter_map(|it| script(&it));
    let mut suspects = tool.links();
    suspects.extend(scripts.flat_map(|script| named(&script)));
    unreadable(suspects, tool, access)
}

fn unreadable(paths: Vec<Utf8PathBuf>, tool: &Tool, access: &Access) -> Vec<Utf8PathBuf> {
    // Messages and scripts name these in passing, and nobody should mount them whole.
    let is_general = |path: &Utf8Path| {
        path.iter().count() <= 2 || path.starts_with("/dev") || tool.dir.starts_with(path)
    };
    let mut found = Vec::new();
    for path in paths.iter().flat_map(|path| path.canonicalize_utf8()) {
        if !is_general(&path) && !access.can_read(&path) && !found.contains(&path) {
            found.push(path);
        }
    }
    found.truncate(MOST_NAMED);
    found
}
