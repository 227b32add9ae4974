//! The classes that a contest is about.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use tiltyard_files::{Error, excerpt, nearest};
use tiltyard_jvm::ClassUnderTest;

/// One class under test, and the subject that it belongs to. All paths are absolute.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Benchmark {
    /// The name in transcripts; safe as part of a folder name.
    pub id: String,
    /// The binary name of the class, such as `com.example.Stack`.
    pub class: String,
    /// The folder of the subject's sources.
    pub src: Utf8PathBuf,
    /// The folder of the subject's compiled classes.
    pub bin: Utf8PathBuf,
    /// As listed: `bin` is among them only if the list says so.
    pub classpath: Vec<Utf8PathBuf>,
    /// The class path of the version before a fix, if there is one. No tool gets to see it.
    pub faulty: Vec<Utf8PathBuf>,
    /// The jar that `bin` was unpacked from. Tools get the folder, and tests run on the jar.
    pub jar: Option<Utf8PathBuf>,
    /// The folder of its developers' tests, which no tool gets to see either.
    pub developer_tests: Option<Utf8PathBuf>,
}

impl Benchmark {
    /// The class as it is measured.
    pub fn class_under_test(&self) -> ClassUnderTest {
        let mut classpath = self.full_classpath();
        if let Some(jar) = &self.jar {
            classpath[0].clone_from(jar);
        }
        let mut class = ClassUnderTest::new(&self.class, classpath);
        class.faulty.clone_from(&self.faulty);
        class
    }

    /// The class path with `bin` first. Lists often leave `bin` out, and some tools look nowhere else.
    pub fn full_classpath(&self) -> Vec<Utf8PathBuf> {
        let others = self.classpath.iter().filter(|entry| **entry != self.bin);
        [&self.bin].into_iter().chain(others).cloned().collect()
    }

    /// Whether the two are classes of the same code, so that one process of a tool can have both.
    pub fn has_subject_of(&self, other: &Self) -> bool {
        self.src == other.src && self.bin == other.bin && self.classpath == other.classpath
    }

    /// Fails if one of its paths is missing. A tool would stop at that, and be blamed for it.
    pub fn require_paths(&self) -> Result<(), Error> {
        let mut paths = [&self.src, &self.bin].into_iter().chain(&self.classpath);
        let Some(missing) = paths.find(|path| !path.exists()) else {
            return Ok(());
        };
        let fix = "mend the list, or pass --benchmarks-root";
        let problem = format!(
            "benchmark {} needs it, and it does not exist; {fix}",
            self.id
        );
        Err(Error::input(missing, problem))
    }
}

/// The benchmarks of one file, each with an id of its own.
#[derive(Debug, Clone)]
pub struct Benchmarks {
    /// The list or the campaign file that names them.
    pub file: Utf8PathBuf,
    /// In the order of the file.
    pub all: Vec<Benchmark>,
}

impl Benchmarks {
    /// The benchmark with exactly this id, or an error that suggests the nearest.
    pub fn get(&self, id: &str) -> Result<&Benchmark, Error> {
        self.all.iter().find(|it| it.id == id).ok_or_else(|| {
            let nearest = nearest(id, self.all.iter().map(|it| it.id.as_str()));
            let id = excerpt(id);
            let problem = format!("it has no benchmark `{id}`; the nearest is `{nearest}`");
            Error::input(&self.file, problem)
        })
    }
}

/// Whether a text is the binary name of a Java class, and not the name of its file.
pub fn is_class(name: &str) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| !c.is_numeric())
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    name.split('.').all(is_identifier) && !name.ends_with(".java") && !name.ends_with(".class")
}
