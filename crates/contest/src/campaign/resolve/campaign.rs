//! A campaign with its JDKs, subjects and tools found on this machine.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{DrivenTool, RunScheduler, parallel};
use tiltyard_jdk::Jdk;
use tiltyard_results::layout::TOOLS;
use tiltyard_results::{ResultsDir, RunDir};
use tiltyard_subjects::{Benchmark, SubjectBuilder};

use super::benchmarks::ResolvedBenchmark;
use super::jdks::default_jdk;
use super::resolver::SubjectResolver;
use super::tool::{ResolvedTool, SuiteSource, ToolResolver};
use crate::campaign::Options;
use crate::campaign::config::Config;
use crate::steps::warnings;
use crate::{Error, Progress};

/// A campaign that is ready to be planned. What could not be found is left out, and is among the
/// problems of its `config`.
pub struct ResolvedCampaign {
    /// What the file says.
    pub config: Config,
    /// The JDK of the tools that ask for none.
    pub jdk: Jdk,
    /// Whether the user chose that JDK.
    pub jdk_is_named: bool,
    /// In the order of the file.
    pub benchmarks: Vec<ResolvedBenchmark>,
    /// In the order of the file.
    pub tools: Vec<ResolvedTool>,
    /// How much goes on side by side.
    pub jobs: Jobs,
}

/// One run of a campaign.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RunKey {
    /// An index into [`ResolvedCampaign::tools`].
    pub tool: usize,
    /// In seconds.
    pub budget: u32,
    /// An index into [`ResolvedCampaign::benchmarks`].
    pub benchmark: usize,
    /// Which repetition it is, from 1.
    pub number: u32,
}

/// How much goes on side by side.
#[derive(Debug, Clone, Copy)]
pub struct Jobs {
    /// Processes of tools.
    pub generating: NonZeroUsize,
    /// JVMs that measure.
    pub measuring: NonZeroUsize,
}

impl ResolvedCampaign {
    /// Fetches and builds the subjects. Built-in tools are installed in the campaign's folder `out`.
    pub fn new(
        config: Config,
        out: &Utf8Path,
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let problems = &config.problems;
        if !config.names_tools {
            problems.add(None, "it has no tool; add a [[tool]] with a `name`, and `driver = \"baseline\"`, a `dir` or `generate`");
        }
        let jdk = default_jdk(&config, options.jdk.as_ref())?;
        let builder = SubjectBuilder {
            jdk: &jdk,
            progress,
        };
        let subjects = SubjectResolver { builder, problems };
        let benchmarks = subjects.benchmarks(&config, options.benchmarks_root.as_deref())?;
        let resolver = ToolResolver {
            subjects,
            drivers: &options.drivers,
            tools_dir: &out.join(TOOLS),
        };
        let mut tools = Vec::new();
        for tool in &config.tools {
            tools.extend(resolver.resolve(tool, &config, &benchmarks)?);
        }
        // The campaign's own files would count as changes to such a tool.
        let lives_in_out = |tool: &&ResolvedTool| tool.driven().is_some_and(|it| it.dir == out);
        for tool in tools.iter().filter(lives_in_out) {
            let problem = "--out is this tool's own folder; name one inside or beside it";
            problems.add(tool.config.line(), problem);
        }
        let generating = || RunScheduler::jobs_that_fit(&config.limits);
        let measuring = || parallel::jobs_that_fit(config.measure.bytes_per_job());
        let jobs = Jobs {
            generating: options.jobs.unwrap_or_else(generating),
            measuring: options.jobs.unwrap_or_else(measuring),
        };
        Ok(Self {
            jdk_is_named: options.jdk.is_some() || config.java.is_some(),
            config,
            jdk,
            benchmarks,
            tools,
            jobs,
        })
    }

    /// Whether the tool is installed, and has its secrets and all else that it needs. What it lacks
    /// is added to the problems.
    pub fn check_tool(&self, tool: &ResolvedTool) -> Result<bool, Error> {
        let problems = tool.driven().map(DrivenTool::problems).transpose()?;
        Ok(self.report_tool(tool, &problems.unwrap_or_default()))
    }

    /// Adds the reasons why a tool cannot run to the problems, and returns whether there are none.
    pub fn report_tool(&self, tool: &ResolvedTool, reasons: &[String]) -> bool {
        for reason in reasons.iter().flat_map(|reason| reason.lines()) {
            let problem = format!("the tool `{}` cannot run: {reason}", tool.config.name);
            self.config.problems.add(tool.config.line(), problem);
        }
        reasons.is_empty()
    }

    /// Warns of what in the benchmarks, or on this machine, could cost tools points. The runs are
    /// to be made on the disk of `dir`.
    pub fn warn(&self, dir: &Utf8Path, progress: Progress<'_>) {
        warnings::about_benchmarks(self.benchmarks.iter().map(|it| &it.benchmark), progress);
        let jobs = self.jobs.generating.get();
        warnings::about_machine(&self.config.limits, jobs, dir, progress);
    }

    /// The class path entries that the runs of stored suites name by their paths. A tool that runs
    /// leaves copies of its own jars in each run.
    pub(crate) fn libraries_of_tests(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        let stored = self.tools.iter().filter_map(|tool| match &tool.source {
            SuiteSource::Stored(stored) => Some(stored),
            SuiteSource::Driver(_) => tool.developer_tests.as_ref(),
        });
        stored.flat_map(|stored| {
            let are_own = stored.config.template.is_none();
            let subjects = self.benchmarks.iter().filter(move |_| are_own);
            stored
                .classpath
                .iter()
                .chain(subjects.flat_map(|it| &stored.tests_of(it).classpath))
        })
    }

    /// The index of the tool of this name.
    pub fn tool_index(&self, name: &str) -> Option<usize> {
        self.tools.iter().position(|tool| tool.config.name == name)
    }

    /// The benchmark with this index.
    pub fn benchmark(&self, index: usize) -> &Benchmark {
        &self.benchmarks[index].benchmark
    }

    /// The index of the tool whose runs `tool` starts from.
    pub fn source_of(&self, tool: &ResolvedTool) -> Option<usize> {
        self.tool_index(&tool.config.given.as_ref()?.value)
    }

    /// The run that a dynamic tool's run starts from.
    pub fn given_to(&self, key: &RunKey) -> Option<RunKey> {
        let tool = self.source_of(&self.tools[key.tool])?;
        let number = self.tools[tool].config.run_given_to(key.number);
        Some(RunKey {
            tool,
            number,
            ..*key
        })
    }

    /// A run's folder below `out`.
    pub fn run_dir(&self, out: &Utf8Path, key: &RunKey) -> RunDir {
        let results = ResultsDir::within(out, &self.tools[key.tool].config.name, key.budget);
        results.run(&self.benchmark(key.benchmark).id, key.number)
    }

    /// All its results folders below `out`, by tool and then by budget.
    pub fn results_dirs(&self, out: &Utf8Path) -> Vec<Utf8PathBuf> {
        let mut budgets = self.config.budgets.clone();
        budgets.sort_unstable();
        let names = self.tools.iter().map(|tool| &tool.config.name);
        let pairs = names.flat_map(|name| budgets.iter().map(move |&budget| (name, budget)));
        pairs
            .map(|(name, budget)| ResultsDir::within(out, name, budget).dir)
            .collect()
    }

    /// Groups runs by the process that makes them: a tool with `multi_class` gets all the classes
    /// of a subject in one. Each group stands where its first run stood.
    pub fn group_by_process(&self, keys: &[RunKey]) -> Vec<Vec<RunKey>> {
        let mut groups = Vec::<Vec<_>>::new();
        let mut group_of = HashMap::new();
        for &key in keys {
            let benchmark = self.benchmark(key.benchmark);
            let code = benchmark.subject_key();
            let process = (key.tool, key.budget, key.number, code);
            let is_shared = self.tools[key.tool].config.settings.multi_class;
            let group = is_shared.then(|| *group_of.entry(process).or_insert(groups.len()));
            match group.and_then(|group| groups.get_mut(group)) {
                Some(group) => group.push(key),
                None => groups.push(vec![key]),
            }
        }
        groups
    }
}
