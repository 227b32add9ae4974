//! Taking one tool, or only the benchmarks, from a campaign file, for the steps and for snippets.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::DrivenTool;
use tiltyard_files::{excerpt, nearest};
use tiltyard_results::layout::is_safe_id;
use tiltyard_subjects::{Benchmarks, SubjectBuilder, read_list};

use super::benchmarks::ResolvedBenchmark;
use super::jdks::default_jdk;
use super::resolver::SubjectResolver;
use super::tool::ToolResolver;
use crate::campaign::Options;
use crate::campaign::config::{Config, Symptoms};
use crate::{Error, Progress};

/// A tool, with what its `[[tool]]` says beside the way to run it.
#[derive(Debug, Clone)]
pub struct SingleTool {
    /// The tool.
    pub tool: DrivenTool,
    /// How it tells what it cannot do.
    pub symptoms: Symptoms,
    /// Whether a campaign gives it tests or mutants too.
    pub needs_inputs: bool,
}

impl SingleTool {
    /// A tool that is in no campaign file. Its name must be fit for that of a folder.
    pub fn new(tool: DrivenTool) -> Result<Self, Error> {
        if !is_safe_id(&tool.name) {
            return Err(Error::tool_name(&tool.name));
        }
        Ok(Self {
            tool,
            symptoms: Symptoms::default(),
            needs_inputs: false,
        })
    }

    /// The `[[tool]]` of this name, with the limits of its `file`, which needs no subject and no
    /// budget. A built-in tool is installed below `tools_dir`.
    pub fn read(
        file: &Utf8Path,
        name: &str,
        tools_dir: &Utf8Path,
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let config = Config::read_tools(file)?;
        let problems = &config.problems;
        let jdk = &default_jdk(&config, options.jdk.as_ref())?;
        let builder = SubjectBuilder { jdk, progress };
        let resolver = ToolResolver {
            subjects: SubjectResolver { builder, problems },
            drivers: &options.drivers,
            tools_dir,
        };
        let Some(wanted) = config.tools.iter().find(|tool| tool.name == name) else {
            problems.fail_if_any()?;
            let fix = match nearest(name, config.tools.iter().map(|tool| tool.name.as_str())) {
                "" => "add a [[tool]]".into(),
                nearest => format!("the nearest is `{nearest}`"),
            };
            let problem = format!("it has no tool `{}`; {fix}", excerpt(name));
            return Err(Error::input(file, problem));
        };
        let tool = resolver.driven(wanted, resolver.jdk(wanted)?.as_ref())?;
        problems.fail_if_any()?;
        Ok(Self {
            tool: tool.ok_or_else(|| problems.to_error())?,
            symptoms: wanted.symptoms.clone(),
            needs_inputs: wanted.given.is_some() || wanted.sees_mutants.is_some(),
        })
    }
}

/// A [`crate::steps::measure::ToolFinder`] for campaign files. A `benchmarks.list` has no tools.
pub fn tool_of_file(
    file: &Utf8Path,
    name: &str,
    tools_dir: &Utf8Path,
) -> Result<Option<DrivenTool>, Error> {
    let read = || SingleTool::read(file, name, tools_dir, &Options::default(), &|_| ());
    let found = is_campaign_file(file).then(read).transpose()?;
    Ok(found.map(|it| it.tool))
}

/// The benchmarks of a `benchmarks.list`, or of a campaign file, whose subjects are fetched and
/// built if need be. `root` is where the list's paths under `/var/benchmarks` are.
pub fn read_benchmarks(
    file: &Utf8Path,
    root: Option<&Utf8Path>,
    progress: Progress<'_>,
) -> Result<Benchmarks, Error> {
    if !is_campaign_file(file) {
        return Ok(read_list(file, root)?);
    }
    let config = Config::read(file)?;
    let problems = &config.problems;
    let jdk = &default_jdk(&config, None)?;
    let builder = SubjectBuilder { jdk, progress };
    let found = SubjectResolver { builder, problems }.benchmarks(&config, root)?;
    problems.fail_if_any()?;
    Ok(Benchmarks {
        file: file.to_owned(),
        all: found.into_iter().map(|it| it.benchmark).collect(),
    })
}

/// A campaign's benchmarks, and the libraries that their tests may need. Its tools need not be
/// installed, nor its stored suites be there.
pub(crate) fn resolve_for_audit(
    config: &Config,
    progress: Progress<'_>,
) -> Result<(Vec<ResolvedBenchmark>, Vec<Utf8PathBuf>), Error> {
    let jdk = &default_jdk(config, None)?;
    let builder = SubjectBuilder { jdk, progress };
    let resolver = SubjectResolver {
        builder,
        problems: &config.problems,
    };
    let benchmarks = resolver.benchmarks(config, None)?;
    let mut libraries = Vec::from_iter(
        benchmarks
            .iter()
            .flat_map(|it| it.developer_tests.classpath.clone()),
    );
    for tool in &config.tools {
        libraries.extend(tool.suites.classpath.iter().map(|it| it.value.clone()));
        libraries.extend(
            resolver
                .classpath(&[], &tool.suites.dependencies)?
                .unwrap_or_default(),
        );
    }
    Ok((benchmarks, libraries))
}

/// Whether `path` names a campaign file, and not a `benchmarks.list`.
pub fn is_campaign_file(path: &Utf8Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("toml"))
}
