//! Puts a new campaign file together.

use camino::Utf8Path;
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_files as files;
use tiltyard_jdk::Jdk;

use super::request::NewCampaign;
use super::text::Subjects;
use super::{classes, faults};

const DEVELOPERS: &str =
    "[[tool]]\nname = \"developers\"\ndriver = \"developers\"\nonly = [\"{name}*Test\"]";

/// What was written.
#[derive(Debug)]
pub struct WrittenCampaign {
    /// How many classes it has.
    pub classes: usize,
    /// How many real faults it has.
    pub faults: usize,
    /// How many more were tried, and left out.
    pub faults_left_out: usize,
    /// The names of its tools.
    pub tools: Vec<&'static str>,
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
    let mut subjects = Subjects::new(file)?;
    classes::add(&mut subjects, wanted, jdk, progress)?;
    let tally = faults::add(&mut subjects, wanted, jdk, progress)?;
    let obstacle = if subjects.releases.iter().any(|&release| release > 8) {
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
        evosuite = format!("# Left out, since {obstacle}.\n{}", commented(&evosuite));
    }
    // A fault comes with its developers' tests, which other subjects may lack.
    let has_developers = tally.proved > 0 && wanted.maven.is_empty();
    let developers = if has_developers {
        DEVELOPERS.into()
    } else {
        commented(DEVELOPERS)
    };
    let mut budgets = wanted.budgets.clone();
    budgets.sort_unstable();
    budgets.dedup();
    let NewCampaign { runs, seed, .. } = wanted;
    let text = format!(
        include_str!("../../templates/tiltyard.toml.txt"),
        runs = runs,
        budgets = budgets,
        seed = seed,
        evosuite = evosuite,
        developers = developers,
        subjects = subjects.text
    );
    files::write(file, text)?;
    let mut tools = vec!["baseline"];
    tools.extend(obstacle.is_none().then_some("evosuite"));
    tools.extend(has_developers.then_some("developers"));
    Ok(WrittenCampaign {
        classes: subjects.releases.len(),
        faults: tally.proved,
        faults_left_out: tally.left_out,
        tools,
    })
}

fn commented(lines: &str) -> String {
    format!("# {}", lines.replace('\n', "\n# "))
}
