//! Classes drawn from real libraries, with suites that the baseline entrant writes.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use fastrand::Rng;
use tiltyard_contest::benchmarks::Benchmarks;
use tiltyard_contest::driver::Builtin;
use tiltyard_contest::generate::{Plan, Settings, generate};
use tiltyard_jvm::{ClassUnderTest, Jdk, Measurer, Suite, maven};

use super::Case;
use crate::tools::{files, succeed, write};

/// None has dependencies.
const LIBRARIES: [&str; 8] = [
    "commons-codec:commons-codec:1.15",
    "org.apache.commons:commons-lang3:3.12.0",
    "joda-time:joda-time:2.12.7",
    "org.apache.commons:commons-collections4:4.4",
    "org.jsoup:jsoup:1.15.4",
    "org.apache.commons:commons-math3:3.6.1",
    "com.google.code.gson:gson:2.10.1",
    "org.apache.commons:commons-csv:1.10.0",
];
const FEWEST_MUTANTS: usize = 35;
const BUDGET: u32 = 3;

pub(super) fn cases(
    root: &Utf8Path,
    jdk: &Jdk,
    lab: &Measurer,
    seed: u64,
    count: usize,
) -> anyhow::Result<Vec<Case>> {
    let mut cases: Vec<Case> = Vec::new();
    for (number, library) in (0..count as u64).zip(LIBRARIES.iter().cycle()) {
        let bin = unpack(root, jdk, library)?;
        let mut names = files(&bin);
        names.retain(|file| {
            file.extension() == Some("class") && !file.as_str().contains(['$', '-'])
        });
        Rng::with_seed(seed * 1000 + number).shuffle(&mut names);
        let classes = names
            .iter()
            .map(|file| file.with_extension("").as_str().replace('/', "."));
        let suits = |subject: &ClassUnderTest| {
            cases.iter().all(|case| case.subject.class != subject.class)
                && lab
                    .prepare(subject)
                    .is_ok_and(|target| target.mutants().len() >= FEWEST_MUTANTS)
        };
        if let Some(subject) = classes
            .map(|class| ClassUnderTest::new(class, vec![bin.clone()]))
            .find(suits)
        {
            cases.push(with_suite(root, jdk, subject, seed)?);
        }
    }
    Ok(cases)
}

fn unpack(root: &Utf8Path, jdk: &Jdk, library: &str) -> anyhow::Result<Utf8PathBuf> {
    let bin = root.join("libraries").join(library.replace(':', "-"));
    if !bin.exists() {
        let (jar, unfinished) = (
            &maven::fetch(&[library], jdk, || ())?[0],
            bin.with_file_name("new"),
        );
        fs::create_dir_all(&unfinished)?;
        succeed(
            &jdk.command("jar")
                .args(["xf", jar.as_str()])
                .dir(&unfinished),
        )?;
        fs::rename(unfinished, &bin)?;
    }
    Ok(bin)
}

fn with_suite(
    root: &Utf8Path,
    jdk: &Jdk,
    subject: ClassUnderTest,
    seed: u64,
) -> anyhow::Result<Case> {
    let dir = root.join(format!("{}-{seed}", subject.class));
    let (bin, class) = (&subject.classpath[0], &subject.class);
    write(
        &dir.join("list"),
        format!("{{ C= {{ src={bin:?} bin={bin:?} classes=( {class} ) }} }}"),
    )?;
    let mut plan = Plan::new(
        dir.join("tool"),
        "baseline",
        1..=1,
        BUDGET,
        Settings::from_env()?,
    );
    (plan.seed, plan.oversubscribe) = (seed, true);
    if !plan.dir.exists() {
        Builtin::Baseline.install(&plan.dir, Some(jdk), &|_| ())?;
    }
    generate(
        &plan,
        &Benchmarks::read(&dir.join("list"), None)?,
        jdk,
        &|_| (),
    )?;
    let suite = Suite::new(plan.results().join("C_1/temp/testcases"));
    Ok(Case {
        dir,
        kinds: vec!["real libraries"],
        subject,
        suite,
    })
}
