//! Writing a first campaign file, with classes chosen as the SBST/SBFT contests choose theirs.

use std::collections::HashSet;
use std::fmt::Write;

use camino::{Utf8Path, Utf8PathBuf};

use tiltyard_contest::campaign::config::Problems;
use tiltyard_contest::steps::measure::open_measurer;
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_files::digest::shuffle_key;
use tiltyard_files::{self as files, At};
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{ClassSummary, ClassUnderTest, Measurer, Settings};
use tiltyard_subjects::SubjectBuilder;

/// What a new campaign is to have.
#[derive(Debug, Clone)]
pub struct NewCampaign {
    /// Libraries, as `GROUP:ARTIFACT:VERSION`.
    pub maven: Vec<String>,
    /// Folders of local Maven projects.
    pub projects: Vec<Utf8PathBuf>,
    /// How many classes to choose of each.
    pub classes: usize,
    /// The fewest branches that a class may have.
    pub least_branches: usize,
    /// Chooses the classes, and is the campaign's.
    pub seed: u64,
    /// The campaign's runs.
    pub runs: u32,
    /// Its budgets.
    pub budgets: Vec<u32>,
}

/// What was written.
#[derive(Debug)]
pub struct WrittenCampaign {
    /// How many classes it has.
    pub classes: usize,
    /// The names of its tools.
    pub tools: Vec<&'static str>,
}

impl Default for NewCampaign {
    fn default() -> Self {
        Self {
            maven: Vec::new(),
            projects: Vec::new(),
            classes: 4,
            least_branches: 20,
            seed: 1,
            runs: 3,
            budgets: vec![10],
        }
    }
}

/// Writes a commented campaign file, which must not exist yet.
pub fn init(
    file: &Utf8Path,
    wanted: &NewCampaign,
    jdk: Option<&Jdk>,
    progress: Progress<'_>,
) -> Result<WrittenCampaign, Error> {
    if file.symlink_metadata().is_ok() {
        let problem = "it exists already; edit it, or name another file";
        return Err(Error::input(file, problem));
    }
    let mut subjects = String::new();
    let mut chosen = Vec::new();
    let mut ids = HashSet::new();
    let problems = Problems::new(None);
    let origins = origins(file, wanted)?;
    if !origins.is_empty() {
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
            let id = unused_id(&name, &mut ids);
            let _ = write!(
                subjects,
                "\n[[subject]]\nid = \"{id}\"\n{key}\n# {} of its {fitting} {which}. Add new ones at the end.\nclasses = [\n",
                classes.len()
            );
            for ClassSummary { name, branches, .. } in &classes {
                let _ = writeln!(subjects, "    {},  # {branches} branches", quoted(name));
            }
            subjects += "]\n";
            chosen.extend(classes);
        }
    }
    problems.fail_if_any()?;
    let obstacle = if chosen.iter().any(|class| class.java > 8) {
        Some("some of the classes need a newer Java than 8")
    } else {
        Jdk::find(|feature| feature == 8)
            .is_none()
            .then_some("no JDK 8 was found; put one in ~/.jdks")
    };
    let mut evosuite =
        String::from("[[tool]]\nname = \"evosuite\"\ndriver = \"evosuite\"\njava = 8");
    if let Some(obstacle) = obstacle {
        progress(Event::Warning(&format!(
            "EvoSuite 1.0.6 is left out, since {obstacle}"
        )));
        evosuite = format!(
            "# Left out, since {obstacle}.\n# {}",
            evosuite.replace('\n', "\n# ")
        );
    }
    let mut budgets = wanted.budgets.clone();
    budgets.sort_unstable();
    budgets.dedup();
    let NewCampaign { runs, seed, .. } = wanted;
    let text = format!(
        include_str!("../templates/tiltyard.toml.txt"),
        runs = runs,
        budgets = budgets,
        seed = seed,
        evosuite = evosuite,
        subjects = subjects
    );
    files::write(file, text)?;
    let mut tools = vec!["baseline"];
    tools.extend(obstacle.is_none().then_some("evosuite"));
    let classes = chosen.len();
    Ok(WrittenCampaign { classes, tools })
}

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

fn origins(file: &Utf8Path, wanted: &NewCampaign) -> Result<Vec<NamedSubject>, Error> {
    let mut all = Vec::new();
    for coordinate in &wanted.maven {
        all.push(NamedSubject {
            name: coordinate.split(':').nth(1).unwrap_or_default().into(),
            key: format!("maven = {}", quoted(coordinate)),
            origin: Origin::Maven(coordinate.clone()),
        });
    }
    let folder = camino::absolute_utf8(file).at(file)?.with_file_name("");
    let folder = folder.canonicalize_utf8().at(&folder)?;
    for project in &wanted.projects {
        let dir = project.canonicalize_utf8().at(project)?;
        // Relative, so that the two can move together.
        let pairs = folder.iter().zip(dir.iter());
        let common = pairs.take_while(|(a, b)| a == b).count();
        let up = folder.iter().skip(common).map(|_| "..");
        let path = Utf8PathBuf::from_iter(up.chain(dir.iter().skip(common)));
        let path = if path == "" { "." } else { path.as_str() };
        all.push(NamedSubject {
            name: dir.file_name().unwrap_or_default().into(),
            key: format!("project = {}", quoted(path)),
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

fn unused_id(name: &str, taken: &mut HashSet<String>) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let stem = format!("{:.100}", Vec::from_iter(words).join("-").to_uppercase());
    let stem = if stem.is_empty() { "SUBJECT" } else { &stem };
    let mut id = stem.to_owned();
    // Not `-2`, which is a benchmark of the first.
    for number in 2.. {
        if taken.insert(id.clone()) {
            break;
        }
        id = format!("{stem}.{number}");
    }
    id
}

/// JSON's escapes are TOML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
