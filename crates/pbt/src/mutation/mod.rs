//! Bugs that lie in comments beside the correct code or in patches, and switching them on and off.

mod body;
mod language;
mod line;
mod patch;
mod source;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, Position};

use self::language::{Config, Language};
use self::patch::{Contents, PatchFile};
use self::source::SourceFile;
use crate::error::{Error, choices};
use crate::files;

/// The blocks of mutations in a folder's source files, and its patches.
#[derive(Debug, Clone, Default)]
pub struct Mutations {
    dir: Utf8PathBuf,
    sources: Vec<SourceFile>,
    /// The file, block and body of the first variant of each name.
    by_name: HashMap<String, (usize, usize, usize)>,
    patches: Arc<BTreeMap<String, PatchFile>>,
    /// The files that the patches change, as they were found.
    unpatched: Arc<Contents>,
    patches_on: BTreeSet<String>,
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
        let mut found = Self::with_patches(dir)?;
        for relative in candidates(path, dir, &config)? {
            let mut known = config.known.iter();
            if let Some(language) = known.find(|l| relative.extension() == Some(&l.extension)) {
                found.add(SourceFile::read(dir, &relative, language)?);
            }
        }
        Ok(found)
    }

    /// Only the patches. Asking for another mutation fails with the reason `why`.
    pub(crate) fn without_blocks(dir: &Utf8Path, why: String) -> Result<Self, Error> {
        Ok(Self {
            why_unsearched: Some(why),
            ..Self::with_patches(dir)?
        })
    }

    fn with_patches(dir: &Utf8Path) -> Result<Self, Error> {
        let patches = patch::find(dir)?;
        let unpatched = patch::read_all(dir, patches.values().flat_map(PatchFile::files))?;
        Ok(Self {
            dir: dir.into(),
            patches: patches.into(),
            unpatched: unpatched.into(),
            ..Self::default()
        })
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

    /// Every variant, in the order of files and lines, and then the patches.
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
        variants.extend(self.patches.iter().map(|(name, patch)| Variant {
            name: name.clone(),
            file: patch.path.strip_prefix(".").unwrap_or(&patch.path).into(),
            line: 1,
            block: String::new(),
            tags: Vec::new(),
            active: patch.is_applied,
        }));
        variants
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || self.patches.contains_key(name)
    }

    /// Switches these variants on, in memory. Other blocks stay as they are.
    pub fn set(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        let mut taken = HashMap::new();
        for name in names.iter().map(AsRef::as_ref) {
            let Some(&(source, block, body)) = self.by_name.get(name) else {
                if self.patches.contains_key(name) {
                    self.patches_on.insert(name.into());
                    continue;
                }
                let known = self.by_name.keys().chain(self.patches.keys());
                let known = choices(name, known.map(String::as_str));
                return Err(Error::Request(match &self.why_unsearched {
                    Some(why) => why.clone(),
                    None => format!("{} has no mutation `{name}`; {known}", self.dir),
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
        if !self.patches_on.is_empty() {
            // A patch may not apply, alone or after the other mutations.
            self.contents()?;
        }
        Ok(())
    }

    /// Makes the correct code active in every block, in memory.
    pub fn reset(&mut self) -> Result<(), Error> {
        if let Some(patch) = self.patches.values().find(|patch| patch.is_applied) {
            return Err(Error::Request(format!(
                "the bug of {} is in your files, and not in their last commit; take it out with `git restore`",
                patch.path
            )));
        }
        self.patches_on.clear();
        for source in &mut self.sources {
            (0..source.blocks.len()).try_for_each(|block| source.activate(block, 0))?;
        }
        Ok(())
    }

    /// Writes the files that have changed, and returns their paths.
    pub fn save(&self) -> Result<Vec<Utf8PathBuf>, Error> {
        match self.patches_on.first() {
            // Nothing in the files would tell `reset` which way the patch had gone.
            Some(name) => Err(Error::Request(format!(
                "`{name}` is the patch {}, which `pbt run` applies in its own copy; to change your files, use `git apply`",
                self.patches[name].path
            ))),
            None => self.save_in(&self.dir),
        }
    }

    /// What each file that a block or a patch can change would hold if it were saved.
    pub(crate) fn contents(&self) -> Result<Contents, Error> {
        let mut contents = Contents::clone(&self.unpatched);
        for source in &self.sources {
            contents.insert(source.relative.clone(), Some(source.bytes()));
        }
        for name in &self.patches_on {
            self.patches[name].switch_on(&mut contents)?;
        }
        Ok(contents)
    }

    pub(crate) fn save_in(&self, dir: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
        let mut changed = Vec::new();
        for (relative, bytes) in self.contents()? {
            let path = dir.join(relative);
            changed.extend(files::update(&path, bytes.as_deref())?.then_some(path));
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
