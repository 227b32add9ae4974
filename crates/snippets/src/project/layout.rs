//! Reading a project's folders.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;

use crate::source::JavaFile;
use crate::{Error, Violation};

pub(super) const SOURCES: &str = "snippet-src";
pub(super) const INPUTS: &str = "snippet-input-src";
const LIBRARIES: &str = "snippet-lib";
pub(super) const LIBRARY_SOURCES: &str = "snippet-lib-src";

const MOST_FILES: usize = 20_000;
const LARGEST_SOURCE: u64 = 1 << 20;
const DEEPEST: usize = 200;

/// Paths start at the project's folder.
#[derive(Default)]
pub(super) struct ProjectFiles {
    /// Those of the snippets, of the inputs and of the library.
    pub(super) sources: Vec<JavaFile>,
    /// Jars, and native libraries.
    pub(super) binaries: Vec<Utf8PathBuf>,
    pub(super) c_files: Vec<Utf8PathBuf>,
    /// For each source that another project lends, where it is. Its own path is in
    /// [`LIBRARY_SOURCES`].
    pub(super) borrowed: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
    /// Whether a source could not be read, so that the compiler would only miss its classes.
    pub(super) has_unreadable: bool,
}

impl ProjectFiles {
    pub(super) fn read(dir: &Utf8Path, violations: &mut Vec<Violation>) -> Result<Self, Error> {
        if !dir.join(SOURCES).is_dir() {
            return Err(Error::Refused(format!(
                "{dir} has no folder {SOURCES}; name a snippet project, or none for the built-in catalogue"
            )));
        }
        let mut layout = Self::default();
        for (folder, kinds) in [
            (SOURCES, &["java"][..]),
            (INPUTS, &["java"]),
            (LIBRARIES, &["jar", "so", "dll"]),
            (LIBRARY_SOURCES, &["java", "c"]),
        ] {
            for file in files(dir, folder)? {
                match file.extension().filter(|kind| kinds.contains(kind)) {
                    Some("java") => layout.add_source(&dir.join(&file), file, violations)?,
                    Some("c") => layout.c_files.push(file),
                    Some(_) => layout.binaries.push(file),
                    None => {
                        let kinds = kinds.join(", .");
                        let rule = format!("{folder} may hold only .{kinds} files; move it away");
                        violations.push(Violation::new(&file, None, rule));
                    }
                }
            }
        }
        for folder in unbuilt_libraries(dir, &layout.binaries)? {
            let sources = files(dir, folder.as_str())?.into_iter();
            for real in sources.filter(|file| file.extension() == Some("java")) {
                let within = real.strip_prefix(&folder).unwrap_or(&real);
                let file = Utf8Path::new(LIBRARY_SOURCES).join(within);
                layout.add_source(&dir.join(&real), file.clone(), violations)?;
                layout.borrowed.insert(file, real);
            }
        }
        Ok(layout)
    }

    fn add_source(
        &mut self,
        path: &Utf8Path,
        file: Utf8PathBuf,
        violations: &mut Vec<Violation>,
    ) -> Result<(), Error> {
        match source(path, file, violations)? {
            Some(source) => self.sources.push(source),
            None => self.has_unreadable = true,
        }
        Ok(())
    }
}

/// The source folders of the projects that `build.xml` has Ant build first, if their jars are not
/// among `binaries` yet.
fn unbuilt_libraries(dir: &Utf8Path, binaries: &[Utf8PathBuf]) -> Result<Vec<Utf8PathBuf>, Error> {
    let path = dir.join("build.xml");
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let text = tiltyard_files::text::read(&path, 8)?;
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    // A project need not be built with Ant, so a file that Ant would refuse is no obstacle.
    let Ok(script) = roxmltree::Document::parse_with_options(&text, options) else {
        return Ok(Vec::new());
    };
    let calls = script.descendants().filter(|node| node.has_tag_name("ant"));
    let projects = calls.filter_map(|call| Utf8Path::new(call.attribute("antfile")?).parent());
    let is_built = |project: &Utf8Path| {
        binaries
            .iter()
            .any(|jar| jar.file_stem() == project.file_name())
    };
    let unbuilt = projects.filter(|project| project.starts_with("..") && !is_built(project));
    let folders = BTreeSet::from_iter(unbuilt.map(|project| project.join("src")));
    Ok(folders.into_iter().collect())
}

/// The sources in one of a project's folders, each with its index among all `sources`.
pub(super) fn in_folder<'a>(
    sources: &'a [JavaFile],
    folder: &'a str,
) -> impl Iterator<Item = (usize, &'a JavaFile)> {
    let all = sources.iter().enumerate();
    all.filter(move |(_, source)| source.path.starts_with(folder))
}

/// Hidden files, such as `.gitkeep` and `.DS_Store`, are no part of a project.
fn files(dir: &Utf8Path, folder: &str) -> Result<Vec<Utf8PathBuf>, Error> {
    let root = dir.join(folder);
    let tree = walkdir::WalkDir::new(&root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    let shown = tree.filter_entry(|entry| !is_hidden(entry.file_name()));
    let mut files = Vec::new();
    for entry in shown.take_while(|_| root.exists()) {
        // An editor's lock is a hidden link to nothing.
        let failed = entry.as_ref().err().and_then(walkdir::Error::path);
        if failed.and_then(|it| it.file_name()).is_some_and(is_hidden) {
            continue;
        }
        let entry = entry.at(&root)?;
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(dir).unwrap_or(entry.path());
            files.push(path.to_string_lossy().as_ref().into());
        }
        if files.len() > MOST_FILES {
            return Err(Error::Refused(format!(
                "{root} has more than {MOST_FILES} files; split the project"
            )));
        }
    }
    Ok(files)
}

/// `None` if the file is too broken to be compiled.
fn source(
    path: &Utf8Path,
    file: Utf8PathBuf,
    violations: &mut Vec<Violation>,
) -> Result<Option<JavaFile>, Error> {
    let mut broken = |line, rule: &str| violations.push(Violation::new(&file, line, rule));
    if path.metadata().at(path)?.len() > LARGEST_SOURCE {
        let most = LARGEST_SOURCE >> 20;
        broken(
            None,
            &format!("a source file may have {most} MiB; split it"),
        );
        return Ok(None);
    }
    let bytes = fs::read(path).at(path)?;
    let text = tiltyard_files::text::lossy(&bytes);
    let rule = "the code must be text in UTF-8; save the file as that";
    if text.contains('\0') {
        broken(None, rule);
        return Ok(None);
    }
    let source = JavaFile::new(file.clone(), &text);
    // In a comment, another encoding does no harm.
    let is_lost = |token: &str| token.contains(char::REPLACEMENT_CHARACTER);
    if let Some(line) = source.line_with(is_lost) {
        broken(Some(line), rule);
    }
    if let Some(line) = source.line_deeper_than(DEEPEST) {
        let rule = format!("brackets may lie {DEEPEST} deep; close them, or split the code");
        broken(Some(line), &rule);
        return Ok(None);
    }
    let folder = source.package.replace('.', "/");
    if source.place().parent() != Some(folder.as_str().into()) && !source.types.is_empty() {
        let root = file.iter().next().unwrap_or_default();
        let rule = format!("a file must lie in its package's folder; move it to {root}/{folder}");
        broken(None, &rule);
    }
    Ok(Some(source))
}
