//! What a contained tree must be able to read for a program to run, beside the system.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{paths, system};

/// A folder with one of these is a whole installation: of conda, a Python environment, pyenv or its
/// kin, Homebrew, a JDK or Maven.
const INSTALLATION_MARKERS: [&str; 7] = [
    "conda-meta",
    "pyvenv.cfg",
    "shims",
    "Cellar",
    "lib/jrt-fs.jar",
    "jre/lib/rt.jar",
    "bin/m2.conf",
];
/// Where the programs in any other `bin` have their libraries.
const BESIDE_BIN: [&str; 5] = ["lib", "lib64", "libexec", "include", "share"];
const LONGEST_SCRIPT: u64 = 64 << 10;

/// Files and folders, gathered program by program. None is the home folder, or holds it.
#[derive(Debug, Default)]
pub struct Programs {
    paths: BTreeSet<Utf8PathBuf>,
    home: Option<Utf8PathBuf>,
}

impl Programs {
    /// Everything that the programs in the folders of a `PATH` need.
    pub fn on_path<'a>(folders: impl IntoIterator<Item = &'a Utf8Path>) -> Self {
        let mut programs = Self {
            paths: BTreeSet::new(),
            home: paths::home(),
        };
        let folders = folders.into_iter().filter(|dir| dir.is_absolute());
        let mut seen = BTreeSet::new();
        for dir in folders {
            programs.add_path(dir);
            let dir = paths::real(dir);
            if !seen.insert(dir.clone()) {
                continue;
            }
            programs.add_libraries_of(&dir);
            // The links in an installation stay within it.
            if programs.installation(&dir).is_none() {
                programs.add_linked(&dir);
            }
        }
        programs
    }

    /// Adds a file or a folder. A program brings its libraries, and a script its interpreter and
    /// the installations that it names.
    pub fn add(&mut self, program: &Utf8Path) {
        if self.paths.contains(program) || !is_executable(program) {
            return self.add_path(program);
        }
        self.paths.insert(program.to_owned());
        let real = paths::real(program);
        // The interpreter of a Python environment is a link out of it.
        for file in [program, &real] {
            self.add_libraries_of(&paths::real(file.parent().unwrap_or(file)));
        }
        let Some(script) = script(program) else {
            return;
        };
        if let Some(interpreter) = script.split_whitespace().next().map(Utf8Path::new) {
            self.add(interpreter);
        }
        for path in paths_in(&script).filter(|path| path.is_absolute() && path.exists()) {
            let dir = paths::real(path.parent().unwrap_or(path));
            let found = self.installation(&dir);
            if let Some(root) = found.or_else(|| self.installation(&paths::real(path))) {
                self.paths.insert(path.to_owned());
                self.add_installation(&root);
            }
        }
    }

    fn add_path(&mut self, path: &Utf8Path) {
        if path.is_absolute() && path.exists() && !self.holds_home(&paths::real(path)) {
            self.paths.insert(path.to_owned());
        }
    }

    /// Adds what the Python environment in `root` has outside itself, if there is one.
    pub fn add_base_of(&mut self, root: &Utf8Path) {
        python_folders(root)
            .iter()
            .for_each(|dir| self.add_path(dir));
        let settings = fs::read_to_string(root.join("pyvenv.cfg")).unwrap_or_default();
        let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
        if let Some((_, dir)) = pairs.find(|(key, _)| key.trim() == "home") {
            self.add_path(dir.trim().into());
            self.add_libraries_of(&paths::real(dir.trim().into()));
        }
    }

    /// The paths to pass to [`crate::Containment::read_only`].
    pub fn into_paths(self) -> Vec<Utf8PathBuf> {
        let is_needed =
            |path: &Utf8PathBuf| !system::holds(path) || !system::holds(&paths::real(path));
        let mut paths = Vec::from_iter(self.paths.into_iter().filter(is_needed));
        // Each path costs a rule, and perhaps a mount.
        paths.dedup_by(|inner, outer| inner.starts_with(&*outer) && paths::real(inner) == *inner);
        paths
    }

    /// Adds the programs elsewhere that the links in `dir` point to.
    fn add_linked(&mut self, dir: &Utf8Path) {
        for entry in dir.read_dir_utf8().into_iter().flatten().flatten() {
            let Ok(target) = entry.path().read_link_utf8() else {
                continue;
            };
            // Most of the links in /usr/bin name a neighbour.
            if target.as_str().contains('/') && !system::holds(&paths::real(entry.path())) {
                self.add(entry.path());
            }
        }
    }

    /// Adds the libraries that belong with a folder of programs. `dir` has no links.
    fn add_libraries_of(&mut self, dir: &Utf8Path) {
        if system::holds(dir) {
            return;
        }
        for checkout in python_folders(dir.parent().unwrap_or(dir)) {
            self.add_path(&checkout);
        }
        if let Some(root) = self.installation(dir) {
            return self.add_installation(&root);
        }
        let Some(prefix) = dir.parent().filter(|_| dir.ends_with("bin")) else {
            return;
        };
        self.add_path(dir);
        for name in BESIDE_BIN {
            // Desktops keep passwords in ~/.local/share.
            if name != "share" || !prefix.ends_with(".local") {
                self.add_path(&prefix.join(name));
            }
        }
    }

    fn add_installation(&mut self, root: &Utf8Path) {
        if self.paths.insert(root.to_owned()) {
            self.add_base_of(root);
        }
    }

    /// The outermost installation that holds `path`, since a conda environment needs its base.
    fn installation(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let is_marked = |dir: &&Utf8Path| {
            INSTALLATION_MARKERS
                .iter()
                .any(|mark| dir.join(mark).exists())
        };
        let folders = path.ancestors().filter(|dir| !self.holds_home(dir));
        folders.filter(is_marked).last().map(Utf8Path::to_owned)
    }

    fn holds_home(&self, dir: &Utf8Path) -> bool {
        dir == "/" || self.home.as_ref().is_some_and(|home| home.starts_with(dir))
    }
}

/// Where the Python in `prefix/bin` finds packages: its own folders, and the checkouts of those
/// that were installed with `pip install -e`.
pub fn python_folders(prefix: &Utf8Path) -> Vec<Utf8PathBuf> {
    let entries = |dir: &Utf8Path| {
        let listing = dir.read_dir_utf8().into_iter().flatten().flatten();
        Vec::from_iter(listing.map(camino::Utf8DirEntry::into_path))
    };
    let is_named =
        |path: &Utf8Path, start| path.file_name().is_some_and(|it| it.starts_with(start));
    let has_modules = |dir: &Utf8Path| entries(dir).iter().any(|it| it.extension() == Some("py"));
    let mut folders = Vec::new();
    let versions = entries(&prefix.join("lib"));
    for version in versions.iter().filter(|dir| is_named(dir, "python")) {
        let packages = version.join("site-packages");
        let is_pointer =
            |file: &Utf8PathBuf| file.extension() == Some("pth") || is_named(file, "__editable__");
        for pointer in entries(&packages).into_iter().filter(is_pointer) {
            let text = fs::read_to_string(pointer).unwrap_or_default();
            let named = paths_in(&text).chain(text.lines().map(Utf8Path::new));
            let is_checkout =
                |dir: &&Utf8Path| has_modules(dir) || entries(dir).iter().any(|it| has_modules(it));
            let named = named.filter(|dir| dir.is_absolute());
            folders.extend(named.filter(is_checkout).map(Utf8Path::to_owned));
        }
        folders.push(packages);
    }
    folders
}

/// Whether a file is there, and is marked as a program.
pub fn is_executable(path: &Utf8Path) -> bool {
    let about = path.metadata().ok().filter(fs::Metadata::is_file);
    about.is_some_and(|about| about.permissions().mode() & 0o111 != 0)
}

/// The start of a script, from after its `#!`.
pub fn script(program: &Utf8Path) -> Option<String> {
    let mut start = Vec::new();
    let file = File::open(program).ok()?;
    file.take(LONGEST_SCRIPT).read_to_end(&mut start).ok()?;
    Some(String::from_utf8_lossy(start.strip_prefix(b"#!")?).into_owned())
}

/// The words of a script, a command or a message that could be paths or programs' names.
pub fn paths_in(text: &str) -> impl Iterator<Item = &Utf8Path> {
    let is_border = |c: char| c.is_whitespace() || "'\"`‘’=:;,()<>|&[]".contains(c);
    let words = text.split(is_border).filter(|word| !word.is_empty());
    words.map(Utf8Path::new)
}
