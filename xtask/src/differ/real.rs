//! Classes drawn from real libraries, with suites that the baseline tool writes.

use camino::Utf8Path;
use fastrand::Rng;
use tiltyard_contest::steps::generate::{Options, generate};
use tiltyard_driver::{Builtin, Settings};
use tiltyard_jdk::{Jdk, maven};
use tiltyard_jvm::{ClassUnderTest, Measurer, Suite};
use tiltyard_subjects::read_list;

use super::case::Case;
use crate::files::write;
use crate::java::top_level_classes;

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
    measurer: &Measurer,
    seed: u64,
    count: usize,
) -> anyhow::Result<Vec<Case>> {
    let mut cases: Vec<Case> = Vec::new();
    for (number, library) in (0..count as u64).zip(LIBRARIES.iter().cycle()) {
        let bin = maven::unpacked(&maven::fetch(&[library], jdk, || ())?[0], jdk)?;
        let mut classes = top_level_classes(&bin)?;
        Rng::with_seed(seed * 1000 + number).shuffle(&mut classes);
        let is_suitable = |subject: &ClassUnderTest| {
            cases.iter().all(|case| case.subject.class != subject.class)
                && measurer
                    .prepare(subject)
                    .is_ok_and(|target| target.mutants().len() >= FEWEST_MUTANTS)
        };
        if let Some(subject) = classes
            .into_iter()
            .map(|class| ClassUnderTest::new(class, vec![bin.clone()]))
            .find(is_suitable)
        {
            cases.push(with_suite(root, jdk, subject, seed)?);
        }
    }
    Ok(cases)
}

fn with_suite(
    root: &Utf8Path,
    jdk: &Jdk,
    subject: ClassUnderTest,
    seed: u64,
) -> anyhow::Result<Case> {
    let dir = root.join(format!("{}-{seed}", subject.class));
    let bin = &subject.classpath[0];
    let class = &subject.class;
    write(
        &dir.join("list"),
        format!("{{ C= {{ src={bin:?} bin={bin:?} classes=( {class} ) }} }}"),
    )?;
    let options = Options {
        dir: dir.join("tool"),
        tool: "baseline".into(),
        runs: 1..=1,
        budget: BUDGET,
        settings: Settings::from_env()?,
        seed,
        jobs: std::num::NonZeroUsize::MIN,
        oversubscribe: true,
    };
    if !options.dir.exists() {
        Builtin::Baseline.install(&options.dir, Some(jdk), &|_| ())?;
    }
    generate(&options, &read_list(&dir.join("list"), None)?, jdk, &|_| ())?;
    let suite = Suite::new(
        options
            .dir
            .join(format!("results_baseline_{BUDGET}/C_1/temp/testcases")),
    );
    Ok(Case {
        dir,
        kinds: vec!["real libraries"],
        subject,
        suite,
    })
}
