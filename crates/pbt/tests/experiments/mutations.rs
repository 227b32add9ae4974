//! Switching variants on and off in source text.

use fastrand::Rng;
use tiltyard_pbt::Mutations;

use crate::lab::{Lab, SOURCE};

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

fn lab() -> Lab {
    let lab = Lab::empty();
    let custom = SYNTAXES[7..].iter().map(|[extension, open, close, marker]| {
        format!("[[custom_languages]]\nname = '{extension}'\nextension = '{extension}'\ncomment_begin = '{open}'\ncomment_end = '{close}'\nmutation_marker = '{marker}'\n")
    });
    lab.write("marauder.toml", custom.collect::<String>());
    lab
}

fn find(lab: &Lab) -> Mutations {
    Mutations::find(lab.dir(), None).unwrap()
}

/// Reads the files anew each time, as the command does. No name means a reset.
fn switch(lab: &Lab, names: &[&str]) {
    let mut mutations = find(lab);
    let switched = if names.is_empty() {
        mutations.reset()
    } else {
        mutations.set(names)
    };
    switched.and_then(|()| mutations.save()).unwrap();
}

fn active(lab: &Lab) -> Vec<String> {
    let variants = find(lab).variants().into_iter();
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
                let [left, right] =
                    [[" ", "  "], ["", " "]].map(|pads| random.choice(pads).unwrap());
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
        let [indent, end] = [(); 2].map(|()| random.choice(["", "", "  ", "\t"]).unwrap());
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
        let (lab, name) = (lab(), format!("a.{}", syntax[0]));
        for _ in 0..25 {
            let original = uneven(&mut random, syntax);
            println!("{:?}", String::from_utf8_lossy(&original));
            lab.write(&name, &original);
            switch(&lab, &["v00", "v11"]);
            switch(&lab, &["v01"]);
            assert_eq!(active(&lab), ["v01", "v11"]);
            switch(&lab, &[]);
            let restored = std::fs::read(lab.path(&name)).unwrap();
            assert_eq!(
                restored.escape_ascii().to_string(),
                original.escape_ascii().to_string()
            );
        }
    }
}

#[test]
fn code_that_looks_like_a_marker_comes_back_or_is_refused() {
    let (mut random, mut switched, mut refused) = (Rng::with_seed(1), 0, 0);
    for [extension, open, close, marker] in [SYNTAXES[0], SYNTAXES[6], SYNTAXES[7]] {
        let (lab, name) = (lab(), format!("a.{extension}"));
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
            lab.write(&name, &original);
            let Ok(mut found) = Mutations::find(lab.dir(), None) else {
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
            assert_eq!(active(&lab), ["v"], "{original}");
            switch(&lab, &[]);
            assert_eq!(lab.read(&name), original);
            switched += 1;
        }
    }
    assert!(switched > 50 && refused > 0, "{switched} {refused}");
}

#[test]
fn only_the_chosen_body_is_left_as_code() {
    let lab = lab();
    lab.write("a.rs", SOURCE);
    lab.write("b.py", "  \"\"\"! \"\"\"\n  a\n  b\n  \"\"\"!! inline \"\"\"\n  \"\"\"! c \"\"\"\n  \"\"\" !\"\"\"\n");
    lab.write("c.c", "//! //\n a\n b\n//!! line //\n//! c //\n// !//\n");
    switch(&lab, &["two", "inline", "line"]);
    let read = |path| {
        lab.read(path)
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
    let lab = lab();
    lab.write("a.rs", SOURCE);
    let seconds = ["one", "two", "one"].map(|name| {
        switch(&lab, &[name]);
        lab.path("a.rs").metadata().unwrap().mtime()
    });
    assert!(seconds.is_sorted_by(|a, b| a < b), "{seconds:?}");
}

#[test]
fn comments_that_only_look_like_markers_are_text() {
    let lab = lab();
    lab.write(
        "a.rs",
        format!("/*! Trees */\n{SOURCE}/*!!! Beware! */\n/* | x */\n/**/\n"),
    );
    lab.write("a.hs", "{-| Trees -}\n{-|\ndoc\n-}\n");
    lab.write("a.v", "(*! QuickChick prop_a. *)\n(*! Section Base *)\n");
    assert_eq!(find(&lab).variants().len(), 2);
}

#[test]
fn the_first_file_of_the_language_that_is_not_ignored_is_changed() {
    let lab = Lab::empty();
    lab.write(
        "marauder.toml",
        "languages = ['Rust']\nignore = ['b/', '*_old.rs']",
    );
    lab.write("c/CACHEDIR.TAG", "");
    let paths = [
        ".a/a.rs", "a.java", "a_old.rs", "b/a.rs", "c/a.rs", "d.rs", "e.rs",
    ];
    paths.iter().for_each(|path| lab.write(path, SOURCE));
    switch(&lab, &["one"]);
    let changed: Vec<_> = paths
        .into_iter()
        .filter(|path| lab.read(path) != SOURCE)
        .collect();
    assert_eq!(changed, ["d.rs"]);
}

#[test]
fn a_broken_block_is_refused_by_its_line() {
    for (text, problem) in [
        (
            SOURCE.replace("/* |*/\n", "") + SOURCE,
            ":1: this block is not closed",
        ),
        (SOURCE.replace("/*| */", ""), ":3: this line is in no block"),
        (SOURCE.replace("one", "1st"), ":3: a variant's name"),
        (SOURCE.replace("wrong\n*/", "wrong"), ":3: a second body"),
        (SOURCE.replace("right", "/*|\n*/"), ":1: every body"),
        ("/*| */\n/* |*/".into(), ":2: this block has no variant"),
        (
            SOURCE.replace("worse", "/*|\nworse\n*/"),
            ":7: this variant could not be switched off again",
        ),
        (
            SOURCE.replace("right", "a /* b */"),
            ":1: the code below cannot be put in a comment",
        ),
    ] {
        let lab = Lab::empty();
        lab.write("A.java", text);
        let error = Mutations::find(lab.dir(), None).and_then(|mut found| found.set(&["two"]));
        let error = error.unwrap_err().to_string();
        assert!(error.contains(&format!("A.java{problem}")), "{error}");
    }
}
