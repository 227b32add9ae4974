//! Made-up contests whose true scores are known, and how often the statistics err on them.
//!
//! A run's quality is a standard normal value: the sum of the ease of its class, of how the class
//! suits the tool, and of luck. A [`Shape`] turns that into a score.

use std::f64::consts::TAU;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use statrs::distribution::{Continuous, Normal};
use tiltyard_scoring::stats::Pair;
use tiltyard_scoring::{Confidence, Lead, Options, Row, Scores, Weights, score};

/// Shares of the variance of quality. With two runs, a tool's leads at two budgets correlate at
/// 0.88, as in the contest of 2017.
const CLASS: f64 = 0.50;
const TOOL_ON_CLASS: f64 = 0.42;
const TOOL_ON_BLOCK: f64 = 0.035;
const RUN: f64 = 0.045;

/// What each longer budget adds to quality.
const BUDGET_STEP: f64 = 0.1;

/// The share of classes on which a tool crashes, or reveals a fault, in the shapes that have that.
const RARE: f64 = 0.15;

/// How the scores are distributed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// Normal, around half the points.
    Bell,
    /// Log-normal: mostly low, with a long tail.
    Skewed,
    /// The mirror image of that, just under full marks.
    Ceiling,
    /// A fifth of the runs get nothing, and a fifth get everything.
    Ends,
    /// High and steady, but nothing on some classes.
    Crashes,
    /// Normal, with the bonus for a real fault on some classes.
    Faults,
}

impl Shape {
    pub(crate) const ALL: [Self; 6] = [
        Self::Bell,
        Self::Skewed,
        Self::Ceiling,
        Self::Ends,
        Self::Crashes,
        Self::Faults,
    ];

    /// The share of lines, branches and mutants that a run of this quality gets.
    fn share(self, quality: f64) -> f64 {
        let share = match self {
            Self::Bell | Self::Faults => 0.5 + 0.15 * quality,
            Self::Skewed => 0.1 * quality.exp(),
            Self::Ceiling => 1.0 - 0.1 * (-quality).exp(),
            Self::Ends => 0.5 + 0.6 * quality,
            Self::Crashes => 0.7 + 0.08 * quality,
        };
        share.clamp(0.0, 1.0)
    }

    /// The expected score of a run whose quality is raised by `shift`, by the trapezoid rule.
    fn expected_score(self, shift: f64) -> f64 {
        const STEP: f64 = 0.02;
        let qualities = (-300..=300).map(|node| STEP * f64::from(node));
        let weighted = |quality| Normal::standard().pdf(quality) * self.share(quality + shift);
        let share = STEP * qualities.map(weighted).sum::<f64>();
        let weights = Weights::default();
        let points = share * (weights.lines + weights.conditions + weights.mutants);
        match self {
            Self::Crashes => (1.0 - RARE) * points,
            Self::Faults => points + RARE * weights.faults,
            _ => points,
        }
    }
}

/// One kind of contest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Design {
    pub(crate) benchmarks: u32,
    pub(crate) budgets: u32,
    /// How many runs each tool has.
    pub(crate) runs: &'static [u32],
    pub(crate) shape: Shape,
    /// What is added to the quality of the first tool. At 0 all tools are equal.
    pub(crate) advantage: f64,
}

/// What happened in some contests.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    pub(crate) contests: u32,
    /// Contests in which the verdict tells some pair apart.
    pub(crate) differing: u32,
    /// Contests in which Friedman's, Nemenyi's, Conover's and the Kruskal test each find something.
    pub(crate) differing_in_rank: [u32; 4],
    /// Contests whose chance of being first disagrees with their verdict.
    pub(crate) contradictory: u32,
    pub(crate) intervals: u32,
    /// Intervals that hold the true total.
    pub(crate) covering: u32,
}

impl Counts {
    pub(crate) fn plus(self, other: Self) -> Self {
        let in_rank = |test: usize| self.differing_in_rank[test] + other.differing_in_rank[test];
        Self {
            contests: self.contests + other.contests,
            differing: self.differing + other.differing,
            differing_in_rank: std::array::from_fn(in_rank),
            contradictory: self.contradictory + other.contradictory,
            intervals: self.intervals + other.intervals,
            covering: self.covering + other.covering,
        }
    }

    pub(crate) fn percent_differing(&self) -> f64 {
        100.0 * f64::from(self.differing) / f64::from(self.contests)
    }

    /// Of the rank test that finds most.
    pub(crate) fn percent_differing_in_rank(&self) -> f64 {
        let most = self.differing_in_rank.into_iter().max().unwrap_or(0);
        100.0 * f64::from(most) / f64::from(self.contests)
    }

    pub(crate) fn percent_covering(&self) -> f64 {
        100.0 * f64::from(self.covering) / f64::from(self.intervals)
    }

    fn of(scores: &Scores, truth: impl Fn(&str) -> f64) -> Self {
        let tests = &scores.tests;
        let any_differs = |pairs: &[Pair]| pairs.iter().any(|pair| pair.p < Lead::ALPHA);
        let nemenyi = (tests.nemenyi.as_ref()).is_ok_and(|test| any_differs(&test.pairs));
        let conover = tests.conover.as_deref().is_ok_and(any_differs);
        let kruskal = tests.kruskal.as_deref().is_ok_and(any_differs);
        let friedman = tests.friedman.is_ok_and(|test| test.p < Lead::ALPHA);
        let covering = scores.tools.iter().filter(|tool| {
            let holds = |sure: Confidence| (sure.low..=sure.high).contains(&truth(&tool.tool));
            tool.confidence.is_some_and(holds)
        });
        Self {
            contests: 1,
            differing: tests
                .leads
                .iter()
                .flatten()
                .any(Lead::is_significant)
                .into(),
            differing_in_rank: [friedman, nemenyi, conover, kruskal].map(u32::from),
            contradictory: is_contradictory(scores).into(),
            intervals: scores.tools.len() as u32,
            covering: covering.count() as u32,
        }
    }
}

/// Whether the winner is in doubt, a leader that does not win is surely first, or a tool that the leader cannot
/// be told apart from is ruled out.
fn is_contradictory(scores: &Scores) -> bool {
    let chance = |tool: usize| {
        scores.tools[tool]
            .confidence
            .map_or(0.0, |sure| sure.chance_first)
    };
    let leads = scores.tests.leads.iter().flatten();
    let mut open = leads.filter(|lead| lead.a == 0 && !lead.is_significant());
    match scores.winner() {
        Some(_) => chance(0) < 0.9,
        None => chance(0) > Confidence::LEVEL || open.any(|lead| chance(lead.b) < 0.01),
    }
}

impl Design {
    /// Draws contests, and scores each with the default options.
    pub(crate) fn simulate(
        &self,
        contests: u32,
        seed: u64,
    ) -> Result<Counts, tiltyard_scoring::Error> {
        let of_first = self.true_total(self.advantage);
        let of_others = self.true_total(0.0);
        let truth = |tool: &str| if tool == "0" { of_first } else { of_others };
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut counts = Counts::default();
        for _ in 0..contests {
            let scores = score(&self.draw(&mut random), &Options::default())?;
            counts = counts.plus(Counts::of(&scores, truth));
        }
        Ok(counts)
    }

    fn true_total(&self, advantage: f64) -> f64 {
        let shifts = (0..self.budgets).map(|step| advantage + BUDGET_STEP * f64::from(step));
        let each = shifts.map(|shift| self.shape.expected_score(shift));
        f64::from(self.benchmarks) * each.sum::<f64>()
    }

    fn draw(&self, random: &mut Pcg64Mcg) -> Vec<Row> {
        let mut rows = Vec::new();
        for benchmark in 0..self.benchmarks {
            let ease = normal(CLASS, random);
            for (tool, &runs) in self.runs.iter().enumerate() {
                let template = Row::new(tool.to_string(), format!("X-{benchmark}"), 1, 60);
                let advantage = if tool == 0 { self.advantage } else { 0.0 };
                let on_class = ease + advantage + normal(TOOL_ON_CLASS, random);
                let is_rare = uniform(random) < RARE;
                for step in 0..self.budgets {
                    let gain = BUDGET_STEP * f64::from(step);
                    let on_block = on_class + gain + normal(TOOL_ON_BLOCK, random);
                    for run in 1..=runs {
                        let mut row = template.clone();
                        row.run = run;
                        row.time_budget = 60 * (step + 1);
                        rows.push(self.measure(row, on_block + normal(RUN, random), is_rare));
                    }
                }
            }
        }
        rows
    }

    fn measure(&self, row: Row, quality: f64, is_rare: bool) -> Row {
        let percent = match self.shape {
            Shape::Crashes if is_rare => 0.0,
            shape => 100.0 * shape.share(quality),
        };
        row.generation_time(1000)
            .passing_tests(10)
            .fail_tests((self.shape == Shape::Faults && is_rare).into())
            .lines_coverage_ratio(percent)
            .conditions_coverage_ratio(percent)
            .mutants_kill_ratio(percent)
    }
}

/// Strictly between 0 and 1.
fn uniform(random: &mut Pcg64Mcg) -> f64 {
    (f64::from(random.next_u32()) + 0.5) / 2_f64.powi(32)
}

/// By Box and Muller's method.
fn normal(variance: f64, random: &mut Pcg64Mcg) -> f64 {
    let radius = (-2.0 * variance * uniform(random).ln()).sqrt();
    radius * (TAU * uniform(random)).cos()
}
