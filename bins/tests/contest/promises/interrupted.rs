//! What the release began and was killed in, today's build opens and finishes.
//! `fixtures/promises/README.md` says how the folder was made.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use tiltyard_jdk::Jdk;

use crate::test_dir::{RUN, TestDir, succeed};

/// The fixture, with its placeholders filled in and its classes and jar built.
fn restored() -> TestDir {
    let dir = TestDir::empty();
    dir.copy_fixture("promises/interrupted", "");
    let jdk = Jdk::choose(None).unwrap();
    for file in tiltyard_files::plain_files(&dir.path("")).unwrap() {
        let text = dir
            .read(file.as_str())
            .replace("@DIR@/", dir.path("").as_str())
            .replace("@JAVA_HOME@", jdk.home().as_str())
            .replace("\"java\": 17", &format!("\"java\": {}", jdk.feature()));
        dir.write(file.as_str(), text);
    }
    dir.jdk("javac --release 8 -d classes src/p/*.java");
    dir.jdk("javac --release 8 -d stand-in stand-in/Baseline.java");
    dir.jdk(
        "jar --create --file built.jar --no-manifest --no-compress --date 2020-01-01T00:00:00Z \
        -C stand-in tiltyard/entrant/baseline/Baseline.class",
    );
    dir.copy("built.jar", "out/.tools/baseline-1295f6df/lib/entrants.jar");
    // The folder of a built-in tool is named by a hash that includes the JDK's release.
    let rename = r#"to=baseline-$(printf "Baseline $0" | sha256sum | cut -c-8)
        [ -e "$to" ] || mv baseline-1295f6df "$to""#;
    succeed(
        dir.shell("out/.tools", rename)
            .arg(jdk.feature().to_string()),
    );
    dir
}

/// The text of each file that generating has left in a finished run.
fn generated(dir: &TestDir, out: &str) -> BTreeMap<Utf8PathBuf, String> {
    let mut files = tiltyard_files::plain_files(&dir.path(out)).unwrap();
    files.retain(|file| {
        let run = dir
            .path(out)
            .join(Utf8PathBuf::from_iter(file.iter().take(2)));
        run.join("GENERATION_FINISHED.txt").exists() && file.iter().nth(2) != Some("metrics")
    });
    let text = |file: Utf8PathBuf| (file.clone(), dir.read(&format!("{out}/{file}")));
    files.into_iter().map(text).collect()
}

/// Runs a command that must keep all that was generated, and add just `new_runs` runs.
fn finish(dir: &TestDir, out: &str, line: &str, new_runs: usize) {
    let before = generated(dir, out);
    dir.run(".", line);
    let mut after = generated(dir, out);
    for (file, text) in before {
        assert_eq!(after.remove(&file), Some(text), "{file}");
    }
    after.retain(|file, _| file.ends_with("T.java"));
    assert_eq!(after.len(), new_runs, "{after:?}");
}

#[test]
fn the_campaign_is_shown_as_it_is_and_then_finished() {
    let dir = restored();
    let counts = || {
        let status = dir.status();
        ["done", "generated", "left"].map(|name| format!("{} {name}", status[name]))
    };
    assert_eq!(counts(), ["8 done", "2 generated", "2 left"]);
    assert_eq!(dir.status()["active"], false);
    dir.run(".", "tiltyard report out");
    let page = dir.read("out/report.html");
    assert!(page.contains("stamper") && page.contains("p.Twice"));
    dir.run(".", "tiltyard matrix out");
    let kills = dir.read("out/matrices/S-2/STRONG_MUTATION.csv");
    assert!(
        kills.contains("stamper:") && kills.contains(" 1"),
        "{kills}"
    );

    let mut manifest = dir.json("out/manifest.json");
    let metrics = "results_stamper_30/S-1_1/metrics/metrics.json";
    let measured = dir.read(&format!("out/{metrics}"));
    finish(&dir, "out", RUN, 2);
    assert_eq!(counts(), ["12 done", "0 generated", "0 left"]);
    // The release measured by earlier rules, so its measurements are set aside and made again.
    assert_eq!(dir.read(&format!("out/.redone/1/{metrics}")), measured);
    let mut extended = dir.json("out/manifest.json");
    for tool in ["baseline", "stamper"] {
        // The release gave no feedback, and had no word for that.
        manifest["tools"][tool]["feedback"] = false.into();
    }
    for part in ["generation", "benchmarks", "tools"] {
        assert_eq!(extended[part].take(), manifest[part].take());
    }
    let mut rows = dir.table(
        "out/transcript.csv",
        "tool benchmark status ending mutantsKilled",
    );
    rows.sort();
    let expected = [
        "baseline S-1 ok ok 0",
        "baseline S-2 ok ok 0",
        "stamper S-1 ok ok 1",
        "stamper S-2 ok ok 2",
    ];
    assert_eq!(rows, expected.map(|row| [row; 3]).concat());
    // Every tool gets the same seed for a run, and of each pair here the release made one.
    for run in ["S-1_3", "S-2_3"] {
        let seed =
            |tool| dir.json(&format!("out/results_{tool}_30/{run}/generation.json"))["seed"].take();
        assert_eq!(seed("baseline"), seed("stamper"));
    }
}

#[test]
fn the_snippet_run_is_finished() {
    let dir = restored();
    let line =
        "tiltyard snippets run project --tool stamper --runs 2 --out snippets --oversubscribe";
    finish(&dir, "snippets", line, 2);
    for run in ["01", "02"] {
        let table = format!("snippets/project___stamper___run-{run}-30sec/sette-evaluation.csv");
        let verdicts = dir.table(&table, "Snippet Status");
        assert_eq!(verdicts, ["B2a_of C", "B2b_of NC", "B2c_of NC"]);
    }
}
