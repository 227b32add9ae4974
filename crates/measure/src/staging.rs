//! Puts a module's tests together as a suite, with what they would find when its build runs them.

use camino::{Utf8Path, Utf8PathBuf};
use glob::{MatchOptions, Pattern};
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_files::{self as files, At, ScratchDir};
use tiltyard_jvm::Suite;
use tiltyard_results::outputs::holds_results;
use tiltyard_subjects::Module;

/// Every JVM gets a copy of the working directory, so a larger folder of the module is left out.
const MOST_FILES: usize = 50_000;
const MOST_BYTES: u64 = 512 << 20;
const MODULE_OPTIONS: [&str; 3] = ["--add-opens", "--add-exports", "--add-modules"];
/// They name folders of the sandbox, or would run tests side by side.
const OWN_PROPERTIES: [&str; 4] = [
    "java.io.tmpdir",
    "user.home",
    "basedir",
    "junit.jupiter.execution.parallel.enabled",
];

/// A suite in a temporary folder. Nothing in the project is touched while it runs.
pub(crate) struct StagedSuite {
    pub(crate) suite: Suite,
    /// The paths of its Java files within it.
    pub(crate) sources: Vec<Utf8PathBuf>,
    _dir: ScratchDir,
}

impl StagedSuite {
    /// `left_out` has the folders that are no part of the working directory.
    pub(crate) fn of(
        module: &Module,
        left_out: &[Utf8PathBuf],
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let dir = ScratchDir::new()?;
        let mut suite = Suite::new(dir.path().join("tests"));
        for tests in &module.tests {
            // This refuses a folder that is too large, before it is copied.
            Suite::new(tests).bytes()?;
            for entry in files::entries(tests).filter(|it| !left_out.contains(it)) {
                files::copy(
                    &entry,
                    &suite.dir.join(entry.file_name().unwrap_or_default()),
                )?;
            }
        }
        let mut sources = files::plain_files(&suite.dir)?;
        sources.retain(|file| file.extension() == Some("java"));
        for file in sources.extract_if(.., |file| is_excluded(file, &module.uncompiled_tests)) {
            files::remove(&suite.dir.join(file))?;
        }
        let excluded = sources
            .iter()
            .filter(|file| is_excluded(file, &module.excluded_tests));
        suite.not_run = excluded.map(Utf8PathBuf::to_string).collect();
        suite.not_run.sort();
        suite.compiler_options.clone_from(&module.compiler_options);
        suite.encoding.clone_from(&module.encoding);
        suite.jvm_options = jvm_options(module);
        suite.classpath.clone_from(&module.test_dependencies);

        if !module.dir.as_str().is_empty() {
            let work = dir.path().join("work");
            let built = module
                .build_dir
                .strip_prefix(&module.dir)
                .unwrap_or("target".into());
            std::fs::create_dir_all(work.join(built)).at(&work)?;
            copy_module(module, &work, left_out, progress)?;
            if let Some(resources) = module.test_resources.as_ref().filter(|it| it.is_dir()) {
                let copy = work.join(resources.strip_prefix(&module.dir).unwrap_or(built));
                // Classes from an earlier build could stand in for tests that no longer compile.
                for file in files::plain_files(resources)? {
                    let is_resource =
                        || module.resources.iter().any(|dir| dir.join(&file).is_file());
                    if file.extension() != Some("class") || is_resource() {
                        files::copy(&resources.join(&file), &copy.join(&file))?;
                    }
                }
                suite.classpath.splice(..0, copy.is_dir().then_some(copy));
            }
            suite.files = Some(work);
        }
        Ok(Self {
            suite,
            sources,
            _dir: dir,
        })
    }
}

/// Of the build's options, those that decide what tests can see. Memory and agents are our own.
fn jvm_options(module: &Module) -> Vec<String> {
    let mut kept = Vec::new();
    let mut options = module.jvm_options.iter();
    while let Some(option) = options.next() {
        if MODULE_OPTIONS.contains(&option.as_str()) {
            kept.extend(options.next().map(|value| format!("{option}={value}")));
        } else if MODULE_OPTIONS.iter().any(|name| option.starts_with(name)) {
            kept.push(option.clone());
        } else if let Some((name, value)) = option
            .strip_prefix("-D")
            .map(|it| it.split_once('=').unwrap_or((it, "")))
            && !OWN_PROPERTIES.contains(&name)
            && !value.contains("${")
        {
            // The tests run in a copy of the module's folder.
            kept.push(format!(
                "-D{name}={}",
                value.replace(module.dir.as_str(), ".")
            ));
        }
    }
    kept
}

/// Copies the module's folder without hidden files, other modules, and what builds have written.
fn copy_module(
    module: &Module,
    work: &Utf8Path,
    left_out: &[Utf8PathBuf],
    progress: Progress<'_>,
) -> Result<(), Error> {
    for entry in files::entries(&module.dir) {
        let name = entry.file_name().unwrap_or_default();
        let holds_left_out = name != "src" && left_out.iter().any(|dir| dir.starts_with(&entry));
        if name.starts_with('.')
            || entry == module.build_dir
            || holds_left_out
            || holds_results(&entry)
        {
            continue;
        }
        let within = files::plain_files(&entry)?;
        let size = |file| {
            Utf8PathBuf::from_iter(entry.iter().chain(file))
                .metadata()
                .map_or(0, |it| it.len())
        };
        if within.len() > MOST_FILES || within.iter().map(size).sum::<u64>() > MOST_BYTES {
            let limit = format!("{MOST_FILES} files or {} MiB", MOST_BYTES >> 20);
            progress(Event::Warning(&format!(
                "the tests do not see {entry}, which has over {limit}"
            )));
        } else {
            files::copy(&entry, &work.join(name))?;
        }
    }
    Ok(())
}

/// Builds match their patterns against source files or class files, with or without the ending.
fn is_excluded(file: &Utf8Path, patterns: &[String]) -> bool {
    let options = MatchOptions {
        require_literal_separator: true,
        ..MatchOptions::new()
    };
    let names = ["java", "class", ""].map(|ending| file.with_extension(ending));
    let patterns = patterns
        .iter()
        .filter_map(|it| Pattern::new(&format!("**/{}", it.trim_start_matches("**/"))).ok());
    patterns.into_iter().any(|pattern| {
        names
            .iter()
            .any(|name| pattern.matches_with(name.as_str(), options))
    })
}
