//! What counts as finding a fault, and what a tool gets to see, in each direction.

use super::{DEVELOPERS, campaign, history};
use crate::test_dir::{RUN, TestDir, output_of, succeed};

/// A JUnit class `T` with these tests, each a name and a body.
fn suite(tests: &[(&str, &str)]) -> String {
    let test = |(name, body): &(&str, &str)| {
        format!("@Test public void {name}() throws Exception {{ {body} }}\n")
    };
    let tests = String::from_iter(tests.iter().map(test));
    format!(
        "import org.junit.Test; import static org.junit.Assert.*; import p.Price;\npublic class T {{\n{tests}}}\n"
    )
}

/// A tool that may read the whole folder, with the cache in it. It lists the marks that it finds in
/// any file, notes its other inputs, and hands in `T.java` with the path of its classes filled in.
fn searching_tool(dir: &TestDir, more: &str) -> String {
    dir.script(
        "search/gen",
        r#"grep -rhoE '[*] (FIXED|FAULTY|TRIGGER) [*]' "$1" "$2" "$3" . | sort -u | tr -d '* \n' > temp/data/marks
        if cat "$1/shop/.git/HEAD"; then echo history >> temp/data/marks; fi
        printf '%s|%s' "$(cat "$5" || true)" "${TZ-}" > temp/data/told
        sed "s|BIN|$4|" T.java > temp/testcases/T.java"#,
    );
    format!(
        "[[tool]]\nname = 'search'\ndir = 'search'\nmounts = '.'\n{more}\n\
         generate = ['./gen', '{{here}}', '{{here}}/cache', '{{src}}', '{{bin}}', '{{description}}']\n"
    )
}

/// `tiltyard run` with a cache in the test's folder, which only the Java part is shared with.
fn with_own_cache(dir: &TestDir) -> std::process::Command {
    let toolkit = tiltyard_jvm::Toolkit::obtain(None, || ()).unwrap();
    let within = toolkit
        .dir()
        .strip_prefix(tiltyard_jdk::cache::root().unwrap())
        .unwrap();
    tiltyard_files::share(
        toolkit.dir(),
        &dir.path("cache/tiltyard").join(within),
        |_| true,
    )
    .unwrap();
    let mut run = dir.command(".", RUN);
    run.env("XDG_CACHE_HOME", dir.path("cache"));
    run
}

fn noted(dir: &TestDir, file: &str) -> String {
    dir.read(&format!("out/results_search_30/F-1_1/temp/data/{file}"))
}

#[test]
fn a_fault_is_detected_only_by_behaviour_and_the_tool_sees_only_the_fixed_version() {
    let Some(dir) = history() else { return };
    let swallowed = "try { Price.added(); } catch (Throwable any) { fail(); }";
    let wrapped = "try { Price.class.getMethod(\"added\"); } catch (Exception e) { throw new RuntimeException(\"no\", e); }";
    dir.write(
        "search/T.java",
        suite(&[
            ("behaviour", "assertEquals(90, Price.discounted(100));"),
            ("calls", "Price.added();"),
            (
                "passes",
                "assertEquals(\"Asia/Tokyo\", java.util.TimeZone.getDefault().getID());",
            ),
            ("place", "assertNotNull(new java.io.File(\"BIN\").list());"),
            ("swallowed", swallowed),
            ("wrapped", wrapped),
        ]),
    );
    // javac copies the constant into the test.
    dir.write(
        "constant/T.java",
        suite(&[("limit", "assertEquals(10, Price.LIMIT);")]),
    );
    dir.write("calls/T.java", suite(&[("calls", "Price.added();")]));
    let stored =
        ["constant", "calls"].map(|name| format!("[[tool]]\nname = '{name}'\nsuites = '{name}'\n"));
    let subject = "[[subject]]\nid = 'F'\ngit = 'shop'\nfix = 'fix'\ntime_zone = 'Asia/Tokyo'\n";
    let search = searching_tool(&dir, "given = 'developers'");
    campaign(
        &dir,
        &[subject, &search, DEVELOPERS, &stored.concat()].concat(),
    );
    dir.write("shop/unsaved.txt", "mine");
    let state = "find . -type f -printf '%p %T@ %s\n' | sort";
    let before = dir.git(state);

    let output = succeed(&mut with_own_cache(&dir));
    assert_eq!(dir.git(state), before);
    assert_eq!(noted(&dir, "marks"), "FIXED");
    assert_eq!(noted(&dir, "told"), "|Asia/Tokyo");
    let given = dir.files_containing("out/results_search_30/F-1_1/given/temp", "Test");
    assert_eq!(
        given,
        ["testcases/OtherTest.java", "testcases/PriceTest.java"]
    );
    assert_eq!(dir.listed("search_30/F-1_1", "/stability/broken"), [""; 0]);
    assert_eq!(dir.listed("search_30/F-1_1", "/faults"), ["T#behaviour"]);
    assert_eq!(
        dir.listed("search_30/F-1_1", "/incompatible"),
        ["T#calls", "T#swallowed", "T#wrapped"]
    );
    assert_eq!(dir.listed("people_30/F-1_1", "/faults"), ["Report7Test#t"]);
    assert_eq!(
        dir.table(
            "out/transcript.csv",
            "tool class fault testcaseNumber failTests incompatibleTests"
        ),
        [
            "search p.Price F 6 1 3",
            "people p.Price F 2 1 0",
            "constant p.Price F 1 1 0",
            "calls p.Price F 1 0 1"
        ]
    );
    let mut found = dir.table("out/output/faults.csv", "fault tool budget runs detected");
    found.sort();
    assert_eq!(
        found,
        [
            "F calls 30 1 0",
            "F constant 30 1 1",
            "F people 30 1 1",
            "F search 30 1 1"
        ]
    );
    output.assert_stdout("1 of 1");
    let page = dir.read("out/report.html");
    assert!(page.contains("<code>Report7Test#t</code>") && page.contains("2024-03-01"));

    dir.edit(
        "tiltyard.toml",
        "fix = 'fix'",
        "fix = 'fix'\ndirection = 'reproduce'",
    );
    output_of(&mut with_own_cache(&dir))
        .assert_refused(&["`direction` was \"detect\", and is \"reproduce\""]);
}

#[test]
fn a_bug_is_reproduced_by_a_test_that_fails_before_the_fix_and_passes_after_it() {
    let Some(dir) = history() else { return };
    dir.write(
        "search/T.java",
        suite(&[
            ("reproduces", "assertEquals(90, Price.discounted(100));"),
            ("keeps", "assertEquals(100, Price.discounted(100));"),
            ("calls", "Price.removed();"),
            ("always", "fail();"),
        ]),
    );
    dir.git("git diff start fix > ../fix.patch");
    let subject = "[[subject]]\nid = 'F'\ngit = 'shop'\nfix = 'fix'\ndirection = 'reproduce'\n";
    campaign(
        &dir,
        &[subject, &searching_tool(&dir, ""), DEVELOPERS].concat(),
    );
    dir.edit(
        "tiltyard.toml",
        "fix = 'fix'",
        "fix = 'fix'\npatch = 'fix.patch'",
    );
    dir.edit("tiltyard.toml", "skip_mutation = true", "");

    succeed(&mut with_own_cache(&dir));
    assert_eq!(noted(&dir, "marks"), "FAULTY");
    assert_eq!(noted(&dir, "told"), "No discount at 100|");
    assert_eq!(dir.listed("search_30/F-1_1", "/faults"), ["T#reproduces"]);
    assert_eq!(dir.listed("search_30/F-1_1", "/incompatible"), ["T#calls"]);
    assert_eq!(
        dir.table(
            "out/transcript.csv",
            "tool uncompilableNumber brokenTests failTests"
        ),
        ["search 0 3 1", "people 0 0 1"]
    );
    // Coverage is that of the fixed version, so the report must show that source.
    let src = &dir.json("out/results_search_30/F-1_1/generation.json")["src"];
    assert!(
        dir.read(&format!("{}/p/Price.java", src.as_str().unwrap()))
            .contains("FIXED")
    );

    dir.copy("out", "moved/out");
    dir.remove("cache");
    dir.run("moved", "tiltyard audit out")
        .assert_stdout("0 differ");

    dir.edit(
        "tiltyard.toml",
        "dir = 'search'",
        "dir = 'search'\nsees_mutants = true\ngiven = 'people'",
    );
    dir.refuses(
        RUN,
        &[
            "remove `sees_mutants`",
            "that tool has the tests that reveal the fault of F",
        ],
    );
}
