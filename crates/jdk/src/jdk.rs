//! Finding JDKs.

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use tiltyard_supervisor::Command;

use crate::Error;

/// An installed JDK, version 8 or newer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Jdk {
    home: Utf8PathBuf,
    version: String,
    #[serde(skip)]
    feature: u32,
}

impl Jdk {
    /// The one that is `named`, or else the machine's default.
    pub fn or_default(named: Option<&Self>) -> Result<Self, Error> {
        named.cloned().map_or_else(|| Self::choose(None), Ok)
    }

    /// The JDK in `home`.
    pub fn at(home: &Utf8Path) -> Result<Self, Error> {
        let refuse = |reason: String| Error::NotAJdk {
            home: home.to_owned(),
            reason,
        };
        // Through the links, as in /usr/bin or a conda environment.
        let javac = home.join("bin/javac").canonicalize_utf8();
        let javac = javac.map_err(|_| refuse("it has no bin/javac".into()))?;
        let home = javac.ancestors().nth(2).unwrap_or(home).to_owned();
        let version = version_of(&home).ok_or_else(|| refuse("its java does not run".into()))?;
        match feature_of(&version) {
            Some(feature @ 8..) => Ok(Self {
                home,
                version,
                feature,
            }),
            _ => Err(refuse(format!(
                "its version is {version}, and 8 is the oldest that works"
            ))),
        }
    }

    /// The JDK in `home` if one is named, else that of `JAVA_HOME`, else the first on the `PATH`,
    /// else the first in the usual places.
    pub fn choose(home: Option<&Utf8Path>) -> Result<Self, Error> {
        match (home, var("JAVA_HOME")) {
            (Some(home), _) => Self::at(home),
            (None, Some(home)) => Self::at(home.as_str().into()),
            (None, None) => Self::find(|_| true).ok_or(Error::NoJdk),
        }
    }

    /// The first JDK whose version suits: in `JAVA_HOME`, on the `PATH`, then inside the folders
    /// that `TILTYARD_JDKS` lists or, without it, those where installers put JDKs.
    pub fn find(suits: impl Fn(u32) -> bool) -> Option<Self> {
        let home = var("HOME").unwrap_or_default();
        let usual = format!(
            "/usr/lib/jvm:/usr/java:/opt:/opt/java:{home}/.jdks:{home}/.sdkman/candidates/java"
        );
        let path = var("PATH").unwrap_or_default();
        let folders = var("TILTYARD_JDKS").unwrap_or(usual);
        let on_path = path.split(':').filter_map(|dir| {
            let javac = Utf8Path::new(dir).join("javac").canonicalize_utf8().ok()?;
            javac.ancestors().nth(2).map(Utf8Path::to_owned)
        });
        let installed = folders.split(':').flat_map(|folder| {
            let entries = Utf8Path::new(folder).read_dir_utf8().into_iter().flatten();
            let mut homes = Vec::from_iter(entries.flatten().map(camino::Utf8DirEntry::into_path));
            homes.push(folder.into());
            homes.sort();
            homes
        });
        let java_home = var("JAVA_HOME").map(Utf8PathBuf::from);
        let homes = java_home.into_iter().chain(on_path).chain(installed);
        homes
            .filter_map(|home| Self::at(&home).ok())
            .find(|jdk| suits(jdk.feature))
    }

    /// Its full version, such as `17.0.2`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// What `JAVA_HOME` should be.
    pub fn home(&self) -> &Utf8Path {
        &self.home
    }

    /// The release: 8, 11, 17 and so on.
    pub fn feature(&self) -> u32 {
        self.feature
    }

    /// One of its programs, in an environment that holds only a UTF-8 locale.
    pub fn command(&self, program: &str) -> Command {
        // The JVM encodes file names by the locale, whatever `file.encoding` says.
        Command::new(self.home.join("bin").join(program)).env("LC_ALL", "C.UTF-8")
    }

    /// The options with which its `javac` compiles for a release of Java.
    pub fn release_options(&self, release: u32) -> Vec<String> {
        let flags: &[&str] = match self.feature {
            own if own == release => &[],
            8 => &["-source", "-target"],
            _ => &["--release"],
        };
        let with_value = |flag: &&str| [flag.to_string(), release.to_string()];
        flags.iter().flat_map(with_value).collect()
    }

    /// The jars of the class library, if it has any; from 9 on it has not.
    pub fn platform(&self) -> Vec<Utf8PathBuf> {
        let jars = ["rt.jar", "jce.jar", "jsse.jar"].map(|jar| self.home.join("jre/lib").join(jar));
        jars.into_iter().filter(|jar| jar.is_file()).collect()
    }
}

fn var(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn version_of(home: &Utf8Path) -> Option<String> {
    let quoted =
        |text: &str, after: &str| Some(text.split_once(after)?.1.split('"').next()?.to_owned());
    let java = home.join("bin/java");
    let release = std::fs::read_to_string(home.join("release"))
        .ok()
        .filter(|_| java.is_file());
    release
        .and_then(|text| quoted(&text, "JAVA_VERSION=\""))
        .or_else(|| {
            let outcome = Command::new(java)
                .arg("-version")
                .run(Duration::from_secs(60))
                .ok()?;
            quoted(&outcome.output.text(), "version \"")
        })
}

fn feature_of(version: &str) -> Option<u32> {
    let version = version.strip_prefix("1.").unwrap_or(version);
    version
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_ways_of_numbering_are_read() {
        let features = ["1.8.0_472", "17.0.15", "25", "26-ea", "x"].map(super::feature_of);
        assert_eq!(features, [Some(8), Some(17), Some(25), Some(26), None]);
    }
}
