//! Noticing that a tool has changed between calls of the steps, where there is no manifest.
//!
//! The tool's folder is also where its user works. So each thing at its top has a hash of its own,
//! and notes and logs may come and go there.

use camino::Utf8Path;
use tiltyard_driver::Tool;
use tiltyard_files::{self as files, At};
use tiltyard_results::facts::{self, ENV, first_change};
use tiltyard_results::layout::CAMPAIGN_FILE;
use tiltyard_results::{
    Fingerprints, ResultsDir, RunDir, ToolIdentity, ViewKind, is_code, outputs,
};
use tiltyard_supervisor::programs::is_executable;

use crate::Error;

/// At the top of a tool's folder, these are the user's or the steps'.
const NOT_PART_OF_TOOL: [&str; 6] = ["temp", "log", "logs", ".git", "__pycache__", CAMPAIGN_FILE];
/// The endings of files that a tool may read without its scripts naming them.
const SETTINGS_FILES: &str = "properties conf cfg ini json yaml yml toml xml env";

/// The tool as it is now.
pub(super) fn of(tool: &Tool, prints: &mut Fingerprints) -> Result<ToolIdentity, Error> {
    let mut facts = tool.program_facts(prints);
    let mut jars = Vec::new();
    let entries = Vec::from_iter(tool.dir.read_dir_utf8().at(&tool.dir)?.flatten());
    let is_script = |path: &&Utf8Path| is_code(path) && path.extension() != Some("jar");
    let scripts = entries.iter().map(|entry| entry.path()).filter(is_script);
    let scripts = String::from_iter(scripts.filter_map(|path| files::text::read(path, 1).ok()));
    for entry in &entries {
        let path = entry.path();
        let name = entry.file_name();
        let counts = match tool.settings.view {
            // A tool that works in place writes there itself, so only its programs count.
            ViewKind::InPlace => {
                path.extension() == Some("jar") || is_executable(path) || name == "lib"
            }
            _ => is_part_of_tool(path, &scripts),
        };
        let is_benchmarks_list = path.is_file() && prints.holds_excluded(path);
        if counts && !is_benchmarks_list {
            facts.insert(format!("./{name} sha256"), prints.of_program(path).into());
        }
        jars.extend(name.ends_with(".jar").then(|| name.to_owned()));
    }
    // A new release of a jar has a new name, which would only add a fact.
    jars.sort();
    facts.insert("jars".into(), jars.into());
    facts.insert("java".into(), tool.jdk.feature().into());
    facts.insert(ENV.into(), facts::hashed_env(&tool.settings.env));
    Ok(ToolIdentity::new(&tool.name, facts))
}

/// Refuses to add to runs that another program made under this name, at any budget.
pub(super) fn refuse_other_versions(
    identity: &ToolIdentity,
    results: &ResultsDir,
) -> Result<(), Error> {
    let mut others = ResultsDir::all_in(&results.dir.with_file_name("")).unwrap_or_default();
    others.retain(|other| other.tool == identity.tool && other.dir != results.dir);
    for folder in [results].into_iter().chain(&others) {
        for run in files::entries(&folder.dir).filter_map(|path| RunDir::at(&path)) {
            let Some(made) = ToolIdentity::read(&run.dir)?.filter(|it| it.tool == identity.tool)
            else {
                continue;
            };
            // Each run was compared with an earlier one, so one that agrees stands for its folder.
            let Some(change) = first_change(&made.facts, &identity.facts) else {
                break;
            };
            let problem = format!(
                "the tool `{}` has changed since it made this run ({change}); restore it, give it a new name, or move its results away",
                identity.tool
            );
            return Err(Error::input(&run.dir, problem));
        }
    }
    Ok(())
}

/// Fails if the tool is no longer what it was `before` its runs.
pub(super) fn refuse_change(
    before: &ToolIdentity,
    tool: &Tool,
    prints: &mut Fingerprints,
) -> Result<(), Error> {
    let Some(change) = first_change(&before.facts, &of(tool, prints)?.facts) else {
        return Ok(());
    };
    let fix = "remove the runs of this call, and make them again";
    let problem = format!("the tool was changed while it ran ({change}); {fix}");
    Err(Error::input(&tool.dir, problem))
}

/// Whether a file or folder at the top of the tool's folder is part of the tool. `scripts` is the
/// text of the scripts there.
fn is_part_of_tool(path: &Utf8Path, scripts: &str) -> bool {
    let name = path.file_name().unwrap_or_default();
    let is_settings = path
        .extension()
        .is_some_and(|kind| SETTINGS_FILES.split(' ').any(|it| it == kind));
    let endings = [".log", "_log.txt", ".err", ".out"];
    let is_log = name == "log.txt" || endings.iter().any(|ending| name.ends_with(ending));
    let is_named = scripts.contains(name) && !is_log;
    let is_ours = || outputs::holds_results(path) || outputs::is_result(path);
    let may_be = path.is_dir() || is_code(path) || is_settings || is_named;
    may_be && !NOT_PART_OF_TOOL.contains(&name) && !is_ours()
}
