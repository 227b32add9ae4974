//! Takes out of a file what the compiler refuses, and keeps the rest on its lines.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::ops::Range;

use tiltyard_results::metrics::{Repair, RepairKind};

use crate::members::{Member, MemberKind, Members};
use crate::{JavaTokens, outline, without_markdown};

/// One of javac's errors.
#[derive(Debug, Clone)]
pub struct CompilerError {
    /// In UTF-16 units from the start of the file, as Java counts.
    pub position: usize,
    /// The compiler's words.
    pub message: String,
}

/// A copy of a source file, with the repairs that were made to it.
#[derive(Debug)]
pub struct RepairedSource {
    /// The file's path within its suite.
    file: String,
    text: String,
    /// Whether its tests go by their names, and not by annotations.
    is_junit3: bool,
    /// What was changed so far.
    pub repairs: Vec<Repair>,
}

impl RepairedSource {
    /// Makes the repairs that need no compiler: those of the encoding, of Markdown, and of the
    /// file's name. `file` is its path within the suite.
    pub fn new(file: &str, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let mut source = Self {
            file: file.into(),
            text: text.trim_start_matches('\u{feff}').into(),
            is_junit3: JavaTokens::of(&text).any(|token| token == "TestCase"),
            repairs: Vec::new(),
        };
        if source.text.as_bytes() != bytes {
            source.note(RepairKind::Encoding, "it is not plain UTF-8".into());
        }
        if let Some(code) = without_markdown(&source.text) {
            source.text = code;
            source.note(
                RepairKind::Markdown,
                "the code was taken out of its fence".into(),
            );
        }
        let name = source.file_name();
        if name != source.original_name() {
            source.note(RepairKind::FileName, format!("it was compiled as {name}"));
        }
        source
    }

    /// The text as it is now.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The name that the compiler wants the file to have.
    pub fn file_name(&self) -> String {
        let members = Members::of(&self.text).all;
        let is_public_type =
            |it: &&Member<'_>| it.kind == MemberKind::Type && it.is_top_level && it.is_public;
        let is_word = |name: &&str| name.starts_with(char::is_alphabetic) && name.len() < 200;
        let name = members.iter().find(is_public_type).map(|it| it.name);
        let own = name.filter(is_word).map(|name| format!("{name}.java"));
        own.unwrap_or_else(|| self.original_name().into())
    }

    /// Gives a type another simple name, since another file has a type of its name.
    pub fn rename(&mut self, old: &str, new: &str) {
        let mut renamed = String::new();
        let mut copied = 0;
        for (span, token) in JavaTokens::with_spans(&self.text) {
            if token == old {
                renamed += &self.text[copied..span.start];
                renamed += new;
                copied = span.end;
            }
        }
        self.text = renamed + &self.text[copied..];
        let detail = format!("another file has a {old}, so this one became {new}");
        self.note(RepairKind::ClassName, detail);
    }

    /// Mends what made the parser fail first. Its later errors often only follow from that one.
    /// Returns whether anything could be done.
    pub fn mend_syntax(&mut self, first: &CompilerError) -> bool {
        let text = self.text.clone();
        let members = Members::of(&text);
        let unbalanced = Vec::from_iter(members.all.iter().filter(|it| it.is_unbalanced));
        if unbalanced.is_empty() && members.unclosed == 0 {
            return self.drop_members(std::slice::from_ref(first));
        }
        let end = members.all.last().map_or(0, |last| last.span.end);
        let lines = LineStarts::of(&text);
        for member in unbalanced {
            let (kind, why) = match members.is_cut_off && member.span.end == end {
                true if !member.is_top_level => (RepairKind::CutOff, "the file ends inside it"),
                _ => (kind_of(member), "it does not end where it should"),
            };
            if !self.drop(member, kind, lines.number(member.span.start), why) {
                return false;
            }
        }
        if members.unclosed > 0 {
            // What follows the last token may be a comment without an end.
            self.text.truncate(end);
            self.text += &"}".repeat(members.unclosed);
            if !members.is_cut_off {
                self.note(RepairKind::CutOff, "its closing brace was added".into());
            }
        }
        true
    }

    /// Drops the innermost member around each error. Returns false if an error is outside all that
    /// can be dropped.
    pub fn drop_members(&mut self, errors: &[CompilerError]) -> bool {
        let text = self.text.clone();
        let members = Members::of(&text);
        let lines = LineStarts::of(&text);
        let offsets = text.char_indices();
        let offsets = Vec::from_iter(offsets.flat_map(|(at, it)| repeat_n(at, it.len_utf16())));
        let mut refused = BTreeMap::new();
        for error in errors {
            let offset = offsets.get(error.position).copied().unwrap_or(text.len());
            // javac reports a missing token at the end of the one before.
            let member = members.at(offset).or(members.at(offset.saturating_sub(1)));
            let Some(member) = member else {
                return false;
            };
            let line = lines.number(offset);
            refused
                .entry(member.span.start)
                .or_insert((member, line, &error.message));
        }
        // Two imports of one name make every use of it an error too.
        let is_import = |member: &Member<'_>| member.kind == MemberKind::Import;
        if refused.values().any(|(member, ..)| is_import(member)) {
            refused.retain(|_, (member, ..)| is_import(member));
        }
        let mut dropped_until = 0;
        for (start, (member, line, message)) in refused {
            if start >= dropped_until && !self.drop(member, kind_of(member), line, message) {
                return false;
            }
            dropped_until = member.span.end.max(dropped_until);
        }
        dropped_until > 0
    }

    fn drop(&mut self, member: &Member<'_>, kind: RepairKind, line: u32, why: &str) -> bool {
        if member.kind == MemberKind::Package {
            return false;
        }
        let code = &self.text[member.span.clone()];
        let context = if self.is_junit3 {
            "extends TestCase "
        } else {
            ""
        };
        let name = match member.kind {
            MemberKind::Import => code["import".len()..].trim_end_matches(';').trim(),
            _ => member.name,
        };
        self.repairs.push(Repair {
            file: self.file.clone(),
            line: Some(line),
            kind,
            name: name.chars().take(200).collect(),
            tests: outline(&format!("{context}{code}")).tests,
            reason: why.into(),
        });
        self.blank(member.span.clone());
        true
    }

    /// Keeps the line ends and the length, so that no other position changes.
    fn blank(&mut self, span: Range<usize>) {
        let bytes = self.text[span.clone()].bytes();
        let blanks = String::from_iter(bytes.map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        self.text.replace_range(span, &blanks);
    }

    fn note(&mut self, kind: RepairKind, reason: String) {
        self.repairs.push(Repair {
            file: self.file.clone(),
            line: None,
            kind,
            name: String::new(),
            tests: 0,
            reason,
        });
    }

    fn original_name(&self) -> &str {
        self.file.rsplit('/').next().unwrap_or_default()
    }
}

fn kind_of(member: &Member<'_>) -> RepairKind {
    match member.kind {
        MemberKind::Import => RepairKind::Import,
        _ => RepairKind::Member,
    }
}

/// The offset at which each line but the first begins.
struct LineStarts(Vec<usize>);

impl LineStarts {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at + 1).collect())
    }

    fn number(&self, offset: usize) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32 + 1
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SOUND: [&str; 6] = [
        "@Test void a() { if (x) { y(\"}\"); } }",
        "@ParameterizedTest @ValueSource(ints = {1, 2}) void b(int i) { /* { */ }",
        "int[] é = {1, 2};",
        "Runnable r = () -> { go(A.class); };",
        "@Nested class Inner { @org.junit.Test public void c() {} }",
        "enum Colour { RED { }, BLUE }",
    ];
    const BAD: &str = "@Test void bad() { \"😀\".nothing(); }";

    fn error_at(text: &str, word: &str) -> CompilerError {
        let before = &text[..text.find(word).unwrap()];
        CompilerError {
            position: before.encode_utf16().count(),
            message: "no".into(),
        }
    }

    fn tokens(text: &str) -> Vec<&str> {
        JavaTokens::of(text).collect()
    }

    fn class(members: &[&str]) -> String {
        format!("package p;\nclass A {{\n{}\n}}", members.join("\r\n"))
    }

    #[test]
    fn the_block_with_the_tests_is_taken_from_an_answer() {
        let answer = "Here's a class Stack:\n```java\nclass Stack { int a, b, c, d, e, f, g, h; }\n```\nAnd:\n```java\npublic class T { @Test void a() {} }\n```\nDone.";
        let source = RepairedSource::new("a/Answer.java", answer.as_bytes());
        assert_eq!(
            source.text(),
            "\n\n\n\n\n\npublic class T { @Test void a() {} }\n"
        );
        assert_eq!(source.file_name(), "T.java");
        let kinds = Vec::from_iter(source.repairs.iter().map(|it| it.kind));
        assert_eq!(kinds, [RepairKind::Markdown, RepairKind::FileName]);
        assert_eq!(without_markdown("class A { /*\n```\n*/ }"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_the_bad_method_goes(
            before in prop::collection::vec(prop::sample::select(&SOUND[..]), 0..5),
            after in prop::collection::vec(prop::sample::select(&SOUND[..]), 0..5),
            bad in prop::sample::select(vec![BAD, "@Test void bad() { if (nothing) { }", "@Test void bad() { nothing(); } }"]),
        ) {
            let after = [&[SOUND[0]], &after[..]].concat();
            let text = class(&[&before[..], &[bad], &after].concat());
            let mut source = RepairedSource::new("A.java", text.as_bytes());
            prop_assert!(source.mend_syntax(&error_at(&text, "nothing")));
            let expected = class(&[before.clone(), after].concat());
            prop_assert_eq!(tokens(source.text()), tokens(&expected));
            prop_assert_eq!(source.text().lines().count(), text.lines().count());
            let repairs = Vec::from_iter(source.repairs.iter().map(|it| (&*it.name, it.tests, it.line)));
            prop_assert_eq!(repairs, [("bad", 1, Some(before.len() as u32 + 3))]);
        }

        #[test]
        fn a_file_that_is_cut_off_keeps_its_whole_members(
            whole in prop::collection::vec(prop::sample::select(&SOUND[..]), 0..5),
            kept in 0..BAD.chars().count(),
        ) {
            let rest = String::from_iter(BAD.chars().take(kept));
            let text = format!("{}{rest}", class(&whole).strip_suffix('}').unwrap());
            let mut source = RepairedSource::new("A.java", text.as_bytes());
            prop_assert!(source.mend_syntax(&error_at(&text, "A")));
            let expected = class(&whole);
            prop_assert_eq!(tokens(source.text()), tokens(&expected));
            prop_assert_eq!(source.repairs.len(), 1);
        }

        #[test]
        fn repairs_of_any_text_add_no_test(text in "(@Test|[@(){};=\"'/*. \né😀]|```|class |import |package |public ){0,60}", position in 0..80_usize) {
            let mut source = RepairedSource::new("A.java", text.as_bytes());
            source.mend_syntax(&CompilerError { position, message: String::new() });
            prop_assert!(outline(source.text()).tests <= text.matches("Test").count());
        }
    }
}
