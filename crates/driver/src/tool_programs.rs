//! The programs of a tool that lie outside its folder, and what they need to read.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files as files;
use tiltyard_results::ResultsDir;
use tiltyard_results::layout::STAGING_PREFIX;
use tiltyard_supervisor::programs::{Programs, is_executable, paths_in, python_folders, script};
use walkdir::WalkDir;

use crate::Tool;

/// The operating system keeps these up to date, and no generator is among them.
const SYSTEM_PROGRAMS: [&str; 4] = ["/usr/bin", "/usr/sbin", "/bin", "/sbin"];

impl Tool {
    /// The files and folders outside its own that are part of its program, each by a name that
    /// does not depend on where it lies.
    pub(crate) fn programs(&self) -> BTreeMap<String, Utf8PathBuf> {
        let mut all = self.named_programs();
        let scripts = Vec::from_iter(all.values().filter_map(|program| script(program)));
        let words = BTreeSet::from_iter(scripts.iter().flat_map(|script| paths_in(script)));
        for name in words.into_iter().filter(|word| word.iter().count() == 1) {
            if let Ok(path) = self.find(name.as_str()) {
                all.insert(name.to_string(), path);
            }
        }
        for file in self.bin_dir.iter().flat_map(|dir| programs_in(dir)) {
            all.insert(file.file_name().unwrap_or_default().into(), file);
        }
        let modules = self.python_modules(&all, &scripts);
        all.retain(|_, path| {
            let real = path.canonicalize_utf8().unwrap_or_default();
            let is_systems = SYSTEM_PROGRAMS.iter().any(|dir| path.starts_with(dir));
            let is_own = real.starts_with(&self.dir) || real.starts_with(self.jdk.home());
            !is_systems && !is_own && is_program_file(path)
        });
        let packages = Vec::from_iter(all.iter().filter_map(|(name, program)| {
            python_package(program).map(|listing| (format!("{name}'s package"), listing))
        }));
        all.extend(packages);
        all.extend(modules);
        for path in self.jars_in_scripts() {
            all.insert(path.file_name().unwrap_or_default().into(), path);
        }
        // A link to a file counts as that file in the hash of the tool's folder.
        for link in self.links() {
            if link.is_dir() && is_program(&link) {
                let name = link.strip_prefix(&self.dir).unwrap_or(&link).to_string();
                all.insert(name, link);
            }
        }
        all
    }

    /// The packages that its commands or `scripts` run with `-m`, by any Python among `programs`.
    fn python_modules(
        &self,
        programs: &BTreeMap<String, Utf8PathBuf>,
        scripts: &[String],
    ) -> Vec<(String, Utf8PathBuf)> {
        let commands = [self.driver_programs.clone(), self.args.clone()].concat();
        let texts = commands.iter().chain(scripts);
        let words = Vec::from_iter(texts.flat_map(|text| paths_in(text)));
        let named = words.windows(2).filter(|pair| pair[0] == "-m");
        let packages = named.filter_map(|pair| pair[1].as_str().split('.').next());
        let names = BTreeSet::from_iter(packages.filter(|it| !it.is_empty() && !it.contains('/')));
        let pythons = programs.iter().filter(|(it, _)| it.starts_with("python"));
        let prefixes = pythons.filter_map(|(_, path)| path.ancestors().nth(2));
        let mut found = Vec::new();
        for folder in prefixes.flat_map(python_folders) {
            for name in &names {
                let mut places = vec![folder.join(name), folder.join(format!("{name}.py"))];
                // The pointer of an editable package may lead to that package itself.
                places.extend(folder.ends_with(name).then(|| folder.clone()));
                if let Some(path) = places.into_iter().find(|path| path.exists()) {
                    found.push((format!("module {name}"), path));
                }
            }
        }
        found
    }

    /// What it may read because its commands, variables and links lead there. Finding it takes a
    /// walk through the tool's folder.
    pub(crate) fn inferred_paths(&self) -> Vec<Utf8PathBuf> {
        let search_path = self.search_path();
        let mut programs = Programs::on_path(search_path.iter().map(Utf8PathBuf::as_path));
        let values = self.settings.env.values().flat_map(|value| {
            let parts = value.split(':').map(Utf8Path::new);
            parts.chain(paths_in(value)).map(Utf8Path::to_owned)
        });
        let links = self.links();
        for link in links.iter().filter(|link| link.ends_with("pyvenv.cfg")) {
            programs.add_base_of(&link.with_file_name(""));
        }
        let paths = (self.driver_paths.iter().cloned())
            .chain(self.named_programs().into_values())
            .chain(values.filter(|value| value.is_absolute()))
            .chain(links.into_iter().filter(|link| is_program(link)));
        paths.for_each(|path| programs.add(&path));
        let mut paths = programs.into_paths();
        // Its own files are in its view.
        let is_own = |real: Utf8PathBuf| real.starts_with(&self.dir);
        paths.retain(|path| !path.canonicalize_utf8().is_ok_and(is_own));
        paths
    }

    /// The jars outside its folder that its scripts name, and folders of jars such as `../lib`. Many
    /// adapters share them.
    pub(crate) fn jars_in_scripts(&self) -> Vec<Utf8PathBuf> {
        let scripts = Vec::from_iter(self.named_programs().values().filter_map(|it| script(it)));
        let path = |word: &Utf8Path| {
            // What stands before `../` is a variable for the script's own folder.
            let word = word.as_str();
            let word = &word[word.find("../").unwrap_or(0)..];
            self.dir
                .join(word.trim_end_matches("*.jar").trim_end_matches('*'))
        };
        let is_jar = |path: &Utf8Path| path.extension() == Some("jar") && path.is_file();
        let is_wanted = |path: &Utf8PathBuf| {
            let holds_jars = || path.ends_with("lib") && programs_in(path).any(|it| is_jar(&it));
            let real = path.canonicalize_utf8().unwrap_or_default();
            // That leaves out its own folder, and its rivals'.
            let mut apart = real.ancestors().filter(|dir| !self.dir.starts_with(dir));
            let is_tools =
                real.starts_with(&self.dir) || apart.any(|it| it.join("runtool").exists());
            !is_tools && (is_jar(path) || holds_jars())
        };
        let words = scripts.iter().flat_map(|script| paths_in(script));
        let paths = BTreeSet::from_iter(words.filter(|word| word.as_str().contains('/')).map(path));
        paths.into_iter().filter(is_wanted).collect()
    }

    /// The links that lead out of its folder, and the settings of Python environments, which do too.
    pub(crate) fn links(&self) -> Vec<Utf8PathBuf> {
        let is_ours = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_str().unwrap_or_default();
            let is_temp = entry.depth() == 1 && name == "temp";
            is_temp || ResultsDir::is_name(name) || name.starts_with(STAGING_PREFIX)
        };
        let tree = WalkDir::new(&self.dir).min_depth(1).into_iter();
        let leads_out = |entry: &walkdir::DirEntry| {
            let real = || entry.path().canonicalize();
            let is_outside = || real().is_ok_and(|it| !it.starts_with(&self.dir));
            entry.path_is_symlink() && is_outside() || entry.file_name() == "pyvenv.cfg"
        };
        let entries = tree.filter_entry(|entry| !is_ours(entry)).flatten();
        let found = entries.filter(leads_out);
        Vec::from_iter(found.filter_map(|entry| entry.into_path().try_into().ok()))
    }

    /// The files and folders that its commands name, by their last names.
    pub(crate) fn named_programs(&self) -> BTreeMap<String, Utf8PathBuf> {
        let mut words = self.driver_programs.clone();
        for word in self.settings.wrapper.iter().chain(&self.args) {
            words.push(word.clone());
            words.extend(word.split(['=', ':']).map(String::from));
        }
        let mut found = BTreeMap::new();
        for word in words.iter().filter(|word| !word.is_empty()) {
            let path = match word.contains('/') {
                true => Some(self.dir.join(word)).filter(|path| path.exists()),
                false => self.find(word).ok(),
            };
            let Some(path) = path.filter(|path| found.values().all(|known| known != path)) else {
                continue;
            };
            let mut name = path.file_name().unwrap_or_default().to_owned();
            while found.contains_key(&name) {
                name.push('\'');
            }
            found.insert(name, path);
        }
        found
    }
}

/// A tool's author may have made the link, so it opens programs only, and no other file of the user's.
fn is_program(path: &Utf8Path) -> bool {
    let holds_programs = |dir: &Utf8Path| programs_in(dir).next().is_some();
    is_program_file(path) || holds_programs(path) || holds_programs(&path.join("bin"))
}

fn is_program_file(path: &Utf8Path) -> bool {
    let real = path.canonicalize_utf8().unwrap_or_default();
    is_executable(&real) || real.is_file() && matches!(real.extension(), Some("jar" | "so" | "py"))
}

fn programs_in(dir: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    files::entries(dir).filter(|path| is_program_file(path))
}

/// The script that pip writes for a package stays the same in every version. This is the file in
/// which pip lists that package's hashes.
fn python_package(program: &Utf8Path) -> Option<Utf8PathBuf> {
    script(program).filter(|script| script.contains("python"))?;
    let program = program.canonicalize_utf8().ok()?;
    let prefix = glob::Pattern::escape(program.ancestors().nth(2)?.as_str());
    let listings = glob::glob(&format!(
        "{prefix}/lib/python*/*-packages/*.dist-info/RECORD"
    ));
    let entry = format!("/bin/{},", program.file_name()?);
    let has_program =
        |listing: &_| std::fs::read_to_string(listing).is_ok_and(|it| it.contains(&entry));
    listings.ok()?.flatten().find(has_program)?.try_into().ok()
}
