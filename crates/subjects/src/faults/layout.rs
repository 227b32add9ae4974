//! Where a revision has its sources and its tests, going by the files that a fix changes.

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{plain_files, text};
use tiltyard_source::outline;

use crate::test_files::stem;
use crate::{Error, is_project};

/// All paths start at the top of the repository.
pub(super) struct Layout {
    /// The folders in which the packages of the changed code begin.
    pub(super) sources: Vec<Utf8PathBuf>,
    /// The same for its tests.
    pub(super) tests: Utf8PathBuf,
    /// The changed files of code, each with the name of its class.
    pub(super) changed: Vec<(Utf8PathBuf, String)>,
    /// The names of the changed test files, without `.java`.
    pub(super) changed_tests: BTreeSet<String>,
}

/// What is known before the checkout is looked at.
pub(super) struct Changes<'a> {
    /// The files in which the two versions differ.
    pub(super) code: &'a [Utf8PathBuf],
    /// Those of the fix's commit or patch, among them its tests.
    pub(super) with_tests: &'a [Utf8PathBuf],
    pub(super) source_folder: Option<&'a Utf8Path>,
    pub(super) test_folder: Option<&'a Utf8Path>,
}

impl Layout {
    /// `top` is a checkout of the fixed version.
    pub(super) fn of(top: &Utf8Path, changes: &Changes<'_>) -> Result<Self, Error> {
        for named in changes.source_folder.iter().chain(&changes.test_folder) {
            if !top.join(named).is_dir() {
                let fix = "name it from the top of the repository";
                return Err(Error::Missing(format!(
                    "the fixed version has no folder {named}; {fix}"
                )));
            }
        }
        let is_test_root = |root: &Utf8Path| match (changes.source_folder, changes.test_folder) {
            (Some(sources), _) if sources == root => false,
            (_, Some(tests)) if tests == root => true,
            _ => is_for_tests(root),
        };
        let mut changed = Vec::new();
        let mut sources = BTreeSet::from_iter(changes.source_folder.map(Utf8Path::to_owned));
        for file in changes.code {
            let Some((root, class)) = locate(top, file).filter(|(root, _)| !is_test_root(root))
            else {
                continue;
            };
            if changes.source_folder.is_none_or(|named| named == root) {
                sources.insert(root);
                changed.push((file.clone(), class));
            }
        }
        let roots_of = |files: &[Utf8PathBuf]| {
            Vec::from_iter(files.iter().filter_map(|it| Some(locate(top, it)?.0)))
        };
        let mut test_roots = roots_of(changes.with_tests);
        test_roots.retain(|root| is_test_root(root));
        if sources.is_empty() || test_roots.is_empty() && changes.test_folder.is_none() {
            // The fix changes only resources, or no test. The folders nearest to it are taken.
            let mut all = roots_of(&plain_files(top)?);
            all.sort();
            let (of_tests, of_code): (Vec<_>, Vec<_>) =
                all.into_iter().partition(|root| is_test_root(root));
            if sources.is_empty() {
                sources.extend(nearest(&of_code, changes.code.iter()));
            }
            if test_roots.is_empty() {
                test_roots = of_tests;
            }
        }
        let tests = changes.test_folder.map(Utf8Path::to_owned);
        let tests = tests.or_else(|| nearest(&test_roots, sources.iter()));
        let Some(tests) = tests.filter(|_| !sources.is_empty()) else {
            let fix = "name their folders as `source_folder` and `test_folder`";
            return Err(Error::Missing(format!(
                "the Java sources or the tests of the fixed version were not found; {fix}"
            )));
        };
        let is_changed_test =
            |file: &&Utf8PathBuf| file.starts_with(&tests) && locate(top, file).is_some();
        let changed_tests = changes.with_tests.iter().filter(is_changed_test);
        Ok(Self {
            sources: sources.into_iter().collect(),
            changed_tests: changed_tests.map(|file| stem(file).into()).collect(),
            tests,
            changed,
        })
    }

    /// The innermost folder of the checkout `top` that has a build for all the sources and the tests.
    pub(super) fn project(&self, top: &Utf8Path) -> Option<Utf8PathBuf> {
        let holds_all = |dir: &&Utf8Path| self.sources.iter().all(|root| root.starts_with(dir));
        let mut around = self
            .tests
            .ancestors()
            .filter(holds_all)
            .map(|dir| within(top, dir));
        around.find(|dir| is_project(dir))
    }

    /// The folder in which the tests expect to run.
    pub(super) fn module_of_tests(&self, top: &Utf8Path) -> Utf8PathBuf {
        let mut around = self.tests.ancestors().map(|dir| within(top, dir));
        around.find(|dir| is_project(dir)).unwrap_or(top.into())
    }
}

/// Whether a path is among tests, as `src/test/java`, `tests` and `src/integrationTest` are.
pub(super) fn is_for_tests(path: &Utf8Path) -> bool {
    let is_test_word = |word: &str| {
        matches!(word, "tests" | "it" | "test" | "testFixtures")
            || word.ends_with("Test")
            || word.ends_with("Tests")
    };
    let is_main = format!("/{path}/").contains("/src/main/");
    !is_main && path.as_str().split(['/', '-', '_', '.']).any(is_test_word)
}

/// Unlike `join`, it adds no slash for the empty path.
pub(super) fn within(top: &Utf8Path, path: &Utf8Path) -> Utf8PathBuf {
    top.iter().chain(path).collect()
}

/// The folder in which a Java file's package begins, and the name of the class that it is named after.
fn locate(top: &Utf8Path, file: &Utf8Path) -> Option<(Utf8PathBuf, String)> {
    let bytes = (file.extension() == Some("java")).then(|| fs::read(top.join(file)).ok())??;
    let types = outline(&text::lossy(&bytes)).types;
    let is_own = |name: &&String| file.ends_with(format!("{}.java", name.replace('.', "/")));
    let class = types.iter().find(is_own)?;
    let root = file.ancestors().nth(class.split('.').count())?;
    Some((root.into(), class.clone()))
}

/// The root that shares the longest start with one of the `paths`; among those, the commonest.
/// `roots` has an entry for each file.
fn nearest<'p>(
    roots: &[Utf8PathBuf],
    paths: impl Iterator<Item = &'p Utf8PathBuf> + Clone,
) -> Option<Utf8PathBuf> {
    let shared = |root: &Utf8Path, path: &Utf8Path| {
        root.iter().zip(path).take_while(|(a, b)| a == b).count()
    };
    let rank = |same: &&[Utf8PathBuf]| {
        (
            paths.clone().map(|path| shared(&same[0], path)).max(),
            same.len(),
        )
    };
    Some(roots.chunk_by(|a, b| a == b).max_by_key(rank)?[0].clone())
}

#[test]
fn a_folder_is_for_tests_by_a_whole_word_outside_src_main() {
    for path in [
        "src/test/java",
        "tests",
        "a/src/integrationTest/java",
        "core-tests/src",
        "src/it",
    ] {
        assert!(is_for_tests(path.into()), "{path}");
    }
    for path in [
        "src/java",
        "contest/src",
        "test-utils/src/main/java",
        "src/main/java/p/test",
        "latest",
    ] {
        assert!(!is_for_tests(path.into()), "{path}");
    }
}
