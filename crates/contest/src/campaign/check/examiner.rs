//! Taking each tool of a campaign through one short run, and judging that.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::time::Duration;

use tiltyard_driver::Source;
use tiltyard_jvm::{Measurement, Target};

use crate::campaign::Problems;
use crate::campaign::contestant::{Contestant, Means};
use crate::campaign::estimate::Cost;
use crate::campaign::existing::Existing;
use crate::campaign::field::Field;
use crate::campaign::labs::Labs;
use crate::check::{Attempt, Report, Scratch, Trial, sample};
use crate::compute::Origin;
use crate::generate::Late;
use crate::progress::admit;
use crate::{Error, Event, Progress, Staging};

/// The longest budget of a second trial, in seconds, for a tool that has failed its first.
const LONGEST_RETRIAL: u32 = 120;

pub(super) struct Examiner<'a> {
    pub(super) field: &'a Field<'a>,
    pub(super) labs: &'a Labs<'a>,
    /// The place of the class that tools are tried on, if any could be loaded.
    pub(super) class: Option<usize>,
    pub(super) budget: u32,
    pub(super) problems: &'a Problems,
    pub(super) progress: Progress<'a>,
}

impl<'a> Examiner<'a> {
    /// One for each tool that runs and has a class to be tried on, in the order of the tools.
    pub(super) fn attempts(&self, jobs: NonZeroUsize) -> Result<Vec<Option<Attempt<'a>>>, Error> {
        let all = &self.field.contestants;
        let mut attempts = Vec::from_iter(all.iter().map(|_| None));
        if !all.is_empty() {
            (self.progress)(Event::Stage("trying tools", all.len()));
        }
        for stage in BTreeSet::from_iter(all.iter().map(|one| one.tool.stage)) {
            let places =
                Vec::from_iter((0..all.len()).filter(|&place| all[place].tool.stage == stage));
            let tool = |&place: &usize| (all[place].tool.name.as_str(), &all[place].tool.terms);
            let made = admit(&places, jobs, tool, |&place, gpus| {
                let tool = all[place].tool;
                (self.progress)(Event::Started(&tool.name));
                let attempt = self
                    .problems
                    .note(tool.driver.line, self.attempt(place, gpus, &attempts))?;
                (self.progress)(Event::Finished(&tool.name, None));
                Ok(attempt.flatten())
            })?;
            for (place, attempt) in places.into_iter().zip(made) {
                attempts[place] = attempt;
            }
        }
        Ok(attempts)
    }

    /// A dynamic tool starts from its source's attempt, which is among the `earlier`.
    fn attempt(
        &self,
        place: usize,
        gpus: &[String],
        earlier: &[Option<Attempt<'a>>],
    ) -> Result<Option<Attempt<'a>>, Error> {
        let contestant = &self.field.contestants[place];
        let Some((tool, number)) = contestant.driven().zip(self.class) else {
            return Ok(None);
        };
        let class = &self.field.classes[number];
        let scratch = Scratch::new()?;
        let staging = Staging::new(&scratch.0)?;
        let run = scratch.run(&class.benchmark)?;
        let mut trial = Trial::new(tool, self.budget)?;
        trial.gpus = gpus.to_vec();
        trial.mutants = self.labs.mutants(place, number);
        trial.given = contestant.own_tests(class, &staging)?;
        if let Some(source) = self.field.source(contestant) {
            let Contestant { tool, means, .. } = &self.field.contestants[source];
            let dir = match (means, self.field.campaign.budgets.first()) {
                (Means::Existing(existing), Some(&budget)) => {
                    existing.enter(class, budget, &run, &tool.terms, &scratch.0)?;
                    Some(&run.dir)
                }
                _ => earlier[source].as_ref().map(|attempt| &attempt.run.dir),
            };
            trial.given = dir.map(|dir| Source::new(&tool.name, dir));
        }
        // Its source's fault is among the problems.
        if contestant.tool.given.is_some() && trial.given.is_none() {
            return Ok(None);
        }
        trial
            .attempt(&class.benchmark, &|_| (), self.progress)
            .map(Some)
    }

    pub(super) fn judge(
        &self,
        contestant: &'a Contestant<'a>,
        attempt: Option<&Attempt<'_>>,
    ) -> Result<Option<(Cost, Measurement)>, Error> {
        let lab = self.labs.lab(&contestant.jdk);
        let line = contestant.tool.driver.line;
        let target = self
            .class
            .and_then(|class| Some((class, self.labs.target(&contestant.jdk, class)?)));
        let (Some((class, target)), Some(attempt)) = (target, attempt) else {
            return match (&contestant.means, target) {
                (Means::Existing(existing), Some((class, target))) => self
                    .problems
                    .note(line, self.existing(contestant, existing, class, target)),
                (_, None) => self.on_the_sample(contestant).map(|_| None),
                _ => Ok(None),
            };
        };
        let report = attempt.judge(lab, target)?;
        let name = &contestant.tool.name;
        let id = &self.field.classes[class].benchmark.id;
        if let Some(reason) = &report.measurement.unmeasured {
            self.problems.add(
                line,
                format_args!("the tests of `{name}` for {id} cannot be measured: {reason}"),
            );
        } else if let Some(finding) = report.findings.iter().find(|finding| finding.is_fatal)
            && self.on_the_sample(contestant)?
        {
            // To fail on a hard class in a few seconds is a result, not a fault in the campaign.
            let expected = &finding.expected;
            let found = &finding.found;
            (self.progress)(Event::Warning(&format!(
                "{name} works on a simple class, but not on {id} in {} s: expected {expected}; found {found}",
                self.budget
            )));
        }
        let mut cost = Cost::of(&attempt.run.dir, &report.measurement);
        cost.preparation = Duration::from_millis(attempt.record.preparation_ms.unsigned_abs());
        cost.budget_allowed = if contestant.tool.terms.late == Late::Scale {
            2.0
        } else {
            1.0
        };
        cost.budget_used = (attempt.record.generation_ms as f64 / 1000.0 / f64::from(self.budget))
            .min(cost.budget_allowed);
        Ok(Some((cost, report.measurement)))
    }

    /// Whether a tool passes on the built-in class. If not, its faults are among the problems.
    fn on_the_sample(&self, contestant: &'a Contestant<'a>) -> Result<bool, Error> {
        let Some(tool) = contestant.driven() else {
            return Ok(true);
        };
        // A tool that is slow to start is unfit only if the campaign's own budget is too short.
        let shortest = self.field.campaign.budgets.iter().copied().min();
        let trial = Trial::new(tool, shortest.unwrap_or(self.budget).min(LONGEST_RETRIAL))?;
        let handed = sample::Handed {
            tests: contestant.tool.given.is_some(),
            mutants: contestant.tool.sees_mutants.is_some(),
        };
        let name = &contestant.tool.name;
        let line = contestant.tool.driver.line;
        let tried = sample::put_to(
            trial,
            handed,
            self.labs.lab(&contestant.jdk),
            &|_| (),
            self.progress,
        );
        let Some(Report {
            findings, errors, ..
        }) = self.problems.note(line, tried)?
        else {
            return Ok(false);
        };
        let Some(finding) = findings.iter().find(|finding| finding.is_fatal) else {
            return Ok(true);
        };
        let said = errors
            .lines()
            .last()
            .map(|last| format!("\nit said   {last:.300}"))
            .unwrap_or_default();
        let expected = &finding.expected;
        let found = &finding.found;
        let mend = &finding.mend;
        self.problems.add(line, format_args!("the tool `{name}` is not fit to enter\nexpected  {expected}\nfound     {found}{said}\nmend      {mend}"));
        Ok(false)
    }

    fn existing(
        &self,
        contestant: &Contestant<'_>,
        existing: &Existing<'_>,
        class: usize,
        target: &Target,
    ) -> Result<(Cost, Measurement), Error> {
        let class = &self.field.classes[class];
        let scratch = Scratch::new()?;
        let tool = contestant.tool;
        let run = scratch.run(&class.benchmark)?;
        let Some(&budget) = self.field.campaign.budgets.first() else {
            return Ok(Default::default());
        };
        existing.enter(class, budget, &run, &tool.terms, &scratch.0)?;
        let suite = Origin::of(&run, &class.benchmark, &|_| Ok(None))?.suite(&run, &[]);
        let measurement = self.labs.lab(&contestant.jdk).measure(target, &suite)?;
        let whose = format!("the tests of `{}` for {}", tool.name, class.benchmark.id);
        let compilation = measurement.compilation.clone().unwrap_or_default();
        if let Some(reason) = &measurement.unmeasured {
            self.problems.add(
                tool.driver.line,
                format_args!("{whose} cannot be measured: {reason}"),
            );
        } else if let Some(dropped) = compilation.dropped.first() {
            let count = compilation.dropped.len();
            let why = dropped.messages.first().map_or("", String::as_str);
            let text = format!(
                "{count} file(s) of {whose} do not compile, such as {} ({why}); add what they need to the tool's `dependencies` or `classpath`",
                dropped.file
            );
            if compilation.uncompilable == compilation.test_classes {
                self.problems.add(tool.driver.line, text);
            } else {
                (self.progress)(Event::Warning(&text));
            }
        } else if compilation.tests == 0 {
            (self.progress)(Event::Warning(&format!(
                "{whose} are none, and will score 0"
            )));
        }
        Ok((Cost::of(&run.dir, &measurement), measurement))
    }
}
