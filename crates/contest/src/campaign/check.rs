//! Trying all of a campaign before any budget is spent.

use std::time::Duration;

use bytesize::ByteSize;
use camino::Utf8Path;
use tiltyard_jvm::{Measurement, Target};

use super::estimate::{Cost, Estimate, Load};
use super::existing::Existing;
use super::field::{Contestant, Field, Means};
use super::file::Campaign;
use super::labs::Labs;
use super::{Options, Problems};
use crate::check::{Attempt, Report, Scratch, Trial, sample};
use crate::compute::{self, Origin};
use crate::generate::{Late, Seating, warnings};
use crate::progress::each;
use crate::{Error, Event, Progress};

/// The budget of a trial, in seconds, unless the campaign has a shorter one.
const LONGEST_TRIAL: u32 = 10;
/// Likewise, for a tool that has failed its trial.
const LONGEST_RETRIAL: u32 = 120;

/// A campaign in which nothing was found wrong.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked {
    /// How many classes were loaded.
    pub classes: usize,
    /// Their mutants.
    pub mutants: usize,
    /// How many runs it plans.
    pub runs: usize,
    /// Each tool's name, the benchmark that it was tried on, and what came of that.
    pub trials: Vec<(String, String, Measurement)>,
    /// What it needs.
    pub estimate: Estimate,
}

/// Loads every class of the campaign in `file`, and takes every tool through one short run of a
/// class of middling size. The error names all that is wrong.
pub fn check(file: &Utf8Path, options: &Options, progress: Progress<'_>) -> Result<Checked, Error> {
    let (problems, scratch) = (&Problems::new(file), Scratch::new()?);
    let campaign = &Campaign::read(file, problems)?;
    let field = &Field::gather(
        campaign,
        &scratch.0.join("tools"),
        options,
        problems,
        progress,
    )?;
    let jobs = field.jobs(options);
    problems.note(
        None,
        Seating::new(jobs[0], campaign.terms.cores, options.oversubscribe),
    )?;
    warnings::about_benchmarks(field.classes.iter().map(|class| &class.benchmark), progress);
    warnings::about_load(progress);
    warnings::about_machine(&campaign.terms, jobs[0].get(), &campaign.file, progress);
    let mut labs = Labs::open(field, &compute::toolkit(&field.jdk, progress)?)?;
    let mut jdks = Vec::from_iter(field.contestants.iter().map(|contestant| &contestant.jdk));
    jdks.extend(jdks.is_empty().then_some(&field.jdk));
    let all = jdks
        .iter()
        .flat_map(|jdk| (0..field.classes.len()).map(move |class| (*jdk, class)));
    labs.prepare(all, jobs[1], problems, progress)?;

    let loaded = |class| {
        jdks.iter()
            .map(|jdk| labs.target(jdk, class))
            .collect::<Option<Vec<_>>>()
    };
    let sizes = (0..field.classes.len())
        .filter_map(|class| Some((loaded(class)?[0].mutants().len(), class)));
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_unstable();
    let examiner = Examiner {
        class: sizes.get(sizes.len() / 2).map(|(_, class)| *class),
        budget: campaign
            .budgets
            .iter()
            .copied()
            .fold(LONGEST_TRIAL, u32::min),
        labs: &labs,
        field,
        problems,
        progress,
    };
    // In two stages, so that measuring one tool's tests cannot make another late.
    let name = |contestant: &Contestant<'_>| contestant.tool.name.clone();
    let attempts = each(
        "trying tools",
        &Vec::from_iter(&field.contestants),
        jobs[0],
        progress,
        |one| name(one),
        |&one| Ok((examiner.attempt(one)?, None)),
    )?;
    let tried = Vec::from_iter(field.contestants.iter().zip(attempts));

    let judged = each(
        "measuring their tests",
        &tried,
        jobs[1],
        progress,
        |(one, _)| name(one),
        |(one, attempt)| Ok((examiner.judge(one, attempt.as_ref())?, None)),
    )?;
    problems.settle()?;

    let mutants = sizes.iter().map(|(mutants, _)| mutants).sum();
    let load = Load {
        budgets: &campaign.budgets,
        runs_per_budget: sizes.len() * campaign.runs as usize,
        mean_mutants: mutants as f64 / sizes.len().max(1) as f64,
    };
    let (costs, measurements): (Vec<_>, Vec<_>) = judged.into_iter().flatten().unzip();
    let estimate = Estimate::new(&costs, &load, jobs);
    let free = rustix::fs::statvfs(campaign.file.as_str())
        .map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
    if let Some(free) = free.ok().filter(|&free| free < estimate.disk_bytes) {
        progress(Event::Warning(&format!(
            "this disk has only {} free; name an --out on another",
            ByteSize(free)
        )));
    }
    let tried_on = examiner
        .class
        .map(|class| field.classes[class].benchmark.id.clone())
        .unwrap_or_default();
    let trials = field
        .contestants
        .iter()
        .zip(measurements)
        .map(|(one, measurement)| (name(one), tried_on.clone(), measurement));
    Ok(Checked {
        classes: sizes.len(),
        runs: load.runs_per_budget * campaign.budgets.len() * field.contestants.len(),
        trials: trials.collect(),
        mutants,
        estimate,
    })
}

struct Examiner<'a> {
    field: &'a Field<'a>,
    labs: &'a Labs<'a>,
    /// The place of the class that tools are tried on, if any could be loaded.
    class: Option<usize>,
    budget: u32,
    problems: &'a Problems,
    progress: Progress<'a>,
}

impl<'a> Examiner<'a> {
    fn trial(&self, contestant: &'a Contestant<'a>) -> Option<Trial<'a>> {
        let Contestant {
            means: Means::Runtool(dir),
            terms,
            jdk,
            ..
        } = contestant
        else {
            return None;
        };
        Some(Trial {
            dir,
            budget: self.budget,
            settings: terms,
            jdk,
        })
    }

    fn attempt(&self, contestant: &'a Contestant<'a>) -> Result<Option<Attempt<'a>>, Error> {
        let Some((trial, class)) = self.trial(contestant).zip(self.class) else {
            return Ok(None);
        };
        let attempt = trial.attempt(&self.field.classes[class].benchmark, &|_| (), self.progress);
        self.problems.note(contestant.tool.driver.line, attempt)
    }

    fn judge(
        &self,
        contestant: &'a Contestant<'a>,
        attempt: Option<&Attempt<'_>>,
    ) -> Result<Option<(Cost, Measurement)>, Error> {
        let (lab, line) = (self.labs.lab(&contestant.jdk), contestant.tool.driver.line);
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
        let (name, id) = (
            &contestant.tool.name,
            &self.field.classes[class].benchmark.id,
        );
        if let Some(reason) = &report.measurement.unmeasured {
            self.problems.add(
                line,
                format_args!("the tests of `{name}` for {id} cannot be measured: {reason}"),
            );
        } else if let Some(finding) = report.findings.iter().find(|finding| finding.is_fatal)
            && self.on_the_sample(contestant)?
        {
            // To fail on a hard class in a few seconds is a result, not a fault in the campaign.
            let (expected, found) = (&finding.expected, &finding.found);
            (self.progress)(Event::Warning(&format!(
                "{name} works on a simple class, but not on {id} in {} s: expected {expected}; found {found}",
                self.budget
            )));
        }
        let mut cost = Cost::of(&attempt.run.dir, &report.measurement);
        cost.preparation = Duration::from_millis(attempt.record.preparation_ms.unsigned_abs());
        cost.budget_allowed = if contestant.terms.late == Late::Scale {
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
        let Some(mut trial) = self.trial(contestant) else {
            return Ok(true);
        };
        // A tool that is slow to start is unfit only if the campaign's own budget is too short.
        let shortest = self.field.campaign.budgets.iter().copied().min();
        trial.budget = shortest.unwrap_or(trial.budget).min(LONGEST_RETRIAL);
        let (name, line) = (&contestant.tool.name, contestant.tool.driver.line);
        let tried = sample::put_to(
            trial,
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
        let (expected, found, mend) = (&finding.expected, &finding.found, &finding.mend);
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
        let (class, scratch, tool) = (&self.field.classes[class], Scratch::new()?, contestant.tool);
        let run = scratch.run(&class.benchmark)?;
        let Some(&budget) = self.field.campaign.budgets.first() else {
            return Ok(Default::default());
        };
        existing.enter(class, budget, &run, tool.network, &scratch.0)?;
        let suite = Origin::of(&run, &class.benchmark)?.suite(&run, &[]);
        let measurement = self.labs.lab(&contestant.jdk).measure(target, &suite)?;
        let whose = format!("the tests of `{}` for {}", tool.name, class.benchmark.id);
        let compilation = measurement.compilation.clone().unwrap_or_default();
        if let Some(reason) = &measurement.unmeasured {
            self.problems.add(
                tool.driver.line,
                format_args!("{whose} cannot be measured: {reason}"),
            );
        } else if let Some(dropped) = compilation.dropped.first() {
            let (count, why) = (
                compilation.dropped.len(),
                dropped.messages.first().map_or("", String::as_str),
            );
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
