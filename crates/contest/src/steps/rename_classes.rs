//! Renaming test classes whose names another tool's suite has too, so that the two can be combined.

use std::collections::{HashMap, HashSet};

use camino::Utf8PathBuf;
use tiltyard_source::outline;
use tiltyard_subjects::test_files::JavaSources;

/// Gives a suite's classes whose names are `taken` the tool's name as a prefix, wherever the suite
/// names them. A prefix keeps the endings that pair a test with its scaffolding.
pub(super) fn keep_apart(
    suite: JavaSources,
    tool: &str,
    taken: &mut HashSet<String>,
) -> JavaSources {
    let types = |bytes: &Vec<u8>| outline(&String::from_utf8_lossy(bytes)).types;
    let declared = Vec::from_iter(suite.values().flat_map(types));
    let simple_start = |name: &'_ str| name.rfind('.').map_or(0, |dot| dot + 1);
    let clashing: HashSet<_> = declared
        .iter()
        .filter(|name| taken.contains(*name))
        .map(|name| &name[simple_start(name)..])
        .collect();
    let renamed = |prefix: &str, name: &str| match name.split_at(simple_start(name)) {
        (package, simple) if clashing.contains(simple) => format!("{package}{prefix}{simple}"),
        _ => name.to_owned(),
    };
    let tool = tool.replace(|c: char| !c.is_alphanumeric(), "_");
    let mut prefix = format!("From_{tool}_");
    while declared
        .iter()
        .map(|name| (name, renamed(&prefix, name)))
        .any(|(old, new)| *old != new && (taken.contains(&new) || declared.contains(&new)))
    {
        prefix.push('_');
    }
    taken.extend(declared.iter().map(|name| renamed(&prefix, name)));
    let names: HashMap<_, _> = clashing
        .iter()
        .map(|name| (name.as_bytes(), format!("{prefix}{name}")))
        .collect();
    let is_letter =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii();
    let rewrite = |(path, bytes): (Utf8PathBuf, Vec<u8>)| {
        let words = bytes.chunk_by(|a, b| is_letter(a) == is_letter(b));
        let text = words
            .flat_map(|word| names.get(word).map_or(word, String::as_bytes))
            .copied()
            .collect();
        let name = names.get(path.file_stem().unwrap_or_default().as_bytes());
        let renamed = name.map(|name| path.with_file_name(format!("{name}.java")));
        (renamed.unwrap_or(path), text)
    };
    suite.into_iter().map(rewrite).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_clashing_names_change_and_their_uses_follow() {
        let suite = || {
            let files = [
                (
                    "p/T.java",
                    "package p; class T extends Base { TT t; } class Aid {}",
                ),
                ("p/Base.java", "package p; class Base { Aid a = T.aid; }"),
            ];
            JavaSources::from(files.map(|(path, text)| (path.into(), text.into())))
        };
        let mut taken = HashSet::from(["p.T", "p.Aid", "q.Base", "p.From_a_b_T"].map(String::from));
        let apart = keep_apart(suite(), "a-b", &mut taken);
        let text =
            |path: &str| String::from_utf8_lossy(&apart[camino::Utf8Path::new(path)]).into_owned();
        assert_eq!(
            text("p/From_a_b__T.java"),
            "package p; class From_a_b__T extends Base { TT t; } class From_a_b__Aid {}"
        );
        assert_eq!(
            text("p/Base.java"),
            "package p; class Base { From_a_b__Aid a = From_a_b__T.aid; }"
        );
        assert_eq!(keep_apart(suite(), "c", &mut HashSet::new()), suite());
    }
}
