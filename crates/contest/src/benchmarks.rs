//! The classes that a contest is about, read from JUGE's `benchmarks.list`.

mod entries;
mod error;
mod syntax;
#[cfg(test)]
mod tests;
mod text;

use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use self::entries::{is_class, is_safe_id};
pub use self::error::{Error, Problem};
pub(crate) use self::error::{excerpt, nearest};
pub(crate) use self::text::read as read_text;

/// One class under test, and the code that it belongs to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Benchmark {
    /// The name in transcripts; safe as part of a folder name.
    pub id: String,
    /// The binary name of the class, such as `com.example.Stack`.
    pub class: String,
    /// The absolute path of the subject's sources.
    pub src: Utf8PathBuf,
    /// The absolute path of the subject's compiled classes.
    pub bin: Utf8PathBuf,
    /// Absolute paths, as listed: `bin` is among them only if the list says so.
    pub classpath: Vec<Utf8PathBuf>,
    /// The class path of the version before a fix, if there is one. No tool gets to see it.
    pub faulty: Vec<Utf8PathBuf>,
    /// The jar that `bin` was unpacked from. Tools get the folder, and tests run on the jar.
    pub(crate) jar: Option<Utf8PathBuf>,
    /// The folder of its developers' tests, which no tool gets to see either.
    pub(crate) own_tests: Option<Utf8PathBuf>,
}

/// The benchmarks of one list: at least one, each with an id of its own.
#[derive(Debug, Clone)]
pub struct Benchmarks {
    file: Utf8PathBuf,
    benchmarks: Vec<Benchmark>,
}

impl Benchmark {
    pub(crate) fn subject(&self) -> tiltyard_jvm::ClassUnderTest {
        let mut classpath = self.full_classpath();
        for entry in classpath.iter_mut().filter(|entry| **entry == self.bin) {
            entry.clone_from(self.jar.as_ref().unwrap_or(&self.bin));
        }
        let mut subject = tiltyard_jvm::ClassUnderTest::new(&self.class, classpath);
        subject.faulty.clone_from(&self.faulty);
        subject
    }

    /// As a tool gets it.
    pub(crate) fn for_tool(&self) -> tiltyard_driver::Subject {
        let mut subject =
            tiltyard_driver::Subject::new(&self.class, &self.src, &self.bin, &self.classpath);
        subject.hidden = self.faulty.iter().chain(&self.own_tests).cloned().collect();
        subject
    }

    /// The class path with `bin` first. Lists often leave `bin` out, and some tools look nowhere else.
    pub(crate) fn full_classpath(&self) -> Vec<Utf8PathBuf> {
        self.for_tool().classpath
    }
}

impl Benchmarks {
    pub(crate) fn new(file: &Utf8Path, benchmarks: Vec<Benchmark>) -> Self {
        Self {
            file: file.to_owned(),
            benchmarks,
        }
    }

    /// Reads a list. Paths under `/var/benchmarks` move to `root`, if there is one.
    ///
    /// The paths need not exist, so that one missing subject does not block the others.
    pub fn read(file: &Utf8Path, root: Option<&Utf8Path>) -> Result<Self, Error> {
        let text = text::read(file)?;
        let absolute_file = absolute(file)?;
        let root = root.map(absolute).transpose()?;
        let places = entries::Places {
            base: absolute_file.parent().unwrap_or(&absolute_file),
            root: root.as_deref(),
        };
        let benchmarks = syntax::parse(&text)
            .and_then(|list| entries::expand(&text, &list, &places))
            .map_err(|fault| Error::Invalid {
                file: file.to_owned(),
                line: text::line_of(&text, fault.at),
                problem: fault.problem,
            })?;
        if benchmarks.is_empty() {
            return Err(Error::Empty {
                file: file.to_owned(),
            });
        }
        Ok(Self {
            file: file.to_owned(),
            benchmarks,
        })
    }

    pub(crate) fn file(&self) -> &Utf8Path {
        &self.file
    }

    /// The campaign file that they are from, unless it is a list.
    pub(crate) fn campaign(&self) -> Option<&Utf8Path> {
        crate::campaign::is_file(&self.file).then_some(&self.file)
    }

    /// The benchmarks in the order of the file.
    pub fn iter(&self) -> std::slice::Iter<'_, Benchmark> {
        self.benchmarks.iter()
    }

    /// How many benchmarks there are.
    #[expect(clippy::len_without_is_empty, reason = "an empty list is refused")]
    pub fn len(&self) -> usize {
        self.benchmarks.len()
    }

    /// The benchmark with exactly this id, or an error that suggests the nearest.
    pub fn get(&self, id: &str) -> Result<&Benchmark, Error> {
        self.iter()
            .find(|benchmark| benchmark.id == id)
            .ok_or_else(|| Error::Unknown {
                file: self.file.clone(),
                id: error::excerpt(id),
                nearest: error::nearest(id, self.iter().map(|known| known.id.as_str())).to_owned(),
            })
    }
}

impl<'a> IntoIterator for &'a Benchmarks {
    type Item = &'a Benchmark;
    type IntoIter = std::slice::Iter<'a, Benchmark>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

fn absolute(path: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    camino::absolute_utf8(path).map_err(|source| Error::Locate {
        path: path.to_owned(),
        source,
    })
}
