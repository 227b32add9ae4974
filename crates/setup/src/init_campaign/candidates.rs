//! The faults that a new campaign may have: Defects4J's bugs, and the recent commits of repositories.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_files::digest::shuffle_key;
use tiltyard_files::{self as files, At};
use tiltyard_subjects::faults::defects4j::{self, Bug, Selection};
use tiltyard_subjects::faults::{MOST_CLASSES, Repository};

use super::request::WantedFaults;
use super::text::id_of;

/// Where Defects4J's own `init.sh` puts its clones.
const ITS_CLONES: &str = "project_repos";

/// A fault that is yet to be built and proved.
pub(super) struct Candidate {
    pub(super) id: String,
    /// The commit of its fix.
    pub(super) fix: String,
    /// The repositories that may have that commit.
    pub(super) repositories: Vec<Repository>,
    pub(super) bug: Option<Bug>,
}

/// All that are wanted, or a sample of them by `seed`.
pub(super) fn find(
    wanted: &WantedFaults,
    seed: u64,
    progress: Progress<'_>,
) -> Result<Vec<Candidate>, Error> {
    let mut repositories = Vec::new();
    for dir in &wanted.repositories {
        let inside = repositories_in(dir)?;
        match is_repository(dir) || inside.is_empty() {
            true => repositories.push(Repository::open(dir)?),
            false => repositories.extend(inside),
        }
    }
    let mut all = Vec::new();
    if let Some(dir) = &wanted.defects4j {
        all.extend(of_defects4j(dir, &wanted.bugs, &repositories)?);
    }
    if let Some(day) = &wanted.since {
        for repository in &repositories {
            all.extend(since(day, repository, progress)?);
        }
    }
    let mut seen = HashSet::new();
    all.retain(|it| seen.insert(it.id.clone()));
    if let Some(size) = wanted.sample {
        let mut ids = Vec::from_iter(seen);
        ids.sort_by_cached_key(|id| shuffle_key(&format!("{seed} {id}")));
        let drawn: HashSet<_> = ids.into_iter().take(size).collect();
        all.retain(|it| drawn.contains(&it.id));
    }
    Ok(all)
}

/// A clone is known by the commits that it has, whatever it is called.
fn of_defects4j(
    dir: &Utf8Path,
    selections: &[Selection],
    named: &[Repository],
) -> Result<Vec<Candidate>, Error> {
    let projects = defects4j::projects(dir)?;
    let mut repositories = named.to_vec();
    if repositories.is_empty() {
        let dir = dir.canonicalize_utf8().at(dir)?;
        repositories = [
            repositories_in(&dir.join(ITS_CLONES))?,
            repositories_in(&dir.with_file_name(""))?,
        ]
        .concat();
    }
    let whole = Vec::from_iter(projects.iter().filter_map(|name| name.parse().ok()));
    let mut all = Vec::new();
    for selection in if selections.is_empty() {
        &whole
    } else {
        selections
    } {
        let bugs = selection.bugs(dir)?;
        let hashes = bugs
            .iter()
            .filter(|bug| bug.is_in_git())
            .map(|bug| bug.fix.as_str());
        if hashes.clone().next().is_none() && !selections.is_empty() {
            let bug = bugs.first().map_or("that project", |bug| &bug.name);
            return Err(Error::Refused(format!(
                "the revisions of {bug} are not git's; take another project"
            )));
        }
        let mut clones = Vec::new();
        for repository in &repositories {
            if repository.has_any(hashes.clone())? {
                clones.push(repository.clone());
            }
        }
        // Without a selection, the projects are those that the user has cloned.
        if !clones.is_empty() || !selections.is_empty() {
            all.extend(bugs.into_iter().map(|bug| Candidate {
                id: bug.name.clone(),
                fix: bug.fix.clone(),
                repositories: clones.clone(),
                bug: Some(bug),
            }));
        }
    }
    match all.iter().all(|it| it.repositories.is_empty()) {
        true => Err(Error::Refused("no clone that has these bugs' commits was found; name it, or a folder of clones, with --git".into())),
        false => Ok(all),
    }
}

fn since(
    day: &str,
    repository: &Repository,
    progress: Progress<'_>,
) -> Result<Vec<Candidate>, Error> {
    let dir = repository.dir.canonicalize_utf8().at(&repository.dir)?;
    let found = repository.fixes_since(day)?;
    if found.too_large > 0 {
        let count = found.too_large;
        progress(Event::Warning(&format!(
            "{count} commit(s) of {dir} are not tried, since each changes more than {MOST_CLASSES} classes"
        )));
    }
    if found.hashes.is_empty() {
        let problem = format!(
            "no commit since {day} changes a few classes and their tests together; name an earlier day"
        );
        return Err(Error::input(&repository.dir, problem));
    }
    let name = id_of(dir.file_name().unwrap_or_default().trim_end_matches(".git"));
    let candidates = found.hashes.into_iter().map(|fix| Candidate {
        id: format!("{name}-{fix:.8}"),
        fix,
        repositories: vec![repository.clone()],
        bug: None,
    });
    Ok(candidates.collect())
}

/// Those directly in a folder that git can open.
fn repositories_in(dir: &Utf8Path) -> Result<Vec<Repository>, Error> {
    let mut folders: Vec<Utf8PathBuf> =
        files::entries(dir).filter(|it| is_repository(it)).collect();
    folders.sort();
    let mut found = Vec::new();
    for folder in folders {
        match Repository::open(&folder) {
            Err(error) if error.is_interruption() => return Err(error.into()),
            opened => found.extend(opened),
        }
    }
    Ok(found)
}

fn is_repository(dir: &Utf8Path) -> bool {
    dir.join(".git").exists() || dir.join("HEAD").is_file() && dir.join("objects").is_dir()
}
