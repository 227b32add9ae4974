//! `init campaign` from a history's recent commits, and from metadata in the layout of Defects4J.

use super::{PRICE, TESTS, history};
use crate::test_dir::TestDir;

const PROJECT: &str = "meta/framework/projects/Shop";

#[test]
fn recent_commits_are_kept_if_they_can_be_proved_and_the_others_are_named() {
    let Some(dir) = history() else { return };
    let id = |tag| format!("SHOP-{:.8}", dir.git(&format!("git rev-parse {tag}")));
    let output = dir.run(".", "tiltyard init campaign --git shop --fixes-since 2024-03-01 --direction reproduce --runs 1 --budgets 2");
    output.assert_stdout("1 of 3 fault(s) are proved");
    output.assert_stderr("left out: the fixed version does not compile");
    let written = dir.read("tiltyard.toml");
    for text in [
        format!(
            "id = \"{}\"\n# Fixed on 2024-03-01: No discount at 100\n",
            id("fix")
        ),
        format!("# {}: the fault cannot be proved", id("feature")),
        format!("# {}: the fixed version does not compile", id("broken")),
        "description = \"No discount at 100\"\n".into(),
    ] {
        assert!(written.contains(&text), "no {text} in {written}");
    }
    // EvoSuite, if it is there, needs a longer budget than a test should take.
    let evosuite = "[[tool]]\nname = \"evosuite\"\ndriver = \"evosuite\"\njava = 8";
    dir.write("tiltyard.toml", written.replace(evosuite, ""));
    dir.run(".", crate::test_dir::RUN);
    // The baseline asserts what the faulty version does, so it can reproduce nothing.
    let found = dir.table(
        "out/output/faults_by_tool.csv",
        "tool found faults found_alone",
    );
    assert_eq!(found, ["developers 1 1 1", "baseline 0 1 0"]);
    assert!(
        dir.read("out/report.html")
            .contains(&format!("<b>developers</b>: {}", id("fix")))
    );

    let init = "tiltyard init campaign other.toml --git shop --fixes-since";
    dir.refuses(
        &format!("{init} 2024-03-02"),
        &["none of the 2 fault(s) could be proved"],
    );
    dir.refuses(
        &format!("{init} 2025-01-01"),
        &["no commit since 2025-01-01"],
    );
    dir.try_run(".", &format!("{init} 1.3.2024"))
        .assert_stderr("write a day as in");
    assert!(!dir.path("other.toml").exists());
}

/// Bug 1 is real and needs the time zone, 2 is deprecated, 3 has a stale patch, and 4 a lost commit.
fn write_metadata(dir: &TestDir) {
    dir.git("git checkout -q fix");
    let zone = "java.util.TimeZone.getDefault().getID().equals(\"America/Los_Angeles\")";
    dir.add_test(
        TESTS,
        "ZoneTest",
        &format!("{zone} && p.Price.discounted(100) == 90"),
    );
    dir.git("mkdir code; git mv src/main/java code/a; git mv src/test/java code/b");
    dir.commit("moved", "2024-06-01", "Move");
    dir.edit(&PRICE.replace("src/main/java", "code/a"), ">=", ">");
    let patch = dir.git("git diff; git checkout -q .") + "\n";
    let fix = dir.git("git rev-parse moved");
    let lost = "0".repeat(40);
    let header = "bug.id,revision.id.buggy,revision.id.fixed,report.id,report.url";
    let write = |name: &str, text: &str| dir.write(&format!("{PROJECT}/{name}"), text);
    write(
        "active-bugs.csv",
        &format!(
            "\u{feff}{header}\r\n1,x,{fix},7,UNKNOWN\r\n\r\n3,x,{fix},8,UNKNOWN\r\n4,x,{lost},9,UNKNOWN\r\n"
        ),
    );
    write("dir-layout.csv", &format!("{fix},code/a,code/b\n"));
    for bug in [1, 3, 4] {
        write(&format!("modified_classes/{bug}.src"), "p.Price\n");
        write(
            &format!("trigger_tests/{bug}"),
            "--- ZoneTest::t\njava.lang.AssertionError\n\tat ZoneTest.t\n",
        );
    }
    write("patches/1.src.patch", &patch);
    write("patches/3.src.patch", &patch.replace("LIMIT", "OTHER"));
}

#[test]
fn the_bugs_of_defects4js_metadata_are_found_in_the_clones_beside_it() {
    let Some(dir) = history() else { return };
    write_metadata(&dir);
    let init = "tiltyard init campaign --defects4j meta --bugs";
    dir.refuses(
        &format!("{init} Shpo:1"),
        &["no project Shpo; the nearest is Shop"],
    );
    dir.refuses(
        &format!("{init} Shop:2"),
        &["active-bugs.csv: it has no bug 2"],
    );
    dir.refuses(
        &format!("{init} Shop:4"),
        &["no clone that has these bugs' commits"],
    );
    dir.refuses(
        "tiltyard init campaign --defects4j shop",
        &["name the folder of a clone of Defects4J"],
    );

    let output = dir.run(".", &format!("{init} shop:1-4"));
    output.assert_stdout("1 of 3 fault(s) are proved");
    output.assert_stderr("3.src.patch does not apply");
    output.assert_stderr("no clone has its commit 000000000000");
    let written = dir.read("tiltyard.toml");
    let subject = &written[written.find("id = \"Shop-1\"").unwrap()..];
    super::campaign(
        &dir,
        &format!("{}[[subject]]\n{subject}", super::DEVELOPERS),
    );
    let output = dir.run(".", "tiltyard check --oversubscribe");
    output.assert_stdout("the fault Shop-1 is proved by ZoneTest#t");
    assert!(!output.stderr.contains("once"), "{output:?}");
}
