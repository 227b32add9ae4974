//! A class under test, with its mutants and instrumented copies, made once for all its suites.

use std::fs;

use base64::Engine as _;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::{Value, json};
use tiltyard_files::At;

use crate::shelf::Shelf;
use crate::stamp::Stamp;
use crate::{Coverage, Error, Measurer, cache, digest, repeat};

/// For the instrumented copies of all classes; a class takes about eight times its own size.
const CACHE_BYTES: u64 = 256 << 20;

/// A class and all that it needs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ClassUnderTest {
    /// The class's binary name.
    pub class: String,
    /// Folders and jars, among them the class's own.
    pub classpath: Vec<Utf8PathBuf>,
    /// The version before a fix, if there is one. What it lacks is taken from `classpath`.
    pub faulty: Vec<Utf8PathBuf>,
}

impl ClassUnderTest {
    /// A class on a class path.
    pub fn new(class: impl Into<String>, classpath: Vec<Utf8PathBuf>) -> Self {
        Self {
            class: class.into(),
            classpath,
            faulty: Vec::new(),
        }
    }
}

/// One change that PIT makes to a class.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Mutant {
    /// Its number among all the class's mutants, from 1, which sampling does not change.
    pub id: usize,
    /// The name of the method that it is in; in a nested class, as in `$Inner.run`.
    pub method: String,
    /// Its source line, or 0 without debug information.
    pub line: u32,
    /// PIT's name for the operator.
    pub operator: String,
    /// PIT's account of the change.
    pub description: String,
    site: Value,
    /// Whether [`Version::Schema`] has it.
    pub(crate) switchable: bool,
}

/// A subject that is ready for suites to be measured against it.
#[derive(Debug)]
pub struct Target {
    pub(crate) subject: ClassUnderTest,
    /// A hash of the subject's content and of all that decides its mutants.
    pub(crate) key: String,
    pub(crate) stamp: Stamp,
    made: Made,
}

#[derive(Debug, Deserialize)]
struct Made {
    classes: Vec<Copies>,
    mutants: Vec<Mutant>,
    missing: Vec<String>,
}

/// One class, in Base64.
#[derive(Debug, Deserialize)]
struct Copies {
    name: String,
    original: String,
    coverage: String,
    reach: String,
    schema: String,
}

/// Which bytes stand for the class under test. A mutant is given by its place in the list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version {
    /// The subject's own file, with nothing of ours in its way.
    Untouched,
    /// The same bytes, by the path that mutants take.
    Original,
    Coverage,
    /// Reports the mutants whose instructions run.
    Reach,
    /// The same, and has the mutants compiled in, to be switched on one at a time.
    Schema,
    /// As PIT makes it.
    Mutant(usize),
}

impl Target {
    pub(crate) fn prepare(measurer: &Measurer, subject: &ClassUnderTest) -> Result<Self, Error> {
        Self::admit(measurer, subject).map_err(|error| match error {
            Error::Measuring(reason) => Error::Unmeasurable {
                class: subject.class.clone(),
                reason,
            },
            other => other,
        })
    }

    /// Any classes of a subject, with no version but [`Version::Coverage`] and no mutants.
    pub(crate) fn watching(
        measurer: &Measurer,
        subject: &ClassUnderTest,
        classes: &[String],
    ) -> Result<Self, Error> {
        let request = json!({ "classes": classes, "classpath": subject.classpath });
        Ok(Self {
            subject: subject.clone(),
            key: String::new(),
            stamp: Stamp::of(&subject.classpath),
            made: measurer.analyse("instrument", &request)?,
        })
    }

    fn admit(measurer: &Measurer, given: &ClassUnderTest) -> Result<Self, Error> {
        let subject = ClassUnderTest {
            class: given.class.clone(),
            classpath: located(&given.classpath)?,
            faulty: located(&given.faulty)?,
        };
        if !subject.faulty.is_empty() {
            let file = subject.class.replace('.', "/") + ".class";
            if measurer.locate(&subject.faulty, &file)?.is_empty() {
                return Err(Error::Measuring(
                    "it is not on the `faulty` class path; name the version before the fix".into(),
                ));
            }
        }
        let stamp = Stamp::of(subject.classpath.iter().chain(&subject.faulty));
        let settings = measurer.settings();
        let mut request = json!({
            "name": subject.class,
            "java": measurer.jdk().feature(),
            "nested": settings.nested,
            "mutate": !settings.skip_mutation,
            "operators": settings.operators,
            "sample": settings.mutant_sample,
        });
        let content = subject
            .classpath
            .iter()
            .map(|entry| measurer.digests().of(entry, true));
        let content = content.collect::<Result<Vec<_>, _>>()?;
        let key = json!([request, content, measurer.toolkit().dir().file_name()]);
        let key = digest::of_bytes(key.to_string());
        request["classpath"] = json!(analysed(measurer, &subject));

        let shelf = Shelf {
            dir: cache::root()?.join("classes"),
            most_bytes: CACHE_BYTES,
        };
        let kept = shelf
            .get(&key)
            .and_then(|text| serde_json::from_str(&text).ok());
        let made = match kept {
            Some(made) => made,
            None => {
                let reply: Value = measurer.analyse("prepare", &request)?;
                // A cache that cannot be written costs only time.
                let _ = shelf.put(&key, &reply.to_string());
                serde_json::from_value(reply).at(&shelf.dir)?
            }
        };
        Ok(Self {
            subject,
            key,
            stamp,
            made,
        })
    }

    /// The mutants, which depend on the class and the settings alone, in the order of its lines.
    pub fn mutants(&self) -> &[Mutant] {
        &self.made.mutants
    }

    /// A place in [`Self::mutants`] that came from outside.
    pub(crate) fn place(&self, place: usize) -> Result<usize, Error> {
        let missing = || Error::Measuring(format!("there is no mutant in place {place}"));
        (self.made.mutants.get(place).map(|_| place)).ok_or_else(missing)
    }

    /// Classes that code which the class calls may need, and that its class path lacks, in words.
    /// They may be optional, so this is no refusal.
    pub fn missing(&self) -> &[String] {
        &self.made.missing
    }

    /// The class under test, then the nested classes that are measured with it.
    pub(crate) fn classes(&self) -> impl Iterator<Item = &str> {
        self.made.classes.iter().map(|class| class.name.as_str())
    }

    /// Writes the class files of a version into a folder for the class path.
    pub(crate) fn install(
        &self,
        measurer: &Measurer,
        version: Version,
        dir: &Utf8Path,
    ) -> Result<(), Error> {
        for (class, bytes) in self.files(measurer, version)? {
            let file = dir.join(class.replace('.', "/") + ".class");
            fs::create_dir_all(file.with_file_name("")).at(&file)?;
            fs::write(&file, bytes).at(&file)?;
        }
        Ok(())
    }

    /// The class files of a version, each with its class's name.
    pub(crate) fn files(
        &self,
        measurer: &Measurer,
        version: Version,
    ) -> Result<Vec<(&str, Vec<u8>)>, Error> {
        let copy: fn(&Copies) -> &str = match version {
            Version::Untouched => return Ok(Vec::new()),
            Version::Original => |class| &class.original,
            Version::Coverage => |class| &class.coverage,
            Version::Reach => |class| &class.reach,
            Version::Schema => |class| &class.schema,
            Version::Mutant(mutant) => return self.mutate(measurer, mutant),
        };
        let classes = self.made.classes.iter();
        classes
            .map(|class| Ok((class.name.as_str(), decode(copy(class))?)))
            .collect()
    }

    fn mutate(&self, measurer: &Measurer, mutant: usize) -> Result<Vec<(&str, Vec<u8>)>, Error> {
        let site = &self.made.mutants[mutant].site;
        let request = json!({
            "classpath": analysed(measurer, &self.subject),
            "java": measurer.jdk().feature(),
            "operators": measurer.settings().operators,
            "site": site,
        });
        let bytes = decode(&measurer.analyse::<String>("mutate", &request)?)?;
        Ok(vec![(site["type"].as_str().unwrap_or_default(), bytes)])
    }

    /// The probe that fires whenever any of the class's code runs, in the versions that report reach.
    pub(crate) fn control_probe(&self) -> usize {
        self.made.mutants.len()
    }

    /// JaCoCo's counters, given the probes of [`Version::Coverage`] that were set.
    pub(crate) fn count(&self, measurer: &Measurer, probes: &[usize]) -> Result<Coverage, Error> {
        let request = json!({ "classes": self.originals(), "probes": probes });
        measurer.analyse("count", &request)
    }

    /// Whether the class names a random generator or a clock.
    pub(crate) fn names_chance(&self) -> bool {
        let mut files = self.originals().into_iter().flat_map(|text| decode(text));
        files.any(|bytes| repeat::names_chance(&String::from_utf8_lossy(&bytes)))
    }

    /// In Base64.
    pub(crate) fn originals(&self) -> Vec<&String> {
        Vec::from_iter(self.made.classes.iter().map(|class| &class.original))
    }
}

fn located(entries: &[Utf8PathBuf]) -> Result<Vec<Utf8PathBuf>, Error> {
    let locate = |entry: &Utf8PathBuf| {
        if entry.exists() {
            return Ok(camino::absolute_utf8(entry).at(entry)?);
        }
        Err(Error::Measuring(format!(
            "its class path entry {entry} does not exist"
        )))
    };
    entries.iter().map(locate).collect()
}

/// With the class library of a JDK 8, which has classes that the analyser's JDK has lost.
fn analysed(measurer: &Measurer, subject: &ClassUnderTest) -> Vec<Utf8PathBuf> {
    [subject.classpath.clone(), measurer.jdk().platform()].concat()
}

fn decode(text: &str) -> Result<Vec<u8>, Error> {
    let bytes = base64::prelude::BASE64_STANDARD.decode(text);
    bytes.map_err(|cause| Error::Measuring(format!("a class file is garbled: {cause}")))
}
