//! Lists read from real files, as people write and save them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use camino::Utf8Path;
use tiltyard_files::Error;

use crate::{Benchmark, Benchmarks};

const LIST: &str = "{
STACK=
{
  src=/var/benchmarks/stack/src/
  bin=/var/benchmarks/stack/classes
  classes=( org.example.Stack )
  classpath=( /opt/a.jar,/var/benchmarks-old/b.jar )
}
MAPS= { src=/m/src bin=/m/bin classes=( m.Tree, m.Tree$Node ) }
}
";

fn read_under(bytes: impl AsRef<[u8]>, root: Option<&str>) -> Result<Benchmarks, Error> {
    let folder = camino_tempfile::tempdir().unwrap();
    let file = folder.path().join("benchmarks.list");
    std::fs::write(&file, bytes).unwrap();
    super::read(&file, root.map(Utf8Path::new))
}

fn read(bytes: impl AsRef<[u8]>) -> Vec<Benchmark> {
    read_under(bytes, None).unwrap().all
}

/// The message, from just after the file's name.
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let message = read_under(bytes, None).unwrap_err().to_string();
    message.split_once("benchmarks.list").unwrap().1.to_owned()
}

#[test]
fn each_class_is_a_benchmark_in_file_order() {
    let list = read_under(LIST, None).unwrap();
    let names: Vec<_> = list.all.iter().map(|b| (&*b.id, &*b.class)).collect();
    let expected = [
        ("STACK", "org.example.Stack"),
        ("MAPS-1", "m.Tree"),
        ("MAPS-2", "m.Tree$Node"),
    ];
    assert_eq!(names, expected);
    assert_eq!(list.all.len(), 3);
    assert_eq!(list.get("MAPS-2").unwrap().bin, "/m/bin");
    assert!(list.get("MAPS-2").unwrap().classpath.is_empty());
}

#[test]
fn the_root_moves_published_paths_only() {
    let list = read_under(LIST, Some("/data")).unwrap();
    let stack = list.get("STACK").unwrap();
    assert_eq!(stack.src.as_str(), "/data/stack/src");
    assert_eq!(stack.bin, "/data/stack/classes");
    assert_eq!(stack.classpath, ["/opt/a.jar", "/var/benchmarks-old/b.jar"]);

    let list = read_under(LIST, Some("here")).unwrap();
    let here = std::env::current_dir().unwrap().join("here/stack/src");
    assert_eq!(list.get("STACK").unwrap().src, here);
}

#[test]
fn relative_paths_start_at_the_file() {
    let text = "{ A={ src=./s bin=../b classes=A classpath=\"my lib.jar\" } }";
    let list = read_under(text, Some("/data")).unwrap();
    let folder = list.file.parent().unwrap();
    let only = list.get("A").unwrap();
    assert_eq!(only.src.as_str(), format!("{folder}/s"));
    assert_eq!(only.bin, folder.join("../b"));
    assert_eq!(only.classpath, [folder.join("my lib.jar")]);
}

#[test]
fn an_unknown_id_suggests_the_nearest() {
    let list = read_under(LIST, None).unwrap();
    for (asked, nearest) in [("stack", "STACK"), ("MAPS", "MAPS-1"), ("MASP-2", "MAPS-2")] {
        let file = &list.file;
        assert_eq!(
            list.get(asked).unwrap_err().to_string(),
            format!("{file}: it has no benchmark `{asked}`; the nearest is `{nearest}`")
        );
    }
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let marked = format!("\u{feff}{LIST}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    let texts = [
        marked.clone(),
        LIST.replace('\n', "\r\n"),
        LIST.replace('\n', " # note\r"),
        LIST.replace('\n', " \t\n\n"),
        LIST.replace('\n', " // it's {not} \"read\"\n"),
        LIST.replace('\n', " /* two\nlines */ "),
        LIST.replace(' ', "\u{a0}"),
        LIST.replace(" )", ", );").replace("}\n", "},\n"),
        LIST.replace("src=", "SRC = ").replace("path=", "Path="),
        LIST.replace("STACK", "\"STACK\""),
    ];
    let variants = texts.map(String::into_bytes).into_iter();
    for bytes in variants.chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(read(&bytes), read(LIST), "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_mistake_is_reported_with_its_line_and_fix() {
    #[rustfmt::skip]
    let slips = [
        ("{\nSTACK", "STACK", 1, "expected the `{` that opens a list"),
        ("STACK=", "STACK", 3, "`=` after the id"),
        ("}\n}\n", "}\n", 9, "found the end of the file, but expected an id, or the `}`"),
        ("}\n}\n", "}\n}\n}", 11, "nothing after the `}`"),
        ("}\nMAPS", "\nMAPS", 9, "a `}` before the next entry"),
        ("/var/benchmarks/stack/src/", "", 4, "found `src=`, but expected a value"),
        ("stack/src/", "my stack", 4, "double quotes around a path with blanks"),
        ("a.jar,", "a.jar ", 7, "`,` between items"),
        ("/m/src", "\"/m/src", 9, "found the end of the line, but expected the `\"`"),
        ("/m/src", "“/m/src”", 9, "a straight double quote"),
        ("/m/src", r#""C:\src""#, 9, r"a second `\`"),
        ("/m/src", "\"\"", 9, "a path is empty"),
        ("/m/src", "(a, b)", 9, "`src` takes exactly one folder"),
        ("MAPS", "/* MAPS", 9, "`*/`"),
        ("bin=/m/bin", "", 9, "`MAPS` has no `bin`; add `bin=DIR`"),
        ("classes=( org.example.Stack )", "", 2, "`STACK` has no `classes`"),
        ("classpath", "claspath", 7, "`claspath`; the nearest known one is `classpath`"),
        ("classpath", "Classes", 7, "`classes` is already set on line 6"),
        ("STACK", "MAPS-2", 9, "`MAPS-2` is already given by the entry on line 2"),
        ("STACK", "a/b", 2, "`a/b` cannot name a folder"),
        ("STACK", "..", 2, "`..` cannot name a folder"),
        ("STACK", "A\u{200b}", 2, r"`A\u{200b}` cannot name a folder"),
        ("org.example.Stack", "", 6, "`STACK` has no classes"),
        ("org.example.Stack", "org/Stack", 6, "`org/Stack` is not a class name"),
        ("org.example.Stack", "org..Stack", 6, "is not a class name"),
        ("org.example.Stack", "org.1Stack", 6, "is not a class name"),
        ("org.example.Stack", "Stack.java", 6, "without `.java`"),
    ];
    for (right, wrong, line, words) in slips {
        for line_end in ["\n", "\r\n"] {
            let message = refusal(LIST.replace(right, wrong).replace('\n', line_end));
            assert!(
                message.starts_with(&format!(", line {line}: ")),
                "{message}"
            );
            assert!(message.contains(words), "{message}");
        }
    }
}

#[test]
fn what_is_no_list_is_named_for_what_it_is() {
    for empty in ["", "# soon\n", "{ }"] {
        assert!(refusal(empty).starts_with(": it lists no benchmarks"));
    }
    assert!(refusal(b"PK\x03\x04\x14\0\x08\x08\xff").starts_with(", line 1: it is not text"));
    assert!(refusal(b"{\n# caf\xe9\n}").starts_with(", line 2: it is not UTF-8"));
    assert!(refusal(" ".repeat((8 << 20) + 1)).starts_with(": it is larger than 8 MiB"));

    let folder = camino_tempfile::tempdir().unwrap();
    for file in [folder.path(), &folder.path().join("absent")] {
        let error = super::read(file, None).unwrap_err();
        assert!(error.cause.raw_os_error().is_some(), "{error}");
    }
}

#[test]
fn nesting_and_long_tokens_get_short_messages() {
    for start in ["", "{ A=", "{ A={ classes="] {
        for filler in ["{", "(", "x"] {
            let message = refusal(format!("{start}{}", filler.repeat(100_000)));
            assert!(message.starts_with(", line 1: ") && message.len() < 300);
        }
    }
}

#[test]
fn classes_times_paths_is_bounded() {
    let many = "a,".repeat(10_000);
    let text = format!("{{ A={{ src=s bin=b classes=({many}) classpath=({many}) }} }}");
    assert!(refusal(text).contains("passes 256 MiB"));
}

#[test]
fn a_long_list_is_read_whole() {
    let entry = |n| format!("A{n}={{ src=s bin=b classes=(a.B) }}\n");
    let text = format!("{{{}}}", (0..20_000).map(entry).collect::<String>());

    assert_eq!(read(text).len(), 20_000);
}

/// Writes `token` so that a list gives it back unchanged, whatever is in it.
fn quote(token: &str) -> String {
    let escaped = token
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('\n', r"\n")
        .replace('\r', r"\r");
    format!("\"{escaped}\"")
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_quoted_path_comes_back(name in r#"([^\x00/]|["\\\n\r #{}(),;=]){0,20}"#) {
        let path = format!("/x{name}");
        let quoted = quote(&path);
        let list = read(format!("{{A={{src={quoted} bin=b classes=A classpath=({quoted})}}}}"));
        prop_assert_eq!(list[0].src.as_str(), &path);
        prop_assert_eq!(list[0].classpath[0].as_str(), &path);
    }

    #[test]
    fn a_damaged_list_is_sound_or_refused_at_a_line_that_it_has(
        at in 0..LIST.len() - 8,
        removed in 0..8_usize,
        inserted in r#"[{}()=,;"\\#/*\né a.]{0,4}"#,
    ) {
        let mut text = LIST.to_owned();
        text.replace_range(at..at + removed, &inserted);
        match read_under(&text, None) {
            Ok(list) => {
                prop_assert!(list.all.iter().all(|b| b.src.is_absolute() && !b.id.contains('/')));
            }
            Err(Error { line: Some(line), .. }) => {
                prop_assert!((1..=text.lines().count()).contains(&line));
            }
            Err(other) => prop_assert!(other.to_string().contains("no benchmarks"), "{}", other),
        }
    }
}
