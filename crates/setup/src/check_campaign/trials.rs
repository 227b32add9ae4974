//! Taking each tool of a campaign through one short run, and measuring that.

use std::collections::BTreeSet;
use std::time::Duration;

use tiltyard_contest::campaign::resolve::{
    Measurers, ResolvedBenchmark, ResolvedCampaign, ResolvedTool, StoredSuites, SuiteSource,
};
use tiltyard_contest::steps::measure::GeneratedRun;
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_driver::{GivenTests, RunResources, RunScheduler};
use tiltyard_files::ScratchDir;
use tiltyard_jvm::{Measurement, Target};
use tiltyard_results::StagingDir;

use super::estimate::TrialCost;
use crate::check_tool::{Finding, FinishedTrial, SampleInputs, Trial, scratch_run, try_on_sample};

/// The longest budget, in seconds, of the second trial that a tool gets if it fails its first.
const LONGEST_RETRIAL: u32 = 120;

/// The trials of a campaign's tools. What goes wrong in them is added to the campaign's problems.
pub(super) struct Trials<'a> {
    pub(super) campaign: &'a ResolvedCampaign,
    pub(super) measurers: &'a Measurers<'a>,
    /// The index of the benchmark that tools are tried on, if any could be loaded.
    pub(super) benchmark: Option<usize>,
    pub(super) budget: u32,
    pub(super) progress: Progress<'a>,
}

impl<'a> Trials<'a> {
    /// Lets each tool generate. The results are in the order of the tools, with `None` for those
    /// that did not run.
    pub(super) fn generate(&self) -> Result<Vec<Option<FinishedTrial<'a>>>, Error> {
        let ResolvedCampaign { config, tools, .. } = self.campaign;
        let jobs = self.campaign.jobs;
        // A trial is not scored, so it shares cores rather than wait for a contest to end.
        let scheduler = RunScheduler::new(jobs.generating, config.limits.cores, true, &|_| ())?;
        let mut finished = Vec::from_iter(tools.iter().map(|_| None));
        if !tools.is_empty() {
            (self.progress)(Event::Stage("trying tools", tools.len()));
        }
        for stage in BTreeSet::from_iter(tools.iter().map(|tool| tool.config.stage)) {
            let indexes =
                Vec::from_iter((0..tools.len()).filter(|&it| tools[it].config.stage == stage));
            let tool_of =
                |&it: &usize| (tools[it].config.name.as_str(), &tools[it].config.settings);
            let made = scheduler.run_all(&indexes, tool_of, |&index, resources| {
                let tool = &tools[index].config;
                (self.progress)(Event::Started(&tool.name));
                let trial = self.generate_one(index, resources, &finished);
                let trial = config.problems.note(tool.line(), trial)?;
                (self.progress)(Event::Finished(&tool.name, None));
                Ok::<_, Error>(trial.flatten())
            })?;
            for (index, trial) in indexes.into_iter().zip(made) {
                finished[index] = trial;
            }
        }
        Ok(finished)
    }

    /// A dynamic tool starts from its source's trial, which is among the `earlier` ones.
    fn generate_one(
        &self,
        index: usize,
        resources: &RunResources,
        earlier: &[Option<FinishedTrial<'a>>],
    ) -> Result<Option<FinishedTrial<'a>>, Error> {
        let campaign = self.campaign;
        let tool = &campaign.tools[index];
        let Some((driven, benchmark)) = tool.driven().zip(self.benchmark) else {
            return Ok(None);
        };
        let class = &campaign.benchmarks[benchmark];
        let scratch = ScratchDir::new()?;
        let staging = StagingDir::new(scratch.path())?;
        let mut given = tool.import_developer_tests(class, &staging)?;
        if let Some(source) = campaign.source_of(tool) {
            let config = &campaign.tools[source].config;
            let budget = campaign.config.budgets.first();
            let run = match (&campaign.tools[source].source, budget) {
                (SuiteSource::Stored(stored), Some(&budget)) => {
                    let run = scratch_run(&scratch, &class.benchmark)?;
                    stored.import(class, budget, &run, &config.settings, scratch.path())?;
                    Some(run.dir)
                }
                _ => earlier[source].as_ref().map(|trial| trial.run.dir.clone()),
            };
            given = run.map(|run| GivenTests {
                from: config.name.clone(),
                run,
            });
        }
        // Then its source has failed, which is among the problems already.
        if tool.config.given.is_some() && given.is_none() {
            return Ok(None);
        }
        let trial = Trial {
            tool: driven,
            benchmark: &class.benchmark,
            budget: self.budget,
            mutants: self.measurers.mutants_for(index, benchmark),
            given,
        };
        trial.run(resources, &|_| (), self.progress).map(Some)
    }

    /// Measures a tool's trial, or one of its stored suites.
    pub(super) fn measure(
        &self,
        tool: &ResolvedTool,
        trial: Option<&FinishedTrial<'_>>,
    ) -> Result<Option<(TrialCost, Measurement)>, Error> {
        let problems = &self.campaign.config.problems;
        let target = self
            .benchmark
            .and_then(|it| self.measurers.target(&tool.jdk, it));
        let Some((benchmark, target)) = self.benchmark.zip(target) else {
            // No class of the campaign loads, but the tool's own mistakes can still be found.
            return self.passes_on_sample(tool).map(|_| None);
        };
        let class = &self.campaign.benchmarks[benchmark];
        if let SuiteSource::Stored(stored) = &tool.source {
            let measured = self.measure_stored(tool, stored, class, target);
            return problems.note(tool.config.line(), measured);
        }
        let Some(trial) = trial else {
            return Ok(None);
        };
        let report = trial.report(self.measurers.measurer(&tool.jdk), target)?;
        let name = &tool.config.name;
        let id = &class.benchmark.id;
        if let Some(reason) = &report.measurement.unmeasured {
            let problem = format!("the tests of `{name}` for {id} cannot be measured: {reason}");
            problems.add(tool.config.line(), problem);
        } else if let Some(Finding {
            expected, found, ..
        }) = report.first_fatal()
            && self.passes_on_sample(tool)?
        {
            // To fail on a hard class in a few seconds is a result, not a fault in the campaign.
            (self.progress)(Event::Warning(&format!(
                "{name} works on a simple class, but not on {id} in {} s: expected {expected}; found {found}",
                self.budget
            )));
        }
        let mut cost = TrialCost::of(&trial.run.dir, &report.measurement);
        let seconds = trial.record.generation_ms as f64 / 1000.0;
        cost.preparation = Duration::from_millis(trial.record.preparation_ms.unsigned_abs());
        cost.budget_allowed = tool.config.settings.late.budgets_allowed().into();
        cost.budget_used = cost.budget_allowed.min(seconds / f64::from(self.budget));
        Ok(Some((cost, report.measurement)))
    }

    /// Whether a tool works on the built-in sample class. If not, the cause is among the problems.
    fn passes_on_sample(&self, tool: &ResolvedTool) -> Result<bool, Error> {
        let Some(driven) = tool.driven() else {
            return Ok(true);
        };
        let config = &self.campaign.config;
        // A tool that is slow to start is unfit only if the campaign's own budget is too short.
        let shortest = config.budgets.iter().copied().min();
        let budget = shortest.unwrap_or(self.budget).min(LONGEST_RETRIAL);
        let inputs = SampleInputs {
            tests: tool.config.given.is_some(),
            mutants: tool.config.sees_mutants.is_some(),
        };
        let measurer = self.measurers.measurer(&tool.jdk);
        let report = try_on_sample(driven, budget, inputs, measurer, &|_| (), self.progress);
        let Some(report) = config.problems.note(tool.config.line(), report)? else {
            return Ok(false);
        };
        let Some(finding) = report.first_fatal() else {
            return Ok(true);
        };
        let last_line = report.errors.lines().last();
        let said = last_line.map_or(String::new(), |line| format!("\nit said   {line:.300}"));
        config.problems.add(
            tool.config.line(),
            format_args!(
                "the tool `{}` is not fit to enter\nexpected  {}\nfound     {}{said}\nmend      {}",
                tool.config.name, finding.expected, finding.found, finding.fix
            ),
        );
        Ok(false)
    }

    fn measure_stored(
        &self,
        tool: &ResolvedTool,
        stored: &StoredSuites,
        class: &ResolvedBenchmark,
        target: &Target,
    ) -> Result<(TrialCost, Measurement), Error> {
        let config = &self.campaign.config;
        let Some(&budget) = config.budgets.first() else {
            return Ok(Default::default());
        };
        let scratch = ScratchDir::new()?;
        let run = scratch_run(&scratch, &class.benchmark)?;
        stored.import(class, budget, &run, &tool.config.settings, scratch.path())?;
        let suite = GeneratedRun::read(run.clone(), &class.benchmark, &mut |_| Ok(None))?.suite;
        let measurement = self.measurers.measurer(&tool.jdk).measure(target, &suite)?;
        let name = &tool.config.name;
        let whose = format!("the tests of `{name}` for {}", class.benchmark.id);
        let compilation = measurement.compilation.clone().unwrap_or_default();
        if let Some(reason) = &measurement.unmeasured {
            let problem = format!("{whose} cannot be measured: {reason}");
            config.problems.add(tool.config.line(), problem);
        } else if let Some(dropped) = compilation.dropped.first() {
            let text = format!(
                "{} file(s) of {whose} do not compile, such as {} ({}); add what they need to the tool's `dependencies` or `classpath`",
                compilation.dropped.len(),
                dropped.file,
                dropped.messages.first().map_or("", String::as_str)
            );
            match compilation.uncompilable == compilation.test_classes {
                true => config.problems.add(tool.config.line(), text),
                false => (self.progress)(Event::Warning(&text)),
            }
        } else if compilation.tests == 0 {
            (self.progress)(Event::Warning(&format!(
                "{whose} are none, and will score 0"
            )));
        }
        Ok((TrialCost::of(&run.dir, &measurement), measurement))
    }
}
