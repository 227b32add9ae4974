//! A small real contest that needs no set-up: generating and measuring it.

use std::fs;
use std::time::Duration;

use camino::Utf8Path;
use tiltyard_jvm::{Jdk, maven};
use tiltyard_supervisor::Ending;

use crate::benchmarks::{Benchmarks, quote};
use crate::compute::{self, compute};
use crate::entrants::{self, Builtin};
use crate::error::At;
use crate::generate::{Plan, Settings, generate};
use crate::staging::Staging;
use crate::{Error, Event, Progress, files};

const BUDGET: u32 = 10;
/// Tells a demo's folder from one whose `benchmarks.list` must not be overwritten.
const MARKER: &str = ".demo";

/// Benchmark, artifact and class. None of the artifacts has dependencies.
const SUBJECTS: [[&str; 3]; 4] = [
    [
        "CLI-1",
        "commons-cli:commons-cli:1.5.0",
        "org.apache.commons.cli.Option",
    ],
    [
        "CODEC-1",
        "commons-codec:commons-codec:1.15",
        "org.apache.commons.codec.language.Soundex",
    ],
    [
        "GSON-1",
        "com.google.code.gson:gson:2.10.1",
        "com.google.gson.JsonArray",
    ],
    [
        "LANG-1",
        "org.apache.commons:commons-lang3:3.12.0",
        "org.apache.commons.lang3.CharUtils",
    ],
];

/// Fills `out` with subjects, a `benchmarks.list`, and the entrants with their measured results.
/// What is there from an earlier call is kept.
pub fn run(
    out: &Utf8Path,
    options: &compute::Options,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let occupied = out
        .read_dir_utf8()
        .is_ok_and(|mut entries| entries.next().is_some());
    if occupied && !out.join(MARKER).exists() {
        return Err(Error::input(
            out,
            "it holds other files; name a new folder with --out",
        ));
    }
    let jdk = options.jdk.clone().map_or_else(|| Jdk::choose(None), Ok)?;
    compute::toolkit(&jdk, progress)?;
    let benchmarks = subjects(out, &jdk, progress)?;

    let mut tools = vec![
        ("baseline", Builtin::Baseline, None),
        ("no-assertions", Builtin::BaselineWithoutAssertions, None),
    ];
    match Some(jdk.clone())
        .filter(|jdk| jdk.feature() == 8)
        .or_else(|| Jdk::find(|feature| feature == 8))
    {
        Some(jdk8) => tools.push(("evosuite", Builtin::EvoSuite, Some(jdk8))),
        None => progress(Event::Warning(
            "EvoSuite is left out, since it needs a JDK 8 and none was found; to have it take part, \
             put one (Temurin 8, or conda-forge's openjdk=8) in ~/.jdks",
        )),
    }
    for (name, builtin, own_jdk) in tools {
        let dir = out.join("tools").join(name);
        let mut plan = Plan::new(dir, name, 1..=1, BUDGET, Settings::from_env()?);
        plan.jobs = options.jobs().min(compute::Options::default().jobs());
        if !plan.dir.join("runtool").exists() {
            entrants::init(
                &plan.dir,
                &builtin,
                own_jdk.as_ref().or(Some(&jdk)),
                progress,
            )?;
        }
        generate(&plan, &benchmarks, &jdk, progress)?;
        let options = compute::Options {
            jdk: own_jdk.or(Some(jdk.clone())),
            ..options.clone()
        };
        compute(&plan.results(), &benchmarks, &options, progress)?;
    }
    Ok(())
}

fn subjects(out: &Utf8Path, jdk: &Jdk, progress: Progress<'_>) -> Result<Benchmarks, Error> {
    let fetching = || progress(Event::Waiting("fetching the subjects with Maven, once"));
    let jars = maven::fetch(&SUBJECTS.map(|[_, artifact, _]| artifact), jdk, fetching)?;
    let subjects = out.join("subjects");
    fs::create_dir_all(&subjects).at(&subjects)?;
    files::write(&out.join(MARKER), "")?;
    let mut list = String::from("{\n");
    for ([id, _, class], jar) in SUBJECTS.into_iter().zip(jars) {
        if !subjects.join(id).exists() {
            unpack(&jar, &subjects, id, jdk)?;
        }
        let [src, bin] = ["src", "classes"].map(|folder| quote(&format!("subjects/{id}/{folder}")));
        list += &format!("  {id}= {{ src={src} bin={bin} classes=( {class} ) }}\n");
    }
    let path = out.join("benchmarks.list");
    files::write(&path, list + "}\n")?;
    Ok(Benchmarks::read(&path, None)?)
}

/// The protocol hands a tool folders, not jars.
fn unpack(jar: &Utf8Path, subjects: &Utf8Path, id: &str, jdk: &Jdk) -> Result<(), Error> {
    let staging = Staging::new(subjects)?;
    staging.dir("subject/src")?;
    let command = jdk
        .command("jar")
        .args(["xf", jar.as_str()])
        .dir(staging.dir("subject/classes")?);
    let outcome = command.run(Duration::from_secs(300))?;
    match outcome.ending {
        Ending::Exited(0) => {
            staging.publish(&staging.dir("subject")?, &subjects.join(id), "classes")
        }
        Ending::Interrupted => Err(Error::Interrupted),
        ending => Err(Error::input(
            jar,
            format!("`jar` {ending} on it: {}", outcome.output.text()),
        )),
    }
}
