//! The ways from a repository, a patch or a release to both versions, and what goes wrong on them.

use super::{DEVELOPERS, FAULTY, FIXED, TESTS, campaign, history, repository};
use crate::test_dir::{RUN, TestDir};

const CHECK: &str = "tiltyard check --oversubscribe";

fn subject(id: &str, keys: &str) -> String {
    format!("[[subject]]\nid = '{id}'\ngit = 'shop'\n{keys}\n")
}

fn pom(rest: &str, release: &str) -> String {
    let plugin = |name, version| {
        format!(
            "<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        )
    };
    let plugins = plugin("resources", "3.3.1") + &plugin("compiler", "3.13.0");
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>never.installed</groupId><version>1</version>{rest}
        <properties><maven.compiler.release>{release}</maven.compiler.release>
        <project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding></properties>
        <build><plugins>{plugins}</plugins></build></project>"
    )
}

#[test]
fn a_patch_gives_the_other_version_whichever_way_it_points() {
    let Some(dir) = history() else { return };
    dir.git("git diff start fix > ../fix.patch; git diff fix start -- src/main > ../bug.patch");
    dir.write(
        "saved.patch",
        format!("\u{feff}{}", dir.read("fix.patch").replace('\n', "\r\n")),
    );
    let subjects = [
        subject("A", "base = 'start'\npatch = 'saved.patch'"),
        subject("B", "base = 'fix'\npatch = 'fix.patch'"),
        subject(
            "C",
            "fix = 'fix'\npatch = 'bug.patch'\ntriggers = ['Report7Test::t', 'PriceTest']",
        ),
    ];
    campaign(&dir, &(subjects.concat() + DEVELOPERS));
    let output = dir.run(".", CHECK);
    for id in ["A", "B", "C"] {
        output.assert_stdout(&format!("the fault {id} is proved by Report7Test#t\n"));
    }
    output.assert_stderr("C: PriceTest passes on both versions");
}

#[test]
fn every_fault_that_cannot_be_had_is_named_with_its_cause() {
    let Some(dir) = history() else { return };
    dir.git("git diff start fix | sed s/LIMIT/OTHER/ > ../stale.patch");
    let subjects = [
        subject("A", "fix = 'fxi'"),
        subject("B", "fix = 'fix'\npatch = 'stale.patch'"),
        subject("C", "fix = 'broken'"),
        subject("D", "fix = 'feature'"),
        subject("E", "fix = 'start'"),
        subject("F", "fix = 'fix'\ntriggers = 'Report8Test#t'"),
        subject("G", "direction = 'reproduse'\nsrc = 'x'"),
        "[[subject]]\nid = 'H'\ngit = '.'\nfix = 'fix'\n".into(),
        "[[subject]]\nid = 'I'\nbin = '.'\nclasses = 'p.Price'\nfix = 'fix'\ndescription = 'x'\n"
            .into(),
    ];
    campaign(&dir, &(subjects.concat() + DEVELOPERS));
    dir.refuses(
        RUN,
        &[
            "tiltyard.toml, line 6: A: ",
            "shop has no commit `fxi`",
            "stale.patch does not apply to the commit",
            "C: the fixed version does not compile",
            "p/Price.java, line 1: cannot find symbol",
            "D: the fault cannot be proved",
            "MoreTest#t only uses something that the other version lacks",
            "has no parent",
            "no test class Report8Test; the nearest is Report7Test",
            "the nearest is \"reproduce\"",
            "`src` cannot go with `git`",
            "needs `fix`",
            "is not a git repository",
            "`fix` needs `git`",
            "`description` needs a real fault",
        ],
    );
    assert!(!dir.path("out/manifest.json").exists());
}

#[test]
fn a_fix_in_one_of_several_maven_modules_is_built_by_maven_and_may_span_two_classes() {
    let Some(dir) = repository() else { return };
    let modules = "<modules><module>base</module><module>app</module></modules>";
    dir.write(
        "shop/pom.xml",
        pom(
            &format!("<artifactId>all</artifactId><packaging>pom</packaging>{modules}"),
            "8",
        ),
    );
    dir.write(
        "shop/base/pom.xml",
        pom("<artifactId>base</artifactId>", "8"),
    );
    let needs_base = "<dependencies><dependency><groupId>never.installed</groupId><artifactId>base</artifactId><version>1</version></dependency></dependencies>";
    dir.write(
        "shop/app/pom.xml",
        pom(&format!("<artifactId>app</artifactId>{needs_base}"), "8"),
    );
    dir.write(
        "shop/base/src/main/java/q/Ten.java",
        "package q; public class Ten { public static int get() { return 10; } }",
    );
    let write_code = |price: &str, sign: &str| {
        dir.write(
            "shop/app/src/main/java/p/Price.java",
            price.replace("x - 10", "x - q.Ten.get()"),
        );
        dir.write("shop/app/src/main/java/p/Cart.java", format!("package p; public class Cart {{ public boolean isFull(int n) {{ return n {sign} 3; }} }}"));
    };
    write_code(FAULTY, ">");
    let tests = "shop/app/src/test/java";
    dir.write(
        &format!("{tests}/Base.java"),
        "public abstract class Base { }",
    );
    dir.write(
        &format!("{tests}/HeirTest.java"),
        "public class HeirTest extends Base { }",
    );
    dir.commit("start", "2020-01-01", "Start");
    write_code(FIXED, ">=");
    dir.write("shop/app/src/test/resources/ninety.txt", "");
    dir.add_test(
        tests,
        "Base",
        "getClass().getResource(\"/ninety.txt\") != null && p.Price.discounted(100) == 90",
    );
    dir.edit(
        &format!("{tests}/Base.java"),
        "public class",
        "public abstract class",
    );
    dir.commit("fix", "2024-03-01", "Fix");

    dir.run(
        ".",
        "tiltyard init campaign --git shop --fixes-since 2024-01-01 --runs 1",
    );
    assert!(!dir.read("tiltyard.toml").contains("javac"));
    campaign(&dir, &(subject("F", "fix = 'fix'") + DEVELOPERS));
    dir.run(".", RUN);
    assert_eq!(
        dir.table("out/transcript.csv", "benchmark class fault failTests"),
        ["F-1 p.Cart F 1", "F-2 p.Price F 1"]
    );
    assert_eq!(
        dir.read("out/output/faults.csv"),
        "fault,tool,budget,runs,detected\nF,people,30,1,1\n"
    );
    assert_eq!(dir.git("git status --short --ignored"), "");
}

#[test]
fn a_revision_that_its_own_build_cannot_compile_gets_javac_with_its_libraries_and_its_encoding() {
    let Some(dir) = repository() else { return };
    let lang = "<dependency><groupId>org.apache.commons</groupId><artifactId>commons-lang3</artifactId><version>3.1</version></dependency>";
    dir.write(
        "shop/pom.xml",
        pom(
            &format!("<artifactId>old</artifactId><dependencies>{lang}</dependencies>"),
            "4",
        ),
    );
    let write_code = |call: &str| {
        let code = format!(
            "package p; public class Name {{ public static String of() {{ return org.apache.commons.lang3.StringUtils.{call}(\"\u{e9}\"); }} }}"
        );
        dir.write(
            "shop/src/main/java/p/Name.java",
            Vec::from_iter(code.chars().map(|it| it as u8)),
        );
    };
    write_code("lowerCase");
    dir.write(
        "shop/src/main/java/p/Ancient.java",
        "package p; class Ancient { int enum; }",
    );
    dir.commit("start", "2020-01-01", "Start");
    write_code("upperCase");
    dir.add_test(TESTS, "NameTest", "p.Name.of().equals(\"\\u00c9\")");
    dir.commit("fix", "2024-03-01", "Fix");

    dir.run(
        ".",
        "tiltyard init campaign --git shop --fixes-since 2024-01-01",
    );
    let written = dir.read("tiltyard.toml");
    for text in [
        "it is compiled with javac",
        "release version 4 not supported",
        "such as p/Ancient.java",
        "triggers = [\"NameTest#t\"]",
    ] {
        assert!(written.contains(text), "no {text} in {written}");
    }
}

#[test]
fn the_faulty_version_may_be_a_release_or_a_project() {
    let dir = TestDir::empty();
    // Before 3.1, `createNumber` knew hexadecimal numbers only by a lower-case x.
    let claim = "org.apache.commons.lang3.math.NumberUtils.createNumber(\"0X1F\").equals(31)";
    dir.add_test("lang-tests", "NumberUtilsTest", claim);
    for (name, code) in [("old", FAULTY), ("new", FIXED)] {
        dir.write(
            &format!("{name}/pom.xml"),
            pom("<artifactId>shop</artifactId>", "8"),
        );
        dir.write(&format!("{name}/src/main/java/p/Price.java"), code);
    }
    dir.add_test(
        "new/src/test/java",
        "Report7Test",
        "p.Price.discounted(100) == 90",
    );
    let subjects = "[[subject]]\nid = 'LANG'\nmaven = 'org.apache.commons:commons-lang3:3.1'\ntests = 'lang-tests'
        faulty = 'org.apache.commons:commons-lang3:3.0.1'\nclasses = 'org.apache.commons.lang3.math.NumberUtils'
        [[subject]]\nid = 'SHOP'\nproject = 'new'\nfaulty = 'old'\nclasses = 'p.Price'
        direction = 'reproduce'\ndescription = 'No discount at 100'\ntriggers = 'Report7Test#t'\n";
    campaign(&dir, &format!("{subjects}{DEVELOPERS}"));
    let output = dir.run(".", CHECK);
    output.assert_stdout("the fault LANG is proved by NumberUtilsTest#t");
    output.assert_stdout("the fault SHOP is proved by Report7Test#t");
}
