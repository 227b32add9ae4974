//! Lists the libraries' public items. The lint `unreachable_pub` sees to it that `pub` means public.

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8Path;
use quote::{ToTokens, quote};
use syn::{Attribute, Field, ImplItem, Item, TraitItem, Type, Visibility};

pub(super) fn list() -> BTreeSet<String> {
    let crates = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("crates");
    let mut lines = BTreeSet::new();
    for entry in crates.read_dir_utf8().unwrap().map(Result::unwrap) {
        let (src, mut items) = (entry.path().join("src"), Vec::new());
        gather(
            &src.join("lib.rs"),
            &src,
            entry.file_name(),
            true,
            &mut items,
        );
        let types = BTreeSet::from_iter(items.iter().filter_map(|(_, item)| match item {
            Item::Struct(it) if is_public(&it.vis) => Some(it.ident.to_string()),
            Item::Enum(it) if is_public(&it.vis) => Some(it.ident.to_string()),
            _ => None,
        }));
        for (module, item) in &items {
            let described = describe(item, &types).into_iter();
            lines.extend(described.map(|line| format!("{module}: {}", tidy(&line))));
        }
    }
    lines
}

/// Pairs each item with the public module around it, so that private files can be moved freely.
fn gather(
    file: &Utf8Path,
    dir: &Utf8Path,
    module: &str,
    is_open: bool,
    all: &mut Vec<(String, Item)>,
) {
    let source = syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap();
    for item in source.items {
        if let Item::Mod(inner) = &item
            && inner.content.is_none()
            && inner.ident != "tests"
        {
            let dir = dir.join(inner.ident.to_string());
            let files = [dir.with_extension("rs"), dir.join("mod.rs")];
            let file = files.into_iter().find(|file| file.exists()).unwrap();
            if is_open && is_public(&inner.vis) {
                gather(
                    &file,
                    &dir,
                    &format!("{module}::{}", inner.ident),
                    true,
                    all,
                );
            } else {
                gather(&file, &dir, module, false, all);
            }
        }
        all.push((module.into(), item));
    }
}

fn describe(item: &Item, types: &BTreeSet<String>) -> Vec<String> {
    match item {
        Item::Fn(it) if is_public(&it.vis) => vec![text(&it.sig)],
        Item::Use(it) if is_public(&it.vis) => uses("use ", &it.tree),
        Item::Const(it) if is_public(&it.vis) => {
            vec![format!("const {}: {}", it.ident, text(&it.ty))]
        }
        Item::Type(it) if is_public(&it.vis) => {
            vec![format!("type {} = {}", it.ident, text(&it.ty))]
        }
        Item::Struct(it) if is_public(&it.vis) => {
            let open = it.fields.iter().filter(|field| is_public(&field.vis));
            let fields = open.map(|field| format!("{}.{}", it.ident, member(field)));
            let name = format!("{}{}", it.ident, text(&it.generics));
            heading("struct", &name, &it.attrs).chain(fields).collect()
        }
        Item::Enum(it) if is_public(&it.vis) => {
            let variants = it.variants.iter().map(|variant| {
                let fields = Vec::from_iter(variant.fields.iter().map(member)).join(", ");
                format!("{}::{}({fields})", it.ident, variant.ident).replace("()", "")
            });
            let name = format!("{}{}", it.ident, text(&it.generics));
            heading("enum", &name, &it.attrs).chain(variants).collect()
        }
        Item::Trait(it) if is_public(&it.vis) => {
            let methods = it.items.iter().filter_map(|item| match item {
                TraitItem::Fn(method) if method.default.is_some() => Some(text(&method.sig)),
                TraitItem::Fn(method) => Some(format!("required {}", text(&method.sig))),
                _ => None,
            });
            let lines = methods.chain([text(&it.supertraits)]);
            Vec::from_iter(lines.map(|line| format!("trait {}: {line}", it.ident)))
        }
        Item::Impl(it) => {
            let (owner, name) = (text(&it.self_ty), last_name(&it.self_ty));
            if let Some((_, path, _)) = &it.trait_ {
                let line = format!("{owner} is {}", text(path));
                return Vec::from_iter(types.contains(&name).then_some(line));
            }
            let members = it.items.iter().filter_map(|item| match item {
                ImplItem::Fn(it) if is_public(&it.vis) => Some(text(&it.sig)),
                ImplItem::Const(it) if is_public(&it.vis) => {
                    Some(format!("const {}: {}", it.ident, text(&it.ty)))
                }
                _ => None,
            });
            Vec::from_iter(members.map(|line| format!("{owner}: {line}")))
        }
        _ => Vec::new(),
    }
}

/// The type itself, and a line for each trait that it derives.
fn heading(kind: &str, name: &str, attributes: &[Attribute]) -> impl Iterator<Item = String> {
    let named = |word| attributes.iter().filter(move |it| it.path().is_ident(word));
    let open = named("non_exhaustive")
        .next()
        .map_or("", |_| ", non_exhaustive");
    let mut lines = vec![format!("{name}: {kind}{open}")];
    for derive in named("derive") {
        let traits = derive.meta.require_list().unwrap().tokens.to_string();
        lines.extend(
            traits
                .split_terminator(',')
                .map(|it| format!("{name} is {}", it.trim())),
        );
    }
    lines.into_iter()
}

/// The names that a `use` gives, without the private modules that they come from.
fn uses(prefix: &str, tree: &syn::UseTree) -> Vec<String> {
    match tree {
        syn::UseTree::Path(path) => uses(prefix, &path.tree),
        syn::UseTree::Group(group) => (group.items.iter())
            .flat_map(|it| uses(prefix, it))
            .collect(),
        syn::UseTree::Rename(it) => vec![format!("{prefix}{}", it.rename)],
        name => vec![format!("{prefix}{}", text(name))],
    }
}

fn member(
    Field {
        ident,
        colon_token,
        ty,
        ..
    }: &Field,
) -> String {
    quote!(#ident #colon_token #ty).to_string()
}

fn last_name(owner: &Type) -> String {
    match owner {
        Type::Path(it) => it.path.segments.last().unwrap().ident.to_string(),
        Type::Reference(it) => last_name(&it.elem),
        _ => String::new(),
    }
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}

/// Takes out the blanks that printing puts between tokens.
fn tidy(line: &str) -> String {
    let pairs = [
        (" :", ":"),
        (":: ", "::"),
        (" <", "<"),
        ("< ", "<"),
        (" >", ">"),
        (" ,", ","),
        ("& ", "&"),
        (" (", "("),
        (",)", ")"),
        (":(", ": ("),
        ("->(", "-> ("),
        (",(", ", ("),
    ];
    (pairs.iter()).fold(line.trim().into(), |line: String, (from, to)| {
        line.replace(from, to)
    })
}
