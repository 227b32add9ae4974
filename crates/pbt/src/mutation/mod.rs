//! Bugs that lie in comments beside the correct code, and switching them on and off.

mod body;
mod language;
mod line;
mod source;

use std::collections::{HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, Position};

use self::language::{Config, Language};
use self::source::SourceFile;
use crate::error::{Error, choices};

/// The blocks of mutations in a folder's source files.
#[derive(Debug, Clone, Default)]
pub struct Mutations {
    dir: Utf8PathBuf,
    sources: Vec<SourceFile>,
    /// The file, block and body of the first variant of each name.
    by_name: HashMap<String, (usize, usize, usize)>,
    /// Why no file was searched, if none was.
    why_unsearched: Option<String>,
}

/// One bug that can be switched on.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Variant {
    /// Its name.
    pub name: String,
    /// Its file.
    pub file: Utf8PathBuf,
    /// The line of its header.
    pub line: usize,
    /// The name of its block, or nothing.
    pub block: String,
    /// The tags of its block.
    pub tags: Vec<String>,
    /// Whether it is switched on.
    pub active: bool,
}

impl Mutations {
    /// Reads a file, or the files below a folder: those of one `language`, or else of all that are
    /// known. Hidden folders, caches and links are left out.
    pub fn find(path: &Utf8Path, language: Option<&str>) -> Result<Self, Error> {
        let dir = match path.parent() {
            Some(parent) if path.is_file() && parent == "" => ".".into(),
            Some(parent) if path.is_file() => parent,
            _ => path,
        };
        let mut config = Config::find(dir)?;
        if let Some(language) = language {
            let names = || config.known.iter().map(|known| &*known.name);
            if !names().any(|name| name.eq_ignore_ascii_case(language)) {
                return Err(Error::Request(format!(
                    "the comments of the language `{language}` are not known; define them under `custom_languages` in marauder.toml, or mend the name: {}",
                    choices(language, names())
                )));
            }
            let wanted = |name: &str| name.eq_ignore_ascii_case(language);
            config.known.retain(|known| wanted(&known.name));
        } else if !config.searched.is_empty() {
            let built_in = Language::built_in();
            config.known.retain(|known| {
                let is_named = |name: &String| name.eq_ignore_ascii_case(&known.name);
                let is_custom = built_in.iter().all(|other| other.name != known.name);
                is_custom || config.searched.iter().any(is_named)
            });
        }
        let mut found = Self::none(dir);
        for relative in candidates(path, dir, &config)? {
            let mut known = config.known.iter();
            if let Some(language) = known.find(|l| relative.extension() == Some(&l.extension)) {
                found.add(SourceFile::read(dir, &relative, language)?);
            }
        }
        Ok(found)
    }

    /// No mutations. Asking for one fails with the reason `why`.
    pub(crate) fn unreadable(dir: &Utf8Path, why: String) -> Self {
        Self {
            why_unsearched: Some(why),
            ..Self::none(dir)
        }
    }

    fn none(dir: &Utf8Path) -> Self {
        Self {
            dir: dir.into(),
            ..Self::default()
        }
    }

    fn add(&mut self, source: SourceFile) {
        for (block, each) in source.blocks.iter().enumerate() {
            for (body, variant) in each.bodies.iter().enumerate().skip(1) {
                let place = (self.sources.len(), block, body);
                self.by_name.entry(variant.name.clone()).or_insert(place);
            }
        }
        if !source.blocks.is_empty() {
            self.sources.push(source);
        }
    }

    /// Every variant, in the order of files and lines.
    pub fn variants(&self) -> Vec<Variant> {
        let mut variants = Vec::new();
        for source in &self.sources {
            for block in &source.blocks {
                let bodies = block.bodies.iter().enumerate().skip(1);
                variants.extend(bodies.map(|(at, body)| Variant {
                    name: body.name.clone(),
                    file: source.path.strip_prefix(".").unwrap_or(&source.path).into(),
                    line: body.line,
                    block: block.name.clone(),
                    tags: block.tags.clone(),
                    active: at == block.active,
                }));
            }
        }
        variants
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Switches these variants on, in memory. Other blocks stay as they are.
    pub fn set(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        let mut taken = HashMap::new();
        for name in names.iter().map(AsRef::as_ref) {
            let Some(&(source, block, body)) = self.by_name.get(name) else {
                let known = choices(name, self.by_name.keys().map(String::as_str));
                let patch = self.dir.join(format!("patches/{name}.patch"));
                return Err(Error::Request(if let Some(why) = &self.why_unsearched {
                    why.clone()
                } else if patch.exists() {
                    format!(
                        "the mutation `{name}` is the patch {patch}, and patches are not supported; write it as a block in the source"
                    )
                } else {
                    format!("{} has no mutation `{name}`; {known}", self.dir)
                }));
            };
            let file = &mut self.sources[source];
            let rival = taken.insert((source, block), name);
            if let Some(other) = rival.filter(|&other| other != name) {
                let line = Some(file.blocks[block].bodies[0].line);
                let position = Position {
                    file: &file.path,
                    line,
                };
                let problem = format!(
                    "`{other}` and `{name}` replace the same code, at {position}; keep one of them"
                );
                return Err(Error::Request(problem));
            }
            file.switch_on(block, body)?;
        }
        Ok(())
    }

    /// Makes the correct code active in every block, in memory.
    pub fn reset(&mut self) -> Result<(), Error> {
        for source in &mut self.sources {
            (0..source.blocks.len()).try_for_each(|block| source.activate(block, 0))?;
        }
        Ok(())
    }

    /// Writes the files that have changed, and returns their paths.
    pub fn save(&self) -> Result<Vec<Utf8PathBuf>, Error> {
        self.save_in(&self.dir)
    }

    /// What each file with a block would hold if it were saved.
    pub(crate) fn contents(&self) -> HashMap<std::path::PathBuf, Vec<u8>> {
        let content =
            |source: &SourceFile| (self.dir.join(&source.relative).into(), source.bytes());
        self.sources.iter().map(content).collect()
    }

    pub(crate) fn save_in(&self, dir: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
        let mut changed = Vec::new();
        for source in &self.sources {
            changed.extend(source.write(dir)?.then(|| dir.join(&source.relative)));
        }
        Ok(changed)
    }
}

/// Whether a folder holds only what a build makes again.
pub(crate) fn is_cache(dir: &std::path::Path) -> bool {
    let names = [".stack-work", "dist-newstyle", "_build", "__pycache__"];
    names.iter().any(|name| dir.ends_with(name)) || dir.join("CACHEDIR.TAG").exists()
}

/// The files at or below `path` that `config` does not exclude, from `dir`.
fn candidates(path: &Utf8Path, dir: &Utf8Path, config: &Config) -> Result<Vec<Utf8PathBuf>, Error> {
    let ignored = config.use_gitignore.then(|| crate::git::ignored(dir));
    let ignored: HashSet<_> = ignored.iter().flatten().map(std::path::Path::new).collect();
    let wanted = |entry: &walkdir::DirEntry| {
        let relative = entry.path().strip_prefix(dir).unwrap_or(entry.path());
        let name = entry.file_name().to_string_lossy();
        let matches = |rule: &glob::Pattern| rule.matches_path(relative) || rule.matches(&name);
        entry.depth() == 0
            || !(name.starts_with('.')
                || ignored.contains(relative)
                || config.ignore.iter().any(matches)
                || (entry.file_type().is_dir() && is_cache(entry.path())))
    };
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(path).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(wanted) {
        let entry = entry.at(path)?;
        let file = Utf8Path::from_path(entry.path()).filter(|_| entry.file_type().is_file());
        files.extend(file.map(|file| file.strip_prefix(dir).unwrap_or(file).to_owned()));
    }
    Ok(files)
}
