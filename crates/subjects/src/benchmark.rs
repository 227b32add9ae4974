//! The classes that a contest is about.

use std::hash::Hash;
use std::sync::Arc;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use tiltyard_files::{Error, excerpt, nearest};
use tiltyard_jvm::ClassUnderTest;
use tiltyard_results::metrics::{Direction, FaultRecord};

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
    /// Its real fault, if it has one. The other fields describe the fixed version.
    #[serde(default)]
    pub fault: Option<Arc<Fault>>,
    /// The time zone of its tools and tests, if that is not UTC.
    #[serde(default)]
    pub time_zone: Option<String>,
    /// The jar that `bin` was unpacked from. Tools get the folder, and tests run on the jar.
    pub jar: Option<Utf8PathBuf>,
    /// The folder of its developers' tests, which no tool gets to see.
    pub developer_tests: Option<Utf8PathBuf>,
}

/// A real fault: the version of a subject before a fix.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// What the results say of it.
    pub record: FaultRecord,
    /// The faulty version's class path. If it is whole, it begins with the version's own classes.
    pub classpath: Vec<Utf8PathBuf>,
    /// `None` if the class path holds only what differs from the fixed version.
    pub whole: Option<Folders>,
    /// The bug as a user would report it, for the tools that are to reproduce it.
    pub description: String,
    /// What else would give the fix away, such as the history.
    pub hidden: Vec<Utf8PathBuf>,
}

/// A version of a subject, as tools get it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folders {
    /// Its sources.
    pub src: Utf8PathBuf,
    /// Its classes.
    pub bin: Utf8PathBuf,
}

impl Fault {
    /// A fault that is known only by some class path entries. `None` if there are none.
    pub fn of_entries(name: &str, classpath: Vec<Utf8PathBuf>) -> Option<Self> {
        let record = FaultRecord {
            name: name.into(),
            ..FaultRecord::default()
        };
        let fault = Self {
            record,
            classpath,
            ..Self::default()
        };
        (!fault.classpath.is_empty()).then_some(fault)
    }

    /// The faulty version, if that is the one which the tools see.
    pub fn shown(&self) -> Option<&Folders> {
        let is_shown = self.record.direction == Direction::Reproduce;
        self.whole.as_ref().filter(|_| is_shown)
    }
}

impl Benchmark {
    /// The class as it is measured.
    pub fn class_under_test(&self) -> ClassUnderTest {
        let mut classpath = self.full_classpath();
        if let Some(jar) = &self.jar {
            classpath[0].clone_from(jar);
        }
        let mut class = ClassUnderTest::new(&self.class, classpath);
        class.time_zone.clone_from(&self.time_zone);
        if let Some(fault) = &self.fault {
            class.faulty.clone_from(&fault.classpath);
            class.is_faulty_whole = fault.whole.is_some();
            class.is_reproduction = fault.shown().is_some();
        }
        class
    }

    /// The class path with `bin` first. Lists often leave `bin` out, and some tools look nowhere else.
    pub fn full_classpath(&self) -> Vec<Utf8PathBuf> {
        let others = self.classpath.iter().filter(|entry| **entry != self.bin);
        [&self.bin].into_iter().chain(others).cloned().collect()
    }

    /// Whether the two are classes of the same code, so that one process of a tool can have both.
    pub fn has_subject_of(&self, other: &Self) -> bool {
        self.subject_key() == other.subject_key()
    }

    /// What the classes of one process of a tool must have in common.
    pub fn subject_key(&self) -> impl Eq + Hash + use<'_> {
        // A process is kept from one fault's files, and gets one description.
        let whole = self.fault.as_ref().filter(|fault| fault.whole.is_some());
        let fault = whole.map(|fault| &fault.record.name);
        (
            &self.src,
            &self.bin,
            &self.classpath,
            &self.time_zone,
            fault,
        )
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
