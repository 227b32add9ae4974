//! Subjects with a sample of classes, chosen as the SBST/SBFT contests choose theirs.

use std::collections::HashSet;

use camino::Utf8PathBuf;
use tiltyard_contest::campaign::config::Problems;
use tiltyard_contest::steps::measure::open_measurer;
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_files::At;
use tiltyard_files::digest::shuffle_key;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{ClassSummary, ClassUnderTest, Measurer, Settings};
use tiltyard_subjects::SubjectBuilder;

use super::request::NewCampaign;
use super::text::{Subjects, id_of, quoted};

/// A subject of the command line, with the line of TOML that names it.
struct NamedSubject {
    name: String,
    key: String,
    origin: Origin,
}

enum Origin {
    Maven(String),
    Project(Utf8PathBuf),
}

/// Adds a subject for each library and project.
pub(super) fn add(
    subjects: &mut Subjects,
    wanted: &NewCampaign,
    jdk: Option<&Jdk>,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let origins = origins(subjects, wanted)?;
    if origins.is_empty() {
        return Ok(());
    }
    let problems = Problems::new(None);
    let jdk = &Jdk::or_default(jdk)?;
    let measurer = open_measurer(Some(jdk), Settings::default(), progress)?;
    let builder = SubjectBuilder { jdk, progress };
    for NamedSubject { name, key, origin } in origins {
        let built = match origin {
            Origin::Maven(coordinate) => builder.library(&coordinate),
            Origin::Project(dir) => builder.project(&dir, None),
        };
        let Some(code) = problems.note(None, built)? else {
            continue;
        };
        let all = measurer.survey(&code.bin)?;
        let (classes, fitting) = choose(&all, &code.classpath, wanted, &measurer)?;
        let which = format!(
            "public, concrete classes with {} branches or more",
            wanted.least_branches
        );
        if classes.is_empty() {
            problems.add(None, format_args!("{name} has {fitting} {which}, and none that loads; lower --min-branches, or take another"));
        } else if classes.len() < wanted.classes {
            progress(Event::Warning(&format!(
                "{name} has only {} {which} that load",
                classes.len()
            )));
        }
        subjects.begin(&id_of(&name));
        subjects.text += &format!(
            "{key}\n# {} of its {fitting} {which}. Add new ones at the end.\nclasses = [\n",
            classes.len()
        );
        for ClassSummary {
            name,
            branches,
            java,
            ..
        } in &classes
        {
            subjects.text += &format!("    {},  # {branches} branches\n", quoted(name));
            subjects.releases.push(*java);
        }
        subjects.text += "]\n";
    }
    problems.fail_if_any()
}

fn origins(subjects: &Subjects, wanted: &NewCampaign) -> Result<Vec<NamedSubject>, Error> {
    let mut all = Vec::new();
    for coordinate in &wanted.maven {
        all.push(NamedSubject {
            name: coordinate.split(':').nth(1).unwrap_or_default().into(),
            key: format!("maven = {}", quoted(coordinate)),
            origin: Origin::Maven(coordinate.clone()),
        });
    }
    for project in &wanted.projects {
        let dir = project.canonicalize_utf8().at(project)?;
        all.push(NamedSubject {
            name: dir.file_name().unwrap_or_default().into(),
            key: format!("project = {}", subjects.path(&dir)?),
            origin: Origin::Project(dir),
        });
    }
    let mut seen = HashSet::new();
    all.retain(|named| seen.insert(named.key.clone()));
    Ok(all)
}

/// A seeded sample of the classes that load with all they refer to, and how many fit the criteria.
fn choose(
    all: &[ClassSummary],
    classpath: &[Utf8PathBuf],
    wanted: &NewCampaign,
    measurer: &Measurer,
) -> Result<(Vec<ClassSummary>, usize), Error> {
    // Most tools refuse a nested class.
    let fits = |class: &&ClassSummary| {
        class.is_public_and_concrete
            && !class.name.contains('$')
            && class.branches >= wanted.least_branches
    };
    let mut fitting = Vec::from_iter(all.iter().filter(fits));
    fitting.sort_by_cached_key(|class| shuffle_key(&format!("{} {}", wanted.seed, class.name)));
    let mut chosen = Vec::new();
    for &class in &fitting {
        if chosen.len() == wanted.classes {
            break;
        }
        match measurer.prepare(&ClassUnderTest::new(&class.name, classpath.to_vec())) {
            Ok(target) if target.missing().is_empty() => chosen.push(class.clone()),
            Ok(_) | Err(tiltyard_jvm::Error::Unmeasurable { .. }) => {}
            Err(other) => return Err(other.into()),
        }
    }
    Ok((chosen, fitting.len()))
}
