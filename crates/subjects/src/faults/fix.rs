//! From the commit of a fix, or a patch, to both versions of a subject in the cache.

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tiltyard_files::{self as files, At, Lock, digest};
use tiltyard_jdk::cache;
use tiltyard_results::metrics::FaultRecord;

use super::builder::FaultBuilder;
use super::git::{Commit, Repository};
use super::javac::Javac;
use super::layout::{Changes, Layout};
use super::trees::Trees;
use super::version::{CLASSES, Needs, SOURCES, Version, copy_as_utf8, resources_of};
use crate::test_files::copy_project;
use crate::{BuiltSubject, DeveloperTests, Error, Fault, require_path};

/// Goes up when the cache's folders get another content.
const FORMAT: u32 = 1;
/// Written last, so a folder without it is unfinished.
const RECORD: &str = "fault.json";
/// Holds the checkouts while they are built.
const WORK: &str = "work";

/// A fix in a repository.
#[derive(Debug, Clone)]
pub struct Fix {
    /// The repository's folder.
    pub repository: Utf8PathBuf,
    /// The version that it has.
    pub revision: Revision,
    /// They lead from that version to the other. Without any, the faulty one is the fix's parent.
    pub patches: Vec<Utf8PathBuf>,
    /// Where the packages of the code begin, from the top of the repository, if the user says so.
    pub source_folder: Option<Utf8PathBuf>,
    /// The same for the tests.
    pub test_folder: Option<Utf8PathBuf>,
    /// What both versions need beyond what they declare.
    pub libraries: Vec<Utf8PathBuf>,
}

/// A commit, by any name that git knows.
#[derive(Debug, Clone)]
pub enum Revision {
    /// The fixed version.
    Fixed(String),
    /// The version that the patches fix, or have fixed already.
    Base(String),
}

/// Both versions, built.
#[derive(Debug, Serialize, Deserialize)]
pub struct BuiltFix {
    /// With the developers' tests.
    pub fixed: BuiltSubject,
    /// With their tests as they were before the fix.
    pub faulty: BuiltSubject,
    /// The top-level classes that the fix changes, and that both versions have.
    pub classes: Vec<String>,
    /// The names of the test files that it changes, without `.java`.
    pub changed_tests: BTreeSet<String>,
    /// That of the fix, unless the fix is a patch.
    pub commit: Option<Commit>,
    /// Where the build is not the project's own, and what it lacks.
    pub remarks: Vec<String>,
    dir: Utf8PathBuf,
    #[serde(skip)]
    hidden: Vec<Utf8PathBuf>,
}

/// Git's names for the states of the repository that matter.
struct States {
    fixed: String,
    faulty: String,
    /// Has the tests as they were before the fix.
    before: String,
}

impl BuiltFix {
    /// Its fault, for tools that are to detect it.
    pub fn fault(&self, name: &str) -> Fault {
        let commit = self.commit.as_ref();
        let mut fault = self.faulty.as_fault(name);
        fault.hidden.clone_from(&self.hidden);
        fault.description = commit.map(|it| it.message.clone()).unwrap_or_default();
        fault.record = FaultRecord {
            commit: commit.map(|it| it.hash.clone()),
            date: commit.map(|it| it.date.clone()),
            ..fault.record
        };
        fault
    }

    /// Whether both versions have a class.
    pub fn both_have(&self, class: &str) -> bool {
        [&self.fixed, &self.faulty]
            .iter()
            .all(|it| class_file(&it.bin, class).is_file())
    }

    /// The folder in the cache that holds it.
    pub fn dir(&self) -> &Utf8Path {
        &self.dir
    }

    /// `None` if it is not there, or a library that it names has gone.
    fn read(dir: &Utf8Path) -> Option<Self> {
        let found: Self = serde_json::from_slice(&fs::read(dir.join(RECORD)).ok()?).ok()?;
        let has_libraries = |version: &BuiltSubject| {
            let mut entries = version
                .classpath
                .iter()
                .chain(&version.developer_tests.classpath);
            entries.all(|entry| entry.exists())
        };
        let is_whole =
            found.dir == dir && has_libraries(&found.fixed) && has_libraries(&found.faulty);
        is_whole.then_some(found)
    }
}

impl FaultBuilder<'_> {
    /// Builds both versions, unless they are in the cache. `building` is called if they are not.
    pub fn build(&self, fix: &Fix, building: impl FnOnce()) -> Result<BuiltFix, Error> {
        let repository = Repository::open(&fix.repository)?;
        let (Revision::Fixed(revision) | Revision::Base(revision)) = &fix.revision;
        let commit = repository.commit(revision)?;
        let mut patches = Vec::new();
        for patch in &fix.patches {
            require_path(patch)?;
            patches.push(digest::of_bytes(fs::read(patch).at(patch)?));
        }
        let is_fixed = matches!(fix.revision, Revision::Fixed(_));
        let folders = [&fix.source_folder, &fix.test_folder];
        let key = json!([
            FORMAT,
            commit.hash,
            is_fixed,
            patches,
            folders,
            fix.libraries,
            self.subjects.jdk
        ]);
        let all = cache::root()?.join("faults");
        fs::create_dir_all(&all).at(&all)?;
        // Maven answers with paths that have no links.
        let all = all.canonicalize_utf8().at(&all)?;
        let dir = all.join(format!("{:.24}", digest::of_bytes(key.to_string())));
        let mut built = match BuiltFix::read(&dir) {
            Some(built) => built,
            None => {
                cache::require_online(&all)?;
                let _lock = Lock::wait(&dir.with_extension("lock"))?;
                let build = || {
                    building();
                    files::remove(&dir)?;
                    let built = self.build_in(&dir, fix, &repository, commit);
                    files::remove(&if built.is_ok() {
                        dir.join(WORK)
                    } else {
                        dir.clone()
                    })?;
                    built.and_then(|built| {
                        Ok(files::write_json(&dir.join(RECORD), &built).map(|()| built)?)
                    })
                };
                BuiltFix::read(&dir).map_or_else(build, Ok)?
            }
        };
        // The other faults in the cache may be later revisions, which have this fix.
        built.hidden = [
            vec![all],
            repository.revealing_paths()?,
            fix.patches.clone(),
        ]
        .concat();
        Ok(built)
    }

    fn build_in(
        &self,
        dir: &Utf8Path,
        fix: &Fix,
        repository: &Repository,
        commit: Commit,
    ) -> Result<BuiltFix, Error> {
        let work = dir.join(WORK);
        let trees = Trees::new(repository, work.join("git"))?;
        let states = States::of(fix, &commit, &trees)?;
        let code = trees.differing(&states.faulty, &states.fixed)?;
        if code.is_empty() {
            return Err(Error::Missing(
                "the fix changes no file; name another".into(),
            ));
        }
        let absent = trees.check_out(&states.fixed, &work.join("fixed"))?;
        let mut remarks = Vec::from_iter(
            absent
                .iter()
                .map(|file| format!("the repository lacks the content of {file}")),
        );
        trees.check_out(&states.faulty, &work.join("faulty"))?;
        trees.check_out(&states.before, &work.join("before"))?;
        let changes = Changes {
            code: &code,
            with_tests: &trees.differing(&states.before, &states.fixed)?,
            source_folder: fix.source_folder.as_deref(),
            test_folder: fix.test_folder.as_deref(),
        };
        let layout = &Layout::of(&work.join("fixed"), &changes)?;
        let [fixed, faulty] = ["fixed", "faulty"].map(|name| Version {
            name,
            top: work.join(name),
            out: dir.join(name),
            layout,
        });
        // Copied before the build, which may write among the sources.
        let project = dir.join("project");
        copy_project(&layout.module_of_tests(&fixed.top), &project)?;

        let mut javac = Javac {
            builder: self,
            libraries: &fix.libraries,
            remarks: &mut remarks,
        };
        let has_same_build = code.iter().all(|file| file.extension() == Some("java"));
        let [fixed_needs, faulty_needs] =
            self.compile([&fixed, &faulty], has_same_build, &mut javac, &work)?;
        let mut built = BuiltFix {
            fixed: subject(&fixed, &fixed_needs, &fixed.top, &fix.libraries)?,
            faulty: subject(&faulty, &faulty_needs, &work.join("before"), &fix.libraries)?,
            classes: Vec::new(),
            changed_tests: layout.changed_tests.clone(),
            commit: Some(commit).filter(|_| matches!(fix.revision, Revision::Fixed(_))),
            remarks,
            dir: dir.into(),
            hidden: Vec::new(),
        };
        built.fixed.developer_tests.project = Some(project);
        let changed = layout.changed.iter().map(|(_, class)| class);
        built.classes = changed
            .filter(|class| built.both_have(class))
            .cloned()
            .collect();
        Ok(built)
    }

    /// With their own builds if both work, and otherwise both with javac.
    fn compile(
        &self,
        [fixed, faulty]: [&Version<'_>; 2],
        has_same_build: bool,
        javac: &mut Javac<'_>,
        work: &Utf8Path,
    ) -> Result<[Needs; 2], Error> {
        let build = |version: &Version<'_>| {
            version.build(
                self.subjects.jdk,
                &work.join(format!("{}-build", version.name)),
            )
        };
        let failure = match build(fixed).and_then(|first| Ok([first, build(faulty)?])) {
            Err(Error::Missing(failure)) => failure.replace(&format!("{work}/"), ""),
            other => return other,
        };
        let cause = first_error(&failure);
        javac.remarks.push(format!(
            "it is compiled with javac, and not by its own build ({cause:.200})"
        ));
        let of_fixed = javac.needs(fixed, &work.join("fixed-needs"))?;
        let is_in_checkout = |entry: &Utf8PathBuf| entry.starts_with(work);
        let of_faulty = match has_same_build && !of_fixed.libraries.iter().any(is_in_checkout) {
            true => of_fixed.clone(),
            false => javac.needs(faulty, &work.join("faulty-needs"))?,
        };
        javac.compile((fixed, &of_fixed), (faulty, &of_faulty))?;
        Ok([of_fixed, of_faulty])
    }
}

impl States {
    fn of(fix: &Fix, commit: &Commit, trees: &Trees<'_>) -> Result<Self, Error> {
        let named = commit.hash.clone();
        if fix.patches.is_empty() {
            let parent = commit.parent.clone().ok_or_else(|| {
                Error::Missing(format!("the commit {named:.12} has no parent; name a later one, or fetch the whole history"))
            })?;
            return Ok(Self::of_pair(parent, named));
        }
        let patched = trees.patched(&named, &fix.patches)?;
        Ok(match fix.revision {
            Revision::Fixed(_) => Self {
                before: commit.parent.clone().unwrap_or(patched.tree.clone()),
                faulty: patched.tree,
                fixed: named,
            },
            Revision::Base(_) if patched.is_reversed => Self::of_pair(patched.tree, named),
            Revision::Base(_) => Self::of_pair(named, patched.tree),
        })
    }

    fn of_pair(faulty: String, fixed: String) -> Self {
        Self {
            before: faulty.clone(),
            faulty,
            fixed,
        }
    }
}

/// A compiled version, with the tests of the checkout `tests_top`.
fn subject(
    version: &Version<'_>,
    needs: &Needs,
    tests_top: &Utf8Path,
    added: &[Utf8PathBuf],
) -> Result<BuiltSubject, Error> {
    let out = &version.out;
    let root = tests_top.join(&version.layout.tests);
    let tests = out.join("tests");
    copy_as_utf8(&root, &tests, needs, |_| true)?;
    let gathered = needs
        .test_resources
        .clone()
        .filter(|it| it.starts_with(tests_top));
    let resources = out.join("test-resources");
    fs::create_dir_all(&resources).at(&resources)?;
    files::copy(&gathered.unwrap_or(resources_of(&root)), &resources)?;
    let mut test_libraries = needs.test_libraries.clone();
    // Those of another checkout would show a part of that version.
    test_libraries.retain(|entry| {
        entry.starts_with(tests_top) || !entry.starts_with(tests_top.with_file_name(""))
    });
    let test_libraries = version.keep_entries(&test_libraries, &out.join("test-libraries"))?;
    let libraries = version.keep_entries(&needs.libraries, &out.join("libraries"))?;
    Ok(BuiltSubject {
        src: out.join(SOURCES),
        bin: out.join(CLASSES),
        jar: None,
        classpath: [&[out.join(CLASSES)], &libraries[..], added].concat(),
        developer_tests: DeveloperTests {
            dir: Some(tests),
            classpath: [vec![resources], test_libraries].concat(),
            project: None,
        },
    })
}

/// The line of a build's failure that says most. Plugins print other things before it.
fn first_error(failure: &str) -> &str {
    let errors = failure.lines().filter_map(|line| {
        line.strip_prefix("[ERROR] ")
            .or(line.strip_prefix("[FATAL] "))
    });
    let error = errors.map(str::trim).find(|line| !line.ends_with(':'));
    let error = error.or(failure.lines().last()).unwrap_or_default();
    error
        .rsplit_once(" on project ")
        .map_or(error, |(_, rest)| rest)
}

fn class_file(bin: &Utf8Path, class: &str) -> Utf8PathBuf {
    bin.join(class.replace('.', "/") + ".class")
}
