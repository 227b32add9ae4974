//! Subjects with real faults. Each is built and proved before it is written.

use camino::Utf8PathBuf;
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_driver::parallel;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{ClassSummary, Settings};
use tiltyard_results::metrics::Direction;
use tiltyard_subjects::faults::defects4j::{Bug, TIME_ZONE};
use tiltyard_subjects::faults::{BuiltFix, Claim, FaultBuilder, Fix, Proof, Revision};
use tiltyard_subjects::{self as subjects, Benchmark, SubjectBuilder};

use super::candidates::{self, Candidate};
use super::request::NewCampaign;
use super::text::{Subjects, quoted};

/// What became of the faults that were tried.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) proved: usize,
    pub(super) left_out: usize,
}

struct ProvedFault {
    fix: Fix,
    built: BuiltFix,
    classes: Vec<ClassSummary>,
    /// Those that the metadata names, or else those that were found.
    triggers: Vec<String>,
    proof: Proof,
}

/// Adds a subject for each fault that can be proved, and a comment for each other.
pub(super) fn add(
    subjects: &mut Subjects,
    wanted: &NewCampaign,
    jdk: Option<&Jdk>,
    progress: Progress<'_>,
) -> Result<Tally, Error> {
    let candidates = candidates::find(&wanted.faults, wanted.seed, progress)?;
    let mut tally = Tally::default();
    if candidates.is_empty() {
        return Ok(tally);
    }
    let jdk = &Jdk::or_default(jdk)?;
    let settings = Settings::default();
    let builder = FaultBuilder::new(SubjectBuilder { jdk, progress }, &settings);
    // A machine that cannot run tests is no reason to leave out a fault.
    builder.measurer()?;
    let direction = wanted.faults.direction;
    let jobs = parallel::jobs_that_fit(settings.bytes_per_job());
    let name = |candidate: &Candidate| candidate.id.clone();
    let outcomes = parallel::stage(
        "proving faults",
        &candidates,
        jobs,
        progress,
        name,
        |candidate| match prove(candidate, direction, &builder) {
            Err(error) if error.is_interruption() => Err(Error::Interrupted),
            Err(error) => Ok((Err(error.to_string()), Some(format!("left out: {error}")))),
            Ok(proved) => Ok((Ok(proved), None)),
        },
    )?;
    let mut left_out = Vec::new();
    for (candidate, outcome) in candidates.iter().zip(outcomes) {
        match outcome {
            Ok(proved) => write(subjects, candidate, &proved, direction)?,
            Err(cause) => {
                left_out.push(format!("{}: {cause}", candidate.id).replace('\n', "\n    "))
            }
        }
    }
    tally.left_out = left_out.len();
    tally.proved = candidates.len() - left_out.len();
    if tally.proved == 0 {
        let count = tally.left_out;
        return Err(Error::Refused(format!(
            "none of the {count} fault(s) could be proved, so no file is written"
        )));
    }
    if !left_out.is_empty() {
        subjects.text += "\n";
        subjects.comment(&format!(
            "These faults are left out.\n{}",
            left_out.join("\n")
        ));
    }
    if direction == Direction::Reproduce {
        let warning = "each `description` is the message of the fix's commit, which may tell of the fix; replace it with the bug's report";
        progress(Event::Warning(warning));
    }
    Ok(tally)
}

fn prove(
    candidate: &Candidate,
    direction: Direction,
    builder: &FaultBuilder<'_>,
) -> Result<ProvedFault, subjects::Error> {
    let details = candidate.bug.as_ref().map(Bug::details).transpose()?;
    let folders = details.as_ref().and_then(|it| it.folders.clone());
    let [source_folder, test_folder] = folders.map_or([None, None], |both| both.map(Some));
    let fix = Fix {
        repository: repository_of(candidate)?,
        revision: Revision::Fixed(candidate.fix.clone()),
        patches: Vec::from_iter(details.as_ref().map(|it| it.patch.clone())),
        source_folder,
        test_folder,
        libraries: Vec::new(),
    };
    let built = builder.build(&fix, || ())?;
    let mut fault = built.fault(&candidate.id);
    fault.record.direction = direction;
    let mut benchmark = Benchmark {
        fault: Some(fault.into()),
        time_zone: candidate.bug.as_ref().map(|_| TIME_ZONE.into()),
        ..built.fixed.benchmark(candidate.id.clone(), "")
    };
    let names = details.as_ref().map_or(&built.classes, |it| &it.classes);
    let classes = measurable(names, &built, &benchmark, builder)?;
    benchmark.class.clone_from(&classes[0].name);
    let named = details.map(|it| it.triggers);
    let claim = Claim {
        benchmark: &benchmark,
        tests: &built.fixed.developer_tests,
        triggers: named.as_deref().unwrap_or_default(),
        likely_files: &built.changed_tests,
    };
    let proof = builder.prove(&claim, || ())?;
    Ok(ProvedFault {
        triggers: named.unwrap_or(proof.triggers.clone()),
        fix,
        built,
        classes,
        proof,
    })
}

fn repository_of(candidate: &Candidate) -> Result<Utf8PathBuf, subjects::Error> {
    for repository in &candidate.repositories {
        if repository.find(&candidate.fix)?.is_some() {
            return Ok(repository.dir.clone());
        }
    }
    let fix = &candidate.fix;
    Err(subjects::Error::Missing(format!(
        "no clone has its commit {fix:.12}; name one with --git"
    )))
}

/// Those of the changed classes that both versions have, and that can be measured. There is at least one.
fn measurable(
    names: &[String],
    built: &BuiltFix,
    benchmark: &Benchmark,
    builder: &FaultBuilder<'_>,
) -> Result<Vec<ClassSummary>, subjects::Error> {
    let measurer = builder.measurer()?;
    let mut all = measurer.survey(&built.fixed.bin)?;
    all.retain(|class| names.contains(&class.name) && built.both_have(&class.name));
    let mut refusal = "the fix changes no class that both versions have".to_owned();
    let mut classes = Vec::new();
    for summary in all {
        let mut class = benchmark.class_under_test();
        class.class.clone_from(&summary.name);
        match measurer.prepare(&class) {
            Ok(_) => classes.push(summary),
            Err(error @ tiltyard_jvm::Error::Unmeasurable { .. }) => refusal = error.to_string(),
            Err(other) => return Err(other.into()),
        }
    }
    match classes.is_empty() {
        true => Err(subjects::Error::Missing(refusal)),
        false => Ok(classes),
    }
}

fn write(
    subjects: &mut Subjects,
    candidate: &Candidate,
    proved: &ProvedFault,
    direction: Direction,
) -> Result<(), Error> {
    let ProvedFault { fix, built, .. } = proved;
    let commit = built.commit.as_ref();
    let message = commit.map_or("", |it| &it.message);
    subjects.begin(&candidate.id);
    if let Some(commit) = commit {
        subjects.comment(&format!(
            "Fixed on {}: {:.100}",
            commit.date,
            message.lines().next().unwrap_or_default()
        ));
    }
    if let Some(report) = candidate.bug.as_ref().and_then(|bug| bug.report.as_ref()) {
        subjects.comment(&format!("Reported at {report}"));
    }
    for remark in built.remarks.iter().chain(&proved.proof.remarks) {
        subjects.comment(&format!("Note: {remark}"));
    }
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    let mut keys = vec![
        ("git", subjects.path(&fix.repository)?),
        ("fix", quoted(&candidate.fix)),
    ];
    for patch in &fix.patches {
        keys.push(("patch", subjects.path(patch)?));
    }
    keys.extend(
        fix.source_folder
            .as_ref()
            .map(|it| ("source_folder", quoted(it.as_str()))),
    );
    keys.extend(
        fix.test_folder
            .as_ref()
            .map(|it| ("test_folder", quoted(it.as_str()))),
    );
    keys.extend(
        candidate
            .bug
            .as_ref()
            .map(|_| ("time_zone", quoted(TIME_ZONE))),
    );
    keys.push((
        "classes",
        list(proved.classes.iter().map(|it| quoted(&it.name)).collect()),
    ));
    keys.push((
        "triggers",
        list(proved.triggers.iter().map(|it| quoted(it)).collect()),
    ));
    if direction == Direction::Reproduce {
        keys.extend([
            ("direction", quoted(direction.name())),
            ("description", quoted(message)),
        ]);
    }
    for (key, value) in keys {
        subjects.text += &format!("{key} = {value}\n");
    }
    subjects
        .releases
        .extend(proved.classes.iter().map(|class| class.java));
    Ok(())
}
