//! Our Java, built from the embedded sources into the cache on first use.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_files::At;

use crate::digest::Digests;
use crate::stamp::Stamp;
use crate::{Error, Jdk, cache, maven};

const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/java.rs"));
/// What `build.rs` made of `native/fork.rs`. It is empty for a processor that it was not written for.
const FORK_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libfork.so"));
const FORK_FILE: &str = "libfork.so";
const PROBES: &str = "probes";
const MODULES: [&str; 3] = ["runner", "services", "entrants"];

/// The built jars, with JUnit, JaCoCo and PIT, and a JDK that can run them all.
#[derive(Debug, Clone)]
pub struct Toolkit {
    dir: Utf8PathBuf,
    pub(crate) stamp: Stamp,
    pub(crate) host: Jdk,
    pub(crate) junit: Vec<Utf8PathBuf>,
    pub(crate) jupiter: Vec<Utf8PathBuf>,
    pub(crate) services: Vec<Utf8PathBuf>,
}

impl Toolkit {
    /// The name in [`Self::versions`] of the rules by which suites are run and counted. What was
    /// measured without it went by the first.
    pub const RULES: &str = "rules";
    /// Their revision, which goes up whenever the same suite may get other counts.
    pub const REVISION: &str = "2";

    /// Finds the toolkit in the cache, or calls `building` and builds it with Maven. PIT runs on
    /// `preferred` if that is new enough.
    pub fn obtain(preferred: Option<&Jdk>, building: impl FnOnce()) -> Result<Self, Error> {
        let modern = |feature| feature >= 11;
        let host = preferred
            .filter(|jdk| modern(jdk.feature()))
            .cloned()
            .or_else(|| Jdk::find(modern));
        let Some(host) = host else {
            return Err(if preferred.is_some() {
                Error::NoModernJdk
            } else {
                Error::NoJdk
            });
        };
        let root = cache::root()?;
        if let Some(sign) = root.as_str().chars().find(|sign| ":=".contains(*sign)) {
            return Err(Error::OddPath {
                path: root,
                sign,
                variable: "XDG_CACHE_HOME",
            });
        }
        let dir = root.join(format!("toolkit-{}", fingerprint()));
        if !is_whole(&dir) {
            building();
            let (_lock, work) = cache::lock(&root)?;
            if !is_whole(&dir) {
                // The machine's own JDK is the one that trusts the user's mirror.
                build(&work, Jdk::find(modern).as_ref().unwrap_or(&host), &dir)?;
            }
        }
        let mut services = cache::listing(&dir.join("services-lib"))?;
        services.insert(0, dir.join("services.jar"));
        let of_junit_4 = |jar: &Utf8PathBuf| {
            let name = jar.file_name().unwrap_or_default();
            name.starts_with("junit-4") || name.starts_with("hamcrest")
        };
        let (junit, jupiter) = cache::listing(&dir.join("runner-lib"))?
            .into_iter()
            .partition(of_junit_4);
        Ok(Self {
            junit,
            jupiter,
            services,
            host,
            stamp: Stamp::of([&dir]),
            dir,
        })
    }

    /// The folder that holds it, and all else that Tiltyard can fetch or make again.
    pub fn cache() -> Result<Utf8PathBuf, Error> {
        cache::root()
    }

    /// The jar of the built-in entrants.
    pub fn entrants(&self) -> Utf8PathBuf {
        self.dir.join("entrants.jar")
    }

    /// Changes with any of its sources.
    pub(crate) fn name(&self) -> &str {
        self.dir.file_name().unwrap_or_default()
    }

    pub(crate) fn dir(&self) -> &Utf8Path {
        &self.dir
    }

    pub(crate) fn runner(&self) -> Utf8PathBuf {
        self.dir.join("runner.jar")
    }

    /// A folder with the classes that our copies of a class call.
    pub(crate) fn probes(&self) -> Utf8PathBuf {
        self.dir.join(PROBES)
    }

    pub(crate) fn fork_library(&self) -> Option<Utf8PathBuf> {
        cfg!(target_arch = "x86_64").then(|| self.dir.join(FORK_FILE))
    }

    /// The versions of the rules and the libraries that decide a measurement.
    pub fn versions(&self) -> BTreeMap<String, String> {
        let names = self
            .junit
            .iter()
            .chain(&self.jupiter)
            .chain(&self.services)
            .filter_map(|jar| jar.file_stem()?.rsplit_once('-'));
        names
            .filter(|(name, _)| {
                ["junit", "junit-jupiter-engine", "org.jacoco.core", "pitest"].contains(name)
            })
            .map(|(name, version)| {
                (
                    name.replace("org.jacoco.core", "jacoco"),
                    version.to_owned(),
                )
            })
            .chain([(Self::RULES.into(), Self::REVISION.into())])
            .collect()
    }
}

fn fingerprint() -> String {
    let mut hash = Sha256::new();
    for (name, bytes) in SOURCES {
        hash.update(name);
        hash.update(bytes);
    }
    hash.update(FORK_LIBRARY);
    format!("{:.16x}", hash.finalize())
}

fn build(work: &Utf8Path, jdk: &Jdk, dir: &Utf8Path) -> Result<(), Error> {
    for (name, bytes) in SOURCES {
        let path = work.join(name);
        fs::create_dir_all(path.with_file_name("")).at(&path)?;
        fs::write(&path, bytes).at(&path)?;
    }
    // Single goals: `package` would download plugins that have nothing to do.
    let modules = MODULES.join(",");
    let goals = [
        "-pl",
        &modules,
        "compiler:compile",
        "jar:jar",
        "dependency:copy-dependencies",
        "-DincludeScope=runtime",
    ];
    maven::run(work, jdk, &goals, "build Tiltyard's Java part")?;
    let built = work.join("built");
    fs::create_dir(&built).at(&built)?;
    for module in MODULES {
        let (target, jar) = (work.join(module).join("target"), format!("{module}.jar"));
        fs::rename(target.join(&jar), built.join(&jar)).at(&target)?;
        if target.join("dependency").is_dir() {
            fs::rename(
                target.join("dependency"),
                built.join(format!("{module}-lib")),
            )
            .at(&target)?;
        }
    }
    let probes = work.join("runner/target/classes/org");
    tiltyard_files::copy(&probes, &built.join(PROBES).join("org"))?;
    fs::write(built.join(FORK_FILE), FORK_LIBRARY).at(&built)?;
    fs::write(seal(dir), Digests::default().of(&built, false)?).at(seal(dir))?;
    if dir.exists() {
        fs::rename(dir, work.join("damaged")).at(dir)?;
    }
    Ok(fs::rename(built, dir).at(dir)?)
}

/// The file with the hash of a toolkit as it was built.
fn seal(dir: &Utf8Path) -> Utf8PathBuf {
    dir.with_extension("sha256")
}

fn is_whole(dir: &Utf8Path) -> bool {
    let built = fs::read_to_string(seal(dir)).ok();
    built.is_some() && built == Digests::default().of(dir, false).ok()
}
