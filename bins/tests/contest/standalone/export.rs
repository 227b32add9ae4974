//! Each exported format is read by its own schema or reader.

use tiltyard_jdk::{Jdk, maven};

use crate::promises::stored;
use crate::test_dir::{TestDir, fixture, junit_test, skip, succeed};

const READERS: [&str; 3] = [
    "org.jacoco:org.jacoco.report:0.8.16",
    "org.pitest:pitest-aggregator:1.30.2",
    "com.networknt:json-schema-validator:1.5.6",
];

fn export(dir: &TestDir, from: &str, to: &str) {
    std::fs::create_dir_all(dir.path(to)).unwrap();
    for format in ["jacoco", "pit", "stryker"] {
        dir.run(
            ".",
            &format!("tiltyard export {from} --format {format} -o {to}"),
        );
    }
}

#[test]
fn the_exports_of_measure_and_of_a_released_campaign_are_valid_and_have_our_counts() {
    let dir = stored();
    dir.write("tests/T.java", junit_test("T", "p.Gauge.clamp(5) == 5"));
    dir.copy_fixture("subject/p/Gauge.java", "src/p/Gauge.java");
    dir.jdk("javac --release 8 -d classes src/p/Gauge.java");
    dir.run(
        ".",
        "tiltyard measure --bin classes --src src --tests tests --out measured",
    );
    export(&dir, "measured", "new");
    export(&dir, "campaign/out", "old");
    dir.refuses(
        "tiltyard export campaign/out --format pit -o one.xml",
        &["there are 2 reports, such as first_30_1, second_30_1"],
    );
    dir.run(
        ".",
        "tiltyard export campaign/out --format pit -o one.xml --tool first",
    );
    assert_eq!(
        dir.read("one.xml"),
        dir.read("old/first_30_1/mutations.xml")
    );

    let jdk = Jdk::find(|feature| feature > 8).unwrap();
    let jars = READERS
        .map(|it| maven::resolve(it, &jdk, || ()).unwrap())
        .concat();
    let classpath = Vec::from_iter(jars.iter().map(|jar| jar.as_str())).join(":");
    let mut java = std::process::Command::new(jdk.home().join("bin/java"));
    java.args([
        "-cp",
        &classpath,
        fixture("ReadExports.java").as_str(),
        "new",
        "old/second_30_1",
    ]);
    if std::env::var_os("STRYKER_SCHEMA").is_none() {
        skip("$STRYKER_SCHEMA, the file in npm's mutation-testing-report-schema, for one format");
    }
    assert_eq!(
        succeed(java.current_dir(dir.path(""))).stdout,
        "BRANCH 1/2 LINE 2/5; PIT 2/5; Stryker 2/5\nBRANCH 1/2 LINE 3/5; PIT 4/5; Stryker 4/5\n"
    );
    let lines = dir.read("new/jacoco.xml");
    assert!(
        lines.contains("<line nr=\"10\" mi=\"0\" ci=\"2\" mb=\"1\" cb=\"1\"/>"),
        "{lines}"
    );
    let source = &dir.json("new/mutation-report.json")["files"]["p/Gauge.java"]["source"];
    assert_eq!(source, dir.read("src/p/Gauge.java").trim_end());
}
