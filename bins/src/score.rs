//! The scoring flags and the leaderboard, which several commands share.

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tiltyard_scoring::{Formula, Missing, Options, Scores, Weights};

use crate::console::{note, say};

/// The flags that change a score, or what is said of it.
#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
pub(crate) struct ScoreOptions {
    /// The contest's written rule, or what JUGE's R script computes [default: documented]
    #[arg(long, value_parser = one_of(Formula::ALL, Formula::name))]
    formula: Option<Formula>,

    /// Count runs with missing values as 0, or leave them out [default: zero in JUGE's
    /// transcripts; runs that Tiltyard failed to measure are left out, with exit status 1]
    #[arg(long, value_parser = one_of(Missing::ALL, Missing::name))]
    missing: Option<Missing>,

    /// Score only these budgets, separated by commas
    #[arg(long, value_name = "SECONDS", value_delimiter = ',', value_parser = seconds)]
    only_budgets: Vec<u32>,

    /// Score only these tools, separated by commas
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    only_tools: Vec<String>,

    /// Score only these benchmarks, separated by commas
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    only_benchmarks: Vec<String>,

    /// Points for covering every line [default: 1]
    #[arg(long, value_name = "POINTS", value_parser = weight)]
    weight_lines: Option<f64>,

    /// Points for taking every branch [default: 2]
    #[arg(long, value_name = "POINTS", value_parser = weight)]
    weight_conditions: Option<f64>,

    /// Points for killing every mutant [default: 4]
    #[arg(long, value_name = "POINTS", value_parser = weight)]
    weight_mutants: Option<f64>,

    /// Points for revealing a real fault; the juge formula gives none [default: 4]
    #[arg(long, value_name = "POINTS", value_parser = weight)]
    weight_faults: Option<f64>,

    /// Draws for the chance of being first; 0 for no chances and no intervals [default: 2000]
    #[arg(long, value_name = "COUNT", value_parser = resamples)]
    resamples: Option<u32>,

    /// Seed of those draws; it changes no score, rank or test [default: 1]
    #[arg(long, value_name = "NUMBER")]
    bootstrap_seed: Option<u64>,
}

/// Prints the warnings, the leaderboard and the summary. The exit status is 1 if the scores are provisional, or
/// nothing was left to rank on.
pub(crate) fn print_leaderboard(scores: &Scores) -> ExitCode {
    print_warnings(scores);
    say(tiltyard_report::leaderboard(scores));
    if !scores.summary.tools.is_empty() {
        say(format_args!("\n{}", tiltyard_report::summary_table(scores)));
    }
    if let Some(table) = tiltyard_report::faults_table(scores) {
        say(format_args!("\n{table}"));
    }
    if scores.provisional || scores.tools.is_empty() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    }
}

pub(crate) fn print_warnings(scores: &Scores) {
    for warning in tiltyard_report::warnings(scores) {
        note(format_args!("warning: {warning}"));
    }
}

impl ScoreOptions {
    pub(crate) fn resolve(&self) -> Options {
        let trimmed = |names: &[String]| names.iter().map(|name| name.trim().to_owned()).collect();
        let mut options = Options::default();
        options.formula = self.formula.unwrap_or_default();
        options.missing = self.missing;
        options.only_budgets = self.only_budgets.clone();
        options.only_tools = trimmed(&self.only_tools);
        options.only_benchmarks = trimmed(&self.only_benchmarks);
        options.resamples = self.resamples.unwrap_or(options.resamples);
        options.seed = self.bootstrap_seed.unwrap_or(options.seed);
        let weights = &mut options.weights;
        weights.lines = self.weight_lines.unwrap_or(weights.lines);
        weights.conditions = self.weight_conditions.unwrap_or(weights.conditions);
        weights.mutants = self.weight_mutants.unwrap_or(weights.mutants);
        weights.faults = self.weight_faults.unwrap_or(weights.faults);
        options
    }
}

/// Parses a library's enum by its names, which spares that library a dependency on clap.
fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(move |given| {
        let found = all.iter().copied().find(|&choice| name(choice) == given);
        found.ok_or("not one of the possible values")
    })
}

fn seconds(text: &str) -> Result<u32, &'static str> {
    let parsed = text.trim().parse();
    parsed.map_err(|_| "give whole seconds, such as 60,180")
}

fn resamples(text: &str) -> Result<u32, String> {
    let allowed = |count: &u32| *count == 0 || Options::RESAMPLES.contains(count);
    let (least, most) = Options::RESAMPLES.into_inner();
    let count = text.parse().ok().filter(allowed);
    count.ok_or_else(|| format!("give 0 for none, or {least} to {most}"))
}

fn weight(text: &str) -> Result<f64, String> {
    let in_range = |weight: &f64| (0.0..=Weights::MAX).contains(weight);
    let weight = text.parse().ok().filter(in_range);
    weight.ok_or_else(|| format!("give a number from 0 to {}", Weights::MAX))
}
