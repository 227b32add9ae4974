//! Trying all of a campaign before any budget is spent.

mod examiner;

use bytesize::ByteSize;
use camino::Utf8Path;
use tiltyard_driver::Seating;
use tiltyard_jvm::Measurement;

use self::examiner::Examiner;
use super::contestant::Contestant;
use super::estimate::{Estimate, Load};
use super::field::Field;
use super::file::Campaign;
use super::labs::Labs;
use super::{Options, Problems};
use crate::check::Scratch;
use crate::generate::warnings;
use crate::progress::each;
use crate::{Error, Event, Progress, compute};

/// The budget of a trial, in seconds, unless the campaign has a shorter one.
const LONGEST_TRIAL: u32 = 10;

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
    let problems = &Problems::new(file);
    let scratch = Scratch::new()?;
    let campaign = &Campaign::read(file, problems)?;
    let mut field = Field::gather(
        campaign,
        &scratch.0.join("tools"),
        options,
        problems,
        progress,
    )?;
    let fit = (0..field.contestants.len()).map(|place| field.is_fit(place, problems));
    let mut fit = fit.collect::<Result<Vec<_>, _>>()?.into_iter();
    field.contestants.retain(|_| fit.next() == Some(true));
    let jobs = field.jobs(options);
    let field = &field;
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
    let class = sizes.get(sizes.len() / 2).map(|(_, class)| *class);
    for seer in field
        .contestants
        .iter()
        .filter(|one| one.tool.sees_mutants.is_some())
    {
        class
            .map(|class| labs.show_mutants(&seer.jdk, class))
            .transpose()?;
    }
    let examiner = Examiner {
        class,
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
    let attempts = examiner.attempts(jobs[0])?;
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
        runs_per_budget: Vec::from_iter(
            field
                .contestants
                .iter()
                .map(|one| sizes.len() * one.tool.runs as usize),
        ),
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
        runs: load.runs_per_budget.iter().sum::<usize>() * campaign.budgets.len(),
        trials: trials.collect(),
        mutants,
        estimate,
    })
}
