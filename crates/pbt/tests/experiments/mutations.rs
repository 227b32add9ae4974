//! Switching variants on and off in source text.

use fastrand::Rng;
use tiltyard_pbt::Mutations;

use crate::fixture::{Fixture, SOURCE};

/// Extension, open, close and marker.
const SYNTAXES: [[&str; 4]; 9] = [
    ["hs", "{-", "-}", "!"],
    ["v", "(*", "*)", "!"],
    ["ml", "(*", "*)", "!"],
    ["rkt", "#|", "|#", "!"],
    ["rs", "/*", "*/", "|"],
    ["java", "/*", "*/", "|"],
    ["py", "\"\"\"", "\"\"\"", "!"],
    ["c", "//", "//", "!"],
    ["lua", "--[[", "]]", "@"],
];

fn fixture() -> Fixture {
    let fixture = Fixture::empty();
    let custom = SYNTAXES[7..].iter().map(|[extension, open, close, marker]| {
        format!("[[custom_languages]]\nname = '{extension}'\nextension = '{extension}'\ncomment_begin = '{open}'\ncomment_end = '{close}'\nmutation_marker = '{marker}'\n")
    });
    fixture.write("marauder.toml", custom.collect::<String>());
    fixture
}

fn find(fixture: &Fixture) -> Mutations {
    Mutations::find(fixture.dir(), None).unwrap()
}

/// Reads the files anew each time, as the command does. No name means a reset.
fn switch(fixture: &Fixture, names: &[&str]) {
    let mut mutations = find(fixture);
    let switched = if names.is_empty() {
        mutations.reset()
    } else {
        mutations.set(names)
    };
    switched.and_then(|()| mutations.save()).unwrap();
}

fn active(fixture: &Fixture) -> Vec<String> {
    let variants = find(fixture).variants().into_iter();
    variants
        .filter(|one| one.active)
        .map(|one| one.name)
        .collect()
}

/// A file of two blocks, laid out as unevenly as the syntax allows.
fn uneven(random: &mut Rng, [_, open, close, marker]: [&str; 4]) -> Vec<u8> {
    let newline = random.choice(["\n", "\r\n"]).unwrap();
    let marker = random.choice([marker, "!", "|"]).unwrap();
    let mut lines = Vec::new();
    for block in 0..2 {
        let title = random
            .choice(["", "name ", "name [a, b-c] ", "[a] "])
            .unwrap();
        lines.push(format!("{open}{marker} {title}{close}"));
        lines.extend((0..random.u8(..3)).map(|_| "correct".into()));
        for variant in 0..2 {
            lines.push(format!("{open}{marker}{marker} v{block}{variant} {close}"));
            let code = random.choice(["", "| wrong", "wrong"]).unwrap();
            if open == "//" || random.bool() {
                let left = random.choice([" ", "  "]).unwrap();
                let right = random.choice(["", " "]).unwrap();
                lines.push(format!("{open}{marker}{left}{code}{right}{close}"));
            } else {
                lines.extend([format!("{open}{marker}"), code.into(), close.into()]);
            }
        }
        lines.push(format!("{open} {marker}{close}"));
    }
    let mut text = random
        .choice([&b""[..], b"\xef\xbb\xbf", b"caf\xe9\n"])
        .unwrap()
        .to_vec();
    for line in lines {
        let indent = random.choice(["", "", "  ", "\t"]).unwrap();
        let end = random.choice(["", "", "  ", "\t"]).unwrap();
        let blank = if random.u8(..6) == 0 { newline } else { "" };
        text.extend(format!("{indent}{line}{end}{newline}{blank}").bytes());
    }
    text.truncate(text.len() - random.usize(..2));
    text
}

#[test]
fn set_and_then_reset_gives_the_same_bytes() {
    let mut random = Rng::with_seed(1);
    for syntax in SYNTAXES {
        let fixture = fixture();
        let name = format!("a.{}", syntax[0]);
        for _ in 0..25 {
            let original = uneven(&mut random, syntax);
            println!("{:?}", String::from_utf8_lossy(&original));
            fixture.write(&name, &original);
            switch(&fixture, &["v00", "v11"]);
            switch(&fixture, &["v01"]);
            assert_eq!(active(&fixture), ["v01", "v11"]);
            switch(&fixture, &[]);
            let restored = std::fs::read(fixture.path(&name)).unwrap();
            assert_eq!(
                restored.escape_ascii().to_string(),
                original.escape_ascii().to_string()
            );
        }
    }
}

#[test]
fn code_that_looks_like_a_marker_comes_back_or_is_refused() {
    let mut random = Rng::with_seed(1);
    let mut switched = 0;
    let mut refused = 0;
    for [extension, open, close, marker] in [SYNTAXES[0], SYNTAXES[6], SYNTAXES[7]] {
        let fixture = fixture();
        let name = format!("a.{extension}");
        let odd = [
            "x",
            "",
            "<!",
            ">",
            "<! x >",
            "<! a b >",
            "<| Word >",
            "x \t \t\t",
            "! x",
        ];
        for _ in 0..400 {
            let mut some = || {
                let lines = (0..random.u8(..4)).map(|_| random.choice(odd).unwrap());
                lines.map(|line| format!("{line}\n")).collect::<String>()
            };
            let original = format!("<! >\n{}<!! v >\n<!\n{}>\n< !>\n", some(), some());
            let original = original
                .replace('<', open)
                .replace('>', close)
                .replace('!', marker);
            fixture.write(&name, &original);
            let Ok(mut found) = Mutations::find(fixture.dir(), None) else {
                continue;
            };
            if found.variants().iter().any(|one| one.active) {
                continue;
            } else if found.set(&["v"]).is_err() {
                refused += 1;
                assert!(found.save().unwrap().is_empty());
                continue;
            }
            found.save().unwrap();
            assert_eq!(active(&fixture), ["v"], "{original}");
            switch(&fixture, &[]);
            assert_eq!(fixture.read(&name), original);
            switched += 1;
        }
    }
    assert!(switched > 50 && refused > 0, "{switched} {refused}");
}

#[test]
fn only_the_chosen_body_is_left_as_code() {
    let fixture = fixture();
    fixture.write("a.rs", SOURCE);
    fixture.write("b.py", "  \"\"\"! \"\"\"\n  a\n  b\n  \"\"\"!! inline \"\"\"\n  \"\"\"! c \"\"\"\n  \"\"\" !\"\"\"\n");
    fixture.write("c.c", "//! //\n a\n b\n//!! line //\n//! c //\n// !//\n");
    switch(&fixture, &["two", "inline", "line"]);
    let read = |path| {
        fixture
            .read(path)
            .lines()
            .map(str::trim_end)
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_eq!(
        read("a.rs"),
        "/*| */\n/*|\nright\n*/\n/*|| one */\n/*|\nwrong\n*/\n/*|| two */\nworse\n/* |*/"
    );
    assert_eq!(
        read("b.py"),
        "  \"\"\"! \"\"\"\n  \"\"\"!\n  a\n  b\n  \"\"\"\n  \"\"\"!! inline \"\"\"\n  c\n  \"\"\" !\"\"\""
    );
    assert_eq!(
        read("c.c"),
        "//! //\n//! //\n //! a //\n //! b //\n//!! line //\nc\n// !//"
    );
}

#[test]
fn each_switch_has_a_second_of_its_own() {
    use std::os::unix::fs::MetadataExt;
    let fixture = fixture();
    fixture.write("a.rs", SOURCE);
    let seconds = ["one", "two", "one"].map(|name| {
        switch(&fixture, &[name]);
        fixture.path("a.rs").metadata().unwrap().mtime()
    });
    assert!(seconds.is_sorted_by(|a, b| a < b), "{seconds:?}");
}

#[test]
fn comments_that_only_look_like_markers_are_text() {
    let fixture = fixture();
    fixture.write(
        "a.rs",
        format!("/*! Trees */\n{SOURCE}/*!!! Beware! */\n/* | x */\n/**/\n"),
    );
    fixture.write("a.hs", "{-| Trees -}\n{-|\ndoc\n-}\n");
    fixture.write("a.v", "(*! QuickChick prop_a. *)\n(*! Section Base *)\n");
    assert_eq!(find(&fixture).variants().len(), 2);
}

#[test]
fn the_first_file_of_the_language_that_is_not_ignored_is_changed() {
    let fixture = Fixture::empty();
    fixture.write(
        "marauder.toml",
        "languages = ['Rust']\nignore = ['b/', '*_old.rs']",
    );
    fixture.write("c/CACHEDIR.TAG", "");
    let paths = [
        ".a/a.rs", "a.java", "a_old.rs", "b/a.rs", "c/a.rs", "d.rs", "e.rs",
    ];
    paths.iter().for_each(|path| fixture.write(path, SOURCE));
    switch(&fixture, &["one"]);
    let changed: Vec<_> = paths
        .into_iter()
        .filter(|path| fixture.read(path) != SOURCE)
        .collect();
    assert_eq!(changed, ["d.rs"]);
}

#[test]
fn a_mistake_in_marauder_toml_is_refused_by_its_line() {
    for (text, problem) in [
        ("use_gitignore = 'yes'", "expected a boolean"),
        ("ignore = ['a***']", "`a***`: wildcards"),
        ("[[custom_languages]]\nname = 'C'", "field `extension`"),
        ("custom_languages = [{comment_end = ''}]", "not be empty"),
    ] {
        let fixture = Fixture::empty();
        fixture.write("marauder.toml", format!("languages = []\n{text}"));
        let error = Mutations::find(fixture.dir(), None)
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("line 2: ") && error.contains(problem),
            "{error}"
        );
    }
}

#[test]
fn a_broken_block_is_refused_by_its_line() {
    for (text, problem) in [
        (
            SOURCE.replace("/* |*/\n", "") + SOURCE,
            "1: this block is not closed",
        ),
        (SOURCE.replace("/*| */", ""), "3: this line is in no block"),
        (SOURCE.replace("one", "1st"), "3: a variant's name"),
        (SOURCE.replace("wrong\n*/", "wrong"), "3: a second body"),
        (SOURCE.replace("right", "/*|\n*/"), "1: every body"),
        ("/*| */\n/* |*/".into(), "2: this block has no variant"),
        (
            SOURCE.replace("worse", "/*|\nworse\n*/"),
            "7: this variant could not be switched off again",
        ),
        (
            SOURCE.replace("right", "a /* b */"),
            "1: the code below cannot be put in a comment",
        ),
    ] {
        let fixture = Fixture::empty();
        fixture.write("A.java", text);
        let error = Mutations::find(fixture.dir(), None).and_then(|mut found| found.set(&["two"]));
        let error = error.unwrap_err().to_string();
        assert!(
            error.contains(&format!("A.java, line {problem}")),
            "{error}"
        );
    }
}
