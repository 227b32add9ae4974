//! The parts of `scores.json` that say how sure the ranking is.

use std::collections::BTreeMap;

use serde::Serialize;
use tiltyard_scoring::{self as scoring, Confidence, Scores, Variation, stats};

use crate::verdict::reason;

#[derive(Serialize)]
pub(super) struct Certainty<'a> {
    winner: Option<&'a str>,
    leads: Option<Leads<'a>>,
    friedman: Option<stats::ChiSquared>,
    nemenyi: Option<Nemenyi<'a>>,
    conover: Option<Conover<'a>>,
    /// Why each test that is null cannot be made.
    undefined: BTreeMap<&'a str, String>,
    bootstrap: Option<Bootstrap>,
    robustness: Robustness<'a>,
}

impl<'a> From<&'a Scores> for Certainty<'a> {
    fn from(scores: &'a Scores) -> Self {
        let tests = &scores.tests;
        let pairs =
            |pairs: &[stats::Pair]| pairs.iter().map(|pair| Pair::new(pair, scores)).collect();
        let failures = [
            ("leads", tests.leads.as_ref().err()),
            ("friedman", tests.friedman.as_ref().err()),
            ("nemenyi", tests.nemenyi.as_ref().err()),
            ("conover", tests.conover.as_ref().err()),
            ("kruskal", tests.kruskal.as_ref().err()),
        ];
        let failures = failures
            .into_iter()
            .filter_map(|(test, why)| Some((test, reason(*why?))));
        let resampled = scores.tools.iter().any(|tool| tool.confidence.is_some());
        Self {
            winner: scores
                .winner()
                .filter(|_| !scores.provisional)
                .map(|tool| &*tool.tool),
            leads: tests.leads.as_ref().ok().map(|leads| Leads {
                test: "sign-flip",
                adjustment: "holm",
                alpha: scoring::Lead::ALPHA,
                pairs: leads.iter().map(|lead| Lead::new(lead, scores)).collect(),
            }),
            friedman: tests.friedman.ok(),
            nemenyi: tests.nemenyi.as_ref().ok().map(|test| Nemenyi {
                alpha: stats::Nemenyi::ALPHA,
                critical_difference: test.critical_difference,
                pairs: pairs(&test.pairs),
            }),
            conover: tests.conover.as_ref().ok().map(|test| Conover {
                adjustment: "holm",
                pairs: pairs(test),
            }),
            undefined: failures.collect(),
            bootstrap: resampled.then_some(Bootstrap {
                resamples: scores.options.resamples,
                seed: scores.options.seed,
                level: Confidence::LEVEL,
            }),
            robustness: Robustness {
                weights: Variations::new(&scores.robustness.weights),
                projects: Variations::new(&scores.robustness.projects),
            },
        }
    }
}

#[derive(Serialize)]
struct Leads<'a> {
    test: &'a str,
    adjustment: &'a str,
    alpha: f64,
    pairs: Vec<Lead<'a>>,
}

#[derive(Serialize)]
struct Lead<'a> {
    a: &'a str,
    b: &'a str,
    points: f64,
    p: f64,
}

impl<'a> Lead<'a> {
    fn new(lead: &scoring::Lead, scores: &'a Scores) -> Self {
        Self {
            a: &scores.tools[lead.a].tool,
            b: &scores.tools[lead.b].tool,
            points: lead.points,
            p: lead.p,
        }
    }
}

#[derive(Serialize)]
struct Nemenyi<'a> {
    alpha: f64,
    critical_difference: f64,
    pairs: Vec<Pair<'a>>,
}

#[derive(Serialize)]
struct Conover<'a> {
    adjustment: &'a str,
    pairs: Vec<Pair<'a>>,
}

#[derive(Serialize)]
struct Pair<'a> {
    a: &'a str,
    b: &'a str,
    statistic: f64,
    p: f64,
}

impl<'a> Pair<'a> {
    fn new(pair: &stats::Pair, scores: &'a Scores) -> Self {
        Self {
            a: &scores.tools[pair.a].tool,
            b: &scores.tools[pair.b].tool,
            statistic: pair.statistic,
            p: pair.p,
        }
    }
}

#[derive(Serialize)]
struct Bootstrap {
    resamples: u32,
    seed: u64,
    level: f64,
}

#[derive(Serialize)]
struct Robustness<'a> {
    weights: Option<Variations<'a>>,
    projects: Option<Variations<'a>>,
}

#[derive(Serialize)]
struct Variations<'a> {
    order_survives: bool,
    winner_survives: bool,
    variations: &'a [Variation],
}

impl<'a> Variations<'a> {
    /// `None` if nothing was tried, since `true` would claim that the order survived.
    fn new(tried: &'a [Variation]) -> Option<Self> {
        (!tried.is_empty()).then(|| Self {
            order_survives: tried.iter().all(|one| one.same_order),
            winner_survives: tried.iter().all(|one| one.same_winner),
            variations: tried,
        })
    }
}
