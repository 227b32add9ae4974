//! Where a path really leads.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

/// `path` without links, as far as it exists.
pub(crate) fn real(path: &Utf8Path) -> Utf8PathBuf {
    let resolved = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize_utf8().ok()?.join(rest))
    });
    resolved.map_or(path.to_owned(), |path| path.components().collect())
}

/// All that must be there for an absolute path to lead where it does now.
#[derive(Default)]
pub(crate) struct ResolvedPath {
    /// Where the path leads, without links.
    pub(crate) end: Utf8PathBuf,
    /// The links on the way, each with its target.
    pub(crate) links: Vec<(Utf8PathBuf, Utf8PathBuf)>,
    /// The folders that `..` leads out of.
    pub(crate) detours: Vec<Utf8PathBuf>,
}

impl ResolvedPath {
    /// `None` if the path leads nowhere.
    pub(crate) fn of(path: &Utf8Path) -> Option<Self> {
        let mut resolved = Self::default();
        resolved.follow(path).map(|()| resolved)
    }

    fn follow(&mut self, path: &Utf8Path) -> Option<()> {
        for part in path.components() {
            if part == Utf8Component::ParentDir {
                self.detours.push(self.end.clone());
                self.end.pop();
            } else if part != Utf8Component::CurDir {
                self.end.push(part);
                if self.end.symlink_metadata().ok()?.is_symlink() {
                    let target = self.end.read_link_utf8().ok()?;
                    self.links.push((self.end.clone(), target.clone()));
                    if self.links.len() > MOST_LINKS {
                        return None;
                    }
                    self.end.pop();
                    self.follow(&target)?;
                }
            }
        }
        Some(())
    }
}

/// The user's home folder, without links.
pub(crate) fn home() -> Option<Utf8PathBuf> {
    let home = Utf8PathBuf::from(std::env::var("HOME").ok()?);
    home.canonicalize_utf8().ok()
}
