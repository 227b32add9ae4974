//! `snippets check`.

use tiltyard_jdk::Jdk;

use super::{branching, container, table};
use crate::test_dir::{TestDir, skip};

/// The whole catalogue is compiled and checked. Only some inputs are run: all would take a minute.
#[test]
fn the_catalogue_keeps_the_rules_and_its_hardest_cases_give_c() {
    let has_cc = std::process::Command::new("cc").output().is_ok();
    if Jdk::find(|feature| feature >= 21).is_none() || !has_cc {
        return skip("JDK 21 and a C compiler");
    }
    let chosen = "B3_infiniteLoop|B6_suppressedOnClose|Env3_throughSocket|Env4_exits|G2_bridged|\
        M1_defaultMethod|M3_compactConstructor|M3_localRecord|M5b_deconstructed|N10_nativeResult|\
        Others_anonymousClass|Others_libraryObject|R2_reflectiveCall|T1_leavesThread";
    let line = format!("tiltyard snippets check --jobs 1 --filter {chosen}");
    let said = TestDir::new().run(".", &line);
    assert!(
        said.stdout.contains("14 snippet(s) give C; 0 skipped") && !said.stderr.contains("warning"),
        "{said:?}"
    );
}

#[test]
fn lines_are_pooled_as_in_sette_and_a_requirement_beyond_reach_fails() {
    let dir = TestDir::new();
    let pooled = r#"
        @SetteRequiredStatementCoverage(5.0 / 6.0 * 100)
        @SetteIncludeCoverage(classes = {Dial.class, Dial.class}, methods = {"Dial(int)", "read()"})
        public static int pooled(int x) {
          return new Dial(x).read() + uncounted();
        }
        private static int uncounted() {
          return 0;
        }"#;
    let body = [
        &branching("enough", "66.7", 7),
        &branching("raised", "66.8", 7),
        pooled,
    ]
    .concat();
    container(
        &dir,
        "A1a_Sums",
        ", inputFactoryContainer = in.Inputs.class",
        &body,
    );
    container(&dir, "A2_Bare", "", &branching("without", "100", 7));
    let dial = "package p;
        @hu.bme.mit.sette.common.annotations.SetteDependency class Dial {
          final int x;
          Dial(int x) { this.x = x; }
          Dial() { this(0); }
          int read(int overload) { return overload; }
          int read() {
            int y = x;
            if (y > 0 && y < 9)
              return 1;
            return 0;
          }
        }";
    dir.write("Mine/snippet-src/p/Dial.java", dial);
    let inputs = "package in; import hu.bme.mit.sette.common.snippets.*;
        public final class Inputs {
          static SnippetInputContainer one() { return new SnippetInputContainer(1).addByParameters(0); }
          public static SnippetInputContainer enough() { return one().addByExpectedAndParameters(Error.class, 1); }
          public static SnippetInputContainer raised() { return one(); }
          public static SnippetInputContainer pooled() { return one(); }
        }";
    dir.write("Mine/snippet-input-src/in/Inputs.java", inputs);

    let said = dir.try_run(".", "tiltyard snippets check Mine --out out --jobs 1");
    assert_eq!(said.code, Some(1), "{said:?}");
    for part in [
        "breaks 1 rule(s):\nsnippet-src/p/A1a_Sums.java, line 11: A1a_raised: its inputs must cover the required 66.80%, and cover 66.67%; add inputs that reach A1a_Sums.java:13",
        "A1a_enough, input 2: it should throw java.lang.Error, but returns",
        "1 snippet(s) of A2 are skipped",
    ] {
        assert!(said.stderr.contains(part), "{part}: {said:?}");
    }
    let columns = "Category Snippet Coverage Status Size RequiredStatementCoverage";
    assert_eq!(
        table(&dir, "mine___snippetinputchecker___manual", columns),
        [
            "A1a A1a_enough 66.67 C 2 66.70",
            "A1a A1a_pooled 83.33 C 1 83.33",
            "A1a A1a_raised 66.67 NC 1 66.80"
        ]
    );
}

#[test]
fn every_violation_is_named_at_once_with_its_file_and_its_rule() {
    let dir = TestDir::new();
    let methods = r#"int field;
        public static void unmarked() {}
        @SetteRequiredStatementCoverage(101) public static void much() {}
        @SetteRequiredStatementCoverage(1) public static void much(int again) {}
        @SetteRequiredStatementCoverage(1) public void own() {}
        static void neither() {}
        @SetteNotSnippet private static void hidden() {}
        @SetteRequiredStatementCoverage(1) @SetteIncludeCoverage(classes = A1_Methods.class, methods = "own(int)")
        public static void includes() {}"#;
    container(&dir, "A1_Methods", "", methods);
    let without = ", inputFactoryContainer = A1_Methods.class";
    container(&dir, "A1_Twin", without, &branching("includes", "1", 0));
    container(&dir, "A2_Typo", "", "static int x = \"text\";");
    let open = "package p; @hu.bme.mit.sette.common.annotations.SetteSnippetContainer(category = \"Z\", goal = \" \")
        public class A3_Open implements Cloneable {}";
    dir.write("Mine/snippet-src/p/A3_Open.java", open);
    dir.write("Mine/snippet-src/Astray.java", "package p; class Astray {}");
    dir.write("Mine/snippet-src/notes.txt", "");
    dir.write("Mine/snippet-lib/half.jar", "<html>");

    let said = dir.try_run(".", "tiltyard snippets check Mine");
    let (_, found) = said.stderr.split_once("rule(s):\n").expect(&said.stderr);
    let expected = [
        "snippet-lib/half.jar: it is not a jar",
        "Astray.java: a file must lie in its package's folder",
        "notes.txt: snippet-src may hold only .java files",
        "A1_Methods.java, line 4: A1_Methods: a container's fields must be static",
        "line 7: unmarked: a snippet must have @SetteRequiredStatementCoverage",
        "line 8: much: the required coverage must be from 0 to 100",
        "line 9: much: a snippet's name may not be overloaded",
        "line 10: own: a container's methods must be static",
        "line 11: neither: a container's methods must be public or private",
        "line 12: hidden: a private method may have no SETTE annotation",
        "line 14: includes: @SetteIncludeCoverage may name only what p.A1_Methods itself declares",
        "A1_Twin.java, line 6: an id must be unique",
        "line 6: includes: its inputs must come from a `static SnippetInputContainer includes()`",
        "A2_Typo.java, line 6: it must compile for Java 8: incompatible types",
        "A3_Open.java, line 2: A3_Open: a container must be public and final",
        "a container must extend and implement nothing",
        "a container's goal must not be blank",
        "a container's name must start with its category",
        "a container's only constructor must be private",
    ];
    for part in expected {
        assert!(found.contains(part), "{part}:\n{found}");
    }
    assert_eq!(
        (said.code, found.lines().count()),
        (Some(1), expected.len()),
        "{found}"
    );
}

#[test]
fn a_file_that_is_no_java_source_is_refused_before_any_jvm_starts() {
    let dir = TestDir::new();
    dir.write("Mine/snippet-src/Deep.java", "(".repeat(100_000));
    dir.write("Mine/snippet-src/Jar.java", "PK\x03\x04\0");
    let said = dir.try_run(".", "tiltyard snippets check Mine");
    let lines = Vec::from_iter(
        said.stderr
            .lines()
            .skip(1)
            .map(|line| line.split(';').next().unwrap()),
    );
    assert_eq!(
        lines,
        [
            "snippet-src/Deep.java, line 1: brackets may lie 200 deep",
            "snippet-src/Jar.java: the code must be text in UTF-8"
        ]
    );
}

#[test]
fn a_line_that_throws_or_never_ends_is_covered_and_the_line_after_it_is_not() {
    let dir = TestDir::new();
    let body = r#"
        @SetteRequiredStatementCoverage(100) public static int last(int x) {
          int y = x + 1;
          return new StringBuilder(x > 0 ? "a" : "b").length() + Integer.parseInt("x" + y);
        }
        @SetteRequiredStatementCoverage(50) public static int divides(int x) {
          int y = x - 1;
          y = 1 / y;
          y++;
          return y;
        }
        @SetteRequiredStatementCoverage(50) public static int exits(int x) {
          System.exit(x);
          return x;
        }"#;
    container(
        &dir,
        "A1_Throws",
        ", inputFactoryContainer = in.Inputs.class",
        body,
    );
    let inputs = "package in; import hu.bme.mit.sette.common.snippets.*;
        public final class Inputs {
          public static SnippetInputContainer last() { return new SnippetInputContainer(1).addByParameters(1); }
          public static SnippetInputContainer divides() { return last(); }
          public static SnippetInputContainer exits() { return last(); }
        }";
    dir.write("Mine/snippet-input-src/in/Inputs.java", inputs);
    dir.run(".", "tiltyard snippets check Mine --out out --jobs 1");
    assert_eq!(
        table(
            &dir,
            "mine___snippetinputchecker___manual",
            "Snippet Coverage"
        ),
        ["A1_divides 50.00", "A1_exits 50.00", "A1_last 100.00"]
    );
}

#[test]
fn a_library_comes_from_the_project_that_ant_would_build_and_natives_lie_in_a_writable_folder() {
    let dir = TestDir::new();
    let body = r#"
        @SetteRequiredStatementCoverage(100) public static int both(int x) throws Exception {
          java.io.File folder = new java.io.File(System.getProperty("java.library.path").split(":")[0]);
          java.nio.file.Files.copy(new java.io.File(folder, "libx.so").toPath(), new java.io.File(folder, "" + System.nanoTime()).toPath());
          return lib.Helper.one();
        }"#;
    container(
        &dir,
        "A1_Uses",
        ", inputFactoryContainer = in.Inputs.class",
        body,
    );
    let inputs = "package in; import hu.bme.mit.sette.common.snippets.*;
        public final class Inputs {
          public static SnippetInputContainer both() { return new SnippetInputContainer(1).addByParameters(1); }
        }";
    dir.write("Mine/snippet-input-src/in/Inputs.java", inputs);
    dir.write("Mine/snippet-lib/libx.so", "");
    let script =
        r#"<project><target name="a"><ant antfile="../Other/build.xml"/></target></project>"#;
    dir.write("Mine/build.xml", script);
    let helper = "package lib; public class Helper { public static int one() { return ONE; } }";
    dir.write("Other/src/lib/Helper.java", helper);
    let said = dir.try_run(".", "tiltyard snippets check Mine --jobs 1");
    assert!(
        said.stderr
            .contains("../Other/src/lib/Helper.java, line 1: it must compile"),
        "{said:?}"
    );

    dir.write("Other/src/lib/Helper.java", helper.replace("ONE", "1"));
    let said = dir.run(".", "tiltyard snippets check Mine --jobs 1");
    assert!(said.stdout.contains("1 snippet(s) give C"), "{said:?}");

    let generate = r#"generate = ["sh", "-c", 'cp "$LD_LIBRARY_PATH/libx.so" "$LD_LIBRARY_PATH/copy" && echo [1] >"$0/inputs.jsonl"', "{out}"]"#;
    dir.write(
        "tiltyard.toml",
        format!("[[tool]]\nname = \"a\"\n{generate}\n"),
    );
    dir.run(
        ".",
        "tiltyard snippets run Mine --tool a --out out --jobs 1 --oversubscribe",
    );
    let log = dir.read("out/mine___a___run-01-30sec/A1_both/log_detailed.txt");
    assert_eq!(
        table(&dir, "mine___a___run-01-30sec", "Status"),
        ["C"],
        "{log}"
    );
}
