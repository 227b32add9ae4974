//! The Java half of this crate, built with Maven on first use, and the libraries that it needs.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use include_dir::include_dir;
use tiltyard_files::At;
use tiltyard_jdk::{EmbeddedJava, Jdk, cache, maven};
use tiltyard_results::metrics::{RULES, RULES_REVISION};

use crate::Error;
use crate::stamp::Stamp;

const FORK_FILE: &str = "libfork.so";
const PROBES: &str = "probes";

static PROJECT: EmbeddedJava<'_> = EmbeddedJava {
    name: "toolkit",
    folders: &[
        (
            "runner/src",
            include_dir!("$CARGO_MANIFEST_DIR/java/runner/src"),
        ),
        (
            "services/src",
            include_dir!("$CARGO_MANIFEST_DIR/java/services/src"),
        ),
    ],
    files: &[
        ("pom.xml", include_bytes!("../java/pom.xml")),
        ("runner/pom.xml", include_bytes!("../java/runner/pom.xml")),
        (
            "services/pom.xml",
            include_bytes!("../java/services/pom.xml"),
        ),
        (FORK_FILE, tiltyard_fork::LIBRARY),
    ],
};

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
                tiltyard_jdk::Error::NoJdk.into()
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
        let dir = PROJECT.built(building, |project, out| {
            // The machine's own JDK is the one that trusts the user's mirror.
            build(project, Jdk::find(modern).as_ref().unwrap_or(&host), out)
        })?;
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
        Ok(cache::root()?)
    }

    /// Its folder in the cache, whose name changes with any of its sources.
    pub fn dir(&self) -> &Utf8Path {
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
            .chain([(RULES.into(), RULES_REVISION.into())])
            .collect()
    }
}

fn build(project: &Utf8Path, jdk: &Jdk, out: &Utf8Path) -> Result<(), tiltyard_jdk::Error> {
    // Single goals: `package` would download plugins that have nothing to do.
    let goals = [
        "--projects=runner,services",
        "compiler:compile",
        "jar:jar",
        "dependency:copy-dependencies",
        "-DincludeScope=runtime",
    ];
    maven::run(project, jdk, &goals, "build Tiltyard's Java part")?;
    for (from, to) in [
        ("runner/target/runner.jar", "runner.jar"),
        ("runner/target/dependency", "runner-lib"),
        ("services/target/services.jar", "services.jar"),
        ("services/target/dependency", "services-lib"),
        (FORK_FILE, FORK_FILE),
    ] {
        fs::rename(project.join(from), out.join(to)).at(project.join(from))?;
    }
    let probes = project.join("runner/target/classes/org");
    Ok(tiltyard_files::copy(
        &probes,
        &out.join(PROBES).join("org"),
    )?)
}
