//! Class paths: passing one to a JVM, copying an entry, and finding the files that it leads to.

use std::fs::File;
use std::io::Read;

use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use serde_json::json;
use tiltyard_files::At;
use walkdir::WalkDir;

use crate::Error;
use crate::context::Context;

/// Linux takes no argument of over 128 KiB.
const LONGEST_CLASSPATH: usize = 100_000;
const LONGEST_MANIFEST: u64 = 8 << 20;

pub(crate) struct ClassPath {
    pub(crate) entries: Vec<Utf8PathBuf>,
    /// The value for `-cp`.
    pub(crate) joined: String,
    /// If `-cp` cannot hold the entries, the folder of a jar whose manifest lists them.
    pub(crate) pathing: Option<Utf8TempDir>,
}

impl ClassPath {
    pub(crate) fn new(context: &Context, entries: Vec<Utf8PathBuf>) -> Result<Self, Error> {
        let names: Vec<_> = entries.iter().map(|entry| entry.as_str()).collect();
        let mut joined = names.join(":");
        let mut pathing = None;
        if joined.len() > LONGEST_CLASSPATH || names.iter().any(|name| name.contains(':')) {
            let jar = pathing
                .insert(context.scratch()?)
                .path()
                .join("classpath.jar");
            context.analyse::<bool>("pathing", &json!({ "entries": entries, "out": jar }))?;
            joined = jar.into();
        }
        Ok(Self {
            entries,
            joined,
            pathing,
        })
    }
}

/// The path of a class within a class path entry.
pub(crate) fn class_file(name: &str) -> String {
    name.replace('.', "/") + ".class"
}

/// Copies a class path entry into `dir` under its own name, by which tests may look for it.
pub(crate) fn copy_entry(entry: &Utf8Path, dir: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    let copy = dir.join(entry.file_name().unwrap_or("classes"));
    tiltyard_files::copy(&entry.canonicalize_utf8().at(entry)?, &copy)?;
    Ok(copy)
}

/// The files that these entries lead to without naming them: links inside folders, and the jars
/// that a manifest's `Class-Path` names, transitively. A sandbox must let the JVM read them.
pub fn indirect_entries<'a>(
    entries: impl IntoIterator<Item = &'a Utf8PathBuf>,
) -> Vec<Utf8PathBuf> {
    let mut open = Vec::from_iter(entries.into_iter().cloned());
    let real = |path: &Utf8PathBuf| path.canonicalize_utf8().ok();
    let mut seen = std::collections::HashSet::new();
    let mut found = Vec::new();
    while let Some(entry) = open.pop() {
        let Some(entry) = real(&entry).filter(|entry| seen.insert(entry.clone())) else {
            continue;
        };
        if entry.is_dir() {
            found.extend(links_below(&entry));
        } else {
            let jars = named_jars(&entry).unwrap_or_default();
            found.extend(jars.iter().cloned());
            open.extend(jars);
        }
    }
    found
}

fn links_below(dir: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> {
    // Results may lie among the classes, and tools make links in hidden folders there.
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let tree = WalkDir::new(dir).min_depth(1).into_iter();
    let entries = tree.filter_entry(move |entry| !is_hidden(entry)).flatten();
    let links = entries.filter(walkdir::DirEntry::path_is_symlink);
    links.filter_map(|link| link.into_path().try_into().ok())
}

/// Folders are left out, since many jars say `ClassSummary-Path: .` and mean nothing by it.
fn named_jars(jar: &Utf8Path) -> Option<Vec<Utf8PathBuf>> {
    let file = std::io::BufReader::new(File::open(jar).ok()?);
    let mut archive = zip::ZipArchive::new(file).ok()?;
    let manifest = archive.by_name("META-INF/MANIFEST.MF").ok()?;
    let mut bytes = Vec::new();
    (manifest.take(LONGEST_MANIFEST).read_to_end(&mut bytes)).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.replace("\r\n", "\n").replace("\n ", "");
    let mut attributes = text.lines().filter_map(|line| line.split_once(": "));
    let (_, urls) = attributes.find(|(name, _)| name.eq_ignore_ascii_case("Class-Path"))?;
    let path = |url: &str| {
        let url = url.trim_start_matches("file:");
        let path = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        jar.with_file_name("").join(&*path)
    };
    let is_jar = |path: &Utf8PathBuf| path.extension() == Some("jar") && path.is_file();
    Some(urls.split_whitespace().map(path).filter(is_jar).collect())
}
