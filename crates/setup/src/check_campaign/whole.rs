//! Loading every class of a campaign, trying every tool, and estimating the whole.

use bytesize::ByteSize;
use camino::Utf8Path;
use tiltyard_contest::campaign::Options;
use tiltyard_contest::campaign::config::Config;
use tiltyard_contest::campaign::resolve::{Measurers, ResolvedCampaign};
use tiltyard_contest::steps::warnings;
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_driver::{RunScheduler, parallel};
use tiltyard_files::ScratchDir;
use tiltyard_jvm::Measurement;

use super::estimate::{Estimate, Workload};
use super::faults;
use super::trials::Trials;

/// The budget of a trial, in seconds, unless the campaign has a shorter one.
const LONGEST_TRIAL: u32 = 10;

/// A campaign in which nothing was found wrong.
#[derive(Debug)]
pub struct CheckedCampaign {
    /// How many classes were loaded.
    pub classes: usize,
    /// Their mutants.
    pub mutants: usize,
    /// Whether those are a sample.
    pub is_sampled: bool,
    /// Each proved fault's name, and the developers' tests that prove it.
    pub faults: Vec<(String, Vec<String>)>,
    /// How many runs it plans.
    pub runs: usize,
    /// The id of the benchmark that the tools were tried on.
    pub tried_on: String,
    /// Each tool's name, and the measurement of its trial.
    pub trials: Vec<(String, Measurement)>,
    /// The time and the disk that it needs.
    pub estimate: Estimate,
}

/// Loads every class of the campaign in `file`, and takes every tool through one short run of a
/// class of middling size. The error names all that is wrong.
pub fn check(
    file: &Utf8Path,
    options: &Options,
    progress: Progress<'_>,
) -> Result<CheckedCampaign, Error> {
    let scratch = ScratchDir::new()?;
    let mut campaign =
        ResolvedCampaign::new(Config::read(file)?, scratch.path(), options, progress)?;
    for tool in std::mem::take(&mut campaign.tools) {
        if campaign.check_tool(&tool)? {
            campaign.tools.push(tool);
        }
    }
    let ResolvedCampaign { config, tools, .. } = &campaign;
    let jobs = campaign.jobs;
    let cores = config.limits.cores;
    let fits_the_cores = RunScheduler::new(jobs.generating, cores, options.oversubscribe, progress);
    config.problems.note(None, fits_the_cores)?;
    campaign.warn(&config.file, progress);
    warnings::about_load(progress);

    let mut measurers = Measurers::open(&campaign, progress)?;
    let mut jdks = Vec::from_iter(tools.iter().map(|tool| &tool.jdk));
    jdks.extend(jdks.is_empty().then_some(&campaign.jdk));
    let indexes = 0..campaign.benchmarks.len();
    let on_jdk = |&jdk| indexes.clone().map(move |index| (jdk, index));
    measurers.load(jdks.iter().flat_map(on_jdk), progress)?;
    // The number of mutants and the index of each benchmark that loads on every JDK.
    let mut sizes = Vec::from_iter(indexes.filter_map(|index| {
        let targets = jdks.iter().map(|jdk| measurers.target(jdk, index));
        let targets: Option<Vec<_>> = targets.collect();
        Some((targets?[0].mutants().len(), index))
    }));
    sizes.sort_unstable();
    let middling = sizes.get(sizes.len() / 2).map(|&(_, index)| index);
    for tool in tools {
        if let Some(index) = middling.filter(|_| tool.config.sees_mutants.is_some()) {
            measurers.write_mutants(&tool.jdk, index)?;
        }
    }

    let trials = Trials {
        campaign: &campaign,
        measurers: &measurers,
        benchmark: middling,
        budget: config.budgets.iter().copied().fold(LONGEST_TRIAL, u32::min),
        progress,
    };
    // All generate first, so that measuring one tool's tests cannot make another tool late.
    let generated = Vec::from_iter(tools.iter().zip(trials.generate()?));
    let measured = parallel::stage(
        "measuring their tests",
        &generated,
        jobs.measuring,
        progress,
        |(tool, _)| tool.config.name.clone(),
        |(tool, trial)| trials.measure(tool, trial.as_ref()).map(|it| (it, None)),
    )?;
    config.problems.fail_if_any()?;
    let faults = faults::proved(&campaign, progress)?;

    let mutants = sizes.iter().map(|(mutants, _)| mutants).sum();
    let workload = Workload {
        budgets: &config.budgets,
        runs_per_budget: Vec::from_iter(
            tools.iter().map(|it| sizes.len() * it.config.runs as usize),
        ),
        mean_mutants: mutants as f64 / sizes.len().max(1) as f64,
    };
    let (costs, measurements): (Vec<_>, Vec<_>) = measured.into_iter().flatten().unzip();
    let estimate = Estimate::new(&costs, &workload, jobs);
    if let Some(free) = warnings::free_disk(&config.file).filter(|&free| free < estimate.disk_bytes)
    {
        let free = ByteSize(free);
        let warning = format!("this disk has only {free} free; name an --out on another");
        progress(Event::Warning(&warning));
    }
    let names = tools.iter().map(|tool| tool.config.name.clone());
    Ok(CheckedCampaign {
        classes: sizes.len(),
        runs: workload.runs_per_budget.iter().sum::<usize>() * config.budgets.len(),
        tried_on: middling.map_or(String::new(), |it| campaign.benchmark(it).id.clone()),
        trials: names.zip(measurements).collect(),
        mutants,
        is_sampled: config.measure.mutant_sample.is_some(),
        faults,
        estimate,
    })
}
