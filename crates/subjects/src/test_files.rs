//! The files of an existing suite: choosing some, with the helpers and the folder that they need.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, plain_files};
use tiltyard_results::layout::JUGE_DUMMY_TEST;
use tiltyard_source::JavaTokens;

use crate::Error;

/// Java files, by their paths within a suite.
pub type JavaSources = BTreeMap<Utf8PathBuf, Vec<u8>>;

/// The Java files below a folder. No link is followed.
pub fn sources(dir: &Utf8Path) -> Result<JavaSources, Error> {
    // This refuses a suite too large to measure, before that is read into memory.
    tiltyard_jvm::Suite::new(dir).bytes()?;
    let is_source = |path: &Utf8PathBuf| {
        path.extension() == Some("java") && path.file_name() != Some(JUGE_DUMMY_TEST)
    };
    let read =
        |path: Utf8PathBuf| Ok((path.clone(), fs::read(dir.join(&path)).at(dir.join(path))?));
    let paths = plain_files(dir)?;
    paths.into_iter().filter(is_source).map(read).collect()
}

/// The files whose names without `.java` are `wanted`, with those that they name in turn.
pub fn select(mut all: JavaSources, wanted: impl Fn(&str) -> bool) -> JavaSources {
    let mut by_name: HashMap<String, Vec<Utf8PathBuf>> = HashMap::new();
    for path in all.keys() {
        by_name
            .entry(stem(path).into())
            .or_default()
            .push(path.clone());
    }
    let matching = by_name.extract_if(|name, _| wanted(name));
    let mut open = Vec::from_iter(matching.flat_map(|(_, paths)| paths));
    let mut chosen = JavaSources::new();
    while let Some((path, bytes)) = open.pop().and_then(|path| all.remove_entry(&path)) {
        let text = String::from_utf8_lossy(&bytes);
        open.extend(
            words(&text)
                .filter_map(|word| by_name.remove(word))
                .flatten(),
        );
        chosen.insert(path, bytes);
    }
    chosen
}

/// Whether a file has this word, in its code or anywhere else.
pub fn mentions(source: &[u8], word: &str) -> bool {
    words(&String::from_utf8_lossy(source)).any(|it| it == word)
}

/// By a type's simple name, the files that extend or implement it.
pub(crate) struct Heirs<'a>(HashMap<String, Vec<&'a str>>);

impl<'a> Heirs<'a> {
    pub(crate) fn of(all: &'a JavaSources) -> Self {
        let mut heirs: HashMap<String, Vec<&str>> = HashMap::new();
        for (path, bytes) in all {
            let text = String::from_utf8_lossy(bytes);
            let mut is_among_parents = false;
            for token in JavaTokens::of(&text) {
                match token {
                    "extends" | "implements" => is_among_parents = true,
                    "{" | "<" | ">" => is_among_parents = false,
                    parent if is_among_parents => {
                        heirs.entry(parent.into()).or_default().push(stem(path))
                    }
                    _ => {}
                }
            }
        }
        Self(heirs)
    }

    /// These `names` of files, and the names of all the files that inherit their tests.
    pub(crate) fn with(&self, mut names: BTreeSet<String>) -> BTreeSet<String> {
        let mut open = Vec::from_iter(names.iter().cloned());
        while let Some(parent) = open.pop() {
            let heirs = self
                .0
                .get(&parent)
                .into_iter()
                .flatten()
                .map(|it| it.to_string());
            open.extend(heirs.filter(|heir| names.insert(heir.clone())));
        }
        names
    }
}

/// Fills the working directory `to` with what tests would find in the folder of a Maven project.
pub fn copy_project(project: &Utf8Path, to: &Utf8Path) -> Result<(), Error> {
    fs::create_dir_all(to.join("target")).at(to)?;
    for part in ["pom.xml", "src"] {
        tiltyard_files::copy(&project.join(part), &to.join(part))?;
    }
    Ok(())
}

/// A file's name without `.java`.
pub fn stem(path: &Utf8Path) -> &str {
    path.file_stem().unwrap_or_default()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$')
}

#[cfg(test)]
mod tests {
    fn suite() -> super::JavaSources {
        let files = [
            ("a/StackTest.java", "class StackTest extends Base {}"),
            (
                "a/QueueTest.java",
                "public class QueueTest extends b.Base { Other o; }",
            ),
            ("a/DequeTest.java", "class DequeTest extends QueueTest {}"),
            ("b/Base.java", "class Base { Deep d; }"),
            ("b/Deep.java", "class Deep { Base b; }"),
            ("b/Other.java", "class Other {}"),
        ];
        files.map(|(path, text)| (path.into(), text.into())).into()
    }

    #[test]
    fn a_chosen_test_brings_its_helpers_and_theirs() {
        let chosen = super::select(suite(), |name| name == "StackTest");
        assert_eq!(
            Vec::from_iter(chosen.into_keys()),
            ["a/StackTest.java", "b/Base.java", "b/Deep.java"]
        );
    }

    #[test]
    fn a_base_class_brings_its_heirs_and_theirs() {
        let names = super::Heirs::of(&suite()).with(["Base".into()].into());
        assert_eq!(
            Vec::from_iter(names),
            ["Base", "DequeTest", "QueueTest", "StackTest"]
        );
    }
}
