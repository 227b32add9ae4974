//! Finding the tool that the user named.

use camino::Utf8Path;
use tiltyard_contest::campaign::{self, resolve::SingleTool};
use tiltyard_driver::{Builtin, Runtool};
use tiltyard_jdk::Jdk;
use tiltyard_results::layout::CAMPAIGN_FILE;
use tiltyard_results::{Event, Progress};

use super::plan::Plan;
use crate::Error;

impl Plan {
    /// The campaign file that the tool and its settings come from: the named one, or else the one
    /// that lies here, if the tool is neither built in nor a folder.
    pub fn campaign_file(&self) -> Option<&Utf8Path> {
        let usual = Utf8Path::new(CAMPAIGN_FILE);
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
) -> Result<SingleTool, Error> {
    let name = &plan.tool;
    let named = plan.options.jdk.as_ref();
    let jdk = || Jdk::or_default(named);
    let mut chosen = match (plan.campaign_file(), plan.builtin()) {
        (Some(file), _) => {
            let mut options = campaign::Options::default();
            options.jdk.clone_from(&plan.options.jdk);
            SingleTool::read(file, name, tools_dir, &options, progress)?
        }
        (None, Some(builtin)) => {
            let jdk = builtin.jdk(&jdk()?)?;
            let tool = builtin.tool(builtin.name(), tools_dir, &jdk, &plan.settings, progress)?;
            let mut chosen = SingleTool::new(tool)?;
            chosen.symptoms.max_java = builtin.newest_jdk();
            chosen
        }
        _ if Utf8Path::new(name).is_dir() => SingleTool::new(Runtool::tool(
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
    chosen.symptoms.max_java = plan.max_java.or(chosen.symptoms.max_java);
    let problems = chosen.tool.problems()?;
    if !problems.is_empty() {
        return Err(Error::Refused(format!(
            "the tool `{}` cannot run: {}",
            chosen.tool.name,
            problems.join("\n")
        )));
    }
    if chosen.needs_inputs {
        progress(Event::Warning(&format!(
            "{name} gets neither tests to start from nor mutants here"
        )));
    }
    Ok(chosen)
}
