//! What entries mean: their keys and names checked, their paths resolved, a benchmark per class.

use std::collections::HashMap;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{excerpt, nearest};
use tiltyard_results::layout::{MAX_ID_BYTES, is_safe_id};

use super::problem::{LocatedProblem, MAX_EXPANDED_MIB, Problem, line_of};
use super::syntax::{KeyValues, ListEntry, Token};
use crate::{Benchmark, Fault, is_class};

const KEYS: [&str; 5] = ["src", "bin", "classes", "classpath", "faulty"];
const PUBLISHED_ROOT: &str = "/var/benchmarks";

/// The absolute folders that a list's paths are resolved against.
pub(super) struct PathResolver<'a> {
    pub(super) base: &'a Utf8Path,
    pub(super) root: Option<&'a Utf8Path>,
}

impl PathResolver<'_> {
    fn resolve<'a>(&self, token: &Token<'a>) -> Result<Utf8PathBuf, LocatedProblem<'a>> {
        if token.text.is_empty() {
            return Err(token.problem(Problem::EmptyPath));
        }
        let path = Utf8Path::new(&token.text);
        let resolved = match (self.root, path.strip_prefix(PUBLISHED_ROOT)) {
            (Some(root), Ok(below)) => root.join(below),
            _ => self.base.join(path),
        };
        // This drops `.` and trailing slashes. `..` stays, for it may follow a symbolic link.
        Ok(resolved.components().collect())
    }

    /// An upper bound on the memory that [`Self::resolve`] gives out for `token`.
    fn cost(&self, token: &Token<'_>) -> usize {
        let root = self.root.map_or(0, |root| root.as_str().len());
        size_of::<Utf8PathBuf>() + root.max(self.base.as_str().len()) + 1 + token.text.len()
    }
}

/// The benchmarks of `entries`, which were parsed from `text`.
pub(super) fn expand<'a>(
    text: &str,
    entries: &[ListEntry<'a>],
    resolver: &PathResolver<'_>,
) -> Result<Vec<Benchmark>, LocatedProblem<'a>> {
    let mut benchmarks = Vec::new();
    let mut taken = HashMap::new();
    let mut room = MAX_EXPANDED_MIB << 20;
    for entry in entries {
        let checked = CheckedEntry::check(text, entry)?;
        room = room
            .checked_sub(checked.cost(resolver))
            .ok_or_else(|| entry.id.problem(Problem::TooManyPaths))?;
        let src = resolver.resolve(checked.src)?;
        let bin = resolver.resolve(checked.bin)?;
        let resolve_all = |paths: &[Token<'a>]| -> Result<Vec<_>, _> {
            paths.iter().map(|path| resolver.resolve(path)).collect()
        };
        let classpath = resolve_all(checked.classpath)?;
        let fault = Fault::of_entries(&entry.id.text, resolve_all(checked.faulty)?).map(Arc::new);
        for (number, class) in (1..).zip(checked.classes) {
            let id = match checked.classes {
                [_] => entry.id.text.to_string(),
                _ => format!("{}-{number}", entry.id.text),
            };
            if let Some(first) = taken.insert(id.clone(), entry.id.at) {
                let first_line = line_of(text, first);
                return Err(entry.id.problem(Problem::DuplicateId { id, first_line }));
            }
            benchmarks.push(Benchmark {
                id,
                class: class.text.to_string(),
                src: src.clone(),
                bin: bin.clone(),
                classpath: classpath.clone(),
                fault: fault.clone(),
                ..Benchmark::default()
            });
        }
    }
    Ok(benchmarks)
}

/// The values of an entry that has the right keys and valid names.
struct CheckedEntry<'e, 'a> {
    src: &'e Token<'a>,
    bin: &'e Token<'a>,
    classes: &'e [Token<'a>],
    classpath: &'e [Token<'a>],
    faulty: &'e [Token<'a>],
}

impl<'e, 'a> CheckedEntry<'e, 'a> {
    fn check(text: &str, entry: &'e ListEntry<'a>) -> Result<Self, LocatedProblem<'a>> {
        let id = &entry.id;
        if !is_safe_id(&id.text) {
            return Err(id.problem(Problem::UnsafeId(excerpt(&id.text))));
        }
        let [src, bin, classes, classpath, faulty] = by_key(text, &entry.fields)?;
        let missing = |key, example| {
            let name = id.text.to_string();
            id.problem(Problem::MissingKey {
                id: name,
                key,
                example,
            })
        };
        let folder = |key, field: Option<&'e KeyValues<'a>>| {
            let field = field.ok_or_else(|| missing(key, "DIR"))?;
            match field.values.as_slice() {
                [only] => Ok(only),
                _ => Err(field.key.problem(Problem::NotOneFolder(key))),
            }
        };
        let src = folder("src", src)?;
        let bin = folder("bin", bin)?;
        let classes = classes.ok_or_else(|| missing("classes", "( com.example.Name )"))?;
        if classes.values.is_empty() {
            return Err(classes.key.problem(Problem::NoClasses(id.text.to_string())));
        }
        if let Some(wrong) = classes.values.iter().find(|name| !is_class(&name.text)) {
            return Err(wrong.problem(Problem::NotAClass(excerpt(&wrong.text))));
        }
        Ok(Self {
            src,
            bin,
            classes: &classes.values,
            classpath: classpath.map_or(&[], |field| &field.values),
            faulty: faulty.map_or(&[], |field| &field.values),
        })
    }

    fn cost(&self, resolver: &PathResolver<'_>) -> usize {
        let paths = [self.src, self.bin]
            .into_iter()
            .chain(self.classpath)
            .chain(self.faulty);
        paths
            .map(|path| resolver.cost(path))
            .fold(size_of::<Benchmark>() + MAX_ID_BYTES, usize::saturating_add)
            .saturating_mul(self.classes.len())
    }
}

/// The fields in the order of [`KEYS`].
fn by_key<'e, 'a>(
    text: &str,
    fields: &'e [KeyValues<'a>],
) -> Result<[Option<&'e KeyValues<'a>>; KEYS.len()], LocatedProblem<'a>> {
    let mut found = [None; KEYS.len()];
    for field in fields {
        let written = &field.key.text;
        let Some(index) = KEYS.iter().position(|k| k.eq_ignore_ascii_case(written)) else {
            return Err(field.key.problem(Problem::UnknownKey {
                key: excerpt(written),
                nearest: nearest(written, KEYS),
            }));
        };
        if let Some(first) = found[index].replace(field) {
            return Err(field.key.problem(Problem::DuplicateKey {
                key: KEYS[index],
                first_line: line_of(text, first.key.at),
            }));
        }
    }
    Ok(found)
}
