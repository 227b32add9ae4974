//! A project's libraries, gathered and built in one folder.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use tiltyard_files::At;
use tiltyard_jdk::Jdk;
use tiltyard_supervisor::{self as supervisor, Command, Ending};

use super::build::write;
use super::layout::{LIBRARY_SOURCES, ProjectFiles, in_folder};
use crate::{Error, Violation};

const NATIVES: &str = "native";
const C_LIMIT: Duration = Duration::from_secs(300);

pub(crate) struct Libraries {
    /// It holds nothing else, so a tool may have a copy.
    pub(crate) dir: Utf8PathBuf,
    /// The entries for the class path, from `dir`.
    pub(super) entries: Vec<Utf8PathBuf>,
    /// The hash of all that they are made from.
    pub(crate) digest: String,
    /// Why the C files could not be built here.
    pub(super) skip_reason: Option<String>,
}

impl Libraries {
    pub(super) fn gather(
        project: &Utf8Path,
        layout: &ProjectFiles,
        jdk: &Jdk,
        dir: Utf8PathBuf,
        violations: &mut Vec<Violation>,
    ) -> Result<Self, Error> {
        fs::create_dir_all(&dir).at(&dir)?;
        let mut all = Self {
            dir,
            entries: Vec::new(),
            digest: String::new(),
            skip_reason: None,
        };
        let mut hash = Sha256::new();
        for file in &layout.binaries {
            let bytes = fs::read(project.join(file)).at(project.join(file))?;
            hash.update(&bytes);
            let copy = match file.extension() {
                Some("jar") if !bytes.starts_with(b"PK") => {
                    let rule = "it is not a jar; fetch or build it again";
                    violations.push(Violation::new(file, None, rule));
                    continue;
                }
                Some("jar") => all.entries.push_mut(file.clone()).clone(),
                _ => Utf8Path::new(NATIVES).join(file.file_name().unwrap_or_default()),
            };
            write(&all.dir.join(copy), bytes)?;
        }
        for file in &layout.c_files {
            hash.update(fs::read(project.join(file)).at(project.join(file))?);
            violations.extend(all.build(project, file, jdk)?);
        }
        for (_, source) in in_folder(&layout.sources, LIBRARY_SOURCES) {
            hash.update(&source.text);
        }
        all.digest = format!("{:x}", hash.finalize());
        Ok(all)
    }

    /// The class path, with the folder at `dir`.
    pub(crate) fn classpath(&self, dir: &Utf8Path) -> Vec<Utf8PathBuf> {
        self.entries.iter().map(|entry| dir.join(entry)).collect()
    }

    /// The folder of the native libraries, if there are any.
    pub(crate) fn natives(&self) -> Option<Utf8PathBuf> {
        Some(self.dir.join(NATIVES)).filter(|dir| dir.is_dir())
    }

    /// Makes `libNAME.so` of `NAME.c`.
    fn build(
        &mut self,
        project: &Utf8Path,
        file: &Utf8Path,
        jdk: &Jdk,
    ) -> Result<Option<Violation>, Error> {
        let natives = self.dir.join(NATIVES);
        let library = natives.join(format!("lib{}.so", file.file_stem().unwrap_or_default()));
        fs::create_dir_all(&natives).at(&natives)?;
        let compiler = std::env::var("CC")
            .ok()
            .filter(|words| !words.trim().is_empty());
        let mut words = compiler.as_deref().unwrap_or("cc").split_whitespace();
        let program = words.next().unwrap_or_default();
        let headers = jdk.home().join("include");
        let outcome = Command::new(program)
            .args(words)
            .args([format!("-I{headers}"), format!("-I{headers}/linux")])
            .args(["-shared", "-fPIC", "-o", library.as_str(), file.as_str()])
            .dir(project)
            .env("PATH", std::env::var("PATH").unwrap_or_default())
            .run(C_LIMIT);
        match outcome {
            Err(supervisor::Error::Unavailable { .. }) => {
                self.skip_reason = Some(format!(
                    "native code needs a C compiler, and there is no `{program}`; install one, or name it in CC"
                ));
            }
            Ok(_) if !headers.join("jni.h").is_file() => {
                self.skip_reason = Some(format!(
                    "native code needs jni.h, which {} lacks; name a full JDK",
                    jdk.home()
                ));
            }
            Ok(outcome) if outcome.ending != Ending::Exited(0) => {
                let said = outcome.output.text();
                let ending = outcome.ending;
                let rule = format!(
                    "it must compile, and `{program}` {ending}: {:.600}",
                    said.trim()
                );
                return Ok(Some(Violation::new(file, None, rule)));
            }
            other => drop(other.map_err(tiltyard_jvm::Error::from)?),
        }
        Ok(None)
    }
}
