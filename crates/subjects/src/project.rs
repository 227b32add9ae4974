//! Building a local Maven project, and asking Maven for its class paths.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_files::digest::{self, Digests};
use tiltyard_jvm::maven::{self, read_classpath};
use tiltyard_jvm::{Error, Jdk, cache};

/// Named in full, since the project's own POM may not have it.
const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";

/// The class paths of a project, without its own classes.
pub(crate) struct ProjectClasspaths {
    /// What its code needs.
    pub(crate) main: Vec<Utf8PathBuf>,
    /// What its own tests need besides.
    pub(crate) test: Vec<Utf8PathBuf>,
}

impl ProjectClasspaths {
    /// Reads the lists that Maven wrote into the folder `lists`.
    fn read(lists: &Utf8Path) -> Result<Self, Error> {
        // No one scope of the plugin's has both what is provided and what is needed at run time.
        let mut main = read_classpath(&lists.join("compile"))?;
        let mut runtime = read_classpath(&lists.join("runtime"))?;
        runtime.retain(|jar| !main.contains(jar));
        main.extend(runtime);
        let mut test = read_classpath(&lists.join("test"))?;
        test.retain(|jar| !main.contains(jar));
        Ok(Self { main, test })
    }
}

/// Compiles the project in `dir` into `bin`, unless neither its `pom.xml`, its `src/main` nor `bin`
/// has changed since the last call. `building` is called before Maven starts.
pub(crate) fn build(
    dir: &Utf8Path,
    bin: &Utf8Path,
    jdk: &Jdk,
    building: impl FnOnce(),
) -> Result<ProjectClasspaths, Error> {
    let root = cache::root()?;
    let dir = dir.canonicalize_utf8().at(dir)?;
    let lists = root.join(format!("projects/{:.24}", digest::of_bytes(dir.as_str())));
    let digests = Digests::default();
    let pom = digests.of(&dir.join("pom.xml"), true)?;
    let sources = digests.of(&dir.join("src/main"), true)?;
    // The classes count too, since the user also builds there.
    let state = || {
        digests
            .of(bin, true)
            .map(|classes| format!("{pom} {sources} {} {classes}", jdk.feature()))
    };
    let stamp = lists.join("inputs");
    if fs::read_to_string(&stamp).ok() == Some(state()?)
        && let Ok(known) = ProjectClasspaths::read(&lists)
        && known.main.iter().chain(&known.test).all(|jar| jar.exists())
    {
        return Ok(known);
    }
    building();
    let _lock = cache::lock(&root)?;
    fs::create_dir_all(&lists).at(&lists)?;
    for (phase, scope) in [
        (Some("compile"), "compile"),
        (None, "runtime"),
        (None, "test"),
    ] {
        let options = [
            format!("{DEPENDENCY_PLUGIN}:build-classpath"),
            format!("-Dmdep.outputFile={}", lists.join(scope)),
            format!("-DincludeScope={scope}"),
            "-Dmdep.regenerateFile".into(),
        ];
        let goals = Vec::from_iter(phase.into_iter().chain(options.iter().map(String::as_str)));
        maven::run(&dir, jdk, &goals, &format!("build {dir}"))?;
    }
    fs::write(&stamp, state()?).at(&stamp)?;
    ProjectClasspaths::read(&lists)
}
