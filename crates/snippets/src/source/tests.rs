//! Reading Java source.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tiltyard_source::JavaTokens;

use super::{JavaFile, Mentions, REQUIRED};

const SAMPLE: &str = r#"package a.b;
import static hu.bme.mit.sette.common.snippets.JavaVersion.*;
import in.*; import in.X_Inputs; import java.util.List; import java.util.Map;
@SetteSnippetContainer(category = "X", goal = "{", inputFactoryContainer = X_Inputs.class,
    requiredJavaVersion = JAVA_17)
public final class X_Y {
  static int[] table = {size("}"), 2};
  /** Is hard.
   * Very.
   * @param x secret */
  @hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage(8.0 / (12.0) * 100)
  public static int one(List<X_Y> x) { // hint
    return x.add(X_Y::two) + size(X_Y.class);
  }
  enum Kind { A(1) { void hidden() {} }; Kind(int n) {} }
  record Pair(int a) { Pair { } }
  @SetteNotSnippet public static void add(Map<int[], ?> m) {
  }
}
"#;

#[test]
fn declarations_are_found_with_their_lines() {
    let source = JavaFile::new(
        "snippet-src/a/b/X_Y.java".into(),
        &SAMPLE.replace('\n', "\r\n"),
    );
    let classes = Vec::from_iter(
        source
            .types
            .iter()
            .map(|declaration| source.class(declaration)),
    );
    assert_eq!(classes, ["a.b.X_Y", "a.b.X_Y$Kind", "a.b.X_Y$Pair"]);
    let methods = Vec::from_iter(
        source
            .methods
            .iter()
            .map(|declaration| (&declaration.name[..], declaration.lines.clone())),
    );
    assert_eq!(
        methods,
        [
            ("one", 12..=14),
            ("Kind", 15..=15),
            ("Pair", 16..=16),
            ("add", 17..=18)
        ]
    );
    assert_eq!(
        (source.java(), source.element(&source.types[0], "category")),
        (Some(17), Some("X"))
    );
    assert_eq!(source.comment(&source.methods[0]), "Is hard. Very.");
    assert!(
        source.has_annotation(&source.methods[0], REQUIRED)
            && !source.has_annotation(&source.types[0], REQUIRED)
    );

    let mut mentions = Mentions::default();
    source.mention(&[&source.methods[3]], &mut mentions);
    let called = |call| mentions.calls.contains(&call);
    assert!(called(("X_Y", "two")) && called(("", "size")) && !called(("", "add")));
    assert!(!mentions.words.contains("X_Inputs") && !mentions.words.contains("Map"));
}

#[test]
fn a_stripped_file_gives_nothing_away_and_keeps_its_line_numbers() {
    let source = JavaFile::new("snippet-src/a/b/X_Y.java".into(), SAMPLE);
    let text = source.stripped(&[&source.methods[3]], &["in"].into());
    for word in [
        "Sette", "sette", "Inputs", "in.*", "hard", "hint", "Map", "void add", "12.0",
    ] {
        assert!(!text.contains(word), "{word} in {text}");
    }
    assert!(text.contains("import java.util.List;"));
    assert_eq!(text.lines().nth(12), SAMPLE.lines().nth(12));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_scanned_and_stripping_moves_no_token(
        text in "(class |enum |record |package |@A|@SetteSnippetContainer|/\\*\\*|\\*/|//|[a-c@(){};=\"'.<\né ]){0,60}"
    ) {
        let source = JavaFile::new("snippet-src/A.java".into(), &text);
        source.mention(&[], &mut Mentions::default());
        source.java();
        source.methods.iter().chain(&source.types).for_each(|declaration| drop(source.comment(declaration)));
        if !text.contains("Sette") {
            let stripped = JavaFile::new(source.path.clone(), &source.stripped(&[], &BTreeSet::new()));
            let lines = |source: &JavaFile| Vec::from_iter((0..source.tokens.len()).map(|at| source.line_of(at)));
            prop_assert_eq!(lines(&stripped), lines(&source));
            prop_assert!(JavaTokens::of(&stripped.text).map(str::trim_end).eq(JavaTokens::of(&text).map(str::trim_end)));
        }
    }
}
