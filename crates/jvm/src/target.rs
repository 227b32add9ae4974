//! A class under test, with its mutants and instrumented copies, made once for all its suites.

use std::collections::HashSet;
use std::sync::OnceLock;

use base64::Engine as _;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::{Value, json};
use tiltyard_files::At;
use tiltyard_files::DiskCache;
use tiltyard_jdk::cache;
use tiltyard_jdk::write_file;
use tiltyard_results::metrics::MutationSite;

use crate::class_path::class_file;
use crate::context::Context;
use crate::probe_hits::ProbeHits;
use crate::stamp::Stamp;
use crate::{Coverage, Error, digest, randomness};

/// For the instrumented copies of all classes; a class takes about eight times its own size.
const CACHE_BYTES: u64 = 256 << 20;

/// A class under test, with its class path.
#[derive(Debug, Clone)]
pub struct ClassUnderTest {
    /// The class's binary name.
    pub class: String,
    /// More classes, which are covered and mutated in the same runs of the tests.
    pub others: Vec<String>,
    /// Folders and jars, among them the class's own.
    pub classpath: Vec<Utf8PathBuf>,
    /// The version before a fix, if there is one.
    pub faulty: Vec<Utf8PathBuf>,
    /// Whether `faulty` takes the place of `classpath`. Otherwise what it lacks is taken from there.
    pub is_faulty_whole: bool,
    /// Whether the tests were written for the faulty version, and not for this one.
    pub is_reproduction: bool,
    /// The time zone of its tests, if that is not UTC.
    pub time_zone: Option<String>,
}

impl ClassUnderTest {
    /// A class on a class path.
    pub fn new(class: impl Into<String>, classpath: Vec<Utf8PathBuf>) -> Self {
        Self {
            class: class.into(),
            others: Vec::new(),
            classpath,
            faulty: Vec::new(),
            is_faulty_whole: false,
            is_reproduction: false,
            time_zone: None,
        }
    }

    /// The option that gives a JVM its time zone, if that is not UTC.
    pub(crate) fn time_zone_option(&self) -> Option<String> {
        let zone = self.time_zone.as_ref()?;
        Some(format!("-Duser.timezone={zone}"))
    }

    /// The class, and then the others.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        [&self.class]
            .into_iter()
            .chain(&self.others)
            .map(String::as_str)
    }
}

/// One change that PIT makes to a class.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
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
    /// How PIT identifies it.
    pub site: MutationSite,
    /// The index of its class, or of the one that this is nested in, in [`ClassUnderTest::all`].
    pub(crate) owner: usize,
    /// Whether [`ClassVersion::Schema`] has it.
    pub(crate) switchable: bool,
}

/// A class under test that is ready for suites to be measured against it.
#[derive(Debug)]
pub struct Target {
    pub(crate) subject: ClassUnderTest,
    /// A hash of the subject's content and of all that decides its mutants.
    pub(crate) key: String,
    pub(crate) stamp: Stamp,
    indirect: OnceLock<Vec<Utf8PathBuf>>,
    prepared: Prepared,
}

#[derive(Debug, Deserialize)]
struct Prepared {
    classes: Vec<ClassFiles>,
    mutants: Vec<Mutant>,
    missing: Vec<String>,
}

/// The class files of one class, in Base64; see [`ClassVersion`].
#[derive(Debug, Deserialize)]
struct ClassFiles {
    name: String,
    /// See [`Mutant::owner`].
    #[serde(default)]
    owner: usize,
    original: String,
    coverage: String,
    reach: String,
    schema: String,
}

/// Which bytes stand for the class under test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ClassVersion {
    /// The subject's own file, with nothing of ours in its way.
    Untouched,
    /// The original bytes, loaded the way that a mutant is.
    Original,
    Coverage,
    /// Reports the mutants whose instructions run.
    Reach,
    /// Like `Reach`, with all mutants compiled in, to be switched on one at a time.
    Schema,
    /// The mutant with this index, as PIT makes it.
    Mutant(usize),
}

impl Target {
    pub(crate) fn prepare(context: &Context, subject: &ClassUnderTest) -> Result<Self, Error> {
        Self::check_and_instrument(context, subject).map_err(|error| match error {
            Error::Measuring(reason) => Error::Unmeasurable {
                class: subject.class.clone(),
                reason,
            },
            other => other,
        })
    }

    /// Any classes of a subject, without mutants and with only [`ClassVersion::Coverage`].
    pub(crate) fn for_coverage(
        context: &Context,
        subject: &ClassUnderTest,
        classes: &[String],
    ) -> Result<Self, Error> {
        let request = json!({ "classes": classes, "classpath": subject.classpath });
        Ok(Self {
            subject: subject.clone(),
            key: String::new(),
            stamp: Stamp::of(&subject.classpath),
            indirect: OnceLock::new(),
            prepared: context.analyse("instrument", &request)?,
        })
    }

    fn check_and_instrument(context: &Context, given: &ClassUnderTest) -> Result<Self, Error> {
        let subject = ClassUnderTest {
            classpath: absolute_entries(&given.classpath)?,
            faulty: absolute_entries(&given.faulty)?,
            ..given.clone()
        };
        let file = class_file(&subject.class);
        if !subject.faulty.is_empty() && context.locate(&subject.faulty, &file)?.is_empty() {
            return Err(Error::Measuring(
                "it is not on the `faulty` class path; name the version before the fix".into(),
            ));
        }
        let stamp = Stamp::of(subject.classpath.iter().chain(&subject.faulty));
        let settings = &context.settings;
        let mut request = json!({
            "names": Vec::from_iter(subject.all()),
            "java": context.jdk.feature(),
            "nested": settings.nested,
            "mutate": !settings.skip_mutation,
            "operators": settings.operators,
            "sample": settings.mutant_sample,
        });
        let entries = subject.classpath.iter();
        let content = entries.map(|entry| context.digests.of(entry, true));
        let content = content.collect::<Result<Vec<_>, _>>()?;
        let key = json!([request, content, context.toolkit.dir().file_name()]);
        let key = digest::of_bytes(key.to_string());
        request["classpath"] = json!(pit_classpath(context, &subject));

        let disk_cache = DiskCache {
            dir: cache::root()?.join("classes"),
            most_bytes: CACHE_BYTES,
        };
        let cached = disk_cache.get(&key);
        let prepared = match cached.and_then(|text| serde_json::from_str(&text).ok()) {
            Some(prepared) => prepared,
            None => {
                let reply: Value = context.analyse("prepare", &request)?;
                // A cache that cannot be written costs only time.
                let _ = disk_cache.put(&key, &reply.to_string());
                serde_json::from_value(reply).at(&disk_cache.dir)?
            }
        };
        Ok(Self {
            subject,
            key,
            stamp,
            indirect: OnceLock::new(),
            prepared,
        })
    }

    /// The mutants, which depend on the class and the settings alone, in the order of its lines.
    pub fn mutants(&self) -> &[Mutant] {
        &self.prepared.mutants
    }

    /// Checks an index into [`Self::mutants`] that a caller gave.
    pub(crate) fn check_index(&self, index: usize) -> Result<(), Error> {
        let missing = || Error::Measuring(format!("there is no mutant with index {index}"));
        self.mutants().get(index).map(drop).ok_or_else(missing)
    }

    /// A sentence for each class that is missing from the class path, and that only code called by
    /// the class under test needs. Such a dependency may be optional, so it is no error.
    pub fn missing(&self) -> &[String] {
        &self.prepared.missing
    }

    /// What the subject's class path leads to without naming it.
    pub(crate) fn indirect(&self) -> &[Utf8PathBuf] {
        let find = || crate::indirect_entries(&self.subject.classpath);
        self.indirect.get_or_init(find)
    }

    /// The class under test, then the nested classes that are measured with it.
    pub(crate) fn classes(&self) -> impl Iterator<Item = &str> {
        self.prepared
            .classes
            .iter()
            .map(|class| class.name.as_str())
    }

    /// Writes the class files of a version into a folder for the class path.
    pub(crate) fn install(
        &self,
        context: &Context,
        version: ClassVersion,
        dir: &Utf8Path,
    ) -> Result<(), Error> {
        for (class, bytes) in self.files(context, version)? {
            write_file(&dir.join(class_file(class)), bytes)?;
        }
        Ok(())
    }

    /// The class files of a version, each with its class's name.
    pub(crate) fn files(
        &self,
        context: &Context,
        version: ClassVersion,
    ) -> Result<Vec<(&str, Vec<u8>)>, Error> {
        let copy: fn(&ClassFiles) -> &str = match version {
            ClassVersion::Untouched => return Ok(Vec::new()),
            ClassVersion::Original => |class| &class.original,
            ClassVersion::Coverage => |class| &class.coverage,
            ClassVersion::Reach => |class| &class.reach,
            ClassVersion::Schema => |class| &class.schema,
            ClassVersion::Mutant(mutant) => return self.mutate(context, mutant),
        };
        let classes = self.prepared.classes.iter();
        classes
            .map(|class| Ok((class.name.as_str(), decode(copy(class))?)))
            .collect()
    }

    fn mutate(&self, context: &Context, mutant: usize) -> Result<Vec<(&str, Vec<u8>)>, Error> {
        let site = &self.prepared.mutants[mutant].site;
        let request = json!({
            "classpath": pit_classpath(context, &self.subject),
            "java": context.jdk.feature(),
            "operators": context.settings.operators,
            "site": site,
        });
        let bytes = decode(&context.analyse::<String>("mutate", &request)?)?;
        Ok(vec![(&site.class, bytes)])
    }

    /// The probe that fires whenever any of the class's code runs, in the versions that report reach.
    pub(crate) fn control_probe(&self) -> usize {
        self.prepared.mutants.len()
    }

    /// JaCoCo's counters for one of [`ClassUnderTest::all`], given the probes of
    /// [`ClassVersion::Coverage`] that were set.
    pub(crate) fn count(
        &self,
        context: &Context,
        owner: usize,
        hits: &ProbeHits,
    ) -> Result<Coverage, Error> {
        let classes = &self.prepared.classes;
        let own = classes.partition_point(|it| it.owner < owner)
            ..classes.partition_point(|it| it.owner <= owner);
        let request =
            json!({ "classes": self.originals()[own.clone()], "probes": hits.probes_of(own) });
        context.analyse("count", &request)
    }

    /// The indexes of those of [`ClassUnderTest::all`] that name a random generator or a clock.
    pub(crate) fn random_owners(&self) -> HashSet<usize> {
        let is_random = |class: &&ClassFiles| {
            let bytes = decode(&class.original).unwrap_or_default();
            randomness::is_named_in(&String::from_utf8_lossy(&bytes))
        };
        let classes = self.prepared.classes.iter();
        classes.filter(is_random).map(|class| class.owner).collect()
    }

    /// The original class files, in Base64.
    pub(crate) fn originals(&self) -> Vec<&String> {
        Vec::from_iter(self.prepared.classes.iter().map(|class| &class.original))
    }
}

fn absolute_entries(entries: &[Utf8PathBuf]) -> Result<Vec<Utf8PathBuf>, Error> {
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

/// The class path for PIT. On JDK 8 it includes the class library, which has classes that the
/// service's newer JDK lacks.
fn pit_classpath(context: &Context, subject: &ClassUnderTest) -> Vec<Utf8PathBuf> {
    [subject.classpath.clone(), context.jdk.platform()].concat()
}

fn decode(text: &str) -> Result<Vec<u8>, Error> {
    let bytes = base64::prelude::BASE64_STANDARD.decode(text);
    bytes.map_err(|cause| Error::Measuring(format!("a class file is garbled: {cause}")))
}
