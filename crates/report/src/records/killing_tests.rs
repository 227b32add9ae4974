//! The tests that kill a class's mutants, with their code from the runs' folders.

use std::collections::{BTreeMap, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{self as files, text};
use tiltyard_results::layout::TESTS;
use tiltyard_source::Methods;

const LARGEST_FILE: u64 = 8 << 20;
/// How many characters of a test are shown.
const LONGEST: usize = 4000;
/// How many superclasses are searched for a test.
const MOST_PARENTS: usize = 8;

/// Each test of each run once, however many mutants it kills.
#[derive(Default)]
pub(crate) struct KillingTests<'a> {
    /// Each with its run's number, and its name as `class#method`.
    pub(crate) names: Vec<(u32, String)>,
    /// By the run's folder and the name, the index into `names`.
    indexes: BTreeMap<&'a Utf8Path, HashMap<String, usize>>,
}

impl<'a> KillingTests<'a> {
    /// The index of a test in `names`.
    pub(crate) fn add(&mut self, dir: &'a Utf8Path, run: u32, test: &str) -> usize {
        let of_run = self.indexes.entry(dir).or_default();
        *of_run.entry(test.into()).or_insert_with(|| {
            self.names.push((run, test.into()));
            self.names.len() - 1
        })
    }

    /// The code of each, if it is found.
    pub(crate) fn code(&self) -> Vec<Option<String>> {
        let mut all = vec![None; self.names.len()];
        for (dir, tests) in &self.indexes {
            let files = java_files(dir);
            // The class that is to be searched next for each test, until it is found.
            let mut open = Vec::from_iter(tests.iter().filter_map(|(name, &index)| {
                let (class, method) = name.split_once('#')?;
                Some((class.to_owned(), method.split('(').next()?, index))
            }));
            for _ in 0..MOST_PARENTS {
                open.sort();
                let searched = std::mem::take(&mut open);
                for tests in searched.chunk_by(|a, b| a.0 == b.0) {
                    let class = &tests[0].0;
                    let source = read(&files, class).unwrap_or_default();
                    let methods = Methods::of(&source);
                    let simple = class.rsplit(['.', '$']).next().unwrap_or_default();
                    for &(_, method, index) in tests {
                        all[index] = methods.source(simple, method).map(shortened);
                        let parent = methods.parent(simple).filter(|_| all[index].is_none());
                        open.extend(parent.map(|parent| (parent.to_owned(), method, index)));
                    }
                }
            }
        }
        all
    }
}

/// No link is followed.
fn java_files(run: &Utf8Path) -> Vec<Utf8PathBuf> {
    let tests = run.join(TESTS);
    let is_real = tests.parent().is_some_and(files::is_real_dir);
    let listed = is_real.then(|| files::plain_files(&tests).ok()).flatten();
    let sources = listed
        .into_iter()
        .flatten()
        .filter(|file| file.extension() == Some("java"));
    sources.map(|file| tests.join(file)).collect()
}

/// The file in the class's package or, since tools often ignore those, the only one of its name.
fn read(files: &[Utf8PathBuf], class: &str) -> Option<String> {
    let path = class.split('$').next()?.replace('.', "/") + ".java";
    let only = |end: &str| match Vec::from_iter(files.iter().filter(|file| file.ends_with(end)))[..]
    {
        [file] => Some(file),
        _ => None,
    };
    let file = only(&path).or_else(|| only(path.rsplit('/').next()?))?;
    let bytes =
        (file.metadata().ok()?.len() <= LARGEST_FILE).then(|| std::fs::read(file).ok())??;
    Some(text::lossy(&bytes).into())
}

fn shortened(mut code: String) -> String {
    if let Some((end, _)) = code.char_indices().nth(LONGEST) {
        code.replace_range(end.., "…");
    }
    code
}

#[test]
fn an_inherited_test_is_found_and_a_link_is_not_followed() {
    let run = camino_tempfile::tempdir().unwrap();
    let tests = run.path().join(TESTS);
    std::fs::create_dir_all(&tests).unwrap();
    std::fs::write(tests.join("T.java"), "package p; class T extends Base {}").unwrap();
    std::fs::write(tests.join("Base.java"), "class Base { void a(int x) {} }").unwrap();
    std::fs::write(run.path().join("L.java"), "class L { void a() {} }").unwrap();
    std::os::unix::fs::symlink(run.path().join("L.java"), tests.join("L.java")).unwrap();
    let mut killing = KillingTests::default();
    let indexes =
        ["p.T#a(int)", "L#a", "p.T#a(int)", "p.T"].map(|test| killing.add(run.path(), 1, test));
    assert_eq!(indexes, [0, 1, 0, 2]);
    assert_eq!(
        killing.code(),
        [Some("void a(int x) {}".into()), None, None]
    );
}
