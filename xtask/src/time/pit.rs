//! Times `tiltyard measure` and PIT's Maven plugin on one project, and compares their verdicts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use camino::Utf8Path;
use serde_json::Value;

use crate::binaries::{command, start_cold, time};
use crate::files::write;

const PLUGIN: &str = "<plugin><groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>1.30.2</version>\
    <dependencies><dependency><groupId>org.pitest</groupId><artifactId>pitest-junit5-plugin</artifactId>\
    <version>1.2.3</version></dependency></dependencies></plugin>";
/// `tiltyard measure` skips these checks too.
const SKIPPED: [&str; 3] = ["-Drat.skip", "-Denforcer.skip", "-Djacoco.skip"];

/// Both start from a project that is not built, and use every core. Downloads are not timed.
pub(super) fn compare(dir: &Utf8Path, project: &Utf8Path) -> Result<()> {
    let ours = &dir.join("ours");
    let theirs = &dir.join("theirs");
    for copy in [ours, theirs] {
        tiltyard_files::copy(project, copy)?;
        tiltyard_files::remove(&copy.join("target"))?;
    }
    add_plugin(&theirs.join("pom.xml"))?;
    start_cold()?;
    let maven = |goals: &[&str]| {
        let mut maven = Command::new("mvn");
        time(
            maven
                .args(["-B", "-Ppit"])
                .args(SKIPPED)
                .args(goals)
                .current_dir(theirs),
        )
    };
    maven(&["dependency:resolve", "pitest:help"])?;

    let first = time(&mut command(ours, "tiltyard measure")?)?;
    let second = time(&mut command(ours, "tiltyard measure")?)?;
    let threads = format!("-Dthreads={}", std::thread::available_parallelism()?);
    let pit = maven(&[
        "test-compile",
        "pitest:mutationCoverage",
        "-DoutputFormats=XML",
        &threads,
    ])?;
    for (name, timing) in [
        ("PIT", &pit),
        ("Tiltyard", &first),
        ("Tiltyard again", &second),
    ] {
        println!(
            "{name}: {:.1?}, {:.1?} of CPU time",
            timing.wall, timing.cpu
        );
    }
    println!("ratio: {:.1}", pit.wall.div_duration_f64(first.wall));
    let record: Value =
        serde_json::from_slice(&fs::read(ours.join("target/tiltyard/measurement.json"))?)?;
    let suite = &record["suites"][0];
    println!(
        "stages: {}\nfallbacks: {}",
        suite["stage_ms"], suite["fallbacks"]
    );

    time(&mut command(
        ours,
        "tiltyard export target/tiltyard --format pit -o mutations.xml",
    )?)?;
    let ours = verdicts(&ours.join("mutations.xml"))?;
    let theirs = verdicts(&theirs.join("target/pit-reports/mutations.xml"))?;
    println!(
        "mutants: {} of Tiltyard, {} of PIT",
        ours.len(),
        theirs.len()
    );
    for mutant in BTreeSet::from_iter(ours.keys().chain(theirs.keys())) {
        if ours.get(mutant) != theirs.get(mutant) {
            println!(
                "{mutant}: {:?}, and for PIT {:?}",
                ours.get(mutant),
                theirs.get(mutant)
            );
        }
    }
    ensure!(ours.keys().eq(theirs.keys()), "the mutants are not PIT's");
    Ok(())
}

/// PIT finds its JUnit 5 plugin only in the POM.
fn add_plugin(pom: &Utf8Path) -> Result<()> {
    let mut text = fs::read_to_string(pom)?;
    if !text.contains("<profiles>") {
        text = text.replace("</project>", "<profiles></profiles></project>");
    }
    let profile = format!(
        "<profiles><profile><id>pit</id><build><plugins>{PLUGIN}</plugins></build></profile>"
    );
    write(pom, text.replacen("<profiles>", &profile, 1))
}

/// By a mutant's place and operator. All ways of being killed count as one.
fn verdicts(file: &Utf8Path) -> Result<BTreeMap<String, String>> {
    let text = fs::read_to_string(file)?;
    let document = roxmltree::Document::parse(&text)?;
    let names = [
        "mutatedClass",
        "mutatedMethod",
        "methodDescription",
        "lineNumber",
        "mutator",
        "index",
    ];
    let verdict = |mutation: roxmltree::Node<'_, '_>| {
        let parts = mutation
            .descendants()
            .filter(|it| names.contains(&it.tag_name().name()));
        let status = match mutation.attribute("detected") {
            Some("true") => Some("KILLED"),
            _ => mutation.attribute("status"),
        };
        (
            Vec::from_iter(parts.filter_map(|it| it.text())).join(" "),
            status.unwrap_or_default().into(),
        )
    };
    Ok(document
        .descendants()
        .filter(|it| it.has_tag_name("mutation"))
        .map(verdict)
        .collect())
}
