//! Finding the tool that the user named.

use camino::Utf8Path;
use tiltyard_contest::campaign::{self, Entry};
use tiltyard_contest::{Event, Progress};
use tiltyard_driver::{Builtin, Tool};
use tiltyard_jvm::Jdk;

use super::plan::Plan;
use crate::Error;

impl Plan {
    /// The campaign file that the tool and its settings come from: the named one, or else the one
    /// that lies here, if the tool is neither built in nor a folder.
    pub fn campaign_file(&self) -> Option<&Utf8Path> {
        let usual = Utf8Path::new(campaign::FILE);
        let is_known = self.builtin().is_some() || Utf8Path::new(&self.tool).is_dir();
        let usual = (!is_known && usual.is_file()).then_some(usual);
        self.campaign.as_deref().or(usual)
    }

    fn builtin(&self) -> Option<Builtin> {
        let mut all = [Builtin::Baseline, Builtin::EvoSuite].into_iter();
        all.find(|one| one.name().eq_ignore_ascii_case(&self.tool))
    }
}

/// A built-in tool is installed below `tools_dir`.
pub(super) fn find(
    plan: &Plan,
    tools_dir: &Utf8Path,
    progress: Progress<'_>,
) -> Result<Entry, Error> {
    let name = &plan.tool;
    let named = plan.options.jdk.as_ref();
    let jdk = || named.cloned().map_or_else(|| Jdk::choose(None), Ok);
    let mut entry = match (plan.campaign_file(), plan.builtin()) {
        (Some(file), _) => {
            let mut options = campaign::Options::default();
            options.jdk.clone_from(&plan.options.jdk);
            Entry::read(file, name, tools_dir, &options, progress)?
        }
        (None, Some(builtin)) => {
            let jdk = builtin.jdk(&jdk()?)?;
            let tool = builtin.tool(builtin.name(), tools_dir, &jdk, &plan.settings, progress)?;
            let mut entry = Entry::new(tool)?;
            entry.symptoms.max_java = builtin.newest_jdk();
            entry
        }
        _ if Utf8Path::new(name).is_dir() => Entry::new(Tool::runtool(
            name.as_str().into(),
            &jdk()?,
            &plan.settings,
        )?)?,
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
