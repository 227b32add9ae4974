//! Parses a crate's modules, without its tests, and works out which takes what from which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use proc_macro2::{TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemMod, UseTree, Visibility};

/// The segments of a path such as `crate::a::B`. A module's path leaves out the `crate`.
type Path = Vec<String>;

/// The file of the module `from` uses an item that the file of the module `to` defines.
pub(super) struct Import {
    pub(super) from: Path,
    pub(super) to: Path,
    pub(super) name: String,
}

#[derive(Default)]
pub(super) struct Crate {
    modules: BTreeMap<Path, Module>,
    /// In all modules, without their tests.
    pub(super) lines: usize,
}

#[derive(Default)]
struct Module {
    /// The module whose file this one is written in: itself, unless it is `mod name { .. }`.
    file: Path,
    children: Vec<ItemMod>,
    defined: BTreeSet<String>,
    /// What each `use` brings in, by the name that it has here.
    aliases: BTreeMap<String, Path>,
    /// The `a::b` of each `use a::b::*`.
    globs: Vec<Path>,
    /// Every path in the code, and in each `use` that is no re-export.
    used: BTreeSet<Path>,
    test_lines: usize,
}

/// What a path leads to: an item of a module, or the module itself.
struct Target {
    module: Path,
    item: Option<String>,
}

impl Crate {
    pub(super) fn read(dir: &Utf8Path) -> Result<Self> {
        let src = dir.join("src");
        let root = if src.join("lib.rs").exists() {
            "lib.rs"
        } else {
            "main.rs"
        };
        let mut parsed = Self::default();
        parsed.add_file(Path::new(), &src.join(root), &src)?;
        Ok(parsed)
    }

    /// `dir` holds the files of the module's children.
    fn add_file(&mut self, path: Path, file: &Utf8Path, dir: &Utf8Path) -> Result<()> {
        let text = fs::read_to_string(file).with_context(|| file.to_string())?;
        let syntax = syn::parse_file(&text).with_context(|| file.to_string())?;
        if is_test_only(&syntax.attrs) {
            return Ok(());
        }
        self.lines += text.lines().count();
        self.add(path.clone(), path, &syntax.items, dir)
    }

    fn add(&mut self, path: Path, file: Path, items: &[Item], dir: &Utf8Path) -> Result<()> {
        let mut module = Module {
            file,
            ..Module::default()
        };
        for item in items {
            module
                .defined
                .extend(name_and_attributes(item).0.map(ToString::to_string));
            module.visit_item(item);
        }
        self.lines -= module.test_lines;
        for child in &module.children {
            let name = child.ident.to_string();
            let child_dir = dir.join(&name);
            let child_path = [&path[..], &[name]].concat();
            match &child.content {
                Some((_, items)) => self.add(child_path, module.file.clone(), items, &child_dir)?,
                None => self.add_file(child_path, &file_of(child, dir), &child_dir)?,
            }
        }
        self.modules.insert(path, module);
        Ok(())
    }

    pub(super) fn imports(&self) -> Vec<Import> {
        let mut imports = Vec::new();
        for (path, module) in &self.modules {
            for used in &module.used {
                // To name a module is no import yet; the paths that go on from that name are.
                if let Some(target) = self.resolve(path, used, false, &[])
                    && let Some(name) = target.item
                    && let Some(owner) = self.modules.get(&target.module)
                    && owner.file != module.file
                {
                    imports.push(Import {
                        from: module.file.clone(),
                        to: owner.file.clone(),
                        name,
                    });
                }
            }
        }
        imports
    }

    /// Follows a path that is written in the module `start`. `None` is for other crates' items and
    /// local names. A function and a module may share a name, and `wants_module` chooses.
    fn resolve(
        &self,
        start: &Path,
        path: &[String],
        wants_module: bool,
        open: &[(&Path, &str)],
    ) -> Option<Target> {
        let mut module = start.clone();
        for (at, segment) in path.iter().enumerate() {
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                name => {
                    let wants_module = wants_module || at + 1 < path.len();
                    let target = match self.look_up(&module, name, wants_module, open) {
                        None if at == 0
                            || self.modules.get(&module)?.aliases.contains_key(name) =>
                        {
                            return None;
                        }
                        // A macro has defined it.
                        None => Target {
                            module,
                            item: Some(name.into()),
                        },
                        Some(target) => target,
                    };
                    if target.item.is_some() {
                        return Some(target);
                    }
                    module = target.module;
                }
            }
        }
        Some(Target { module, item: None })
    }

    /// `open` are the look-ups under way. Without it, `use anyhow::anyhow` would never end.
    fn look_up(
        &self,
        path: &Path,
        name: &str,
        wants_module: bool,
        open: &[(&Path, &str)],
    ) -> Option<Target> {
        let module = self.modules.get(path)?;
        let child = [&path[..], &[name.into()]].concat();
        let child = self.modules.contains_key(&child).then_some(Target {
            module: child,
            item: None,
        });
        if (wants_module && child.is_some()) || open.contains(&(path, name)) {
            return child;
        }
        let open = [open, &[(path, name)]].concat();
        if module.defined.contains(name) {
            return Some(Target {
                module: path.clone(),
                item: Some(name.into()),
            });
        }
        if let Some(original) = module.aliases.get(name) {
            return self.resolve(path, original, wants_module, &open).or(child);
        }
        let mut globs = module
            .globs
            .iter()
            .filter_map(|glob| self.resolve(path, glob, true, &open));
        child.or_else(|| {
            globs.find_map(|glob| self.look_up(&glob.module, name, wants_module, &open))
        })
    }
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree, is_reexport: bool) {
        let extended = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (alias, path) = match tree {
            UseTree::Path(step) => {
                return self.add_use(&extended(&step.ident), &step.tree, is_reexport);
            }
            UseTree::Group(group) => {
                return (group.items.iter())
                    .for_each(|tree| self.add_use(prefix, tree, is_reexport));
            }
            UseTree::Glob(_) => {
                self.globs.push(prefix.into());
                (None, prefix.into())
            }
            UseTree::Name(leaf) if leaf.ident == "self" => {
                (prefix.last().cloned(), extended(&leaf.ident))
            }
            UseTree::Name(leaf) => (Some(leaf.ident.to_string()), extended(&leaf.ident)),
            UseTree::Rename(leaf) => (Some(leaf.rename.to_string()), extended(&leaf.ident)),
        };
        self.aliases
            .extend(alias.map(|alias| (alias, path.clone())));
        self.used.extend((!is_reexport).then_some(path));
    }

    /// Whether the code with these attributes is for tests only. If so, its lines are counted.
    fn skips(&mut self, attributes: &[Attribute], code: &impl Spanned) -> bool {
        let skips = is_test_only(attributes);
        if skips {
            self.test_lines += code.span().end().line - code.span().start().line + 1;
        }
        skips
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            _ if self.skips(name_and_attributes(item).1, item) => {}
            Item::Mod(child) => self.children.push(child.clone()),
            Item::Use(import) => self.add_use(
                &[],
                &import.tree,
                !matches!(import.vis, Visibility::Inherited),
            ),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        if !self.skips(&method.attrs, method) {
            visit::visit_impl_item_fn(self, method);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string());
        self.used.insert(segments.collect());
        visit::visit_path(self, path);
    }

    /// The arguments of a macro or an attribute, in which any `a::b::c` counts as a path.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let mut path = Path::new();
        // The punctuation since the last word, literal or bracket.
        let mut marks = String::new();
        for token in tokens.clone() {
            match token {
                TokenTree::Punct(mark) => {
                    marks.push(mark.as_char());
                    continue;
                }
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                TokenTree::Ident(word) if marks == "::" => path.push(word.to_string()),
                // After a dot, a word is a field or a method.
                TokenTree::Ident(word) if marks != "." => {
                    self.used
                        .insert(std::mem::replace(&mut path, vec![word.to_string()]));
                }
                _ => {}
            }
            marks.clear();
        }
        self.used.insert(path);
    }
}

fn name_and_attributes(item: &Item) -> (Option<&syn::Ident>, &[Attribute]) {
    match item {
        Item::Const(it) => (Some(&it.ident), &it.attrs),
        Item::Enum(it) => (Some(&it.ident), &it.attrs),
        Item::Fn(it) => (Some(&it.sig.ident), &it.attrs),
        Item::Macro(it) => (it.ident.as_ref(), &it.attrs),
        Item::Static(it) => (Some(&it.ident), &it.attrs),
        Item::Struct(it) => (Some(&it.ident), &it.attrs),
        Item::Trait(it) => (Some(&it.ident), &it.attrs),
        Item::Type(it) => (Some(&it.ident), &it.attrs),
        Item::Impl(it) => (None, &it.attrs),
        Item::Mod(it) => (None, &it.attrs),
        Item::Use(it) => (None, &it.attrs),
        _ => (None, &[]),
    }
}

fn is_test_only(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let is_cfg_test = attribute.path().is_ident("cfg")
            && attribute
                .parse_args::<syn::Ident>()
                .is_ok_and(|it| it == "test");
        is_cfg_test || attribute.path().is_ident("test")
    })
}

/// The file that `mod name;` stands for.
fn file_of(child: &ItemMod, dir: &Utf8Path) -> Utf8PathBuf {
    for attribute in child.attrs.iter().filter(|it| it.path().is_ident("path")) {
        if let Ok(pair) = attribute.meta.require_name_value()
            && let syn::Expr::Lit(literal) = &pair.value
            && let syn::Lit::Str(path) = &literal.lit
        {
            return dir.join(path.value());
        }
    }
    let file = dir.join(format!("{}.rs", child.ident));
    match file.exists() {
        true => file,
        false => dir.join(format!("{}/mod.rs", child.ident)),
    }
}
