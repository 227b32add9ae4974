//! Finds the recent commits that may be fixes: those that change code and tests together.

use camino::Utf8Path;

use super::git::Repository;
use super::layout::is_for_tests;
use crate::Error;

/// A commit that changes more is a refactoring or a feature, and each class would be a benchmark.
pub const MOST_CLASSES: usize = 5;

/// The commits of a span of time.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct RecentFixes {
    /// The hashes of those that may be fixes, newest first.
    pub hashes: Vec<String>,
    /// How many others change code and tests, but more than [`MOST_CLASSES`] classes.
    pub too_large: usize,
}

impl Repository {
    /// The commits that lead to `HEAD`, and were both written and committed on `day` or later.
    /// `day` is written as `2025-03-31`. Merges are left out.
    pub fn fixes_since(&self, day: &str) -> Result<RecentFixes, Error> {
        // Git stops at the first older commit, and compares in this machine's time zone. So it is
        // asked for all the dates, which is quick, and then only for the changes of the recent ones.
        let failure = |said| {
            Error::Missing(format!(
                "git could not list the commits of {}. It said:\n{said}",
                self.dir
            ))
        };
        let dates = self
            .ask(["log", "--no-merges", "--format=%H %as %cs", "HEAD", "--"])?
            .map_err(failure)?;
        let mut found = RecentFixes::default();
        for line in dates.lines() {
            let mut fields = line.split(' ');
            let hash = fields.next().unwrap_or_default();
            if fields.all(|date| date >= day) {
                let arguments = [
                    "diff-tree",
                    "-r",
                    "-z",
                    "--no-commit-id",
                    "--name-status",
                    "--no-renames",
                    hash,
                ];
                found.consider(hash, &self.ask(arguments)?.map_err(failure)?);
            }
        }
        Ok(found)
    }
}

impl RecentFixes {
    /// `changes` has a status and a path for each file, with a NUL after each.
    fn consider(&mut self, hash: &str, changes: &str) {
        let mut classes = 0;
        let mut has_tests = false;
        let fields = Vec::from_iter(changes.split_terminator('\0'));
        for &[status, file] in fields.as_chunks().0 {
            let file = Utf8Path::new(file);
            if file.extension() != Some("java") || file.as_str().ends_with("-info.java") {
                continue;
            }
            match is_for_tests(&file.with_file_name("")) {
                true => has_tests |= status != "D",
                false => classes += usize::from(status == "M"),
            }
        }
        match classes {
            _ if !has_tests => {}
            0 => {}
            1..=MOST_CLASSES => self.hashes.push(hash.into()),
            _ => self.too_large += 1,
        }
    }
}
