//! Java sources that are embedded in the program, and built into the user's cache on first use.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use include_dir::{Dir, DirEntry};
use sha2::{Digest, Sha256};
use tiltyard_files::At;
use tiltyard_files::digest::Digests;
use tiltyard_supervisor::Ending;
use zip::write::SimpleFileOptions;

use crate::{Error, Jdk, cache};

const JAVAC_LIMIT: Duration = Duration::from_secs(600);

/// The files of one Java project.
#[derive(Debug)]
pub struct EmbeddedJava<'a> {
    /// Begins the name of its folder in the cache. A hash of the files follows.
    pub name: &'a str,
    /// Whole folders, each with its path in the project.
    pub folders: &'a [(&'a str, Dir<'a>)],
    /// Single files, each with its path in the project.
    pub files: &'a [(&'a str, &'a [u8])],
}

impl EmbeddedJava<'_> {
    /// A jar for Java 8 of a project that needs nothing but the JDK, which saves starting Maven.
    /// `building` is called if the jar is not in the cache yet.
    pub fn jar(&self, jdk: &Jdk, building: impl FnOnce()) -> Result<Utf8PathBuf, Error> {
        let jar = format!("{}.jar", self.name);
        let dir = self.built(building, |project, out| {
            let classes = project.join("classes");
            fs::create_dir(&classes).at(&classes)?;
            let outcome = (jdk.command("javac").dir(project))
                .args(["-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1"])
                .args(["-g", "-encoding", "UTF-8", "-proc:none", "-d", "classes"])
                .args(jdk.release_options(8))
                .args(self.all_files().into_iter().map(|(path, _)| path))
                .run(JAVAC_LIMIT)?;
            match outcome.ending {
                Ending::Exited(0) => write_jar(&classes, &out.join(&jar)),
                Ending::Interrupted => Err(Error::Interrupted),
                ending => Err(Error::Build(format!(
                    "javac {ending} on Tiltyard's own sources:\n{}",
                    outcome.output.text()
                ))),
            }
        })?;
        Ok(dir.join(jar))
    }

    /// The project's folder in the cache. If that is missing or damaged, this calls `building`, and
    /// then `build` with a folder that holds the project and an empty one to fill.
    pub fn built(
        &self,
        building: impl FnOnce(),
        build: impl FnOnce(&Utf8Path, &Utf8Path) -> Result<(), Error>,
    ) -> Result<Utf8PathBuf, Error> {
        let files = self.all_files();
        let mut hash = Sha256::new();
        for (path, bytes) in &files {
            hash.update(path.as_str());
            hash.update(bytes);
        }
        let root = cache::root()?;
        let dir = root.join(format!("{}-{:.16x}", self.name, hash.finalize()));
        let hash_file = dir.with_extension("sha256");
        let is_intact = || {
            let recorded = fs::read_to_string(&hash_file).ok();
            recorded.is_some() && recorded == Digests::default().of(&dir, false).ok()
        };
        if is_intact() {
            return Ok(dir);
        }
        building();
        let (_lock, work) = cache::lock(&root)?;
        // Another process may have built it while this one waited for the lock.
        if is_intact() {
            return Ok(dir);
        }
        for (path, bytes) in files {
            write_file(&work.join(path), bytes)?;
        }
        let out = work.join("built");
        fs::create_dir(&out).at(&out)?;
        build(&work, &out)?;
        fs::write(&hash_file, Digests::default().of(&out, false)?).at(&hash_file)?;
        if dir.exists() {
            fs::rename(&dir, work.join("damaged")).at(&dir)?;
        }
        fs::rename(out, &dir).at(&dir)?;
        Ok(dir)
    }

    fn all_files(&self) -> Vec<(Utf8PathBuf, &[u8])> {
        let mut all = Vec::from_iter(self.files.iter().map(|&(path, bytes)| (path.into(), bytes)));
        for (prefix, folder) in self.folders {
            let mut open = Vec::from_iter(folder.entries());
            while let Some(entry) = open.pop() {
                open.extend(entry.children());
                if let DirEntry::File(file) = entry {
                    let path = format!("{prefix}/{}", file.path().display());
                    all.push((path.into(), file.contents()));
                }
            }
        }
        all
    }
}

/// Writes a file, and any folders above it that are missing.
pub fn write_file(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    fs::create_dir_all(path.with_file_name("")).at(path)?;
    Ok(fs::write(path, bytes).at(path)?)
}

fn write_jar(classes: &Utf8Path, jar: &Utf8Path) -> Result<(), Error> {
    let files = tiltyard_files::plain_files(classes)?;
    let write = || -> std::io::Result<File> {
        let mut zip = zip::ZipWriter::new(File::create(jar)?);
        for file in files {
            zip.start_file(file.as_str(), SimpleFileOptions::default())?;
            zip.write_all(&fs::read(classes.join(file))?)?;
        }
        Ok(zip.finish()?)
    };
    Ok(write().map(drop).at(jar)?)
}
