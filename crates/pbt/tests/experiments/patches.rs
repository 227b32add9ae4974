//! Workloads whose bugs are patches, and whose tasks are in `etna.toml`.

use std::process::Command;

use serde_json::json;
use tiltyard_pbt::{Mutations, Options, Plan};

use crate::fixture::{Fixture, entry, fields, shell};

const DIR: &str = "workloads/sum-clone";
const BREAK: &str = "# A note\nFrom: x\n\ndiff --git a/a.txt b/a.txt\nindex 1..2 100644\n--- a/a.txt\n+++ b/a.txt\n@@ -7,2 +7,2 @@ fn f() {\n a\n-b\n+B\n-- \n2.39\n";
const FIX: &str = "--- a/a.txt\n+++ b/a.txt\n@@ -2,2 +2,2 @@\n b\n-C\n+c\n";
const SWAP_FILES: &str = "--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+n\n--- a/z.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-z\n";
const MANIFEST: &str = r#"name = "sum"
language = "a language without comments"
strategies = ["s", "t"]

[[tasks]]
mutations = ["swap"]
injection = { kind = "patch", patch = "other/place.diff" }
tasks = [{ property = "P", witnesses = [] }]

[[tasks]]
mutations = ["break"]
[[tasks.tasks]]
property = "Q"

[[tasks]]
mutations = ["fix"]
[[tasks.tasks]]
property = "R"
"#;

fn workload() -> Fixture {
    let fixture = Fixture::empty();
    let script = r#"echo "{\"status\": \"failed\", \"seen\": \"$(cat *.txt | tr -d '\n')\"}""#;
    let steps = json!({"capabilities": {"solve": [shell(script)]}}).to_string();
    for (path, text) in [
        ("steps.json", &*steps),
        ("etna.toml", MANIFEST),
        ("a.txt", "a\nb\nc\n"),
        ("z.txt", "z\n"),
        ("patches/break.patch", BREAK),
        ("patches/fix.patch", FIX),
        ("patches/unused.patch", "no patch"),
        ("other/place.diff", SWAP_FILES),
    ] {
        fixture.write(&format!("{DIR}/{path}"), text);
    }
    fixture
}

fn error_for(fixture: &Fixture, mutations: &[&str]) -> String {
    let changes = json!({"language": null, "workload": "sum", "mutations": mutations});
    let planned = fixture.plan(&[entry(&["s"], changes)]);
    planned.unwrap_err().to_string()
}

#[test]
fn a_manifest_is_a_test_and_each_patch_is_on_only_for_its_own_trials() {
    let fixture = workload();
    let before = fixture.snapshot();
    let all = Plan::read(fixture.dir(), "sum", Options::default()).unwrap();
    let options = Options {
        strategies: vec!["t".into()],
        trials: Some(1),
        timeout: Some(9.0),
        ..Options::default()
    };
    let plan = Plan::read(fixture.dir(), "sum-clone", options).unwrap();
    plan.run(&|_| {}).unwrap();
    assert_eq!(
        fields(
            &fixture.records(),
            "workload strategy property timeout seen"
        ),
        [
            "sum t P 9.0 abcn",
            "sum t Q 9.0 aBcz",
            "sum t R 9.0 abCz",
            "sum t P 9.0 abcz",
            "sum t Q 9.0 abcz",
            "sum t R 9.0 abcz"
        ]
    );
    assert_eq!(fixture.snapshot(), before);
    let summary = all.run(&|_| {}).unwrap();
    assert_eq!(summary.made, 3 * 2 * (10 + 1));
}

#[test]
fn a_patch_that_cannot_be_used_is_named_with_its_cause() {
    let fixture = workload();
    let outside = FIX.replace("/a.txt", "/../../a.txt");
    let link = fixture.path(&format!("{DIR}/link"));
    std::os::unix::fs::symlink(fixture.dir(), link).unwrap();
    for (patch, cause) in [
        (FIX.replace(" b\n", " x\n"), "hunk #1 to a.txt"),
        (FIX.replace("a.txt", "gone.txt"), "gone.txt does not exist"),
        (FIX.replace('\n', "\r\n"), "CRLF"),
        (outside, "outside the workload"),
        (FIX.replace("/a.txt", "/link/a.txt"), "behind a link"),
        (String::new(), "git diff"),
    ] {
        fixture.write(&format!("{DIR}/patches/bad.patch"), patch);
        let error = error_for(&fixture, &["bad"]);
        assert!(
            error.contains("bad.patch") && error.contains(cause),
            "{error}"
        );
    }
    let error = error_for(&fixture, &["break", "fix"]);
    assert!(
        error.contains("fix.patch") && error.contains("hunk #1"),
        "{error}"
    );

    fixture.write(&format!("{DIR}/patches/fix.patch"), "");
    let error = Plan::read(fixture.dir(), "sum", Options::default()).unwrap_err();
    assert!(error.to_string().contains("etna.toml, line 15"), "{error}");
}

fn committed_workload() -> Fixture {
    let fixture = workload();
    let dir = fixture.path(DIR);
    for arguments in [
        "init -q",
        "add .",
        "-c user.name=t -c user.email=t commit -qm t",
    ] {
        let git = Command::new("git")
            .args(arguments.split(' '))
            .current_dir(&dir)
            .status();
        assert!(git.unwrap().success());
    }
    fixture
}

#[test]
fn a_build_can_ask_git_for_the_version_and_cannot_change_the_users_repository() {
    let fixture = committed_workload();
    let build = shell("git describe --always && git tag made");
    let steps =
        json!({"build_steps": [build], "test_steps": [shell("echo '{\"status\": \"failed\"}'")]});
    fixture.write(&format!("{DIR}/steps.json"), steps.to_string());
    let before = fixture.snapshot();
    let changes = json!({"language": null, "workload": "sum", "mutations": ["break"]});
    assert_eq!(fixture.run(&[entry(&["s"], changes)]).found, 1);
    assert_eq!(fixture.snapshot(), before);
}

#[test]
fn a_patch_that_the_user_left_applied_is_not_taken_for_a_fix() {
    let fixture = committed_workload();
    let dir = fixture.path(DIR);
    fixture.write(&format!("{DIR}/a.txt"), "a\nB\nc\n");
    let error = error_for(&fixture, &["swap"]);
    assert!(error.contains("break.patch is in your files"), "{error}");
    let variants = Mutations::find(&dir, None).unwrap().variants();
    let active = variants.iter().filter(|variant| variant.active);
    assert_eq!(
        Vec::from_iter(active.map(|variant| &*variant.name)),
        ["break"]
    );
}
