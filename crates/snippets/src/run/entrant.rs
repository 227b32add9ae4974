//! Finding the tool that the user named.

use camino::Utf8Path;
use tiltyard_contest::campaign::{self, Entry};
use tiltyard_contest::{Event, Progress};
use tiltyard_driver::{Builtin, Tool};
use tiltyard_jvm::Jdk;

use super::Plan;
use crate::Error;

const SHED: &str = ".tools";

/// In the named campaign file; else built in, a folder, or in the campaign file that lies here.
pub(super) fn find(plan: &Plan, out: &Utf8Path, progress: Progress<'_>) -> Result<Entry, Error> {
    let (name, shed, usual) = (&plan.tool, out.join(SHED), Utf8Path::new(campaign::FILE));
    let builtin = [Builtin::Baseline, Builtin::EvoSuite]
        .into_iter()
        .find(|one| one.name().eq_ignore_ascii_case(name));
    let jdk = || {
        plan.options
            .jdk
            .clone()
            .map_or_else(|| Jdk::choose(None), Ok)
    };
    let from = |file: &Utf8Path| {
        let mut options = campaign::Options::default();
        (options.jdk, options.drivers) = (plan.options.jdk.clone(), plan.drivers.clone());
        Entry::read(file, name, &shed, &options, progress)
    };
    let mut entry = match (&plan.campaign, builtin) {
        (Some(file), _) => from(file)?,
        (None, Some(builtin)) => {
            let tool = builtin.tool(
                builtin.name(),
                &shed,
                &builtin.jdk(&jdk()?)?,
                &plan.settings,
                progress,
            )?;
            let mut entry = Entry::new(tool)?;
            entry.symptoms.max_java = builtin.newest_jdk();
            entry
        }
        _ if Utf8Path::new(name).is_dir() => Entry::new(Tool::runtool(
            name.as_str().into(),
            &jdk()?,
            &plan.settings,
        )?)?,
        _ if usual.is_file() => {
            progress(Event::Waiting(&format!(
                "taking {name} and its limits from {usual}"
            )));
            from(usual)?
        }
        _ => {
            return Err(Error::Refused(format!(
                "there is no tool `{name}`; name baseline, evosuite, a folder with a runtool, or a [[tool]] of the file that --campaign gives"
            )));
        }
    };
    entry.symptoms.max_java = plan.max_java.or(entry.symptoms.max_java);
    let faults = entry.tool.faults()?;
    if !faults.is_empty() {
        return Err(Error::Refused(format!(
            "the tool `{}` cannot run: {}",
            entry.tool.name,
            faults.join("\n")
        )));
    }
    if entry.is_handed_more {
        progress(Event::Warning(&format!(
            "{name} gets neither tests to start from nor mutants here"
        )));
    }
    Ok(entry)
}
